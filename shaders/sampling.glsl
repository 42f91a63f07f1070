// Blends a character's playbacks into a bone's matrix, relative to its parent.
#ifndef SAMPLING_GLSL
#define SAMPLING_GLSL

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

Transform sample_clips(Entry entry, uint bone, float phase) {
    Transform result;
    for (uint which = 0; which < (entry.second == NOWHERE ? 1 : 2); which++) {
        Clip clip = Clips(asset(clip_of(entry, which))).at[0];
        float time = phase * clip.duration;
        Transform value = Transform(
            track_value(clip, 3 * bone, time, false).xyz,
            track_value(clip, 3 * bone + 1, time, true),
            track_value(clip, 3 * bone + 2, time, false).xyz
        );
        if (which == 0) result = value; else result = blend(result, value, entry.mix);
    }
    return result;
}

// What an entry alone would make of the layers below it.
Transform apply(Entry entry, float phase, Local rest, Transform under) {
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
            value = sample_clips(entry, rest.bone, turn == 0 ? 0 : phase);
            if (turn == 0) reference = value;
        }
    }
    if (is_additive) return add(under, value, reference, weight);
    return blend(under, value, weight);
}

Rows bone_matrix(Entries entries, uint entry_count, Local rest) {
    Transform current = transform_of(rest);
    Transform under = current;
    for (uint index = 0; index < entry_count; index++) {
        Entry entry = entries.at[inside(index, entry_count)];
        if ((entry.flags & ENTRY_STARTS_LAYER) != 0) under = current;
        float phase = phase_of(entry);
        current = blend(current, apply(entry, phase, rest, under), fade_of(entry, phase));
    }
    vec4 q = current.rotation;
    vec3 d = 2 * q.xyz;
    return Rows(
        vec4(vec3(1 - q.y * d.y - q.z * d.z, q.x * d.y - q.w * d.z, q.x * d.z + q.w * d.y) * current.scale, current.translation.x),
        vec4(vec3(q.x * d.y + q.w * d.z, 1 - q.x * d.x - q.z * d.z, q.y * d.z - q.w * d.x) * current.scale, current.translation.y),
        vec4(vec3(q.x * d.z - q.w * d.y, q.y * d.z + q.w * d.x, 1 - q.x * d.x - q.y * d.y) * current.scale, current.translation.z)
    );
}

#endif
