// Finds the views that see each character, and how each will draw it: as triangles, which need a job, or as impostors.
//
// When jobs are limited it runs twice: over every row, then over the candidates for a job.
// Module cull: SUBGROUPS
// Module cull_plain: NO_SUBGROUPS
#version 460
#include "../tally.glsl"
#include "../../material/effects.glsl"
#include "../../records/packing.glsl"
#include "../posing/playing.glsl"
#include "budget.glsl"
#include "../visibility_buffer/cells.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    // The rows that an invocation takes at a time, up to 32, so that a large crowd needs few atomics.
    uint rows_each;
    // Whether this is the second run.
    uint is_admitting;
} pass;

// The greatest value that a plane's equation takes in the character's box.
float farthest(vec4 plane, vec3 center, Rows matrix, vec3 half_size) {
    vec3 in_model = plane.x * matrix.x.xyz + plane.y * matrix.y.xyz + plane.z * matrix.z.xyz;
    return dot(plane.xyz, center) + plane.w + dot(abs(in_model), half_size);
}

// A character's box in the world.
struct Box {
    Rows matrix;
    vec3 origin;
    // From the origin to the centre.
    vec3 offset;
    vec3 half_size;
    // World units for each of the model's, with and without what the animation adds.
    float scale;
    float rest_scale;
};

// What one view makes of a box.
struct ScreenBounds {
    // Model units that a pixel spans, at the nearest point.
    float pixel;
    float distance;
    // Few pixels across, and between the near and far planes, since compute does not clip.
    bool is_small;
    float pixels_across;
    // The cells that hold it.
    ivec4 region;
};

vec3 center_in(Box box, uint view) {
    return box.origin - frame.views[view].eye + box.offset;
}

bool is_inside(Box box, uint view) {
    vec3 center = center_in(box, view);
    float least = 0;
    for (uint plane = 0; plane < 6; plane++) least = min(least, farthest(frame.views[view].planes[plane], center, box.matrix, box.half_size));
    for (uint plane = 6; plane < frame.views[view].plane_count; plane++) {
        least = min(least, farthest(frame.views[view].planes[inside(plane, MAX_PLANES)], center, box.matrix, box.half_size));
    }
    return least >= 0;
}

ScreenBounds screen_bounds_of(Box box, uint view) {
    vec3 center = center_in(box, view);
    vec4 rows[4] = frame.views[view].cells_from_relative;
    float nearest = max(-farthest(-rows[3], center, box.matrix, box.half_size), 0);
    bool is_whole = farthest(-frame.views[view].planes[4], center, box.matrix, box.half_size) < 0
        && farthest(-frame.views[view].planes[5], center, box.matrix, box.half_size) < 0;
    float radius = length(box.half_size) * box.rest_scale;
    // Perspective stretches what is off to the side.
    float stretch = frame.views[view].backward == vec3(0) ? (length(center) + radius) * length(rows[3].xyz) / nearest : 1;
    float pixels = radius * stretch / (frame.views[view].pixel_size * nearest);
    bool is_small = is_whole && 2 * pixels < MAX_SMALL_PIXELS;

    float side = frame.views[view].cells_per_pixel;
    vec4 whole = vec4(0, 0, cell_count(view));
    vec2 middle = vec2(dot(rows[0], vec4(center, 1)), dot(rows[1], vec4(center, 1))) / dot(rows[3], vec4(center, 1));
    vec4 region = floor(middle.xyxy + vec4(-1, -1, 1, 1) * (pixels * side + 2));
    region = is_small ? clamp(region, vec4(0), whole.zwzw) : whole;
    uint judge = (frame.views[view].flags & VIEW_CASTS_SHADOWS) != 0 ? frame.main_view : view;
    float pixel = min(frame.views[view].pixel_size * nearest / box.scale, 1e18);
    return ScreenBounds(pixel, length(box.origin - frame.views[judge].eye), is_small, 2 * pixels, ivec4(rounded(region.xy), rounded(region.zw)));
}

ScreenBounds for_both_eyes(ScreenBounds first, ScreenBounds second) {
    float pixels_across = max(first.pixels_across, second.pixels_across);
    return ScreenBounds(min(first.pixel, second.pixel), first.distance, first.is_small && second.is_small, pixels_across, first.region);
}

// Adds the other eye of each stereo view to a mask of views.
uint with_both_eyes(uint views) {
    return views | (views & frame.first_eyes) << 1 | views >> 1 & frame.first_eyes;
}

// Whether the host asks for its vertices, so that it must have a job.
bool is_requested(uint row) {
    bool is_exported = false;
    if (frame.export_count != 0) is_exported = is_export_of(first_export_of(row), row);
    return is_exported || row == frame.captured_row;
}

