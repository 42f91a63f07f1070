// Triangles of about a pixel. A hardware rasteriser sets each one up and shades whole quads for it, which is mostly
// waste, so raster.comp finds the nearest triangle at each pixel and resolve.glsl shades each pixel once.
#ifndef SMALL_GLSL
#define SMALL_GLSL

#include "../skinning/skinning.glsl"
#include "cells.glsl"

int cross_of(ivec2 a, ivec2 b) {
    return a.x * b.y - a.y * b.x;
}

// `area` is twice the signed area on screen, where Y points down.
bool faces_front(float area, Instance instance, uint view) {
    return (area < 0) == (((frame.views[view].flags & VIEW_CLOCKWISE) != 0) == (instance.vertices >= MIRRORED));
}

#endif
