// Applies constraints and swings springs, after the other modifiers. One invocation does a whole character.
//
// src/crowd/springs/swing.rs has the same formulas, and their reasons. The pose of the frame before takes the turns
// that were shown then.
#version 460
#include "constraints.glsl"
#include "operations.glsl"

layout(local_size_x = 64) in;

const uint STEPS_PER_SECOND = 60;
const float MAX_GAP_SECONDS = 0.55;
const uint HANG = 0, TAKE = 1, SHOW = 2;

struct Subject {
    uint row;
    SpringRigs rig;
    SpringStates state;
};

Matrices pose_of(Subject subject, bool is_previous) {
    return Matrices(Impostors(frame.impostors).at[subject.row].poses[is_previous ? 3 : 1]);
}

// Memory that may change is read again at each use, and so is not held in registers.
Rows world_from_model(uint row) {
    return Matrices(frame.transforms).at[row];
}

Matrices centers_of(Subject subject) {
    return Matrices(offset_by(uvec2(subject.state), SPRING_STATE_BYTES));
}

Swings swings_of(Subject subject) {
    return Swings(offset_by(uvec2(subject.state), SPRING_STATE_BYTES + 48 * subject.rig.at[0].center_count));
}

Bars bar_of(Subject subject, uint index) {
    return Bars(offset_by(record(subject.rig.at[0].bars), inside(index, subject.rig.at[0].bar_count) * BAR_BYTES));
}

Turn turn_of(Subject subject, uint index) {
    return Turn(swings_of(subject).at[index].rotation, swings_of(subject).at[index].shift.xyz);
}

// The identity for one that flattens.
Rows inverted(Rows matrix) {
    if (!(abs(determinant_of(matrix)) > 1e-37)) return matrix_of(NO_TURN);
    mat3 rows = inverse(mat3(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz));
    vec3 origin = -origin_of(matrix) * rows;
    return Rows(vec4(rows[0], origin.x), vec4(rows[1], origin.y), vec4(rows[2], origin.z));
}

Rows measured_from(vec3 origin, Rows matrix) {
    return Rows(matrix.x - vec4(0, 0, 0, origin.x), matrix.y - vec4(0, 0, 0, origin.y), matrix.z - vec4(0, 0, 0, origin.z));
}

// From the model space of the last frame to that of this one.
Rows moved(Subject subject) {
    vec3 origin = origin_of(world_from_model(subject.row));
    return times(subject.state.at[0].model_from_world, measured_from(origin, subject.state.at[0].world_from_model));
}

float lag_at(uvec2 time) {
    return float(time.x * STEPS_PER_SECOND) * exp2(-32.0);
}

// A modifier that is not springs has no weight here.
float weight_in(uint modifiers, uvec2 time) {
    Operations last = operation_of(modifiers, max(ModifierSets(record(modifiers)).at[0].operation_count, 1) - 1);
    return modifiers != NOWHERE && last.at[0].kind == OPERATION_SPRINGS ? weight_of(modifiers, last, time) : 0;
}

void carry(Subject subject) {
    for (uint index = 0; index < subject.rig.at[0].bar_count; index++) {
        uint center = bar_of(subject, index).at[0].center, bone = word_of(subject.rig, center);
        Rows matrix = moved(subject);
        if (bone != NONE) matrix = times(pose_of(subject, false).at[bone], centers_of(subject).at[center]);
        Swings swings = swings_of(subject);
        [[unroll]] for (uint end = 0; end < 2; end++) {
            swings.at[index].ends[end].xyz = transform_point(matrix, swings.at[index].ends[end].xyz);
            swings.at[index].places[end].xyz = transform_point(matrix, swings.at[index].places[end].xyz);
        }
    }
}

vec3 pushed_out(Subject subject, uint collider, vec3 tail, float radius) {
    vec3 first = swings_of(subject).at[collider].places[0].xyz, along = swings_of(subject).at[collider].places[1].xyz - first;
    vec3 away = tail - first - along * clamp(dot(tail - first, along) / max(dot(along, along), 1e-30), 0, 1);
    return direction_of(away) * max(radius + bar_of(subject, collider).at[0].radius - length(away), 0);
}

