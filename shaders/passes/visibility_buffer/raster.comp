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

layout(local_size_x = 64) in;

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
    float inverse_w;
};

Projected corner(uint index) {
    vec4 point = vec4(uintBitsToFloat(posed_vertex(part.instance, index).xyz), 1);
    float inverse_w = 1 / dot(projection.w, point);
    vec3 place = vec3(dot(projection.x, point), dot(projection.y, point), dot(projection.z, point)) * inverse_w;
    return Projected(rounded(place.xy * float(1 << part.subpixel_bits)), place.z, inverse_w);
}

// The base colour's coordinates, the vertices' alpha and 1, each over w, at a corner.
vec4 cutout_inputs(uint index, float inverse_w) {
    DrawVertex vertex = DrawVertices(asset(part.vertex_offset)).at[Words(frame.assets).at[part.first_index + index]];
    bool is_first = (Materials(record(part.instance.material)).at[0].textures[TEXTURE_BASE_COLOR].size_and_set & TEXTURE_SECOND_SET) == 0;
    float alpha = shows_vertex_colors(part.instance.flags) ? unpack_color(vertex.color).a : 1;
    return vec4(is_first ? vertex.uvs.xy : vertex.uvs.zw, alpha, 1) * inverse_w;
}

// `plane` takes a pixel to those inputs.
bool is_hole(mat3x4 plane, ivec2 pixel) {
    vec4 inputs = plane * vec3(pixel, 1);
    float w = 1 / max(inputs.w, 1e-30);
    SurfaceInput point;
    point.material = part.instance.material;
    point.flags = part.instance.flags;
    point.color = color_of(part.instance) * clamp(inputs.z * w, 0, 1);
    point.uvs = inputs.xyxy * w;
    point.uv_gradients = mat2x4(plane[0].xyxy - point.uvs * plane[0].w, plane[1].xyxy - point.uvs * plane[1].w) * w;
    return (part.instance.flags & PART_CUTOUT) != 0 && is_cut_out(point);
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

// One if a sample of a block is outside an edge. The steps are for a sixteenth of a pixel.
uint is_outside(int bit, ivec3 first, ivec3 step_x, ivec3 step_y) {
    // Summed in this order, few terms are the same for every block, each of which would be kept in a register.
    ivec2 pixel = 16 * pixel_in_block(bit), offset = sample_offset(SAMPLES, bit & SAMPLES - 1);
    ivec3 weights = (first + pixel.x * step_x) + pixel.y * step_y + (offset.x * step_x + offset.y * step_y);
    return uint(weights.x | weights.y | weights.z) >> 31;
}

// A bit for each sample of a block that is inside. Unrolling pays only if the samples' places are constants.
uint coverage(ivec3 first, ivec3 step_x, ivec3 step_y) {
    uint outside = 0;
    if (CUTS_OUT) [[dont_unroll]] for (int bit = 15; bit >= 0; bit--) outside = outside << 1 | is_outside(bit, first, step_x, step_y);
    else [[unroll]] for (int bit = 15; bit >= 0; bit--) outside = outside << 1 | is_outside(bit, first, step_x, step_y);
    return ~outside & 0xffffu;
}

// The samples of a block's pixels up to this one, along each axis.
uint samples_within(ivec2 last) {
    uint in_line = BLOCK.x * SAMPLES;
    return ((1u << (last.x + 1) * SAMPLES) - 1) * (0xffffu / ((1u << in_line) - 1)) & (1u << (last.y + 1) * in_line) - 1;
}

void rasterise(Projected a, Projected b, Projected c, uint zone, uint triangle, uint id) {
    ivec2 size = cell_count(part.view);
    int shift = int(part.subpixel_bits), reach = sample_reach(SAMPLES) << shift - 4;
    ivec2 low = max(min(a.point, min(b.point, c.point)) - reach + (1 << shift) - 1 >> shift, 0);
    ivec2 high = min(max(a.point, max(b.point, c.point)) + reach >> shift, size - 1);
    int area = cross_of(b.point - a.point, c.point - a.point);
    bool is_hidden = ((part.instance.flags & PART_ZONES) >> zone & 1) != 0;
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
    mat3x4 plane;
    if (CUTS_OUT) {
        mat3x4 inputs = mat3x4(cutout_inputs(3 * triangle, a.inverse_w), cutout_inputs(3 * triangle + 1, b.inverse_w), cutout_inputs(3 * triangle + 2, c.inverse_w));
        plane = inputs * mat3(16 * step_x, 16 * step_y, at_low) * (1 / float(area * side));
    }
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
            if (CUTS_OUT && is_kept) is_kept = !has_faded(part.instance.character, low + pixel) && !is_hole(plane, pixel);
            if (is_kept) atomicMax(keys.at[at], key);
            covered &= covered - 1;
        } while (covered != 0);
        block = block.x + BLOCK.x > last.x ? ivec2(0, block.y + BLOCK.y) : ivec2(block.x + BLOCK.x, block.y);
    } while (block.y <= last.y);
}

shared Projected corners[3 * CLUSTER_TRIANGLES];

void rasterise_by_cluster(uint first_id) {
    for (uint first = 0; first < part.triangle_count; first += CLUSTER_TRIANGLES) {
        Clusters cluster = Clusters(asset(part.triangles + inside(first, part.triangle_count) / CLUSTER_TRIANGLES * CLUSTER_GRANULES));
        barrier();
        for (uint vertex = gl_LocalInvocationID.x; vertex < cluster.at[0].vertex_count; vertex += gl_WorkGroupSize.x) {
            corners[vertex] = corner(Words(frame.assets).at[cluster.at[0].first_vertex + vertex]);
        }
        barrier();
        for (uint place = gl_LocalInvocationID.x; place < min(part.triangle_count - first, CLUSTER_TRIANGLES); place += gl_WorkGroupSize.x) {
            uint bits = cluster.at[0].triangles[place];
            rasterise(corners[bits & 0xff], corners[bits >> 8 & 0xff], corners[bits >> 16 & 0xff], bits >> 24, first + place, first_id + first + place);
        }
    }
}

void rasterise_one_by_one(uint first_id) {
    for (uint triangle = gl_LocalInvocationID.x; triangle < part.triangle_count; triangle += gl_WorkGroupSize.x) {
        // Three skin vertices of 20 bits each, then the zone.
        uint64_t bits = Keys(asset(part.triangles)).at[triangle];
        Projected a = corner(uint(bits) & 0xfffffu), b = corner(uint(bits >> 20) & 0xfffffu), c = corner(uint(bits >> 40) & 0xfffffu);
        rasterise(a, b, c, uint(bits >> 60), triangle, first_id + triangle);
    }
}

void main() {
    uint end = counters.small_parts[3];
    for (uint index = counters.small_parts_done + gl_WorkGroupID.x; index < end; index += gl_NumWorkGroups.x) {
        part = SmallParts(frame.small_parts).at[inside(index, end)];
        if (frame.views[part.view].cell_samples != SAMPLES || (part.cuts_out != 0) != CUTS_OUT) continue;
        if (!FOR_GPU && gl_LocalInvocationID.x >= part.triangle_count) continue;
        projection = times(cells_from_relative(part.view), part.instance.relative_from_model);
        if (FOR_GPU) rasterise_by_cluster(index * MAX_SMALL_TRIANGLES); else rasterise_one_by_one(index * MAX_SMALL_TRIANGLES);
    }
}
