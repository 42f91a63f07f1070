// Colours that go by the regions of a body: those of an outfit, and of a team.
#ifndef PAINT_GLSL
#define PAINT_GLSL

#include "effects.glsl"
#include "input.glsl"

// A border is where two regions weigh the same. It is blurred over one part in this many of the weight.
const float BORDER_SHARPNESS = 24;

Paints paint_of(SurfaceInput point) {
    return Paints(record(Parts(record(point.part)).at[0].paint));
}

// Of the skin, the top, the bottom and the shoes. They add up to 1.
vec4 region_shares(SurfaceInput point) {
    float sleeve = (point.flags & PART_SLEEVES) != 0 ? point.regions.y : 0;
    vec3 clothes = vec3(point.regions.x + sleeve, point.regions.zw);
    vec4 weights = vec4(1 - clothes.x - clothes.y - clothes.z, clothes);
    vec4 shares = max((weights - max(max(weights.x, weights.y), max(weights.z, weights.w))) * BORDER_SHARPNESS + 1, 0);
    return shares / dot(shares, vec4(1));
}

vec3 outfit_color(SurfaceInput point) {
    Paints paint = paint_of(point);
    return mat4x3(paint.at[0].outfit[0].rgb, paint.at[0].outfit[1].rgb, paint.at[0].outfit[2].rgb, paint.at[0].outfit[3].rgb) * region_shares(point);
}

// The colour of the character's team, and in alpha how much of it the point takes.
vec4 team_color(SurfaceInput point) {
    uint bits = effects_of(point.character).team_color_and_flags;
    vec4 regions = paint_of(point).at[0].team_regions;
    if ((bits & HAS_TEAM_COLOR) == 0 || regions == vec4(0)) return vec4(0);
    float share = dot(regions, region_shares(point));
    TextureUse mask = paint_of(point).at[0].team_mask;
    if (mask.index != NONE) share *= read_texture(point, mask).r;
    return vec4(unpack_roots(bits, 10), share);
}

// It takes the hue, and keeps the folds and patterns of what was there.
vec3 recolored(vec3 color, vec4 team) {
    return mix(color, team.rgb * sqrt(clamp(max(color.r, max(color.g, color.b)), 0, 1)), team.a);
}

#endif
