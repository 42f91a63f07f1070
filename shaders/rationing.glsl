// Chooses who gets a job, or a pose alone, when there may be too few. Every contender is counted by rank before any
// is admitted, so the choice does not depend on the order in which invocations run.
#ifndef RATIONING_GLSL
#define RATIONING_GLSL

#include "work.glsl"

States contenders() {
    return States(offset_by(frame.impostor_rows, 4 * frame.row_count));
}

// Two steps to each doubling, from 2^first_power.
uint half_octave(float value, int first_power) {
    return clamp(int(floatBitsToUint(value) >> 22 & 511) - 2 * (127 + first_power), 0, int(RANK_STEPS) - 1);
}

// Those with most to lose as impostors come first. Equals are split by row into ever larger lots, so that most of the
// room is used however many they are.
uint rank_of(uint row, float loss) {
    return (RANK_STEPS - 1 - half_octave(loss, -3)) * RANK_STEPS + half_octave(float(row * 0x9e3779b9u >> 8), 8);
}

uint enqueue(uint queue, uint rank) {
    atomicAdd(counters.in_band[queue * RANK_STEPS + rank / RANK_STEPS], 1);
    atomicAdd(counters.in_rank[queue * RANK_STEPS * RANK_STEPS + rank], 1);
    return atomicAdd(counters.contenders[queue], 1);
}

void contend(uint row, float loss, bool is_unbaked) {
    uint rank = rank_of(row, loss);
    contenders().at[enqueue(JOB_QUEUE, rank)] = row;
    if (is_unbaked) enqueue(POSE_QUEUE, rank);
    // The word is free until the second run.
    Impostors(frame.impostors).at[row].views = rank;
}

// A rank is admitted whole or not at all.
bool is_admitted(uint row, uint queue, uint room) {
    if (counters.contenders[queue] <= room) return true;
    uint rank = Impostors(frame.impostors).at[row].views % (RANK_STEPS * RANK_STEPS), band = rank / RANK_STEPS, needed = 0;
    uint first_band = queue * RANK_STEPS, first_rank = (first_band + band) * RANK_STEPS;
    for (uint step = 0; step < RANK_STEPS; step++) {
        uint at = inside(step, RANK_STEPS);
        needed += (step < band ? counters.in_band[first_band + at] : 0) + (step <= rank % RANK_STEPS ? counters.in_rank[first_rank + at] : 0);
    }
    return needed <= room;
}

// Lists a row for pose.comp. Returns the addresses of its bones, now and in the frame before.
uvec4 start_pose(uint row) {
    uint place = atomicAdd(counters.posed_impostors, 1), bytes = frame.impostor_pose_bones * 48;
    States(frame.impostor_rows).at[2 * frame.row_count + place] = row;
    uvec2 first = offset_by(frame.impostor_poses, place * frame.pose_count * bytes);
    return uvec4(first, offset_by(first, bytes));
}

#endif
