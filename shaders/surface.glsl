// Reads the material at a fragment. Include it after varyings.glsl.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL

#include "cutout.glsl"
#include "fur.glsl"
#include "toon.glsl"

Materials material() {
    return Materials(record(material_and_flags.x));
}

bool has_texture(uint slot) {
    return material().at[0].textures[slot].index != NONE;
}

#ifdef SIMPLE
vec2 texture_uv(uint slot) {
    return uvs;
}
#else
vec2 texture_uv(uint slot) {
    return placed_uv(material().at[0].textures[slot], uvs);
}

#ifdef RESOLVE
// The level that four anisotropic taps would use. On something this small, one tap is as good.
vec4 tap(uint index, vec2 size, vec2 uv, mat2 slopes) {
    vec2 x = slopes[0] * size, y = slopes[1] * size;
    float squared = max(min(dot(x, x), dot(y, y)), max(dot(x, x), dot(y, y)) / 16);
    return textureLod(textures[nonuniformEXT(index)], uv, 0.5 * log2(max(squared, 1e-10)));
}

vec4 read(TextureUse use) {
    return tap(use.index, size_of(use.size_and_set), placed_uv(use, uvs), mat2(use.axes) * uv_slopes);
}
#else
vec4 read(TextureUse use) {
    return texture(textures[nonuniformEXT(use.index)], placed_uv(use, uvs));
}
#endif

Furs fur_record() {
    return Furs(record(Parts(record(material_and_flags.z)).at[0].fur));
}

float coat_growth() {
    TextureUse map = fur_record().at[0].distribution;
    return map.index == NONE ? 1 : fur_growth(read(map).r, fur_record().at[0].spread);
}
#endif

// White if the slot is empty. A triangle has one material, so the branch does not split a quad.
vec4 texture_value(uint slot) {
    uint index = material().at[0].textures[slot].index;
    if (index == NONE) return vec4(1);
#ifdef RESOLVE
    vec2 uv = uvs.xy;
    mat2 slopes = uv_slopes;
    if (!is_simple) {
        uv = texture_uv(slot);
        slopes = mat2(material().at[0].textures[slot].axes) * slopes;
    }
    return tap(index, size_of(material().at[0].textures[slot].size_and_set), uv, slopes);
#else
    return texture(textures[nonuniformEXT(index)], texture_uv(slot));
#endif
}

// The colour of the vertices, the material and the dye.
vec4 untextured_color() {
#ifdef RESOLVE
    return color;
#else
    // A steep colour may have been extrapolated.
    return mix(max(color, 0), clamp(color, 0, 1), greaterThan(fwidth(color), vec4(0.25)));
#endif
}

vec4 base_color() {
    return untextured_color() * texture_value(TEXTURE_BASE_COLOR);
}

#ifndef RESOLVE
bool is_kept_by_cutoff() {
    TextureUse use = material().at[0].textures[TEXTURE_BASE_COLOR];
    float alpha = untextured_color().a;
    vec2 uv = texture_uv(TEXTURE_BASE_COLOR), size = size_of(use.size_and_set);
    vec2 x = dFdx(uv) * size, y = dFdy(uv) * size;
    if (use.index != NONE) {
        float texels_across = abs(x.x * y.y - x.y * y.x) * inversesqrt(max(max(dot(x, x), dot(y, y)), 1e-20));
        alpha *= cutout_alpha(use, uv, texels_across);
    }
    return alpha >= material().at[0].cutoff;
}
#endif

#ifndef DEPTH
// Blended parts share one stream whatever their winding, so theirs is corrected here.
bool is_front() {
#if defined(RESOLVE)
    return front_facing;
#else
    return gl_FrontFacing != (ALPHA == ALPHA_BLENDED && material_and_flags.y >= MIRRORED);
#endif
}

#ifndef SIMPLE
// Under many shells the skin is as dark as the roots. As they go, it takes on the coat's mean colour.
void add_undercoat(inout Surface surface) {
    Furs fur = fur_record();
    float coat = smoothstep(0, 0.3, coat_growth());
    vec3 hair = mix(fur.at[0].root_color * ROOT_OCCLUSION, fur.at[0].mean_color, flattening(shells_of(material_and_flags.y)));
    surface.albedo = mix(surface.albedo, hair * ((fur.at[0].flags & FUR_USES_SURFACE) != 0 ? surface.albedo : vec3(1)), coat);
    surface.normal = unit(mix(surface.normal, surface.smooth_normal, coat));
    surface.metallic *= 1 - coat;
    surface.roughness = mix(surface.roughness, FUR_ROUGHNESS, coat);
    surface.emissive *= 1 - coat;
    surface.fuzz = coat;
}
#endif

