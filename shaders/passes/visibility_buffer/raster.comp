// Rasterises small triangles. Each sample keeps the greatest key: its depth, then the triangle's number.
// Module raster: WIDE_ATOMICS SAMPLES=1
// Module raster_2: WIDE_ATOMICS SAMPLES=2
// Module raster_4: WIDE_ATOMICS SAMPLES=4
// Module raster_8: WIDE_ATOMICS SAMPLES=8
// Module raster_cutout: WIDE_ATOMICS
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#include "../../material/evaluate.glsl"
#include "small_triangles.glsl"

layout(local_size_x = 32) in;

ARRAY(Keys, uint64_t, 8, );

// Cut-outs need far more registers, so they have a module of their own, for any number of samples.
#ifdef SAMPLES
const bool CUTS_OUT = false;
#else
const bool CUTS_OUT = true;
#define SAMPLES int(frame.views[part.view].cell_samples)
#endif
// The pixels whose 16 samples are tested together.
#define BLOCK ivec2(SAMPLES <= 2 ? 4 : 2, SAMPLES == 1 ? 4 : SAMPLES == 8 ? 1 : 2)

// What is the same for all of a part's triangles.
SmallPart part;
Projection projection;

struct Projected {
    // In subpixels from the centre of the view's first pixel.
    ivec2 point;
    float depth;
};

Projected corner(uint index) {
    vec4 point = vec4(uintBitsToFloat(posed_vertex(part.instance, index).xyz), 1);
    vec3 place = vec3(dot(projection.x, point), dot(projection.y, point), dot(projection.z, point)) * (1 / dot(projection.w, point));
    return Projected(rounded(place.xy * float(1 << part.subpixel_bits)), place.z);
}

// One if an edge leaves out the pixel centres that lie exactly on it: all but top and left edges.
int exclusion(ivec2 edge) {
    return edge.y < 0 || edge.y == 0 && edge.x > 0 ? 0 : 1;
}

ivec2 pixel_in_block(int bit) {
    return ivec2(bit >> findMSB(SAMPLES) & BLOCK.x - 1, bit >> findMSB(SAMPLES * BLOCK.x));
}

// In sixteenths of a pixel from the centre of the block's first.
ivec2 place_in_block(int bit) {
    return 16 * pixel_in_block(bit) + sample_offset(SAMPLES, bit & SAMPLES - 1);
}

// A bit for each sample of a block that is inside all three edges. The steps are for a sixteenth of a pixel.
uint coverage(ivec3 first, ivec3 step_x, ivec3 step_y) {
    uint outside = 0;
    [[unroll]] for (int bit = 15; bit >= 0; bit--) {
        ivec3 weights = first + place_in_block(bit).x * step_x + place_in_block(bit).y * step_y;
        outside = outside << 1 | uint(weights.x | weights.y | weights.z) >> 31;
    }
    return ~outside & 0xffffu;
}

// The samples of a block's pixels up to this one, along each axis.
uint samples_within(ivec2 last) {
    uint in_line = BLOCK.x * SAMPLES;
    return ((1u << (last.x + 1) * SAMPLES) - 1) * (0xffffu / ((1u << in_line) - 1)) & (1u << (last.y + 1) * in_line) - 1;
}

