// Copies the posed vertices of one character to where the host can read them.
#version 460
#include "skinning.glsl"

layout(local_size_x = 64) in;

void main() {
    Job job = Jobs(frame.jobs).at[counters.captured_job];
    Wardrobe wardrobe = Wardrobes(record(job.wardrobe)).at[0];
    uint written = 0;
    for (uint step = 0; step < wardrobe.piece_count; step++) {
        uint piece = inside(step, wardrobe.piece_count);
        uint state = States(pose_memory(layout_of(wardrobe, job.memory).states)).at[piece];
        uint count = Geometries(asset(Pieces(record(wardrobe.pieces)).at[piece].geometry)).at[0].vertex_counts[0];
        for (uint vertex = gl_GlobalInvocationID.x; vertex < count; vertex += gl_NumWorkGroups.x * 64) {
            uint first = state & ~MIRRORED;
            Skinned(frame.capture).at[written + vertex] =
                first >= RIGID ? skin_again(vertex, counters.captured_job, piece, false) : Skinned(frame.skinned).at[first + vertex];
        }
        written += count;
    }
}
