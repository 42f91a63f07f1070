use throng::{
    Color, Crowd, Error, Look, Model, Part, Playback, builtin,
    glam::{Affine3A, Vec3},
};

use crate::support::{corpus, drawing::*, random::Random};

#[test]
fn crowds_and_renderers_cross_threads() {
    fn shareable<T: Send + Sync>(_: &T) {}
    let (studio, crowd) = (Studio::new([8, 8]), walkers(3, |n| builtin::look(n as u64)));
    shareable(studio.offscreen.renderer());
    assert_eq!(std::thread::spawn(move || crowd.len()).join().unwrap(), 3);
}

fn plaza(size: [u32; 2]) -> Studio {
    let mut studio = Studio::new(size);
    studio.aim(Vec3::new(0.0, 5.0, 9.0), Vec3::new(0.0, 0.0, -5.0));
    studio.stage.lighting.sky_color = Color::linear(0.3, 0.3, 0.3);
    studio.stage.lighting.ground_color = Color::linear(0.2, 0.2, 0.2);
    studio
}

#[test]
fn draw_calls_do_not_grow_with_the_crowd_or_its_variety() {
    let (mut studio, alike) = (plaza([96, 54]), builtin::look(0));
    let mut calls = |crowd: Crowd| {
        studio.render(&crowd);
        studio.statistics().draw_calls
    };
    let few = calls(walkers(100, |_| alike.clone()));
    assert!(few <= 8);
    assert_eq!(calls(walkers(10_000, |_| alike.clone())), few);
    assert_eq!(calls(walkers(10_000, |n| builtin::look(n as u64))), few);
}

#[test]
fn a_vertex_is_skinned_once_whatever_the_views() {
    let (mut studio, look) = (plaza([96, 54]), builtin::look(3));
    studio.set(|settings| (settings.lod_error, settings.culling) = (0.0, false));
    // Parts on one joint need no skinning.
    let all: usize = look.detail_levels().iter().map(|levels| levels[0].skinned_vertices).sum();
    studio.shoot(&look);
    let each = studio.statistics().skinned_vertices as usize;
    assert!(each > all / 4 && each < all, "{each} of {all}");
    let triangles: usize = look.parts().map(|part| part.indices().len() / 3).sum();
    for (shadow_distance, views) in [(None, 1), (Some(40.0), 5)] {
        studio.stage.shadow_distance = shadow_distance;
        studio.render(&walkers(9, |_| look.clone()));
        let statistics = studio.statistics();
        assert_eq!((statistics.skinned_vertices, statistics.fallback_vertices), (9 * each as u64, 0));
        assert_eq!((statistics.visible, statistics.triangles), (9, 9 * views * triangles as u64));
        assert!(
            statistics.gpu_time.is_some()
                && statistics.pass_times.iter().any(|(name, time)| *name == "skin" && !time.is_zero())
        );
    }
}

