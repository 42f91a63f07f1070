// Empties the cells that each view will use.
#version 460
#include "cells.glsl"

layout(local_size_x = 64) in;

void main() {
    uint view = gl_WorkGroupID.y;
    ivec4 region = region_of(view);
    if (region.y >= region.w) return;
    Cells cells = Cells(cells_of(view));
    int width = cell_count(view).x;
    for (int y = region.y + int(gl_WorkGroupID.x); y < region.w; y += int(gl_NumWorkGroups.x)) {
        for (int x = region.x + int(gl_LocalInvocationID.x); x < region.z; x += int(gl_WorkGroupSize.x)) cells.at[y * width + x] = uvec2(0);
    }
}