bool has_camera_and_more() {
    return frame.view_count > 1 && (frame.views[frame.main_view].flags & VIEW_CASTS_SHADOWS) == 0;
}

// The error that the main view allows, or would allow if it turned to the character. It is zero if no view follows it.
float allowed_on_camera(Box box) {
    uint view = frame.main_view;
    if (!has_camera_and_more()) return 0;
    float pixel = screen_bounds_of(box, view).pixel;
    if (frame.views[view].backward == vec3(0) && !is_inside(box, view)) {
        float gap = max(length(center_in(box, view)) - length(box.half_size) * box.rest_scale, 0);
        pixel = frame.views[view].pixel_size * length(frame.views[view].cells_from_relative[3].xyz) * gap / box.scale;
    }
    return pixel * frame.views[view].lod_error;
}

// In model units. A shadow is never finer than what is seen: that would not show, and a fine level shadows a coarse one.
float allowed_error(ScreenBounds bounds, uint view, float on_camera) {
    bool follows_camera = view == frame.main_view || (frame.views[view].flags & VIEW_CASTS_SHADOWS) != 0;
    return max(bounds.pixel * frame.views[view].lod_error, follows_camera ? on_camera : 0);
}

// Looking first spares nearly every atomic.
void use_cells(ivec4 region, uint view, uint kind) {
    ivec4 used = region_of(view, kind);
    if (any(lessThan(region.xy, used.xy)) || any(greaterThan(region.zw, used.zw))) {
        uint first = 8 * view + 4 * kind;
        atomicMin(counters.regions[first], region.x);
        atomicMin(counters.regions[first + 1], region.y);
        atomicMax(counters.regions[first + 2], region.z);
        atomicMax(counters.regions[first + 3], region.w);
    }
}

bool is_admitting() {
    return pass.is_admitting != 0;
}

bool is_tiny(ScreenBounds bounds) {
    return bounds.is_small && bounds.pixels_across < MAX_IMPOSTOR_PIXELS;
}

bool reserve_small_parts(uint count) {
    if (counters.reserved_small_parts >= frame.small_capacity) return false;
    RESERVE(first, counters.reserved_small_parts, count);
    return first + count <= frame.small_capacity;
}

// The nearest baked pose of the first clip that the character plays.
uvec2 baked_pose(uint entries, uvec2 time, uint look) {
    Entry entry = Entries(record(entries)).at[0];
    Clips clip = Clips(asset((entry.flags & ENTRY_POSE) != 0 ? NOWHERE : entry.first));
    if (clip.at[0].baked == NOWHERE) return record(Looks(record(look)).at[0].rest);
    return offset_by(asset(clip.at[0].baked), nearest_step(clip, phase_of(entry, time)) * clip.at[0].bone_count * 16 + IS_PACKED);
}

// Room for a character's pose, now and in the frame before.
uvec2 reserve_pose(uint vectors) {
    RESERVE(first, counters.pose_vectors, vectors * frame.pose_count);
    return uvec2(first, first + vectors);
}

// Lists a row for far_pose.comp.
void start_far_pose(uint row) {
    RESERVE(place, counters.posed_impostors, 1);
    States(frame.impostor_rows).at[POSED_LIST * frame.row_count + place] = row;
}

// Lists one for modify.comp.
void start_modified_pose(uint row, bool starts_from_baked, bool has_job) {
    TALLY(counters.modified_impostors, !has_job)
    if (starts_from_baked) {
        RESERVE(place, counters.modified_from_baked, 1);
        States(frame.impostor_rows).at[MODIFIED_LIST * frame.row_count + place] = row;
    } else {
        RESERVE(place, counters.modified_from_keys, 1);
        States(frame.impostor_rows).at[(MODIFIED_LIST + 1) * frame.row_count - 1 - place] = row;
    }
}

