// Triangles of about a pixel. A hardware rasteriser sets each one up and shades whole quads for it, which is mostly
// waste, so raster.comp finds the nearest triangle at each pixel and resolve.glsl shades each pixel once.
#ifndef SMALL_GLSL
#define SMALL_GLSL

#include "../../material/input.glsl"
#include "../skinning/skinning.glsl"
#include "cells.glsl"

#ifndef KEEPS_BOTH_UVS
#define KEEPS_BOTH_UVS false
#endif

int cross_of(ivec2 a, ivec2 b) {
    return a.x * b.y - a.y * b.x;
}

// `area` is twice the signed area on screen, where Y points down.
bool faces_front(float area, Instance instance, uint view) {
    return (area < 0) == (((frame.views[view].flags & VIEW_CLOCKWISE) != 0) == (instance.vertices >= MIRRORED));
}

// One triangle of a small part.
struct Triangle {
    SmallParts part;
    uvec3 draw_vertices;
    uvec3 skin_vertices;
};

Triangle triangle_of(uint id) {
    SmallParts part = SmallParts(offset_by(frame.small_parts, id / MAX_SMALL_TRIANGLES * SMALL_PART_BYTES));
    Words indices = Words(offset_by(frame.assets, (part.at[0].first_index + id % MAX_SMALL_TRIANGLES * 3) * 4));
    DrawVertices vertices = DrawVertices(asset(part.at[0].vertex_offset));
    uvec3 numbers = uvec3(indices.at[0], indices.at[1], indices.at[2]);
    return Triangle(part, numbers, uvec3(vertices.at[numbers.x].skin_vertex, vertices.at[numbers.y].skin_vertex, vertices.at[numbers.z].skin_vertex));
}

// Skinning takes many registers. So it comes before all else is read, in a loop that holds one copy of it.
uvec4[3] posed_corners(Triangle triangle) {
    uvec4 posed[3];
    Instance instance = triangle.part.at[0].instance;
    if (!is_unskinned(instance.vertices)) {
        [[unroll]] for (uint corner = 0; corner < 3; corner++) posed[corner] = stored_vertex(instance, triangle.skin_vertices[corner]);
    } else {
        [[dont_unroll]] for (uint corner = 0; corner < 3; corner++) {
            posed = uvec4[](posed[1], posed[2], skin_again(triangle.skin_vertices[corner], triangle.part.at[0].instance, false));
        }
    }
    return posed;
}

// What the hardware would interpolate at a place among the cells, with each corner's weight there.
SurfaceInput point_on_triangle(Triangle triangle, uvec4 posed[3], vec2 place, uint view, out vec3 weights) {
    Instance instance = triangle.part.at[0].instance;
    Rows matrix = instance.relative_from_model;
    DrawVertices vertices = DrawVertices(asset(triangle.part.at[0].vertex_offset));
    Projection projection = cells_from_relative(view);
    uvec3 numbers = triangle.draw_vertices;
    uvec3 frames = uvec3(posed[0].w, posed[1].w, posed[2].w);
    // For each corner: its offset from the place times w, and w.
    mat3 positions, corners;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        vec4 relative = vec4(transform_point(matrix, uintBitsToFloat(posed[corner].xyz)), 1);
        float w = dot(projection.w, relative);
        positions[corner] = relative.xyz;
        corners[corner] = vec3(vec2(dot(projection.x, relative), dot(projection.y, relative)) - place * w, w);
    }
    // Each corner's weight is in proportion to a linear function of the place.
    mat3 linear = transpose(mat3(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1])));
    float area = dot(linear[2], vec3(1));
    // Snapping may have put the place just outside.
    weights = max(linear[2] * sign(area), 1e-30);
    weights /= dot(weights, vec3(1));
    mat2x3 changes = mat2x3(linear[0] - weights * dot(linear[0], vec3(1)), linear[1] - weights * dot(linear[1], vec3(1)));
    changes *= (area < 0 ? -1 : 1) / max(abs(area), 1e-30);

    SurfaceInput point;
    point.material = instance.material;
    point.part = instance.part;
    point.flags = instance.flags;
    point.character = instance.character;
    point.is_rasterized = false;
    point.mip_bias = frame.views[view].mip_bias;
    point.is_front = faces_front(area, instance, view);
    point.position = positions * weights;
    point.position_gradients = positions * changes;
    point.color = color_of(instance);
    if (shows_vertex_colors(instance.flags)) {
        vec4 own = vec4(0);
        [[unroll]] for (uint corner = 0; corner < 3; corner++) own += unpack_color(vertices.at[numbers[corner]].color) * weights[corner];
        point.color *= own;
    }
    point.regions = vec4(0);
    if (needs_regions(instance.flags)) {
        [[unroll]] for (uint corner = 0; corner < 3; corner++) point.regions += unpackUnorm4x8(vertices.at[numbers[corner]].regions) * weights[corner];
    }
    mat3 normals = mat3(normalize(unpack_direction(frames.x)), normalize(unpack_direction(frames.y)), normalize(unpack_direction(frames.z)));
    vec3 facet = cross(positions[1] - positions[0], positions[2] - positions[0]) * (instance.vertices >= MIRRORED ? -1 : 1);
    point.normal = unit((instance.flags & PART_FLAT) != 0 ? facet : transform_normal(matrix, normals * weights));
    point.tangent = vec4(0);
    if ((instance.flags & PART_TANGENTS) != 0) {
        vec3 tangent = mat3(unpack_tangent(frames.x), unpack_tangent(frames.y), unpack_tangent(frames.z)) * weights;
        point.tangent = vec4(unit(transform_vector(matrix, tangent)), handedness_of(vertices.at[numbers.x].details ^ instance.vertices));
    }
    mat3x4 uvs;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) uvs[corner] = vec4(vertices.at[numbers[corner]].uvs.xy, 0, 0);
    if (KEEPS_BOTH_UVS || (instance.flags & PART_MAPPED) != 0) {
        [[unroll]] for (uint corner = 0; corner < 3; corner++) uvs[corner].zw = vertices.at[numbers[corner]].uvs.zw;
    }
    point.uvs = uvs * weights;
    point.uv_gradients = uvs * changes;
    return point;
}

#endif
