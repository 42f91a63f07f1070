// Makes each joint's model_from_mesh matrix by walking to the root, which needs no barrier between levels of bones.
#version 460
#include "work.glsl"

layout(local_size_x = 32) in;

Rows walked_to_root(Rows matrix, uint first_bone, Locals bones, Layout memory) {
    for (uint bone = first_bone; bone != NONE; bone = bones.at[bone].parent) {
        matrix = times(Matrices(pose_memory(memory.bones)).at[bone], matrix);
    }
    return matrix;
}

void main() {
    for (uint index = gl_WorkGroupID.x; index < counters.jobs[3]; index += gl_NumWorkGroups.x) {
        Job job = Jobs(frame.jobs).at[inside(index, counters.jobs[3])];
        Wardrobe wardrobe = Wardrobes(record(job.wardrobe)).at[0];
        Layout memory = layout_of(wardrobe, job.memory, gl_WorkGroupID.y == 1);
        Joints joints = Joints(record(wardrobe.joints));
        Locals bones = Locals(record(wardrobe.bones));
        uint joint_count = job.error == NOT_SKINNED ? 0 : wardrobe.joint_count;
        for (uint joint = gl_LocalInvocationID.x; joint < joint_count; joint += 32) {
            Matrices(pose_memory(memory.palette)).at[joint] = walked_to_root(joints.at[joint].bone_from_mesh, joints.at[joint].bone, bones, memory);
        }
        if (job.poses_impostor == 0) continue;
        for (uint bone = gl_LocalInvocationID.x; bone < wardrobe.bone_count; bone += 32) {
            Rows own = Matrices(pose_memory(memory.bones)).at[bone];
            Matrices(pose_memory(memory.model_bones)).at[bones.at[bone].bone] = walked_to_root(own, bones.at[bone].parent, bones, memory);
        }
    }
}
