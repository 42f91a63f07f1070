// Writes far characters into the cells: each billboard of each, at the cells that its box covers. A character's billboards are
// shared out along the dispatch's third axis. One that is over the detail limit may be large, and is drawn by a whole
// group, in a dispatch of its own.
//
// With NARROW_ATOMICS it runs twice: first to find the nearest depth in each cell, then to leave that hit's id.
// Module impostors: WIDE_ATOMICS
// Module impostors_32: NARROW_ATOMICS
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#ifdef WIDE_ATOMICS
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#endif
#include "../../material/cutout.glsl"
#include "../occlusion/pyramid.glsl"
#include "billboard.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    // The view whose late phase this is, or NONE in `prepare`.
    uint late_view;
    // With NARROW_ATOMICS, whether this is the run that leaves ids.
    uint writes_ids;
    // Whether it draws the large ones.
    uint is_large;
} pass;

// Only a character over the detail limit can be larger. This keeps its loop short.
const float MAX_BILLBOARD_CELLS = 2 * MAX_IMPOSTOR_PIXELS;

#ifdef NARROW_ATOMICS
void write(uvec2 cells, int index, uint nearness, uint id) {
    if (pass.writes_ids == 0) {
        // The id of what was there goes too.
        if (atomicMax(States(cells).at[2 * index + 1], nearness) < nearness) atomicAnd(States(cells).at[2 * index], 0);
    } else if (States(cells).at[2 * index + 1] == nearness) {
        atomicMax(States(cells).at[2 * index], id);
    }
}
#else
ARRAY(Keys, uint64_t, 8, );

void write(uvec2 cells, int index, uint nearness, uint id) {
    atomicMax(Keys(cells).at[index], uint64_t(nearness) << 32 | id);
}
#endif

// A blended part keeps as many of its cells as its alpha says.
bool is_solid(Billboard billboard, uint look, uint texel, vec2 texel_size, ivec2 cell, bool is_dithered) {
    Parts part = Parts(record(Looks(record(look)).at[0].parts + billboard.part * PART_GRANULES));
    Materials material = Materials(record(part.at[0].material));
    Surfel surfel = surfel_of(billboard.surfels, texel);
    float alpha = part.at[0].color.a * material.at[0].base_color.a;
    if ((part.at[0].flags & PART_OUTFIT) == 0) alpha *= unpackUnorm2x16(surfel.color.y).y;
    TextureUse use = material.at[0].textures[TEXTURE_BASE_COLOR];
    if (use.index != NONE) {
        // A surfel stands for all of the texture that its texel covers.
        vec2 size = size_of(use.size_and_set), uv = placed_uv(use, surfel.uvs);
        float area = size.x * size.y * abs(determinant(mat2(use.axes))) * texel_size.x * texel_size.y;
        float across = 2 * uintBitsToFloat(surfel.details << 16) * sqrt(area);
        alpha *= is_dithered ? textureLod(textures[nonuniformEXT(use.index)], uv, log2(max(across / 2, 1))).a : cutout_alpha(use, uv, across);
    }
    return is_dithered ? alpha > fract(dot(vec2(cell), vec2(0.7548777, 0.5698403))) : alpha >= material.at[0].cutoff;
}

// The invocations that share a billboard's lines of cells.
uint sharers() {
    return pass.is_large != 0 ? gl_WorkGroupSize.x : 1;
}

