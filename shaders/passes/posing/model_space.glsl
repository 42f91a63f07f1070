// The second stage of a pose: from each bone's transform on its parent to its matrix in the model.
#ifndef MODEL_SPACE_GLSL
#define MODEL_SPACE_GLSL

#include "local.glsl"

Rows matrix_of(Transform local) {
    vec4 q = local.rotation;
    vec3 d = 2 * q.xyz;
    return Rows(
        vec4(vec3(1 - q.y * d.y - q.z * d.z, q.x * d.y - q.w * d.z, q.x * d.z + q.w * d.y) * local.scale, local.translation.x),
        vec4(vec3(q.x * d.y + q.w * d.z, 1 - q.x * d.x - q.z * d.z, q.y * d.z - q.w * d.x) * local.scale, local.translation.y),
        vec4(vec3(q.x * d.z - q.w * d.y, q.y * d.z + q.w * d.x, 1 - q.x * d.x - q.y * d.y) * local.scale, local.translation.z)
    );
}

#endif
