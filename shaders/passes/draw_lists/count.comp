// Counts the instances in each view's slots.
#version 460
#include "binning.glsl"

void place(Placement placement) {
    if (placement.is_small) return;
    atomicAdd(Commands(frame.commands).at[placement.draw_item.view * frame.slot_count + placement.slot].instance_count, 1);
}
