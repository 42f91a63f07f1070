// Shades the triangle that raster.comp left at a pixel, as mesh.vert and mesh.frag would have.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
#include "small.glsl"

layout(push_constant) uniform Draw {
    uint view;
} draw;

ARRAY(Keys, uvec2, 8, readonly);

#ifndef DEPTH
#define SIMPLE
#define RESOLVE
vec4 color;
uvec3 material_and_flags;
vec2 uvs;
mat2 uv_slopes;
vec3 position;
vec3 normal;
bool front_facing;
#include "surface.glsl"

layout(location = 0) out vec4 target;

vec3 weights_at(Projected corners[3], vec2 point) {
    vec2 a = vec2(corners[0].point) - point, b = vec2(corners[1].point) - point, c = vec2(corners[2].point) - point;
    vec3 weights = vec3(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x);
    weights *= vec3(corners[0].inverse_w, corners[1].inverse_w, corners[2].inverse_w);
    float sum = weights.x + weights.y + weights.z;
    return sum == 0 ? vec3(1, 0, 0) : weights / sum;
}

// Fills in what would have been the varyings.
void interpolate(uint id, ivec2 pixel) {
    SmallParts part = SmallParts(offset_by(frame.small_parts, id / MAX_SMALL_TRIANGLES * SMALL_PART_BYTES));
    Instance instance = part.at[0].instance;
    Words indices = Words(offset_by(frame.assets, (part.at[0].first_index + id % MAX_SMALL_TRIANGLES * 3) * 4));
    DrawVertices vertices = DrawVertices(asset(part.at[0].vertex_offset));
    Projected corners[3];
    mat3 positions, normals, colors;
    mat3x2 coordinates;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        DrawVertex vertex = vertices.at[indices.at[corner]];
        uvec4 posed = posed_vertex(instance, vertex.skin_vertex);
        positions[corner] = transform_point(instance.relative_from_model, uintBitsToFloat(posed.xyz));
        corners[corner] = project(positions[corner], draw.view);
        normals[corner] = normalize(unpack_direction(posed.w));
        vec4 own = vec4(unpackUnorm2x16(vertex.color.x), unpackUnorm2x16(vertex.color.y));
        colors[corner] = painted_color(instance, own, vertex.details).rgb;
        coordinates[corner] = vertex.uvs.xy;
    }
    vec2 point = pixel * SUBPIXELS;
    vec3 weights = weights_at(corners, point);
    color = vec4(colors * weights, 1) * color_of(instance);
    material_and_flags = uvec3(instance.material, instance.flags, instance.part);
    uvs = coordinates * weights;
    uv_slopes = coordinates * mat2x3(weights_at(corners, point + vec2(SUBPIXELS, 0)) - weights, weights_at(corners, point + vec2(0, SUBPIXELS)) - weights);
    position = positions * weights;
    normal = transform_normal(instance.relative_from_model, normals * weights);
    front_facing = faces_front(cross_of(corners[1].point - corners[0].point, corners[2].point - corners[0].point), instance, draw.view);
}
#endif

void main() {
    View view = frame.views[draw.view];
    // A helper invocation may lie outside the view.
    ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) - view.origin, ivec2(0), ivec2(view.size) - 1);
    uvec2 key = Keys(frame.visibility).at[view.first_pixel + pixel.y * view.size.x + pixel.x];
    if (key.y == 0) discard;
    gl_FragDepth = mix(view.depth_range.x, view.depth_range.y, uintBitsToFloat((view.flags & VIEW_REVERSED) != 0 ? key.y : ~key.y));
#ifndef DEPTH
    // A discarded fragment may run on as a helper, and has no triangle to read.
    if (key.y != 0) {
        interpolate(key.x, pixel);
        vec3 albedo = base_color().rgb;
        target = vec4(developed(fogged(lit(read_surface(albedo)), position), draw.view), 1);
    }
#endif
}
