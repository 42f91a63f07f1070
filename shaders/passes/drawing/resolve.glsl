// The fragment of the small triangle or the impostor that compute left in a cell.
#include "../visibility_buffer/billboard.glsl"
#include "../visibility_buffer/small_triangles.glsl"
#include "fragment.glsl"

layout(location = 0) flat in int cell_in_pixel;

vec4 unpack_color(uvec2 bits) {
    return vec4(unpackUnorm2x16(bits.x), unpackUnorm2x16(bits.y));
}

mat2x4 in_both_sets(mat2 gradients) {
    return mat2x4(gradients[0].xyxy, gradients[1].xyxy);
}

// Only simple materials are rasterised in compute.
void read_triangle(uint id, ivec2 pixel, inout SurfaceInput point, inout Origin origin) {
    SmallParts part = SmallParts(offset_by(frame.small_parts, id / MAX_SMALL_TRIANGLES * SMALL_PART_BYTES));
    Instance instance = part.at[0].instance;
    Words indices = Words(offset_by(frame.assets, (part.at[0].first_index + id % MAX_SMALL_TRIANGLES * 3) * 4));
    DrawVertices vertices = DrawVertices(asset(part.at[0].vertex_offset));
    Projection projection = cells_from_relative(draw.view);
    // For each corner: its offset from the pixel times w, and w.
    mat3 positions, normals, corners;
    mat3x2 coordinates;
    uvec3 numbers;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        numbers[corner] = indices.at[corner];
        uvec4 posed = posed_vertex(instance, vertices.at[numbers[corner]].skin_vertex);
        vec4 place = vec4(transform_point(instance.relative_from_model, uintBitsToFloat(posed.xyz)), 1);
        float w = dot(projection.w, place);
        positions[corner] = place.xyz;
        corners[corner] = vec3(vec2(dot(projection.x, place), dot(projection.y, place)) - pixel * w, w);
        normals[corner] = normalize(unpack_direction(posed.w));
        coordinates[corner] = vertices.at[numbers[corner]].uvs.xy;
    }
    // Each corner's weight is in proportion to a linear function of the pixel.
    mat3 linear = transpose(mat3(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1])));
    float area = dot(linear[2], vec3(1));
    // Snapping may have put the pixel just outside.
    vec3 weights = max(linear[2] * sign(area), 1e-30);
    weights /= dot(weights, vec3(1));
    point.uvs = vec4(coordinates * weights, 0, 0);
    mat2x3 changes = mat2x3(linear[0] - weights * dot(linear[0], vec3(1)), linear[1] - weights * dot(linear[1], vec3(1)));
    point.uv_gradients = in_both_sets(coordinates * changes / max(abs(area), 1e-30));
    point.color = color_of(instance);
    if ((instance.flags & (PART_OUTFIT | PART_COLORED)) != 0 || frame.debug_view != DEBUG_OFF) {
        vec4 own = vec4(0);
        [[unroll]] for (uint corner = 0; corner < 3; corner++) own += unpack_color(vertices.at[numbers[corner]].color) * weights[corner];
        point.color *= painted_color(instance.part, instance.flags, own, vertices.at[numbers.x].details);
    }
    point.material = instance.material;
    point.part = instance.part;
    point.flags = instance.flags;
    point.position = positions * weights;
    point.normal = transform_normal(instance.relative_from_model, normals * weights);
    point.is_front = faces_front(area, instance, draw.view);
    point.is_simple = true;
    origin.character = instance.character;
    for (uint corner = 0; HAS_OUTPUTS && corner < 3 && has_motion(draw.view); corner++) {
        origin.previous_position += previous_position_of(instance, vertices.at[numbers[corner]].skin_vertex, draw.view) * weights[corner];
    }
}

// An id has no room for the surfel, so the ray is followed again.
void read_impostor(uint id, ivec2 cell, inout SurfaceInput point, inout Origin origin) {
    uint row = (id & ~IMPOSTOR_ID) >> frame.billboard_bits;
    Looks look = Looks(record(Impostors(frame.impostors).at[row].look));
    Billboard billboard = Billboards(record(look.at[0].billboards)).at[id & (1u << frame.billboard_bits) - 1];
    Rows model_from_bone = pose_of(row, draw.view, false).at[billboard.bone];
    Projection projection = cells_from_model(row, draw.view);
    Footprint footprint = footprint_of(projection, model_from_bone, billboard.center);
    DepthMap depth_map = depth_map_of(footprint, projection, model_from_bone, billboard.half_size, billboard.texels, int(billboard.resolution), draw.view);
    vec2 place = depth_map.place_from_offset * (ray_of(cell, sample_offset(draw.view)) - footprint.center.xy);
    uint texel = texel_at(depth_map, place);
    float height = refine(depth_map, place, texel);
    Surfel surfel = surfel_of(billboard.surfels, texel);

    uint pointer = look.at[0].parts + billboard.part * PART_GRANULES;
    Parts part = Parts(record(pointer));
    Materials material = Materials(record(part.at[0].material));
    point.material = part.at[0].material;
    point.part = pointer;
    point.flags = part.at[0].flags | material.at[0].flags;
    point.color = part.at[0].color * material.at[0].base_color;
    if (frame.debug_view != DEBUG_OFF) point.color.rgb = debug_color(MAX_LEVELS, 0);
    vec4 own = vec4(1);
    if ((point.flags & PART_COLORED) != 0) own = unpack_color(surfel.color);
    point.color *= painted_color(pointer, point.flags, own, surfel.details);
    point.uvs = surfel.uvs;
    float uv_step = uintBitsToFloat(surfel.details << 16) * frame.views[draw.view].cells_per_pixel * inversesqrt(dot(footprint.across, footprint.across));
    point.uv_gradients = in_both_sets(mat2(uv_step));
    Rows relative_from_bone = times(relative_from_model(row, draw.view), model_from_bone);
    vec3 on_bone = billboard.center + depth_map.bone_from_depth_map * vec3(place + depth_map.drift * height, height);
    point.position = transform_point(relative_from_bone, on_bone);
    point.normal = transform_normal(relative_from_bone, unpack_direction(surfel.normal));
    point.is_front = true;
    // A part with fur has the undercoat, whatever its material.
    point.is_simple = material.at[0].is_simple != 0 && (point.flags & PART_FUR) == 0;
    origin.character = row;
    if (HAS_OUTPUTS && has_motion(draw.view)) {
        Rows previous = from_eye(Pasts(frame.pasts).at[row].previous, draw.view);
        origin.previous_position = transform_point(previous, transform_point(pose_of(row, draw.view, true).at[billboard.bone], on_bone));
    }
}

void shade_cell(uint id, ivec2 cell) {
    SurfaceInput point;
    Origin origin = Origin(0, vec3(0));
    if (id >= IMPOSTOR_ID) read_impostor(id, cell, point, origin); else read_triangle(id, cell, point, origin);
    point.normal = unit(point.normal);
    point.tangent = vec4(0);
    point.position_gradients = mat2x3(0);
    point.is_rasterized = false;
    MaterialOutput material = evaluate_material(point);
    material.alpha = 1;
    finish(point, material, origin);
}

void draw_cell_fragment() {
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
    // A discarded fragment may run on as a helper, and has nothing to read.
    if (SHADES && is_drawn) shade_cell(key.x, cell);
}
