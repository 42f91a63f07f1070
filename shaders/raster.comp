// Rasterises small triangles. Each pixel keeps the greatest key: its depth, then the triangle's number.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#include "small.glsl"

layout(local_size_x = 32) in;

ARRAY(Keys, uint64_t, 8, );

Projected corner(SmallPart part, uint index) {
    return project(transform_point(part.instance.relative_from_model, uintBitsToFloat(posed_vertex(part.instance, index).xyz)), part.view);
}

// One if an edge leaves out the pixel centres that lie exactly on it: all but top and left edges.
int exclusion(ivec2 edge) {
    return edge.y < 0 || edge.y == 0 && edge.x > 0 ? 0 : 1;
}

void rasterise(SmallPart part, uint triangle, uint id) {
    // Three skin vertices of 20 bits each, then the zone.
    uint64_t bits = Keys(asset(part.triangles)).at[triangle];
    Projected a = corner(part, uint(bits) & 0xfffffu);
    Projected b = corner(part, uint(bits >> 20) & 0xfffffu);
    Projected c = corner(part, uint(bits >> 40) & 0xfffffu);
    ivec2 size = ivec2(frame.views[part.view].size);
    ivec2 low = max((min(a.point, min(b.point, c.point)) + SUBPIXELS - 1) >> 8, 0);
    ivec2 high = min(max(a.point, max(b.point, c.point)) >> 8, size - 1);
    int area = cross_of(b.point - a.point, c.point - a.point);
    bool is_hidden = ((part.instance.flags & PART_ZONES) >> uint(bits >> 60) & 1) != 0;
    bool is_culled = (part.instance.flags & PART_DOUBLE_SIDED) == 0 && !faces_front(area, part.instance, part.view);
    // The last test only fails for numbers that overflowed, and keeps the loop short even then.
    if (area != 0 && !is_hidden && !is_culled && all(lessThan(uvec2(high - low), uvec2(2 * MAX_SMALL_PIXELS)))) {
        // Edges are turned so that the inside is positive whichever way the triangle winds.
        int side = area > 0 ? 1 : -1;
        ivec2 bc = (c.point - b.point) * side, ca = (a.point - c.point) * side, ab = (b.point - a.point) * side;
        ivec2 start = low * SUBPIXELS;
        ivec3 row = ivec3(cross_of(bc, start - b.point), cross_of(ca, start - c.point), cross_of(ab, start - a.point));
        ivec3 least = ivec3(exclusion(bc), exclusion(ca), exclusion(ab));
        ivec3 step_x = -ivec3(bc.y, ca.y, ab.y) * SUBPIXELS, step_y = ivec3(bc.x, ca.x, ab.x) * SUBPIXELS;
        vec2 slopes = vec2(b.depth - a.depth, c.depth - a.depth) / float(area * side);

        uint flags = frame.views[part.view].flags;
        bool is_reversed = (flags & VIEW_REVERSED) != 0;
        float base = a.depth;
        if ((flags & VIEW_CASTS_SHADOWS) != 0) {
            // The slope bias of the shadow pipelines.
            float slope = max(abs(dot(slopes, vec2(step_x.yz))), abs(dot(slopes, vec2(step_y.yz))));
            base += is_reversed ? -slope : slope;
        }
        Keys keys = Keys(offset_by(frame.visibility, frame.views[part.view].first_cell * 8));
        ivec2 pixel = low;
        ivec3 weights = row;
        do {
            if (all(greaterThanEqual(weights, least))) {
                uint64_t key = uint64_t(nearness_of(base + dot(slopes, vec2(weights.yz)), is_reversed)) << 32 | id;
                atomicMax(keys.at[pixel.y * size.x + pixel.x], key);
            }
            bool wraps = pixel.x == high.x;
            row += wraps ? step_y : ivec3(0);
            weights = wraps ? row : weights + step_x;
            pixel = wraps ? ivec2(low.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
        } while (pixel.y <= high.y);
    }
}

void main() {
    uint end = counters.small_parts[3];
    for (uint index = counters.small_parts_done + gl_WorkGroupID.x; index < end; index += gl_NumWorkGroups.x) {
        SmallPart part = SmallParts(frame.small_parts).at[inside(index, end)];
        for (uint triangle = gl_LocalInvocationID.x; triangle < part.triangle_count; triangle += 32) {
            rasterise(part, triangle, index * MAX_SMALL_TRIANGLES + triangle);
        }
    }
}
