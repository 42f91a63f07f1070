// A pyramid of the farthest depth in each tile of a view, and the test of a box against it.
#ifndef PYRAMID_GLSL
#define PYRAMID_GLSL

#include "../visibility_buffer/cells.glsl"

// A box is tested on the finest level where it spans at most this many tiles. Those of the first are two pixels wide.
const float TILES_IN_TEST = 6;

ivec2 level_size(uint view, uint level) {
    return ivec2((frame.views[view].size + (2 << level) - 1) >> (level + 1));
}

// Each level has room for a quarter of the one before, when the view's sides are rounded up to the largest tile.
States level_of_pyramid(uint view, uint level) {
    ivec2 top = level_size(view, PYRAMID_LEVELS - 1);
    uint before = ((1u << 2 * PYRAMID_LEVELS) - (1u << 2 * (PYRAMID_LEVELS - level))) / 3;
    if ((frame.views[view].flags & VIEW_IS_SECOND_EYE) != 0) before += ((1u << 2 * PYRAMID_LEVELS) - 1) / 3;
    return States(offset_by(frame.pyramid, top.x * top.y * before * 4));
}

// What something spans in cells and in depth.
struct Span {
    vec3 low, high;
    bool is_unbounded;
};

const Span NO_SPAN = Span(vec3(1e30), vec3(-1e30), false);

void include_box(inout Span span, Projection projection, vec3 center, vec3 half_size) {
    vec4 point = vec4(center, 1);
    float w = dot(projection.w, point), least_w = w - dot(abs(projection.w.xyz), half_size);
    vec3 middle = vec3(dot(projection.x, point), dot(projection.y, point), dot(projection.z, point)) / w;
    mat3 slopes = mat3(abs(projection.x.xyz - middle.x * projection.w.xyz), abs(projection.y.xyz - middle.y * projection.w.xyz), abs(projection.z.xyz - middle.z * projection.w.xyz));
    vec3 reach = half_size * slopes / least_w;
    span = Span(min(span.low, middle - reach), max(span.high, middle + reach), span.is_unbounded || !(least_w > 0 && reach.x + reach.y < 1e9));
}

bool is_occluded(Span span, uint view) {
    if (span.is_unbounded) return false;
    // The margin covers the snapping of vertices.
    vec2 size = frame.views[view].size, scale = vec2(1.0 / frame.views[view].cells_per_pixel);
    vec2 low = max((span.low.xy + 0.5) * scale - 0.02, 0), high = min((span.high.xy + 0.5) * scale + 0.02, size - 0.5);
    if (any(greaterThan(low, high))) return true;
    uint nearest = nearness_of(has_reversed_depth(view) ? span.high.z : span.low.z, has_reversed_depth(view));
    float pixels = max(high.x - low.x, high.y - low.y);
    uint level = min(findMSB(uint(pixels / (2 * TILES_IN_TEST))) + 1, PYRAMID_LEVELS - 1);
    ivec2 first = ivec2(low) >> level + 1, last = ivec2(high) >> level + 1;
    States tiles = level_of_pyramid(view, level);
    int width = level_size(view, level).x;
    for (ivec2 tile = first; tile.y <= last.y; tile = tile.x == last.x ? ivec2(first.x, tile.y + 1) : tile + ivec2(1, 0)) {
        if (tiles.at[min(tile.y, last.y) * width + tile.x] <= nearest) return false;
    }
    return true;
}

#endif
