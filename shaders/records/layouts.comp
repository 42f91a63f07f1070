// Never run. It is compiled with its names kept, so that a test can hold every struct against the one that was made for Rust.
// Module layouts: KEEP_NAMES
#version 460
#include "springs.glsl"

layout(local_size_x = 1) in;

ARRAY(Layouts, Layout, 4, readonly);

#define MENTION(ARRAY) ARRAY(frame.records).at[0];

void main() {
    MENTION(Characters) MENTION(Entries) MENTION(Clips) MENTION(Tracks) MENTION(MorphNames) MENTION(Locals)
    MENTION(MeshSets) MENTION(Joints) MENTION(SkinnedMeshes) MENTION(Geometries) MENTION(SkinVertices) MENTION(MorphDeltas)
    MENTION(Looks) MENTION(Parts) MENTION(Batches) MENTION(Slots) MENTION(Clusters) MENTION(Materials)
    MENTION(Jobs) MENTION(DrawItems) MENTION(Chunks) MENTION(Instances) MENTION(Commands)
    MENTION(SmallParts) MENTION(DrawVertices) MENTION(Furs) MENTION(Billboards) MENTION(Surfels) MENTION(Impostors) MENTION(Pasts) MENTION(Layouts)
    MENTION(LaterClipSets) MENTION(ModifierSets) MENTION(Operations) MENTION(Markers) MENTION(Paints) MENTION(EffectSets) MENTION(Exports)
    MENTION(SpringRigs) MENTION(Followers) MENTION(Bars) MENTION(SpringStates) MENTION(Swings)
    counters.visible = 0;
}
