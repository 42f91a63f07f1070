// Light from all around: that of the frame's environment, or else of a plain sky and ground.
#ifndef AMBIENT_GLSL
#define AMBIENT_GLSL

#include "../material/textures.glsl"
#include "../records/frame.glsl"

bool has_environment() {
    return frame.light.environment != NONE;
}

vec3 ambient(vec3 direction, float blur) {
    return mix(frame.light.ground_color, frame.light.sky_color, smoothstep(-blur, blur, direction.y));
}

// As src/asset/environment lays it out and blurs it.
vec3 environment_in(vec3 direction, float roughness) {
    vec2 place = vec2(atan(direction.z, direction.x + 1e-20) * 0.15915494 + 0.5, acos(clamp(direction.y, -1, 1)) * 0.31830989);
    return textureLod(TEXTURE(frame.light.environment), place, frame.light.roughest_level + log2(max(roughness, 1e-3))).rgb;
}

// What a white matt surface gives back.
vec3 light_on(vec3 normal) {
    if (!has_environment()) return ambient(normal, 1.3);
    vec3 n = normal;
    vec3 sum = frame.light.harmonics[0].rgb + frame.light.harmonics[1].rgb * n.x + frame.light.harmonics[2].rgb * n.y + frame.light.harmonics[3].rgb * n.z
        + frame.light.harmonics[4].rgb * (n.x * n.y) + frame.light.harmonics[5].rgb * (n.y * n.z) + frame.light.harmonics[6].rgb * (n.z * n.x)
        + frame.light.harmonics[7].rgb * (n.x * n.x - n.z * n.z) + frame.light.harmonics[8].rgb * (3 * n.y * n.y - 1);
    return max(sum, 0);
}

vec3 mean_light() {
    return has_environment() ? frame.light.harmonics[0].rgb : ambient(vec3(0), 1);
}

// What a surface mirrors. A metal is told by its contrast, so for one the plain sky gets a bright horizon, some clouds,
// and dark land in the distance.
vec3 light_from(vec3 direction, float roughness, float metallic) {
    if (has_environment()) return environment_in(direction, roughness);
    float blur = 0.05 + 1.25 * roughness * mix(1, roughness, metallic);
    vec3 light = ambient(direction, blur);
    if (metallic > 0) {
        float above = smoothstep(-blur, blur, direction.y), low = 1 - abs(direction.y);
        float clouds = sin(5 * direction.x + 2 * direction.y) * sin(4 * direction.z - 7 * direction.y + 1);
        float contrast = mix(1.1 - 0.9 * low, 0.5 + 1.5 * low * low + 0.45 * clouds, above);
        light *= mix(1, contrast, metallic * (1 - roughness));
    }
    return light;
}

#endif
