// The lists that the passes hand to each other within a frame.
#ifndef WORK_GLSL
#define WORK_GLSL

#include "modifiers.glsl"

// Graphics stages may not even declare writable buffers without a device feature.
#ifdef COMPUTE
#define WRITABLE
#else
#define WRITABLE readonly
#endif

#ifdef COMPUTE
// For a dispatch with a row of groups for each view of the phase.
uint dispatched_view(uint late_view) {
    return gl_WorkGroupID.y + (late_view == NONE ? 0 : late_view);
}

// How far an invocation steps through a list that the whole dispatch shares.
#define DISPATCH_WIDTH (gl_NumWorkGroups.x * gl_WorkGroupSize.x)
#endif

// Passes loop over their work with a stride, since a dispatch has at most this many groups on an axis.
const uint MAX_GROUPS = 65535;
const uint DRAW_ITEMS_PER_GROUP = 64;
const uint CHUNK_VERTICES = 256;
// The most triangles in a small part, and the most pixels across its character. The second keeps edge equations within
// 32 bits.
const uint MAX_SMALL_TRIANGLES = 4096;
const uint MAX_SMALL_PIXELS = 720;
// The most pixels across a character that is drawn as impostors by choice.
const uint MAX_IMPOSTOR_PIXELS = 180;
// One invocation draws a whole impostor up to this many pixels across. This many share the billboards of a larger one.
const uint SMALL_IMPOSTOR_PIXELS = 24;
const uint IMPOSTOR_SHARES = 8;
// `impostor_rows` is lists of a word for each row. The first has small impostors at its start and medium ones at its end.
// The last two exist only when jobs are limited.
const uint POSED_LIST = 1;
// Those that start from a baked pose are at its start, and the others at its end, so that a wave does one or the other.
const uint MODIFIED_LIST = 2;
const uint LARGE_LIST = 3;
const uint CANDIDATE_LIST = 4;
const uint PRIORITY_STEPS = 32;
// Past the detail limit, characters queue for a job, and those that no baked pose can show also for a pose alone.
const uint JOB_QUEUE = 0;
const uint POSE_QUEUE = 1;
const uint QUEUES = 2;
// In the list of fur, a command's first instance is this times its part's, plus WHOLE_PART if it draws no shell.
const uint LAYERS_PER_INSTANCE = 256;
const uint WHOLE_PART = 128;
// In the list of outlines, it is this times its part's.
const uint OUTLINE_COPIES = 6;

layout(buffer_reference, std430, buffer_reference_align = 16) WRITABLE buffer Counters {
    // Arguments of indirect dispatches, each with the length of its list as the fourth word.
    uint jobs[4];
    uint draw_items[4];
    uint chunks[4];
    uint small_parts[4];
    uint pose_vectors;
    uint reserved_vertices;
    uint instances;
    uint captured_job;
    // Statistics. Those of two words are 64-bit, low word first.
    uint visible;
    uint skinned_vertices;
    uint fallback_vertices[2];
    uint triangles[2];
    uint shells;
    uint impostors;
    uint over_limit;
    uint hidden_meshes;
    uint reserved_small_parts;
    // The small parts that an earlier phase has rasterised.
    uint small_parts_done;
    uint medium_impostors;
    uint large_impostors;
    uint posed_impostors;
    // Those of them that are past the detail limit.
    uint pooled_poses;
    // Characters whose modifiers are worked out, from a baked pose and from keys, and those of them that have no job.
    uint modified_from_baked;
    uint modified_from_keys;
    uint modified_impostors;
    uint candidates[QUEUES];
    // For each view and kind, the cells of `visibility` in use: left, top, right and bottom. The last two are outside.
    int regions[4 * 2 * MAX_VIEWS];
    uint listed[MAX_VIEWS * MAX_STREAMS];
    // For each queue, the candidates in each run of PRIORITY_STEPS priorities, and in each priority.
    uint in_band[QUEUES * PRIORITY_STEPS];
    uint in_priority[QUEUES * PRIORITY_STEPS * PRIORITY_STEPS];
};
#define counters Counters(frame.counters)

#define ADD_WIDE(COUNTER, LOW, HIGH) { \
    uint before = atomicAdd(COUNTER[0], LOW); \
    uint high = HIGH + (before + (LOW) < before ? 1 : 0); \
    if (high != 0) atomicAdd(COUNTER[1], high); \
}

// A mask has a bit for each mesh of a mesh set. The meshes past the 31st share the last.
const uint ALL_MESHES = 0xffffffffu;

uint bit_of(uint mesh) {
    return 1u << min(mesh, 31);
}

