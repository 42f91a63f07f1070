// The last two stages of each job's pose: its bones in model space, and the palette of a model_from_mesh for each joint.
#version 460
#include "model_space.glsl"

layout(local_size_x = 32) in;

void main() {
    for (uint index = gl_WorkGroupID.x; index < counters.jobs[3]; index += gl_NumWorkGroups.x) {
        Job job = Jobs(frame.jobs).at[inside(index, counters.jobs[3])];
        MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
        Layout memory = layout_of(mesh_set, job.memory, gl_WorkGroupID.y == 1);
        Joints joints = Joints(record(mesh_set.joints));
        Locals bones = Locals(record(mesh_set.bones));
        Matrices parent_from_bone = Matrices(pose_memory(memory.bones));
        for (uint joint = gl_LocalInvocationID.x; joint < mesh_set.joint_count; joint += gl_WorkGroupSize.x) {
            Matrices(pose_memory(memory.palette)).at[joint] = in_model_space(joints.at[joint].bone_from_mesh, joints.at[joint].bone, bones, parent_from_bone);
        }
        if (job.poses_impostor == 0) continue;
        for (uint bone = gl_LocalInvocationID.x; bone < mesh_set.bone_count; bone += gl_WorkGroupSize.x) {
            Rows own = parent_from_bone.at[bone];
            Matrices(pose_memory(memory.model_bones)).at[bones.at[bone].bone] = in_model_space(own, bones.at[bone].parent, bones, parent_from_bone);
        }
    }
}
