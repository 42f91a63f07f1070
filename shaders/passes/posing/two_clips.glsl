// Most characters that no baked pose shows are in a cross-fade, a blend or under one layer. Each of those is a mix of two
// clips, which can be set up once for all of the bones.
#ifndef TWO_CLIPS_GLSL
#define TWO_CLIPS_GLSL

#include "local.glsl"

struct TwoClips {
    Cursor under;
    Cursor over;
    float weight;
    uint mask;
};

bool is_of_clips(Entry entry) {
    return (entry.flags & (ENTRY_ADDITIVE | ENTRY_POSE | ENTRY_HAS_THIRD)) == 0 && entry.first != NOWHERE;
}

bool is_whole(Entry entry) {
    return entry.weight == 1 && entry.mask == NOWHERE;
}

// Returns false if the playbacks are anything else.
bool find_two_clips(Playing playing, uvec2 time, out TwoClips two) {
    if (playing.entry_count - 1 > 1) return false;
    Entry first = Entries(record(playing.entries)).at[0], last = Entries(record(playing.entries)).at[playing.entry_count - 1];
    float phase = phase_of(first, time), last_phase = phase_of(last, time);
    if (!is_of_clips(first) || !is_whole(first) || fade_of(first, phase, time) < 1) return false;
    uint over = first.second;
    two.weight = over == NOWHERE ? 0 : first.mix;
    if (playing.entry_count == 2) {
        bool replaces = is_whole(last) || (last.flags & ENTRY_STARTS_LAYER) != 0;
        if (!is_of_clips(last) || !replaces || (first.second | last.second) != NOWHERE) return false;
        over = last.first;
        two.weight = last.weight * fade_of(last, last_phase, time);
    }
    two.under = cursor_in(first.first, phase);
    two.over = cursor_in(over, last_phase);
    two.mask = last.mask;
    return true;
}

Transform local_transform(TwoClips two, uint bone) {
    float weight = two.weight;
    if (two.mask != NOWHERE) weight *= Floats(asset(two.mask)).at[bone];
    mat3x4 value = mat3x4(0);
    uint which = weight < 1 ? 0 : 1;
    bool is_first = true;
    do {
        Cursor cursor = two.under;
        if (which == 1) cursor = two.over;
        [[unroll]] for (uint channel = 0; channel < 3; channel++) {
            value[channel] = blend(value[channel], channel_value(cursor, 3 * bone + channel, channel == ROTATION, true), is_first ? 1 : weight, channel);
        }
        is_first = false;
    } while (++which < 2 && weight > 0);
    return Transform(value[TRANSLATION].xyz, value[ROTATION], value[SCALE].xyz);
}

#endif
