// Chooses who gets a job, or a pose alone, when there may be too few. Every candidate is counted by priority before any
// is admitted, so the choice does not depend on the order in which invocations run.
#ifndef BUDGET_GLSL
#define BUDGET_GLSL

#include "../tally.glsl"
#include "../../records/work.glsl"

States candidates() {
    return States(offset_by(frame.impostor_rows, 4 * CANDIDATE_LIST * frame.row_count));
}

// Two steps to each doubling, from 2^first_power.
uint half_octave(float value, int first_power) {
    return clamp(int(floatBitsToUint(value) >> 22 & 511) - 2 * (127 + first_power), 0, int(PRIORITY_STEPS) - 1);
}

// Those with most to lose as impostors come first. Equals are split by row into ever larger lots, so that most of the
// room is used however many they are.
uint priority_of(uint row, float loss) {
    return (PRIORITY_STEPS - 1 - half_octave(loss, -3)) * PRIORITY_STEPS + half_octave(float(row * 0x9e3779b9u >> 8), 8);
}

uint enqueue(uint queue, uint priority) {
    atomicAdd(counters.in_band[queue * PRIORITY_STEPS + priority / PRIORITY_STEPS], 1);
    atomicAdd(counters.in_priority[queue * PRIORITY_STEPS * PRIORITY_STEPS + priority], 1);
    RESERVE(place, counters.candidates[queue], 1);
    return place;
}

void apply_for_job(uint row, float loss, bool is_unbaked) {
    uint priority = priority_of(row, loss);
    candidates().at[enqueue(JOB_QUEUE, priority)] = row;
    if (is_unbaked) enqueue(POSE_QUEUE, priority);
    // The word is free until the second run.
    Impostors(frame.impostors).at[row].views = priority;
}

// A priority is admitted whole or not at all.
bool is_admitted(uint row, uint queue, uint room) {
    if (counters.candidates[queue] <= room) return true;
    uint priority = Impostors(frame.impostors).at[row].views % (PRIORITY_STEPS * PRIORITY_STEPS), band = priority / PRIORITY_STEPS, needed = 0;
    uint first_band = queue * PRIORITY_STEPS, first_priority = (first_band + band) * PRIORITY_STEPS;
    for (uint step = 0; step < PRIORITY_STEPS; step++) {
        uint at = inside(step, PRIORITY_STEPS);
        needed += (step < band ? counters.in_band[first_band + at] : 0) + (step <= priority % PRIORITY_STEPS ? counters.in_priority[first_priority + at] : 0);
    }
    return needed <= room;
}

// Room for the bones of a character that has no job's memory, now and in the frame before.
uvec4 pooled_pose() {
    RESERVE(place, counters.pooled_poses, 1);
    uint bytes = frame.impostor_pose_bones * 48;
    uvec2 first = offset_by(frame.impostor_poses, place * frame.pose_count * bytes);
    return uvec4(first, offset_by(first, bytes));
}

#endif
