// One flat colour, with the holes that its character has.
#version 460
#extension GL_EXT_control_flow_attributes : require
#define SHADES false
#define HAS_OUTPUTS false
#include "mesh.glsl"

layout(location = 0) out vec4 out_color;

void draw_fragment(Fragment fragment) {}

void main() {
    SurfaceInput point = rasterized_point();
    if (evaluate_material(point).is_cut_out || has_faded(point.character, DRAWN_PIXEL)) discard;
    out_color = vec4(encoded(outline_color_of(point.character), drawn_view()), 1);
}
