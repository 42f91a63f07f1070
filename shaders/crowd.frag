// The crowd's own fragment shader. The host moves each output to its target's attachment, or cuts it out.
#version 460
#include "throng.glsl"

#if !defined(DEPTH) && !defined(SHELL_SHADOW)
layout(location = 0) out vec4 out_color;
#endif
#ifndef COLOR_ONLY
layout(location = 1) out vec4 out_motion;
layout(location = 2) out vec4 out_normal;
layout(location = 3) out uvec2 out_ids;
#endif

void draw_fragment(Fragment fragment) {
#if !defined(DEPTH) && !defined(SHELL_SHADOW)
    out_color = final_color(fragment);
#endif
#ifndef COLOR_ONLY
    out_motion = vec4(fragment.motion, 0, 0);
    out_normal = vec4(fragment.surface.normal, 0);
    out_ids = uvec2(fragment.character + 1, fragment.part);
#endif
}
