// Finds the views that see each character, and the error that each allows. A character that any sees gets a job.
#version 460
#include "work.glsl"

layout(local_size_x = 64) in;

// An upper bound on how much a matrix lengthens a vector; exact when there is no shear.
float largest_scale(Rows matrix) {
    mat3 transposed = mat3(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz);
    mat3 gram = transposed * transpose(transposed);
    vec3 sums = abs(gram[0]) + abs(gram[1]) + abs(gram[2]);
    return sqrt(max(sums.x, max(sums.y, sums.z)));
}

// The greatest value that a plane's equation takes in the character's box.
float farthest(vec4 plane, vec3 center, Rows matrix, vec3 half_size) {
    vec3 in_model = plane.x * matrix.x.xyz + plane.y * matrix.y.xyz + plane.z * matrix.z.xyz;
    return dot(plane.xyz, center) + plane.w + dot(abs(in_model), half_size);
}

uint reserve_small_parts(uint count) {
    if (atomicOr(counters.small_parts[3], 0) >= frame.small_capacity) return NONE;
    uint first = atomicAdd(counters.small_parts[3], count);
    if (first + count > frame.small_capacity) return NONE;
    atomicMax(counters.small_end, first + count);
    atomicMax(counters.small_parts[0], min(first + count, MAX_GROUPS));
    return first;
}

void cull(uint row) {
    Character character = Characters(frame.characters).at[row];
    if (character.dress == NOWHERE) return;
    Rows matrix = Transforms(frame.transforms).at[row];
    vec3 offset = transform_vector(matrix, character.center);
    vec3 origin = vec3(matrix.x.w, matrix.y.w, matrix.z.w);
    float scale = max(largest_scale(matrix) * character.growth, 1e-30);

    uint job = NONE;
    float finest = 1e30;
    if (row == frame.captured_row) {
        job = atomicAdd(counters.jobs[3], 1);
        counters.captured_job = job;
        finest = 0;
    }
    bool is_on_camera = false;
    for (uint view = 0; view < frame.view_count; view++) {
        vec3 center = origin - frame.views[view].eye + offset;
        bool is_inside = true;
        for (uint plane = 0; plane < 6; plane++) {
            is_inside = is_inside && farthest(frame.views[view].planes[plane], center, matrix, character.half_size) >= 0;
        }
        if (!is_inside && frame.culls != 0) continue;

        vec4 depth_plane = transpose(frame.views[view].clip_from_relative)[3];
        float nearest = max(-farthest(-depth_plane, center, matrix, character.half_size), 0);
        float pixel = min(frame.views[view].pixel_size * nearest / scale, 1e18);
        finest = min(finest, pixel * frame.lod_error);
        uint small_parts = NONE;
        if ((frame.views[view].flags & VIEW_RASTERS) != 0) {
            // Compute does not clip, so the character must lie between the near and far planes.
            bool is_whole = farthest(-frame.views[view].planes[4], center, matrix, character.half_size) < 0
                && farthest(-frame.views[view].planes[5], center, matrix, character.half_size) < 0;
            float radius = length(character.half_size) * scale / max(character.growth, 1e-15);
            // Perspective stretches what is off to the side.
            float stretch = frame.views[view].backward == vec3(0) ? (length(center) + radius) * length(depth_plane.xyz) / nearest : 1;
            if (is_whole && 2 * radius * stretch < MAX_SMALL_PIXELS * frame.views[view].pixel_size * nearest) {
                small_parts = reserve_small_parts(Dresses(record(character.dress)).at[0].part_count);
            }
        }
        is_on_camera = is_on_camera || (frame.views[view].flags & VIEW_CASTS_SHADOWS) == 0;

        if (job == NONE) job = atomicAdd(counters.jobs[3], 1);
        uint sighting = atomicAdd(counters.sightings[3], 1);
        uint judge = (frame.views[view].flags & VIEW_CASTS_SHADOWS) != 0 ? frame.main_view : view;
        float distance = length(origin - frame.views[judge].eye);
        Sightings(frame.sightings).at[sighting] = Sighting(row, job, view, pixel, small_parts, distance, uint[](0, 0));
        if (sighting % SIGHTINGS_PER_GROUP == 0) {
            atomicMax(counters.sightings[0], min(sighting / SIGHTINGS_PER_GROUP + 1, MAX_GROUPS));
        }
    }
    if (job == NONE) return;
    if (is_on_camera) atomicAdd(counters.visible, 1);

    uint wardrobe = Dresses(record(character.dress)).at[0].wardrobe;
    uint memory = atomicAdd(counters.pose_vectors, layout_of(Wardrobes(record(wardrobe)).at[0], 0).end);
    Jobs(frame.jobs).at[job] = Job(row, wardrobe, memory, finest);
    if (job < MAX_GROUPS) atomicMax(counters.jobs[0], job + 1);
}

void main() {
    for (uint row = gl_GlobalInvocationID.x; row < frame.row_count; row += gl_NumWorkGroups.x * 64) cull(row);
}
