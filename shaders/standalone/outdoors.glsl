// What the sky, the paving and the terrain share.
#ifndef OUTDOORS_GLSL
#define OUTDOORS_GLSL

#extension GL_EXT_multiview : require
#include "../lighting.glsl"

layout(push_constant) uniform Outdoors {
    uint first_view;
    // Of the terrain: the level that is drawn first.
    uint finest_level;
    // The height of a character, which gives the world its scale.
    float unit;
    // Whether the paving is drawn, or else only haze below the horizon.
    uint is_paved;
    vec4 albedo;
} outdoors;

#define VIEW (outdoors.first_view + gl_ViewIndex)

float cell_noise(vec2 cell) {
    uvec2 bits = uvec2(ivec2(cell)) * uvec2(0x9e3779b1u, 0x85ebca77u);
    uint mixed = (bits.x ^ bits.y ^ bits.x >> 15) * 0xc2b2ae3du;
    return float(mixed >> 16) / 65535;
}

// From 0 to 1, with features about a unit across.
float smooth_noise(vec2 point) {
    vec2 cell = floor(point), share = smoothstep(0, 1, point - cell);
    return mix(mix(cell_noise(cell), cell_noise(cell + vec2(1, 0)), share.x), mix(cell_noise(cell + vec2(0, 1)), cell_noise(cell + 1), share.x), share.y);
}

// Where there is no shadow map, the far shadows also stand for the sky that a crowd keeps from the ground.
vec4 ground_color(vec3 position, vec3 normal, vec3 albedo) {
    float sun = far_sunlight(position, VIEW);
    Surface ground = Surface(position, normal, normal, albedo, 0, 0.95, mix(0.75, 1, sun), vec3(0), 0);
    return stored_color(shading_of(ground, VIEW, sun), position, VIEW);
}

#endif
