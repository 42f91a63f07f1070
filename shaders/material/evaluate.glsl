// The one function that turns a material into a surface, for every way of drawing.
#ifndef EVALUATE_GLSL
#define EVALUATE_GLSL

#include "fur.glsl"
#include "paint.glsl"
#include "toon.glsl"

// How much shorter eight bits may leave a unit normal.
const float ROUNDING_OF_NORMALS = 0.007;

struct MaterialOutput {
    Surface surface;
    Toon toon;
    float alpha;
    // Its alpha is under the material's cutoff.
    bool is_cut_out;
};

Furs fur_of(SurfaceInput point) {
    return Furs(record(Parts(record(point.part)).at[0].fur));
}

// The share of the full length that hair grows to.
float coat_growth(SurfaceInput point) {
    TextureUse map = fur_of(point).at[0].distribution;
    return map.index == NONE ? 1 : fur_growth(read_texture(point, map).r, fur_of(point).at[0].spread);
}

// Under many shells the skin is as dark as the roots. As they go, it takes on the coat's mean colour.
void add_undercoat(SurfaceInput point, inout Surface surface) {
    Furs fur = fur_of(point);
    float coat = smoothstep(0, 0.3, coat_growth(point));
    vec3 hair = mix(fur.at[0].root_color * ROOT_OCCLUSION, fur.at[0].mean_color, flattening(shells_of(point.flags)));
    surface.albedo = mix(surface.albedo, hair * ((fur.at[0].flags & FUR_USES_SURFACE) != 0 ? surface.albedo : vec3(1)), coat);
    surface.normal = unit(mix(surface.normal, surface.smooth_normal, coat));
    surface.metallic *= 1 - coat;
    surface.roughness = mix(surface.roughness, FUR_ROUGHNESS, coat);
    surface.emissive *= 1 - coat;
    surface.fuzz = coat;
}

void add_normal_map(SurfaceInput point, inout Surface surface) {
    Coordinates place = coordinates_of(point, TEXTURE_NORMAL);
    vec3 along = point.tangent.xyz;
    vec3 across = cross(point.normal, along) * point.tangent.w;
    if ((point.flags & PART_TANGENTS) == 0) {
        // The mesh has no tangents for this map, so they come from how the coordinates change across the screen.
        mat2 uv = place.gradients;
        float side = determinant(uv) < 0 ? -1 : 1;
        along = point.position_gradients * vec2(uv[1].y, -uv[0].y) * side;
        vec3 up = point.position_gradients * vec2(uv[1].x, -uv[0].x) * side;
        along = unit(along - point.normal * dot(point.normal, along));
        across = cross(point.normal, along);
        if (dot(across, up) < 0) across = -across;
    }
    TextureUse use = material_of(point).at[0].textures[TEXTURE_NORMAL];
    vec3 mapped = read_texture(point, use.index, use.size_and_set, place).xyz * 2 - 1;
    // A map with two channels reads as having no blue.
    if (mapped.z == -1) mapped.z = sqrt(max(1 - dot(mapped.xy, mapped.xy), 0));
    float scale = material_of(point).at[0].normal_scale;
    surface.normal = unit((along * mapped.x + across * mapped.y) * scale + point.normal * mapped.z) * (point.is_front ? 1 : -1);

    // Bumps too small to see scatter light as roughness does, and leave a mipmap's mean normal short. After Toksvig,
    // "Mipmapping Normal Maps" (2005).
    mat2 steps = texel_steps(place, use.size_and_set);
    float shortening = max(inversesqrt(max(dot(mapped, mapped), 0.01)) - 1 - ROUNDING_OF_NORMALS, 0);
    float variance = shortening * scale * scale * clamp(abs(determinant(steps)) - 1, 0, 1);
    float alpha = surface.roughness * surface.roughness;
    surface.roughness = sqrt(sqrt(min(alpha * alpha + 2 * variance, 1)));
}

bool is_cut_out(SurfaceInput point) {
    TextureUse use = material_of(point).at[0].textures[TEXTURE_BASE_COLOR];
    float alpha = point.color.a;
    if (use.index != NONE) {
        Coordinates place = coordinates_of(point, TEXTURE_BASE_COLOR);
        mat2 steps = texel_steps(place, use.size_and_set);
        float longest_squared = max(max(dot(steps[0], steps[0]), dot(steps[1], steps[1])), 1e-20);
        alpha *= cutout_alpha(use, place.uv, abs(determinant(steps)) * inversesqrt(longest_squared));
    }
    return alpha < material_of(point).at[0].cutoff;
}

// Whatever dyes the lit side dyes the shaded one.
Toon toon_of(SurfaceInput point, vec4 team) {
    Materials material = material_of(point);
    vec3 base = material.at[0].base_color.rgb, part = Parts(record(point.part)).at[0].color.rgb;
    vec3 dye = mix(part, point.color.rgb / max(base, 1e-3), greaterThan(base, vec3(1e-3)));
    vec3 shade = material.at[0].shade_color.rgb * read_slot(point, TEXTURE_SHADE).rgb * dye;
    return Toon(recolored(shade, team), material.at[0].toon_shift, material.at[0].toon_sharpness);
}

// A caller pays only for the fields that it uses. Call it before any discard, which would break derivatives.
MaterialOutput evaluate_material(SurfaceInput point) {
    Materials material = material_of(point);
    if ((point.flags & PART_OUTFIT) != 0) point.color.rgb *= outfit_color(point);
    vec4 base = point.color * read_slot(point, TEXTURE_BASE_COLOR), team = vec4(0);
    if (frame.effect_rows != 0) {
        team = team_color(point);
        base.rgb = recolored(base.rgb, team);
    }
    float side = point.is_front ? 1 : -1;
    Surface surface = Surface(
        point.position, point.normal * side, point.normal * side, base.rgb,
        material.at[0].metallic, material.at[0].roughness, 1, material.at[0].emissive, 0
    );
    if ((point.flags & PART_MAPPED) != 0) {
        vec4 metallic_roughness = read_slot(point, TEXTURE_METALLIC_ROUGHNESS);
        surface.metallic *= metallic_roughness.b;
        surface.roughness *= metallic_roughness.g;
        surface.occlusion = mix(1, read_slot(point, TEXTURE_OCCLUSION).r, material.at[0].occlusion_strength);
        surface.emissive *= read_slot(point, TEXTURE_EMISSIVE).rgb;
        if (material.at[0].textures[TEXTURE_NORMAL].index != NONE) add_normal_map(point, surface);
    }
    if ((point.flags & PART_FUR) != 0) add_undercoat(point, surface);
    Toon toon = NOT_TOON;
    // Fur is lit as fur, and so is the skin under it.
    if (material.at[0].toon_sharpness >= 0 && (point.flags & PART_FUR) == 0) toon = toon_of(point, team);
    return MaterialOutput(surface, toon, min(base.a, 1), (point.flags & PART_CUTOUT) != 0 && is_cut_out(point));
}

#endif
