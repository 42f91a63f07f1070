// Poses the characters past the detail limit that no baked pose can show. They are impostors, so bones are all they
// need. One invocation does a whole character, from the root down.
#version 460
#include "model_space.glsl"

layout(local_size_x = 64) in;

void main() {
    bool is_previous = gl_WorkGroupID.y == 1;
    for (uint index = gl_GlobalInvocationID.x; index < counters.posed_impostors; index += DISPATCH_WIDTH) {
        uint row = Words(frame.impostor_rows).at[2 * frame.row_count + index];
        Playing playing = playing_of(row, is_previous);
        uvec2 time = time_of(row, is_previous);
        MeshSets mesh_set = MeshSets(record(Looks(record(Impostors(frame.impostors).at[row].look)).at[0].mesh_set));
        Locals bones = Locals(record(mesh_set.at[0].bones));
        Matrices pose = Matrices(Impostors(frame.impostors).at[row].poses[is_previous ? 3 : 1]);
        for (uint bone = 0; bone < mesh_set.at[0].bone_count; bone++) {
            Local rest = bones.at[bone];
            Rows matrix = matrix_of(local_transform(playing, time, rest));
            if (rest.parent != NONE) matrix = times(pose.at[bones.at[rest.parent].bone], matrix);
            pose.at[rest.bone] = matrix;
        }
    }
}
