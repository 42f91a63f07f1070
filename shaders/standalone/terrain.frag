// Grass, with patches that are dry and slopes that are bare.
// Module terrain.frag
// Module terrain_motion.frag: HAS_MOTION
#version 460
#include "outdoors.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

layout(location = 0) out vec4 target;
#ifdef HAS_MOTION
layout(location = 1) out vec2 motion;
#endif

const vec3 DRY = vec3(1.75, 1.2, 1.1);
const vec3 EARTH = vec3(0.17, 0.125, 0.08);

void main() {
    vec2 place = (position.xz + frame.views[VIEW].eye.xz) / outdoors.unit;
    float pixel = length(fwidth(place)), tone = 1;
    float patches = mix(0.65 * smooth_noise(place / 37) + 0.35 * smooth_noise(place / 7), 0.5, smoothstep(4, 20, pixel));
    if (pixel < 1) tone += 0.3 * (smooth_noise(place * 1.1) - 0.5) * (1 - pixel);
    if (pixel < 0.1) tone += 0.45 * (smooth_noise(place * 13) - 0.5) * (1 - 10 * pixel);
    vec3 up = normalize(normal), grass = outdoors.albedo.rgb * mix(vec3(0.85), DRY, smoothstep(0.35, 0.8, patches));
    target = ground_color(position, up, mix(grass, EARTH, smoothstep(0.1, 0.25, 1 - up.y)) * tone);
#ifdef HAS_MOTION
    motion = motion_between(position, position, VIEW);
#endif
}
