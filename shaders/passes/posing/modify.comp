// Poses the characters that have modifiers, in model space. One invocation does a whole character.
//
// It also runs before the cull, once for each level of riders. Each rider then poses its mount, and sits on that.
#version 460
#include "solver.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    // Zero for the run that poses.
    uint rider_level;
} pass;

bool is_previous() {
    return gl_WorkGroupID.y == 1;
}

// Returns the row that carries it and rides on nobody, and how many levels down that is.
uvec2 lowest_mount(uint row) {
    uint level = 0;
    for (; level < frame.rider_levels; level++) {
        ModifierSets modifiers = ModifierSets(record(modifiers_of(row)));
        if ((modifiers.at[0].flags & MODIFIERS_RIDE) == 0) break;
        row = modifiers.at[0].mount;
    }
    return uvec2(row, level);
}

Transforms transform_of(uint row) {
    // A Past starts with the previous transform.
    return Transforms(is_previous() ? offset_by(frame.pasts, row * PAST_BYTES) : offset_by(frame.transforms, row * 48));
}

Operations operation_of(uint modifiers, uint index) {
    return Operations(record(modifiers + MODIFIERS_GRANULES + index * OPERATION_GRANULES));
}

float weight_of(uint modifiers, Operations operation, uvec2 time) {
    return weight_of(operation.at[0].ramp, time) * weight_of(ModifierSets(record(modifiers)).at[0].presence, time);
}

vec3 goal_of(Subject subject, Operations operation, uvec2 time) {
    vec3 point = operation.at[0].goal.xyz;
    if (operation.at[0].marker != NONE) {
        Marker marker = Markers(frame.markers).at[operation.at[0].marker];
        point = is_previous() && marker.previous_number == frame.previous_number ? marker.previous : marker.point;
        if (marker.anchor != NONE && pass.rider_level != 0) marker.anchor = lowest_mount(marker.anchor).x;
        if (marker.anchor != NONE) point = transform_point(transform_of(marker.anchor).at[0], point);
    }
    vec4 earlier = operation.at[0].earlier;
    point = from_world(subject, point - origin_of(subject.world_from_model.at[0]));
    return mix(point, earlier.xyz, earlier.w * (1 - progress_of(operation.at[0].ramp, time)));
}

// With a `sole` bone, only that is worked out, from its ancestors.
void sample_bones(Subject subject, uint operation_count, Playing playing, uvec2 time, uint sole) {
    ModifierSets modifiers = ModifierSets(record(subject.modifiers));
    uint count = modifiers.at[0].bone_count, wanted = sole;
    for (uint step = 0; step < count; step++) {
        uint rest = place_of(modifiers.at[0].bones, sole != NONE ? count - 1 - step : step), bone = local_at(rest).bone;
        if (sole != NONE && bone != wanted) continue;
        Transform local = local_transform(playing, time, rest);
        for (uint index = 0; index < operation_count; index++) {
            Operations operation = operation_of(subject.modifiers, index);
            if (operation.at[0].kind != OPERATION_ROTATE) break;
            if (operation.at[0].bones.x != bone) continue;
            vec4 own = blend_arc(operation.at[0].earlier, operation.at[0].goal, progress_of(operation.at[0].ramp, time));
            local.rotation = blend_arc(local.rotation, own, weight_of(subject.modifiers, operation, time));
        }
        Rows matrix = matrix_of(local);
        wanted = local_at(rest).parent;
        if (sole == NONE && wanted != NONE) matrix = times(subject.pose.at[wanted], matrix);
        if (sole != NONE && bone != sole) matrix = times(matrix, subject.pose.at[sole]);
        subject.pose.at[sole != NONE ? sole : bone] = matrix;
    }
}

