// Numbers that are packed into few bits. src/bake describes each layout.
#ifndef PACKING_GLSL
#define PACKING_GLSL

#include "frame.glsl"

// Like normalize, but zero stays zero.
vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-37));
}

// A vertex keeps the square roots of red, green and blue.
vec4 linear_color(vec4 stored) {
    return vec4(stored.rgb * stored.rgb, stored.a);
}

vec4 unpack_color(uint bits) {
    return linear_color(unpackUnorm4x8(bits));
}

bool shows_vertex_colors(uint flags) {
    return (flags & (PART_COLORED | PART_OUTFIT)) == PART_COLORED && frame.debug_view == DEBUG_OFF;
}

// Whether a point's `regions` may be read.
bool needs_regions(uint flags) {
    return (flags & PART_OUTFIT) != 0 || frame.effect_rows != 0 || frame.debug_view == DEBUG_REGION;
}

// In steps, as src/bake/fixed_point.rs packs them.
vec3 unpack_triple(uvec2 bits) {
    return vec3(ivec3(bits.x, bits.x << 21 | (bits.y & 0x7ffu) << 10, bits.y) >> 11);
}

// In steps, of ten bits each.
vec3 unpack_short_triple(uint bits) {
    return vec3(ivec3(bits, bits << 10, bits << 20) >> 22);
}

// As src/bake/clip/far_poses.rs packs it.
Rows unpack_matrix(uvec4 bits) {
    vec2 ranges = uintBitsToFloat((bits.ww >> uvec2(18, 25) & 127) + (127 - 32) * 2 << 22) * vec2(1.0 / 127, 1.0 / 8191);
    vec3 x = vec3(ivec3(bits.xyz << 24) >> 24) * ranges.x;
    vec3 y = vec3(ivec3(bits.xyz << 16) >> 24) * ranges.x;
    vec3 z = vec3(ivec3(bits.xyz << 8) >> 24) * ranges.x;
    vec3 w = vec3(ivec3(bits.xyz) >> 24 << 6 | ivec3(bits.www >> uvec3(0, 6, 12) & 63)) * ranges.y;
    return Rows(vec4(x.x, y.x, z.x, w.x), vec4(x.y, y.y, z.y, w.y), vec4(x.z, y.z, z.z, w.z));
}

// Of a tangent, from the top bit of a vertex's details.
float handedness_of(uint details) {
    return int(details) < 0 ? -1 : 1;
}

// The nearest whole numbers, for values within 2^22 of zero.
ivec2 rounded(vec2 value) {
    if (FOR_GPU) return ivec2(roundEven(value));
    precise vec2 shifted = value + 12582912.0;
    return floatBitsToInt(shifted) - 0x4b400000;
}

vec2 fold(vec2 point, float size) {
    return (size - abs(point.yx)) * mix(vec2(-1), vec2(1), greaterThanEqual(point, vec2(0)));
}

// The direction need not be unit length.
uint pack_direction(vec3 direction) {
    vec2 point = direction.xy / max(abs(direction.x) + abs(direction.y) + abs(direction.z), 1e-37);
    uvec2 steps = uvec2(rounded((direction.z < 0 ? fold(point, 1) : point) * 1023) + 1023) & 0x7ffu;
    return steps.x | steps.y << 11;
}

// Not unit length.
vec3 unpack_direction(uint bits) {
    vec2 point = ivec2(bits & 0x7ffu, bits >> 11 & 0x7ffu) - 1023;
    float z = 1023 - abs(point.x) - abs(point.y);
    return vec3(z < 0 ? fold(point, 1023) : point, z) * (1.0 / 1023);
}

// The basis of Duff et al., "Building an Orthonormal Basis, Revisited" (2017), which glam also uses.
mat2x3 basis_of(vec3 normal) {
    float side = normal.z >= 0 ? 1 : -1;
    float a = -1 / (side + normal.z);
    float b = normal.x * normal.y * a;
    return mat2x3(1 + side * normal.x * normal.x * a, side * b, -side * normal.x, b, side + normal.y * normal.y * a, -normal.y);
}

mat2x3 basis_around(uint bits) {
    return basis_of(normalize(unpack_direction(bits)));
}

uint pack_tangent(uint normal_bits, vec3 tangent) {
    vec2 point = tangent * basis_around(normal_bits);
    float x = point.x / max(abs(point.x) + abs(point.y), 1e-37);
    return normal_bits | (uint((point.y >= 0 ? 1 - x : 3 + x) * 256 + 0.5) & 0x3ffu) << 22;
}

vec3 unpack_tangent(uint bits) {
    float turn = float(bits >> 22) / 256;
    float x = abs(turn - 2) - 1;
    return basis_around(bits) * normalize(vec2(x, (1 - abs(x)) * (turn <= 2 ? 1 : -1)));
}

#endif
