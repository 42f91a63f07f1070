// What the engine's fragment shaders know of the frame.

const int CASCADES = 3;

layout(set = 0, binding = 0) uniform Scene {
    mat4 cascade_from_world[CASCADES];
    vec3 eye;
    vec3 to_sun;
    vec3 sun_color;
    vec3 sky_color;
    vec3 ground_color;
    vec3 fog_color;
    float fog_density;
} scene;

layout(set = 0, binding = 1) uniform sampler2DArrayShadow shadow_map;
