// The fragment of the small triangle or the impostor that compute left in a cell.
#include "shard.glsl"
#include "small.glsl"

layout(push_constant) uniform Draw {
    uint view;
} draw;

layout(location = 0) flat in int cell_in_pixel;

#ifndef DEPTH
// What would have been the varyings.
#define RESOLVE
vec4 color;
uvec3 material_and_flags;
vec4 uvs;
mat2 uv_slopes;
vec3 position;
vec3 normal;
bool front_facing;
bool is_simple;
uint character;
vec3 previous_position;
#include "surface.glsl"

vec4 unpack_color(uvec2 bits) {
    return vec4(unpackUnorm2x16(bits.x), unpackUnorm2x16(bits.y));
}

void read_triangle(uint id, ivec2 pixel) {
    SmallParts part = SmallParts(offset_by(frame.small_parts, id / MAX_SMALL_TRIANGLES * SMALL_PART_BYTES));
    Instance instance = part.at[0].instance;
    Words indices = Words(offset_by(frame.assets, (part.at[0].first_index + id % MAX_SMALL_TRIANGLES * 3) * 4));
    DrawVertices vertices = DrawVertices(asset(part.at[0].vertex_offset));
    Lens lens = cells_from_relative(draw.view);
    // For each corner: its offset from the pixel times w, and w.
    mat3 positions, normals, corners;
    mat3x2 coordinates;
    uvec3 numbers;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        numbers[corner] = indices.at[corner];
        uvec4 posed = posed_vertex(instance, vertices.at[numbers[corner]].skin_vertex);
        vec4 point = vec4(transform_point(instance.relative_from_model, uintBitsToFloat(posed.xyz)), 1);
        float w = dot(lens.w, point);
        positions[corner] = point.xyz;
        corners[corner] = vec3(vec2(dot(lens.x, point), dot(lens.y, point)) - pixel * w, w);
        normals[corner] = normalize(unpack_direction(posed.w));
        coordinates[corner] = vertices.at[numbers[corner]].uvs.xy;
    }
    // Each corner's weight is in proportion to a linear function of the pixel.
    mat3 linear = transpose(mat3(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1])));
    float area = dot(linear[2], vec3(1));
    // Snapping may have put the pixel just outside.
    vec3 weights = max(linear[2] * sign(area), 1e-30);
    weights /= dot(weights, vec3(1));
    uvs = vec4(coordinates * weights, 0, 0);
    mat2x3 changes = mat2x3(linear[0] - weights * dot(linear[0], vec3(1)), linear[1] - weights * dot(linear[1], vec3(1)));
    uv_slopes = coordinates * changes / max(abs(area), 1e-30);
    color = color_of(instance);
    if ((instance.flags & (PART_OUTFIT | PART_COLORED)) != 0 || frame.debug_view != DEBUG_OFF) {
        vec4 own = vec4(0);
        [[unroll]] for (uint corner = 0; corner < 3; corner++) own += unpack_color(vertices.at[numbers[corner]].color) * weights[corner];
        color *= painted_color(instance.part, instance.flags, own, vertices.at[numbers.x].details);
    }
    material_and_flags = uvec3(instance.material, instance.flags, instance.part);
    position = positions * weights;
    normal = transform_normal(instance.relative_from_model, normals * weights);
    front_facing = faces_front(area, instance, draw.view);
    is_simple = true;
#ifndef COLOR_ONLY
    character = instance.character;
    previous_position = vec3(0);
    for (uint corner = 0; corner < 3 && has_motion(draw.view); corner++) {
        previous_position += previous_position_of(instance, vertices.at[numbers[corner]].skin_vertex, draw.view) * weights[corner];
    }
#endif
}

// An id has no room for the surfel, so the ray is followed again.
void read_impostor(uint id, ivec2 cell) {
    uint row = (id & ~IMPOSTOR_ID) >> frame.shard_bits;
    Dresses dress = Dresses(record(Impostors(frame.impostors).at[row].dress));
    Shard shard = Shards(record(dress.at[0].shards)).at[id & (1u << frame.shard_bits) - 1];
    Rows model_from_bone = pose_of(row, draw.view, false).at[shard.bone];
    Lens lens = cells_from_model(row, draw.view);
    Spot spot = spot_of(lens, model_from_bone, shard.center);
    Sheet sheet = sheet_of(spot, lens, model_from_bone, shard.half_size, shard.texels, int(shard.resolution), draw.view);
    vec2 place = sheet.place_from_offset * (ray_of(cell, sample_offset(draw.view)) - spot.center.xy);
    uint texel = texel_at(sheet, place);
    float height = refine(sheet, place, texel);
    Surfel surfel = surfel_of(shard.surfels, texel);

    uint pointer = dress.at[0].parts + shard.part * PART_GRANULES;
    Parts part = Parts(record(pointer));
    Materials material = Materials(record(part.at[0].material));
    material_and_flags = uvec3(part.at[0].material, part.at[0].flags | material.at[0].flags, pointer);
    color = part.at[0].color * material.at[0].base_color;
    if (frame.debug_view != DEBUG_OFF) color.rgb = debug_color(MAX_LEVELS, 0);
    vec4 own = vec4(1);
    if ((material_and_flags.y & PART_COLORED) != 0) own = unpack_color(surfel.color);
    color *= painted_color(pointer, material_and_flags.y, own, surfel.details);
    uvs = surfel.uvs;
    uv_slopes = mat2(uintBitsToFloat(surfel.details << 16) * frame.views[draw.view].cells_per_pixel * inversesqrt(dot(spot.across, spot.across)));
    Rows relative_from_bone = times(relative_from_model(row, draw.view), model_from_bone);
    vec3 point = shard.center + sheet.bone_from_sheet * vec3(place + sheet.drift * height, height);
    position = transform_point(relative_from_bone, point);
    normal = transform_normal(relative_from_bone, unpack_direction(surfel.normal));
    front_facing = true;
    is_simple = material.at[0].is_simple != 0;
#ifndef COLOR_ONLY
    character = row;
    if (has_motion(draw.view)) {
        Rows previous = from_eye(Pasts(frame.pasts).at[row].previous, draw.view);
        previous_position = transform_point(previous, transform_point(pose_of(row, draw.view, true).at[shard.bone], point));
    }
#endif
}
#endif

void find_fragment() {
    uint view = draw.view;
    float side = frame.views[view].cells_per_pixel;
    ivec4 region = region_of(view);
    // A helper invocation may lie outside the region.
    ivec2 cell = rounded((gl_FragCoord.xy - frame.views[view].origin - 0.25) * side - 0.5) + ivec2(cell_in_pixel & 1, cell_in_pixel >> 1);
    cell = clamp(cell, region.xy, region.zw - 1);
    uvec2 key = Cells(cells_of(view)).at[cell.y * cell_count(view).x + cell.x];
    bool is_drawn = key.y != 0 && key.x != NONE;
    if (!is_drawn) discard;
    vec2 range = frame.views[view].depth_range;
    gl_FragDepth = mix(range.x, range.y, uintBitsToFloat(has_reversed_depth(view) ? key.y : ~key.y));
    // The standard four samples lie in the four cells, in this order.
    gl_SampleMask[0] = side < 2 ? -1 : 0x11111111 << cell_in_pixel;
#ifndef DEPTH
    // A discarded fragment may run on as a helper, and has nothing to read.
    if (is_drawn) {
        if (key.x >= IMPOSTOR_ID) read_impostor(key.x, cell); else read_triangle(key.x, cell);
        finish(read_surface(base_color().rgb), read_toon(), 1);
    }
#endif
}