#[test]
fn timestamps_can_be_turned_off_and_on() {
    let (mut studio, look) = (plaza([32, 18]), builtin::look(3));
    for is_on in [true, false, false, true] {
        studio.set(|settings| settings.timestamps = is_on);
        studio.shoot(&look);
        let statistics = studio.statistics();
        assert_eq!((statistics.gpu_time.is_some(), !statistics.pass_times.is_empty()), (is_on, is_on));
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn parts_that_share_vertices_share_their_skinning() {
    let corpus = corpus::folder();
    let path = corpus.join("assets/khronos/MorphPrimitivesTest/MorphPrimitivesTest.gltf");
    let mut json: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(path.with_extension("bin"), folder.path().join("MorphPrimitivesTest.bin")).unwrap();
    let first = json["meshes"][0]["primitives"][0].clone();
    let mut studio = Studio::new([32, 32]);
    studio.set(|settings| (settings.lod_error, settings.culling) = (0.0, false));
    let [once, thrice] = [1, 3].map(|copies| {
        json["meshes"][0]["primitives"] = vec![first.clone(); copies].into();
        std::fs::write(folder.path().join("copy.gltf"), json.to_string()).unwrap();
        studio.shoot(&Look::new(&Model::load(folder.path().join("copy.gltf")).unwrap()));
        studio.statistics()
    });
    assert_eq!((thrice.skinned_vertices, thrice.triangles), (once.skinned_vertices, 3 * once.triangles));
}

#[test]
fn budgets_and_baselines_draw_the_same_picture() {
    let (mut studio, crowd) = (plaza([240, 135]), walkers(64, |n| builtin::look(n as u64)));
    studio.stage.shadow_distance = Some(40.0);
    let usual = studio.render(&crowd);
    assert!(covered(&usual) > 3000 && studio.statistics().fallback_vertices == 0);
    for budget in [100_000, 0] {
        studio.set(|settings| settings.skinning_budget = budget);
        assert!(differing(&usual, &studio.render(&crowd), 1) <= 2, "a budget of {budget}");
        assert!(studio.statistics().fallback_vertices > 0 && studio.statistics().skinned_vertices <= budget / 16);
    }
    // The hardware's rasteriser and the compute one round depth and interpolants differently.
    studio.set(|settings| settings.lod_error = 0.0);
    let exact = studio.render(&crowd);
    studio.set(|settings| settings.per_part_draws = true);
    assert!(differing(&exact, &studio.render(&crowd), 8) < covered(&exact) / 100);
    let parts: usize = crowd.ids().map(|id| crowd.look(id).unwrap().parts().len()).sum();
    assert_eq!(studio.statistics().draw_calls, 5 * parts as u64);
}

#[test]
fn the_least_capable_device_draws_the_same_picture() {
    let crowd = walkers(64, |n| builtin::look(n as u64));
    let [full, least] = [false, true].map(|required_only| {
        let mut studio = Studio::with([240, 135], 1, required_only);
        studio.aim(Vec3::new(0.0, 5.0, 9.0), Vec3::new(0.0, 0.0, -5.0));
        studio.set(|settings| settings.lod_error = 0.0);
        studio.render(&crowd)
    });
    assert!(differing(&full, &least, 8) < covered(&full) / 100);
}

#[test]
fn culling_changes_no_pixel() {
    assert_culling_changes_no_pixel(&[builtin::person(), builtin::animal()]);
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn culling_changes_no_pixel_of_models_with_awkward_bounds() {
    let cases = ["leaves-rest-bounds", "cubic-and-step", "sparse-morphs-and-skin", "mirrored-prop"];
    let folder = corpus::folder().join("cases/valid");
    assert_culling_changes_no_pixel(&cases.map(|name| Model::load(folder.join(format!("{name}.gltf"))).unwrap()));
}

fn assert_culling_changes_no_pixel(models: &[Model]) {
    let mut studio = plaza([80, 60]);
    studio.aim(Vec3::new(0.3, 3.0, 1.0), Vec3::new(0.0, 0.5, -4.0));
    for model in models {
        let (mut crowd, look, clips) = (Crowd::new(), Look::new(model), model.clips());
        for n in 0..144 {
            let place = Affine3A::from_translation(Vec3::new((n % 12) as f32 - 6.0, 0.0, 3.0 - (n / 12) as f32) * 2.0);
            let id = crowd.spawn(&look, place * Affine3A::from_rotation_y(n as f32)).unwrap();
            crowd.play(id, Playback::new(&clips[n % clips.len()]).phase(n as f32 * 0.37)).unwrap();
            if n % 3 == 0 {
                crowd.play(id, Playback::new(&clips[(n + 1) % clips.len()]).fade(2.0)).unwrap();
            }
        }
        for time in [0.3, 1.1] {
            crowd.set_time(time).unwrap();
            let [(culled, seen), (all, count)] = [true, false].map(|culling| {
                studio.set(|settings| settings.culling = culling);
                (studio.render(&crowd), studio.statistics().visible)
            });
            assert!(covered(&all) > 50 && seen < count && count == 144, "{seen} of {count}");
            assert_eq!(differing(&culled, &all, 0), 0);
        }
    }
}

#[test]
fn detail_levels_cut_triangles_and_keep_the_picture() {
    let (mut studio, crowd) = (plaza([320, 180]), walkers(100, |n| builtin::look(n as u64)));
    let [(fast, few), (full, all)] = [1.0, 0.0].map(|error| {
        studio.set(|settings| settings.lod_error = error);
        (studio.render(&crowd), studio.statistics().triangles)
    });
    assert!(few < all / 3, "{few} of {all}");
    assert!(
        (covered(&fast) as f32 / covered(&full) as f32 - 1.0).abs() < 0.06,
        "{} and {}",
        covered(&fast),
        covered(&full)
    );
    assert!(mean_color(&fast).distance(mean_color(&full)) < 5.0);
}

#[test]
fn the_coarsest_levels_do_not_thin_a_character() {
    let (mut studio, look) = (Studio::new([256, 256]), builtin::look(4));
    studio.aim(Vec3::new(1.0, 1.5, 2.5), Vec3::Y * 0.9);
    studio.stage.lighting.sky_color = Color::WHITE;
    let [coarsest, full] = [1000.0, 0.0].map(|error| {
        studio.set(|settings| settings.lod_error = error);
        covered(&studio.shoot(&look)) as f32
    });
    assert!(coarsest > 0.85 * full && coarsest != full, "{coarsest} of {full}");
}

#[test]
fn a_crowd_that_was_changed_in_flight_draws_as_a_fresh_renderer_draws_it() {
    let (mut studio, mut crowd, person) = (plaza([160, 90]), Crowd::new(), builtin::person());
    let mut random = Random(1);
    let mut ids = Vec::new();
    for frame in 0..40 {
        for _ in 0..40 {
            let place = Affine3A::from_translation(
                Vec3::new(random.below(1000) as f32 - 500.0, 0.0, -(random.below(1000) as f32)) / 50.0,
            );
            let (look, index) = (builtin::look(random.below(50) as u64), random.below(ids.len().max(1)));
            match (random.below(6), ids.get(index).copied()) {
                (0 | 1, _) | (_, None) => ids.push(crowd.spawn(&look, place).unwrap()),
                (2, Some(_)) => crowd.despawn(ids.swap_remove(index)).unwrap(),
                (3, Some(id)) => crowd.set_transform(id, place).unwrap(),
                (4, Some(id)) => crowd.set_look(id, &look).unwrap(),
                (_, Some(id)) => crowd.play(id, Playback::new(&person.clips()[random.below(5)]).fade(0.3)).unwrap(),
            }
        }
        crowd.set_time(f64::from(frame) / 20.0).unwrap();
        studio.offscreen.draw(&crowd, &studio.stage).unwrap();
    }
    let picture = studio.render(&crowd);
    assert!(covered(&picture) > 1000);
    assert_eq!(differing(&picture, &plaza([160, 90]).render(&crowd), 0), 0);
    studio.render(&crowd);
    assert_eq!((studio.statistics().crowd_upload_bytes, studio.statistics().asset_upload_bytes), (0, 0));
}

#[test]
fn bad_handles_and_transforms_are_refused_and_odd_ones_draw() {
    let (mut studio, look) = (plaza([64, 36]), builtin::look(1));
    assert_eq!(covered(&studio.render(&Crowd::new())), 0);
    let ((mut crowd, id), (_, foreign)) = (alone(&look), alone(&look));
    let gone = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
    crowd.despawn(gone).unwrap();
    crowd.spawn(&look, Affine3A::from_scale(Vec3::ZERO)).unwrap();
    crowd.spawn(&Look::bare(look.skeleton()), Affine3A::IDENTITY).unwrap();
    let before = studio.render(&crowd);
    let moved = Affine3A::from_translation(Vec3::X);
    for stale in [gone, foreign] {
        assert!(matches!(crowd.set_transforms(&[id, stale], &[moved; 2]), Err(Error::StaleHandle(_))));
    }
    assert!(crowd.set_transforms(&[id, id], &[moved, Affine3A::from_translation(Vec3::NAN)]).is_err());
    assert!(covered(&before) > 0 && differing(&before, &studio.render(&crowd), 0) == 0);
    for scale in [Vec3::splat(1e10), Vec3::splat(1e-20), Vec3::new(1.0, 0.0, -1.0)] {
        crowd.set_transform(id, Affine3A::from_scale(scale)).unwrap();
        studio.render(&crowd);
    }
}

#[test]
fn a_character_far_from_the_origin_and_a_week_into_its_clip_draws_as_at_the_start() {
    let (mut studio, look, person) = (Studio::new([96, 96]), builtin::look(2), builtin::person());
    let walk = person.clip("walk").unwrap();
    let [near, far] = [(0.0, 0.0), (10_000.0, (604_800.0 / walk.duration()).round())].map(|(distance, cycles)| {
        let (mut crowd, origin) = (Crowd::new(), Vec3::new(distance, 0.0, -distance));
        let id = crowd.spawn(&look, Affine3A::from_translation(origin)).unwrap();
        crowd.play(id, walk).unwrap();
        crowd.set_time(0.3 + f64::from(cycles) * f64::from(walk.duration())).unwrap();
        studio.aim(origin + Vec3::new(0.5, 1.0, 2.5), origin + Vec3::Y);
        studio.render(&crowd)
    });
    assert!(covered(&near) > 500 && differing(&near, &far, 4) <= 3);
}

#[test]
fn a_tie_in_depth_does_not_depend_on_which_mesh_a_renderer_met_first() {
    let (skeleton, colors) = (one_bone(), [Color::linear(1.0, 0.0, 0.0), Color::linear(0.0, 1.0, 0.0)]);
    let parts = colors.map(|color| {
        let (mesh, paint) = (square().build().unwrap(), unlit(color).build().unwrap());
        Part::rigid("sheet", &mesh, &paint, &skeleton, skeleton.bone("root").unwrap(), Affine3A::IDENTITY).unwrap()
    });
    let wearing = |parts: &[Part]| Look::new(&Model::new(&skeleton, parts.into(), Vec::new()).unwrap());
    for first in parts.chunks(1) {
        let mut studio = Studio::new([16, 16]);
        studio.set(|settings| settings.compute_raster = false);
        studio.shoot(&wearing(first));
        let picture = studio.shoot(&wearing(&parts));
        assert_color(studio.at(&picture, Vec3::ZERO), colors[1]);
    }
}

#[test]
fn a_field_of_view_in_degrees_is_refused() {
    let mut studio = Studio::new([8, 8]);
    studio.stage.field_of_view = 45.0;
    assert!(studio.offscreen.draw(&Crowd::new(), &studio.stage).unwrap_err().to_string().contains("radians"));
}
