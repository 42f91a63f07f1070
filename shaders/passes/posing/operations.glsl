// Finds the operations of the characters that are listed as modified.
#ifndef OPERATIONS_GLSL
#define OPERATIONS_GLSL

#include "turns.glsl"

uint modified_count() {
    return counters.modified_from_baked + counters.modified_from_keys;
}

bool starts_from_baked(uint index) {
    return index < counters.modified_from_baked;
}

uint modified_row(uint index) {
    uint place = starts_from_baked(index) ? index : frame.row_count - modified_count() + index;
    return Words(frame.impostor_rows).at[MODIFIED_LIST * frame.row_count + place];
}

Operations operation_of(uint modifiers, uint index) {
    return Operations(record(modifiers + MODIFIERS_GRANULES + index * OPERATION_GRANULES));
}

float weight_of(uint modifiers, Operations operation, uvec2 time) {
    return weight_of(operation.at[0].ramp, time) * weight_of(ModifierSets(record(modifiers)).at[0].presence, time);
}

// A row's modifiers in the frame before, or NOWHERE.
uint previous_modifiers(uint row) {
    if ((past_of(row).at[0].flags & (PAST_WAS_MODIFIED | PAST_IS_NEW)) == 0) return NOWHERE;
    Playing playing = playing_of(row, true);
    return after_entries(playing.entries, playing.entry_count);
}

#endif
