// Writes the posed vertices and the triangles of the characters that the host has asked for. A group takes a job.
#version 460
#include "skinning.glsl"

layout(local_size_x = 64) in;

void write_part(Export part, Job job) {
    MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
    Chunk chunk = chunk_of(SkinnedMeshes(record(mesh_set.meshes)).at[part.mesh], layout_of(mesh_set, job.memory), part.level);
    for (uint vertex = gl_LocalInvocationID.x; vertex < part.vertex_count; vertex += gl_WorkGroupSize.x) {
        Skinned(offset_by(frame.exported, 4 * part.first_position)).at[vertex] = skin_vertex(chunk, vertex);
    }
    for (uint corner = gl_LocalInvocationID.x; corner < part.index_count; corner += gl_WorkGroupSize.x) {
        DrawVertex vertex = DrawVertices(asset(part.vertex_offset)).at[Words(frame.assets).at[part.first_index + corner]];
        // A hidden triangle collapses to a point, which no ray hits.
        bool is_hidden = (part.hidden_zones >> (vertex.details >> 22 & 7) & 1) != 0;
        States(frame.exported).at[part.first_corner + corner] = is_hidden ? 0 : vertex.skin_vertex;
    }
}

void main() {
    for (uint index = gl_WorkGroupID.x; index < counters.jobs[3]; index += gl_NumWorkGroups.x) {
        Job job = Jobs(frame.jobs).at[inside(index, counters.jobs[3])];
        for (uint place = first_export_of(job.character); is_export_of(place, job.character); place++) {
            write_part(Exports(frame.exports).at[inside(place, frame.export_count)], job);
        }
    }
}
