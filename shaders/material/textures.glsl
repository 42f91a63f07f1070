// The bindless array.
#ifndef TEXTURES_GLSL
#define TEXTURES_GLSL

#extension GL_EXT_nonuniform_qualifier : require
#include "../records/scene.glsl"

// They are apart because some devices allow few samplers.
layout(set = 0, binding = 0) uniform texture2D images[];
layout(set = 0, binding = 1) uniform sampler samplers[];
#define TEXTURE(INDEX) nonuniformEXT(sampler2D(images[nonuniformEXT((INDEX) >> SAMPLER_BITS)], samplers[nonuniformEXT((INDEX) % (1 << SAMPLER_BITS))]))

#endif
