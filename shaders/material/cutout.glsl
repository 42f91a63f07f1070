// Reads a cut-out texture's alpha so that as much passes the cutoff from far away as from close up.
#ifndef CUTOUT_GLSL
#define CUTOUT_GLSL

#include "textures.glsl"

// Below this size a mipmap has too few texels to stand for a share of the image.
const float SMALLEST_CUTOUT_MIPMAP = 32;

// For a sample that is this many texels across. A mean of them would be on one side of the cutoff everywhere, so this
// reads a single texel of a mipmap, which is solid as often as those that it stands for.
float cutout_alpha(TextureUse use, vec2 uv, float texels_across) {
    vec2 size = size_of(use.size_and_set);
    float coarsest = (use.size_and_set & TEXTURE_KEEPS_COVERAGE) != 0 ? min(size.x, size.y) / SMALLEST_CUTOUT_MIPMAP : 1;
    float level = floor(log2(max(min(texels_across, coarsest), 1)));
    vec2 level_size = floor(size * exp2(-level));
    if (level > 0) uv = (floor(uv * level_size) + 0.5) / level_size;
    return textureLod(TEXTURE(use.index), uv, level).a;
}

#endif
