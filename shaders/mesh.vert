// Places a vertex of the instance that arrives as attributes.
#version 460
#include "vertex.glsl"

layout(location = 3) in vec4 row_x;
layout(location = 4) in vec4 row_y;
layout(location = 5) in vec4 row_z;
layout(location = 6) in uvec4 looks;
layout(location = 7) in uvec4 places;

void main() {
    Instance instance = Instance(Rows(row_x, row_y, row_z), looks.xy, looks.z, looks.w, places.x, places.y, places.z, places.w);
    place_vertex(instance, posed_vertex(instance, vertex_and_details.x));
}
