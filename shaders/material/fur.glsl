// What the shells and the surface beneath them share. src/renderer/gpu_scene/fur.rs averages the same formulas.
#ifndef FUR_GLSL
#define FUR_GLSL

#include "../records/packing.glsl"
#include "../records/work.glsl"

// Stands for the light that the hair above lets through to this height.
float fur_occlusion(float height) {
    return mix(ROOT_OCCLUSION, 1, min(height * 1.25, 1));
}

// How many shells an instance has. A fraction means that the innermost is on its way out, and below one the last is.
float shells_of(uint flags) {
    return float(flags >> SHELLS_SHIFT & 0x3fffu) / SHELL_STEPS;
}

// How far colours have gone over to the coat's mean. A few shells cannot cover dark roots, so they show none.
float flattening(float shells) {
    return 1 / (1 + max(shells - 1, 0) * max(shells - 1, 0) / 16);
}

// From 0 (bald) to 1: the share of the full length that grows where the distribution map has this value.
float fur_growth(float value, float spread) {
    return clamp(value * (1 + max(spread, 0) * 4) + min(spread, 0), 0, 1) / max(1 + min(spread, 0), 1e-3);
}

// The normal shared by all the vertices at a position, from one's frame and its draw vertex's details. Not unit length.
vec3 smooth_normal_of(vec3 normal, vec3 tangent, uint details) {
    return mat3(tangent, cross(normal, tangent), normal) * unpack_direction(details);
}

vec3 smooth_normal_of(uint frame_bits, uint details) {
    return normalize(smooth_normal_of(normalize(unpack_direction(frame_bits)), unpack_tangent(frame_bits), details));
}

// A world direction in model space, at its own length.
vec3 in_model(Rows matrix, vec3 vector) {
    vec3 turned = vector.x * matrix.x.xyz + vector.y * matrix.y.xyz + vector.z * matrix.z.xyz;
    return turned * (length(vector) * inversesqrt(max(dot(turned, turned), 1e-37)));
}

// The share of the push that a point has now. Gusts travel downwind.
float strength_at(Wind wind, vec3 relative, uint view) {
    float seconds = float(frame.time.y % WIND_SECONDS) + float(frame.time.x) * exp2(-32.0);
    float turns = fract(seconds * wind.frequency) - fract(dot(relative + frame.views[view].eye, wind.waves));
    return 1 - wind.gusts * (0.5 + 0.35 * sin(6.2831853 * turns) + 0.15 * sin(18.849556 * turns + 1));
}

vec3 wind_at(Wind wind, vec3 relative, uint view) {
    return wind.push * strength_at(wind, relative, view);
}

// A model-space position after the scene's wind has swayed it.
vec3 swayed(vec3 point, float sway, Rows matrix, uint view) {
    vec3 push = frame.wind.push;
    float strength = min(strength_at(frame.wind, transform_point(matrix, point), view) * length(push), 1);
    vec3 turned = push.x * matrix.x.xyz + push.y * matrix.y.xyz + push.z * matrix.z.xyz;
    return point + turned * (strength * inversesqrt(max(dot(turned, turned), 1e-37)) * sway * max(point.y, 0));
}

#endif
