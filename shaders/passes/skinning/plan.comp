// Gives each mesh that a view wants room among the skinned vertices, and lists the chunks that will fill it.
// A mesh that does not fit the budget is left to the vertex shader.
#version 460
#include "../../records/work.glsl"

layout(local_size_x = 64) in;

// Returns the mesh's first skinned vertex.
uint reserve(SkinnedMesh mesh, Layout memory, uint level, uint count) {
    uint chunk_count = (count + CHUNK_VERTICES - 1) / CHUNK_VERTICES;
    // Looking first keeps the counters from wrapping once the budget is spent.
    if (atomicOr(counters.reserved_vertices, 0) >= frame.skinned_capacity) return UNSKINNED;
    uint first = atomicAdd(counters.reserved_vertices, count);
    if (count > frame.skinned_capacity || first > frame.skinned_capacity - count) return UNSKINNED;

    uint first_chunk = atomicAdd(counters.chunks[3], chunk_count);
    uint end = min(first_chunk + chunk_count, frame.chunk_capacity);
    bool fits = first_chunk + chunk_count <= frame.chunk_capacity;
    Chunk chunk = chunk_of(mesh, memory, level);
    for (uint index = first_chunk; index < end; index++, chunk.first += CHUNK_VERTICES) {
        chunk.count = fits ? min(count - chunk.first, CHUNK_VERTICES) : 0;
        chunk.destination = first + chunk.first;
        Chunks(frame.chunks).at[index] = chunk;
    }
    atomicMax(counters.chunks[0], min(end, MAX_GROUPS));
    return fits ? first : UNSKINNED;
}

void main() {
    for (uint index = gl_GlobalInvocationID.x; index < counters.jobs[3]; index += DISPATCH_WIDTH) {
        Job job = Jobs(frame.jobs).at[index];
        uint due = job.wanted & ~job.done;
        if (due == 0) continue;
        Jobs(frame.jobs).at[index].done = job.wanted;
        MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
        Layout memory = layout_of(mesh_set, job.memory);
        uint skinned = 0;
        uint left_over = 0;
        for (uint number = 0; number < mesh_set.mesh_count; number++) {
            if ((due & bit_of(number)) == 0) continue;
            SkinnedMesh mesh = SkinnedMeshes(record(mesh_set.meshes)).at[number];
            uint level = level_of(job.level_errors, number, job.error), count = Geometries(asset(mesh.geometry)).at[0].vertex_counts[level];
            uint first = RIGID | Geometries(asset(mesh.geometry)).at[0].vertices[level];
            if (mesh.joint_count > 1 || (mesh.flags & MESH_SWELLS) != 0) {
                first = reserve(mesh, memory, level, count);
                if (first == UNSKINNED) left_over += count; else skinned += count;
            }
            bool is_mirrored = determinant_of(Matrices(pose_memory(memory.palette)).at[mesh.first_joint]) < 0;
            States(pose_memory(memory.states)).at[number] = first | (is_mirrored ? MIRRORED : 0);
        }
        atomicAdd(counters.skinned_vertices, skinned);
        if (left_over != 0) ADD_WIDE(counters.fallback_vertices, left_over, 0)
    }
}
