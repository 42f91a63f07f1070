// Poses the characters that are impostors in every view, but that no baked pose can show. They need only the bones that
// carry billboards. One invocation does a whole character, from the root down.
#version 460
#include "model_space.glsl"

layout(local_size_x = 64) in;

void main() {
    bool is_previous = gl_WorkGroupID.y == 1;
    for (uint index = gl_GlobalInvocationID.x; index < counters.posed_impostors; index += DISPATCH_WIDTH) {
        uint listed = Words(frame.impostor_rows).at[POSED_LIST * frame.row_count + index], row = listed & ~IS_COARSE;
        Playing playing = playing_of(row, is_previous);
        uvec2 time = time_of(row, is_previous);
        Looks look = Looks(record(Impostors(frame.impostors).at[row].look));
        Matrices pose = Matrices(Impostors(frame.impostors).at[row].poses[is_previous ? 3 : 1]);
        uint end = place_of(look.at[0].billboard_bones, look.at[0].billboard_bone_count);
        for (uint rest = place_of(look.at[0].billboard_bones, 0); rest < end; rest += LOCAL_BYTES) {
            Rows matrix = matrix_of(local_transform(playing, time, rest, listed >= IS_COARSE));
            if (local_at(rest).parent != NONE) matrix = times(pose.at[local_at(rest).parent], matrix);
            pose.at[local_at(rest).bone] = matrix;
        }
    }
}
