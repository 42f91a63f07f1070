// Calls every function of the C interface with each argument in turn null, stale and of the wrong size, and then
// rightly. It prints the name of each, so that the test that runs it can see that none is left out.
#include <throng.h>

#include <cmath>
#include <cstring>
#include <string>
#include <tuple>

#include "../../examples/cpp/engine.hpp"

#define EXPECT(condition) ((condition) ? void() : fail((std::string(#condition " is false. ") + throng_message()).c_str()))
#define TRY(function, ...) try_each(#function, function, __VA_ARGS__)

// Marks an argument for which null is allowed, or a number that is no handle.
template <class T> struct Free { T value; };
template <class T> T plain(T value) { return value; }
template <class T> T plain(Free<T> free) { return free.value; }

static ThrongHandle stale_handle;
static ThrongCharacter stale_character;

template <class T, class Refuse> void spoil(T, Refuse) {}
template <class Refuse> void spoil(ThrongHandle, Refuse refuse) {
    for (ThrongHandle bad : {ThrongHandle(0), stale_handle, ~ThrongHandle(0)}) refuse(bad);
}
template <class Refuse> void spoil(ThrongCharacter, Refuse refuse) {
    for (ThrongCharacter bad : {ThrongCharacter{}, stale_character}) refuse(bad);
}
template <class T, class Refuse> void resize(T* pointer, Refuse refuse) {
    if constexpr (requires { pointer->size; }) {
        for (size_t size : {size_t(0), sizeof(T) - 8, sizeof(T) + 8}) {
            auto copy = *pointer;
            copy.size = size;
            refuse(&copy);
        }
    }
    if constexpr (std::is_same_v<T, const ThrongCharacter>) refuse(&stale_character);
}
template <class T, class Refuse> void spoil(T* pointer, Refuse refuse) {
    refuse(nullptr);
    resize(pointer, refuse);
}
template <class T, class Refuse> void spoil(Free<T*> free, Refuse refuse) { resize(free.value, refuse); }

template <class... Parameters, class... Arguments>
void try_each(const char* name, ThrongStatus (*function)(Parameters...), Arguments... arguments) {
    const std::tuple<Parameters...> right(plain(arguments)...);
    int refusals = 0;
    [&]<size_t... N>(std::index_sequence<N...>) {
        (spoil(arguments, [&](auto bad) {
            auto wrong = right;
            std::get<N>(wrong) = bad;
            ThrongStatus status = std::apply(function, wrong);
            if (status != THRONG_INVALID && status != THRONG_STALE_HANDLE || !*throng_message()) {
                fail((std::string(name) + " took a bad argument " + std::to_string(N)).c_str());
            }
            refusals++;
        }), ...);
    }(std::index_sequence_for<Arguments...>());
    if (std::apply(function, right) != THRONG_OK) fail((std::string(name) + ": " + throng_message()).c_str());
    EXPECT(refusals > 0 && !*throng_message());
    std::printf("%s\n", name);
}

struct Counts {
    const Engine* engine;
    int live = 0;
    bool refuses = false;
};

static void allocate(void* user, ThrongMemory* request) {
    auto& counts = *static_cast<Counts*>(user);
    if (counts.refuses) return;
    bool is_mapped = request->location != THRONG_MEMORY_DEVICE;
    request->token = request->memory = counts.engine->allocate(request->requirements, is_mapped);
    if (is_mapped) check(vkMapMemory(counts.engine->device, request->memory, 0, VK_WHOLE_SIZE, 0, &request->mapped));
    counts.live++;
}

static void release(void* user, void* token) {
    auto& counts = *static_cast<Counts*>(user);
    vkFreeMemory(counts.engine->device, static_cast<VkDeviceMemory>(token), nullptr);
    counts.live--;
}

static ThrongTransform at(float x, float y, float z) { return {{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}}}; }

