// Each view's part of `frame.visibility` has a key for each sample of each cell: an id in the low word, and how near it
// is in the high. The greatest key wins, and resolve.glsl shades it.
#ifndef VISIBILITY_GLSL
#define VISIBILITY_GLSL

#include "../../records/work.glsl"

// With this bit, an id is a character's row and then a billboard. Without, it is a small part and then a triangle.
// An id of NONE stands for something in the host's depth buffer.
const uint IMPOSTOR_ID = 0x80000000u;

const uint OPAQUE_LAYER = 0;
// The nearest blended surface of an impostor, with VIEW_BLENDS_IMPOSTORS.
const uint BLENDED_LAYER = 1;

ARRAY(Cells, uvec2, 8, WRITABLE);

// Above zero, which marks an empty cell.
uint nearness_of(float depth, bool is_reversed) {
    uint bits = floatBitsToUint(clamp(depth, 1e-37, 1));
    return is_reversed ? bits : ~bits;
}

float depth_of(uint nearness, bool is_reversed) {
    return uintBitsToFloat(is_reversed ? nearness : ~nearness);
}

// Vulkan's standard sample positions, in sixteenths of a pixel from its centre. A digit is eight more than one.
ivec2 sample_offset(uint samples, uint index) {
    uvec2 digits = samples == 1 ? uvec2(8) : samples == 2 ? uvec2(0x4c) : samples == 4 ? uvec2(0xa2e6, 0xea62) : uvec2(0xfb135d79u, 0x1f7d39b5u);
    return ivec2(digits >> 4 * index & 15) - 8;
}

// The farthest of them along an axis.
int sample_reach(uint samples) {
    return 8 - int(8 / samples);
}

bool has_reversed_depth(uint view) {
    return (frame.views[view].flags & VIEW_REVERSED) != 0;
}

ivec2 cell_count(uint view) {
    return frame.views[view].cell_count;
}

uint layer_count(uint view) {
    return (frame.views[view].flags & VIEW_BLENDS_IMPOSTORS) != 0 ? 2 : 1;
}

uvec2 cells_of(uint view, uint layer) {
    uint in_layer = cell_count(view).x * cell_count(view).y * frame.views[view].cell_samples;
    return offset_by(frame.visibility, (frame.views[view].first_cell + layer * in_layer) * 8);
}

// With several samples, a word for each cell of a layer follows the keys. It has a digit for each sample: zero if that is
// empty, and else the number of the shading that it takes.
States shadings_of(uint view, uint layer) {
    return States(offset_by(cells_of(view, layer_count(view)), layer * cell_count(view).x * cell_count(view).y * 4));
}

uint shading_number(uint kind, uint turn) {
    return 1 + kind * MAX_SHADINGS + turn;
}

bool is_within(ivec2 cell, ivec4 region) {
    return all(greaterThanEqual(cell, region.xy)) && all(lessThan(cell, region.zw));
}

bool is_filled(uvec2 key) {
    return key.y != 0 && key.x != NONE;
}

uint kind_of(uint id) {
    return id >= IMPOSTOR_ID ? IMPOSTOR_CELLS : TRIANGLE_CELLS;
}

// The rows of a projection from some space to a view's cells.
struct Projection {
    vec4 x, y, z, w;
};

Projection times(Projection projection, Rows matrix) {
    return Projection(times(projection.x, matrix), times(projection.y, matrix), times(projection.z, matrix), times(projection.w, matrix));
}

Projection cells_from_relative(uint view) {
    vec4 rows[4] = frame.views[view].cells_from_relative;
    return Projection(rows[0], rows[1], rows[2], rows[3]);
}

Projection cells_from_model(uint character, uint view) {
    return times(cells_from_relative(view), relative_from_model(character, view));
}

#endif
