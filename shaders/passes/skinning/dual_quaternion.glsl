// Blends joints so that a twisted limb keeps its volume. src/animation/dual_quaternion.rs does the same.
#ifndef DUAL_QUATERNION_GLSL
#define DUAL_QUATERNION_GLSL

#include "../../records/frame.glsl"

struct DualSum {
    vec4 real;
    vec4 dual;
    // The position, with the scale that comes before the rigid motion.
    vec3 stretched;
};

vec4 longer(vec4 best, vec4 other) {
    return dot(other, other) > dot(best, best) ? other : best;
}

vec4 rotation_in(mat3 matrix) {
    float side = determinant(matrix) < 0 ? -1 : 1;
    for (uint axis = 0; axis < 3; axis++) matrix[axis] *= side * inversesqrt(max(dot(matrix[axis], matrix[axis]), 1e-37));
    vec3 x = matrix[0], y = matrix[1], z = matrix[2];
    vec4 best = vec4(y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z);
    best = longer(best, vec4(1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y));
    best = longer(best, vec4(x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z));
    return normalize(longer(best, vec4(z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x)));
}

vec3 rotated_by(vec4 q, vec3 vector) {
    return vector + 2 * cross(q.xyz, cross(q.xyz, vector) + q.w * vector);
}

void add_joint(inout DualSum sum, Rows joint, float weight, vec3 position) {
    vec3 shift = vec3(joint.x.w, joint.y.w, joint.z.w), turned = transform_vector(joint, position);
    vec4 q = rotation_in(transpose(mat3(joint.x.xyz, joint.y.xyz, joint.z.xyz)));
    sum.stretched += rotated_by(vec4(-q.xyz, q.w), turned) * weight;
    q *= dot(sum.real, q) < 0 ? -weight : weight;
    sum.real += q;
    sum.dual += vec4(q.w * shift + cross(shift, q.xyz), -dot(shift, q.xyz));
}

vec3 position_of(DualSum sum) {
    float scale = inversesqrt(max(dot(sum.real, sum.real), 1e-37));
    vec4 real = sum.real * scale, dual = sum.dual * scale;
    return rotated_by(real, sum.stretched) + real.w * dual.xyz - dual.w * real.xyz + cross(real.xyz, dual.xyz);
}

#endif