// Gives the character a job, and a draw item in each of these views. Returns the addresses of its bones, now and in
// the frame before, for impostors.
uvec4 start_job(uint row, uint look, uint level_errors, Box box, float on_camera, uint views, uint job_flags) {
    RESERVE(job, counters.jobs[3], 1);
    TALLY(counters.jobs[0], job < MAX_GROUPS)
    bool is_captured = row == frame.captured_row;
    if (is_captured) counters.captured_job = job;
    // The finest level places the vertices for all, so which shadow maps hold the character must not decide it.
    float finest = is_captured ? 0 : has_camera_and_more() ? on_camera : UNBOUNDED;
    uint wanted = is_captured ? ALL_MESHES : 0;
    uint mirrored = determinant_of(box.matrix) < 0 ? MIRRORED : 0;
    ScreenBounds first_eye = ScreenBounds(0, 0, false, 0, ivec4(0));
    for (uint step = 0; step < frame.view_count; step++) {
        uint view = inside(step, MAX_VIEWS), flags = frame.views[view].flags, eyes = 1;
        if ((views >> view & 1) == 0) continue;
        ScreenBounds bounds = screen_bounds_of(box, view);
        // An outline is drawn from the hardware's instances.
        bounds.is_small = bounds.is_small && (flags & VIEW_RASTERS) != 0 && !has_outline(row);
        if (bounds.is_small) use_cells(bounds.region, view, TRIANGLE_CELLS);
        if ((flags & VIEW_IS_FIRST_EYE) != 0) {
            first_eye = bounds;
            continue;
        }
        if ((flags & VIEW_IS_SECOND_EYE) != 0) {
            bounds = for_both_eyes(first_eye, bounds);
            view = inside(view - 1, MAX_VIEWS);
            eyes = 2;
        }
        float allowed = allowed_error(bounds, view, on_camera);
        finest = min(finest, allowed);
        bool is_small = bounds.is_small && reserve_small_parts(eyes * Looks(record(look)).at[0].small_parts);
        uint subpixels = !is_small ? 0 : bounds.pixels_across < MAX_SMALL_PIXELS / 4 ? 8 : 6;
        uint exposed = allowed > Looks(record(look)).at[0].enclosed_error ? ~Looks(record(look)).at[0].enclosed_meshes : ALL_MESHES;
        uint meshes = exposed;
        if ((flags & VIEW_OCCLUDES) != 0) meshes &= ~States(frame.views[view].history).at[row];
        wanted |= meshes;
        RESERVE(draw_item, counters.draw_items[3], 1);
        DrawItems(frame.draw_items).at[draw_item] = DrawItem(row, job, view, bounds.pixel, subpixels, bounds.distance, meshes, mirrored, allowed, exposed, uint[](0, 0));
        if (draw_item % DRAW_ITEMS_PER_GROUP == 0) atomicMax(counters.draw_items[0], min(draw_item / DRAW_ITEMS_PER_GROUP + 1, MAX_GROUPS));
    }
    uint mesh_set = Looks(record(look)).at[0].mesh_set;
    uvec2 memory = reserve_pose(layout_of(MeshSets(record(mesh_set)).at[0], 0).end);
    Jobs(frame.jobs).at[job] = Job(row, mesh_set, memory.x, finest, wanted, 0, job_flags, level_errors);
    return uvec4(pose_memory(memory.x), pose_memory(memory.y));
}

