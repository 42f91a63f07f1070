// Poses the characters that have modifiers, in model space. One invocation does a whole character.
//
// It also runs before the cull, once for each level of riders. Each rider then poses its mount, and sits on that.
#version 460
#include "operations.glsl"
#include "solver.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    // Zero for the run that poses.
    uint rider_level;
} pass;

bool is_previous() {
    return gl_WorkGroupID.y == 1;
}

// Goes down to the row that carries it and rides on nobody, and takes a point along as if the mounts were at rest.
// Returns how many levels that is.
uint to_lowest_mount(inout uint row, inout vec3 point) {
    uint level = 0;
    for (; level < frame.rider_levels; level++) {
        ModifierSets modifiers = ModifierSets(record(modifiers_of(row)));
        if ((modifiers.at[0].flags & MODIFIERS_RIDE) == 0) break;
        point = transform_point(Transforms(frame.given_transforms).at[row], point);
        row = modifiers.at[0].mount;
    }
    return level;
}

uint rider_level_of(uint row) {
    vec3 unused = vec3(0);
    return to_lowest_mount(row, unused);
}

Transforms transform_of(uint row) {
    // A Past starts with the previous transform.
    return Transforms(is_previous() ? offset_by(frame.pasts, row * PAST_BYTES) : offset_by(frame.transforms, row * 48));
}

vec3 goal_of(Subject subject, Operations operation, uvec2 time) {
    vec3 point = operation.at[0].goal.xyz;
    if (operation.at[0].marker != NONE) {
        Marker marker = Markers(frame.markers).at[operation.at[0].marker];
        point = is_previous() && marker.previous_number == frame.previous_number ? marker.previous : marker.point;
        if (marker.anchor != NONE && pass.rider_level != 0) to_lowest_mount(marker.anchor, point);
        if (marker.anchor != NONE) point = transform_point(transform_of(marker.anchor).at[0], point);
    }
    vec4 earlier = operation.at[0].earlier;
    point = from_world(subject, point - origin_of(subject.world_from_model.at[0]));
    return mix(point, earlier.xyz, earlier.w * (1 - progress_of(operation.at[0].ramp, time)));
}

vec4 with_rotations(vec4 rotation, uint bone, uint modifiers, uvec2 time) {
    for (uint index = 0; index < ModifierSets(record(modifiers)).at[0].operation_count; index++) {
        Operations operation = operation_of(modifiers, index);
        if (operation.at[0].kind != OPERATION_ROTATE) break;
        if (operation.at[0].bones.x != bone) continue;
        vec4 own = blend_arc(operation.at[0].earlier, operation.at[0].goal, progress_of(operation.at[0].ramp, time));
        rotation = blend_arc(rotation, own, weight_of(modifiers, operation, time));
    }
    return rotation;
}

// With a `wanted` bone, only that is worked out, from its ancestors. `rotating` is the modifiers, or NOWHERE.
void sample_bones(Subject subject, uint rotating, Playing playing, uvec2 time, uint wanted) {
    ModifierSets modifiers = ModifierSets(record(subject.modifiers));
    uint rest = place_of(modifiers.at[0].bones, 0), end = rest + modifiers.at[0].bone_count * LOCAL_BYTES;
    Matrices pose = subject.pose;
    uint seat = wanted;
    if (wanted != NONE) {
        if (wanted >= modifiers.at[0].bone_span) return;
        // It goes backward, so as to meet each parent after its child.
        uint before = rest - LOCAL_BYTES;
        rest = end - LOCAL_BYTES;
        end = before;
        pose.at[seat] = matrix_of(NO_TURN);
    }
    for (; rest != end; rest += wanted != NONE ? -LOCAL_BYTES : LOCAL_BYTES) {
        if (wanted != NONE && local_at(rest).bone != wanted) continue;
        Transform local = local_transform(playing, time, rest);
        local.rotation = with_rotations(local.rotation, local_at(rest).bone, rotating, time);
        Rows matrix = matrix_of(local);
        uint parent = local_at(rest).parent;
        if (wanted == NONE) {
            if (parent != NONE) matrix = times(pose.at[parent], matrix);
            pose.at[local_at(rest).bone] = matrix;
        } else {
            pose.at[seat] = times(matrix, pose.at[seat]);
            if (parent == NONE) break;
            wanted = parent;
        }
    }
}

