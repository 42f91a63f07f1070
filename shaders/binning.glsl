// Walks the parts of each sighting and finds the slot that draws each. The count and emit passes both do this.
#ifndef BINNING_GLSL
#define BINNING_GLSL

#include "work.glsl"

layout(local_size_x = SIGHTINGS_PER_GROUP) in;

struct Placement {
    Sighting sighting;
    uint part;
    // As in Instance.
    uint vertices;
    uint slot;
    // The piece's first matrix in `poses`.
    uint palette;
    uint level;
    // It is rasterised in compute, and not by its slot's command.
    bool is_small;
};

// Hardware is faster above about this many cells along a triangle's side.
const float SMALL_TRIANGLE_CELLS = 12;
// A shadow has no shading to save.
const float SMALL_SHADOW_TRIANGLE_CELLS = 4;
// One invocation draws a whole triangle, so none may be much larger.
const float LONGEST_EDGE_CELLS = 128;

void place(Placement placement);

void main() {
    uint stride = gl_NumWorkGroups.x * SIGHTINGS_PER_GROUP;
    for (uint index = gl_GlobalInvocationID.x; index < counters.sightings[3]; index += stride) {
        Sighting sighting = Sightings(frame.sightings).at[index];
        if (sighting.pieces == 0 || pass.late_view != NONE && sighting.view != pass.late_view) continue;
        Job job = Jobs(frame.jobs).at[sighting.job];
        Dress dress = Dresses(record(Characters(frame.characters).at[sighting.character].dress)).at[0];
        Wardrobe wardrobe = Wardrobes(record(job.wardrobe)).at[0];
        Layout memory = layout_of(wardrobe, job.memory);
        bool is_shadow = (frame.views[sighting.view].flags & VIEW_CASTS_SHADOWS) != 0;
        float cell = sighting.pixel / frame.views[sighting.view].cells_per_pixel;
        Parts parts = Parts(record(dress.parts));
        for (uint part = 0; part < dress.part_count; part++) {
            if (!is_shadow && (parts.at[part].flags & PART_SHADOW_ONLY) != 0) continue;
            uint piece_index = parts.at[part].piece;
            if ((sighting.pieces & bit_of(piece_index)) == 0) continue;
            Piece piece = Pieces(record(wardrobe.pieces)).at[piece_index];
            uint vertices = States(pose_memory(memory.states)).at[piece_index] ^ sighting.mirrored;
            uint level = level_of(job.level_errors, piece_index, sighting.pixel * frame.views[sighting.view].lod_error);
            uint choice = level + (vertices >= MIRRORED ? MAX_LEVELS : 0);
            uint slot = Batches(record(parts.at[part].batch)).at[0].slots[choice];
            Slots slots = Slots(record(frame.slots));
            bool is_small = sighting.subpixel_bits != 0 && slots.at[slot].triangles != NOWHERE
                && slots.at[slot].triangle_size * piece.scale < (is_shadow ? SMALL_SHADOW_TRIANGLE_CELLS : SMALL_TRIANGLE_CELLS) * cell
                && slots.at[slot].longest_edge * piece.scale < LONGEST_EDGE_CELLS * cell;
            uint palette = memory.palette + 3 * piece.first_joint;
            place(Placement(sighting, dress.parts + part * PART_GRANULES, vertices, slot, palette, level, is_small));
        }
    }
}

#endif
