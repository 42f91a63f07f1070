// What each character has of its own: a team's colour, an added colour, a fade and an outline.
#ifndef EFFECTS_GLSL
#define EFFECTS_GLSL

#include "../records/frame.glsl"

Effects effects_of(uint row) {
    return EffectSets(frame.effects).at[min(row, frame.effect_rows)];
}

// From the square roots of red, green and blue, in this many bits each.
vec3 unpack_roots(uint bits, uint width) {
    vec3 roots = vec3(uvec3(bits, bits >> width, bits >> 2 * width) & (1u << width) - 1) / float((1u << width) - 1);
    return roots * roots;
}

float opacity_of(uint row) {
    float opacity = 1;
    if (frame.has_fades != 0) opacity -= float(effects_of(row).outline_and_fade >> 24) / 255;
    return opacity;
}

bool has_outline(uint row) {
    bool has_one = false;
    if (frame.effect_rows != 0) has_one = (effects_of(row).team_color_and_flags & HAS_OUTLINE) != 0;
    return has_one;
}

vec3 outline_color_of(uint row) {
    return unpack_roots(effects_of(row).outline_and_fade, 8);
}

// From 0 up to 1, and evenly spread over any few pixels: the R2 sequence of Roberts (2018).
float ordered_dither(ivec2 pixel, uint salt) {
    uint bits = uint(pixel.x) * 0xc13fa9a9u + uint(pixel.y) * 0x91e10da6u + salt * 0x9e3779b9u;
    return fract(float(bits >> 8) * exp2(-24.0) + frame.dither_phase);
}

// All of a character's surfaces have their holes at the same pixels, so that its insides never show.
bool has_faded(uint row, ivec2 pixel) {
    return frame.has_fades != 0 && ordered_dither(pixel, row) >= opacity_of(row);
}

#endif
