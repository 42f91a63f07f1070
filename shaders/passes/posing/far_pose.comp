// Poses the characters that are impostors in every view, but that no baked pose can show. They need only the bones that
// carry billboards. One invocation does a whole character, from the root down.
#version 460
#include "model_space.glsl"
#include "two_clips.glsl"

layout(local_size_x = 64) in;

void place_bone(Matrices pose, uint rest, Transform local) {
    Rows matrix = matrix_of(local);
    if (local_at(rest).parent != NONE) matrix = times(pose.at[local_at(rest).parent], matrix);
    pose.at[local_at(rest).bone] = matrix;
}

// Takes those that mix two clips, or else all the others. One loop for both would hold the registers of both.
void pose_all(bool mix_two) {
    bool is_previous = gl_WorkGroupID.y == 1;
    for (uint index = gl_GlobalInvocationID.x; index < counters.posed_impostors; index += DISPATCH_WIDTH) {
        uint row = Words(frame.impostor_rows).at[POSED_LIST * frame.row_count + index];
        Playing playing = playing_of(row, is_previous);
        uvec2 time = time_of(row, is_previous);
        TwoClips two;
        if (find_two_clips(playing, time, two) != mix_two) continue;
        Looks look = Looks(record(Impostors(frame.impostors).at[row].look));
        Matrices pose = Matrices(Impostors(frame.impostors).at[row].poses[is_previous ? 3 : 1]);
        uint rest = place_of(look.at[0].billboard_bones, 0), end = place_of(look.at[0].billboard_bones, look.at[0].billboard_bone_count);
        for (; rest < end; rest += LOCAL_BYTES) {
            if (mix_two) place_bone(pose, rest, local_transform(two, local_at(rest).bone));
            else place_bone(pose, rest, local_transform(playing, time, rest));
        }
    }
}

void main() {
    pose_all(true);
    pose_all(false);
}
