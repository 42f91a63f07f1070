// Clocks and keys. src/animation holds the same formulas for the CPU.
#ifndef KEYS_GLSL
#define KEYS_GLSL

#include "../../records/packing.glsl"

uvec2 seconds_since(uvec2 earlier, uvec2 time) {
    uint borrow;
    uint low = usubBorrow(time.x, earlier.x, borrow);
    return uvec2(low, time.y - earlier.y - borrow);
}

float to_float(uvec2 value) {
    // Reading the fraction as signed keeps small negative numbers exact.
    return float(int(value.y + (value.x >> 31))) + float(int(value.x)) * exp2(-32.0);
}

// From 0 to 1.
float phase_of(Entry entry, uvec2 time) {
    uvec2 elapsed = seconds_since(entry.anchor, time);
    uvec2 rate = entry.cycles_per_second;
    if ((entry.flags & ENTRY_CLAMPS) != 0) {
        return clamp(to_float(entry.cycles_at_anchor) + to_float(elapsed) * to_float(rate), 0, 1);
    }
    // Only the fraction of the product matters, and whole cycles overflow away.
    uint high, low;
    umulExtended(elapsed.x, rate.x, high, low);
    return float(entry.cycles_at_anchor.x + high + elapsed.x * rate.y + elapsed.y * rate.x) * exp2(-32.0);
}

float fade_of(Entry entry, float phase, uvec2 time) {
    float ramp = entry.fade_seconds == 0 ? 1 : to_float(seconds_since(entry.fade_start, time)) / entry.fade_seconds;
    if ((entry.flags & ENTRY_FADES_OUT) != 0) {
        ramp = min(ramp, ((entry.flags & ENTRY_BACKWARD) != 0 ? phase : 1 - phase) * entry.fade_out_rate);
    }
    float off_middle = clamp(ramp, 0, 1) - 0.5, square = off_middle * off_middle;
    return (entry.flags & ENTRY_FADES_EVENLY) != 0 ? 0.5 + off_middle * (1.25 - 4 * square * square) : smoothstep(0, 1, ramp);
}

// sin(x) / x up to a right angle. Vulkan lets the built-in sine be wrong by 1/2000, which small angles would magnify.
float sinc(float x) {
    float s = x * x;
    return 1 - s * (1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040 - s * (1.0 / 362880))));
}

vec4 leaning_arc(vec4 from, vec4 to, float t, float lean) {
    float cosine = dot(from, to);
    float angle = acos(min(abs(cosine), 1));
    return normalize(from * ((1 - t) * sinc((1 - t) * angle)) + to * ((cosine + lean < 0 ? -t : t) * sinc(t * angle)));
}

vec4 short_arc(vec4 from, vec4 to, float t) {
    return leaning_arc(from, to, t, 0);
}

vec4 blend_arc(vec4 from, vec4 to, float t) {
    const vec4 LEAN = vec4(0.019, 0.029, 0.037, 0.047);
    return leaning_arc(from, to, t, dot(LEAN, from) * dot(LEAN, to));
}

// Of a channel that keeps its own keys.
vec4 track_value(Clips clip, uint index, float phase, bool is_rotation) {
    Track track = Tracks(asset(clip.at[0].tracks)).at[index];
    Floats times = Floats(offset_by(asset(clip.at[0].times), track.first_time * 4));
    Vectors values = Vectors(offset_by(asset(clip.at[0].values), track.first_value * 16));
    float time = phase * clip.at[0].duration;

    uint next = 0;
    for (uint end = track.key_count; next < end;) {
        uint middle = (next + end) / 2;
        if (times.at[middle] <= time) next = middle + 1; else end = middle;
    }
    uint key = max(next, 1) - 1;
    bool is_cubic = track.interpolation == INTERPOLATION_CUBIC;
    vec4 from = values.at[is_cubic ? 3 * key + 1 : key];
    if (next == 0 || next == track.key_count || track.interpolation == INTERPOLATION_STEP) return from;

    vec4 to = values.at[is_cubic ? 3 * next + 1 : next];
    float span = times.at[next] - times.at[key];
    float t = (time - times.at[key]) / span;
    if (!is_cubic) return is_rotation ? short_arc(from, to, t) : mix(from, to, t);
    vec4 slopes = (values.at[3 * key + 2] * (1 - t) - values.at[3 * next] * t) * span;
    vec4 value = mix(from, to, t * t * (3 - 2 * t)) + slopes * (t * (1 - t));
    if (!is_rotation) return value;
    return dot(value, value) > 1e-30 ? normalize(value) : from;
}

// One moment of a clip.
struct Cursor {
    uint clip;
    float phase;
    uint channels;
    // In bytes from the start of the assets: the constants, and the frame before the moment.
    uint constants;
    uint frame;
    uint frame_bytes;
    // From that frame to the next.
    float t;
};

Cursor cursor_in(uint granule, float phase) {
    Clips clip = Clips(asset(granule));
    uint spans = clip.at[0].spans, constants = clip.at[0].keys * 32, frame_bytes = clip.at[0].keys_in_frame * 8;
    uint span = inside(uint(int(phase * spans)), spans);
    uint first = constants + clip.at[0].constant_count * 8 + span * frame_bytes;
    return Cursor(granule, phase, clip.at[0].channels, constants, first, frame_bytes, phase * spans - span);
}

// A rotation is packed as its stereographic projection.
vec4 key_at(uint place, uint word, bool is_rotation) {
    vec3 value = unpack_triple(Pairs(offset_by(frame.assets, place)).at[0]) * uintBitsToFloat(word >> 24 << 23);
    float square = dot(value, value);
    return is_rotation ? vec4(2 * value, 1 - square) / (1 + square) : vec4(value, 0);
}

// With `is_rough`, a rotation takes the chord between two frames in place of the arc.
vec4 channel_value(Cursor cursor, uint channel, bool is_rotation, bool is_rough) {
    uint word = Words(asset(cursor.channels)).at[channel];
    uint kind = word >> CHANNEL_KIND_SHIFT & 3, index = word & (1 << CHANNEL_KIND_SHIFT) - 1;
    if (kind == CHANNEL_EXACT) return track_value(Clips(asset(cursor.clip)), index, cursor.phase, is_rotation);
    uint place = (kind == CHANNEL_CONSTANT ? cursor.constants : cursor.frame) + 8 * index;
    vec4 from = key_at(place, word, is_rotation);
    if (kind == CHANNEL_CONSTANT) return from;
    vec4 to = key_at(place + cursor.frame_bytes, word, is_rotation);
    if (!is_rotation) return mix(from, to, cursor.t);
    return is_rough ? normalize(mix(from, dot(from, to) < 0 ? -to : to, cursor.t)) : short_arc(from, to, cursor.t);
}

#endif
