// With several samples in a pixel, finds those that show the same surface, so that it is shaded once for them all.
#version 460
#extension GL_EXT_control_flow_attributes : require
#include "billboard.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    uint view;
} pass;

// Billboards of a part, or triangles of a dense one, are one surface if their depths are within this many pixels' widths.
const float SAME_SURFACE_PIXELS = 3;

bool share_a_fine_part(uint first, uint second) {
    if (first < IMPOSTOR_ID) return SmallParts(frame.small_parts).at[first / MAX_SMALL_TRIANGLES].is_dense != 0;
    Looks look = Looks(record(Impostors(frame.impostors).at[row_of(first)].look));
    return billboard_of(look, billboard_number(first)).at[0].part == billboard_of(look, billboard_number(second)).at[0].part;
}

bool agree(uvec2 first, uvec2 second) {
    if (first.x == second.x) return true;
    if ((first.x ^ second.x) >= (first.x < IMPOSTOR_ID ? MAX_SMALL_TRIANGLES : 1u << frame.billboard_bits)) return false;
    vec2 depths = vec2(depth_of(first.y, has_reversed_depth(pass.view)), depth_of(second.y, has_reversed_depth(pass.view)));
    Projection projection = cells_from_relative(pass.view);
    float depth_of_pixel = frame.views[pass.view].pixel_size * length(projection.z.xyz - depths.x * projection.w.xyz);
    return abs(depths.x - depths.y) < SAME_SURFACE_PIXELS * depth_of_pixel && share_a_fine_part(first.x, second.x);
}

uint classify(uint cell, uint layer, uint samples) {
    Cells cells = Cells(cells_of(pass.view, layer));
    uint left = 0;
    for (uint one = 0; one < samples; one++) {
        uint nearness = cells.at[cell * samples + one].y;
        bool is_seen = nearness != 0;
        if (is_seen) is_seen = cells.at[cell * samples + one].x != NONE;
        if (layer == BLENDED_LAYER && is_seen) is_seen = nearness > Cells(cells_of(pass.view, OPAQUE_LAYER)).at[cell * samples + one].y;
        left |= uint(is_seen) << one;
    }
    uint digits = 0;
    for (uvec2 turns = uvec2(0); left != 0;) {
        uvec2 leader = cells.at[cell * samples + findLSB(left)];
        uint kind = kind_of(leader.x), turn = kind == TRIANGLE_CELLS ? turns.x++ : turns.y++;
        uint number = shading_number(kind, min(turn, (kind == TRIANGLE_CELLS ? MAX_SHADINGS : MAX_IMPOSTOR_SHADINGS) - 1));
        digits |= number << 4 * findLSB(left);
        left &= left - 1;
        for (uint others = left; others != 0; others &= others - 1) {
            uint one = findLSB(others);
            if (!agree(leader, cells.at[cell * samples + one])) continue;
            digits |= number << 4 * one;
            left ^= 1u << one;
        }
    }
    return digits;
}

void main() {
    uint view = pass.view, layer = gl_WorkGroupID.z;
    ivec4 region = region_of(view);
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (!is_within(cell, region)) return;
    uint index = cell.y * cell_count(view).x + cell.x;
    shadings_of(view, layer).at[index] = classify(index, layer, frame.views[view].cell_samples);
}
