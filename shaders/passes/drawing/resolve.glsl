// The fragment of the small triangle or the impostor that compute left in a cell. A pipeline draws one CELL_KIND.
#include "variant.glsl"
// A host's shader may read them.
#define KEEPS_BOTH_UVS IS_HOSTED
#include "../visibility_buffer/billboard.glsl"
#include "../visibility_buffer/small_triangles.glsl"
#include "fragment.glsl"

// Which of a pixel's shadings this is.
layout(location = 0) flat in uint turn;

SurfaceInput read_triangle(uint id, vec2 place, out vec3 previous_position) {
    Triangle triangle = triangle_of(id);
    uvec4 posed[3] = posed_corners(triangle);
    mat3 before = mat3(0);
    [[dont_unroll]] for (uint corner = 0; HAS_OUTPUTS && corner < 3 && has_motion(drawn_view()); corner++) {
        before = mat3(before[1], before[2], previous_position_of(triangle.part.at[0].instance, triangle.skin_vertices[corner], drawn_view()));
    }
    vec3 weights;
    SurfaceInput point = point_on_triangle(triangle, posed, place, drawn_view(), weights);
    previous_position = before * weights;
    return point;
}

// A key has no room for the surfel, so the ray is followed again.
SurfaceInput read_impostor(uvec2 key, vec2 ray, out vec3 previous_position) {
    uint row = row_of(key.x);
    Looks look = Looks(record(Impostors(frame.impostors).at[row].look));
    Billboard billboard = read_billboard(billboard_of(look, billboard_number(key.x)));
    Rows matrix = times(relative_from_model(row, drawn_view()), model_from_billboard(billboard, pose_of(row, drawn_view(), false)));
    Projection projection = cells_from_relative(drawn_view());
    Footprint footprint = footprint_of(projection, matrix);
    DepthMap depth_map = depth_map_of(footprint, projection, matrix, billboard.half_size, billboard.texels, int(billboard.resolution), drawn_view());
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
    point.character = row;
    point.is_rasterized = false;
    point.mip_bias = frame.views[drawn_view()].mip_bias;
    point.is_front = true;
    point.color = part.at[0].color * material_of(point).at[0].base_color;
    if (frame.debug_view != DEBUG_OFF) point.color.rgb = debug_color(MAX_LEVELS, 0);
    if (shows_vertex_colors(point.flags)) point.color *= unpack_color(surfel.color);
    point.regions = vec4(0);
    if (needs_regions(point.flags)) point.regions = unpackUnorm4x8(surfel.regions);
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
    previous_position = vec3(0);
    if (HAS_OUTPUTS && has_motion(drawn_view())) {
        vec3 before = transform_point(model_from_billboard(billboard, pose_of(row, drawn_view(), true)), on_billboard);
        previous_position = transform_point(from_eye(Pasts(frame.pasts).at[row].previous, drawn_view()), before);
    }
    return point;
}

// An impostor's outline is the last of its own pixels.
bool is_at_edge(uint row, ivec2 cell) {
    uint view = drawn_view();
    bool is_whole = true;
    [[dont_unroll]] for (int side = 0; side < 4; side++) {
        ivec2 beside = clamp(cell + (side < 2 ? ivec2(2 * side - 1, 0) : ivec2(0, 2 * side - 5)), ivec2(0), cell_count(view) - 1);
        uvec2 key = Cells(cells_of(view, OPAQUE_LAYER)).at[(beside.y * cell_count(view).x + beside.x) * frame.views[view].cell_samples];
        is_whole = is_whole && (is_filled(key) && key.x >= IMPOSTOR_ID && row_of(key.x) == row || has_faded(row, beside));
    }
    return !is_whole;
}

void shade_cell(uvec2 key, ivec2 cell, vec2 offset) {
    SurfaceInput point;
    vec3 previous_position;
    if (CELL_KIND == IMPOSTOR_CELLS) point = read_impostor(key, cell + offset, previous_position);
    else point = read_triangle(key.x, cell + offset, previous_position);
    MaterialOutput material = evaluate_material(point);
    if (CELL_KIND == IMPOSTOR_CELLS && ALPHA != ALPHA_BLENDED && has_outline(point.character) && is_at_edge(point.character, cell)) {
        material.surface.albedo = outline_color_of(point.character);
        point.flags |= PART_UNLIT;
    }
    if (ALPHA != ALPHA_BLENDED) material.alpha = 1;
    finish(point, material, previous_position);
}

// The samples of a pixel that this fragment stands for, and the one that it is shaded at.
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
    uint digits = shadings_of(view, layer).at[cell], shaded = 0, best = 0;
    // The top bit of each digit that equals this shading's number.
    uint apart = digits ^ shading_number(CELL_KIND, turn) * 0x11111111u;
    uint own = ~((apart & 0x77777777u) + 0x77777777u | apart) & 0x88888888u;
    if (own == 0) return samples;
    for (; own != 0; own &= own - 1) {
        uint one = findLSB(own) / 4;
        uvec2 key = cells.at[cell * count + one];
        samples.mask |= 1u << one;
        samples.depth += depth_of(key.y, has_reversed_depth(view));
        // An impostor's is drawn by lot. From above its nearest faces the sky, and would make a crowd too bright.
        uint rank = CELL_KIND == IMPOSTOR_CELLS ? (one ^ cell * 0x9e3779b1u >> 29) + 1 : key.y;
        if (rank > best) shaded = one;
        if (rank > best) samples.key = key;
        best = max(best, rank);
    }
    samples.depth /= bitCount(samples.mask);
    // The hardware shades at the centre too. An impostor is known to be hit only at its sample.
    if (CELL_KIND == IMPOSTOR_CELLS || bitCount(samples.mask) < count) samples.offset = sample_offset(count, shaded) / 16.0;
    samples.mask *= NONE / ((1u << count) - 1);
    return samples;
}

void draw_cell_fragment() {
    uint view = drawn_view();
    ivec4 region = region_of(view, CELL_KIND);
    // A helper invocation may lie outside the region.
    ivec2 cell = rounded((gl_FragCoord.xy - frame.views[view].origin) * frame.views[view].cells_per_pixel - 0.5);
    cell = clamp(cell, region.xy, region.zw - 1);
    Samples samples = samples_of(cell.y * cell_count(view).x + cell.x, view);
    if (samples.mask == 0) discard;
    gl_FragDepth = mix(frame.views[view].depth_range.x, frame.views[view].depth_range.y, samples.depth);
    gl_SampleMask[0] = int(samples.mask);
    // A discarded fragment may run on as a helper, and has nothing to read.
    if (SHADES && samples.mask != 0) shade_cell(samples.key, cell, samples.offset);
}
