// What a character has besides its playbacks. src/crowd/modifier describes each part.
#ifndef MODIFIER_RECORDS_GLSL
#define MODIFIER_RECORDS_GLSL

#include "frame.glsl"

struct Ramp {
    uvec2 start;
    float seconds;
    float from;
    float to;
    uint unused;
};

const uint MODIFIERS_RIDE = 1;
const uint MODIFIERS_IGNORE_GROUND = 2;
const uint MODIFIERS_LEAN = 4;
const uint MODIFIERS_LIE = 8;

// It comes after the character's entries, and its operations after it.
struct Modifiers {
    // Of a rider: the inverse of its seat's bone at rest.
    Rows bone_from_rest;
    vec3 half_length;
    uint mount;
    vec3 leaning_up;
    uint seat_bone;
    Ramp presence;
    Ramp lean;
    // Locals, with each bone's branch straight after it. Their parents are numbered as in the skeleton.
    uint bones;
    uint bone_count;
    uint bone_span;
    uint operation_count;
    uint flags;
    // How far its impostors stray if the operations start from the nearest baked pose.
    float baked_error;
    uint unused[2];
};
const uint MODIFIERS_GRANULES = 5;

// A character's rotations come first, and its springs last.
const uint OPERATION_ROTATE = 0;
const uint OPERATION_SPRINGS = 1;
const uint OPERATION_LOWER = 2;
const uint OPERATION_PLANT = 3;
const uint OPERATION_LOOK = 4;
const uint OPERATION_REACH = 5;

struct Operation {
    Ramp ramp;
    uint kind;
    // Or NONE.
    uint marker;
    // A rotation; or a point of the world, and a gaze's eye height.
    vec4 goal;
    // What it eases from: a rotation; or a point of the model, and 1 if there is one.
    vec4 earlier;
    // A gaze's forward, or a limb's pole.
    vec3 forward;
    // The cosine of a gaze's greatest yaw, or the furthest that a foot is moved.
    float limit;
    vec3 up;
    float pitch_cosine;
    // For springs: their rig among the records, and their state among the assets.
    uvec4 bones;
    // For each bone, its branch among the listed ones: the first, and in the high half one past the last.
    uvec4 branches;
};
const uint OPERATION_GRANULES = 4;

struct Marker {
    vec3 point;
    // The row whose model space it is in, or NONE.
    uint anchor;
    // Where it was in the frame of this number.
    vec3 previous;
    uint previous_number;
};

ARRAY(ModifierSets, Modifiers, 16, readonly);
ARRAY(Operations, Operation, 16, readonly);
ARRAY(Markers, Marker, 16, readonly);

uint after_entries(uint entries, uint entry_count) {
    return entries + (entry_count & ENTRY_COUNT_BITS) * ENTRY_GRANULES;
}

// NOWHERE if it has none.
uint modifiers_of(uint row) {
    uint entry_count = Characters(frame.characters).at[row].entry_count;
    return (entry_count & HAS_MODIFIERS) != 0 ? after_entries(Characters(frame.characters).at[row].entries, entry_count) : NOWHERE;
}

#endif
