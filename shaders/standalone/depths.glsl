// Reads the depth buffer, for ambient occlusion.
#ifndef DEPTHS_GLSL
#define DEPTHS_GLSL

#ifdef MULTISAMPLED
layout(set = 0, binding = 0) uniform sampler2DMS depths;
#else
layout(set = 0, binding = 0) uniform sampler2D depths;
#endif

// Lengths are in radii of the occlusion.
layout(push_constant) uniform Constants {
    vec2 size;
    // The pixels that something one radius long spans, from one radius away.
    float focal_length;
    float near;
    // There is none from this far on, and it fades from a third of the way.
    float range;
    float strength;
} pass;

float distance_at(ivec2 pixel) {
    return pass.near / max(texelFetch(depths, clamp(pixel, ivec2(0), ivec2(pass.size) - 1), 0).r, 1e-4 * pass.near);
}

#endif
