// Draws a crowd on its own device, into its own image, and writes crowd.ppm. docs/c.md says how to build it.
#include <throng.h>

#include "engine.hpp"

static void check(ThrongStatus status) {
    if (status != THRONG_OK) fail(throng_message());
}

int main() {
    Engine engine;
    Features features;
    auto will_do = [&](VkPhysicalDevice physical) {
        auto& [v13, v12, v11, core] = features;
        return throng_enable_features(vkGetInstanceProcAddr, engine.instance, physical, &core, &v11, &v12, &v13) == THRONG_OK;
    };
    if (!engine.choose_device(will_do)) fail(throng_message());
    engine.create_device(features);

    ThrongHandle device, renderer, view, library, model, look, walk, crowd;
    ThrongDeviceInfo info{sizeof info, vkGetInstanceProcAddr, engine.instance, engine.physical, engine.device, engine.family};
    ThrongTarget target{sizeof target, Engine::COLOR, Engine::DEPTH, THRONG_REVERSED_DEPTH};
    check(throng_device_create(&info, &device));
    check(throng_renderer_create(device, &renderer));
    check(throng_view_add(renderer, &target, &view));

    check(throng_library_open(".", &library));
    check(throng_model_load(library, "builtin:person", &model));
    check(throng_clip_find(model, "walk", &walk));
    check(throng_look_parse(library, "look1|builtin:person|Face;Skin;Top;Bottom;Shoes;Hat_Cap|Honey,Crimson,Navy,Brown", &look));

    std::vector<ThrongTransform> places;
    std::vector<ThrongPlayback> playbacks;
    for (int n = 0; n < 400; n++) {
        places.push_back({{{1, 0, 0, 1.5f * (n % 20) - 14}, {0, 1, 0, 0}, {0, 0, 1, -1.5f * (n / 20)}}});
        playbacks.push_back({.size = sizeof(ThrongPlayback), .clip = walk, .speed = 1, .phase = (n * 7 % 16) / 16.0f});
    }
    std::vector<ThrongCharacter> people(places.size());
    check(throng_crowd_create(&crowd));
    check(throng_spawn(crowd, look, people.size(), places.data(), people.data()));
    check(throng_play(crowd, people.size(), people.data(), playbacks.data()));
    check(throng_advance(crowd, 0.5));

    // From (0, 4, 6), looking down by a slope of 7 in 24, with reversed depth and no far plane.
    ThrongCamera camera{sizeof camera, view, {{{1, 0, 0, 0}, {0, 0.96f, 0.28f, 4}, {0, -0.28f, 0.96f, 6}}},
                        {1.125f, 0, 0, 0, 0, -2, 0, 0, 0, 0, 0, -1, 0, 0, 0.125f, 0}, {0, 0, Engine::WIDTH, Engine::HEIGHT, 0, 1}};
    ThrongFrame frame{.size = sizeof frame, .number = 1, .completed = 0, .camera_count = 1, .cameras = &camera};
    check(throng_prepare(renderer, engine.commands, crowd, &frame));
    engine.begin_pass();
    check(throng_draw(renderer, engine.commands, view, THRONG_OPAQUE));
    check(throng_draw(renderer, engine.commands, view, THRONG_BLENDED));
    save_ppm("crowd.ppm", engine.finish());

    ThrongStatistics statistics{sizeof statistics};
    check(throng_statistics(renderer, frame.number, &statistics));
    std::printf("Wrote crowd.ppm: %d characters in %d draw calls\n", int(statistics.visible), int(statistics.draw_calls));
    for (ThrongHandle handle : {crowd, walk, look, model, library, renderer, device}) check(throng_release(handle));
}
