// The crowd's height field, as in src/crowd/ground.rs.
#ifndef GROUND_GLSL
#define GROUND_GLSL

#include "../../records/frame.glsl"

float height_at(vec2 place) {
    vec2 last = vec2(frame.ground_counts - 1);
    place = clamp((place - frame.ground_corner) / frame.ground_spacing, vec2(0), last);
    // Whole numbers keep even a place that is not a number inside the grid.
    uvec2 cell = min(uvec2(ivec2(place)), frame.ground_counts - 2);
    vec2 share = place - vec2(cell);
    uint columns = frame.ground_counts.x, first = cell.y * columns + cell.x;
    bool is_near = share.x + share.y <= 1;
    Floats heights = Floats(asset(frame.ground_heights));
    float corner = heights.at[is_near ? first : first + columns + 1];
    return corner + dot(vec2(heights.at[first + 1], heights.at[first + columns]) - corner, is_near ? share : 1 - share.yx);
}

// The part of the gradient that lies along `reach`, between that far on either side.
vec2 slope_along(vec2 place, vec2 reach) {
    return reach * (height_at(place + reach) - height_at(place - reach)) / max(2 * dot(reach, reach), 1e-30);
}

// How far a line from `reach` on one side to the other passes above the ground.
float hollow_along(vec2 place, vec2 reach) {
    return (height_at(place + reach) + height_at(place - reach)) / 2 - height_at(place);
}

// Not unit length.
vec3 normal_of(vec2 slope) {
    return vec3(-slope.x, 1, -slope.y);
}

#endif
