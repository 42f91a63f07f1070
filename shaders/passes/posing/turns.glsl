// Rotations and rigid motions with no trigonometry. An angle is a cosine and a sine.
#ifndef TURNS_GLSL
#define TURNS_GLSL

#include "model_space.glsl"

// A rotation, and then a shift.
struct Turn {
    vec4 rotation;
    vec3 shift;
};

const Turn NO_TURN = Turn(vec4(0, 0, 0, 1), vec3(0));

vec3 rotated(vec4 rotation, vec3 vector) {
    return vector + 2 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

Turn taking(vec4 rotation, vec3 from, vec3 to) {
    return Turn(rotation, to - rotated(rotation, from));
}

vec3 turned(Turn turn, vec3 point) {
    return rotated(turn.rotation, point) + turn.shift;
}

Rows turned(Turn turn, Rows matrix) {
    mat4x3 columns = transpose(mat3x4(matrix.x, matrix.y, matrix.z));
    [[unroll]] for (uint column = 0; column < 4; column++) columns[column] = rotated(turn.rotation, columns[column]);
    columns[3] += turn.shift;
    mat3x4 rows = transpose(columns);
    return Rows(rows[0], rows[1], rows[2]);
}

Rows matrix_of(Turn turn) {
    return matrix_of(Transform(turn.shift, turn.rotation, vec3(1)));
}

vec3 origin_of(Rows matrix) {
    return vec3(matrix.x.w, matrix.y.w, matrix.z.w);
}

vec3 direction_of(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-30));
}

vec2 angle_of(vec2 vector) {
    return dot(vector, vector) > 1e-37 ? normalize(vector) : vec2(1, 0);
}

// Half a turn, which could be either way, is none.
vec4 rotation_of(vec3 axis, float w) {
    return normalize(vec4(axis, max(w, 1e-12)));
}

vec4 about(vec3 axis, vec2 angle) {
    return rotation_of(axis * angle.y, 1 + angle.x);
}

// The shortest rotation from one direction to another.
vec4 arc(vec3 from, vec3 to) {
    from = direction_of(from);
    to = direction_of(to);
    return rotation_of(cross(from, to), 1 + dot(from, to));
}

vec4 partly(vec4 rotation, float share) {
    return rotation_of(rotation.xyz * share, 1 + (rotation.w - 1) * share);
}

float progress_of(Ramp ramp, uvec2 time) {
    return smoothstep(0, 1, ramp.seconds == 0 ? 1 : to_float(seconds_since(ramp.start, time)) / ramp.seconds);
}

float weight_of(Ramp ramp, uvec2 time) {
    return ramp.from + (ramp.to - ramp.from) * progress_of(ramp, time);
}

#endif
