// The crowd's ground, as nested square grids around the eye, each with cells twice as wide as the last. An instance is one
// row of one grid, as a strip. The finest has the very triangles that characters stand on.
#version 460
#include "../passes/placing/ground.glsl"
#include "outdoors.glsl"

// As in src/standalone/backdrop.rs.
const int CELLS = 96;

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;

// In cells of this width. It is even, so that it is on the next grid too.
vec2 middle_of_grid(float width) {
    return 2 * round((frame.views[VIEW].eye.xz - frame.ground_corner) / (2 * width));
}

void main() {
    uint level = uint(gl_InstanceIndex / CELLS);
    float width = frame.ground_spacing * exp2(float(outdoors.finest_level + level));
    ivec2 step = ivec2(gl_VertexIndex / 2, gl_InstanceIndex % CELLS + gl_VertexIndex % 2);
    vec2 cell = middle_of_grid(width) + vec2(step - CELLS / 2), place = frame.ground_corner + cell * width;

    // Along its edge, a grid takes the straight lines of the next.
    bvec2 is_on_edge = equal(step % CELLS, ivec2(0));
    vec2 along = vec2(is_on_edge.yx) * vec2(step % 2) * width;
    float height = (height_at(place - along) + height_at(place + along)) / 2;
    // Under a finer grid it falls away.
    vec2 from_finer = abs(cell - middle_of_grid(width / 2) / 2);
    if (level > 0 && max(from_finer.x, from_finer.y) < CELLS / 4 - 0.5) height -= 16 * width;

    normal = normal_of(slope_along(place, vec2(width, 0)) + slope_along(place, vec2(0, width)));
    position = vec3(place.x, height, place.y) - frame.views[VIEW].eye;
    gl_Position = frame.views[VIEW].clip_from_relative * vec4(position, 1);
}
