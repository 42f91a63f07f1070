// Turns each slot's count into a draw command with room for its instances. Emit counts them in again.
#version 460
#include "../../records/work.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform Constants {
    // The view whose late phase this is, or NONE in `prepare`.
    uint late_view;
} pass;

void main() {
    Commands commands = Commands(offset_by(frame.commands, dispatched_view(pass.late_view) * frame.slot_count * 32));
    for (uint index = gl_GlobalInvocationID.x; index < frame.slot_count; index += DISPATCH_WIDTH) {
        uint count = commands.at[index].instance_count;
        if (count == 0) continue;
        Slot slot = Slots(record(frame.slots)).at[index];
        uint first = atomicAdd(counters.instances, count);
        commands.at[index] = Command(slot.index_count, 0, slot.first_index, slot.vertex_offset, first, 0, 0, 0);
        uint high_word, low_word;
        umulExtended(count, slot.index_count / 3, high_word, low_word);
        ADD_WIDE(counters.triangles, low_word, high_word)
    }
}
