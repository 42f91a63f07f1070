// One round of a merge sort of a listed stream, from far to near. The number of rounds is fixed, so the longer the list,
// the more runs are merged at once. A command's new place is the number of those in them that come before it.
#version 460
#include "../../records/work.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    // The view whose late phase this is, or NONE in `prepare`.
    uint late_view;
    uint stream;
    uint round;
    // It is even, since each round goes from the list to a spare one, or back.
    uint rounds;
} pass;

// Unlike a float, it is in order even when it is not a number.
int farness(Commands list, uint index) {
    int bits = floatBitsToInt(list.at[index].distance);
    return bits ^ (bits >> 31 & 0x7fffffff);
}

// Ties must not depend on the order of atomics, or they would flicker.
bool wins_tie(Commands list, uint index, uint other) {
    if (list.at[index].character != list.at[other].character) return list.at[index].character < list.at[other].character;
    return list.at[index].order != list.at[other].order ? list.at[index].order < list.at[other].order : index < other;
}

// How many commands of a sorted run come before one that is outside it.
uint count_before(Commands list, uint index, int own, uint first, uint end) {
    uint low = first;
    while (low < end) {
        uint middle = (low + end) / 2;
        int other = farness(list, middle);
        bool is_before = other > own;
        if (other == own) is_before = wins_tie(list, middle, index);
        if (is_before) low = middle + 1; else end = middle;
    }
    return low - first;
}

uint power(uint base, uint exponent) {
    uint result = 1;
    for (uint turn = 0; turn < exponent; turn++) result *= base;
    return result;
}

void main() {
    uint view = dispatched_view(pass.late_view);
    Stream stream = frame.streams[pass.stream];
    uint count = min(counters.listed[view * MAX_STREAMS + pass.stream], stream.capacity);
    if ((frame.views[view].flags & VIEW_CASTS_SHADOWS) != 0 || gl_WorkGroupID.x * gl_WorkGroupSize.x >= count) return;
    uint ways = 2;
    while (power(ways, pass.rounds) < count) ways++;
    uint run = power(ways, pass.round), merged = run * ways;

    uvec2 starts = uvec2(view * frame.listed_per_view + stream.first, frame.view_count * frame.listed_per_view + view * stream.capacity);
    if (pass.round % 2 == 1) starts = starts.yx;
    Commands from = Commands(offset_by(frame.listed, starts.x * 32)), to = Commands(offset_by(frame.listed, starts.y * 32));
    for (uint index = gl_GlobalInvocationID.x; index < count; index += DISPATCH_WIDTH) {
        uint first = index - index % merged, own_run = index - index % run, place = first + index - own_run;
        int own = farness(from, index);
        for (uint start = first; start < min(first + merged, count); start += run) {
            if (start != own_run) place += count_before(from, index, own, start, min(start + run, count));
        }
        to.at[place] = from.at[index];
    }
}
