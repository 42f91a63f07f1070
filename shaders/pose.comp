// Poses the characters past the detail limit that no baked pose can show. They are impostors, so bones are all they
// need. One invocation does a whole character, from the root down.
#version 460
#include "sampling.glsl"

layout(local_size_x = 64) in;

void main() {
    bool is_previous = gl_WorkGroupID.y == 1;
    for (uint index = gl_GlobalInvocationID.x; index < counters.posed_impostors; index += gl_NumWorkGroups.x * 64) {
        uint row = Words(frame.impostor_rows).at[2 * frame.row_count + index];
        Playing playing = playing_of(row, is_previous);
        Wardrobes wardrobe = Wardrobes(record(Dresses(record(Impostors(frame.impostors).at[row].dress)).at[0].wardrobe));
        Locals bones = Locals(record(wardrobe.at[0].bones));
        Matrices pose = Matrices(Impostors(frame.impostors).at[row].poses[is_previous ? 3 : 1]);
        for (uint bone = 0; bone < wardrobe.at[0].bone_count; bone++) {
            Local rest = bones.at[bone];
            Rows matrix = bone_matrix(Entries(record(playing.entries)), playing.entry_count, rest);
            if (rest.parent != NONE) matrix = times(pose.at[bones.at[rest.parent].bone], matrix);
            pose.at[rest.bone] = matrix;
        }
    }
}
