// Places a skinned vertex of a part in a view.
#include "fur.glsl"
#include "skinning.glsl"

#define DIRECTION out
#include "varyings.glsl"

layout(location = 0) in uvec2 vertex_and_details;
layout(location = 1) in vec4 vertex_color;
layout(location = 2) in vec4 vertex_uvs;

// A depth-only view of the same camera gives the same depth.
invariant gl_Position;

void place_vertex(Instance instance, uvec4 posed) {
    Rows matrix = instance.relative_from_model;
    vec3 point = uintBitsToFloat(posed.xyz);
    vec3 outward = unpack_direction(posed.w);
#ifndef SIMPLE
    if ((instance.flags & PART_FUR) != 0) {
        Furs fur = Furs(record(Parts(record(instance.part)).at[0].fur));
        point = swayed(point, fur.at[0].sway, matrix, draw.view);
        // A full coat hides hard edges.
        if (fur.at[0].distribution.index == NONE) outward = smooth_normal_of(posed.w, vertex_and_details.y);
    }
#endif
    vec3 relative = transform_point(matrix, point);
    // A hidden triangle collapses to a point outside the view.
    gl_Position = is_hidden(instance, vertex_and_details.y) ? vec4(2, 2, 2, 1) : frame.views[draw.view].clip_from_relative * vec4(relative, 1);

#ifndef COLOR_ONLY
    character = instance.character;
    previous_position = relative;
    if (has_motion(draw.view)) {
        vec3 swaying = transform_vector(matrix, point - uintBitsToFloat(posed.xyz));
        previous_position = previous_position_of(instance, vertex_and_details.x, draw.view) + swaying;
    }
#endif

#ifdef HAS_SURFACE
    color = painted_color(instance.part, instance.flags, vertex_color, vertex_and_details.y) * color_of(instance);
    material_and_flags = uvec3(instance.material, instance.flags | instance.vertices & MIRRORED, instance.part);
#ifdef SIMPLE
    uvs = vertex_uvs.xy;
#else
    uvs = vertex_uvs;
#endif
#endif

#ifndef DEPTH
    position = relative;
    normal = normalize(transform_normal(matrix, outward));
#ifndef SIMPLE
    bool is_left_handed = ((vertex_and_details.y ^ instance.vertices) & MIRRORED) != 0;
    tangent = vec4(normalize(transform_vector(matrix, unpack_tangent(posed.w))), is_left_handed ? -1 : 1);
#endif
#endif
}
