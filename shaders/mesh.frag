// Shades a part.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#include "work.glsl"

#define DIRECTION in
#include "varyings.glsl"
#include "surface.glsl"

#ifndef DEPTH
layout(location = 0) out vec4 target;
#endif

void main() {
    vec4 base = base_color();
#ifndef DEPTH
    // Every texture is read before any discard, which would break the neighbours' derivatives.
    Surface surface = read_surface(base.rgb);
#endif
#ifdef CUTOUT
    if (base.a < material().at[0].cutoff) discard;
#endif
#ifdef BLENDED
    if (!is_front() && (material_and_flags.y & PART_DOUBLE_SIDED) == 0) discard;
#else
    base.a = 1;
#endif
#ifndef DEPTH
    target = vec4(developed(fogged(lit(surface), position), draw.view), min(base.a, 1));
#endif
}
