// What a fragment shader for the crowd includes. docs/shaders.md is its manual.
//
// The shader defines `draw_fragment`, and is compiled with each of THRONG_MESH, THRONG_RESOLVE and THRONG_FUR defined.
#ifndef THRONG_GLSL
#define THRONG_GLSL

#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_control_flow_attributes : require
#include "passes/drawing/fragment.glsl"

vec3 world_position(Fragment fragment) {
    return fragment.surface.position + frame.views[fragment.view].eye;
}

// With the frame's lighting, fog and exposure, as the target stores it.
vec4 final_color(Fragment fragment) {
    Shading shading = Shading(fragment.surface.albedo, vec3(0));
    if (!fragment.is_unlit) {
        if (fragment.toon.sharpness >= 0) shading.direct = shade_toon(fragment.surface, fragment.toon, fragment.view);
        else shading = shading_of(fragment.surface, fragment.view, 1);
    }
    vec4 stored = stored_color(shading, fragment.surface.position, fragment.view);
    return ALPHA == ALPHA_BLENDED ? vec4(stored.rgb, fragment.alpha) : stored;
}

// The rest is not for the including shader.

#if defined(THRONG_RESOLVE)
#include "passes/drawing/resolve.glsl"
#define MODULE_KIND 1
#define DRAW_MODULE_FRAGMENT draw_cell_fragment
#elif defined(THRONG_FUR)
#include "passes/drawing/shell.glsl"
#define MODULE_KIND 2
#define DRAW_MODULE_FRAGMENT draw_fur_fragment
#else
#include "passes/drawing/mesh.glsl"
#define MODULE_KIND 0
#define DRAW_MODULE_FRAGMENT draw_part_fragment
#endif

// `Shader::from_spirv` reads this default to tell a stale or misplaced module. Using it keeps it in the SPIR-V.
// The build defines THRONG_INTERFACE in `Shader::includes`, as a hash of this file and all that it includes.
layout(constant_id = MODULE_ID) const uint MODULE = 4 * THRONG_INTERFACE + MODULE_KIND;

void main() {
    if (MODULE != 0) DRAW_MODULE_FRAGMENT();
}

#endif
