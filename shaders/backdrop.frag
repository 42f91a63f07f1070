// The sky, and an endless paved ground that takes the crowd's shadows.
// Module backdrop.frag
// Module backdrop_motion.frag: HAS_MOTION
#version 460
#include "lighting.glsl"

layout(location = 0) out vec4 target;
#ifdef HAS_MOTION
layout(location = 1) out vec2 motion;
#endif

layout(push_constant) uniform Backdrop {
    uint view;
} backdrop;

const float SLAB_SIZE = 1.2;
const float SKY_DISTANCE = 1e7;
const vec3 STONE = vec3(0.40, 0.37, 0.32);
const vec3 ZENITH = vec3(0.16, 0.36, 0.80);

float noise(vec2 cell) {
    uvec2 bits = uvec2(ivec2(cell)) * uvec2(0x9e3779b1u, 0x85ebca77u);
    uint mixed = (bits.x ^ bits.y ^ bits.x >> 15) * 0xc2b2ae3du;
    return float(mixed >> 16) / 65535;
}

// Slabs of slightly different tone, with joints between. Both fade to their mean before they can shimmer.
float paving(vec2 point) {
    vec2 width = max(fwidth(point), 1e-6);
    point.x += 0.5 * mod(floor(point.y), 2);
    const float JOINT = 0.012;
    vec2 from_joint = 0.5 - abs(fract(point) - 0.5);
    vec2 joint = clamp((JOINT - from_joint) / width + 0.5, 0, 1) * min(2 * JOINT / width, 1);
    float detail = 1 - smoothstep(0.1, 0.6, max(width.x, width.y));
    return 1 + detail * (0.14 * (noise(floor(point)) - 0.5) - 0.3 * max(joint.x, joint.y));
}

void main() {
    View view = frame.views[backdrop.view];
    vec2 screen = (gl_FragCoord.xy - 0.5 - view.origin - view.viewport.zw) / view.viewport.xy;
    vec4 near = view.relative_from_clip * vec4(screen, 1, 1);
    vec3 ray = normalize(near.xyz / near.w);
    float height = view.eye.y;
    vec3 position = ray * (height / max(-ray.y, 1e-5));
    float pattern = paving((position.xz + mod(view.eye.xz, 1024 * SLAB_SIZE)) / SLAB_SIZE);

    vec3 light;
    if (ray.y < 0 && height > 0) {
        vec3 up = vec3(0, 1, 0);
        Surface ground = Surface(position, up, up, STONE * pattern, 0, 0.9, 1, vec3(0), 0);
        light = fogged(shade(ground, backdrop.view), position);
        vec4 clip = view.clip_from_relative * vec4(position, 1);
        gl_FragDepth = min(clip.z / clip.w, 1);
    } else {
        float glow = pow(max(dot(ray, frame.light.to_sun), 0), 48);
        light = mix(ZENITH, frame.light.fog_color, exp(-5 * max(ray.y, 0))) + frame.light.sun_color * glow * 0.4;
        gl_FragDepth = 0;
        position = ray * SKY_DISTANCE;
    }
#ifdef HAS_MOTION
    motion = motion_between(position, position, backdrop.view);
#endif
    target = vec4(developed(light, backdrop.view), 1);
}
