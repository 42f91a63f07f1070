// Pushes a skinned vertex out to one shell. Shells are instances, numbered from the innermost.
// Module shell.vert: HAS_OUTPUTS=false
// Module shell_outputs.vert
#version 460
#include "vertex.glsl"
#include "shell_varyings.glsl"

vec3 hair_offset(vec3 outward, vec3 bend, float height) {
    vec3 direction = outward + bend * height;
    // Hair lies down on the skin, and never goes into it.
    direction += outward * max(0.25 - dot(direction, outward), 0);
    return normalize(direction) * height;
}

void place_shell(Instance instance, uvec4 posed, uint shell) {
    Furs fur = Furs(record(Parts(record(instance.part)).at[0].fur));
    Rows matrix = instance.relative_from_model;
    uint details = vertex_and_details.y;

    // Shells share out the hair's length from the tip down, so the innermost thins to nothing before it goes.
    float count = max(shells_of(instance.flags), 1);
    float top = 1 - (ceil(count) - 1 - shell) / count;
    float thickness = min(1 / count, top);
    float height = shell_height(top, thickness);

    SkinVertex rest = SkinVertices(asset(fur.at[0].vertices)).at[vertex_and_details.x];
    vec3 root = swayed(uintBitsToFloat(posed.xyz), fur.at[0].sway, matrix, drawn_view());
    vec3 outward = smooth_normal_of(posed.w, details);
    Wind wind = frame.wind;
    if ((fur.at[0].flags & FUR_OWN_WIND) != 0) wind = fur.at[0].wind;
    vec3 bend = in_model(matrix, wind_at(wind, transform_point(matrix, root), drawn_view()) - vec3(0, fur.at[0].gravity, 0));
    float reach = fur.at[0].hair_length;
    vec3 relative = transform_point(matrix, root + hair_offset(outward, bend, height) * reach);
    vec3 beneath = transform_point(matrix, root + hair_offset(outward, bend, height - thickness) * reach);
    vec4 clip = frame.views[drawn_view()].clip_from_relative * vec4(relative, 1);
    vec4 clip_beneath = frame.views[drawn_view()].clip_from_relative * vec4(beneath, 1);
    gl_Position = is_hidden(instance, details) ? vec4(2, 2, 2, 1) : clip;

    hand_over_material(instance);
    if (HAS_OUTPUTS) {
        // A hair moves as its root does.
        vec3 before = relative, from_root = relative - transform_point(matrix, uintBitsToFloat(posed.xyz));
        if (ALPHA == ALPHA_CUTOUT && has_motion(drawn_view())) before = previous_position_of(instance, vertex_and_details.x, drawn_view()) + from_root;
        previous_position = before;
        tangent = vec4(0);
    }
    position = relative;
    normal = normalize(transform_normal(matrix, outward));
    rest_position = rest.position * fur.at[0].mesh_scale;
    rest_normal = smooth_normal_of(rest.frame, details);
    slab = vec2(top, thickness);
    pixels_to_next = (clip_beneath.xy / max(clip_beneath.w, 1e-9) - clip.xy / max(clip.w, 1e-9)) * frame.views[drawn_view()].viewport.xy;
}

void main() {
    Instance instance = Instances(frame.instances).at[uint(gl_InstanceIndex) / LAYERS_PER_INSTANCE];
    uint layer = uint(gl_InstanceIndex) % LAYERS_PER_INSTANCE;
    uvec4 posed = posed_vertex(instance, vertex_and_details.x);
    if (ALPHA == ALPHA_BLENDED && layer == WHOLE_PART) {
        place_vertex(instance, posed);
        slab = vec2(0);
    } else {
        place_shell(instance, posed, layer);
    }
}
