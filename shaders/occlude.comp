// Tests each piece in a view against the pyramid. The late phase draws those that are seen and were not drawn early,
// and the next frame draws early those that are seen now.
#version 460
#include "pyramid.glsl"

layout(local_size_x = SIGHTINGS_PER_GROUP) in;

uint seen_pieces(Sighting sighting, Wardrobe wardrobe, Layout memory) {
    Lens lens = cells_from_model(sighting.character, pass.late_view);
    Characters characters = Characters(frame.characters);
    Span whole = NO_SPAN;
    include_box(whole, lens, characters.at[sighting.character].center, characters.at[sighting.character].half_size);
    if (is_occluded(whole, pass.late_view)) return 0;

    Pieces pieces = Pieces(record(wardrobe.pieces));
    Joints joints = Joints(record(wardrobe.joints));
    uint seen = 0;
    for (uint piece = 0; piece < wardrobe.piece_count; piece++) {
        // A skinned vertex is a weighted mean of its places under its joints, so the span of their boxes holds it.
        Span span = NO_SPAN;
        for (uint joint = pieces.at[piece].first_joint, end = joint + pieces.at[piece].joint_count; joint < end; joint++) {
            Rows model_from_mesh = Matrices(pose_memory(memory.palette)).at[joint];
            include_box(span, times(lens, model_from_mesh), joints.at[joint].center, joints.at[joint].half_size);
        }
        if ((pieces.at[piece].flags & PIECE_SWELLS) != 0 || !is_occluded(span, pass.late_view)) seen |= bit_of(piece);
    }
    return seen;
}

void main() {
    uint stride = gl_NumWorkGroups.x * SIGHTINGS_PER_GROUP, hidden = 0;
    for (uint index = gl_GlobalInvocationID.x; index < counters.sightings[3]; index += stride) {
        Sighting sighting = Sightings(frame.sightings).at[index];
        if (sighting.view != pass.late_view) continue;
        Job job = Jobs(frame.jobs).at[sighting.job];
        Wardrobe wardrobe = Wardrobes(record(job.wardrobe)).at[0];
        uint seen = seen_pieces(sighting, wardrobe, layout_of(wardrobe, job.memory));
        uint all = wardrobe.piece_count < 32 ? (1u << wardrobe.piece_count) - 1 : ALL_PIECES;
        States(frame.views[pass.late_view].history).at[sighting.character] = all & ~seen;
        Sightings(frame.sightings).at[index].pieces = seen & ~sighting.pieces;
        Jobs(frame.jobs).at[sighting.job].wanted = job.wanted | seen;
        hidden += bitCount(all & ~seen & ~sighting.pieces);
    }
    if (hidden != 0) atomicAdd(counters.hidden_pieces, hidden);
}
