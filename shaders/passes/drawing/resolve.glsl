// The fragment of the small triangle or the impostor that compute left in a cell. A pipeline draws one CELL_KIND.
#include "../visibility_buffer/billboard.glsl"
#include "../visibility_buffer/small_triangles.glsl"
#include "fragment.glsl"

// Which of a pixel's shadings this is.
layout(location = 0) flat in uint turn;

SurfaceInput read_triangle(uint id, vec2 place, out Origin origin) {
    Triangle triangle = triangle_of(id);
    uvec4 posed[3] = posed_corners(triangle);
    mat3 before = mat3(0);
    [[dont_unroll]] for (uint corner = 0; HAS_OUTPUTS && corner < 3 && has_motion(draw.view); corner++) {
        before = mat3(before[1], before[2], previous_position_of(triangle.part.at[0].instance, triangle.skin_vertices[corner], draw.view));
    }
    vec3 weights;
    SurfaceInput point = point_on_triangle(triangle, posed, place, draw.view, weights);
    origin = Origin(triangle.part.at[0].instance.character, before * weights);
    return point;
}

// A key has no room for the surfel, so the ray is followed again.
SurfaceInput read_impostor(uvec2 key, vec2 ray, out Origin origin) {
    uint row = row_of(key.x);
    Looks look = Looks(record(Impostors(frame.impostors).at[row].look));
    Billboard billboard = read_billboard(billboard_of(look, billboard_number(key.x)));
    Rows matrix = times(relative_from_model(row, draw.view), model_from_billboard(billboard, pose_of(row, draw.view, false)));
    Projection projection = cells_from_relative(draw.view);
    Footprint footprint = footprint_of(projection, matrix);
    DepthMap depth_map = depth_map_of(footprint, projection, matrix, billboard.half_size, billboard.texels, int(billboard.resolution), draw.view);
    depth_map = layer_behind(depth_map, (billboard.flags & (BILLBOARD_CUTOUT | BILLBOARD_BLENDED)) != 0 ? key.y % MAX_BILLBOARD_LAYERS : 0);
    vec2 place = depth_map.place_from_offset * (ray - footprint.center.xy);
    uint texel = texel_at(depth_map, place);
    float height = refine(depth_map, place, texel);
    Surfel surfel = surfel_of(billboard.surfels, texel);
    vec3 on_billboard = depth_map.billboard_from_map * vec3(place + depth_map.drift * height, height);

    SurfaceInput point;
    point.part = look.at[0].parts + billboard.part * PART_GRANULES;
    Parts part = Parts(record(point.part));
    point.material = part.at[0].material;
    point.flags = part.at[0].flags | material_of(point).at[0].flags;
    point.is_rasterized = false;
    point.is_front = true;
    point.color = part.at[0].color * material_of(point).at[0].base_color;
    if (frame.debug_view != DEBUG_OFF) point.color.rgb = debug_color(MAX_LEVELS, 0);
    vec4 own = vec4(1);
    if ((point.flags & PART_COLORED) != 0) own = unpack_color(surfel.color);
    point.color *= painted_color(point.part, point.flags, own, surfel.details);
    point.uvs = surfel.uvs;
    float uv_step = uintBitsToFloat(surfel.details << 16) * inversesqrt(dot(footprint.across, footprint.across));
    point.uv_gradients = mat2x4(vec2(uv_step, 0).xyxy, vec2(0, uv_step).xyxy);
    point.position = transform_point(matrix, on_billboard);
    point.position_gradients = mat2x3(0);
    point.normal = unit(transform_normal(matrix, unpack_direction(surfel.frame)));
    point.tangent = vec4(0);
    if ((point.flags & PART_TANGENTS) != 0) {
        float handedness = handedness_of(surfel.details ^ floatBitsToUint(determinant_of(matrix)));
        point.tangent = vec4(unit(transform_vector(matrix, unpack_tangent(surfel.frame))), handedness);
    }
    origin = Origin(row, vec3(0));
    if (HAS_OUTPUTS && has_motion(draw.view)) {
        vec3 before = transform_point(model_from_billboard(billboard, pose_of(row, draw.view, true)), on_billboard);
        origin.previous_position = transform_point(from_eye(Pasts(frame.pasts).at[row].previous, draw.view), before);
    }
    return point;
}

void shade_cell(uvec2 key, vec2 place) {
    SurfaceInput point;
    Origin origin;
    if (CELL_KIND == IMPOSTOR_CELLS) point = read_impostor(key, place, origin); else point = read_triangle(key.x, place, origin);
    MaterialOutput material = evaluate_material(point);
    if (ALPHA != ALPHA_BLENDED) material.alpha = 1;
    finish(point, material, origin);
}

// The samples of a pixel that this fragment stands for, and the nearest of them.
struct Samples {
    uint mask;
    uvec2 key;
    vec2 offset;
    // Their mean.
    float depth;
};

Samples samples_of(uint cell, uint view) {
    uint layer = ALPHA == ALPHA_BLENDED ? BLENDED_LAYER : OPAQUE_LAYER, count = frame.views[view].cell_samples;
    Cells cells = Cells(cells_of(view, layer));
    if (count == 1) {
        uvec2 key = cells.at[cell];
        bool is_own = is_filled(key) && kind_of(key.x) == CELL_KIND;
        if (layer == BLENDED_LAYER && is_own) is_own = key.y > Cells(cells_of(view, OPAQUE_LAYER)).at[cell].y;
        return Samples(is_own ? NONE : 0, key, vec2(0), depth_of(key.y, has_reversed_depth(view)));
    }
    Samples samples = Samples(0, uvec2(0), vec2(0), 0);
    uint digits = shadings_of(view, layer).at[cell], nearest = 0;
    // The top bit of each digit that equals this shading's number.
    uint apart = digits ^ shading_number(CELL_KIND, turn) * 0x11111111u;
    uint own = ~((apart & 0x77777777u) + 0x77777777u | apart) & 0x88888888u;
    if (own == 0) return samples;
    for (; own != 0; own &= own - 1) {
        uint one = findLSB(own) / 4;
        uvec2 key = cells.at[cell * count + one];
        samples.mask |= 1u << one;
        samples.depth += depth_of(key.y, has_reversed_depth(view));
        if (key.y > samples.key.y) nearest = one;
        if (key.y > samples.key.y) samples.key = key;
    }
    samples.depth /= bitCount(samples.mask);
    // The hardware shades at the centre too. An impostor is known to be hit only at its sample.
    if (CELL_KIND == IMPOSTOR_CELLS || bitCount(samples.mask) < count) samples.offset = sample_offset(count, nearest) / 16.0;
    samples.mask *= NONE / ((1u << count) - 1);
    return samples;
}

void draw_cell_fragment() {
    uint view = draw.view;
    ivec4 region = region_of(view, CELL_KIND);
    // A helper invocation may lie outside the region.
    ivec2 cell = rounded((gl_FragCoord.xy - frame.views[view].origin) * frame.views[view].cells_per_pixel - 0.5);
    cell = clamp(cell, region.xy, region.zw - 1);
    Samples samples = samples_of(cell.y * cell_count(view).x + cell.x, view);
    if (samples.mask == 0) discard;
    gl_FragDepth = mix(frame.views[view].depth_range.x, frame.views[view].depth_range.y, samples.depth);
    gl_SampleMask[0] = int(samples.mask);
    // A discarded fragment may run on as a helper, and has nothing to read.
    if (SHADES && samples.mask != 0) shade_cell(samples.key, cell + samples.offset);
}
