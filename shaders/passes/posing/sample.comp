// The first stage of each job's pose: its bones on their parents, and its morph weights.
#version 460
#include "model_space.glsl"
#include "morph_weights.glsl"

layout(local_size_x = 64) in;

void main() {
    bool is_previous = gl_WorkGroupID.y == 1;
    for (uint index = gl_WorkGroupID.x; index < counters.jobs[3]; index += gl_NumWorkGroups.x) {
        Job job = Jobs(frame.jobs).at[inside(index, counters.jobs[3])];
        Playing playing = playing_of(job.character, is_previous);
        uvec2 time = time_of(job.character, is_previous);
        MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
        Layout memory = layout_of(mesh_set, job.memory, is_previous);
        for (uint bone = gl_LocalInvocationID.x; bone < mesh_set.bone_count && (job.flags & JOB_IS_MODIFIED) == 0; bone += gl_WorkGroupSize.x) {
            Transform local = local_transform(playing, time, place_of(mesh_set.bones, bone));
            Matrices(pose_memory(memory.bones)).at[bone] = matrix_of(local);
        }
        for (uint morph = gl_LocalInvocationID.x; morph < mesh_set.morph_count; morph += gl_WorkGroupSize.x) {
            MorphName name = MorphNames(record(mesh_set.morphs)).at[morph];
            float local = local_morph_weight(playing, time, name);
            Weights(pose_memory(memory.morph_weights)).at[morph] = modified_morph_weight(playing, morph, name, local);
        }
    }
}
