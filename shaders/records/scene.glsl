// The records that the CPU writes. The build makes the Rust structs and constants from the files in this folder.
//
// A field that points to other records is an offset into a heap, in granules of 32 bytes.
#ifndef RECORDS_GLSL
#define RECORDS_GLSL

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

const uint NONE = 0xffffffffu;
// The null pointer. Each heap starts with zeros, so following it gives empty records and more null pointers.
const uint NOWHERE = 0;
const uint MAX_LEVELS = 8;

// Three rows of an affine matrix.
struct Rows {
    vec4 x, y, z;
};

// Two numbers in a word, each the top half of a float.
vec2 unpack_pair(uint bits) {
    return uintBitsToFloat(uvec2(bits << 16, bits & 0xffff0000u));
}

// An error that no view allows.
const float UNBOUNDED = 1e18;
// Above a character's count of entries: no baked pose shows what it plays, a Modifiers record follows the entries, and
// that has operations.
const uint IS_UNBAKED = 0x8000;
const uint HAS_MODIFIERS = 0x4000;
const uint IS_MODIFIED = 0x2000;
const uint ENTRY_COUNT_BITS = 0x1fff;

struct Character {
    // Holds the posed mesh, in model space.
    vec3 center;
    // NOWHERE in an empty row.
    uint look;
    vec3 half_size;
    // The most that the animation enlarges a joint, over its rest size.
    float growth;
    uint entries;
    // In the low half, with those flags. The high half changes whenever the character did not move here from where the row's last was.
    uint entry_count;
    // A pair: how far its impostors stray, in model units, in its exact pose and in the nearest baked one.
    uint impostor_errors;
    // For each mesh of its mesh set, MAX_LEVELS floats: how far each level strays as it moves, in model units.
    uint level_errors;
};

const uint ENTRY_STARTS_LAYER = 1;
const uint ENTRY_CLAMPS = 2;
const uint ENTRY_FADES_OUT = 4;
const uint ENTRY_BACKWARD = 8;
const uint ENTRY_ADDITIVE = 16;
const uint ENTRY_POSE = 32;
const uint ENTRY_FADES_EVENLY = 64;
const uint ENTRY_HAS_THIRD = 128;

// One running playback. Each uvec2 is a 32.32 fixed-point number, low word first.
struct Entry {
    uvec2 anchor;
    uvec2 cycles_at_anchor;
    uvec2 cycles_per_second;
    uvec2 fade_start;
    float fade_seconds;
    float fade_out_rate;
    float weight;
    float mix;
    // Clips, or NOWHERE. With ENTRY_POSE, `first` points to a Local for each bone.
    uint first;
    uint second;
    uint mask;
    uint flags;
};
const uint ENTRY_GRANULES = 2;

// With ENTRY_HAS_THIRD, an entry's `second` points to this.
struct LaterClips {
    uint second;
    uint third;
    float third_share;
};

// src/bake/clip describes its channels, keys and baked poses.
struct Clip {
    // A word for the translation, rotation and scale of each bone, then for each morph track.
    uint channels;
    uint keys;
    uint constant_count;
    uint keys_in_frame;
    uint spans;
    // For the channels that keep their own keys.
    float duration;
    uint tracks;
    uint times;
    uint values;
    // Says which morph each morph track drives.
    uint morph_names;
    uint morph_count;
    uint bone_count;
    // Poses at even steps from start to end, each a packed model_from_bone for every bone. Far characters share them.
    uint baked;
    uint baked_steps;
    uint unused[2];
};

const uint CHANNEL_KIND_SHIFT = 22;
const uint CHANNEL_CONSTANT = 0;
const uint CHANNEL_EXACT = 2;

const uint INTERPOLATION_STEP = 0;
const uint INTERPOLATION_LINEAR = 1;
const uint INTERPOLATION_CUBIC = 2;

struct Track {
    uint key_count;
    uint interpolation;
    uint first_time;
    uint first_value;
};

struct MorphName {
    // A hash.
    uvec2 name;
    // The glTF node and morph index, which decide when both sides have them.
    uint node;
    uint index;
    float default_weight;
    // A weight over a half counts as 1, and any other as 0.
    uint is_binary;
};

// A bone's transform relative to its parent.
struct Local {
    vec4 rotation;
    vec3 translation;
    // In a mesh set: the bone's index in the skeleton, and its parent's in the mesh set.
    uint bone;
    vec3 scale;
    uint parent;
};
const uint LOCAL_BYTES = 48;