// Leaves one character at (0, 1, 0), all of whose top is blue.
static ThrongCharacter try_crowd(ThrongCrowd crowd) {
    ThrongHandle library, model, look, clip, marker;
    TRY(throng_library_open, ".", &library);
    TRY(throng_model_load, library, "builtin:person", &model);
    TRY(throng_look_parse, library, "look1|builtin:person|Skin;Top", &look);
    TRY(throng_look_add_team_part, look, "Top");
    TRY(throng_clip_find, model, "wave", &clip);
    TRY(throng_clip_add_event, clip, "hello", 0.25f);
    EXPECT(throng_clip_find(model, "wlak", &clip) == THRONG_INVALID && std::strstr(throng_message(), "did you mean `walk`"));
    EXPECT(throng_clip_find(look, "wave", &clip) == THRONG_STALE_HANDLE);
    EXPECT(throng_look_parse(library, "look1|absent.glb", &look) != THRONG_OK);

    const Free<size_t> one{1};
    ThrongCharacter people[2], hit;
    ThrongTransform places[2] = {at(0, 0, 0), at(5, 0, 0)}, head;
    const ThrongCharacter* const first = people;
    EXPECT(!throng_spawn(crowd, look, 1, places, &stale_character) && !throng_despawn(crowd, 1, &stale_character));
    TRY(throng_spawn, crowd, look, Free<size_t>{2}, places, people);
    TRY(throng_set_look, crowd, people[0], look);
    TRY(throng_move, crowd, one, first, places, true);

    ThrongPlayback playbacks[2] = {{.size = sizeof(ThrongPlayback), .clip = clip, .speed = 1, .reports_events = true}};
    ThrongEvent event{sizeof event};
    playbacks[1] = playbacks[0];
    playbacks[1].speed = NAN;
    EXPECT(throng_play(crowd, 2, people, playbacks) == THRONG_INVALID);
    EXPECT(!throng_advance(crowd, 0.5) && !throng_next_event(crowd, &event) && event.kind == THRONG_EVENT_NONE);
    TRY(throng_play, crowd, one, first, playbacks);
    TRY(throng_advance, crowd, 0.5);
    TRY(throng_next_event, crowd, &event);
    EXPECT(event.kind == THRONG_EVENT_NAMED && !std::strcmp(event.name, "hello") && std::abs(event.time - 0.75) < 1e-4);

    const float left[3] = {3, 1.6f, 3}, right[3] = {-3, 1.6f, 3}, heights[4] = {1, 1, 1, 1};
    ThrongGround ground{sizeof ground, {-9, -9}, 18, 2, 2, heights};
    TRY(throng_set_ground, crowd, Free<ThrongGround*>{&ground});
    TRY(throng_marker_add, crowd, left, Free<const ThrongCharacter*>{first}, &marker);
    TRY(throng_marker_move, crowd, marker, right);
    ThrongModifier gaze{.size = sizeof gaze, .kind = THRONG_LOOK_AT, .weight = 1, .marker = marker};
    TRY(throng_modify, crowd, one, first, &gaze);
    TRY(throng_bone_transform, crowd, people[0], "Head", &head);
    EXPECT(head.rows[0][2] < -0.6f && head.rows[1][3] > 2.3f);
    TRY(throng_mount, crowd, people[1], people[0], "Hips", places + 1);
    TRY(throng_dismount, crowd, people[1]);

    const float eye[3] = {0, 2.2f, 5}, ahead[3] = {0, 0, -1};
    TRY(throng_raycast, crowd, eye, ahead, &hit);
    EXPECT(!std::memcmp(&hit, people, sizeof hit));
    ThrongEffects effects{.size = sizeof effects, .has_team_color = true, .team_color = {0, 0, 1}};
    TRY(throng_set_effects, crowd, one, first, &effects);
    TRY(throng_despawn, crowd, one, first + 1);
    for (ThrongHandle handle : {library, model, look, clip, marker}) EXPECT(!throng_release(handle));
    return people[0];
}

