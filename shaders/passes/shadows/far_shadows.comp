// Adds the shadow of each character past the cascades to a grid over the ground. There a shadow is too small for a shadow
// map to hold, so only its area and its direction are kept.
#version 460
#include "../../light/shadows.glsl"
#include "../../material/effects.glsl"
#include "../../records/work.glsl"

layout(local_size_x = 64) in;

// How much of its box a body fills, from the side and from above.
const vec2 FILL = vec2(0.42, 0.2);
const float LONGEST_SHADOW = 6;
const float MOST_STEPS = 12;

void add_at(vec2 place, float cover) {
    vec2 corner = floor(place), share = place - corner;
    if (!(all(greaterThanEqual(corner, vec2(0))) && all(lessThan(corner, vec2(FAR_SHADOW_COLUMNS, FAR_SHADOW_ROWS) - 1)))) return;
    uint first = uint(corner.y) * FAR_SHADOW_COLUMNS + uint(corner.x);
    vec4 amounts = vec4(1 - share.x, share.x, 1 - share.x, share.x) * vec4(vec2(1 - share.y), vec2(share.y)) * (min(cover, 8) * FAR_SHADOW_STEPS) + 0.5;
    atomicAdd(States(frame.far_shadows).at[first], uint(amounts.x));
    atomicAdd(States(frame.far_shadows).at[first + 1], uint(amounts.y));
    atomicAdd(States(frame.far_shadows).at[first + FAR_SHADOW_COLUMNS], uint(amounts.z));
    atomicAdd(States(frame.far_shadows).at[first + FAR_SHADOW_COLUMNS + 1], uint(amounts.w));
}

void main() {
    vec2 way = -frame.light.to_sun.xz / max(frame.light.to_sun.y, 1 / LONGEST_SHADOW);
    for (uint row = gl_GlobalInvocationID.x; row < frame.row_count; row += DISPATCH_WIDTH) {
        Characters characters = Characters(frame.characters);
        Rows matrix = relative_from_model(row, frame.main_view);
        vec3 foot = vec3(matrix.x.w, matrix.y.w, matrix.z.w);
        if (characters.at[row].look == NOWHERE || length(foot) < frame.far_shadow_start) continue;
        vec3 size = 2 * characters.at[row].half_size * mat3(abs(matrix.x.xyz), abs(matrix.y.xyz), abs(matrix.z.xyz));
        vec3 start = far_cell_of(foot.xz), end = far_cell_of(foot.xz + way * size.y);
        if (!(start.z > 0 && end.z > 0)) continue;
        // The determinant of a projective map's derivative.
        float cells_in_unit = abs(determinant_of(frame.light.far_cells_from_ground)) / (start.z * start.z * start.z);
        float area = FILL.x * length(way) * size.y * (size.x + size.z) / 2 + FILL.y * size.x * size.z;
        float steps = clamp(ceil(distance(start.xy, end.xy)), 1, MOST_STEPS), cover = area * cells_in_unit * opacity_of(row) / steps;
        for (float step = 0.5; step < steps; step++) add_at(mix(start.xy, end.xy, step / steps), cover);
    }
}
