// Blends each job's playbacks into a matrix for each bone, relative to its parent, and a weight for each morph.
#version 460
#include "sampling.glsl"

layout(local_size_x = 32) in;

// How far one of an entry's clips moves a morph from `under`.
float morph_change(Entry entry, uint granule, float phase, MorphName morph, float under) {
    Clip clip = Clips(asset(granule)).at[0];
    for (uint step = 0; step < clip.morph_count; step++) {
        uint index = inside(step, clip.morph_count);
        MorphName driven = MorphNames(asset(clip.morph_names)).at[index];
        bool by_node = driven.node != NONE && morph.node != NONE;
        if (by_node ? driven.node == morph.node && driven.index == morph.index : driven.name == morph.name) {
            uint track = clip.first_morph_track + index;
            if ((entry.flags & ENTRY_ADDITIVE) != 0) under = track_value(clip, track, 0, false).x;
            return track_value(clip, track, phase * clip.duration, false).x - under;
        }
    }
    return 0;
}

float morph_weight(Entries entries, uint entry_count, MorphName morph) {
    float current = morph.default_weight;
    float under = current;
    for (uint index = 0; index < entry_count; index++) {
        Entry entry = entries.at[inside(index, entry_count)];
        if ((entry.flags & ENTRY_STARTS_LAYER) != 0) under = current;
        float phase = phase_of(entry);
        float change = 0;
        for (uint which = 0; which < 2; which++) {
            float share = which == 0 ? 1 - entry.mix : entry.mix;
            change += morph_change(entry, clip_of(entry, which), phase, morph, under) * share;
        }
        current = mix(current, under + change * entry.weight, fade_of(entry, phase));
    }
    return current;
}

void main() {
    bool is_previous = gl_WorkGroupID.y == 1;
    for (uint index = gl_WorkGroupID.x; index < counters.jobs[3]; index += gl_NumWorkGroups.x) {
        Job job = Jobs(frame.jobs).at[inside(index, counters.jobs[3])];
        Playing playing = playing_of(job.character, is_previous);
        Entries entries = Entries(record(playing.entries));
        Wardrobe wardrobe = Wardrobes(record(job.wardrobe)).at[0];
        Layout memory = layout_of(wardrobe, job.memory, is_previous);
        for (uint bone = gl_LocalInvocationID.x; bone < wardrobe.bone_count; bone += 32) {
            Local rest = Locals(record(wardrobe.bones)).at[bone];
            Matrices(pose_memory(memory.bones)).at[bone] = bone_matrix(entries, playing.entry_count, rest);
        }
        for (uint morph = gl_LocalInvocationID.x; morph < wardrobe.morph_count; morph += 32) {
            MorphName name = MorphNames(record(wardrobe.morphs)).at[morph];
            float weight = UNSET_WEIGHT;
            if (playing.morph_weights != NOWHERE) weight = Floats(record(playing.morph_weights)).at[morph];
            if (weight == UNSET_WEIGHT) weight = morph_weight(entries, playing.entry_count, name);
            Weights(pose_memory(memory.morph_weights)).at[morph] = name.is_binary != 0 ? float(weight > 0.5) : weight;
        }
    }
}
