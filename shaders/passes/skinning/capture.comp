// Copies the posed vertices of one character to where the CPU can read them.
#version 460
#include "skinning.glsl"

layout(local_size_x = 64) in;

void main() {
    Job job = Jobs(frame.jobs).at[counters.captured_job];
    MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
    uint written = 0;
    for (uint step = 0; step < mesh_set.mesh_count; step++) {
        uint mesh = inside(step, mesh_set.mesh_count);
        uint state = States(pose_memory(layout_of(mesh_set, job.memory).states)).at[mesh];
        uint count = Geometries(asset(SkinnedMeshes(record(mesh_set.meshes)).at[mesh].geometry)).at[0].vertex_counts[0];
        for (uint vertex = gl_GlobalInvocationID.x; vertex < count; vertex += DISPATCH_WIDTH) {
            uint first = state & ~MIRRORED;
            Skinned(frame.capture).at[written + vertex] =
                first >= RIGID ? skin_again(vertex, counters.captured_job, mesh, false) : Skinned(frame.skinned).at[first + vertex];
        }
        written += count;
    }
}
