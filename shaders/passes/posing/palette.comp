// Takes each job's bones to model space, unless modify.comp has, and makes the palette: a model_from_mesh for each joint.
#version 460
#include "model_space.glsl"

layout(local_size_x = 64) in;

// Parents come first, so these are the bones that most walks go through. More would leave room for fewer groups.
const uint SHARED_BONES = 48;
shared vec4 shared_rows[3 * SHARED_BONES];
shared uint shared_parents[SHARED_BONES];

void share_bones(uint count, Locals bones, Matrices parent_from_bone) {
    barrier();
    for (uint bone = gl_LocalInvocationID.x; bone < min(count, SHARED_BONES); bone += gl_WorkGroupSize.x) {
        shared_rows[3 * bone] = parent_from_bone.at[bone].x;
        shared_rows[3 * bone + 1] = parent_from_bone.at[bone].y;
        shared_rows[3 * bone + 2] = parent_from_bone.at[bone].z;
        shared_parents[bone] = bones.at[bone].parent;
    }
    barrier();
}

// Takes a matrix in a bone's space to the model's. Each invocation walks to the root by itself, which needs no barrier
// between levels of bones.
Rows in_model_space(Rows matrix, uint bone, Locals bones, Matrices parent_from_bone) {
    for (; bone != NONE && !(FOR_GPU && bone < SHARED_BONES); bone = bones.at[bone].parent) {
        matrix = times(parent_from_bone.at[bone], matrix);
    }
    for (; FOR_GPU && bone != NONE; bone = shared_parents[bone]) {
        matrix = times(Rows(shared_rows[3 * bone], shared_rows[3 * bone + 1], shared_rows[3 * bone + 2]), matrix);
    }
    return matrix;
}

void mark_weighted_morphs(SkinnedMesh mesh, Layout memory) {
    uint mask = 0;
    for (uint morph = 0; morph < mesh.morph_count; morph++) {
        mask |= uint(Weights(pose_memory(memory.morph_weights)).at[mesh.first_morph + morph] != 0) << morph % MORPHS_IN_MASK;
        if ((morph + 1) % MORPHS_IN_MASK != 0 && morph + 1 != mesh.morph_count) continue;
        States(pose_memory(memory.morph_masks)).at[mesh.first_morph_mask + morph / MORPHS_IN_MASK] = mask;
        mask = 0;
    }
}

void main() {
    for (uint index = gl_WorkGroupID.x; index < counters.jobs[3]; index += gl_NumWorkGroups.x) {
        Job job = Jobs(frame.jobs).at[inside(index, counters.jobs[3])];
        MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
        Layout memory = layout_of(mesh_set, job.memory, gl_WorkGroupID.y == 1);
        Joints joints = Joints(record(mesh_set.joints));
        Locals bones = Locals(record(mesh_set.bones));
        Matrices parent_from_bone = Matrices(pose_memory(memory.bones));
        if (FOR_GPU) share_bones(mesh_set.bone_count, bones, parent_from_bone);
        for (uint joint = gl_LocalInvocationID.x; joint < mesh_set.joint_count; joint += gl_WorkGroupSize.x) {
            Rows matrix = joints.at[joint].bone_from_mesh;
            if ((job.flags & JOB_IS_MODIFIED) != 0) {
                Matrices modified = Matrices(Impostors(frame.impostors).at[job.character].poses[1 + 2 * gl_WorkGroupID.y]);
                matrix = times(modified.at[bones.at[joints.at[joint].bone].bone], matrix);
            } else {
                matrix = in_model_space(matrix, joints.at[joint].bone, bones, parent_from_bone);
            }
            Matrices(pose_memory(memory.palette)).at[joint] = matrix;
        }
        for (uint mesh = gl_LocalInvocationID.x; mesh < mesh_set.mesh_count && mesh_set.morph_count != 0; mesh += gl_WorkGroupSize.x) {
            mark_weighted_morphs(SkinnedMeshes(record(mesh_set.meshes)).at[mesh], memory);
        }
        for (uint bone = gl_LocalInvocationID.x; bone < mesh_set.bone_count && (job.flags & JOB_POSES_IMPOSTOR) != 0; bone += gl_WorkGroupSize.x) {
            Rows own = parent_from_bone.at[bone];
            Matrices(pose_memory(memory.model_bones)).at[bones.at[bone].bone] = in_model_space(own, bones.at[bone].parent, bones, parent_from_bone);
        }
    }
}
