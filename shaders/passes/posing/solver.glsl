// Applies operations to bones in model space. src/crowd/modifier/solver.rs has the same formulas, and their reasons.
#ifndef SOLVER_GLSL
#define SOLVER_GLSL

#include "../placing/ground.glsl"
#include "turns.glsl"

const uint GAZE_ROUNDS = 4;
const vec4 GAZE_SHARES = vec4(0.1, 0.25, 0.5, 1);
const float LETTING_GO = 0.3;
const vec2 BENDS = vec2(-0.98, 0.9995);
const float POLE_WEIGHT = 0.2;
const float SOLE_REACH = 0.4;

// Addresses, so that little is held in registers from one step to the next.
struct Subject {
    Matrices pose;
    Transforms world_from_model;
    uint modifiers;
};

vec3 joint_of(Subject subject, Operations operation, uint link) {
    return origin_of(subject.pose.at[operation.at[0].bones[link]]);
}

vec3 from_world(Subject subject, vec3 vector) {
    Rows matrix = subject.world_from_model.at[0];
    return vector * inverse(mat3(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz));
}

// Turns the listed bones of one branch, but for those of another.
void turn_branch(Subject subject, uint branch, uint spared, Turn turn) {
    uint bones = ModifierSets(record(subject.modifiers)).at[0].bones;
    for (uint place = branch & 0xffffu; ; place++) {
        if (place == (spared & 0xffffu)) place = max(spared >> 16, place);
        if (place >= branch >> 16) break;
        uint bone = local_at(place_of(bones, place)).bone;
        subject.pose.at[bone] = turned(turn, subject.pose.at[bone]);
    }
}

void shift_all(Subject subject, vec3 shift) {
    ModifierSets modifiers = ModifierSets(record(subject.modifiers));
    for (uint rest = place_of(modifiers.at[0].bones, 0), end = rest + modifiers.at[0].bone_count * LOCAL_BYTES; rest < end; rest += LOCAL_BYTES) {
        uint bone = local_at(rest).bone;
        subject.pose.at[bone].x.w += shift.x;
        subject.pose.at[bone].y.w += shift.y;
        subject.pose.at[bone].z.w += shift.z;
    }
}

vec2 floor_slope(Subject subject) {
    vec3 normal = transform_vector(subject.world_from_model.at[0], ModifierSets(record(subject.modifiers)).at[0].leaning_up);
    return normal.y > 0 ? -normal.xz / normal.y : vec2(0);
}

float rise_under(Subject subject, vec3 point, float most) {
    vec2 origin = origin_of(subject.world_from_model.at[0]).xz, way = transform_vector(subject.world_from_model.at[0], point).xz;
    return clamp(height_at(origin + way) - height_at(origin) - dot(floor_slope(subject), way), -most, most);
}

vec2 limited(vec2 angle, float cosine) {
    float sine = sqrt(max(1 - cosine * cosine, 0));
    return angle.x < cosine ? vec2(cosine, angle.y < 0 ? -sine : sine) : angle;
}

// Returns the head's whole turn, and lessens the weight if the goal is behind it.
vec4 aim(Subject subject, Operations operation, vec3 goal, inout float weight) {
    Rows head = subject.pose.at[operation.at[0].bones.w];
    vec3 forward = direction_of(transform_vector(head, operation.at[0].forward)), up = transform_vector(head, operation.at[0].up);
    vec3 lift = up * operation.at[0].goal.w, way = goal - origin_of(head) - lift;
    up = direction_of(up);
    vec3 chest = joint_of(subject, operation, 1), neck = joint_of(subject, operation, 2);
    vec3 trunk = ((chest - joint_of(subject, operation, 0)) * GAZE_SHARES.x + (neck - chest) * GAZE_SHARES.y) / GAZE_SHARES.z + origin_of(head) - neck;
    vec3 from_root = way + trunk + lift;
    vec2 limits = vec2(operation.at[0].limit, operation.at[0].pitch_cosine);
    vec4 whole;
    float share;
    [[dont_unroll]] for (uint round = 0; round < GAZE_ROUNDS; round++) {
        vec2 level = vec2(dot(way, forward), dot(way, cross(up, forward))), yaw = angle_of(level);
        vec2 pitch = angle_of(vec2(length(level), dot(way, up)));
        whole = multiply(about(up, limited(yaw, limits.x)), about(cross(forward, up), limited(pitch, limits.y)));
        share = weight * min((yaw.x + 1) / LETTING_GO, 1);
        way = from_root - rotated(partly(whole, share * GAZE_SHARES.z), trunk) - rotated(partly(whole, share), lift);
    }
    weight = share;
    return whole;
}

