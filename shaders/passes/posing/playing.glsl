// What a character plays, now or in the frame before.
#ifndef PLAYING_GLSL
#define PLAYING_GLSL

#include "keys.glsl"
#include "../../records/packing.glsl"
#include "../../records/work.glsl"

Playing playing_now(Character character) {
    Looks look = Looks(record(character.look));
    return Playing(character.entries, character.entry_count & ENTRY_COUNT_BITS, look.at[0].morph_weights, look.at[0].mesh_set);
}

uint nearest_step(Clips clip, float phase) {
    return min(rounded(vec2(phase * clip.at[0].baked_steps)).x, clip.at[0].baked_steps);
}

// Zeros, in a frame without motion vectors.
Pasts past_of(uint row) {
    return Pasts(frame.pose_count == 2 ? offset_by(frame.pasts, row * PAST_BYTES) : record(NOWHERE));
}

uvec2 time_of(uint row, bool is_previous) {
    return is_previous && (past_of(row).at[0].flags & PAST_IS_NEW) == 0 ? frame.previous_time : frame.time;
}

Playing playing_of(uint row, bool is_previous) {
    if (is_previous) return past_of(row).at[0].previous_playing;
    return playing_now(Characters(frame.characters).at[row]);
}

#endif
