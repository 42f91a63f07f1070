// What every pass knows about the frame: the views, the light, and where the buffers are.
#ifndef FRAME_GLSL
#define FRAME_GLSL

#include "scene.glsl"

const uint MAX_VIEWS = 16;
const uint MAX_STREAMS = 20;
const uint FUR_STREAM = 16;
const uint BLENDED_STREAM = 17;
const uint OUTLINE_STREAM = 18;
const uint MAX_CASCADES = 4;
const uint MAX_DEPTH_BUFFERS = 4;
const uint PYRAMID_LEVELS = 6;
const uint MAX_LOCAL_LIGHTS = 64;
const uint MAX_PLANES = 14;
const uint TRIAL_SHARE = 16;
// The grid of far shadows, and the steps in which a cell counts how many times over it is covered.
const uint FAR_SHADOW_COLUMNS = 1024;
const uint FAR_SHADOW_ROWS = 576;
const float FAR_SHADOW_STEPS = 4096.0;

const uint ALPHA_OPAQUE = 0;
const uint ALPHA_CUTOUT = 1;
const uint ALPHA_BLENDED = 2;
// What a cell of the visibility buffer holds. Each kind is shaded by a draw of its own.
const uint TRIANGLE_CELLS = 0;
const uint IMPOSTOR_CELLS = 1;

const uint MAX_CELL_SAMPLES = 8;
// The most times that one kind is shaded in a pixel. Further samples share the last result.
const uint MAX_SHADINGS = 4;
const uint MAX_IMPOSTOR_SHADINGS = 2;
// The ids of the specialization constants.
const uint ALPHA_ID = 100;
const uint MODULE_ID = 101;
const uint CELL_KIND_ID = 102;
const uint SKINS_ID = 103;
const uint FOR_GPU_ID = 104;
const uint IS_STEREO_ID = 105;

// On a CPU, shared memory is no nearer than any other, and rounding is slow.
layout(constant_id = FOR_GPU_ID) const bool FOR_GPU = false;

const uint DEBUG_OFF = 0;
const uint DEBUG_REGION = 3;
const uint DEBUG_SHELL_COUNT = 2;

const uint VIEW_CASTS_SHADOWS = 1;
const uint VIEW_ENCODES_SRGB = 2;
const uint VIEW_REVERSED = 4;
const uint VIEW_CLOCKWISE = 8;
// Its small triangles are rasterised in compute.
const uint VIEW_RASTERS = 16;
const uint VIEW_HAS_COLOR = 32;
const uint VIEW_DRAWS_IMPOSTORS = 64;
// The host lends its depth, and what that does not hide is drawn in a late phase.
const uint VIEW_OCCLUDES = 128;
const uint VIEW_HAS_MOTION = 256;
// Its cells have a second layer, for the blended parts of impostors.
const uint VIEW_BLENDS_IMPOSTORS = 512;
// Blended parts are sorted and drawn with the fur.
const uint VIEW_MIXES_FUR = 1024;
const uint VIEW_HAS_OPAQUE_FUR = 2048;
// A stereo view is two in a row, with one `eye`. The first has the draw items and commands of both.
const uint VIEW_IS_FIRST_EYE = 4096;
const uint VIEW_IS_SECOND_EYE = 8192;

// Positions are "relative": in world axes, but measured from the view's eye, so they stay exact far from the origin.
struct View {
    mat4 clip_from_relative;
    mat4 relative_from_clip;
    // The rows of a projection to cells of `visibility`, with the centre of the first at zero.
    vec4 cells_from_relative[4];
    // The x, y and w rows of projections to shares of the viewport, without jitter: now, and in the frame before.
    Rows steady;
    Rows previous;
    // The sides, the two ends of the depth range, then any that bound a shadow's receivers.
    vec4 planes[MAX_PLANES];
    vec3 eye;
    // World units that a pixel spans, for each unit of clip-space w.
    float pixel_size;
    // For an orthographic view, the direction to the viewer; else zero.
    vec3 backward;
    uint flags;
    // The scale, then the offset, from normalised coordinates to pixels from the centre of the one at `origin`.
    vec4 viewport;
    ivec2 origin;
    uvec2 size;
    vec2 depth_range;
    // Its place in `visibility`, which has this many cells along a pixel's side: a half or one.
    uint first_cell;
    float cells_per_pixel;
    uint plane_count;
    // The error that it allows, in pixels.
    float lod_error;
    // For each row, a bit for each mesh that was hidden when last tested.
    uvec2 history;
    // Its place among the lent depth buffers, and the samples and rounding of that one.
    uint depth_buffer;
    uint samples;
    float depth_step;
    // The keys in each cell.
    uint cell_samples;
    ivec2 cell_count;
    float mip_bias;
    // How many pixels wide an outline is.
    float outline_width;
    // Where it really looks from. It is zero but for a second eye.
    vec3 viewpoint;
    uint unused;
};

