// One slice through the hairs. They are laid out by rest position, so they need no UVs and stay put on the skin.
#include "mesh.glsl"
#include "shell_varyings.glsl"

const float HAIRS_IN_TUFT = 5;
const float HAIRS_IN_PATTERN = 16;

// Four numbers from 0 to 1 for a cell.
vec4 dice(vec3 cell) {
    uvec3 bits = uvec3(ivec3(cell)) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    uint mixed = bits.x ^ bits.y ^ bits.z;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6du;
    return unpackUnorm4x8((mixed ^ mixed >> 13) * 0x297a2d39u ^ mixed >> 11);
}

// Each cell of space that the skin passes through holds one hair. Returns the way to it along the skin.
vec3 to_hair(vec3 point, vec3 outward, out vec4 roll) {
    roll = dice(floor(point));
    vec3 way = 0.3 + 0.4 * roll.xyz - fract(point);
    return way - outward * dot(way, outward);
}

// The width of a hair, at a share of its own length.
float width_at(Fur fur, float along) {
    return mix(fur.root_thickness, fur.tip_thickness, pow(clamp(along, 1e-4, 1), fur.taper));
}

float pattern_at(Fur fur, vec3 point, vec3 outward, float blur) {
    vec3 facing = abs(outward);
    vec2 flat_point = facing.x > max(facing.y, facing.z) ? point.zy : facing.y > facing.z ? point.xz : point.xy;
    float texels = size_of(fur.pattern.size_and_set).x / HAIRS_IN_PATTERN;
    return textureLod(TEXTURE(fur.pattern.index), flat_point / HAIRS_IN_PATTERN, log2(max(blur * texels, 1))).r;
}

void draw_shell_fragment() {
    SurfaceInput skin = rasterized_point();
    // The hairs take the skin's own colour, and not that of its undercoat.
    skin.flags &= ~PART_FUR;
    MaterialOutput material = evaluate_material(skin);
    // The maps are read before the rest of the fur is loaded, which saves registers.
    float growth = coat_growth(skin);
    TextureUse chaos_map = fur_of(skin).at[0].chaos_map;
    vec3 wave = rest_position * fur_of(skin).at[0].density * (1.1 / HAIRS_IN_TUFT);
    vec3 lean = chaos_map.index != NONE ? read_texture(skin, chaos_map).rgb * 2 - 1 : sin(wave.yzx + 1.7 * sin(0.6 * wave.zxy)) * 0.6;

    Fur fur = fur_of(skin).at[0];
    float height = shell_height(slab.x, slab.y);
    vec3 outward = unit(rest_normal);
    vec3 point = rest_position * fur.density;
    vec3 across = dFdx(point), down = dFdy(point);
    // Hairs in a pixel. Where there is more than about one, single hairs give way to their mean, or they would shimmer.
    float blur = sqrt(0.5 * (dot(across, across) + dot(down, down)));
    float sharp = 1 - smoothstep(0.45, 1.1, blur), tufts_sharp = 1 - smoothstep(0.3, 0.8, blur / HAIRS_IN_TUFT);

    vec4 tuft;
    vec3 to_tuft = to_hair(point / HAIRS_IN_TUFT, outward, tuft);
    float tuft_length = mix(0.8, (1 - 0.4 * min(dot(to_tuft, to_tuft) * 2, 1)) * (0.85 + 0.15 * tuft.w), tufts_sharp);
    point -= (lean - outward * dot(lean, outward)) * (fur.chaos * fur.hair_length * fur.density * height * height);
    float along = height / max(growth * tuft_length, 1e-4);

    // A shell stands for a slab of the coat, so it shows the hairs that the eye's ray meets on its way through.
    vec3 path = across * pixels_to_next.x + down * pixels_to_next.y;
    float thickened = 1 + 0.3 * (1 - min(shells_of(skin.flags) / fur.shells, 1));
    float cover = 0, brightness = 1;
    if (fur.pattern.index != NONE) {
        cover = smoothstep(-0.05 - 0.3 * min(blur, 1), 0.05 + 0.3 * min(blur, 1), pattern_at(fur, point, outward, blur) - along);
        cover *= step(along, 1);
    } else {
        for (int tap = -1; tap <= 1 && sharp > 0; tap++) {
            vec4 hair;
            float away = length(to_hair(point + path * (tap / 3.0), outward, hair));
            float own = along / mix(SHORTEST_HAIR, 1, hair.w);
            float radius = 0.5 * thickened * width_at(fur, own);
            float hit = clamp((radius - away) / max(blur, 0.05) + 0.5, 0, 1) * min(2 * radius / blur, 1) * clamp((1 - own) * 8, 0, 1);
            brightness = mix(brightness, 0.8 + 0.4 * hair.x, hit * sharp);
            cover += hit * (1 - cover);
        }
        float width = width_at(fur, along / (0.5 + 0.5 * SHORTEST_HAIR));
        float area = 0.785 * width * width * clamp((1 - along) / (1 - SHORTEST_HAIR), 0, 1);
        float hairs_crossed = min(length(path), slab.y * 24);
        cover = mix(1 - exp(-area * (HAIR_OPACITY * slab.y + hairs_crossed)), cover, sharp);
    }
    // Past the skin's outline a ray also leaves through the far side of the shell, which is not drawn.
    vec3 facing = unit(normal), to_eye = -unit(position);
    float grazing = SHADES ? 1 - smoothstep(0.15, 0.55, dot(facing, to_eye)) : 0;
    cover += grazing * cover * (1 - cover);
    float count = shells_of(skin.flags);
    cover *= min(count, 1) * min(slab.y * count * 1.25, 1);
    if (material.is_cut_out) cover = 0;
    cover *= opacity_of(skin.character);

    float least = ALPHA == ALPHA_CUTOUT ? max(ordered_dither(DRAWN_PIXEL, uint(slab.x * MAX_SHELLS)), 0.004) : SHADES ? 0.004 : 0.5;
    if (cover < least) discard;
    // A discarded fragment may run on as a helper, and need not be shaded.
    if (SHADES && cover >= least) {
        float shade_height = min(along, 1);
        vec3 own = mix(fur.root_color, fur.tip_color, shade_height) * fur_occlusion(shade_height) * brightness;
        vec3 albedo = mix(own, fur.mean_color, flattening(count)) * ((fur.flags & FUR_USES_SURFACE) != 0 ? material.surface.albedo : vec3(1));
        // A hair is round, so even at the outline it shows a side that faces the eye, and no rim of reflected sky.
        facing = unit(facing + 0.6 * grazing * to_eye);
        Surface hair = Surface(position, facing, facing, albedo, 0, FUR_ROUGHNESS, 1, vec3(0), 1);
        finish(skin, MaterialOutput(hair, NOT_TOON, ALPHA == ALPHA_CUTOUT ? 1 : cover, false), previous_position);
    }
}

void draw_fur_fragment() {
    if (ALPHA == ALPHA_BLENDED && slab.x == 0) draw_part_fragment(); else draw_shell_fragment();
}
