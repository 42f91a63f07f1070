// The sun's shadows: the host's cascades, and beyond them the grid that far_shadows.comp fills.
#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL

#include "../records/frame.glsl"

layout(set = 1, binding = 1) uniform sampler2DArrayShadow shadow_map;

// How many texels apart a soft shadow's taps are, at a cascade's near end and at its far end. Since they spread as the
// next cascade's texels grow, the blur is as wide on either side of the seam.
const vec2 SOFT_SPACINGS = vec2(0.7, 1.7);
// The last cascade fades out over this share of its distance.
const float FADING_SHARE = 0.25;

float tap(vec3 point, vec2 offset, uint index) {
    return textureGrad(shadow_map, vec4(point.xy + offset, index, point.z), vec2(0), vec2(0));
}

float corner_taps(vec3 point, float step, uint index) {
    return tap(point, vec2(-step), index) + tap(point, vec2(step), index) + tap(point, vec2(step, -step), index) + tap(point, vec2(-step, step), index);
}

// A tent of nine taps. Most points are wholly lit or wholly shaded, which five will show.
float soft_taps(vec3 point, float step, float corners, uint index) {
    float middle = tap(point, vec2(0), index);
    if (corners == 4 * middle) return middle;
    float sides = tap(point, vec2(-step, 0), index) + tap(point, vec2(step, 0), index) + tap(point, vec2(0, -step), index) + tap(point, vec2(0, step), index);
    return (corners + 1.5 * sides + 2 * middle) / 12;
}

// From 0 in shadow to 1 in the sun. It reads the first cascade that holds the point, and is `beyond` outside them all.
float sunlight(vec3 position, vec3 normal, uint view, float beyond) {
    bool is_soft = frame.light.has_soft_shadows != 0;
    for (uint index = 0; index < frame.light.cascade_count; index++) {
        Cascade cascade = frame.light.cascades[index];
        vec3 from_origin = position + (frame.views[view].eye - cascade.origin);
        float left = 2 * dot(cascade.far_plane, vec4(from_origin, 1)), texel = frame.light.shadow_texel;
        float spacing = is_soft ? max(SOFT_SPACINGS.x, SOFT_SPACINGS.y * (1 - left)) : 0.5;
        vec3 lifted = (normal * (1 + spacing) + frame.light.to_sun) * cascade.texel_size;
        vec3 point = (cascade.map_from_relative * vec4(from_origin + lifted, 1)).xyz;
        float margin = 0.5 - max(abs(point.x - 0.5), abs(point.y - 0.5)) - (1.5 + spacing) * texel;
        if (min(margin, left) < 0 || abs(point.z - 0.5) > 0.5) continue;
        float corners = corner_taps(point, spacing * texel, index), lit = corners / 4;
        if (is_soft) lit = soft_taps(point, spacing * texel, corners, index);
        return index + 1 == frame.light.cascade_count ? mix(beyond, lit, min(min(margin * 20, left / FADING_SHARE), 1)) : lit;
    }
    return beyond;
}

float sunlight(vec3 position, vec3 normal, uint view) {
    return sunlight(position, normal, view, 1);
}

// Takes an x and a z that are measured from the main view's eye. Gives a place among the cells, and its w.
vec3 far_cell_of(vec2 ground) {
    vec3 cell = transform_vector(frame.light.far_cells_from_ground, vec3(ground, 1));
    return vec3(cell.xy / cell.z, cell.z);
}

// The share of the sun that reaches a point of the ground, past the far characters.
float far_sunlight(vec3 position, uint view) {
    if (frame.far_shadow_start == 0) return 1;
    vec3 from_main = position + (frame.views[view].eye - frame.views[frame.main_view].eye), cell = far_cell_of(from_main.xz);
    if (!(cell.z > 0 && length(from_main) > frame.far_shadow_start)) return 1;
    vec2 place = clamp(cell.xy, vec2(0), vec2(FAR_SHADOW_COLUMNS, FAR_SHADOW_ROWS) - 1.001), share = fract(place);
    // Whole numbers keep even a place that is not a number inside the grid.
    uint first = min(uint(place.y), FAR_SHADOW_ROWS - 2) * FAR_SHADOW_COLUMNS + min(uint(place.x), FAR_SHADOW_COLUMNS - 2);
    Words cells = Words(frame.far_shadows);
    vec2 sides = mix(vec2(cells.at[first], cells.at[first + 1]), vec2(cells.at[first + FAR_SHADOW_COLUMNS], cells.at[first + FAR_SHADOW_COLUMNS + 1]), share.y);
    return exp(-mix(sides.x, sides.y, share.x) / FAR_SHADOW_STEPS);
}

#endif