// Draws that share a pipeline and a winding. Each is one multi-draw.
struct Stream {
    // A listed stream has a command for each instance, in a region of each view's list. The others use slots.
    uint is_listed;
    uint first;
    uint capacity;
    uint unused;
};

struct Cascade {
    // To texture coordinates and depth, from positions measured from `origin`.
    mat4 map_from_relative;
    vec3 origin;
    float texel_size;
    // It is read only where this plane's equation is positive, in positions measured from `origin`. That is a half at the eye.
    vec4 far_plane;
};

struct LocalLight {
    vec3 position;
    float inverse_range_squared;
    vec3 color;
    // Its strength is the cosine from `direction` times this, plus `cone_offset`.
    float cone_scale;
    vec3 direction;
    float cone_offset;
};

struct Light {
    vec3 to_sun;
    float exposure;
    vec3 sun_color;
    uint tone_maps;
    vec3 sky_color;
    float fog_density;
    vec3 ground_color;
    uint cascade_count;
    vec3 fog_color;
    float shadow_texel;
    uint has_soft_shadows;
    uint writes_ambient_share;
    // As a texture's index, or NONE, and the level for a roughness of 1.
    uint environment;
    float roughest_level;
    // src/asset/environment describes them.
    vec4 harmonics[9];
    // From an x and a z, measured from the main view's eye, and 1, to a cell of the far shadows and its w.
    Rows far_cells_from_ground;
    Cascade cascades[MAX_CASCADES];
};

layout(set = 1, binding = 0, std140) uniform Frame {
    uvec2 records;
    uvec2 assets;
    // As the host gave them, and as they are drawn. They differ only with a ground or riders.
    uvec2 given_transforms;
    uvec2 transforms;
    uvec2 markers;
    uvec2 characters;
    uvec2 counters;
    uvec2 jobs;
    uvec2 draw_items;
    uvec2 poses;
    uvec2 chunks;
    uvec2 skinned;
    uvec2 commands;
    uvec2 listed;
    uvec2 instances;
    uvec2 capture;
    uvec2 small_parts;
    uvec2 visibility;
    uvec2 impostors;
    uvec2 impostor_rows;
    uvec2 impostor_poses;
    uvec2 pyramid;
    uvec2 pasts;
    uvec2 effects;
    uvec2 far_shadows;
    uvec2 exports;
    uvec2 exported;
    uvec2 previous_time;
    uvec2 time;
    vec2 ground_corner;
    uvec2 ground_counts;
    float ground_spacing;
    // Among the assets, or NOWHERE.
    uint ground_heights;
    uint rider_levels;
    // The invocations that pose mounts, each with room in `poses` for `impostor_pose_bones`.
    uint seating_invocations;
    uint row_count;
    uint view_count;
    uint slots;
    uint slot_count;
    uint listed_per_view;
    uint skinned_capacity;
    uint chunk_capacity;
    uint culls;
    uint job_capacity;
    uint captured_row;
    uint small_capacity;
    float fur_quality;
    uint culls_shells;
    // The view that decides how much fur a shadow has.
    uint main_view;
    // Whether the crowd could ask for more jobs than there is room for.
    uint limits_jobs;
    // The bits of an impostor's key that number its billboard.
    uint billboard_bits;
    uint debug_view;
    // Two if any view has motion vectors: then each job also works out its pose in the frame before.
    uint pose_count;
    // The low word of the frame's number, and of the one before, or of this one again if that left nothing in `pasts`.
    uint number;
    uint previous_number;
    uint local_light_count;
    // How many characters past the detail limit `impostor_poses` has room for, and the bones in each of its poses.
    uint impostor_pose_capacity;
    uint impostor_pose_bones;
    // A bit for each view that is VIEW_IS_FIRST_EYE.
    uint first_eyes;
    // A part is rasterised in compute if its mean triangle's side is under this many cells. The second is for one
    // character in TRIAL_SHARE.
    float small_triangle_cells;
    float trial_triangle_cells;
    // The rows that `effects` has. One more, which is empty, stands for all the others.
    uint effect_rows;
    uint has_fades;
    // Moves the pattern that fades are dithered by.
    float dither_phase;
    // Nobody who is nearer than this casts a far shadow. It is zero if there are none.
    float far_shadow_start;
    uint export_count;
    // The jobs that are kept for captured and exported characters.
    uint reserved_jobs;
    uvec2 unused_pair;
    Wind wind;
    Light light;
    LocalLight local_lights[MAX_LOCAL_LIGHTS];
    Stream streams[MAX_STREAMS];
    View views[MAX_VIEWS];
} frame;

