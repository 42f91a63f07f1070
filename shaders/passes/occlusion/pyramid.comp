// Makes one level of the pyramid. The first joins the host's depth with what was rasterised in compute, and marks the
// cells that the host's depth hides, so that they are not shaded.
// Module pyramid
// Module pyramid_multisampled: MULTISAMPLED
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
#include "pyramid.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    uint view;
    uint level;
} pass;

#ifdef MULTISAMPLED
layout(set = 1, binding = 2) uniform sampler2DMS depth_buffers[MAX_DEPTH_BUFFERS];
#else
layout(set = 1, binding = 2) uniform sampler2D depth_buffers[MAX_DEPTH_BUFFERS];
#endif

// Of the pixel's farthest sample, moved back by what rounding may have added.
uint host_nearness(uint view, ivec2 pixel) {
    uint index = frame.views[view].depth_buffer;
    bool is_reversed = has_reversed_depth(view);
    vec2 range = frame.views[view].depth_range;
    uint farthest = NONE;
#ifdef MULTISAMPLED
    for (int one = 0; one < frame.views[view].samples; one++)
#else
    const int one = 0;
#endif
    {
        float stored = texelFetch(depth_buffers[nonuniformEXT(index)], pixel + frame.views[view].origin, one).r;
        float depth = (stored - range.x) / (range.y - range.x);
        float margin = (frame.views[view].depth_step + 1e-6 * stored) / abs(range.y - range.x);
        farthest = min(farthest, nearness_of(is_reversed ? depth - margin : depth + margin, is_reversed));
    }
    return farthest;
}

// The least nearness among a pixel's cells, once the host's is in each.
uint merge(uint view, ivec2 pixel, ivec4 region) {
    uint host = host_nearness(view, pixel);
#ifdef MULTISAMPLED
    int side = int(frame.views[view].cells_per_pixel);
#else
    const int side = 1;
#endif
    ivec2 first = pixel * side;
    if (any(lessThan(first, region.xy)) || any(greaterThanEqual(first, region.zw))) return host;
    Cells cells = Cells(cells_of(view));
    uint least = NONE;
    for (int one = 0; one < side * side; one++) {
        int index = (first.y + (one >> 1 & 1)) * cell_count(view).x + first.x + (one & 1);
        uint own = cells.at[index].y;
        if (own < host) cells.at[index] = uvec2(NONE, host);
        least = min(least, max(own, host));
    }
    return least;
}

void main() {
    uint view = pass.view, level = pass.level;
    ivec2 size = level_size(view, level), finer_size = level == 0 ? ivec2(frame.views[view].size) : level_size(view, level - 1);
    States tiles = level_of_pyramid(view, level), finer = level_of_pyramid(view, max(level, 1) - 1);
    ivec4 region = region_of(view);
    ivec2 tile = ivec2(gl_GlobalInvocationID.xy);
    if (tile.x >= size.x) return;
    uint farthest = NONE;
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        ivec2 source = min(2 * tile + ivec2(corner & 1, corner >> 1), finer_size - 1);
        if (level == 0) farthest = min(farthest, merge(view, source, region));
        else farthest = min(farthest, finer.at[source.y * finer_size.x + source.x]);
    }
    tiles.at[tile.y * size.x + tile.x] = farthest;
}