// In the address of an impostor's pose: its matrices are packed.
const uint IS_PACKED = 1;

const uint JOB_POSES_IMPOSTOR = 1;
// Its bones come from modify.comp.
const uint JOB_IS_MODIFIED = 2;

// One pose to work out and skin, for all views.
struct Job {
    uint character;
    uint mesh_set;
    // Where its bones, palette, mesh states and morph weights begin in `poses`, in vectors.
    uint memory;
    // The smallest error that any view allows, in model units.
    float error;
    // Masks of the meshes that some view draws, and of those that an earlier phase has skinned.
    uint wanted;
    uint done;
    uint flags;
    // The character's.
    uint level_errors;
};

// A character that is drawn as impostors.
struct Impostor {
    // A bit for each view that draws it so. Then, from MAX_VIEWS up, one for each that needs its own pose.
    uint views;
    uint look;
    // Addresses of a model_from_bone matrix for each bone: baked, then its own. The last two are those of the frame
    // before, if any view has motion vectors.
    uvec2 poses[4];
};

// What decides a character's pose, besides the time.
struct Playing {
    uint entries;
    uint entry_count;
    // As in its look.
    uint morph_weights;
    uint mesh_set;
};

// The row has no frame before, so it has not moved.
const uint PAST_IS_NEW = 1;
// Of its latest pose, and in the next bit up of its previous one.
const uint PAST_IS_UNBAKED = 2;
const uint PAST_WAS_UNBAKED = 4;
const uint PAST_IS_MODIFIED = 8;
const uint PAST_WAS_MODIFIED = 16;

// A row in the last two frames that had motion vectors. The CPU keeps what it points to for one frame more.
struct Past {
    Rows previous;
    Rows latest;
    Playing previous_playing;
    Playing latest_playing;
    uint frame_number;
    // The high half of its `entry_count`.
    uint stamp;
    uint flags;
    uint unused;
};
const uint PAST_BYTES = 144;

// One character in one view.
struct DrawItem {
    uint character;
    uint job;
    uint view;
    // Model units that a pixel spans, at the character's nearest point.
    float pixel;
    // As in SmallPart, or zero if its parts cannot be small ones.
    uint subpixel_bits;
    // World units from the eye, or for a shadow from the main view's.
    float distance;
    // A mask of the meshes that this phase draws.
    uint meshes;
    // MIRRORED, if its transform is. It is worked out once, so that every pass chooses the same slot.
    uint mirrored;
    // How far its levels may stray, in model units.
    float allowed_error;
    // A mask of the meshes that it may draw at all.
    uint exposed_meshes;
    uint unused[2];
};

// A run of one mesh's vertices to skin.
struct Chunk {
    uint geometry;
    uint palette;
    // In `poses`, in words.
    uint morph_weights;
    uint morph_masks;
    // The mesh's flags, then the level.
    uint flags_and_level;
    uint first;
    uint count;
    uint destination;
};
const uint LEVEL_SHIFT = 8;

const uint MIRRORED = 0x80000000u;
// In place of a first vertex: the mesh was not skinned in compute.
const uint UNSKINNED = 0x7fffffffu;
// With this bit, the rest points to the mesh's own vertices: it has one joint, which joins the instance's matrix.
const uint RIGID = 0x40000000u;

bool is_unskinned(uint vertices) {
    return (vertices & ~MIRRORED) == UNSKINNED;
}

bool is_rigid(uint vertices) {
    return (vertices & RIGID) != 0 && !is_unskinned(vertices);
}

// One part of one character in one view. It holds all that the vertex shader usually needs, so that it arrives as
// vertex attributes and no vertex has to follow pointers.
struct Instance {
    Rows relative_from_model;
    // Four halves: the material's colour times the part's.
    uvec2 color;
    uint material;
    uint flags;
    uint character;
    uint part;
    uint job;
    // The mesh's first skinned vertex, and MIRRORED.
    uint vertices;
};

// An instance that is rasterised in compute, or a run of its triangles.
struct SmallPart {
    Instance instance;
    uint first_index;
    uint vertex_offset;
    uint triangles;
    uint triangle_count;
    uint view;
    // Vertices snap to a grid this fine: that of most hardware, unless edge equations would overflow.
    uint subpixel_bits;
    // Its triangles are too small to tell apart, so those in one pixel may be shaded as one.
    uint is_dense;
    // It has holes, or is fading.
    uint cuts_out;
};
const uint SMALL_PART_BYTES = 112;

