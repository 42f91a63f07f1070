// Finds what a cell's ray meets in a billboard, from the depth map that was baked for the nearest direction.
#ifndef BILLBOARD_GLSL
#define BILLBOARD_GLSL

#include "../../records/packing.glsl"
#include "cells.glsl"

uvec2 pose_of(uint row, uint view, bool is_previous) {
    Impostors impostors = Impostors(frame.impostors);
    return impostors.at[row].poses[(impostors.at[row].views >> MAX_VIEWS + view & 1) + (is_previous ? 2 : 0)];
}

// From the billboard's own space, which has the bone's axes and the centre of its box as the origin.
Rows model_from_billboard(Billboard billboard, uvec2 pose) {
    Rows bone;
    if ((pose.x & IS_PACKED) != 0) bone = unpack_matrix(Quads(pose - uvec2(IS_PACKED, 0)).at[billboard.bone]);
    else bone = Transforms(pose).at[billboard.bone];
    vec3 center = transform_point(bone, billboard.center), stretch = billboard.stretch;
    return Rows(vec4(bone.x.xyz * stretch, center.x), vec4(bone.y.xyz * stretch, center.y), vec4(bone.z.xyz * stretch, center.z));
}

uint row_of(uint id) {
    return (id & ~IMPOSTOR_ID) >> frame.billboard_bits;
}

uint billboard_number(uint id) {
    return id & (1u << frame.billboard_bits) - 1;
}

Billboards billboard_of(Looks look, uint index) {
    return Billboards(record(look.at[0].billboards + index * BILLBOARD_GRANULES));
}

// Most are not stretched, and are spared reading by how much.
Billboard read_billboard(Billboards record) {
    Billboard billboard = record.at[0];
    billboard.stretch = vec3(1);
    if ((billboard.flags & BILLBOARD_STRETCHED) != 0) billboard.stretch = record.at[0].stretch;
    return billboard;
}

// A billboard with several layers keeps the one that was hit in the low bits of its nearness. The bit above those says
// that a blended hit counts as solid once a nearer one has taken the blended layer from it.
const uint SOLID_BEHIND = MAX_BILLBOARD_LAYERS;

// The projection near a billboard's centre, where it is as good as linear.
struct Footprint {
    // In cells and depth.
    vec3 center;
    // How each of those changes along the axes of the bone.
    vec3 across, down, deeper;
    float w;
};

Footprint footprint_of(Projection projection, Rows matrix) {
    vec4 point = vec4(matrix.x.w, matrix.y.w, matrix.z.w, 1);
    float w = dot(projection.w, point), inverse_w = 1 / w;
    vec3 at = vec3(dot(projection.x, point), dot(projection.y, point), dot(projection.z, point)) * inverse_w;
    mat3 turn = mat3(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz) * inverse_w;
    return Footprint(at, turn * (projection.x.xyz - at.x * projection.w.xyz), turn * (projection.y.xyz - at.y * projection.w.xyz), turn * (projection.z.xyz - at.z * projection.w.xyz), w);
}

// One of a billboard's depth maps. Places on it are in texels from its middle, and heights are toward its viewer.
struct DepthMap {
    Words texels;
    int resolution;
    // From the first texel's centre.
    float middle;
    mat2 place_from_offset;
    // How a ray's place changes with height, since it is not quite along the baked direction.
    vec2 drift;
    vec2 texel_size;
    float half_height;
    mat3 billboard_from_map;
};

DepthMap depth_map_of(Footprint footprint, Projection projection, Rows matrix, vec3 half_size, uint texels, int resolution, uint view) {
    vec3 away = frame.views[view].backward == vec3(0) ? projection.w.xyz : has_reversed_depth(view) ? -projection.z.xyz : projection.z.xyz;
    vec3 along = cross(footprint.across, footprint.down);
    if (dot(along, mat3(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz) * away) > 0) along = -along;

    float size = resolution;
    vec2 point = along.xy / max(abs(along.x) + abs(along.y) + abs(along.z), 1e-37);
    ivec2 cell = clamp(rounded(((along.z < 0 ? fold(point, 1) : point) * 0.5 + 0.5) * size - 0.5), 0, resolution - 1);
    point = vec2(2 * cell + 1 - resolution);
    float z = size - abs(point.x) - abs(point.y);
    vec3 direction = normalize(vec3(z < 0 ? fold(point, size) : point, z));
    mat2x3 sides = basis_of(direction);
    vec2 texel_size = half_size * mat2x3(abs(sides[0]), abs(sides[1])) * (2 / size);
    mat3 billboard_from_map = mat3(sides[0] * texel_size.x, sides[1] * texel_size.y, direction);

    vec3 across = footprint.across * billboard_from_map, down = footprint.down * billboard_from_map;
    mat2 place_from_offset = mat2(down.y, -down.x, -across.y, across.x) * (1 / (across.x * down.y - across.y * down.x));
    Words first = Words(offset_by(asset(texels), (cell.y * resolution + cell.x) * resolution * resolution * 4));
    return DepthMap(first, resolution, 0.5 * size - 0.5, place_from_offset, place_from_offset * -vec2(across.z, down.z), texel_size, dot(half_size, abs(direction)), billboard_from_map);
}

DepthMap layer_behind(DepthMap depth_map, uint layers) {
    int square = depth_map.resolution * depth_map.resolution;
    depth_map.texels = Words(offset_by(uvec2(depth_map.texels), layers * square * square * 4));
    return depth_map;
}

// Zero where there is nothing.
uint texel_at(DepthMap depth_map, vec2 place) {
    uvec2 texel = uvec2(rounded(place + depth_map.middle));
    uint bits = depth_map.texels.at[min(texel.y, depth_map.resolution - 1) * depth_map.resolution + min(texel.x, depth_map.resolution - 1)];
    return max(texel.x, texel.y) < depth_map.resolution ? bits : 0;
}

float height_of(DepthMap depth_map, uint texel) {
    return (float(int(texel >> 24)) * (2.0 / 255) - 1) * depth_map.half_height;
}

// Follows a ray from its `place` at a height of zero, where it found `texel`, to the surface. Returns that height.
float refine(DepthMap depth_map, vec2 place, inout uint texel) {
    vec2 moved = place + depth_map.drift * height_of(depth_map, texel);
    uint better = texel_at(depth_map, moved);
    texel = better != 0 ? better : texel;
    place = better != 0 ? moved : place;
    // Without the slope, a head would show through its helmet wherever their texels do not line up.
    vec2 slope = (vec2(ivec2(texel >> 16 & 15, texel >> 20 & 15) - 7)) * 0.5;
    return height_of(depth_map, texel) + dot(slope * depth_map.texel_size, fract(place + depth_map.middle + 0.5) - 0.5);
}

// A billboard has at least one, so an empty texel reads that.
Surfel surfel_of(uint surfels, uint texel) {
    return Surfels(asset(surfels)).at[max(texel & 0xffffu, 1) - 1];
}

#endif
