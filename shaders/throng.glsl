// What a fragment shader for the crowd includes. docs/shaders.md is its manual.
//
// The shader defines `draw_fragment`, and is compiled with each of THRONG_MESH, THRONG_RESOLVE and THRONG_FUR defined.
#ifndef THRONG_GLSL
#define THRONG_GLSL

#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
#include "toon.glsl"

struct Fragment {
    Surface surface;
    Toon toon;
    // One, except in the blended phase.
    float alpha;
    // Its albedo is to be shown as it is.
    bool is_unlit;
    // Where it was in the frame before, less where it is, in shares of the viewport.
    vec2 motion;
    // The character's index in the crowd, and the part's in its look.
    uint character;
    uint part;
    uint view;
};

void draw_fragment(Fragment fragment);

vec3 world_position(Fragment fragment) {
    return fragment.surface.position + frame.views[fragment.view].eye;
}

// With the frame's lighting, fog and exposure, as the target stores it.
vec4 final_color(Fragment fragment) {
    vec3 light = fragment.surface.albedo;
    if (!fragment.is_unlit) {
        if (fragment.toon.sharpness >= 0) light = shade_toon(fragment.surface, fragment.toon, fragment.view);
        else light = shade(fragment.surface, fragment.view);
    }
    return vec4(developed(fogged(light, fragment.surface.position), fragment.view), fragment.alpha);
}

// The rest is not for the including shader.

// It rises when a record that these files read changes, since SPIR-V made before then would misread it.
const uint INTERFACE = 2;

#if defined(THRONG_RESOLVE)
#define MODULE_KIND 1
#include "resolve.glsl"
#elif defined(THRONG_FUR)
#define MODULE_KIND 2
#define SHELL
#include "shell.glsl"
#else
#define MODULE_KIND 0
#include "mesh.glsl"
void find_fragment() {
    find_part_fragment();
}
#endif

// The host reads this default to tell a stale or misplaced module. Using it keeps it in the SPIR-V.
layout(constant_id = 101) const uint MODULE = 4 * INTERFACE + MODULE_KIND;

void main() {
    if (MODULE != 0) find_fragment();
}

#endif