// One part of a character whose geometry the host has asked for. They are in the order of their rows.
struct Export {
    uint character;
    uint mesh;
    uint level;
    uint hidden_zones;
    // As in its Slot.
    uint first_index;
    uint index_count;
    uint vertex_offset;
    // Zero if another part of its mesh writes the vertices.
    uint vertex_count;
    // Where they go in `exported`, in words.
    uint first_position;
    uint first_corner;
};

struct Command {
    uint index_count;
    uint instance_count;
    uint first_index;
    uint vertex_offset;
    uint first_instance;
    // Only for listed commands: the order to draw in.
    float distance;
    uint character;
    // Twice the part's place in its look, and one more for its fur.
    uint order;
};

ARRAY(Exports, Export, 4, readonly);
ARRAY(Jobs, Job, 16, WRITABLE);
ARRAY(Impostors, Impostor, 8, WRITABLE);
ARRAY(Pasts, Past, 16, WRITABLE);
ARRAY(DrawItems, DrawItem, 16, WRITABLE);
ARRAY(Chunks, Chunk, 16, WRITABLE);
ARRAY(Instances, Instance, 16, WRITABLE);
ARRAY(SmallParts, SmallPart, 16, WRITABLE);
ARRAY(Commands, Command, 16, WRITABLE);
ARRAY(Matrices, Rows, 16, WRITABLE);
ARRAY(Weights, float, 4, WRITABLE);
ARRAY(States, uint, 4, WRITABLE);
ARRAY(Skinned, uvec4, 16, WRITABLE);

uvec2 pose_memory(uint vector) {
    return offset_by(frame.poses, vector * 16);
}

// A job's memory. `MeshSet::pose_vectors` on the CPU gives the same total.
struct Layout {
    // For impostors: a model_from_bone for each bone of the skeleton, at the start.
    uint model_bones;
    uint bones;
    uint palette;
    // For each mesh: its first skinned vertex, and MIRRORED.
    uint states;
    uint morph_weights;
    // A bit for each morph whose weight is not zero.
    uint morph_masks;
    uint end;
};

Layout layout_of(MeshSet mesh_set, uint start) {
    uint bones = start + 3 * mesh_set.bone_span;
    uint palette = bones + 3 * mesh_set.bone_count;
    uint states = palette + 3 * mesh_set.joint_count;
    uint morph_weights = states + (mesh_set.mesh_count + 3) / 4;
    uint morph_masks = morph_weights + (mesh_set.morph_count + 3) / 4;
    return Layout(start, bones, palette, states, morph_weights, morph_masks, morph_masks + (mesh_set.morph_mask_count + 3) / 4);
}

// All that skins a mesh, but for which vertices.
Chunk chunk_of(SkinnedMesh mesh, Layout memory, uint level) {
    return Chunk(
        mesh.geometry, memory.palette + 3 * mesh.first_joint, 4 * memory.morph_weights + mesh.first_morph,
        4 * memory.morph_masks + mesh.first_morph_mask, mesh.flags | level << LEVEL_SHIFT, 0, 0, 0
    );
}

// The frame before has a second such block.
Layout layout_of(MeshSet mesh_set, uint start, bool is_previous) {
    return layout_of(mesh_set, is_previous ? layout_of(mesh_set, start).end : start);
}

ivec4 region_of(uint view, uint kind) {
    uint first = 8 * view + 4 * kind;
    return ivec4(counters.regions[first], counters.regions[first + 1], counters.regions[first + 2], counters.regions[first + 3]);
}

ivec4 region_of(uint view) {
    ivec4 triangles = region_of(view, TRIANGLE_CELLS), impostors = region_of(view, IMPOSTOR_CELLS);
    return ivec4(min(triangles.xy, impostors.xy), max(triangles.zw, impostors.zw));
}

// The place of a row's first export, or of the next row's.
uint first_export_of(uint row) {
    uint low = 0;
    for (uint end = frame.export_count; low < end;) {
        uint middle = (low + end) / 2;
        if (Exports(frame.exports).at[inside(middle, frame.export_count)].character < row) low = middle + 1; else end = middle;
    }
    return low;
}

bool is_export_of(uint place, uint row) {
    return place < frame.export_count && Exports(frame.exports).at[inside(place, frame.export_count)].character == row;
}

// The coarsest level whose error is allowed.
uint level_of(uint level_errors, uint mesh, float allowed) {
    Vectors errors = Vectors(record(level_errors + mesh));
    uvec4 passed = uvec4(lessThan(errors.at[0], vec4(allowed))) + uvec4(lessThan(errors.at[1], vec4(allowed)));
    return max(passed.x + passed.y + passed.z + passed.w, 1) - 1;
}

#endif
