// Takes the ambient light that is hidden out of a picture whose alpha says how much of it is ambient.
// Module darken.frag
// Module darken_multisampled.frag: MULTISAMPLED
#version 460
#extension GL_EXT_control_flow_attributes : require
#include "depths.glsl"

layout(set = 0, binding = 1) uniform sampler2D lit;
layout(set = 0, binding = 2) uniform sampler2D occlusion;

layout(location = 0) out vec4 target;

const float DARKNESS = 6.5;
// Some of the sunlight goes too, since a shadow map cannot show the smallest gaps.
const float SHARE_OF_SUN = 0.3;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 color = texelFetch(lit, pixel, 0);
    float own = distance_at(pixel), hidden = 0;
    if (own < pass.range) {
        float total = 1e-4;
        [[unroll]] for (int corner = 0; corner < 4; corner++) {
            vec2 other = texelFetch(occlusion, min((pixel + 2 * ivec2(corner & 1, corner >> 1)) / 2, (ivec2(pass.size) - 1) / 2), 0).xy;
            float weight = max(1 - abs(other.y - own) / (0.08 + 0.02 * own), 0);
            hidden += other.x * weight;
            total += weight;
        }
        hidden /= total;
    }
    float share = min(mix(color.a, 1, SHARE_OF_SUN), 8 * color.a);
    target = vec4(color.rgb * (1 - share * (1 - exp(-DARKNESS * pass.strength * hidden))), 1);
}
