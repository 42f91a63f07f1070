// Hands a surface to the shader that included throng.glsl.
#ifndef FRAGMENT_GLSL
#define FRAGMENT_GLSL

#include "../../material/evaluate.glsl"
#include "../../material/debug.glsl"
#include "variant.glsl"

// docs/shaders.md describes it.
struct Fragment {
    Surface surface;
    Toon toon;
    float alpha;
    bool is_unlit;
    vec2 motion;
    uint character;
    uint part;
    uint material;
    uint user_data;
    vec2 uv;
    vec2 second_uv;
    vec4 tangent;
    uint view;
};

void draw_fragment(Fragment fragment);

void finish(SurfaceInput point, MaterialOutput material, vec3 previous_position) {
    uint view = drawn_view();
    vec4 tangent = (point.flags & PART_TANGENTS) != 0 ? vec4(unit(point.tangent.xyz), sign(point.tangent.w)) : vec4(0);
    Fragment fragment = Fragment(
        material.surface, material.toon, material.alpha, (point.flags & PART_UNLIT) != 0, vec2(0),
        point.character, Parts(record(point.part)).at[0].number, material_of(point).at[0].id, 0, point.uvs.xy, point.uvs.zw, tangent, view
    );
    if (frame.effect_rows != 0) {
        Effects effects = effects_of(point.character);
        vec3 added = unpack_roots(effects.added_color, 10) * MAX_ADDED_COLOR;
        if (fragment.is_unlit) fragment.surface.albedo += added; else fragment.surface.emissive += added;
        fragment.user_data = effects.user_data;
    }
    if (frame.debug_view != DEBUG_OFF) {
        vec3 own = point.color.rgb;
        if (frame.debug_view == DEBUG_REGION) own = distinct_color(dot(round(region_shares(point)), vec4(0, 2, 4, 6)));
        fragment.surface.albedo = own * (0.3 + 0.7 * abs(dot(material.surface.smooth_normal, to_viewer(point.position, view))));
        fragment.is_unlit = true;
    }
    if (HAS_OUTPUTS) fragment.motion = motion_between(point.position, previous_position, view);
    draw_fragment(fragment);
}

#endif
