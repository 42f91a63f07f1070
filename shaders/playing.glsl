// What a character plays, now or in the frame before.
#ifndef PLAYING_GLSL
#define PLAYING_GLSL

#include "clip.glsl"
#include "work.glsl"

Playing playing_now(Character character) {
    Dresses dress = Dresses(record(character.dress));
    return Playing(character.entries, character.entry_count & 0xffffu, dress.at[0].morph_weights, dress.at[0].wardrobe);
}

// Zeros, in a frame without motion vectors.
Pasts past_of(uint row) {
    return Pasts(frame.pose_count == 2 ? offset_by(frame.pasts, row * PAST_BYTES) : record(NOWHERE));
}

// It also sets the clocks to that frame.
Playing playing_of(uint row, bool is_previous) {
    looks_back = is_previous && (past_of(row).at[0].flags & PAST_IS_NEW) == 0;
    if (is_previous) return past_of(row).at[0].previous_playing;
    return playing_now(Characters(frame.characters).at[row]);
}

#endif
