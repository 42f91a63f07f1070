// Turns each slot's count into a draw command with room for its instances. Emit counts them in again.
#version 460
#include "work.glsl"

layout(local_size_x = 64) in;

void main() {
    Commands commands = Commands(offset_by(frame.commands, dispatched_view() * frame.slot_count * 32));
    for (uint index = gl_GlobalInvocationID.x; index < frame.slot_count; index += gl_NumWorkGroups.x * 64) {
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
