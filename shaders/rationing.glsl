// Chooses who gets a job when there may be too few. Every contender is counted by rank before any is admitted, so the
// choice does not depend on the order in which invocations run.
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

void contend(uint row, float loss) {
    uint rank = rank_of(row, loss);
    contenders().at[atomicAdd(counters.contenders, 1)] = row;
    // The word is free until the second run.
    Impostors(frame.impostors).at[row].views = rank;
    atomicAdd(counters.in_band[rank / RANK_STEPS], 1);
    atomicAdd(counters.in_rank[rank], 1);
}

// A rank is admitted whole or not at all.
bool is_admitted(uint row) {
    // The last job is kept for a captured character.
    uint room = frame.job_capacity - 1;
    if (counters.contenders <= room) return true;
    uint rank = Impostors(frame.impostors).at[row].views % (RANK_STEPS * RANK_STEPS), band = rank / RANK_STEPS, needed = 0;
    for (uint step = 0; step < RANK_STEPS; step++) {
        uint at = inside(step, RANK_STEPS);
        needed += (step < band ? counters.in_band[at] : 0) + (step <= rank % RANK_STEPS ? counters.in_rank[band * RANK_STEPS + at] : 0);
    }
    return needed <= room;
}

#endif
