// Writes each instance into its slot's range. In a listed stream it also gets a command of its own.
#version 460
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
    Commands command = Commands(offset_by(frame.commands, (view * frame.slot_count + placement.slot) * 32));
    uint index = command.at[0].first_instance + atomicAdd(command.at[0].instance_count, 1);
    Instances(frame.instances).at[index] = placement.instance;
    if (frame.listed_per_view == 0) return;

    Slot slot = Slots(record(frame.slots)).at[placement.slot];
    Stream stream = frame.streams[slot.stream];
    if (stream.is_listed == 0) return;
    uint position = atomicAdd(counters.listed[view * MAX_STREAMS + slot.stream], 1);
    if (position >= stream.capacity) return;
    Part part = Parts(record(placement.instance.part)).at[0];
    Commands(frame.listed).at[view * frame.listed_per_view + stream.first + position] = Command(
        slot.index_count, 1, slot.first_index, slot.vertex_offset, index,
        distance_to(placement, part), placement.sighting.character, part.number
    );
}