// Returns whether it belongs among the small impostors.
bool cull(uint row, inout uint visible) {
    Character character = Characters(frame.characters).at[row];
    if (character.look == NOWHERE) return false;
    Rows matrix = Transforms(frame.transforms).at[row];
    float rest_scale = largest_scale(matrix);
    vec3 origin = vec3(matrix.x.w, matrix.y.w, matrix.z.w);
    Box box = Box(matrix, origin, transform_vector(matrix, character.center), character.half_size, max(rest_scale * character.growth, 1e-30), rest_scale);
    vec2 fur_distances = unpack_pair(Looks(record(character.look)).at[0].fur_distances);
    float fur_distance = max(fur_distances.x, fur_distances.y * rest_scale);
    if (frame.culls_shells == 0 && fur_distance > 0) fur_distance = 1e38;
    if (frame.fur_quality == 0) fur_distance = 0;

    vec2 errors = unpack_pair(character.impostor_errors);
    bool is_unbaked = (character.entry_count & IS_UNBAKED) != 0;
    // Motion vectors need the pose of the frame before to be right too.
    if (frame.pose_count == 2 && (past_of(row).at[0].flags & PAST_WAS_UNBAKED) != 0) is_unbaked = true;

    float on_camera = allowed_on_camera(box);

    // A bit for each view.
    uint near = 0, far = 0, posed = 0;
    bool is_on_camera = false, is_medium = false, has_gone = opacity_of(row) == 0;
    float least_allowed = 1e30;
    for (uint step = 0; step < frame.view_count; step++) {
        uint view = inside(step, MAX_VIEWS), flags = frame.views[view].flags;
        if (has_gone || frame.culls != 0 && !is_inside(box, view)) continue;
        is_on_camera = is_on_camera || (flags & VIEW_CASTS_SHADOWS) == 0;
        ScreenBounds bounds = screen_bounds_of(box, view);
        float allowed = allowed_error(bounds, view, on_camera);
        least_allowed = min(least_allowed, allowed);
        if ((flags & VIEW_DRAWS_IMPOSTORS) != 0 && is_tiny(bounds) && errors.x < allowed && bounds.distance >= fur_distance) {
            far |= 1u << view;
            is_medium = is_medium || bounds.pixels_across > SMALL_IMPOSTOR_PIXELS;
            posed |= uint(is_unbaked || errors.y >= allowed) << view;
            use_cells(bounds.region, view, IMPOSTOR_CELLS);
        } else {
            near |= 1u << view;
        }
    }
    visible += uint(is_on_camera);
    near = with_both_eyes(near);
    far &= ~near;
    posed = with_both_eyes(posed) & far;

    Impostors impostors = Impostors(frame.impostors);
    bool is_large = false, needs_job = is_requested(row);
    if ((near | posed) != 0 || needs_job) {
        bool is_modified = (character.entry_count & IS_MODIFIED) != 0;
        bool has_job = frame.limits_jobs == 0 || needs_job;
        if (!has_job && !is_admitting()) {
            apply_for_job(row, errors.x / max(least_allowed, 1e-30), is_unbaked || is_modified);
            return false;
        }
        uvec4 own = uvec4(0);
        has_job = has_job || is_admitted(row, JOB_QUEUE, frame.job_capacity - frame.reserved_jobs);
        bool is_skinned = has_job && (near != 0 || needs_job), has_pose = has_job && (is_modified || !is_skinned);
        ModifierSets modifiers = ModifierSets(record(is_modified ? after_entries(character.entries, character.entry_count) : NOWHERE));
        if (is_skinned) {
            uint job_flags = is_modified ? JOB_IS_MODIFIED : posed != 0 ? JOB_POSES_IMPOSTOR : 0;
            own = start_job(row, character.look, character.level_errors, box, on_camera, near, job_flags);
        }
        if (has_pose) {
            uint span = is_modified ? modifiers.at[0].bone_span : MeshSets(record(Looks(record(character.look)).at[0].mesh_set)).at[0].bone_span;
            uvec2 memory = reserve_pose(3 * span);
            own = uvec4(pose_memory(memory.x), pose_memory(memory.y));
        } else if (!has_job) {
            has_pose = (is_unbaked || is_modified) && is_admitted(row, POSE_QUEUE, frame.impostor_pose_capacity);
            if (has_pose) own = pooled_pose();
            TALLY(counters.over_limit, near != 0 || !has_pose)
            for (uint step = 0; step < frame.view_count; step++) {
                uint view = inside(step, MAX_VIEWS);
                if ((near >> view & 1) == 0) continue;
                ScreenBounds bounds = screen_bounds_of(box, view);
                use_cells(bounds.region, view, IMPOSTOR_CELLS);
                is_medium = is_medium || bounds.pixels_across > SMALL_IMPOSTOR_PIXELS;
                is_large = is_large || !is_tiny(bounds);
            }
            far |= near;
            posed = has_pose ? far : 0;
        }
        if (has_pose && !is_modified) start_far_pose(row);
        if (has_pose && is_modified) start_modified_pose(row, !is_skinned && !is_unbaked && modifiers.at[0].baked_error < least_allowed, is_skinned);
        if (posed != 0 || has_pose) {
            impostors.at[row].poses[1] = own.xy;
            impostors.at[row].poses[3] = own.zw;
        }
    }
    if (far == 0) return false;
    impostors.at[row].views = posed << MAX_VIEWS | far;
    impostors.at[row].look = character.look;
    impostors.at[row].poses[0] = baked_pose(character.entries, frame.time, character.look);
    if (frame.pose_count == 2) {
        impostors.at[row].poses[2] = baked_pose(playing_of(row, true).entries, time_of(row, true), character.look);
    }
    if (is_large) {
        States(frame.impostor_rows).at[LARGE_LIST * frame.row_count + atomicAdd(counters.large_impostors, 1)] = row;
    } else if (is_medium) {
        RESERVE(place, counters.medium_impostors, 1);
        States(frame.impostor_rows).at[frame.row_count - 1 - place] = row;
    }
    return !is_large && !is_medium;
}

uint row_at(uint index) {
    return is_admitting() ? candidates().at[index] : index;
}

void main() {
    uint stride = DISPATCH_WIDTH * pass.rows_each, count = is_admitting() ? counters.candidates[JOB_QUEUE] : frame.row_count;
    for (uint first = gl_WorkGroupID.x * gl_WorkGroupSize.x * pass.rows_each + gl_LocalInvocationID.x; first < count; first += stride) {
        uint visible = 0, far = 0;
        for (uint turn = 0; turn < pass.rows_each; turn++) {
            uint index = first + gl_WorkGroupSize.x * turn;
            if (index < count && cull(row_at(index), visible)) far |= 1u << turn;
        }
        if (!is_admitting()) TALLY(counters.visible, visible)
        if (far == 0) continue;
        RESERVE(place, counters.impostors, bitCount(far));
        for (; far != 0; far &= far - 1) States(frame.impostor_rows).at[place++] = row_at(first + gl_WorkGroupSize.x * findLSB(far));
    }
}