// `records` holds what dressing and playing change; `assets` holds meshes and clips.
uvec2 record(uint granule) {
    return offset_by(frame.records, granule * 32);
}

uvec2 asset(uint granule) {
    return offset_by(frame.assets, granule * 32);
}

vec3 transform_point(Rows matrix, vec3 point) {
    return vec4(point, 1) * mat3x4(matrix.x, matrix.y, matrix.z);
}

vec3 transform_vector(Rows matrix, vec3 vector) {
    return vector * mat3(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz);
}

vec4 times(vec4 row, Rows matrix) {
    return row.x * matrix.x + row.y * matrix.y + row.z * matrix.z + vec4(0, 0, 0, row.w);
}

Rows times(Rows outer, Rows inner) {
    return Rows(times(outer.x, inner), times(outer.y, inner), times(outer.z, inner));
}

float determinant_of(Rows matrix) {
    return dot(matrix.x.xyz, cross(matrix.y.xyz, matrix.z.xyz));
}

// An upper bound on how much a matrix lengthens a vector; exact when there is no shear.
float largest_scale(Rows matrix) {
    mat3 transposed = mat3(matrix.x.xyz, matrix.y.xyz, matrix.z.xyz);
    mat3 gram = transposed * transpose(transposed);
    vec3 sums = abs(gram[0]) + abs(gram[1]) + abs(gram[2]);
    return sqrt(max(sums.x, max(sums.y, sums.z)));
}

// Not unit length. The cofactors keep normals right under uneven scale, and the sign keeps them right in a mirror.
vec3 transform_normal(Rows matrix, vec3 normal) {
    vec3 first = cross(matrix.y.xyz, matrix.z.xyz);
    vec3 turned = normal * mat3(first, cross(matrix.z.xyz, matrix.x.xyz), cross(matrix.x.xyz, matrix.y.xyz));
    return dot(first, matrix.x.xyz) < 0 ? -turned : turned;
}

// A motion vector, for a point that is now at one relative position and was at another.
vec2 motion_between(vec3 position, vec3 previous_position, uint view) {
    if ((frame.views[view].flags & VIEW_HAS_MOTION) == 0) return vec2(0);
    vec3 now = transform_point(frame.views[view].steady, position), before = transform_point(frame.views[view].previous, previous_position);
    // What was behind the eye came from far outside the picture.
    return clamp(before.xy / max(before.z, 1e-20) - now.xy / now.z, -2, 2);
}

Rows from_eye(Rows matrix, uint view) {
    vec3 eye = frame.views[view].eye;
    matrix.x.w -= eye.x;
    matrix.y.w -= eye.y;
    matrix.z.w -= eye.z;
    return matrix;
}

Rows relative_from_model(uint character, uint view) {
    return from_eye(Transforms(frame.transforms).at[character], view);
}

#endif
