// Bones that turn with others. src/crowd/springs/constraints.rs has the same formulas.
#ifndef CONSTRAINTS_GLSL
#define CONSTRAINTS_GLSL

#include "../../records/springs.glsl"
#include "turns.glsl"

uint word_of(SpringRigs rig, uint index) {
    return Words(record(rig.at[0].words)).at[index];
}

void turn_bones(Matrices pose, SpringRigs rig, uvec2 words, Turn turn) {
    for (; words.x < words.y; words.x++) pose.at[word_of(rig, words.x)] = turned(turn, pose.at[word_of(rig, words.x)]);
}

vec4 conjugate(vec4 rotation) {
    return vec4(-rotation.xyz, rotation.w);
}

vec4 rotation_in(Matrices pose, uint bone) {
    Rows matrix = pose.at[bone == NONE ? 0 : bone];
    mat3 axes = transpose(mat3(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz)) * (determinant_of(matrix) < 0 ? -1 : 1);
    vec3 x = direction_of(axes[0]), y = direction_of(axes[1]), z = direction_of(axes[2]);
    vec4 sizes = 1 + vec4(x.x - y.y - z.z, y.y - x.x - z.z, z.z - x.x - y.y, x.x + y.y + z.z);
    float most = max(max(sizes.x, sizes.y), max(sizes.z, sizes.w));
    vec4 multiple = most == sizes.w ? vec4(y.z - z.y, z.x - x.z, x.y - y.x, most)
        : most == sizes.z ? vec4(x.z + z.x, y.z + z.y, most, x.y - y.x)
        : most == sizes.y ? vec4(x.y + y.x, most, y.z + z.y, z.x - x.z)
        : vec4(most, x.y + y.x, x.z + z.x, y.z - z.y);
    return bone == NONE ? NO_TURN.rotation : normalize(multiple);
}

void apply_constraints(Matrices pose, SpringRigs rig, float weight) {
    for (uint index = 0; index < rig.at[0].follower_count; index++) {
        Follower one = Followers(record(rig.at[0].followers)).at[inside(index, rig.at[0].follower_count)];
        vec4 of_source = multiply(conjugate(rotation_in(pose, one.source_parent)), rotation_in(pose, one.source));
        vec4 at_rest = multiply(rotation_in(pose, one.parent), one.rest), change = multiply(conjugate(one.source_rest), of_source);
        vec3 joint = origin_of(pose.at[one.bone]);
        if (one.kind == FOLLOWS_ROLL) {
            vec4 turn = multiply(multiply(conjugate(one.rest), of_source), multiply(conjugate(one.source_rest), one.rest));
            change = rotation_of(one.axis * (dot(turn.xyz, one.axis) * (turn.w < 0 ? -1 : 1)), abs(turn.w));
        } else if (one.kind == FOLLOWS_AIM) {
            change = arc(one.axis, rotated(conjugate(at_rest), origin_of(pose.at[one.source]) - joint));
        }
        vec4 wanted = multiply(at_rest, blend_arc(NO_TURN.rotation, change, one.weight));
        vec4 turn = blend_arc(NO_TURN.rotation, multiply(wanted, conjugate(rotation_in(pose, one.bone))), weight);
        turn_bones(pose, rig, one.branch, taking(turn, joint, joint));
    }
}

#endif
