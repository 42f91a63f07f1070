// What the vertex shader hands to the fragment shader. DIRECTION is `out` or `in`.
//
// With MSAA, a pixel's centre may lie far outside a tiny triangle, and mesh.glsl reins in what is extrapolated.
// `centroid` would make pictures vary with the order of draws on lavapipe, which picks it after the depth test.

layout(location = 0) DIRECTION vec4 color;
layout(location = 1) flat DIRECTION uvec4 material_part_flags_and_character;
layout(location = 2) DIRECTION vec2 first_uv;
layout(location = 3) DIRECTION vec3 position;
layout(location = 4) DIRECTION vec3 normal;
layout(location = 5) DIRECTION vec2 second_uv;
layout(location = 6) DIRECTION vec4 tangent;
layout(location = 7) DIRECTION vec4 regions;
layout(location = 8) DIRECTION vec3 previous_position;
