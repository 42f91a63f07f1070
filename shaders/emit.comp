// Writes each instance into its slot's range. In a listed stream it also gets a command of its own.
#version 460
#define EMIT
#include "binning.glsl"

float distance_to(Placement placement, Part part) {
    uint view = placement.sighting.view;
    vec3 in_model = transform_point(Matrices(pose_memory(placement.palette)).at[part.center_joint], part.center);
    vec3 relative = transform_point(relative_from_model(placement.sighting.character, view), in_model);
    vec3 backward = frame.views[view].backward;
    return backward == vec3(0) ? length(relative) : -dot(relative, backward);
}

void place(Placement placement) {
    uint view = placement.sighting.view;
    Part part = Parts(record(placement.part)).at[0];
    Materials material = Materials(record(part.material));
    vec4 color = min(part.color * material.at[0].base_color, 65504);
    Instance instance = Instance(
        relative_from_model(placement.sighting.character, view), uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba)),
        part.material, part.flags | material.at[0].flags,
        placement.sighting.character, placement.part, placement.sighting.job, placement.vertices
    );
    Slot slot = Slots(record(frame.slots)).at[placement.slot];
    if (placement.small_part != NONE) {
        uint count = slot.index_count / 3;
        SmallParts(frame.small_parts).at[placement.small_part] =
            SmallPart(instance, slot.first_index, slot.vertex_offset, slot.triangles, count, view, uint[](0, 0, 0));
        ADD_WIDE(counters.triangles, count, 0)
        return;
    }
    Commands command = Commands(offset_by(frame.commands, (view * frame.slot_count + placement.slot) * 32));
    uint index = command.at[0].first_instance + atomicAdd(command.at[0].instance_count, 1);
    Instances(frame.instances).at[index] = instance;

    Stream stream = frame.streams[slot.stream];
    if (stream.is_listed == 0) return;
    uint position = atomicAdd(counters.listed[view * MAX_STREAMS + slot.stream], 1);
    if (position >= stream.capacity) return;
    Commands(frame.listed).at[view * frame.listed_per_view + stream.first + position] = Command(
        slot.index_count, 1, slot.first_index, slot.vertex_offset, index,
        distance_to(placement, part), placement.sighting.character, part.number
    );
}
