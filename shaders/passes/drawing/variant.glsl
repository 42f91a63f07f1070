// What a module of the draws may leave out. Each is a constant, so the compiler drops the code and the varyings.
#ifndef VARIANT_GLSL
#define VARIANT_GLSL

#extension GL_EXT_multiview : require
#include "../../records/frame.glsl"

// No part has PART_MAPPED or PART_FUR.
#ifndef IS_SIMPLE
#define IS_SIMPLE false
#endif
// False for a target with only depth.
#ifndef SHADES
#define SHADES true
#endif
// False if that target has nothing cut out either.
#ifndef READS_MATERIAL
#define READS_MATERIAL true
#endif
// Motion vectors, normals and ids.
#ifndef HAS_OUTPUTS
#define HAS_OUTPUTS true
#endif

#ifndef IS_HOSTED
#define IS_HOSTED true
#endif

// How the pipeline treats a part's alpha. The fur modules draw blended parts too if this is ALPHA_BLENDED, and dither
// the hairs if it is ALPHA_CUTOUT.
layout(constant_id = ALPHA_ID) const uint ALPHA = ALPHA_OPAQUE;

// What the resolve modules draw. With ALPHA_BLENDED they read the blended layer.
layout(constant_id = CELL_KIND_ID) const uint CELL_KIND = TRIANGLE_CELLS;

layout(push_constant) uniform Draw {
    uint view;
} draw;

// Without it, the pipeline takes gl_ViewIndex out of the module, which then needs no device feature.
layout(constant_id = IS_STEREO_ID) const bool IS_STEREO = false;

uint drawn_view() {
    return draw.view + (IS_STEREO ? gl_ViewIndex : 0);
}

// Counted from the corner of the viewport.
#define DRAWN_PIXEL (ivec2(gl_FragCoord.xy) - frame.views[drawn_view()].origin)

#endif