// What must be posed and skinned for one set of parts, whatever their colours and materials.
struct MeshSet {
    uint bones;
    uint bone_count;
    uint joints;
    uint joint_count;
    uint meshes;
    uint mesh_count;
    uint morphs;
    uint morph_count;
    // One more than the greatest index of its bones in the skeleton.
    uint bone_span;
    // Each mesh has one for every MORPHS_IN_MASK of its morphs.
    uint morph_mask_count;
    uint unused[2];
};

struct Joint {
    Rows bone_from_mesh;
    // Holds the vertices that it moves.
    vec3 center;
    uint bone;
    vec3 half_size;
    uint unused;
};

const uint MORPHS_IN_MASK = 32;

const uint MESH_TANGENTS = 1;
// Morphs, fur or dual quaternions may take it outside its joints' boxes.
const uint MESH_SWELLS = 2;
const uint MESH_KEEPS_VOLUME = 4;

// One mesh of a mesh set. The parts that share it are skinned together.
struct SkinnedMesh {
    uint geometry;
    uint first_joint;
    uint first_morph;
    uint flags;
    // Model units for each unit of the mesh.
    float scale;
    uint joint_count;
    uint morph_count;
    uint first_morph_mask;
};

struct Geometry {
    uint influence_starts;
    uint influences;
    // For each mask of its morphs, and each vertex: those that move it, and the first of their deltas.
    uint morph_runs;
    uint morph_deltas;
    // Zero until a morph is used.
    uint morph_mask_count;
    // What one step of a delta's position, normal and tangent is.
    float morph_steps[3];
    // Each level has its own copy of the skin vertices that it uses, moved to keep the surface's size.
    uint vertices[MAX_LEVELS];
    uint vertex_counts[MAX_LEVELS];
};

struct SkinVertex {
    vec3 position;
    uint frame;
    uvec4 influences;
};

struct DrawVertex {
    uint skin_vertex;
    uint details;
    uint color;
    uint regions;
    vec4 uvs;
};

struct MorphDelta {
    uvec2 position;
    uint normal;
    uint tangent;
};

// A look, as it is drawn.
struct Look {
    uint mesh_set;
    uint parts;
    uint part_count;
    // A weight for each morph of the mesh set, or NOWHERE if the look sets none.
    uint morph_weights;
    // STAND_INS that each stand for the whole character, then those of all its parts' impostors, largest first.
    uint billboards;
    uint billboard_count;
    // A model_from_bone for each bone in the rest pose.
    uint rest;
    // A pair: the greatest draw distances of its fur, of those in world units and of those in the model's.
    uint fur_distances;
    // The most that its parts need in one view.
    uint small_parts;
    // The bones that carry its billboards, with their ancestors. Their parents are numbered as in the skeleton.
    uint billboard_bones;
    uint billboard_bone_count;
    // In model units.
    float stand_in_error;
    // A mask of the meshes that others enclose, and the error of leaving them out.
    uint enclosed_meshes;
    float enclosed_error;
    uint unused[2];
};

const uint STAND_INS = 16;
const uint BILLBOARD_SHADOW_ONLY = 1;
const uint BILLBOARD_CUTOUT = 2;
const uint BILLBOARD_BLENDED = 4;
const uint BILLBOARD_STRETCHED = 8;
const uint MAX_BILLBOARD_LAYERS = 4;

// A part of an impostor that is rigid on one bone. src/bake/impostor/billboard.rs describes its texels.
struct Billboard {
    // A box in the bone's space.
    vec3 center;
    uint bone;
    vec3 half_size;
    uint flags;
    uint texels;
    uint surfels;
    uint resolution;
    // Its part's index in the look.
    uint part;
    // With BILLBOARD_STRETCHED: how the look's morphs scale it about its centre.
    vec3 stretch;
    // A part that can be seen through has maps of what lies behind its first surface.
    uint layers;
};
const uint BILLBOARD_GRANULES = 2;

// In a surfel's details: it is on a back face that the material culls.
const uint SURFEL_FILLS_GAP = 0x10000;

// A spot on a billboard's surface.
struct Surfel {
    uint frame;
    // The zone and handedness as in a draw vertex. The low half is the top of a float: UV units in a unit of the bone's space.
    uint details;
    uint color;
    uint regions;
    vec4 uvs;
};

