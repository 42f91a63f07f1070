// Makes each joint's model_from_mesh matrix by walking to the root, which needs no barrier between levels of bones.
#version 460
#include "work.glsl"

layout(local_size_x = 32) in;

vec4 times(vec4 row, Rows matrix) {
    return row.x * matrix.x + row.y * matrix.y + row.z * matrix.z + vec4(0, 0, 0, row.w);
}

void main() {
    for (uint index = gl_WorkGroupID.x; index < counters.jobs[3]; index += gl_NumWorkGroups.x) {
        Job job = Jobs(frame.jobs).at[inside(index, counters.jobs[3])];
        Wardrobe wardrobe = Wardrobes(record(job.wardrobe)).at[0];
        Layout memory = layout_of(wardrobe, job.memory);
        Joints joints = Joints(record(wardrobe.joints));
        Locals bones = Locals(record(wardrobe.bones));
        for (uint joint = gl_LocalInvocationID.x; joint < wardrobe.joint_count; joint += 32) {
            Rows matrix = joints.at[joint].bone_from_mesh;
            for (uint bone = joints.at[joint].bone; bone != NONE; bone = bones.at[bone].parent) {
                Rows local = Matrices(pose_memory(memory.bones)).at[bone];
                matrix = Rows(times(local.x, matrix), times(local.y, matrix), times(local.z, matrix));
            }
            Matrices(pose_memory(memory.palette)).at[joint] = matrix;
        }
    }
}
