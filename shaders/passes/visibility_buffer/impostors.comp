// Writes far characters into the cells: each billboard of each, at the cells that its box covers. Unless a
// character is small, its billboards are shared out. One that is over the detail limit may be large, and each of its
// billboards is drawn by a whole group, in a dispatch of its own.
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
#include "../../material/effects.glsl"
#include "../occlusion/pyramid.glsl"
#include "billboard.glsl"

layout(local_size_x = 64) in;

// Each invocation's, kept out of its registers while it traces.
shared Projection projections[gl_WorkGroupSize.x];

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
// Within this of clear or of solid, a blended surface is dithered.
const float NEGLIGIBLE_ALPHA = 0.01;

// write_blended() has the nearest blended surface blended, and those behind it dithered. They may come in any order.
#ifdef NARROW_ATOMICS
void write(uvec2 cells, int index, uint nearness, uint id) {
    if (pass.writes_ids == 0) {
        // The id of what was there goes too.
        if (atomicMax(States(cells).at[2 * index + 1], nearness) < nearness) atomicAnd(States(cells).at[2 * index], 0);
    } else if (States(cells).at[2 * index + 1] == nearness) {
        atomicMax(States(cells).at[2 * index], id);
    }
}

void write_blended(uint view, int index, uint nearness, uint id) {
    uvec2 blended = cells_of(view, BLENDED_LAYER);
    uint behind = nearness;
    if (pass.writes_ids != 0) {
        write(blended, index, nearness, id);
    } else {
        uint nearest = atomicMax(States(blended).at[2 * index + 1], nearness);
        if (nearest < nearness) atomicAnd(States(blended).at[2 * index], 0);
        behind = min(nearest, nearness);
    }
    if ((behind & SOLID_BEHIND) != 0) write(cells_of(view, OPAQUE_LAYER), index, behind, id);
}
#else
ARRAY(Keys, uint64_t, 8, );

void write(uvec2 cells, int index, uint nearness, uint id) {
    atomicMax(Keys(cells).at[index], uint64_t(nearness) << 32 | id);
}

void write_blended(uint view, int index, uint nearness, uint id) {
    uint64_t key = uint64_t(nearness) << 32 | id;
    uint64_t behind = min(key, atomicMax(Keys(cells_of(view, BLENDED_LAYER)).at[index], key));
    if ((uint(behind >> 32) & SOLID_BEHIND) != 0) atomicMax(Keys(cells_of(view, OPAQUE_LAYER)).at[index], behind);
}
#endif

// For a cut-out it is 0 or 1.
float alpha_of(Billboard billboard, uint look, Surfel surfel, vec2 texel_size, bool is_blended) {
    Parts part = Parts(record(Looks(record(look)).at[0].parts + billboard.part * PART_GRANULES));
    Materials material = Materials(record(part.at[0].material));
    float alpha = part.at[0].color.a * material.at[0].base_color.a;
    if ((part.at[0].flags & PART_OUTFIT) == 0) alpha *= unpack_color(surfel.color).a;
    TextureUse use = material.at[0].textures[TEXTURE_BASE_COLOR];
    if (use.index != NONE) {
        // A surfel stands for all of the texture that its texel covers.
        vec2 size = size_of(use.size_and_set), uv = placed_uv(use, surfel.uvs);
        float area = size.x * size.y * abs(determinant(mat2(use.axes))) * texel_size.x * texel_size.y;
        float across = 2 * uintBitsToFloat(surfel.details << 16) * sqrt(area);
        alpha *= is_blended ? textureLod(TEXTURE(use.index), uv, log2(max(across / 2, 1))).a : cutout_alpha(use, uv, across);
    }
    return is_blended ? alpha : float(alpha >= material.at[0].cutoff);
}

// From 0 to 1, and unrelated for two surfaces at one sample.
float dither(int index, uint salt) {
    uint bits = (uint(index) ^ salt * 0x9e3779b1u) * 0x85ebca77u;
    return float((bits ^ bits >> 15) * 0xc2b2ae3du >> 8) * exp2(-24.0);
}