void unpack_bones(Subject subject, Quads baked) {
    ModifierSets modifiers = ModifierSets(record(subject.modifiers));
    for (uint rest = place_of(modifiers.at[0].bones, 0), end = rest + modifiers.at[0].bone_count * LOCAL_BYTES; rest < end; rest += LOCAL_BYTES) {
        uint bone = local_at(rest).bone;
        subject.pose.at[bone] = unpack_matrix(baked.at[bone]);
    }
}

// What an invocation does for one place of its list.
struct Task {
    Subject subject;
    uint row;
    uint operation_count;
    // The one bone that is wanted, or NONE.
    uint seat;
    // The address of a packed pose to start from, if it has IS_PACKED.
    uvec2 baked;
};

Task task_of(uint index) {
    Task task;
    task.seat = NONE;
    task.baked = uvec2(0);
    uvec2 memory;
    if (pass.rider_level != 0) {
        task.row = ModifierSets(record(modifiers_of(index))).at[0].mount;
        task.seat = ModifierSets(record(modifiers_of(index))).at[0].seat_bone;
        memory = pose_memory(index % frame.seating_invocations * 3 * frame.impostor_pose_bones);
    } else {
        task.row = modified_row(index);
        memory = Impostors(frame.impostors).at[task.row].poses[1 + 2 * gl_WorkGroupID.y];
        if (starts_from_baked(index)) task.baked = Impostors(frame.impostors).at[task.row].poses[2 * gl_WorkGroupID.y];
    }
    uint modifiers = modifiers_of(task.row);
    bool has_any = !is_previous() || previous_modifiers(task.row) != NOWHERE;
    if (is_previous() && has_any) {
        // Those of the frame before will do only if they pose the bones that it has now.
        uint earlier = previous_modifiers(task.row);
        if (ModifierSets(record(earlier)).at[0].bones == ModifierSets(record(modifiers)).at[0].bones) modifiers = earlier;
    }
    task.subject = Subject(Matrices(memory), transform_of(task.row), modifiers);
    task.operation_count = has_any ? ModifierSets(record(modifiers)).at[0].operation_count : 0;
    return task;
}

void fill(Task task) {
    if ((task.baked.x & IS_PACKED) != 0) {
        unpack_bones(task.subject, Quads(task.baked - uvec2(IS_PACKED, 0)));
    } else {
        uint rotating = task.operation_count != 0 ? task.subject.modifiers : NOWHERE, wanted = task.operation_count != 0 ? NONE : task.seat;
        sample_bones(task.subject, rotating, playing_of(task.row, is_previous()), time_of(task.row, is_previous()), wanted);
    }
}

void apply_operations(Task task) {
    if (!(abs(determinant_of(task.subject.world_from_model.at[0])) > 1e-37)) return;
    float raised = 0;
    for (uint index = 0; index < task.operation_count; index++) {
        Operations operation = operation_of(task.subject.modifiers, index);
        uint kind = operation.at[0].kind;
        uvec2 time = time_of(task.row, is_previous());
        float weight = weight_of(task.subject.modifiers, operation, time);
        // The frame before may have had a ground that has gone since.
        bool is_aimed = kind >= OPERATION_LOOK, can_work = is_aimed || (kind >= OPERATION_LOWER && frame.ground_heights != NOWHERE);
        vec3 goal = vec3(0);
        if (is_aimed) goal = goal_of(task.subject, operation, time);
        if (can_work && weight != 0) solve(task.subject, operation, goal, weight, raised);
    }
}

void seat(uint rider, Task mount) {
    Rows matrix = Transforms(frame.given_transforms).at[rider];
    // A mount that is still streaming in has no bones.
    if (mount.seat < ModifierSets(record(mount.subject.modifiers)).at[0].bone_span) {
        matrix = times(mount.subject.pose.at[mount.seat], times(ModifierSets(record(modifiers_of(rider))).at[0].bone_from_rest, matrix));
    }
    Matrices(frame.transforms).at[rider] = times(mount.subject.world_from_model.at[0], matrix);
}

void main() {
    bool seats = pass.rider_level != 0;
    for (uint index = gl_GlobalInvocationID.x; index < (seats ? frame.row_count : modified_count()); index += DISPATCH_WIDTH) {
        if (seats && rider_level_of(index) != pass.rider_level) continue;
        // Each step reads its task anew, which takes fewer registers than holding it.
        fill(task_of(index));
        apply_operations(task_of(index));
        if (seats) seat(index, task_of(index));
    }
}
