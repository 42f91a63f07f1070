// The first stage of a pose: blends a character's playbacks into each bone's transform on its parent, and each morph's
// weight. modifiers.glsl, model_space.glsl and palette.comp follow, as in src/animation.
#ifndef LOCAL_GLSL
#define LOCAL_GLSL

#include "playing.glsl"

struct Transform {
    vec3 translation;
    vec4 rotation;
    vec3 scale;
};

Transform transform_of(Local local) {
    return Transform(local.translation, local.rotation, local.scale);
}

Transform blend(Transform from, Transform to, float t) {
    if (t >= 1) return to;
    return Transform(mix(from.translation, to.translation, t), short_arc(from.rotation, to.rotation, t), mix(from.scale, to.scale, t));
}

vec4 multiply(vec4 a, vec4 b) {
    return vec4(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

Transform add(Transform under, Transform value, Transform reference, float weight) {
    vec4 turn = multiply(vec4(-reference.rotation.xyz, reference.rotation.w), value.rotation);
    return Transform(
        under.translation + (value.translation - reference.translation) * weight,
        normalize(multiply(under.rotation, short_arc(vec4(0, 0, 0, 1), turn, weight))),
        under.scale + (value.scale - reference.scale) * weight
    );
}

uint clip_of(Entry entry, uint which) {
    return (entry.flags & ENTRY_POSE) != 0 ? NOWHERE : which != 0 ? entry.second : entry.first;
}

// A coarse sample is the nearest baked step, which needs no search.
Transform sample_clip(Clips clip, uint bone, float phase, bool is_coarse) {
    if (is_coarse && clip.at[0].baked_locals != NOWHERE) {
        BakedLocal baked = BakedLocals(asset(clip.at[0].baked_locals)).at[nearest_step(clip, phase) * clip.at[0].bone_count + bone];
        return Transform(baked.translation, vec4(unpackSnorm2x16(baked.rotation_xy), unpackSnorm2x16(baked.rotation_zw)), baked.scale);
    }
    float time = phase * clip.at[0].duration;
    return Transform(
        track_value(clip.at[0], 3 * bone, time, false).xyz,
        track_value(clip.at[0], 3 * bone + 1, time, true),
        track_value(clip.at[0], 3 * bone + 2, time, false).xyz
    );
}

Transform sample_clips(Entry entry, uint bone, float phase, bool is_coarse) {
    Transform result;
    for (uint which = 0; which < (entry.second == NOWHERE ? 1 : 2); which++) {
        Transform value = sample_clip(Clips(asset(clip_of(entry, which))), bone, phase, is_coarse);
        if (which == 0) result = value; else result = blend(result, value, entry.mix);
    }
    return result;
}

// What an entry alone would make of the layers below it.
Transform apply(Entry entry, float phase, Local rest, Transform under, bool is_coarse) {
    if (entry.first == NOWHERE) return under;
    float weight = entry.weight;
    if (entry.mask != NOWHERE) weight *= Floats(asset(entry.mask)).at[rest.bone];
    if (weight == 0) return under;
    bool is_additive = (entry.flags & ENTRY_ADDITIVE) != 0;
    Transform value;
    Transform reference = transform_of(rest);
    if ((entry.flags & ENTRY_POSE) != 0) {
        value = transform_of(Locals(record(entry.first)).at[rest.bone]);
    } else {
        for (uint turn = is_additive ? 0 : 1; turn < 2; turn++) {
            value = sample_clips(entry, rest.bone, turn == 0 ? 0 : phase, is_coarse);
            if (turn == 0) reference = value;
        }
    }
    if (is_additive) return add(under, value, reference, weight);
    return blend(under, value, weight);
}

Transform local_transform(Playing playing, uvec2 time, Local rest, bool is_coarse) {
    Transform current = transform_of(rest);
    Transform under = current;
    for (uint index = 0; index < playing.entry_count; index++) {
        Entry entry = Entries(record(playing.entries)).at[inside(index, playing.entry_count)];
        if ((entry.flags & ENTRY_STARTS_LAYER) != 0) under = current;
        float phase = phase_of(entry, time);
        current = blend(current, apply(entry, phase, rest, under, is_coarse), fade_of(entry, phase, time));
    }
    return current;
}

// How far one of an entry's clips moves a morph from `under`.
float morph_change(Entry entry, uint granule, float phase, MorphName morph, float under) {
    Clip clip = Clips(asset(granule)).at[0];
    for (uint step = 0; step < clip.morph_count; step++) {
        uint index = inside(step, clip.morph_count);
        MorphName driven = MorphNames(asset(clip.morph_names)).at[index];
        bool by_node = driven.node != NONE && morph.node != NONE;
        if (by_node ? driven.node == morph.node && driven.index == morph.index : driven.name == morph.name) {
            uint track = clip.first_morph_track + index;
            if ((entry.flags & ENTRY_ADDITIVE) != 0) under = track_value(clip, track, 0, false).x;
            return track_value(clip, track, phase * clip.duration, false).x - under;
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
        for (uint which = 0; which < 2; which++) {
            float share = which == 0 ? 1 - entry.mix : entry.mix;
            change += morph_change(entry, clip_of(entry, which), phase, morph, under) * share;
        }
        current = mix(current, under + change * entry.weight, fade_of(entry, phase, time));
    }
    return current;
}

#endif