// The invocations that share a billboard's lines of cells.
uint sharers() {
    return pass.is_large != 0 ? gl_WorkGroupSize.x : 1;
}

// One billboard of one character, ready for rays.
struct Target {
    Billboard billboard;
    uint look;
    uint id;
    uint view;
    DepthMap depth_map;
    // Its depth at the middle of the map, and how that changes with a place and a height.
    float depth;
    vec3 deeper;
};

// Follows a ray through the layers until one stops it. Only a part that can be seen through has more than one.
void trace(Target target, vec2 place, int index) {
    uvec2 cells = cells_of(target.view, OPAQUE_LAYER);
    bool is_see_through = (target.billboard.flags & (BILLBOARD_CUTOUT | BILLBOARD_BLENDED)) != 0;
    uint layer = 0;
    do {
        DepthMap depth_map = layer_behind(target.depth_map, layer);
        uint texel = texel_at(depth_map, place);
        if (texel == 0) break;
        float depth = target.depth + dot(target.deeper, vec3(place, refine(depth_map, place, texel)));
        uint nearness = nearness_of(depth, has_reversed_depth(target.view));
        if (is_see_through) nearness = nearness & ~(2 * SOLID_BEHIND - 1) | layer;
        if ((nearness | (is_see_through ? SOLID_BEHIND : 0)) < Cells(cells).at[index].y) break;
        if (is_see_through) {
            uint view_flags = frame.views[target.view].flags;
            bool is_blended = (target.billboard.flags & BILLBOARD_BLENDED) != 0 && (view_flags & VIEW_CASTS_SHADOWS) == 0;
            Surfel surfel = surfel_of(target.billboard.surfels, texel);
            // A back face that only fills a gap must not show through the front. It is solid only if all around it is.
            bool fills_gap = (surfel.details & SURFEL_FILLS_GAP) != 0;
            float alpha = alpha_of(target.billboard, target.look, surfel, depth_map.texel_size * (fills_gap ? 4 : 1), is_blended || fills_gap);
            bool is_solid = alpha > (fills_gap ? 1 - NEGLIGIBLE_ALPHA : dither(index, target.id * MAX_BILLBOARD_LAYERS + layer));
            if (is_blended && (view_flags & VIEW_BLENDS_IMPOSTORS) != 0 && abs(alpha - 0.5) < 0.5 - NEGLIGIBLE_ALPHA) {
                write_blended(target.view, index, nearness | (is_solid ? SOLID_BEHIND : 0), target.id);
                continue;
            }
            if (!is_solid) continue;
        }
        write(cells, index, nearness, target.id);
        break;
    } while (++layer < target.billboard.layers);
}

void splat(Billboard billboard, uint look, uvec2 pose, Projection projection, uint id, uint view) {
    Rows matrix = model_from_billboard(billboard, pose);
    vec3 half_size = billboard.half_size;
    Footprint footprint = footprint_of(projection, matrix);
    uint samples = frame.views[view].cell_samples;
    vec2 center = footprint.center.xy, reach = min(half_size * mat2x3(abs(footprint.across), abs(footprint.down)), MAX_BILLBOARD_CELLS / 2);
    vec2 last_cell = vec2(cell_count(view) - 1), widest = reach + sample_reach(samples) / 16.0;
    bool misses = any(greaterThan(max(ceil(center - widest), 0), min(floor(center + widest), last_cell)));
    if (misses || !(footprint.w > 0 && abs(center.x) + abs(center.y) < 1e6 && reach.x + reach.y >= 0)) return;

    uint flags = billboard.flags, view_flags = frame.views[view].flags;
    bool is_shadow = (view_flags & VIEW_CASTS_SHADOWS) != 0;
    if (!is_shadow && (flags & ((view_flags & VIEW_HAS_COLOR) != 0 ? BILLBOARD_SHADOW_ONLY : BILLBOARD_SHADOW_ONLY | BILLBOARD_BLENDED)) != 0) return;
    DepthMap depth_map = depth_map_of(footprint, projection, matrix, half_size, billboard.texels, int(billboard.resolution), view);
    vec3 deeper = footprint.deeper * depth_map.billboard_from_map;
    deeper.z += dot(deeper.xy, depth_map.drift);
    // A shadow stands back by a texel, which does the work of the triangles' slope bias.
    float depth = footprint.center.z - (is_shadow ? deeper.z * max(depth_map.texel_size.x, depth_map.texel_size.y) : 0);
    Target target = Target(billboard, look, id, view, depth_map, depth, deeper);

    uint one = 0;
    do {
        vec2 origin = center - sample_offset(samples, one) / 16.0;
        ivec2 low = rounded(max(ceil(origin - reach), 0)), high = rounded(min(floor(origin + reach), last_cell));
        ivec2 cell = low + ivec2(0, gl_LocalInvocationID.x & sharers() - 1);
        if (all(lessThanEqual(cell, high))) do {
            int index = (cell.y * cell_count(view).x + cell.x) * int(samples) + int(one);
            if (!has_faded(row_of(id), cell)) trace(target, depth_map.place_from_offset * (cell - origin), index);
            cell = cell.x >= high.x ? ivec2(low.x, cell.y + int(sharers())) : ivec2(cell.x + 1, cell.y);
        } while (cell.y <= high.y);
    } while (++one < samples);
}

