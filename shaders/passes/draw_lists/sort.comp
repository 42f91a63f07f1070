// One step of a bitonic sort of a listed stream, from far to near. Every exchange goes the same way, so the list
// need not be padded to a power of two. 
#version 460
#include "../../records/work.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    // The view whose late phase this is, or NONE in `prepare`.
    uint late_view;
    uint stream;
    // Runs of this length are being merged, by comparing across this gap.
    uint run;
    uint gap;
} pass;

bool comes_first(Command a, Command b) {
    if (a.distance != b.distance) return a.distance > b.distance;
    // Ties must not depend on the order of atomics, or they would flicker.
    return a.character != b.character ? a.character < b.character : a.order < b.order;
}

void main() {
    uint view = dispatched_view(pass.late_view);
    Stream stream = frame.streams[pass.stream];
    uint count = min(counters.listed[view * MAX_STREAMS + pass.stream], stream.capacity);
    if ((frame.views[view].flags & VIEW_CASTS_SHADOWS) != 0 || pass.run / 2 >= count) return;
    Commands list = Commands(offset_by(frame.listed, (view * frame.listed_per_view + stream.first) * 32));
    for (uint pair = gl_GlobalInvocationID.x; pair < count; pair += DISPATCH_WIDTH) {
        uint low = pair + (pair & ~(pass.gap - 1));
        uint high = low ^ (2 * pass.gap == pass.run ? pass.run - 1 : pass.gap);
        if (high >= count) continue;
        Command first = list.at[low];
        Command second = list.at[high];
        if (comes_first(second, first)) {
            list.at[low] = second;
            list.at[high] = first;
        }
    }
}
