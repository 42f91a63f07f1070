// Morphs and skins each chunk of vertices, once for every view and shell that will read them.
#version 460
#include "skinning.glsl"

layout(local_size_x = 64) in;

void main() {
    uint chunk_count = min(counters.chunks[3], frame.chunk_capacity);
    for (uint index = gl_WorkGroupID.x; index < chunk_count; index += gl_NumWorkGroups.x) {
        Chunk chunk = Chunks(frame.chunks).at[inside(index, chunk_count)];
        for (uint vertex = gl_LocalInvocationID.x; vertex < chunk.count; vertex += int(gl_WorkGroupSize.x)) {
            Skinned(frame.skinned).at[chunk.destination + vertex] = skin_vertex(chunk, chunk.first + vertex);
        }
    }
}
