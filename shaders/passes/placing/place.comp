// Puts each character on the ground, and leans it with the slope. modify.comp then seats the riders.
#version 460
#include "../posing/turns.glsl"
#include "ground.glsl"

layout(local_size_x = 64) in;

Rows leaning(Rows matrix, ModifierSets modifiers) {
    bool is_lying = (modifiers.at[0].flags & MODIFIERS_LIE) != 0;
    vec2 place = origin_of(matrix).xz, along = transform_vector(matrix, modifiers.at[0].half_length).xz;
    vec2 slope = slope_along(place, along);
    float weight = weight_of(modifiers.at[0].lean, frame.time) * (is_lying ? 1 : weight_of(modifiers.at[0].presence, frame.time));
    if (is_lying) {
        vec2 across = vec2(-along.y, along.x);
        slope += slope_along(place, across);
        matrix.y.w += weight * max(max(hollow_along(place, along), hollow_along(place, across)), 0);
    }
    Rows tilted = times(matrix_of(Turn(arc(vec3(0, 1, 0), normal_of(slope * weight)), vec3(0))), matrix);
    return Rows(vec4(tilted.x.xyz, matrix.x.w), vec4(tilted.y.xyz, matrix.y.w), vec4(tilted.z.xyz, matrix.z.w));
}

void main() {
    for (uint row = gl_GlobalInvocationID.x; row < frame.row_count; row += DISPATCH_WIDTH) {
        Rows matrix = Transforms(frame.given_transforms).at[row];
        ModifierSets modifiers = ModifierSets(record(modifiers_of(row)));
        uint flags = modifiers.at[0].flags;
        if (frame.ground_heights != NOWHERE && (flags & MODIFIERS_IGNORE_GROUND) == 0) matrix.y.w += height_at(origin_of(matrix).xz);
        if ((flags & MODIFIERS_LEAN) != 0) matrix = leaning(matrix, modifiers);
        Matrices(frame.transforms).at[row] = matrix;
    }
}
