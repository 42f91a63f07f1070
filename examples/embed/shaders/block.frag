// Matt surfaces under the sun and the sky, with patterns made from their place in the world.
#version 460
#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) flat in vec3 normal;
layout(location = 2) flat in vec3 color;
layout(location = 3) flat in uint finish;

layout(location = 0) out vec4 target;

const uint MASONRY = 1;
const uint PAVING = 2;
const uint LEAVES = 3;

float random(vec2 cell) {
    uvec2 whole = uvec2(ivec2(cell));
    uint bits = whole.x * 0x27d4eb2fu + whole.y * 0x165667b1u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return float((bits ^ bits >> 12) & 0xffffu) / 65535;
}

// The brightness of stones laid in staggered rows. It fades to 1 before a stone gets smaller than a pixel.
float stones(vec2 point, vec2 pixel, vec2 size, float variety, float joint_depth) {
    const float JOINT = 0.008;
    vec2 cell = point / size;
    cell.x += floor(cell.y) / 2;
    vec2 to_joint = (0.5 - abs(fract(cell) - 0.5)) * size;
    vec2 joint = clamp((JOINT - to_joint) / pixel + 0.5, 0, 1) * min(2 * JOINT / pixel, 1);
    float clarity = 1 - smoothstep(0.3, 1.0, max(pixel.x / size.x, pixel.y / size.y));
    return 1 + clarity * (variety * (random(floor(cell)) - 0.5) - joint_depth * max(joint.x, joint.y));
}

float pattern() {
    vec3 facing = abs(normal);
    vec2 point = facing.y > 0.7 ? position.xz : facing.x > 0.7 ? position.zy : position.xy;
    vec2 pixel = max(fwidth(point), 1e-5);
    switch (finish) {
        case MASONRY: return stones(point, pixel, vec2(0.55, 0.22), 0.24, 0.4);
        case PAVING: return stones(point, pixel, vec2(0.9, 0.6), 0.2, 0.45);
        case LEAVES: return stones(mat2(0.8, 0.6, -0.6, 0.8) * point, pixel, vec2(0.05, 0.035), 1.1, 0);
        default: return 1;
    }
}

// From 0 in shadow to 1 in the sun, by the first cascade that holds the point.
float sunlight() {
    float texel = 1.0 / textureSize(shadow_map, 0).x;
    for (int layer = 0; layer < CASCADES; layer++) {
        mat4 cascade_from_world = scene.cascade_from_world[layer];
        float texel_in_world = 2 * texel / length(transpose(cascade_from_world)[0].xyz);
        // Lifted off the surface, so that it does not shade itself.
        vec3 point = (cascade_from_world * vec4(position + normal * 1.5 * texel_in_world, 1)).xyz;
        if (max(abs(point.x), abs(point.y)) > 1 - 4 * texel || point.z < 0 || point.z > 1) continue;
        float lit = 0;
        for (int tap = 0; tap < 4; tap++) {
            vec2 place = point.xy * 0.5 + 0.5 + (vec2(tap % 2, tap / 2) - 0.5) * texel;
            lit += textureGrad(shadow_map, vec4(place, layer, point.z), vec2(0), vec2(0));
        }
        return lit / 4;
    }
    return 1;
}

void main() {
    vec3 albedo = color * pattern();
    float facing_sun = dot(normal, scene.to_sun);
    vec3 light = mix(scene.ground_color, scene.sky_color, 0.5 + 0.5 * normal.y);
    // The foot of a wall sees less of the sky.
    light *= mix(mix(0.7, 1, smoothstep(0, 0.9, position.y)), 1, abs(normal.y));
    if (facing_sun > 0) light += scene.sun_color * facing_sun * sunlight();
    float clearness = exp(-distance(position, scene.eye) * scene.fog_density);
    target = vec4(mix(scene.fog_color, albedo * light, clearness), 1);
}
