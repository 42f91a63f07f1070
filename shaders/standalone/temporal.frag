// Temporal antialiasing: blends a jittered frame into the history of those before. After Karis, "High Quality Temporal
// Supersampling" (2014).
#version 460
#extension GL_EXT_control_flow_attributes : require

layout(set = 0, binding = 0) uniform sampler2D jittered;
layout(set = 0, binding = 1) uniform sampler2D motions;
// Its alpha is how fast each pixel was moving.
layout(set = 0, binding = 2) uniform sampler2D history;
layout(set = 0, binding = 3) uniform sampler2D depths;

layout(location = 0) out vec4 target;
layout(location = 1) out vec4 next_history;

layout(push_constant) uniform Constants {
    vec2 size;
    // The least share of the result that is this frame.
    float share;
    // Nothing has changed since the last frame but the jitter.
    uint is_still;
    // From this depth out, a character is a few pixels tall.
    float far_depth;
} pass;

// Below this many pixels a frame, one bilinear tap blurs nothing.
const float STILL_SPEED = 0.02;
// A pixel whose speed has changed by this many pixels a frame shows something else now, and forgets its history.
const float UNCOVERED_SPEED = 6;
// Resampling blurs a moving history, so up to this share of it is replaced in each frame.
const float MOVING_SHARE = 0.2;
// A far character may fall between the samples of a frame, so there only this much of the clamp is kept.
const float FAR_CLAMP = 0.1;

ivec2 around(ivec2 offset) {
    return clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), ivec2(pass.size) - 1);
}

// Catmull-Rom, in five bilinear taps.
vec4 sharp_history(vec2 place) {
    vec2 middle = floor(place - 0.5) + 0.5, t = place - middle;
    vec2 before = t * (-0.5 + t * (1 - 0.5 * t)), after = t * t * (-0.5 + 0.5 * t), inner = 1 - before - after;
    vec2 center = (middle + t * (0.5 + t * (2 - 1.5 * t)) / inner) / pass.size;
    vec4 outer = (middle.xyxy + vec4(-1, -1, 2, 2)) / pass.size.xyxy, weights = vec4(before, after) * inner.yxyx;
    vec4 sum = textureLod(history, center, 0) * (inner.x * inner.y)
        + textureLod(history, vec2(outer.x, center.y), 0) * weights.x + textureLod(history, vec2(center.x, outer.y), 0) * weights.y
        + textureLod(history, vec2(outer.z, center.y), 0) * weights.z + textureLod(history, vec2(center.x, outer.w), 0) * weights.w;
    return sum / (inner.x * inner.y + dot(weights, vec4(1)));
}

vec4 blended(vec3 now) {
    if (pass.share == 1) return vec4(now, 0);
    if (pass.is_still != 0) return vec4(mix(texelFetch(history, around(ivec2(0)), 0).rgb, now, pass.share), 0);

    const ivec2 SIDES[4] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    vec3 low = now, high = now;
    [[unroll]] for (int side = 0; side < 4; side++) {
        vec3 color = texelFetch(jittered, around(SIDES[side]), 0).rgb;
        low = min(low, color);
        high = max(high, color);
    }
    float depth = texelFetch(depths, around(ivec2(0)), 0).r, farness = depth > 0 ? clamp(2 - 2 * depth / pass.far_depth, 0, 1) : 0;
    // The history would be clamped to this very colour.
    if (low == high && farness == 0) return vec4(now, 0);

    // An edge's blur belongs to the side that moves.
    vec2 motion = texelFetch(motions, around(ivec2(0)), 0).xy * pass.size;
    [[unroll]] for (int side = 0; side < 4; side++) {
        vec2 other = texelFetch(motions, around(SIDES[side]), 0).xy * pass.size;
        if (dot(other, other) > dot(motion, motion)) motion = other;
    }
    vec2 place = gl_FragCoord.xy + motion;
    float speed = length(motion);
    if (place != clamp(place, vec2(0), pass.size)) return vec4(now, speed);
    vec4 past;
    if (speed < STILL_SPEED) past = textureLod(history, place / pass.size, 0); else past = sharp_history(place);
    float share = max(max(pass.share, MOVING_SHARE * min(speed, 1)), min(abs(past.a - speed) / UNCOVERED_SPEED, 1));
    vec3 kept = mix(past.rgb, clamp(past.rgb, low, high), mix(1, FAR_CLAMP, farness * max(1 - speed, 0)));
    return vec4(mix(kept, now, share), speed);
}

void main() {
    next_history = blended(texelFetch(jittered, around(ivec2(0)), 0).rgb);
    target = vec4(next_history.rgb, 1);
}
