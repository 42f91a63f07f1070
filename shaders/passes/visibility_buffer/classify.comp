// With several samples in a pixel, finds those that show the same surface, so that it is shaded once for them all.
#version 460
#extension GL_EXT_control_flow_attributes : require
#include "cells.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    uint view;
} pass;

// Triangles of a dense part are one surface if their depths are within this many pixels' widths.
const float SAME_SURFACE_PIXELS = 3;

bool agree(uvec2 first, uvec2 second) {
    if (first.x == second.x) return true;
    uint part = first.x / MAX_SMALL_TRIANGLES;
    if (first.x >= IMPOSTOR_ID || part != second.x / MAX_SMALL_TRIANGLES) return false;
    vec2 depths = vec2(depth_of(first.y, has_reversed_depth(pass.view)), depth_of(second.y, has_reversed_depth(pass.view)));
    Projection projection = cells_from_relative(pass.view);
    float depth_of_pixel = frame.views[pass.view].pixel_size * length(projection.z.xyz - depths.x * projection.w.xyz);
    return abs(depths.x - depths.y) < SAME_SURFACE_PIXELS * depth_of_pixel && SmallParts(frame.small_parts).at[part].is_dense != 0;
}

uint classify(uint cell, uint layer, uint samples) {
    Cells cells = Cells(cells_of(pass.view, layer));
    uint left = 0;
    for (uint one = 0; one < samples; one++) {
        uvec2 key = cells.at[cell * samples + one];
        bool is_seen = is_filled(key);
        if (layer == BLENDED_LAYER && is_seen) is_seen = key.y > Cells(cells_of(pass.view, OPAQUE_LAYER)).at[cell * samples + one].y;
        left |= uint(is_seen) << one;
    }
    uint digits = 0;
    for (uvec2 turns = uvec2(0); left != 0;) {
        uvec2 leader = cells.at[cell * samples + findLSB(left)];
        uint kind = kind_of(leader.x), turn = kind == TRIANGLE_CELLS ? turns.x++ : turns.y++;
        for (uint others = left; others != 0; others &= others - 1) {
            uint one = findLSB(others);
            if (!agree(leader, cells.at[cell * samples + one])) continue;
            digits |= shading_number(kind, min(turn, MAX_SHADINGS - 1)) << 4 * one;
            left ^= 1u << one;
        }
    }
    return digits;
}

void main() {
    uint view = pass.view, layer = gl_WorkGroupID.z;
    ivec4 region = region_of(view);
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(lessThan(cell, region.xy)) || any(greaterThanEqual(cell, region.zw))) return;
    uint index = cell.y * cell_count(view).x + cell.x;
    shadings_of(view, layer).at[index] = classify(index, layer, frame.views[view].cell_samples);
}
