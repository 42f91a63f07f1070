// Cel shading, by the lighting equations of VRM's MToon.
#ifndef TOON_GLSL
#define TOON_GLSL

#include "../lighting.glsl"

struct Toon {
    // The albedo of the side that is away from the light.
    vec3 shade_color;
    float shift;
    // Negative unless the material is cel-shaded.
    float sharpness;
};

const Toon NOT_TOON = Toon(vec3(0), 0, -1);
// MToon's default for how far ambient light is made the same from every side.
const float TOON_AMBIENT_EVENNESS = 0.9;

// From 0 on the shaded side to 1 on the lit one.
float toon_lit(Toon toon, vec3 normal, vec3 to_light) {
    return clamp((dot(normal, to_light) + toon.shift) / max(2 - 2 * toon.sharpness, 1e-4) + 0.5, 0, 1);
}

vec3 shade_toon(Surface surface, Toon toon, uint view) {
    float lit = toon_lit(toon, surface.normal, frame.light.to_sun);
    if (frame.light.cascade_count != 0 && lit > 0) lit *= sunlight(surface.position, surface.smooth_normal, view);
    vec3 sum = mix(toon.shade_color, surface.albedo, lit) * frame.light.sun_color, to_light;
    for (uint index = 0; index < frame.local_light_count; index++) {
        vec3 light = lamplight(index, surface.position, view, to_light);
        sum += mix(toon.shade_color, surface.albedo, toon_lit(toon, surface.normal, to_light)) * light;
    }
    vec3 around = mix(light_on(surface.normal), mean_light(), TOON_AMBIENT_EVENNESS);
    return sum + surface.albedo * around * surface.occlusion + surface.emissive;
}

#endif
