// What a module of the draws may leave out. Each is a constant, so the compiler drops the code and the varyings.
#ifndef VARIANT_GLSL
#define VARIANT_GLSL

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

// How the pipeline treats a part's alpha. The fur modules draw blended parts too if this is ALPHA_BLENDED.
layout(constant_id = ALPHA_ID) const uint ALPHA = ALPHA_OPAQUE;

// What the resolve modules draw. With ALPHA_BLENDED they read the blended layer.
layout(constant_id = CELL_KIND_ID) const uint CELL_KIND = TRIANGLE_CELLS;

layout(push_constant) uniform Draw {
    uint view;
} draw;

#endif
