// What the vertex shader hands to the fragment shader. DIRECTION is `out` or `in`.
//
// Variants: SIMPLE materials have at most a base colour texture, on the first UV set. DEPTH is for depth-only
// targets. CUTOUT and BLENDED say what alpha does.

#if !defined(DEPTH) || defined(CUTOUT)
#define HAS_SURFACE
layout(location = 0) DIRECTION vec4 color;
layout(location = 1) flat DIRECTION uvec2 material_and_flags;
#ifdef SIMPLE
layout(location = 2) DIRECTION vec2 uvs;
#else
layout(location = 2) DIRECTION vec4 uvs;
#endif
#endif

#ifndef DEPTH
layout(location = 3) DIRECTION vec3 position;
layout(location = 4) DIRECTION vec3 normal;
#ifndef SIMPLE
layout(location = 5) DIRECTION vec4 tangent;
#endif
#endif

layout(push_constant) uniform Draw {
    uint view;
} draw;
