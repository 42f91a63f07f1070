// The fragments of a part that the hardware rasterised.
#include "work.glsl"

#define DIRECTION in
#include "varyings.glsl"
#include "surface.glsl"

void find_fragment() {
    vec4 base = base_color();
#ifndef DEPTH
    // Every texture is read before any discard, which would break the neighbours' derivatives.
    Surface surface = read_surface(base.rgb);
#endif
    if (ALPHA == ALPHA_CUTOUT && base.a < material().at[0].cutoff) discard;
#ifndef DEPTH
    if (ALPHA == ALPHA_BLENDED && !is_front() && (material_and_flags.y & PART_DOUBLE_SIDED) == 0) discard;
    finish(surface, ALPHA == ALPHA_BLENDED ? min(base.a, 1) : 1);
#endif
}
