// One step of `throng --show battle`. Each soldier looks at its neighbours in a grid, decides what to do, moves, and
// writes the transform that `Frame::transforms` draws it by. It shares nothing with the renderer's shaders.
#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 64) in;

// src/bin/throng/battle.rs has a clip for each.
const uint MARCH = 0, CHARGE = 1, WAIT = 2, CHEER = 3, FIGHT = 4, FALL = 5, RISE = 6;

// The grid wraps round, and a cell keeps one of those in it.
const int GRID_SIDE = 1024;
const float CELL = 0.75;
const float ELBOW_ROOM = 0.85;
const float QUEUE_GAP = 1.0;
const float SWORD_REACH = 1.45;
// They run from this near to the front, and turn back this far past it.
const float CHARGE_DISTANCE = 17;
const float OVERRUN = 14;
const float MEAN_FIGHT_SECONDS = 5;
const float RISE_SECONDS = 3;

struct Soldier {
    vec2 place;
    float heading;
    float scale;
    // Along Z, toward the enemy.
    float forward;
    // When its activity began.
    float since;
    uint activity;
    // The activity that the host last heard of.
    uint reported;
};

struct Event {
    uint row;
    uint activity;
    float since;
};

layout(buffer_reference, std430) buffer Soldiers { Soldier at[]; };
layout(buffer_reference, std430) buffer Grid { uint at[]; };
layout(buffer_reference, std430) buffer Transforms { mat3x4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Events { uint count; Event at[]; };

layout(push_constant) uniform Constants {
    Soldiers before;
    Soldiers after;
    Grid grid;
    Grid next_grid;
    Transforms transforms;
    Events events;
    // Of the walk and the run.
    vec2 speeds;
    uint count;
    float time;
    float seconds;
    uint reports;
} pass;

// From 0 to 1.
float dice(uint row, uint salt) {
    uint bits = (row * 0x9e3779b1u ^ salt) * 0x85ebca77u;
    return float((bits ^ bits >> 15) * 0xc2b2ae3du >> 8) * exp2(-24.0);
}

uint cell_of(vec2 place, ivec2 step) {
    ivec2 cell = ivec2(floor(place / CELL)) + step & GRID_SIDE - 1;
    return cell.y * GRID_SIDE + cell.x;
}

struct Surroundings {
    vec2 to_enemy;
    vec2 push;
    bool is_blocked;
};

Surroundings look_around(uint row, Soldier own, vec2 way) {
    Surroundings seen = Surroundings(vec2(1e3), vec2(0), false);
    for (int near = 0; near < 25; near++) {
        uint occupant = pass.grid.at[cell_of(own.place, ivec2(near % 5, near / 5) - 2)];
        if (occupant == 0 || occupant == row + 1) continue;
        Soldier other = pass.before.at[occupant - 1];
        vec2 apart = other.place - own.place;
        float gap = max(length(apart), 1e-3);
        seen.push -= apart / gap * max(ELBOW_ROOM - gap, 0);
        if (other.forward != own.forward && gap < length(seen.to_enemy)) seen.to_enemy = apart;
        bool is_ahead = other.forward == own.forward && gap < QUEUE_GAP && dot(apart, way) > 0.85 * gap;
        seen.is_blocked = seen.is_blocked || is_ahead && other.activity >= WAIT;
    }
    return seen;
}

uint next_activity(uint row, Soldier own, Surroundings seen, float to_front) {
    float age = pass.time - own.since, patience = dice(row, floatBitsToUint(own.since));
    if (own.activity == FALL) return age > 4 + 12 * patience ? RISE : FALL;
    if (own.activity == RISE && age < RISE_SECONDS) return RISE;
    if (length(seen.to_enemy) < SWORD_REACH * (own.activity == FIGHT ? 1.25 : 1)) {
        return own.activity == FIGHT && age > 2 * MEAN_FIGHT_SECONDS * (0.1 + patience) ? FALL : FIGHT;
    }
    if ((own.activity == WAIT || own.activity == CHEER) && (seen.is_blocked || age < 0.5 + 2 * patience)) return own.activity;
    if (seen.is_blocked) return dice(row, 1) < 0.5 ? WAIT : CHEER;
    return abs(to_front) < CHARGE_DISTANCE * (0.6 + 0.8 * dice(row, 2)) ? CHARGE : MARCH;
}

void step_soldier(uint row) {
    Soldier own = pass.before.at[row];
    // The front winds, and each has a stretch of it in mind.
    float to_front = (5 * sin(own.place.x / 19) - own.place.y) * own.forward;
    float drift = (dice(row, 3) - 0.5) * 0.9 * smoothstep(CHARGE_DISTANCE, 0, to_front);
    bool turns_back = to_front < (cos(own.heading) * own.forward < 0 ? 0 : -OVERRUN);
    vec2 way = normalize(vec2(drift, turns_back ? -own.forward : own.forward));
    Surroundings seen = look_around(row, own, way);
    if (length(seen.to_enemy) < 3) way = seen.to_enemy / max(length(seen.to_enemy), 1e-3);

    uint activity = next_activity(row, own, seen, to_front);
    if (activity != own.activity) own.since = pass.time;
    own.activity = activity;
    if (activity < FALL) {
        vec2 facing = vec2(sin(own.heading), cos(own.heading));
        own.heading += atan(facing.y * way.x - facing.x * way.y, dot(facing, way) + 1e-6) * min(6 * pass.seconds, 1);
        // On the march, the short keep up with the tall.
        float speed = activity == MARCH ? pass.speeds.x : activity == CHARGE ? pass.speeds.y * own.scale : 0;
        own.place += (facing * speed + seen.push * (activity == FIGHT ? 1 : 4)) * pass.seconds;
        // The fallen are stepped over.
        atomicMax(pass.next_grid.at[cell_of(own.place, ivec2(0))], row + 1);
    }
    if (pass.reports != 0 && own.reported != activity) {
        pass.events.at[atomicAdd(pass.events.count, 1)] = Event(row, activity, own.since);
        own.reported = activity;
    }
    pass.after.at[row] = own;
    // The renderer puts it on the crowd's ground.
    vec2 turn = vec2(cos(own.heading), sin(own.heading)) * own.scale;
    pass.transforms.at[row] = mat3x4(turn.x, 0, turn.y, own.place.x, 0, own.scale, 0, 0, -turn.y, 0, turn.x, own.place.y);
}

void main() {
    for (uint row = gl_GlobalInvocationID.x; row < pass.count; row += gl_NumWorkGroups.x * gl_WorkGroupSize.x) step_soldier(row);
}
