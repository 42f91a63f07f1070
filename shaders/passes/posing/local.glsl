// The first stage of a pose: blends a character's playbacks into each bone's transform on its parent, and each morph's
// weight. model_space.glsl, modify.comp and palette.comp follow, as in src/animation.
#ifndef LOCAL_GLSL
#define LOCAL_GLSL

#extension GL_EXT_control_flow_attributes : require
#include "playing.glsl"

struct Transform {
    vec3 translation;
    vec4 rotation;
    vec3 scale;
};

// The channels are worked out in turn, which takes far fewer registers than whole transforms do.
const uint TRANSLATION = 0, ROTATION = 1, SCALE = 2;

// Where one of an array of Locals is among the records. It takes half the registers of an address.
uint place_of(uint granule, uint index) {
    return granule * 32 + index * LOCAL_BYTES;
}

Local local_at(uint place) {
    return Locals(offset_by(frame.records, place)).at[0];
}

vec4 channel_of(uint place, uint channel) {
    Local local = local_at(place);
    return channel == ROTATION ? local.rotation : vec4(channel == SCALE ? local.scale : local.translation, 0);
}

vec4 blend(vec4 from, vec4 to, float t, uint channel) {
    if (t >= 1) return to;
    return channel == ROTATION ? blend_arc(from, to, t) : mix(from, to, t);
}

vec4 multiply(vec4 a, vec4 b) {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

vec4 add(vec4 under, vec4 value, vec4 reference, float weight, uint channel) {
    if (channel != ROTATION) return under + (value - reference) * weight;
    vec4 turn = multiply(vec4(-reference.xyz, reference.w), value);
    return normalize(multiply(under, blend_arc(vec4(0, 0, 0, 1), turn, weight)));
}

uint clip_of(Entry entry, uint which) {
    if (which == 0) return (entry.flags & ENTRY_POSE) != 0 ? NOWHERE : entry.first;
    return (entry.flags & ENTRY_HAS_THIRD) != 0 ? Words(record(entry.second)).at[which - 1] : entry.second;
}

uint clip_count(Entry entry) {
    return (entry.flags & ENTRY_HAS_THIRD) != 0 ? 3 : entry.second != NOWHERE ? 2 : 1;
}

// How much of the mix of the clips before it a clip replaces.
float mix_of(Entry entry, uint which) {
    if (which == 2) return LaterClipSets(record(entry.second)).at[0].third_share;
    return which == 0 ? 1 : entry.mix;
}

// What an entry alone would make of the layers below it.
vec4 apply(Entry entry, float phase, uint bone, uint rest, vec4 under, uint channel) {
    bool is_additive = (entry.flags & ENTRY_ADDITIVE) != 0;
    // An additive entry first takes a turn for its reference: the start of its clips, or for a pose the rest one.
    vec4 value = vec4(0), reference;
    for (uint turn = is_additive ? 0 : 1; turn < 2; turn++) {
        reference = value;
        for (uint which = 0; which < clip_count(entry); which++) {
            vec4 own;
            if (clip_of(entry, 0) == NOWHERE) own = channel_of(turn == 0 ? rest : place_of(entry.first, bone), channel);
            else own = channel_value(cursor_in(clip_of(entry, which), turn == 0 ? 0 : phase), 3 * bone + channel, channel == ROTATION, false);
            if (which == 0) value = own; else value = blend(value, own, mix_of(entry, which), channel);
        }
    }
    if (is_additive) return add(under, value, reference, entry.weight, channel);
    return blend(under, value, entry.weight, channel);
}

Transform local_transform(Playing playing, uvec2 time, uint rest) {
    uint bone = local_at(rest).bone;
    mat3x4 current = mat3x4(channel_of(rest, TRANSLATION), channel_of(rest, ROTATION), channel_of(rest, SCALE)), under = current;
    for (uint index = 0; index < playing.entry_count; index++) {
        Entry entry = Entries(record(playing.entries)).at[inside(index, playing.entry_count)];
        if ((entry.flags & ENTRY_STARTS_LAYER) != 0) under = current;
        if (entry.first == NOWHERE) entry.weight = 0;
        else if (entry.mask != NOWHERE) entry.weight *= Floats(asset(entry.mask)).at[bone];
        float phase = phase_of(entry, time), fade = fade_of(entry, phase, time);
        [[unroll]] for (uint channel = 0; channel < 3; channel++) {
            vec4 alone = under[channel];
            if (entry.weight != 0) alone = apply(entry, phase, bone, rest, alone, channel);
            current[channel] = blend(current[channel], alone, fade, channel);
        }
    }
    return Transform(current[TRANSLATION].xyz, current[ROTATION], current[SCALE].xyz);
}

// How far one of an entry's clips moves a morph from `under`.
float morph_change(Entry entry, uint granule, float phase, MorphName morph, float under) {
    Clip clip = Clips(asset(granule)).at[0];
    for (uint step = 0; step < clip.morph_count; step++) {
        uint index = inside(step, clip.morph_count);
        MorphName driven = MorphNames(asset(clip.morph_names)).at[index];
        bool by_node = driven.node != NONE && morph.node != NONE;
        if (by_node ? driven.node == morph.node && driven.index == morph.index : driven.name == morph.name) {
            uint channel = 3 * clip.bone_count + index;
            if ((entry.flags & ENTRY_ADDITIVE) != 0) under = channel_value(cursor_in(granule, 0), channel, false, false).x;
            return channel_value(cursor_in(granule, phase), channel, false, false).x - under;
        }
    }
    return 0;
}

float local_morph_weight(Playing playing, uvec2 time, MorphName morph) {
    float current = morph.default_weight;
    float under = current;
    for (uint index = 0; index < playing.entry_count; index++) {
        Entry entry = Entries(record(playing.entries)).at[inside(index, playing.entry_count)];
        if ((entry.flags & ENTRY_STARTS_LAYER) != 0) under = current;
        float phase = phase_of(entry, time);
        float change = 0;
        for (uint which = 0; which < clip_count(entry); which++) {
            change = mix(change, morph_change(entry, clip_of(entry, which), phase, morph, under), mix_of(entry, which));
        }
        current = mix(current, under + change * entry.weight, fade_of(entry, phase, time));
    }
    return current;
}

#endif