void splat(Billboards billboards, uint index, uint look, Transforms pose, Projection projection, uint id, uint view) {
    Rows model_from_bone = pose.at[billboards.at[index].bone];
    vec3 half_size = billboards.at[index].half_size;
    Footprint footprint = footprint_of(projection, model_from_bone, billboards.at[index].center);
    float offset = sample_offset(view);
    vec2 reach = min(half_size * mat2x3(abs(footprint.across), abs(footprint.down)) + offset, MAX_BILLBOARD_CELLS / 2);
    ivec2 size = cell_count(view);
    vec2 first = max(ceil(footprint.center.xy - reach), 0), last = min(floor(footprint.center.xy + reach), vec2(size - 1));
    first.y += gl_LocalInvocationID.x & sharers() - 1;
    if (!(first.x <= last.x && first.y <= last.y && footprint.w > 0 && abs(footprint.center.x) + abs(footprint.center.y) < 1e6)) return;

    uint flags = billboards.at[index].flags, view_flags = frame.views[view].flags;
    bool is_shadow = (view_flags & VIEW_CASTS_SHADOWS) != 0, is_reversed = has_reversed_depth(view);
    if (!is_shadow && (flags & ((view_flags & VIEW_HAS_COLOR) != 0 ? BILLBOARD_SHADOW_ONLY : BILLBOARD_SHADOW_ONLY | BILLBOARD_BLENDED)) != 0) return;
    DepthMap depth_map = depth_map_of(footprint, projection, model_from_bone, half_size, billboards.at[index].texels, int(billboards.at[index].resolution), view);
    vec3 deeper = footprint.deeper * depth_map.bone_from_depth_map;
    deeper.z += dot(deeper.xy, depth_map.drift);
    // A shadow stands back by a texel, which does the work of the triangles' slope bias.
    float base = footprint.center.z - (is_shadow ? deeper.z * max(depth_map.texel_size.x, depth_map.texel_size.y) : 0);
    uvec2 cells = cells_of(view);

    ivec2 low = rounded(first), high = rounded(last), cell = low;
    do {
        vec2 place = depth_map.place_from_offset * (ray_of(cell, offset) - footprint.center.xy);
        uint texel = texel_at(depth_map, place);
        if (texel != 0) {
            float depth = base + dot(deeper, vec3(place, refine(depth_map, place, texel)));
            uint nearness = nearness_of(depth, is_reversed);
            int at = cell.y * size.x + cell.x;
            bool is_kept = nearness >= Cells(cells).at[at].y;
            if (is_kept && (flags & (BILLBOARD_CUTOUT | BILLBOARD_BLENDED)) != 0) {
                is_kept = is_solid(billboards.at[index], look, texel, depth_map.texel_size, cell, !is_shadow && (flags & BILLBOARD_BLENDED) != 0);
            }
            if (is_kept) write(cells, at, nearness, id);
        }
        cell = cell.x >= high.x ? ivec2(low.x, cell.y + int(sharers())) : ivec2(cell.x + 1, cell.y);
    } while (cell.y <= high.y);
}

void main() {
    uint view = dispatched_view(pass.late_view);
    bool occludes = (frame.views[view].flags & VIEW_OCCLUDES) != 0;
    // A view that occludes waits for its pyramid.
    if (occludes != (pass.late_view != NONE)) return;
    bool is_large = pass.is_large != 0;
    uint listed = is_large ? counters.large_impostors : counters.impostors, start = is_large ? frame.row_count - listed : 0;
    for (uint index = gl_GlobalInvocationID.x / sharers(); index < listed; index += DISPATCH_WIDTH / sharers()) {
        uint row = Words(frame.impostor_rows).at[start + index];
        if ((Impostors(frame.impostors).at[row].views >> view & 1) == 0) continue;
        Projection projection = cells_from_model(row, view);
        if (occludes) {
            Span span = NO_SPAN;
            include_box(span, projection, Characters(frame.characters).at[row].center, Characters(frame.characters).at[row].half_size);
            if (is_occluded(span, view)) continue;
        }
        uint pointer = Impostors(frame.impostors).at[row].look;
        Looks look = Looks(record(pointer));
        Transforms pose = pose_of(row, view, false);
        Billboards billboards = Billboards(record(look.at[0].billboards));
        uint count = min(look.at[0].billboard_count, 1u << frame.billboard_bits);
        for (uint billboard = gl_WorkGroupID.z; billboard < count; billboard += gl_NumWorkGroups.z) {
            splat(billboards, billboard, pointer, pose, projection, IMPOSTOR_ID | row << frame.billboard_bits | billboard, view);
        }
    }
}
