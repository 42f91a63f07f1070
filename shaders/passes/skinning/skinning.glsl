// Morphs and skins one vertex. The skin pass and the vertex shader's fallback both call this, so they agree.
#ifndef SKINNING_GLSL
#define SKINNING_GLSL

#include "../../records/packing.glsl"
#include "../../records/work.glsl"
#include "dual_quaternion.glsl"

void add_influence(inout Rows sum, Matrices palette, uint influence) {
    Rows joint = palette.at[influence >> 16];
    float weight = float(int(influence & 0xffffu)) * (1.0 / 65535);
    sum.x += joint.x * weight;
    sum.y += joint.y * weight;
    sum.z += joint.z * weight;
}

Rows linear_blend(Matrices palette, uvec4 influences, Geometries geometry, uint index) {
    Rows matrix = Rows(vec4(0), vec4(0), vec4(0));
    add_influence(matrix, palette, influences.x);
    if ((influences.y & 0xffffu) != 0) add_influence(matrix, palette, influences.y);
    if (((influences.z | influences.w) & 0xffffu) != 0) {
        add_influence(matrix, palette, influences.z);
        add_influence(matrix, palette, influences.w);
    }
    if (geometry.at[0].influence_starts != NOWHERE) {
        Words starts = Words(asset(geometry.at[0].influence_starts));
        Words more = Words(asset(geometry.at[0].influences));
        for (uint place = starts.at[index]; place < starts.at[index + 1]; place++) {
            add_influence(matrix, palette, more.at[place]);
        }
    }
    return matrix;
}

vec3 dual_position(vec3 position, Matrices palette, uvec4 influences, Geometries geometry, uint index) {
    DualSum sum = DualSum(vec4(0), vec4(0), vec3(0));
    uint place = 0, end = 0;
    if (geometry.at[0].influence_starts != NOWHERE) {
        place = Words(asset(geometry.at[0].influence_starts)).at[index];
        end = Words(asset(geometry.at[0].influence_starts)).at[index + 1];
    }
    // A queue, which the further influences join.
    while (((influences.x | influences.y | influences.z | influences.w) & 0xffffu) != 0) {
        add_joint(sum, palette.at[influences.x >> 16], float(int(influences.x & 0xffffu)) * (1.0 / 65535), position);
        influences = uvec4(influences.yzw, 0);
        if (place < end) influences.w = Words(asset(geometry.at[0].influences)).at[place++];
    }
    return position_of(sum);
}

// Returns the bits of a model-space position, then the packed normal and tangent.
uvec4 skin_vertex(Chunk chunk, uint index) {
    Geometries geometry = Geometries(asset(chunk.geometry));
    SkinVertex vertex = SkinVertices(asset(geometry.at[0].vertices[chunk.flags_and_level >> LEVEL_SHIFT])).at[index];
    bool has_tangent = (chunk.flags_and_level & MESH_TANGENTS) != 0;
    vec3 position = vertex.position;
    vec3 normal = unpack_direction(vertex.frame);
    vec3 tangent = vec3(0);
    if (has_tangent) tangent = unpack_tangent(vertex.frame);

    uint masks = geometry.at[0].morph_mask_count;
    if (masks != 0) normal = normalize(normal);
    for (uint mask = 0; mask < masks; mask++) {
        uint weighted = States(frame.poses).at[chunk.morph_masks + inside(mask, masks)];
        if (weighted == 0) continue;
        uvec2 run = Pairs(asset(geometry.at[0].morph_runs)).at[mask * geometry.at[0].vertex_counts[0] + index];
        for (uint left = weighted & run.x; left != 0; left &= left - 1) {
            MorphDelta delta = MorphDeltas(asset(geometry.at[0].morph_deltas)).at[run.y + bitCount(run.x & (left & -left) - 1)];
            float weight = Weights(frame.poses).at[chunk.morph_weights + mask * MORPHS_IN_MASK + findLSB(left)];
            position += unpack_triple(delta.position) * (geometry.at[0].morph_steps[0] * weight);
            normal += unpack_short_triple(delta.normal) * (geometry.at[0].morph_steps[1] * weight);
            tangent += unpack_short_triple(delta.tangent) * (geometry.at[0].morph_steps[2] * weight);
        }
    }

    Matrices palette = Matrices(pose_memory(chunk.palette));
    Rows matrix = linear_blend(palette, vertex.influences, geometry, index);
    uint bits = pack_direction(transform_normal(matrix, normal));
    if (has_tangent) bits = pack_tangent(bits, transform_vector(matrix, tangent));
    // A linear blend shortens directions, but turns them as far, so the frame does not need the dual one.
    if ((chunk.flags_and_level & MESH_KEEPS_VOLUME) != 0) position = dual_position(position, palette, vertex.influences, geometry, index);
    else position = transform_point(matrix, position);
    return uvec4(floatBitsToUint(position), bits);
}

// Skins a vertex that the skin pass did not: of a mesh that did not fit the budget, or in the frame before.
uvec4 skin_again(uint index, uint job_index, uint mesh_index, bool is_previous) {
    Job job = Jobs(frame.jobs).at[job_index];
    MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
    SkinnedMesh mesh = SkinnedMeshes(record(mesh_set.meshes)).at[mesh_index];
    Layout memory = layout_of(mesh_set, job.memory, is_previous);
    return skin_vertex(chunk_of(mesh, memory, level_of(job.level_errors, mesh_index, job.error)), index);
}

uvec4 skin_again(uint index, Instance instance, bool is_previous) {
    return skin_again(index, instance.job, Parts(record(instance.part)).at[0].mesh, is_previous);
}

// Unless its mesh is UNSKINNED. The vertices of a rigid mesh are among the assets, and twice as far apart.
uvec4 stored_vertex(Instance instance, uint index) {
    uint first = instance.vertices & ~(MIRRORED | RIGID), in_assets = uint((instance.vertices & RIGID) != 0);
    return Quads(offset_by(mix(frame.skinned, frame.assets, bvec2(in_assets)), first << 4 + in_assets)).at[index << in_assets];
}

// As it is stored, or skinned here if the mesh did not fit the budget.
uvec4 posed_vertex(Instance instance, uint index) {
    uvec4 posed;
    if (is_unskinned(instance.vertices)) {
        posed = skin_again(index, instance, false);
    } else {
        posed = stored_vertex(instance, index);
    }
    return posed;
}

// Measured from where the eye is now.
vec3 previous_position_of(Instance instance, uint index, uint view) {
    vec3 point = uintBitsToFloat(skin_again(index, instance, true).xyz);
    return transform_point(from_eye(Pasts(frame.pasts).at[instance.character].previous, view), point);
}

bool has_motion(uint view) {
    return (frame.views[view].flags & VIEW_HAS_MOTION) != 0;
}

vec4 color_of(Instance instance) {
    return vec4(unpackHalf2x16(instance.color.x), unpackHalf2x16(instance.color.y));
}

// All three corners of a triangle are in one zone.
bool is_hidden(Instance instance, uint details) {
    return ((instance.flags & PART_ZONES) >> (details >> 22 & 7) & 1) != 0;
}

#endif
