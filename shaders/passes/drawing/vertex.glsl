// Places a skinned vertex of a part in a view.
#include "../../material/fur.glsl"
#include "../skinning/skinning.glsl"
#include "variant.glsl"

#define DIRECTION out
#include "varyings.glsl"

layout(location = 0) in uvec2 vertex_and_details;
layout(location = 1) in vec4 vertex_color;
layout(location = 2) in vec4 vertex_uvs;
layout(location = 3) in vec4 vertex_regions;

// A depth-only view of the same camera gives the same depth.
invariant gl_Position;

// What a part and its shells have in common.
void hand_over_material(Instance instance) {
    color = (shows_vertex_colors(instance.flags) ? linear_color(vertex_color) : vec4(1)) * color_of(instance);
    material_part_flags_and_character = uvec4(instance.material, instance.part, instance.flags | instance.vertices & MIRRORED, instance.character);
    first_uv = vertex_uvs.xy;
    if (!IS_SIMPLE) second_uv = vertex_uvs.zw;
    if (SHADES) regions = vertex_regions;
}

void place_vertex(Instance instance, uvec4 posed) {
    Rows matrix = instance.relative_from_model;
    vec3 point = uintBitsToFloat(posed.xyz);
    vec3 outward = unpack_direction(posed.w), along = unpack_tangent(posed.w);
    if (!IS_SIMPLE && (instance.flags & PART_FUR) != 0) {
        Furs fur = Furs(record(Parts(record(instance.part)).at[0].fur));
        point = swayed(point, fur.at[0].sway, matrix, drawn_view());
        // A full coat hides hard edges.
        if (fur.at[0].distribution.index == NONE) outward = smooth_normal_of(normalize(outward), along, vertex_and_details.y);
    }
    vec3 relative = transform_point(matrix, point);
    // A hidden triangle collapses to a point outside the view.
    gl_Position = is_hidden(instance, vertex_and_details.y) ? vec4(2, 2, 2, 1) : frame.views[drawn_view()].clip_from_relative * vec4(relative, 1);

    if (READS_MATERIAL) hand_over_material(instance);
    if (!SHADES) return;
    position = relative;
    normal = normalize(transform_normal(matrix, outward));
    if (!IS_SIMPLE) {
        tangent = vec4(normalize(transform_vector(matrix, along)), handedness_of(vertex_and_details.y ^ instance.vertices));
    }
    if (HAS_OUTPUTS) {
        vec3 before = relative, swaying = transform_vector(matrix, point - uintBitsToFloat(posed.xyz));
        if (has_motion(drawn_view())) before = previous_position_of(instance, vertex_and_details.x, drawn_view()) + swaying;
        previous_position = before;
    }
}
