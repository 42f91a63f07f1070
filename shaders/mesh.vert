// Places a skinned vertex in a view.
#version 460
#include "skinning.glsl"

#define DIRECTION out
#include "varyings.glsl"

layout(location = 0) in uvec2 vertex_and_details;
layout(location = 1) in vec4 vertex_color;
layout(location = 2) in vec4 vertex_uvs;
layout(location = 3) in uvec4 instance_words;

// A depth-only view of the same camera gives the same depth.
invariant gl_Position;

void main() {
    Instance instance = Instance(instance_words.x, instance_words.y, instance_words.z, instance_words.w);
    Parts part = Parts(record(instance.part));
    uint flags = part.at[0].flags;
    uint details = vertex_and_details.y;
    uvec4 posed = posed_vertex(instance.vertices, vertex_and_details.x, instance.job, part.at[0].piece);
    Rows matrix = relative_from_model(instance.character, draw.view);
    vec3 relative = transform_point(matrix, uintBitsToFloat(posed.xyz));
    gl_Position = frame.views[draw.view].clip_from_relative * vec4(relative, 1);
    // All three corners of a triangle are in one zone, so a hidden one collapses to a point outside the view.
    if ((flags >> (details >> 22 & 7) & 1) != 0) gl_Position = vec4(2, 2, 2, 1);

#ifdef HAS_SURFACE
    color = vertex_color;
    uint outfit = part.at[0].outfit;
    if (outfit != NOWHERE) color = Vectors(record(outfit)).at[details >> ((flags & PART_SLEEVES) != 0 ? 27 : 25) & 3];
    color *= part.at[0].color;
    material_and_flags = uvec2(part.at[0].material, flags | instance.vertices & MIRRORED);
#ifdef SIMPLE
    uvs = vertex_uvs.xy;
#else
    uvs = vertex_uvs;
#endif
#endif

#ifndef DEPTH
    position = relative;
    normal = normalize(transform_normal(matrix, unpack_direction(posed.w)));
#ifndef SIMPLE
    bool is_left_handed = ((details ^ instance.vertices) & MIRRORED) != 0;
    tangent = vec4(normalize(transform_vector(matrix, unpack_tangent(posed.w))), is_left_handed ? -1 : 1);
#endif
#endif
}