// Gives the swing of the whole limb, and the lower bone's whole turn.
void bend(Subject subject, Operations operation, vec3 goal, float weight, out vec4 swing, out vec4 bent) {
    Rows top = subject.pose.at[operation.at[0].bones.x];
    vec3 joint = joint_of(subject, operation, 1), upper = joint - origin_of(top), lower = joint_of(subject, operation, 2) - joint;
    vec3 pole = direction_of(transform_vector(top, operation.at[0].forward)), way = goal - origin_of(top);
    vec3 hinge = direction_of(cross(upper, lower) + cross(pole, upper) * (POLE_WEIGHT * length(lower)));
    float along_hinge = dot(upper, hinge) * dot(lower, hinge);
    vec2 now = vec2(dot(upper, lower) - along_hinge, dot(hinge, cross(upper, lower)));
    float stretch = dot(way, way) - dot(upper, upper) - dot(lower, lower);
    float cosine = clamp((stretch / 2 - along_hinge) / max(length(now), 1e-30), BENDS.x, BENDS.y), sine = sqrt(1 - cosine * cosine);
    float strength = min(10 * weight, 1);
    bent = partly(about(hinge, angle_of(vec2(cosine * now.x + sine * now.y, sine * now.x - cosine * now.y))), strength);
    swing = partly(arc(upper + rotated(bent, lower), way), strength);
    bent = multiply(swing, bent);
}

// `goal` is in model space. `raised` is how far the body has been, in world units.
void solve(Subject subject, Operations operation, vec3 goal, float weight, inout float raised) {
    uint kind = operation.at[0].kind, links = 3;
    vec4 first = NO_TURN.rotation, second = first, last = first;
    if (kind == OPERATION_LOOK) {
        first = aim(subject, operation, goal, weight);
        links = 4;
    } else if (kind == OPERATION_REACH) {
        goal = mix(joint_of(subject, operation, 2), goal, weight);
    } else {
        vec3 up = from_world(subject, vec3(0, 1, 0));
        float most = operation.at[0].limit / length(up), rise = most;
        // A limb's last bone is its foot. Those of a body with fewer than four come round again.
        uvec4 bones = operation.at[0].bones;
        for (uint link = kind == OPERATION_PLANT ? 3 : bones.xy == bones.zw ? 2 : 0; link < 4; link++) {
            rise = min(rise, rise_under(subject, joint_of(subject, operation, link), most));
        }
        vec3 foot = joint_of(subject, operation, 3);
        goal = foot + up * (weight * rise - raised);
        if (kind == OPERATION_LOWER) {
            raised = weight * rise;
            shift_all(subject, up * raised);
            links = 0;
        } else {
            vec2 place = transform_point(subject.world_from_model.at[0], foot).xz;
            vec2 slope = vec2(0), reach = vec2(SOLE_REACH * most, 0);
            [[dont_unroll]] for (uint side = 0; side < 2; side++, reach = reach.yx) slope += slope_along(place, reach);
            last = partly(arc(from_world(subject, normal_of(floor_slope(subject))), from_world(subject, normal_of(slope))), weight);
        }
    }
    if (links == 3) bend(subject, operation, goal, weight, first, second);
    if (kind == OPERATION_REACH) last = second;

    // Each link turns about its own joint, wherever the link before has carried that.
    Turn carrier = NO_TURN;
    for (uint link = 0; link < links; link++) {
        vec3 joint = joint_of(subject, operation, link);
        vec4 rotation = links == 4 ? partly(first, weight * GAZE_SHARES[link]) : link == 0 ? first : link == 1 ? second : last;
        carrier = taking(rotation, joint, turned(carrier, joint));
        uint spared = link + 1 < links ? operation.at[0].branches[link + 1] : NONE;
        turn_branch(subject, operation.at[0].branches[link], spared, carrier);
    }
}

#endif