// A morph weight that the look leaves to the clips.
const float UNSET_WEIGHT = -1e30;

// The low six bits are the hidden zones.
const uint PART_ZONES = 0x3f;
const uint PART_FUR = 0x40;
const uint PART_SHADOW_ONLY = 0x100;
const uint PART_SLEEVES = 0x200;
const uint PART_COLORED = 0x8000;
const uint PART_FLAT = 0x400;
const uint PART_TANGENTS = 0x800;
const uint PART_OUTFIT = 0x1000;
// These come from the material.
const uint PART_UNLIT = 0x2000;
const uint PART_DOUBLE_SIDED = 0x4000;
const uint PART_CUTOUT = 0x80;
// It has more than base and shade colour textures on the first UV set as it is.
const uint PART_MAPPED = 0x10000;
// In an instance, the next fourteen bits are its shells, with six after the point.
const uint SHELLS_SHIFT = 17;
const uint SHELL_STEPS = 64;

struct Part {
    vec4 color;
    vec3 center;
    uint center_joint;
    uint batch;
    uint mesh;
    uint material;
    uint flags;
    // NOWHERE if it has neither an outfit nor a team's colour.
    uint paint;
    // Its place in the look.
    uint number;
    uint fur;
    // How far behind its centre its fur is sorted, in model units.
    float fur_setback;
};
const uint PART_GRANULES = 2;

// One surface in one kind of stream: its slot at each level, then again for mirrored instances, and then both again for
// those that are fading.
struct Batch {
    uint slots[4 * MAX_LEVELS];
};

// A place in each view's list of draw commands.
struct Slot {
    uint index_count;
    uint first_index;
    uint vertex_offset;
    uint stream;
    // For raster.comp: clusters if FOR_GPU, or else packed triangles. NOWHERE if it cannot take them.
    uint triangles;
    // The side of a square with the mean triangle's area, in the mesh's units.
    float triangle_size;
    float longest_edge;
    uint unused;
};

const uint CLUSTER_TRIANGLES = 64;

// src/bake/clusters.rs describes it.
struct Cluster {
    // In words from the start of the assets.
    uint first_vertex;
    uint vertex_count;
    uint unused[6];
    uint triangles[CLUSTER_TRIANGLES];
};
const uint CLUSTER_GRANULES = 9;

const uint TEXTURE_BASE_COLOR = 0;
const uint TEXTURE_NORMAL = 1;
const uint TEXTURE_METALLIC_ROUGHNESS = 2;
const uint TEXTURE_OCCLUSION = 3;
const uint TEXTURE_EMISSIVE = 4;
const uint TEXTURE_SHADE = 5;

const uint TEXTURE_SECOND_SET = 0x40000000;
// Each of its mipmaps has as many texels above any cutoff as the full image has.
const uint TEXTURE_KEEPS_COVERAGE = 0x80000000u;

const uint SAMPLER_BITS = 7;

struct TextureUse {
    // The transform of the coordinates: the two columns, then the offset.
    vec4 axes;
    vec2 offset;
    // Its image's place in the bindless array, above its sampler's, or NONE.
    uint index;
    // From the lowest bit: 15 for the width, 15 for the height, then two flags.
    uint size_and_set;
};

// SwiftShader's `textureSize` answers for one pixel of a quad, though the others may read other textures.
vec2 size_of(uint size_and_set) {
    return vec2(uvec2(size_and_set, size_and_set >> 15) & 0x7fffu);
}

vec2 placed_uv(TextureUse use, vec4 both_sets) {
    return mat2(use.axes) * ((use.size_and_set & TEXTURE_SECOND_SET) == 0 ? both_sets.xy : both_sets.zw) + use.offset;
}

struct Material {
    vec4 base_color;
    vec3 emissive;
    float cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    uint flags;
    uint id;
    float toon_shift;
    // Negative unless it is cel-shaded.
    float toon_sharpness;
    vec4 shade_color;
    TextureUse textures[6];
};

// Each has a value for the skin, the top, the bottom and the shoes.
struct Paint {
    vec4 outfit[4];
    // 1 for those that take a team's colour, which the mask's red then multiplies.
    vec4 team_regions;
    TextureUse team_mask;
};

