// Places a vertex of the instance that arrives as attributes.
// Module simple.vert: IS_SIMPLE=true HAS_OUTPUTS=false
// Module full.vert: HAS_OUTPUTS=false
// Module outputs.vert
// Module depth.vert: HAS_OUTPUTS=false SHADES=false READS_MATERIAL=false
// Module depth_simple.vert: IS_SIMPLE=true HAS_OUTPUTS=false SHADES=false READS_MATERIAL=false
// Module depth_cutout.vert: HAS_OUTPUTS=false SHADES=false
#version 460
#include "vertex.glsl"

// Only a crowd that could outgrow the skinning budget is drawn with the code to skin what does not fit.
layout(constant_id = SKINS_ID) const bool SKINS = false;

layout(location = 4) in vec4 row_x;
layout(location = 5) in vec4 row_y;
layout(location = 6) in vec4 row_z;
layout(location = 7) in uvec4 looks;
layout(location = 8) in uvec4 places;

void main() {
    Instance instance = Instance(Rows(row_x, row_y, row_z), looks.xy, looks.z, looks.w, places.x, places.y, places.z, places.w);
    if (SKINS) place_vertex(instance, posed_vertex(instance, vertex_and_details.x));
    else place_vertex(instance, stored_vertex(instance, vertex_and_details.x));
}
