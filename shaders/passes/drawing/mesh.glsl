// The fragments of a part that the hardware rasterised.
#include "fragment.glsl"

#define DIRECTION in
#include "varyings.glsl"

SurfaceInput rasterized_point() {
    SurfaceInput point;
    point.material = material_part_flags_and_character.x;
    point.part = material_part_flags_and_character.y;
    point.flags = material_part_flags_and_character.z;
    point.character = material_part_flags_and_character.w;
    point.regions = SHADES ? regions : vec4(0);
    // A steep colour may have been extrapolated.
    point.color = mix(max(color, 0), clamp(color, 0, 1), greaterThan(fwidth(color), vec4(0.25)));
    point.position = position;
    point.position_gradients = mat2x3(dFdx(position), dFdy(position));
    // Blended parts share one stream whatever their winding, so theirs is corrected here.
    point.is_front = gl_FrontFacing != (ALPHA == ALPHA_BLENDED && point.flags >= MIRRORED);
    point.normal = unit(normal);
    // No mean of unit normals is longer than one, so a longer one was extrapolated.
    if ((point.flags & PART_FLAT) != 0 || dot(normal, normal) > 1.1) {
        vec3 facet = cross(point.position_gradients[0], point.position_gradients[1]);
        point.normal = unit((dot(facet, to_viewer(position, drawn_view())) < 0) == point.is_front ? -facet : facet);
    }
    point.tangent = IS_SIMPLE ? vec4(0) : tangent;
    point.uvs = vec4(first_uv, IS_SIMPLE ? vec2(0) : second_uv);
    point.uv_gradients = mat2x4(dFdx(point.uvs), dFdy(point.uvs));
    point.is_rasterized = true;
    point.mip_bias = frame.views[drawn_view()].mip_bias;
    if (IS_SIMPLE) point.flags &= ~(PART_MAPPED | PART_FUR);
    return point;
}

void draw_part_fragment() {
    SurfaceInput point = rasterized_point();
    MaterialOutput material = evaluate_material(point);
    if (ALPHA == ALPHA_CUTOUT && (material.is_cut_out || has_faded(point.character, DRAWN_PIXEL))) discard;
    if (ALPHA == ALPHA_BLENDED && !point.is_front && (point.flags & PART_DOUBLE_SIDED) == 0) discard;
    material.alpha = ALPHA == ALPHA_BLENDED ? material.alpha * opacity_of(point.character) : 1;
    if (SHADES) finish(point, material, previous_position);
}