void rasterise(uint triangle, uint id) {
    // Three skin vertices of 20 bits each, then the zone.
    uint64_t bits = Keys(asset(part.triangles)).at[triangle];
    Projected a = corner(uint(bits) & 0xfffffu), b = corner(uint(bits >> 20) & 0xfffffu), c = corner(uint(bits >> 40) & 0xfffffu);
    ivec2 size = cell_count(part.view);
    int shift = int(part.subpixel_bits), reach = sample_reach(SAMPLES) << shift - 4;
    ivec2 low = max(min(a.point, min(b.point, c.point)) - reach + (1 << shift) - 1 >> shift, 0);
    ivec2 high = min(max(a.point, max(b.point, c.point)) + reach >> shift, size - 1);
    int area = cross_of(b.point - a.point, c.point - a.point);
    bool is_hidden = ((part.instance.flags & PART_ZONES) >> uint(bits >> 60) & 1) != 0;
    bool is_culled = (part.instance.flags & PART_DOUBLE_SIDED) == 0 && !faces_front(area, part.instance, part.view);
    // The last test keeps the loop short even for numbers that overflowed.
    if (area == 0 || is_hidden || is_culled || max(uint(high.x - low.x), uint(high.y - low.y)) > MAX_SMALL_PIXELS) return;

    // Edges are turned so that the inside is positive whichever way the triangle winds.
    int side = area > 0 ? 1 : -1;
    ivec2 bc = (c.point - b.point) * side, ca = (a.point - c.point) * side, ab = (b.point - a.point) * side;
    ivec2 start = low << shift;
    ivec3 at_low = ivec3(cross_of(bc, start - b.point), cross_of(ca, start - c.point), cross_of(ab, start - a.point));
    ivec3 step_x = -ivec3(bc.y, ca.y, ab.y) << shift - 4, step_y = ivec3(bc.x, ca.x, ab.x) << shift - 4;
    vec2 by_weight = vec2(b.depth - a.depth, c.depth - a.depth) / float(area * side);
    vec2 slopes = vec2(dot(by_weight, vec2(step_x.yz)), dot(by_weight, vec2(step_y.yz)));
    float base = a.depth + dot(by_weight, vec2(at_low.yz));
    at_low -= ivec3(exclusion(bc), exclusion(ca), exclusion(ab));
    bool is_reversed = has_reversed_depth(part.view);
    // The slope bias of the shadow pipelines.
    if ((frame.views[part.view].flags & VIEW_CASTS_SHADOWS) != 0) base += 16 * max(abs(slopes.x), abs(slopes.y)) * (is_reversed ? -1 : 1);

    Keys keys = Keys(offset_by(cells_of(part.view, OPAQUE_LAYER), (low.y * size.x + low.x) * SAMPLES * 8));
    ivec2 last = high - low, block = ivec2(0);
    do {
        uint covered = coverage(at_low + 16 * (block.x * step_x + block.y * step_y), step_x, step_y) & samples_within(min(last - block, BLOCK - 1));
        if (covered != 0) do {
            int bit = (floatBitsToInt(float(int(covered & -covered))) >> 23) - 127;
            ivec2 pixel = block + pixel_in_block(bit);
            int at = (pixel.y * size.x + pixel.x) * SAMPLES + (bit & SAMPLES - 1);
            uint64_t key = uint64_t(nearness_of(base + dot(slopes, vec2(16 * block + place_in_block(bit))), is_reversed)) << 32 | id;
            // Looking first spares most atomics in a deep crowd.
            bool is_kept = uint(key >> 32) >= Cells(uvec2(keys)).at[at].y;
            if (CUTS_OUT && is_kept) is_kept = !is_cut_out(point_on_triangle(part, triangle, low + pixel, part.view).surface);
            if (is_kept) atomicMax(keys.at[at], key);
            covered &= covered - 1;
        } while (covered != 0);
        block = block.x + BLOCK.x > last.x ? ivec2(0, block.y + BLOCK.y) : ivec2(block.x + BLOCK.x, block.y);
    } while (block.y <= last.y);
}

void main() {
    uint end = counters.small_parts[3];
    for (uint index = counters.small_parts_done + gl_WorkGroupID.x; index < end; index += gl_NumWorkGroups.x) {
        part = SmallParts(frame.small_parts).at[inside(index, end)];
        if (frame.views[part.view].cell_samples != SAMPLES || ((part.instance.flags & PART_CUTOUT) != 0) != CUTS_OUT) continue;
        projection = times(cells_from_relative(part.view), part.instance.relative_from_model);
        for (uint triangle = gl_LocalInvocationID.x; triangle < part.triangle_count; triangle += gl_WorkGroupSize.x) {
            rasterise(triangle, index * MAX_SMALL_TRIANGLES + triangle);
        }
    }
}
