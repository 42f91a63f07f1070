// Haze at the horizon, and blue above.
#version 460
#include "scene.glsl"

layout(location = 0) in vec4 behind;

layout(location = 0) out vec4 target;

void main() {
    float height = normalize(behind.xyz / behind.w - scene.eye).y;
    vec3 zenith = scene.sky_color * vec3(0.45, 0.85, 1.35);
    target = vec4(mix(zenith, scene.fog_color, exp(-6 * max(height, 0))), 1);
}
