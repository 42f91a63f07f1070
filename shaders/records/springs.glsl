// A spring rig, and what one character's springs remember. src/crowd/springs describes each part.
#ifndef SPRING_RECORDS_GLSL
#define SPRING_RECORDS_GLSL

#include "work.glsl"

struct SpringRig {
    uint followers;
    uint follower_count;
    uint bars;
    uint bar_count;
    uint collider_count;
    // The lists of bones and of colliders. It starts with the centres' bones, where NONE is the world.
    uint words;
    uint center_count;
    float jump;
};

const uint FOLLOWS_ROLL = 0;
const uint FOLLOWS_AIM = 1;
const uint FOLLOWS_ROTATION = 2;

struct Follower {
    vec4 rest;
    vec4 source_rest;
    vec3 axis;
    float weight;
    uint bone;
    uint parent;
    uint source;
    uint source_parent;
    // The first of its words, and one past the last.
    uvec2 branch;
    uint kind;
    uint unused;
};

struct Bar {
    vec3 start;
    uint bone;
    vec3 end;
    float radius;
    vec3 gravity;
    float stiffness;
    uvec2 colliders;
    uvec2 carried;
    float drag;
    uint parent;
    uint center;
    uint unused;
};
const uint BAR_BYTES = 80;

// It starts as zeros. A center_from_model for each centre comes after it, and then a Swing for each bar.
struct SpringState {
    Rows world_from_model;
    uvec2 time;
    uint frame_number;
    uint has_started;
    // Of this frame, for directions. Working it out at each use takes too many registers.
    Rows model_from_world;
};
const uint SPRING_STATE_BYTES = 112;

struct Swing {
    vec4 ends[2];
    vec4 places[2];
    vec4 rotation;
    vec4 shift;
};

ARRAY(SpringRigs, SpringRig, 16, readonly);
ARRAY(Followers, Follower, 16, readonly);
ARRAY(Bars, Bar, 16, readonly);
ARRAY(SpringStates, SpringState, 16, WRITABLE);
ARRAY(Swings, Swing, 16, WRITABLE);

#endif
