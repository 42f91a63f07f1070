// Two triangles over the pixels whose cells are in use, with an instance for each time that a pixel may be shaded.
#version 460
#include "../visibility_buffer/cells.glsl"
#include "variant.glsl"

layout(location = 0) flat out uint turn;

void main() {
    vec4 region = region_of(drawn_view(), CELL_KIND) / frame.views[drawn_view()].cells_per_pixel;
    // An empty region starts after its end.
    vec2 corner = mix(min(region.xy, region.zw), region.zw, bvec2(0x32 >> gl_VertexIndex & 1, 0x2c >> gl_VertexIndex & 1));
    vec4 viewport = frame.views[drawn_view()].viewport;
    gl_Position = vec4((corner - 0.5 - viewport.zw) / viewport.xy, 0, 1);
    turn = gl_InstanceIndex;
}
