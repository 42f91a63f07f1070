// Writes each instance into its slot's range. In a listed stream it also gets a command of its own.
// Module emit: SUBGROUPS
// Module emit_plain: NO_SUBGROUPS
#version 460
#include "../tally.glsl"
#include "binning.glsl"
#include "../../material/debug.glsl"

const uint TRIANGLES_IN_GRANULE = 4;

float distance_to(Placement placement) {
    Part part = Parts(record(placement.part)).at[0];
    uint view = placement.draw_item.view;
    vec3 in_model = transform_point(Matrices(pose_memory(placement.palette)).at[part.center_joint], part.center);
    vec3 relative = transform_point(relative_from_model(placement.draw_item.character, view), in_model);
    vec3 backward = frame.views[view].backward;
    return backward == vec3(0) ? length(relative) : -dot(relative, backward);
}

// Shells thin out about as one over the distance, from all of them at an eighth of the draw distance to one at two thirds.
// That last one fades over the rest of the way.
float shell_count(Furs fur, DrawItem draw_item, float scale) {
    float all = clamp(fur.at[0].shells * frame.fur_quality, min(frame.fur_quality * 1e9, 1), MAX_SHELLS);
    if (frame.culls_shells == 0) return all;
    float nearness = fur.at[0].draw_distance * ((fur.at[0].flags & FUR_DISTANCE_SCALES) != 0 ? scale : 1) / max(draw_item.distance, 1e-9);
    if (nearness < 1) return 0;
    // Losing the second shell changes the coat the most, so that step is given the longest way.
    float second = clamp((nearness - 1.5) / (2.4 - 1.5), 0, 1);
    float count = 1 + second + max(all - 2, 0) * pow(clamp((nearness - 2.2) / (8 - 2.2), 0, 1), 1.1);
    // Shells closer together than the allowed error look like one.
    float distinct = fur.at[0].hair_length / max(0.5 * draw_item.pixel * frame.views[draw_item.view].lod_error, 1e-20);
    float fade = min((1 - 1 / nearness) * 3, 1);
    return min(min(count, max(distinct, 1)), all) * max(fade * fade, 1.0 / SHELL_STEPS);
}

void list(uint view, uint stream_index, Command command) {
    Stream stream = frame.streams[stream_index];
    uint position = atomicAdd(counters.listed[view * MAX_STREAMS + stream_index], 1);
    if (position < stream.capacity) Commands(frame.listed).at[view * frame.listed_per_view + stream.first + position] = command;
}

void place(Placement placement) {
    uint view = placement.draw_item.view;
    Part part = Parts(record(placement.part)).at[0];
    Materials material = Materials(record(part.material));
    vec4 color = min(part.color * material.at[0].base_color, 65504);
    Rows matrix = relative_from_model(placement.draw_item.character, view);
    uint shells = 0;
    float scale = 1;
    if ((part.flags & PART_FUR) != 0) {
        scale = largest_scale(matrix);
        Furs fur = Furs(record(part.fur));
        bool is_drawn = (frame.views[view].flags & VIEW_CASTS_SHADOWS) != 0
            ? (fur.at[0].flags & FUR_CASTS_SHADOWS) != 0
            : (frame.views[view].flags & (VIEW_HAS_COLOR | VIEW_HAS_OPAQUE_FUR)) != 0;
        if (is_drawn) shells = uint(ceil(shell_count(fur, placement.draw_item, scale) * SHELL_STEPS));
    }
    if (frame.debug_view != DEBUG_OFF) color.rgb = debug_color(placement.level, float(shells) / SHELL_STEPS);
    if (is_rigid(placement.vertices)) matrix = times(matrix, Matrices(pose_memory(placement.palette)).at[0]);
    Instance instance = Instance(
        matrix, uvec2(packHalf2x16(color.rg), packHalf2x16(color.ba)),
        part.material, part.flags | material.at[0].flags | shells << SHELLS_SHIFT,
        placement.draw_item.character, placement.part, placement.draw_item.job, placement.vertices
    );
    Slot slot = Slots(record(frame.slots)).at[placement.slot];
    if (placement.is_small) {
        uint count = slot.index_count / 3;
        uint eyes = 1 + (frame.first_eyes >> view & 1), runs = eyes * ((count + MAX_SMALL_TRIANGLES - 1) / MAX_SMALL_TRIANGLES);
        RESERVE(place, counters.small_parts[3], runs);
        uint groups = min(place - counters.small_parts_done + runs, MAX_GROUPS);
        RAISE(counters.small_parts[0], groups)
        bool is_dense = placement.triangle_cells < min(frame.views[view].lod_error, 1);
        bool cuts_out = (instance.flags & PART_CUTOUT) != 0 || opacity_of(instance.character) < 1;
        for (uint run = 0; run < runs; run++) {
            uint first = (run >> eyes - 1) * MAX_SMALL_TRIANGLES;
            uint triangles = slot.triangles + (FOR_GPU ? first / CLUSTER_TRIANGLES * CLUSTER_GRANULES : first / TRIANGLES_IN_GRANULE);
            SmallParts(frame.small_parts).at[place++] = SmallPart(
                instance, slot.first_index + 3 * first, slot.vertex_offset, triangles,
                min(count - first, MAX_SMALL_TRIANGLES), view + (run & eyes - 1), placement.draw_item.subpixel_bits, uint(is_dense), uint(cuts_out)
            );
        }
        uint triangles = TOTAL(count);
        if (IS_LEADER) ADD_WIDE(counters.triangles, triangles, 0)
        return;
    }
    Commands command = Commands(offset_by(frame.commands, (view * frame.slot_count + placement.slot) * 32));
    uint index = command.at[0].first_instance + atomicAdd(command.at[0].instance_count, 1);
    Instances(frame.instances).at[index] = instance;

    bool is_listed = frame.streams[slot.stream].is_listed != 0;
    bool is_outlined = has_outline(instance.character) && slot.stream != BLENDED_STREAM && (frame.views[view].flags & VIEW_HAS_COLOR) != 0;
    if (!is_listed && !is_outlined && shells == 0) return;
    Command own = Command(
        slot.index_count, 1, slot.first_index, slot.vertex_offset, index,
        distance_to(placement), placement.draw_item.character, 2 * Parts(record(placement.part)).at[0].number
    );
    bool is_mixed = slot.stream == BLENDED_STREAM && (frame.views[view].flags & VIEW_MIXES_FUR) != 0;
    if (is_mixed) own.first_instance = index * LAYERS_PER_INSTANCE + WHOLE_PART;
    if (is_listed) list(view, is_mixed ? FUR_STREAM : slot.stream, own);
    if (is_outlined) {
        own.instance_count = OUTLINE_COPIES;
        own.first_instance = index * OUTLINE_COPIES;
        list(view, OUTLINE_STREAM, own);
    }
    if (shells == 0) return;
    own.instance_count = (shells + SHELL_STEPS - 1) / SHELL_STEPS;
    own.first_instance = index * LAYERS_PER_INSTANCE;
    own.distance += Parts(record(placement.part)).at[0].fur_setback * scale;
    own.order++;
    list(view, FUR_STREAM, own);
    TALLY(counters.shells, own.instance_count)
    uint triangles = own.instance_count * (slot.index_count / 3);
    ADD_WIDE(counters.triangles, triangles, 0)
}