void unpack_bones(Subject subject, Quads baked) {
    ModifierSets modifiers = ModifierSets(record(subject.modifiers));
    for (uint rest = place_of(modifiers.at[0].bones, 0), end = rest + modifiers.at[0].bone_count * LOCAL_BYTES; rest < end; rest += LOCAL_BYTES) {
        uint bone = local_at(rest).bone;
        subject.pose.at[bone] = unpack_matrix(baked.at[bone]);
    }
}

// `baked` is the address of a packed pose to start from, if it has IS_PACKED. `seat` is the one bone that is wanted, or NONE.
void pose(uint row, uvec2 memory, uvec2 baked, uint seat) {
    Playing playing = playing_of(row, is_previous());
    uvec2 time = time_of(row, is_previous());
    Subject subject = Subject(Matrices(memory), transform_of(row), modifiers_of(row));
    uint operation_count = ModifierSets(record(subject.modifiers)).at[0].operation_count;
    if (is_previous() && (past_of(row).at[0].flags & (PAST_WAS_MODIFIED | PAST_IS_NEW)) == 0) {
        operation_count = 0;
    } else if (is_previous()) {
        // Those of the frame before will do only if they pose the bones that it has now.
        uint earlier = after_entries(playing.entries, playing.entry_count);
        if (ModifierSets(record(earlier)).at[0].bones == ModifierSets(record(subject.modifiers)).at[0].bones) subject.modifiers = earlier;
        operation_count = ModifierSets(record(subject.modifiers)).at[0].operation_count;
    }
    if ((baked.x & IS_PACKED) != 0) unpack_bones(subject, Quads(baked - uvec2(IS_PACKED, 0)));
    else sample_bones(subject, operation_count, playing, time, operation_count == 0 ? seat : NONE);

    if (!(abs(determinant_of(subject.world_from_model.at[0])) > 1e-37)) return;
    float raised = 0;
    for (uint index = 0; index < operation_count; index++) {
        Operations operation = operation_of(subject.modifiers, index);
        uint kind = operation.at[0].kind;
        float weight = weight_of(subject.modifiers, operation, time);
        // The frame before may have had a ground that has gone since.
        bool is_aimed = kind >= OPERATION_LOOK, can_work = is_aimed || (kind != OPERATION_ROTATE && frame.ground_heights != NOWHERE);
        vec3 goal = vec3(0);
        if (is_aimed) goal = goal_of(subject, operation, time);
        if (can_work && weight != 0) solve(subject, operation, goal, weight, raised);
    }
}

void main() {
    bool seats = pass.rider_level != 0;
    for (uint index = gl_GlobalInvocationID.x; index < (seats ? frame.row_count : counters.modified); index += DISPATCH_WIDTH) {
        uint row, seat = NONE;
        uvec2 memory, baked = uvec2(0);
        if (seats) {
            if (lowest_mount(index).y != pass.rider_level) continue;
            row = ModifierSets(record(modifiers_of(index))).at[0].mount;
            seat = ModifierSets(record(modifiers_of(index))).at[0].seat_bone;
            memory = pose_memory(gl_GlobalInvocationID.x * 3 * frame.impostor_pose_bones);
        } else {
            uint listed = Words(frame.impostor_rows).at[(POSED_LIST + 1) * frame.row_count - 1 - index];
            row = listed & ~STARTS_FROM_BAKED;
            memory = Impostors(frame.impostors).at[row].poses[1 + 2 * gl_WorkGroupID.y];
            if (listed != row) baked = Impostors(frame.impostors).at[row].poses[2 * gl_WorkGroupID.y];
        }
        pose(row, memory, baked, seat);
        if (!seats) continue;
        Rows matrix = Transforms(frame.given_transforms).at[index];
        // A mount that is still streaming in has no bones.
        if (seat < ModifierSets(record(modifiers_of(row))).at[0].bone_span) {
            matrix = times(Matrices(memory).at[seat], times(ModifierSets(record(modifiers_of(index))).at[0].bone_from_rest, matrix));
        }
        Matrices(frame.transforms).at[index] = times(Transforms(frame.transforms).at[row], matrix);
    }
}
