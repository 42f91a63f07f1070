// The colours of the debug views.
#ifndef DEBUG_GLSL
#define DEBUG_GLSL

#include "../records/frame.glsl"

// Around the hues from red, for numbers up to MAX_LEVELS.
vec3 distinct_color(float number) {
    vec3 color = 0.55 + 0.45 * cos(6.2831853 * (number / (MAX_LEVELS + 1) - vec3(0, 1, 2) / 3));
    return color * color;
}

// A part's colour. Impostors are at level MAX_LEVELS.
vec3 debug_color(uint level, float shells) {
    if (frame.debug_view != DEBUG_SHELL_COUNT) return distinct_color(level);
    return shells == 0 ? vec3(0.3) : distinct_color(6 - log2(clamp(shells, 1, 64)));
}

#endif
