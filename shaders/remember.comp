// Keeps each row's transform for the next frame's motion vectors. A character that was not there has not moved.
#version 460
#include "work.glsl"

layout(local_size_x = 64) in;

void main() {
    Pasts pasts = Pasts(frame.pasts);
    for (uint row = gl_GlobalInvocationID.x; row < frame.row_count; row += gl_NumWorkGroups.x * 64) {
        Rows now = Transforms(frame.transforms).at[row];
        Character character = Characters(frame.characters).at[row];
        uint generation = character.dress == NOWHERE ? NONE : character.entry_count >> 16;
        bool was_there = frame.previous_number != frame.number
            && pasts.at[row].frame_number == frame.previous_number && pasts.at[row].generation == generation;
        Rows previous = now;
        if (was_there) previous = pasts.at[row].latest;
        pasts.at[row] = Past(previous, now, frame.number, generation, uvec2(0));
    }
}
