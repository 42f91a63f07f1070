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

// Of one sample, moved back by what rounding may have added.
uint host_nearness(uint view, ivec2 pixel, int one) {
    bool is_reversed = has_reversed_depth(view);
    vec2 range = frame.views[view].depth_range;
    float stored = texelFetch(depth_buffers[nonuniformEXT(frame.views[view].depth_buffer)], pixel + frame.views[view].origin, one).r;
    float depth = (stored - range.x) / (range.y - range.x);
    float margin = (frame.views[view].depth_step + 1e-6 * stored) / abs(range.y - range.x);
    return nearness_of(is_reversed ? depth - margin : depth + margin, is_reversed);
}

// The least nearness among a pixel's samples, once the host's is in each of its keys.
uint merge(uint view, ivec2 pixel, ivec4 region) {
#ifdef MULTISAMPLED
    int samples = int(frame.views[view].samples), keys = int(frame.views[view].cell_samples);
#else
    const int samples = 1, keys = 1;
#endif
    bool has_keys = all(greaterThanEqual(pixel, region.xy)) && all(lessThan(pixel, region.zw));
    Cells cells = Cells(offset_by(cells_of(view, OPAQUE_LAYER), (pixel.y * cell_count(view).x + pixel.x) * keys * 8));
    uint least = NONE;
    for (int one = 0; one < samples; one++) {
        uint host = host_nearness(view, pixel, one), own = 0;
        if (has_keys) own = cells.at[one & keys - 1].y;
        // A key that stands for several samples may still be seen at another.
        if (has_keys && own < host && keys == samples) cells.at[one] = uvec2(NONE, host);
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
