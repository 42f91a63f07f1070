// The fragments of a part that the hardware rasterised.
#include "work.glsl"

#define DIRECTION in
#include "varyings.glsl"
#include "surface.glsl"

void find_part_fragment() {
    bool is_kept = ALPHA != ALPHA_CUTOUT || is_kept_by_cutoff();
#ifndef DEPTH
    // Every texture is read before any discard, which would break the neighbours' derivatives.
    vec4 base = base_color();
    Surface surface = read_surface(base.rgb);
    Toon toon = read_toon();
    if (ALPHA == ALPHA_BLENDED) is_kept = is_front() || (material_and_flags.y & PART_DOUBLE_SIDED) != 0;
#endif
    if (!is_kept) discard;
#ifndef DEPTH
    finish(surface, toon, ALPHA == ALPHA_BLENDED ? min(base.a, 1) : 1);
#endif
}
