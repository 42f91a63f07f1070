// The sky, and an endless paved ground that takes the crowd's shadows.
// Module backdrop.frag
// Module backdrop_motion.frag: HAS_MOTION
#version 460
#include "outdoors.glsl"

layout(location = 0) out vec4 target;
#ifdef HAS_MOTION
layout(location = 1) out vec2 motion;
#endif

const float SLAB_SIZE = 1.2;
const float SKY_DISTANCE = 1e7;
const vec3 ZENITH = vec3(0.10, 0.27, 0.70);

// Slabs of slightly different tone, with joints between. Both fade to their mean before they can shimmer.
float paving(vec2 point) {
    vec2 width = max(fwidth(point), 1e-6);
    point.x += 0.5 * mod(floor(point.y), 2);
    const float JOINT = 0.012;
    vec2 from_joint = 0.5 - abs(fract(point) - 0.5);
    vec2 joint = clamp((JOINT - from_joint) / width + 0.5, 0, 1) * min(2 * JOINT / width, 1);
    float detail = 1 - smoothstep(0.1, 0.6, max(width.x, width.y));
    return 1 + detail * (0.18 * (cell_noise(floor(point)) - 0.5) - 0.4 * max(joint.x, joint.y));
}

vec3 sky(vec3 ray) {
    if (ray.y < 0 && outdoors.is_paved == 0) return frame.light.fog_color;
    if (has_environment()) return environment_in(ray, 0);
    float height = max(ray.y, 0);
    vec2 place = ray.xz / (height + 0.14) * 1.3;
    float cloud = 0.6 * smooth_noise(place) + 0.27 * smooth_noise(place * 2.7) + 0.13 * smooth_noise(place * 7.1);
    vec3 lit_cloud = frame.light.sky_color * 0.6 + frame.light.sun_color * (0.95 - 0.5 * cloud);
    vec3 light = mix(ZENITH, frame.light.fog_color, exp(-6 * height));
    light = mix(light, lit_cloud, 0.85 * smoothstep(0.52, 0.8, cloud) * smoothstep(0.01, 0.16, height));
    return light + frame.light.sun_color * (0.4 * pow(max(dot(ray, frame.light.to_sun), 0), 48));
}

void main() {
    View view = frame.views[VIEW];
    vec2 screen = (gl_FragCoord.xy - 0.5 - view.origin - view.viewport.zw) / view.viewport.xy;
    // Far out, since the way from a second eye to its near plane would be lost in rounding.
    vec4 far = view.relative_from_clip * vec4(screen, 0, 1);
    vec3 ray = normalize(far.xyz);
    float height = view.eye.y + view.viewpoint.y;
    vec3 position = view.viewpoint + ray * (height / max(-ray.y, 1e-5));
    float pattern = paving((position.xz + mod(view.eye.xz, 1024 * SLAB_SIZE)) / SLAB_SIZE);

    if (ray.y < 0 && height > 0 && outdoors.is_paved != 0) {
        target = ground_color(position, vec3(0, 1, 0), outdoors.albedo.rgb * pattern);
        vec4 clip = view.clip_from_relative * vec4(position, 1);
        gl_FragDepth = min(clip.z / clip.w, 1);
    } else {
        target = vec4(developed(sky(ray), VIEW), 1);
        gl_FragDepth = 0;
        position = ray * SKY_DISTANCE;
    }
#ifdef HAS_MOTION
    motion = motion_between(position, position, VIEW);
#endif
}
