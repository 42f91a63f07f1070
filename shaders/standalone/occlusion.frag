// How much of the sky is hidden from every other pixel of every other line, with its distance. After McGuire et al.,
// "Scalable Ambient Obscurance" (2012). Each of four neighbours turns its taps another way.
// Module occlusion.frag
// Module occlusion_multisampled.frag: MULTISAMPLED
#version 460
#include "depths.glsl"

layout(location = 0) out vec2 target;

const int TAPS = 12;
const float GOLDEN_ANGLE = 2.3999632;
// Of the picture's height. Wider taps would miss the cache.
const float WIDEST = 0.14;
// What rises by less than this sine is taken for a facet of the same surface.
const float LEAST_RISE = 0.12;

vec3 point_at(ivec2 pixel) {
    return vec3((pixel + 0.5 - pass.size / 2) / pass.focal_length, 1) * distance_at(pixel);
}

// To the side that is more likely to be the same surface.
vec3 tangent_at(ivec2 pixel, vec3 point, ivec2 step) {
    vec3 after = point_at(pixel + step) - point, before = point - point_at(pixel - step);
    return abs(after.z) < abs(before.z) ? after : before;
}

void main() {
    ivec2 own = ivec2(gl_FragCoord.xy), pixel = 2 * own;
    vec3 point = point_at(pixel);
    float hidden = 0;
    if (point.z < pass.range) {
        vec3 normal = normalize(cross(tangent_at(pixel, point, ivec2(0, 1)), tangent_at(pixel, point, ivec2(1, 0))));
        float reach = min(pass.focal_length / point.z, WIDEST * pass.size.y), turn = (own.x & 1) * 2 + ((own.x ^ own.y) & 1);
        vec2 way = vec2(cos(1.5707963 * turn), sin(1.5707963 * turn));
        for (int tap = 0; tap < TAPS; tap++) {
            float share = (tap + (turn + 0.5) / 4) / TAPS;
            ivec2 other = pixel + ivec2(way * (1.5 + reach * share * share));
            vec3 apart = point_at(clamp(other, ivec2(0), ivec2(pass.size) - 1)) - point;
            float squared = dot(apart, apart) + 1e-5;
            hidden += max(dot(apart, normal) * inversesqrt(squared) - LEAST_RISE, 0) * max(1 - squared, 0);
            way = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE)) * way;
        }
        hidden *= 1 - smoothstep(pass.range / 3, pass.range, point.z);
    }
    target = vec2(hidden / TAPS, point.z);
}
