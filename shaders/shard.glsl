// Finds what a cell's ray meets in a shard, from the depth map that was baked for the nearest direction.
#ifndef SHARD_GLSL
#define SHARD_GLSL

#include "packing.glsl"
#include "visibility.glsl"

Transforms pose_of(uint row, uint view, bool is_previous) {
    Impostors impostors = Impostors(frame.impostors);
    return Transforms(impostors.at[row].poses[(impostors.at[row].views >> MAX_VIEWS + view & 1) + (is_previous ? 2 : 0)]);
}

// The projection near a shard's centre, where it is as good as linear.
struct Spot {
    // In cells and depth.
    vec3 center;
    // How each of those changes along the axes of the bone.
    vec3 across, down, deeper;
    float w;
};

Spot spot_of(Lens lens, Rows model_from_bone, vec3 center) {
    vec4 point = vec4(transform_point(model_from_bone, center), 1);
    float w = dot(lens.w, point), inverse_w = 1 / w;
    vec3 at = vec3(dot(lens.x, point), dot(lens.y, point), dot(lens.z, point)) * inverse_w;
    mat3 turn = mat3(model_from_bone.x.xyz, model_from_bone.y.xyz, model_from_bone.z.xyz) * inverse_w;
    return Spot(at, turn * (lens.x.xyz - at.x * lens.w.xyz), turn * (lens.y.xyz - at.y * lens.w.xyz), turn * (lens.z.xyz - at.z * lens.w.xyz), w);
}

// With four cells in a pixel, rays go through the standard sample positions, this far from the cells' centres.
float sample_offset(uint view) {
    return frame.views[view].cells_per_pixel < 2 ? 0 : 0.25;
}

vec2 ray_of(ivec2 cell, float offset) {
    return cell + vec2((cell.y & 1) == 0 ? offset : -offset, (cell.x & 1) == 0 ? -offset : offset);
}

// One of a shard's depth maps. Places on it are in texels from its middle, and heights are toward its viewer.
struct Sheet {
    Words texels;
    int resolution;
    // From the first texel's centre.
    float middle;
    mat2 place_from_offset;
    // How a ray's place changes with height, since it is not quite along the baked direction.
    vec2 drift;
    vec2 texel_size;
    float half_height;
    mat3 bone_from_sheet;
};

Sheet sheet_of(Spot spot, Lens lens, Rows model_from_bone, vec3 half_size, uint texels, int resolution, uint view) {
    vec3 away = frame.views[view].backward == vec3(0) ? lens.w.xyz : has_reversed_depth(view) ? -lens.z.xyz : lens.z.xyz;
    vec3 along = cross(spot.across, spot.down);
    if (dot(along, mat3(model_from_bone.x.xyz, model_from_bone.y.xyz, model_from_bone.z.xyz) * away) > 0) along = -along;

    float size = resolution;
    vec2 point = along.xy / max(abs(along.x) + abs(along.y) + abs(along.z), 1e-37);
    ivec2 cell = clamp(rounded(((along.z < 0 ? fold(point, 1) : point) * 0.5 + 0.5) * size - 0.5), 0, resolution - 1);
    point = vec2(2 * cell + 1 - resolution);
    float z = size - abs(point.x) - abs(point.y);
    vec3 direction = normalize(vec3(z < 0 ? fold(point, size) : point, z));
    mat2x3 sides = basis_of(direction);
    vec2 texel_size = half_size * mat2x3(abs(sides[0]), abs(sides[1])) * (2 / size);
    mat3 bone_from_sheet = mat3(sides[0] * texel_size.x, sides[1] * texel_size.y, direction);

    vec3 across = spot.across * bone_from_sheet, down = spot.down * bone_from_sheet;
    mat2 place_from_offset = mat2(down.y, -down.x, -across.y, across.x) * (1 / (across.x * down.y - across.y * down.x));
    Words first = Words(offset_by(asset(texels), (cell.y * resolution + cell.x) * resolution * resolution * 4));
    return Sheet(first, resolution, 0.5 * size - 0.5, place_from_offset, place_from_offset * -vec2(across.z, down.z), texel_size, dot(half_size, abs(direction)), bone_from_sheet);
}

// Zero where there is nothing.
uint texel_at(Sheet sheet, vec2 place) {
    uvec2 texel = uvec2(rounded(place + sheet.middle));
    uint bits = sheet.texels.at[min(texel.y, sheet.resolution - 1) * sheet.resolution + min(texel.x, sheet.resolution - 1)];
    return max(texel.x, texel.y) < sheet.resolution ? bits : 0;
}

float height_of(Sheet sheet, uint texel) {
    return (float(int(texel >> 24)) * (2.0 / 255) - 1) * sheet.half_height;
}

// Follows a ray from its `place` at a height of zero, where it found `texel`, to the surface. Returns that height.
float refine(Sheet sheet, vec2 place, inout uint texel) {
    vec2 moved = place + sheet.drift * height_of(sheet, texel);
    uint better = texel_at(sheet, moved);
    texel = better != 0 ? better : texel;
    place = better != 0 ? moved : place;
    // Without the slope, a head would show through its helmet wherever their texels do not line up.
    vec2 slope = (vec2(ivec2(texel >> 16 & 15, texel >> 20 & 15) - 7)) * 0.5;
    return height_of(sheet, texel) + dot(slope * sheet.texel_size, fract(place + sheet.middle + 0.5) - 0.5);
}

// A shard has at least one, so an empty texel reads that.
Surfel surfel_of(uint surfels, uint texel) {
    return Surfels(asset(surfels)).at[max(texel & 0xffffu, 1) - 1];
}

#endif
