// Each view's part of `frame.visibility` has a key in each cell: an id in the low word, and how near it is in the high.
// The greatest key wins, and resolve.glsl shades it.
#ifndef VISIBILITY_GLSL
#define VISIBILITY_GLSL

#include "../../records/work.glsl"

// With this bit, an id is a character's row and then a billboard. Without, it is a small part and then a triangle.
// An id of NONE stands for something in the host's depth buffer.
const uint IMPOSTOR_ID = 0x80000000u;

ARRAY(Cells, uvec2, 8, WRITABLE);

// Above zero, which marks an empty cell.
uint nearness_of(float depth, bool is_reversed) {
    uint bits = floatBitsToUint(clamp(depth, 1e-37, 1));
    return is_reversed ? bits : ~bits;
}

bool has_reversed_depth(uint view) {
    return (frame.views[view].flags & VIEW_REVERSED) != 0;
}

ivec2 cell_count(uint view) {
    return frame.views[view].cell_count;
}

uvec2 cells_of(uint view) {
    return offset_by(frame.visibility, frame.views[view].first_cell * 8);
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
