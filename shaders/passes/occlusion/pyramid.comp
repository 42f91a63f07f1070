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
    bool is_reversed = has_reversed_depth(view);
    vec2 range = frame.views[view].depth_range;
    uint index = frame.views[view].depth_buffer;
    float stored = texelFetch(depth_buffers[nonuniformEXT(index)], pixel + frame.views[view].origin, 0).r;
#ifdef MULTISAMPLED
    for (int one = 1; one < frame.views[view].samples; one++) {
        float other = texelFetch(depth_buffers[nonuniformEXT(index)], pixel + frame.views[view].origin, one).r;
        stored = is_reversed == range.y > range.x ? min(stored, other) : max(stored, other);
    }
#endif
    float depth = (stored - range.x) / (range.y - range.x);
    float margin = (frame.views[view].depth_step + 1e-6 * stored) / abs(range.y - range.x);
    return nearness_of(is_reversed ? depth - margin : depth + margin, is_reversed);
}

// The least nearness among a pixel's samples. Its keys go only if the host hides them all, since they are shaded together.
uint merge(uint view, ivec2 pixel, ivec4 triangles, ivec4 all_cells) {
    uint host = host_nearness(view, pixel), least = 0, most = 0;
#ifdef MULTISAMPLED
    int keys = int(frame.views[view].cell_samples);
#else
    const int keys = 1;
#endif
    Cells cells = Cells(cells_of(view, OPAQUE_LAYER));
    int first = (pixel.y * cell_count(view).x + pixel.x) * keys;
    // Impostors come after this pass.
    if (is_within(pixel, triangles)) {
        least = most = cells.at[first].y;
        for (int one = 1; one < keys; one++) {
            least = min(least, cells.at[first + one].y);
            most = max(most, cells.at[first + one].y);
        }
    }
    bool is_drawn_on = host > nearness_of(has_reversed_depth(view) ? 0 : 1, has_reversed_depth(view));
    if (most < host && is_drawn_on && is_within(pixel, all_cells)) {
        cells.at[first] = uvec2(NONE, host);
        for (int one = 1; one < keys; one++) cells.at[first + one] = uvec2(NONE, host);
    }
    return max(least, host);
}

void main() {
    uint view = pass.view + gl_WorkGroupID.z, level = pass.level;
    ivec2 size = level_size(view, level), finer_size = level == 0 ? ivec2(frame.views[view].size) : level_size(view, level - 1);
    States tiles = level_of_pyramid(view, level), finer = level_of_pyramid(view, max(level, 1) - 1);
    ivec4 triangles = region_of(view, TRIANGLE_CELLS), all_cells = region_of(view);
    ivec2 tile = ivec2(gl_GlobalInvocationID.xy);
    if (tile.x >= size.x) return;
    // With nothing but impostors to test, a tile that none of them reaches can hide nothing.
    if (level == 0 && counters.draw_items[3] == 0 && !is_within(2 * tile, all_cells - ivec4(1, 1, 0, 0))) {
        tiles.at[tile.y * size.x + tile.x] = 0;
        return;
    }
    uint farthest = NONE;
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        ivec2 source = min(2 * tile + ivec2(corner & 1, corner >> 1), finer_size - 1);
        if (level == 0) farthest = min(farthest, merge(view, source, triangles, all_cells));
        else farthest = min(farthest, finer.at[source.y * finer_size.x + source.x]);
    }
    tiles.at[tile.y * size.x + tile.x] = farthest;
}