#if !defined(SIMPLE) && !defined(RESOLVE)
vec3 mapped_normal(vec3 smooth_normal) {
    vec3 along = tangent.xyz;
    vec3 across = cross(smooth_normal, along) * tangent.w;
    if ((material_and_flags.y & PART_TANGENTS) == 0) {
        // The mesh has no tangents for this map, so they come from how the coordinates change across the screen.
        vec2 uv = texture_uv(TEXTURE_NORMAL);
        vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
        float side = uv_x.x * uv_y.y < uv_x.y * uv_y.x ? -1 : 1;
        along = (dFdx(position) * uv_y.y - dFdy(position) * uv_x.y) * side;
        vec3 up = (dFdx(position) * uv_y.x - dFdy(position) * uv_x.x) * side;
        along = unit(along - smooth_normal * dot(smooth_normal, along));
        across = cross(smooth_normal, along);
        if (dot(across, up) < 0) across = -across;
    }
    vec3 mapped = texture_value(TEXTURE_NORMAL).xyz * 2 - 1;
    return unit((along * mapped.x + across * mapped.y) * material().at[0].normal_scale + smooth_normal * mapped.z);
}
#endif

Surface read_surface(vec3 albedo) {
    Materials row = material();
    vec3 outward = unit(normal);
    float side = is_front() ? 1 : -1;
#ifndef RESOLVE
    vec3 facet = cross(dFdx(position), dFdy(position));
    // No mean of unit normals is longer than one, so a longer one was extrapolated.
    if ((material_and_flags.y & PART_FLAT) != 0 || dot(normal, normal) > 1.1) {
        outward = unit(dot(facet, to_viewer(position, draw.view)) < 0 ? -facet : facet) * side;
    }
#endif
    Surface surface = Surface(
        position, outward * side, outward * side, albedo, row.at[0].metallic, row.at[0].roughness, 1, row.at[0].emissive, 0
    );
#ifndef SIMPLE
#ifdef RESOLVE
    if (!is_simple)
#else
    if (has_texture(TEXTURE_NORMAL)) surface.normal = mapped_normal(outward) * side;
#endif
    {
        vec4 metallic_roughness = texture_value(TEXTURE_METALLIC_ROUGHNESS);
        surface.metallic *= metallic_roughness.b;
        surface.roughness *= metallic_roughness.g;
        surface.occlusion = mix(1, texture_value(TEXTURE_OCCLUSION).r, row.at[0].occlusion_strength);
        surface.emissive *= texture_value(TEXTURE_EMISSIVE).rgb;
    }
    if ((material_and_flags.y & PART_FUR) != 0) add_undercoat(surface);
#endif
    return surface;
}

// Fur is lit as fur, and so is the skin under it.
Toon read_toon() {
    Materials row = material();
    if (row.at[0].toon_sharpness < 0 || (material_and_flags.y & PART_FUR) != 0) return NOT_TOON;
    // Whatever dyes the lit side dyes the shaded one.
    vec3 base = row.at[0].base_color.rgb, part = Parts(record(material_and_flags.z)).at[0].color.rgb;
    vec3 dye = mix(part, untextured_color().rgb / max(base, 1e-3), greaterThan(base, vec3(1e-3)));
    return Toon(row.at[0].shade_color.rgb * texture_value(TEXTURE_SHADE).rgb * dye, row.at[0].toon_shift, row.at[0].toon_sharpness);
}

// Hands the fragment to the shader that included throng.glsl.
void finish(Surface surface, Toon toon, float alpha) {
    bool is_unlit = (material_and_flags.y & PART_UNLIT) != 0 || frame.debug_view != DEBUG_OFF;
    if (frame.debug_view != DEBUG_OFF) {
        surface.albedo = color.rgb * (0.3 + 0.7 * abs(dot(surface.smooth_normal, to_viewer(surface.position, draw.view))));
    }
    Fragment fragment = Fragment(surface, toon, alpha, is_unlit, vec2(0), 0, 0, draw.view);
#ifndef COLOR_ONLY
    fragment.character = character;
    fragment.part = Parts(record(material_and_flags.z)).at[0].number;
    if ((frame.views[draw.view].flags & VIEW_HAS_MOTION) != 0) {
        vec3 now = transform_point(frame.views[draw.view].steady, position);
        vec3 before = transform_point(frame.views[draw.view].previous, previous_position);
        // What was behind the eye came from far outside the picture.
        fragment.motion = clamp(before.xy / max(before.z, 1e-20) - now.xy / now.z, -2, 2);
    }
#endif
    draw_fragment(fragment);
}
#endif

#endif
