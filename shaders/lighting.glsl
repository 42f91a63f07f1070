// Sun, sky, lamps, shadows, fog and tone mapping. A host's own shaders can include this to match the crowd.
#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL

#include "light/ambient.glsl"
#include "light/shadows.glsl"
#include "records/packing.glsl"

struct Surface {
    // Measured from the view's eye, in world axes.
    vec3 position;
    vec3 normal;
    // Before the normal map.
    vec3 smooth_normal;
    vec3 albedo;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emissive;
    // From 0 to 1: the soft rim and sheen of fur.
    float fuzz;
};

vec3 to_viewer(vec3 position, uint view) {
    vec3 backward = frame.views[view].backward;
    return backward == vec3(0) ? unit(frame.views[view].viewpoint - position) : backward;
}

// The glTF metallic-roughness model: the share of a light that goes to the eye. A white matt surface that faces the
// light gives back about all of it.
vec3 reflected(Surface surface, vec3 sheen, vec3 to_eye, vec3 to_light) {
    vec3 halfway = unit(to_eye + to_light);
    float facing_eye = clamp(dot(surface.normal, to_eye), 1e-3, 1);
    float facing_light = max(dot(surface.normal, to_light), 0);
    float facing_half = max(dot(surface.normal, halfway), 0);
    float alpha = max(surface.roughness * surface.roughness, 0.004);
    float grazing = 1 - max(dot(to_eye, halfway), 0);
    grazing *= grazing * grazing * grazing * grazing;
    float spread = alpha / max(1 + facing_half * facing_half * (alpha * alpha - 1), alpha * alpha);
    float visibility = 0.5 / mix(2 * facing_light * facing_eye, facing_light + facing_eye, alpha);
    vec3 diffuse = surface.albedo * ((1 - surface.metallic) * 0.96 * (1 - grazing));
    vec3 specular = mix(mix(vec3(0.04), surface.albedo, surface.metallic), vec3(1), grazing) * (spread * spread * visibility);
    return (diffuse + specular) * facing_light + sheen * sqrt(facing_light);
}

// What reaches a position from a point or spot light, which falls off as in glTF's KHR_lights_punctual.
vec3 lamplight(uint index, vec3 position, uint view, out vec3 to_light) {
    LocalLight light = frame.local_lights[inside(index, MAX_LOCAL_LIGHTS)];
    vec3 way = light.position - frame.views[view].eye - position;
    float squared = max(dot(way, way), 1e-8), reach = min(squared * light.inverse_range_squared, 1);
    to_light = way * inversesqrt(squared);
    float cone = clamp(light.cone_offset - dot(to_light, light.direction) * light.cone_scale, 0, 1);
    return light.color * ((1 - reach * reach) * cone * cone / squared);
}

vec3 local_light(Surface surface, vec3 sheen, vec3 to_eye, uint view) {
    vec3 sum = vec3(0), to_light;
    for (uint index = 0; index < frame.local_light_count; index++) {
        vec3 light = lamplight(index, surface.position, view, to_light);
        if (light != vec3(0)) sum += reflected(surface, sheen, to_eye, to_light) * light;
    }
    return sum;
}

// What leaves a surface. Ambient occlusion dims only the second.
struct Shading {
    vec3 direct;
    vec3 indirect;
};

// `beyond` is the share of the sun that it gets if no cascade holds it.
Shading shading_of(Surface surface, uint view, float beyond) {
    vec3 to_eye = to_viewer(surface.position, view);
    float rim = 1 - clamp(dot(surface.normal, to_eye), 1e-3, 1);
    vec3 diffuse = surface.albedo * (1 - surface.metallic);
    vec3 reflectance = mix(vec3(0.04), surface.albedo, surface.metallic);
    vec3 sheen = mix(surface.albedo, sqrt(max(surface.albedo, 0)), 0.5) * (surface.fuzz * 0.5 * rim * rim);
    vec3 direct = reflected(surface, sheen, to_eye, frame.light.to_sun) * frame.light.sun_color;
    float sun = beyond;
    if (frame.light.cascade_count != 0 && dot(surface.normal, frame.light.to_sun) > 0) sun = sunlight(surface.position, surface.smooth_normal, view, beyond);
    direct *= sun;
    if (frame.local_light_count != 0) direct += local_light(surface, sheen, to_eye, view);

    vec3 sky_fresnel = mix(reflectance, max(vec3(1 - surface.roughness), reflectance), rim * rim * rim * rim * rim);
    vec3 indirect = (diffuse * (1 - sky_fresnel) + sheen) * light_on(surface.normal)
        + sky_fresnel * light_from(reflect(-to_eye, surface.normal), surface.roughness, surface.metallic);
    return Shading(direct + surface.emissive, indirect * surface.occlusion);
}

vec3 shade(Surface surface, uint view) {
    Shading shading = shading_of(surface, view, 1);
    return shading.direct + shading.indirect;
}

float clearness(vec3 position) {
    return frame.light.fog_density == 0 ? 1 : exp(-length(position) * frame.light.fog_density);
}

vec3 fogged(vec3 light, vec3 position) {
    return mix(frame.light.fog_color, light, clearness(position));
}

// Leaves colours alone up to a knee, then bends them toward white, keeping their hue.
vec3 tone_mapped(vec3 light) {
    const float KNEE = 0.7;
    float peak = max(light.r, max(light.g, light.b));
    if (peak <= KNEE) return light;
    float bent = 1 - (1 - KNEE) * (1 - KNEE) / (peak + 1 - 2 * KNEE);
    return mix(vec3(bent), light * (bent / peak), 1 / (1 + 0.2 * (peak - bent)));
}

vec3 encoded(vec3 light, uint view) {
    if ((frame.views[view].flags & VIEW_ENCODES_SRGB) == 0) return light;
    return mix(light * 12.92, 1.055 * pow(light, vec3(1 / 2.4)) - 0.055, greaterThan(light, vec3(0.0031308)));
}

// From scene light to what the target stores.
vec3 developed(vec3 light, uint view) {
    light *= frame.light.exposure;
    return encoded(frame.light.tone_maps != 0 ? tone_mapped(light) : light, view);
}

// The same for an opaque surface, with fog, and with the alpha that `Lighting::ambient_in_alpha` describes.
vec4 stored_color(Shading shading, vec3 position, uint view) {
    float clear = clearness(position), alpha = 1;
    vec3 light = mix(frame.light.fog_color, shading.direct + shading.indirect, clear);
    if (frame.light.writes_ambient_share != 0) alpha = clear * dot(shading.indirect, vec3(1)) / max(dot(light, vec3(1)), 1e-9);
    return vec4(developed(light, view), alpha);
}

#endif