// Whether the character is so small that one billboard can stand for it.
bool is_speck(uint row, uint view, float error, Projection projection) {
    float scale = largest_scale(Transforms(frame.transforms).at[row]) * Characters(frame.characters).at[row].growth;
    return error * scale < min(frame.views[view].lod_error, 1) * frame.views[view].pixel_size * projection.w.w;
}

void main() {
    uint view = dispatched_view(pass.late_view);
    bool occludes = (frame.views[view].flags & VIEW_OCCLUDES) != 0;
    // A view that occludes waits for its pyramid.
    if (occludes != (pass.late_view != NONE)) return;
    bool is_large = pass.is_large != 0;
    uint divided = is_large ? counters.large_impostors : counters.medium_impostors;
    uint start = is_large ? LARGE_LIST * frame.row_count : frame.row_count - divided;
    uint listed = IMPOSTOR_SHARES * divided + (is_large ? 0 : counters.impostors);
    // The list is dealt out along the third axis, so that a driver which gives each core a slice keeps them all busy.
    uint invocation = (gl_WorkGroupID.x * gl_NumWorkGroups.z + gl_WorkGroupID.z) * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    for (uint index = invocation / sharers(); index < listed; index += DISPATCH_WIDTH * gl_NumWorkGroups.z / sharers()) {
        // Neighbours take the same share of different characters, which is about as much work.
        uint share = 0, shares = 1, place = index - IMPOSTOR_SHARES * divided;
        if (index < IMPOSTOR_SHARES * divided) {
            share = index / divided;
            shares = IMPOSTOR_SHARES;
            place = start + index % divided;
        }
        uint row = Words(frame.impostor_rows).at[place];
        if ((Impostors(frame.impostors).at[row].views >> view & 1) == 0) continue;
        Projection projection = cells_from_model(row, view);
        uint pointer = Impostors(frame.impostors).at[row].look;
        Looks look = Looks(record(pointer));
        uint first = STAND_INS, end = min(look.at[0].billboard_count, 1u << frame.billboard_bits);
        if (is_speck(row, view, look.at[0].stand_in_error, projection)) {
            first = uint(dither(0, row) * STAND_INS);
            end = first + 1;
        } else if (occludes) {
            Span span = NO_SPAN;
            include_box(span, projection, Characters(frame.characters).at[row].center, Characters(frame.characters).at[row].half_size);
            if (is_occluded(span, view)) continue;
        }
        uvec2 pose = pose_of(row, view, false);
        if (FOR_GPU) {
            projections[gl_LocalInvocationID.x] = projection;
            memoryBarrierShared();
        }
        for (uint number = first + share; number < end; number += shares) {
            if (FOR_GPU) projection = projections[gl_LocalInvocationID.x];
            splat(read_billboard(billboard_of(look, number)), pointer, pose, projection, IMPOSTOR_ID | row << frame.billboard_bits | number, view);
        }
    }
}