const uint HAS_TEAM_COLOR = 0x40000000;
const uint HAS_OUTLINE = 0x80000000u;
const float MAX_ADDED_COLOR = 16.0;

// src/crowd/effects.rs packs them. Zeros are none.
struct Effects {
    uint team_color_and_flags;
    uint added_color;
    uint outline_and_fade;
    uint user_data;
};

const uint WIND_SECONDS = 1024;

struct Wind {
    vec3 push;
    float gusts;
    // The gusts in a world unit, downwind.
    vec3 waves;
    // A whole number of them fit in WIND_SECONDS, so the clock can wrap there and stay exact.
    float frequency;
};

const uint MAX_SHELLS = 128;
const uint FUR_USES_SURFACE = 1;
const uint FUR_OWN_WIND = 2;
const uint FUR_CASTS_SHADOWS = 4;
const uint FUR_DISTANCE_SCALES = 8;
const float ROOT_OCCLUSION = 0.36;
// Hairs are from this share of the length up to all of it.
const float SHORTEST_HAIR = 0.6;
// The optical depth of a solid coat, seen from straight above.
const float HAIR_OPACITY = 4.0;
const float FUR_ROUGHNESS = 0.85;

struct Fur {
    vec3 root_color;
    float root_thickness;
    vec3 tip_color;
    float tip_thickness;
    vec3 mean_color;
    float taper;
    float hair_length;
    float density;
    float spread;
    float chaos;
    float gravity;
    float sway;
    float draw_distance;
    float shells;
    uint flags;
    uint unused;
    // The mesh's skin vertices, and model units for each of their units.
    uint vertices;
    float mesh_scale;
    Wind wind;
    TextureUse distribution;
    TextureUse chaos_map;
    TextureUse pattern;
};

// Declares `NAME(address).at[index]`.
#define ARRAY(NAME, TYPE, ALIGNMENT, ACCESS) \
    layout(buffer_reference, std430, buffer_reference_align = ALIGNMENT) ACCESS buffer NAME { TYPE at[]; }

ARRAY(Words, uint, 4, readonly);
ARRAY(Pairs, uvec2, 8, readonly);
ARRAY(Floats, float, 4, readonly);
ARRAY(Quads, uvec4, 16, readonly);
ARRAY(Vectors, vec4, 16, readonly);
ARRAY(Transforms, Rows, 16, readonly);
ARRAY(Characters, Character, 16, readonly);
ARRAY(Entries, Entry, 16, readonly);
ARRAY(LaterClipSets, LaterClips, 4, readonly);
ARRAY(Clips, Clip, 16, readonly);
ARRAY(Tracks, Track, 16, readonly);
ARRAY(MorphNames, MorphName, 8, readonly);
ARRAY(Locals, Local, 16, readonly);
ARRAY(MeshSets, MeshSet, 16, readonly);
ARRAY(Joints, Joint, 16, readonly);
ARRAY(SkinnedMeshes, SkinnedMesh, 16, readonly);
ARRAY(Geometries, Geometry, 16, readonly);
ARRAY(SkinVertices, SkinVertex, 16, readonly);
ARRAY(DrawVertices, DrawVertex, 16, readonly);
ARRAY(MorphDeltas, MorphDelta, 16, readonly);
ARRAY(Looks, Look, 16, readonly);
ARRAY(Parts, Part, 16, readonly);
ARRAY(Billboards, Billboard, 16, readonly);
ARRAY(Surfels, Surfel, 16, readonly);
ARRAY(Furs, Fur, 16, readonly);
ARRAY(Batches, Batch, 16, readonly);
ARRAY(Slots, Slot, 16, readonly);
ARRAY(Clusters, Cluster, 16, readonly);
ARRAY(Materials, Material, 16, readonly);
ARRAY(Paints, Paint, 16, readonly);
ARRAY(EffectSets, Effects, 16, readonly);

// Lavapipe runs a loop's body once more with every lane off, and does not mask a load whose address is the same in
// all lanes. So an index that the whole group shares goes through this, and the extra run reads a real record.
uint inside(uint index, uint count) {
    return min(index, max(count, 1) - 1);
}

// Adds an offset to a device address without 64-bit integers.
uvec2 offset_by(uvec2 address, uint bytes) {
    uint carry;
    uint low = uaddCarry(address.x, bytes, carry);
    return uvec2(low, address.y + carry);
}

#endif
