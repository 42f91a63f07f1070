// Tests each mesh in a view against the pyramid. The late phase draws those that are seen and were not drawn early,
// and the next frame draws early those that are seen now.
#version 460
#include "pyramid.glsl"

layout(local_size_x = DRAW_ITEMS_PER_GROUP) in;

layout(push_constant) uniform Constants {
    uint view;
} pass;

uint seen_meshes(DrawItem draw_item, MeshSet mesh_set, Layout memory, uint view) {
    Projection projection = cells_from_model(draw_item.character, view);
    Characters characters = Characters(frame.characters);
    Span whole = NO_SPAN;
    include_box(whole, projection, characters.at[draw_item.character].center, characters.at[draw_item.character].half_size);
    if (is_occluded(whole, view)) return 0;

    SkinnedMeshes meshes = SkinnedMeshes(record(mesh_set.meshes));
    Joints joints = Joints(record(mesh_set.joints));
    uint seen = 0;
    for (uint mesh = 0; mesh < mesh_set.mesh_count; mesh++) {
        // A skinned vertex is a weighted mean of its places under its joints, so the span of their boxes holds it.
        Span span = NO_SPAN;
        for (uint joint = meshes.at[mesh].first_joint, end = joint + meshes.at[mesh].joint_count; joint < end; joint++) {
            Rows model_from_mesh = Matrices(pose_memory(memory.palette)).at[joint];
            include_box(span, times(projection, model_from_mesh), joints.at[joint].center, joints.at[joint].half_size);
        }
        if ((meshes.at[mesh].flags & MESH_SWELLS) != 0 || !is_occluded(span, view)) seen |= bit_of(mesh);
    }
    return seen;
}

void main() {
    uint stride = DISPATCH_WIDTH, hidden = 0;
    for (uint index = gl_GlobalInvocationID.x; index < counters.draw_items[3]; index += stride) {
        DrawItem draw_item = DrawItems(frame.draw_items).at[index];
        if (draw_item.view != pass.view) continue;
        Job job = Jobs(frame.jobs).at[draw_item.job];
        MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
        uint seen = 0, eyes = 1 + (frame.first_eyes >> pass.view & 1);
        for (uint eye = 0; eye < eyes; eye++) {
            seen |= seen_meshes(draw_item, mesh_set, layout_of(mesh_set, job.memory), pass.view + inside(eye, eyes)) & draw_item.exposed_meshes;
        }
        uint all = mesh_set.mesh_count < 32 ? (1u << mesh_set.mesh_count) - 1 : ALL_MESHES;
        States(frame.views[pass.view].history).at[draw_item.character] = all & ~seen;
        DrawItems(frame.draw_items).at[index].meshes = seen & ~draw_item.meshes;
        Jobs(frame.jobs).at[draw_item.job].wanted = job.wanted | seen;
        hidden += bitCount(all & draw_item.exposed_meshes & ~seen & ~draw_item.meshes);
    }
    if (hidden != 0) atomicAdd(counters.hidden_meshes, hidden);
}
