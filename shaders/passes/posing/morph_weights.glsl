// What changes the weights of morphs after the playbacks have been blended.
#ifndef MORPH_WEIGHTS_GLSL
#define MORPH_WEIGHTS_GLSL

#include "local.glsl"

// The look's own weight wins over the clips', and a binary morph is all or nothing.
float modified_morph_weight(Playing playing, uint index, MorphName morph, float local) {
    float set = playing.morph_weights == NOWHERE ? UNSET_WEIGHT : Floats(record(playing.morph_weights)).at[index];
    float weight = set == UNSET_WEIGHT ? local : set;
    return morph.is_binary != 0 ? float(weight > 0.5) : weight;
}

#endif
