// Keeps each row's transform and playbacks for the next frame's motion vectors.
#version 460
#include "../posing/playing.glsl"

layout(local_size_x = 64) in;

void main() {
    Pasts pasts = Pasts(frame.pasts);
    for (uint row = gl_GlobalInvocationID.x; row < frame.row_count; row += DISPATCH_WIDTH) {
        Rows now = Transforms(frame.transforms).at[row];
        Character character = Characters(frame.characters).at[row];
        Playing playing = playing_now(character);
        uint stamp = character.look == NOWHERE ? NONE : character.entry_count >> 16;
        uint flags = (character.entry_count & IS_UNBAKED) != 0 ? PAST_IS_UNBAKED : 0;
        if ((character.entry_count & IS_MODIFIED) != 0) flags |= PAST_IS_MODIFIED;
        Past past = Past(now, now, playing, playing, frame.number, stamp, flags | PAST_IS_NEW, 0);
        if (frame.previous_number != frame.number && pasts.at[row].frame_number == frame.previous_number && pasts.at[row].stamp == stamp) {
            past.previous = pasts.at[row].latest;
            past.previous_playing = pasts.at[row].latest_playing;
            past.flags = flags | (pasts.at[row].flags & (PAST_IS_UNBAKED | PAST_IS_MODIFIED)) << 1;
            // The weights are in the order of their mesh set's morphs.
            if (past.previous_playing.mesh_set != playing.mesh_set) past.previous_playing.morph_weights = playing.morph_weights;
        }
        pasts.at[row] = past;
    }
}
