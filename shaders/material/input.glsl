// What a way of drawing knows about a point of a surface, and reading textures there.
#ifndef INPUT_GLSL
#define INPUT_GLSL

#include "cutout.glsl"
#include "../records/frame.glsl"

// Hardware triangles, the triangles and impostors of the visibility buffer, and fur each fill one of these.
struct SurfaceInput {
    // Pointers to the records, and the flags of both.
    uint material;
    uint part;
    uint flags;
    uint character;
    // The colour of the vertices, the material and the dye.
    vec4 color;
    // How much of it goes with the trunk, the forearms, the legs and the feet. The rest is the head and the hands.
    vec4 regions;
    // Measured from the view's eye, in world axes.
    vec3 position;
    // Unit, and out of the front of the surface, whichever side is seen.
    vec3 normal;
    bool is_front;
    // With its handedness. It is read only with PART_TANGENTS.
    vec4 tangent;
    // Both sets.
    vec4 uvs;
    // Their changes from this pixel to the next on the right, and to the next below.
    mat2x4 uv_gradients;
    mat2x3 position_gradients;
    // Whether the hardware rasterised it. If not, a texture is read with one tap.
    bool is_rasterized;
    float mip_bias;
};

Materials material_of(SurfaceInput point) {
    return Materials(record(point.material));
}

// A texture's coordinates at the point, and their gradients.
struct Coordinates {
    vec2 uv;
    mat2 gradients;
};

Coordinates coordinates_of(SurfaceInput point, TextureUse use) {
    bool is_first = (use.size_and_set & TEXTURE_SECOND_SET) == 0;
    mat2 gradients = mat2(is_first ? point.uv_gradients[0].xy : point.uv_gradients[0].zw, is_first ? point.uv_gradients[1].xy : point.uv_gradients[1].zw);
    return Coordinates(placed_uv(use, point.uvs), mat2(use.axes) * gradients);
}

Coordinates coordinates_of(SurfaceInput point, uint slot) {
    if ((point.flags & PART_MAPPED) == 0) return Coordinates(point.uvs.xy, mat2(point.uv_gradients[0].xy, point.uv_gradients[1].xy));
    return coordinates_of(point, material_of(point).at[0].textures[slot]);
}

// How far a pixel goes in texels, rightward and downward.
mat2 texel_steps(Coordinates place, uint size_and_set) {
    return mat2(place.gradients[0] * size_of(size_and_set), place.gradients[1] * size_of(size_and_set));
}

vec4 read_texture(SurfaceInput point, uint index, uint size_and_set, Coordinates place) {
#ifndef COMPUTE
    if (point.is_rasterized) return texture(TEXTURE(index), place.uv, point.mip_bias);
#endif
    // The level that four anisotropic taps would use. On something this small, one tap is as good.
    mat2 steps = texel_steps(place, size_and_set);
    vec2 squares = vec2(dot(steps[0], steps[0]), dot(steps[1], steps[1]));
    float squared = max(min(squares.x, squares.y), max(squares.x, squares.y) / 16);
    return textureLod(TEXTURE(index), place.uv, 0.5 * log2(max(squared, 1e-10)) + point.mip_bias);
}

vec4 read_texture(SurfaceInput point, TextureUse use) {
    return read_texture(point, use.index, use.size_and_set, coordinates_of(point, use));
}

// White if the slot is empty. A triangle has one material, so the branch does not split a quad.
vec4 read_slot(SurfaceInput point, uint slot) {
    uint index = material_of(point).at[0].textures[slot].index;
    if (index == NONE) return vec4(1);
    return read_texture(point, index, material_of(point).at[0].textures[slot].size_and_set, coordinates_of(point, slot));
}

#endif
