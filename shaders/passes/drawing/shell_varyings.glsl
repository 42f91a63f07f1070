// What a shell has besides varyings.glsl.

layout(location = 9) DIRECTION vec3 rest_position;
layout(location = 10) DIRECTION vec3 rest_normal;
// The top and the thickness of the slab that the shell stands for, as shares of the hair's length. Both are zero for a
// blended part that is drawn among the fur.
layout(location = 11) flat DIRECTION vec2 slab;
layout(location = 12) DIRECTION vec2 pixels_to_next;

// Where in its slab a shell lies. It must show the hairs as they are there, or the last shell would brighten the coat.
float shell_height(float top, float thickness) {
    return top - 0.35 * thickness;
}
