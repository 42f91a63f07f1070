// The crowd's own fragment shader. Each output is moved to its target's attachment, or cut out, as a pipeline is built.
// Module simple.frag: IS_SIMPLE=true HAS_OUTPUTS=false
// Module full.frag: HAS_OUTPUTS=false
// Module outputs.frag
// Module depth_cutout.frag: HAS_OUTPUTS=false SHADES=false
// Module shell.frag: THRONG_FUR HAS_OUTPUTS=false
// Module shell_outputs.frag: THRONG_FUR
// Module shell_shadow.frag: THRONG_FUR HAS_OUTPUTS=false SHADES=false
// Module resolve.frag: THRONG_RESOLVE HAS_OUTPUTS=false
// Module resolve_outputs.frag: THRONG_RESOLVE
// Module resolve_depth.frag: THRONG_RESOLVE HAS_OUTPUTS=false SHADES=false
#version 460
#define IS_HOSTED false
#include "../../throng.glsl"

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_motion;
layout(location = 2) out vec4 out_normal;
layout(location = 3) out uvec2 out_ids;

void draw_fragment(Fragment fragment) {
    out_color = final_color(fragment);
    if (!HAS_OUTPUTS) return;
    out_motion = vec4(fragment.motion, 0, 0);
    out_normal = vec4(fragment.surface.normal, 0);
    out_ids = uvec2(fragment.character + 1, fragment.part);
}
