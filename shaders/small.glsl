// Triangles of about a pixel. A hardware rasteriser sets each one up and shades whole quads for it, which is mostly
// waste, so raster.comp finds the nearest triangle at each pixel and resolve.frag shades each pixel once.
#ifndef SMALL_GLSL
#define SMALL_GLSL

#include "skinning.glsl"
#include "visibility.glsl"

// Vertices snap to this grid, as they do in hardware.
const int SUBPIXELS = 256;

struct Projected {
    // In subpixels from the centre of the view's first pixel.
    ivec2 point;
    float depth;
    float inverse_w;
};

Projected project(vec3 relative, uint view) {
    vec4 clip = frame.views[view].clip_from_relative * vec4(relative, 1);
    float inverse_w = 1 / clip.w;
    vec4 viewport = frame.views[view].viewport;
    return Projected(ivec2(roundEven((clip.xy * inverse_w * viewport.xy + viewport.zw) * SUBPIXELS)), clip.z * inverse_w, inverse_w);
}

int cross_of(ivec2 a, ivec2 b) {
    return a.x * b.y - a.y * b.x;
}

// `area` is twice the signed area on screen, where Y points down.
bool faces_front(int area, Instance instance, uint view) {
    return (area < 0) == (((frame.views[view].flags & VIEW_CLOCKWISE) != 0) == (instance.vertices >= MIRRORED));
}

#endif
