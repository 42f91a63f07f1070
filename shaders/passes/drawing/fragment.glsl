// Hands a surface to the shader that included throng.glsl.
#ifndef FRAGMENT_GLSL
#define FRAGMENT_GLSL

#include "../../material/evaluate.glsl"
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
    uint view;
};

void draw_fragment(Fragment fragment);

// Whose a point is, and where it was in the frame before.
struct Origin {
    uint character;
    vec3 previous_position;
};

void finish(SurfaceInput point, MaterialOutput material, Origin origin) {
    bool is_unlit = (point.flags & PART_UNLIT) != 0 || frame.debug_view != DEBUG_OFF;
    if (frame.debug_view != DEBUG_OFF) {
        float facing = abs(dot(material.surface.smooth_normal, to_viewer(point.position, draw.view)));
        material.surface.albedo = point.color.rgb * (0.3 + 0.7 * facing);
    }
    Fragment fragment = Fragment(material.surface, material.toon, material.alpha, is_unlit, vec2(0), 0, 0, draw.view);
    if (HAS_OUTPUTS) {
        fragment.character = origin.character;
        fragment.part = Parts(record(point.part)).at[0].number;
        fragment.motion = motion_between(point.position, origin.previous_position, draw.view);
    }
    draw_fragment(fragment);
}

#endif
