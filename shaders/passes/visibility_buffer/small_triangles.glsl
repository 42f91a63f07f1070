// Triangles of about a pixel. A hardware rasteriser sets each one up and shades whole quads for it, which is mostly
// waste, so raster.comp finds the nearest triangle at each pixel and resolve.glsl shades each pixel once.
#ifndef SMALL_GLSL
#define SMALL_GLSL

#include "../../material/input.glsl"
#include "../skinning/skinning.glsl"
#include "cells.glsl"

int cross_of(ivec2 a, ivec2 b) {
    return a.x * b.y - a.y * b.x;
}

// `area` is twice the signed area on screen, where Y points down.
bool faces_front(float area, Instance instance, uint view) {
    return (area < 0) == (((frame.views[view].flags & VIEW_CLOCKWISE) != 0) == (instance.vertices >= MIRRORED));
}

// A point on one triangle of a small part.
struct TrianglePoint {
    SurfaceInput surface;
    uvec3 skin_vertices;
    vec3 weights;
};

// What the hardware would interpolate at a place among the cells. A caller pays only for the fields that it uses.
TrianglePoint point_on_triangle(SmallPart part, uint triangle, vec2 place, uint view) {
    Instance instance = part.instance;
    Rows matrix = instance.relative_from_model;
    Words indices = Words(offset_by(frame.assets, (part.first_index + triangle * 3) * 4));
    DrawVertices vertices = DrawVertices(asset(part.vertex_offset));
    Projection projection = cells_from_relative(view);
    // For each corner: its offset from the place times w, and w.
    mat3 positions, normals, corners;
    mat3x4 uvs;
    uvec3 numbers, frames, skin_vertices;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        numbers[corner] = indices.at[corner];
        skin_vertices[corner] = vertices.at[numbers[corner]].skin_vertex;
        uvec4 posed = posed_vertex(instance, skin_vertices[corner]);
        vec4 relative = vec4(transform_point(matrix, uintBitsToFloat(posed.xyz)), 1);
        float w = dot(projection.w, relative);
        positions[corner] = relative.xyz;
        corners[corner] = vec3(vec2(dot(projection.x, relative), dot(projection.y, relative)) - place * w, w);
        frames[corner] = posed.w;
        normals[corner] = normalize(unpack_direction(posed.w));
        uvs[corner] = vec4(vertices.at[numbers[corner]].uvs.xy, 0, 0);
    }
    if ((instance.flags & PART_MAPPED) != 0) {
        [[unroll]] for (uint corner = 0; corner < 3; corner++) uvs[corner].zw = vertices.at[numbers[corner]].uvs.zw;
    }
    // Each corner's weight is in proportion to a linear function of the place.
    mat3 linear = transpose(mat3(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1])));
    float area = dot(linear[2], vec3(1));
    // Snapping may have put the place just outside.
    vec3 weights = max(linear[2] * sign(area), 1e-30);
    weights /= dot(weights, vec3(1));
    mat2x3 changes = mat2x3(linear[0] - weights * dot(linear[0], vec3(1)), linear[1] - weights * dot(linear[1], vec3(1)));
    changes *= (area < 0 ? -1 : 1) / max(abs(area), 1e-30);

    SurfaceInput point;
    point.material = instance.material;
    point.part = instance.part;
    point.flags = instance.flags;
    point.is_rasterized = false;
    point.is_front = faces_front(area, instance, view);
    point.position = positions * weights;
    point.position_gradients = positions * changes;
    point.uvs = uvs * weights;
    point.uv_gradients = uvs * changes;
    point.color = color_of(instance);
    if ((instance.flags & (PART_OUTFIT | PART_COLORED)) != 0 || frame.debug_view != DEBUG_OFF) {
        vec4 own = vec4(0);
        [[unroll]] for (uint corner = 0; corner < 3; corner++) own += unpack_color(vertices.at[numbers[corner]].color) * weights[corner];
        point.color *= painted_color(instance.part, instance.flags, own, vertices.at[numbers.x].details);
    }
    vec3 facet = cross(positions[1] - positions[0], positions[2] - positions[0]) * (instance.vertices >= MIRRORED ? -1 : 1);
    point.normal = unit((instance.flags & PART_FLAT) != 0 ? facet : transform_normal(matrix, normals * weights));
    point.tangent = vec4(0);
    if ((instance.flags & PART_TANGENTS) != 0) {
        vec3 tangent = mat3(unpack_tangent(frames.x), unpack_tangent(frames.y), unpack_tangent(frames.z)) * weights;
        point.tangent = vec4(unit(transform_vector(matrix, tangent)), handedness_of(vertices.at[numbers.x].details ^ instance.vertices));
    }
    return TrianglePoint(point, skin_vertices, weights);
}

#endif
