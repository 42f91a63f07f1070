// Walks the parts of each draw item and finds the slot that draws each. The count and emit passes both do this.
#ifndef BINNING_GLSL
#define BINNING_GLSL

#include "../../material/effects.glsl"
#include "../../records/work.glsl"

layout(local_size_x = DRAW_ITEMS_PER_GROUP) in;

layout(push_constant) uniform Constants {
    // The view whose late phase this is, or NONE in `prepare`.
    uint late_view;
} pass;

struct Placement {
    DrawItem draw_item;
    uint part;
    // As in Instance.
    uint vertices;
    uint slot;
    // The mesh's first matrix in `poses`.
    uint palette;
    uint level;
    // It is rasterised in compute, and not by its slot's command.
    bool is_small;
    // The side of its mean triangle.
    float triangle_cells;
};

// A shadow has no shading to save, so hardware wins with triangles this much smaller.
const float SHADOW_TRIANGLE_SCALE = 1.0 / 3;
// One invocation draws a whole triangle, so none may be much larger.
const float LONGEST_EDGE_CELLS = 128;

void place(Placement placement);

void main() {
    uint stride = DISPATCH_WIDTH;
    for (uint index = gl_GlobalInvocationID.x; index < counters.draw_items[3]; index += stride) {
        DrawItem draw_item = DrawItems(frame.draw_items).at[index];
        if (draw_item.meshes == 0 || pass.late_view != NONE && draw_item.view != pass.late_view) continue;
        Job job = Jobs(frame.jobs).at[draw_item.job];
        Look look = Looks(record(Characters(frame.characters).at[draw_item.character].look)).at[0];
        MeshSet mesh_set = MeshSets(record(job.mesh_set)).at[0];
        Layout memory = layout_of(mesh_set, job.memory);
        bool is_shadow = (frame.views[draw_item.view].flags & VIEW_CASTS_SHADOWS) != 0;
        float cell = draw_item.pixel / frame.views[draw_item.view].cells_per_pixel;
        // The hash keeps a trial from taking whole files of a formation.
        bool is_on_trial = draw_item.character * 0x9e3779b9u <= NONE / TRIAL_SHARE;
        float small_cells = is_on_trial ? frame.trial_triangle_cells : frame.small_triangle_cells;
        uint first_choice = opacity_of(draw_item.character) < 1 ? 2 * MAX_LEVELS : 0;
        Parts parts = Parts(record(look.parts));
        for (uint part = 0; part < look.part_count; part++) {
            if (!is_shadow && (parts.at[part].flags & PART_SHADOW_ONLY) != 0) continue;
            uint mesh_index = parts.at[part].mesh;
            if ((draw_item.meshes & bit_of(mesh_index)) == 0) continue;
            SkinnedMesh mesh = SkinnedMeshes(record(mesh_set.meshes)).at[mesh_index];
            uint vertices = States(pose_memory(memory.states)).at[mesh_index] ^ draw_item.mirrored;
            uint level = level_of(job.level_errors, mesh_index, draw_item.allowed_error);
            uint choice = first_choice + level + (vertices >= MIRRORED ? MAX_LEVELS : 0);
            uint slot = Batches(record(parts.at[part].batch)).at[0].slots[choice];
            Slots slots = Slots(record(frame.slots));
            float triangle_cells = slots.at[slot].triangle_size * mesh.scale / cell;
            // Fur may sway its skin, and blended parts are sorted.
            bool is_solid = (parts.at[part].flags & PART_FUR) == 0 && (is_shadow || slots.at[slot].stream != BLENDED_STREAM);
            bool is_small = draw_item.subpixel_bits != 0 && slots.at[slot].triangles != NOWHERE && is_solid
                && triangle_cells < small_cells * (is_shadow ? SHADOW_TRIANGLE_SCALE : 1)
                && slots.at[slot].longest_edge * mesh.scale < LONGEST_EDGE_CELLS * cell;
            uint palette = memory.palette + 3 * mesh.first_joint;
            place(Placement(draw_item, look.parts + part * PART_GRANULES, vertices, slot, palette, level, is_small, triangle_cells));
        }
    }
}

#endif
