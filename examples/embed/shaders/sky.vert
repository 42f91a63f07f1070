// One triangle over the whole screen.
#version 460

layout(push_constant) uniform View {
    mat4 clip_from_world;
} view;

// A point of the world behind the pixel, before the divide by w.
layout(location = 0) out vec4 behind;

void main() {
    gl_Position = vec4(gl_VertexIndex == 2 ? 3 : -1, gl_VertexIndex == 1 ? 3 : -1, 0.001, 1);
    behind = inverse(view.clip_from_world) * gl_Position;
}
