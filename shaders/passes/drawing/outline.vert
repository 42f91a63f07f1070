// Draws a part again in each of some directions, a few pixels aside and a little behind. What sticks out is its outline.
#version 460
#define SHADES false
#define HAS_OUTPUTS false
#include "vertex.glsl"

// As a share of the character's size. Steps in depth that are less than this get no line.
const float SETBACK = 0.07;

void main() {
    Instance instance = Instances(frame.instances).at[uint(gl_InstanceIndex) / OUTLINE_COPIES];
    uint view = drawn_view();
    vec3 relative = transform_point(instance.relative_from_model, uintBitsToFloat(posed_vertex(instance, vertex_and_details.x).xyz));
    float size = length(Characters(frame.characters).at[instance.character].half_size) * largest_scale(Transforms(frame.transforms).at[instance.character]);
    float width = frame.views[view].outline_width, pixel = frame.views[view].pixel_size * abs(dot(frame.views[view].cells_from_relative[3], vec4(relative, 1)));
    vec3 backward = frame.views[view].backward;
    relative += (backward == vec3(0) ? unit(relative - frame.views[view].viewpoint) : -backward) * (SETBACK * size + 2 * width * pixel);

    vec4 clip = frame.views[view].clip_from_relative * vec4(relative, 1);
    float angle = 6.2831853 * (uint(gl_InstanceIndex) % OUTLINE_COPIES) / OUTLINE_COPIES;
    clip.xy += vec2(cos(angle), sin(angle)) * width * clip.w / frame.views[view].viewport.xy;
    gl_Position = is_hidden(instance, vertex_and_details.y) ? vec4(2, 2, 2, 1) : clip;
    hand_over_material(instance);
}