int main() {
    Engine engine;
    Features features;
    Counts counts{&engine};
    ThrongHandle crowd, device, renderer, view, spare;
    EXPECT(!throng_crowd_create(&stale_handle) && !throng_release(stale_handle));
    // Views are numbered apart from handles, so this keeps the stale one from being any view's.
    for (int n = 0; n < 8; n++) EXPECT(!throng_crowd_create(&stale_handle) && !throng_release(stale_handle));
    TRY(throng_crowd_create, &crowd);
    ThrongCharacter character = try_crowd(crowd);

    EXPECT(engine.choose_device([&](VkPhysicalDevice physical) {
        Features own;
        return !throng_enable_features(vkGetInstanceProcAddr, engine.instance, physical, &own.core, &own.v11, &own.v12, &own.v13);
    }));
    auto& [v13, v12, v11, core] = features;
    TRY(throng_enable_features, vkGetInstanceProcAddr, engine.instance, engine.physical, &core, &v11, &v12, &v13);
    engine.create_device(features);
    ThrongAllocator allocator{sizeof allocator, &counts, allocate, release}, half = allocator;
    ThrongDeviceInfo info{sizeof info, vkGetInstanceProcAddr, engine.instance, engine.physical, engine.device, engine.family, &half};
    half.free = nullptr;
    EXPECT(throng_device_create(&info, &device) == THRONG_INVALID);
    info.allocator = &allocator;
    TRY(throng_device_create, &info, &device);
    TRY(throng_renderer_create, device, &renderer);
    ThrongSettings settings{sizeof settings, 0, 1};
    TRY(throng_set_settings, renderer, &settings);
    ThrongTarget target{sizeof target, Engine::COLOR, Engine::DEPTH, THRONG_REVERSED_DEPTH};
    TRY(throng_view_add, renderer, &target, &view);
    EXPECT(!throng_view_add(renderer, &target, &spare));
    TRY(throng_view_remove, renderer, spare);

    ThrongCamera camera{sizeof camera, spare, at(0, 2.2f, 2), {1.125f, 0, 0, 0, 0, -2, 0, 0, 0, 0, 0, -1, 0, 0, 0.125f, 0},
                        {0, 0, Engine::WIDTH, Engine::HEIGHT, 0, 1}};
    ThrongFrame frame{.size = sizeof frame, .number = 1, .camera_count = 1, .cameras = &camera, .export_count = 1, .exports = &character};
    EXPECT(throng_prepare(renderer, engine.commands, crowd, &frame) == THRONG_STALE_HANDLE);
    camera.view = view;
    camera.size--;
    EXPECT(throng_prepare(renderer, engine.commands, crowd, &frame) == THRONG_INVALID);
    camera.size++;
    counts.refuses = true;
    EXPECT(throng_prepare(renderer, engine.commands, crowd, &frame) == THRONG_OUT_OF_MEMORY);
    counts.refuses = false;
    TRY(throng_abandon, renderer);
    TRY(throng_prepare, renderer, engine.commands, crowd, &frame);

    size_t count;
    ThrongExportedPart part{sizeof part};
    TRY(throng_exported_count, renderer, &count);
    TRY(throng_exported, renderer, Free<size_t>{1}, &part);
    EXPECT(count == 2 && part.part == 1 && part.triangle_count > 100 && throng_exported(renderer, 2, &part) == THRONG_INVALID);

    engine.begin_pass();
    TRY(throng_draw, renderer, engine.commands, view, THRONG_OPAQUE);
    EXPECT(throng_draw(renderer, engine.commands, view, 3) == THRONG_INVALID);
    const unsigned char* chest = engine.finish() + 4 * (Engine::HEIGHT / 2 * Engine::WIDTH + Engine::WIDTH / 2);
    EXPECT(chest[2] > 2 * chest[0] && chest[2] > 100);
    ThrongStatistics statistics{sizeof statistics};
    TRY(throng_statistics, renderer, Free<uint64_t>{1}, &statistics);
    EXPECT(statistics.visible == 1 && counts.live > 0);

    // This frame lends its depth, and is never submitted.
    engine.begin_frame();
    frame.number = 2;
    camera.depth[0] = engine.depth_view;
    camera.depth_layout = VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
    EXPECT(!throng_prepare(renderer, engine.commands, crowd, &frame));
    TRY(throng_cull_hidden, renderer, engine.commands, view);
    EXPECT(!throng_abandon(renderer) && !throng_release(device) && !throng_release(crowd));
    TRY(throng_release, renderer);
    EXPECT(counts.live == 0);
    std::printf("throng_message\n");
}
