// Empties the cells that each view will use.
#version 460
#include "cells.glsl"

layout(local_size_x = 64) in;

void main() {
    uint view = gl_WorkGroupID.y;
    ivec4 region = region_of(view);
    if (region.y >= region.w || gl_WorkGroupID.z >= layer_count(view)) return;
    Cells cells = Cells(cells_of(view, gl_WorkGroupID.z));
    int samples = int(frame.views[view].cell_samples), width = cell_count(view).x * samples;
    region.xz *= samples;
    for (int y = region.y + int(gl_WorkGroupID.x); y < region.w; y += int(gl_NumWorkGroups.x)) {
        for (int x = region.x + int(gl_LocalInvocationID.x); x < region.z; x += int(gl_WorkGroupSize.x)) cells.at[y * width + x] = uvec2(0);
    }
}