// `share` is of the way from the last frame to this one, or for SHOW of a step.
void take_step(Subject subject, uint kind, float share, float weight) {
    Swings swings = swings_of(subject);
    for (uint index = 0; index < subject.rig.at[0].bar_count; index++) {
        Bars bar = bar_of(subject, index);
        Rows bone = pose_of(subject, false).at[bar.at[0].bone];
        vec3 start = transform_point(bone, bar.at[0].start), end = transform_point(bone, bar.at[0].end);
        float span = distance(start, end), stride = kind == SHOW ? share : 1;
        if (kind == TAKE) {
            start = mix(swings.at[index].ends[0].xyz, start, share);
            end = mix(swings.at[index].ends[1].xyz, end, share);
        } else {
            swings.at[index].ends = vec4[](vec4(start, 0), vec4(end, 0));
        }
        if (index < subject.rig.at[0].collider_count) {
            swings.at[index].places = vec4[](vec4(start, 0), vec4(end, 0));
            continue;
        }
        Turn above = NO_TURN;
        if (bar.at[0].parent != NONE) above = turn_of(subject, bar.at[0].parent);
        vec3 head = turned(above, start), way = direction_of(rotated(above.rotation, end - start));
        vec3 pull = transform_vector(subject.state.at[0].model_from_world, bar.at[0].gravity);
        pull = way * bar.at[0].stiffness + direction_of(pull) * length(bar.at[0].gravity);
        vec3 tail = swings.at[index].places[0].xyz, earlier = swings.at[index].places[1].xyz;
        // The bits tell what is not finite, which a compiler may assume away in a comparison.
        bool hangs = kind == HANG || any(equal(floatBitsToUint(tail + earlier) & 0x7f800000u, uvec3(0x7f800000u)));
        if (hangs) tail = earlier = head + direction_of(pull + way * 1e-6) * span;
        vec3 next = head + direction_of(tail + ((tail - earlier) * (1 - bar.at[0].drag) + pull / STEPS_PER_SECOND) * stride - head) * span;
        for (uint word = bar.at[0].colliders.x; word < bar.at[0].colliders.y; word++) {
            next = head + direction_of(next + pushed_out(subject, word_of(subject.rig, word), next, bar.at[0].radius) * stride - head) * span;
        }
        if (kind != SHOW) swings.at[index].places = vec4[](vec4(next, 0), vec4(hangs ? next : tail, 0));
        Turn turn = taking(multiply(partly(arc(way, next - head), kind == SHOW ? weight : 1), above.rotation), start, head);
        swings.at[index].rotation = turn.rotation;
        swings.at[index].shift.xyz = turn.shift;
    }
}

void show(Subject subject, bool is_previous) {
    for (uint index = subject.rig.at[0].collider_count; index < subject.rig.at[0].bar_count; index++) {
        turn_bones(pose_of(subject, is_previous), subject.rig, bar_of(subject, index).at[0].carried, turn_of(subject, index));
    }
}

void advance(Subject subject) {
    Rows now = world_from_model(subject.row);
    subject.state.at[0].model_from_world = inverted(measured_from(origin_of(now), now));
    uvec2 last = subject.state.at[0].time;
    float span = to_float(seconds_since(last, frame.time)) * STEPS_PER_SECOND;
    bool follows = subject.state.at[0].has_started != 0 && span >= 0 && span <= MAX_GAP_SECONDS * STEPS_PER_SECOND
        && length(origin_of(moved(subject))) <= subject.rig.at[0].jump;
    if (follows) carry(subject);
    uint steps = follows ? uint(lag_at(last) + span - lag_at(frame.time) + 0.5) : 1;
    for (uint step = 1; step <= steps + 1; step++) {
        float share = step > steps ? lag_at(frame.time) : clamp((step - lag_at(last)) / max(span, 1e-6), 0, 1);
        take_step(subject, step > steps ? SHOW : follows ? TAKE : HANG, share, weight_in(modifiers_of(subject.row), frame.time));
    }
    for (uint center = 0; center < subject.rig.at[0].center_count; center++) {
        uint bone = word_of(subject.rig, center);
        if (bone != NONE) centers_of(subject).at[center] = inverted(pose_of(subject, false).at[bone]);
    }
    subject.state.at[0].world_from_model = world_from_model(subject.row);
    subject.state.at[0].time = frame.time;
    subject.state.at[0].frame_number = frame.number;
    subject.state.at[0].has_started = 1;
}

void main() {
    for (uint index = gl_GlobalInvocationID.x; index < modified_count(); index += DISPATCH_WIDTH) {
        uint row = modified_row(index), modifiers = modifiers_of(row);
        Operations last = operation_of(modifiers, max(ModifierSets(record(modifiers)).at[0].operation_count, 1) - 1);
        if (last.at[0].kind != OPERATION_SPRINGS) continue;
        Subject subject = Subject(row, SpringRigs(record(last.at[0].bones.x)), SpringStates(asset(last.at[0].bones.y)));
        if (!(abs(determinant_of(world_from_model(row))) > 1e-37)) {
            subject.state.at[0].has_started = 0;
            continue;
        }
        // Turns that were not shown in the frame before are replaced by those of this one.
        bool was_shown = subject.state.at[0].has_started != 0 && subject.state.at[0].frame_number == frame.previous_number;
        for (uint turn = 0; turn < frame.pose_count; turn++) {
            bool is_previous = frame.pose_count == 2 && turn == uint(!was_shown);
            float weight = weight_in(is_previous ? previous_modifiers(row) : modifiers, time_of(row, is_previous));
            if (weight != 0) apply_constraints(pose_of(subject, is_previous), subject.rig, weight);
            if (!is_previous) advance(subject);
            if (weight != 0) show(subject, is_previous);
        }
    }
}
