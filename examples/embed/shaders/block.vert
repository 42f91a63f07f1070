// A box for each instance, with its corners worked out from the vertex index.
#version 460

layout(push_constant) uniform View {
    mat4 clip_from_world;
} view;

layout(location = 0) in vec3 center;
layout(location = 1) in vec3 half_size;
layout(location = 2) in vec4 rotation;
layout(location = 3) in vec3 block_color;
layout(location = 4) in uint block_finish;

layout(location = 0) out vec3 position;
layout(location = 1) flat out vec3 normal;
layout(location = 2) flat out vec3 color;
layout(location = 3) flat out uint finish;

const vec2 CORNERS[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};

vec3 turned(vec3 vector) {
    return vector + 2 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

void main() {
    int face = gl_VertexIndex / 6;
    vec3 axis = vec3(equal(ivec3(face % 3), ivec3(0, 1, 2)));
    vec3 outward = face < 3 ? axis : -axis;
    vec2 corner = CORNERS[gl_VertexIndex % 6];
    position = center + turned(half_size * (outward + corner.x * outward.zxy + corner.y * axis.yzx));
    normal = turned(outward);
    color = block_color;
    finish = block_finish;
    gl_Position = view.clip_from_world * vec4(position, 1);
}
