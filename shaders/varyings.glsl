// What the vertex shader hands to the fragment shader. DIRECTION is `out` or `in`.
//
// Variants: SIMPLE materials have only colour textures, on the first UV set. DEPTH is for depth-only
// targets, with CUTOUT if alpha matters. SHELL is for fur. COLOR_ONLY leaves out what other outputs need.
//
// With MSAA, a pixel's centre may lie far outside a tiny triangle, and surface.glsl reins in what is extrapolated.
// `centroid` would make pictures vary with the order of draws on lavapipe, which picks it after the depth test.

const uint ALPHA_OPAQUE = 0;
const uint ALPHA_CUTOUT = 1;
const uint ALPHA_BLENDED = 2;
// How the pipeline treats a part's alpha. With SHELL, blended parts are drawn among the fur if this is ALPHA_BLENDED.
layout(constant_id = 100) const uint ALPHA = ALPHA_OPAQUE;

#if !defined(DEPTH) || defined(CUTOUT)
#define HAS_SURFACE
layout(location = 0) DIRECTION vec4 color;
// And the part.
layout(location = 1) flat DIRECTION uvec3 material_and_flags;
#ifdef SIMPLE
layout(location = 2) DIRECTION vec2 uvs;
#else
layout(location = 2) DIRECTION vec4 uvs;
#endif
#endif

#ifndef DEPTH
layout(location = 3) DIRECTION vec3 position;
layout(location = 4) DIRECTION vec3 normal;
#if defined(SHELL)
layout(location = 5) DIRECTION vec3 rest_position;
layout(location = 6) DIRECTION vec3 rest_normal;
// The top and the thickness of the slab that the shell stands for, as shares of the hair's length. Both are zero
// for a blended part that is drawn among the fur.
layout(location = 7) flat DIRECTION vec2 slab;
layout(location = 8) DIRECTION vec2 pixels_to_next;
#endif
#ifndef SIMPLE
layout(location = 11) DIRECTION vec4 tangent;
#endif
#endif

#ifndef COLOR_ONLY
layout(location = 9) flat DIRECTION uint character;
layout(location = 10) DIRECTION vec3 previous_position;
#endif

layout(push_constant) uniform Draw {
    uint view;
} draw;
