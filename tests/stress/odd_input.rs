//! Bad input is refused, and odd input is drawn, with no write outside a buffer.

use throng::{
    Camera, Color, Crowd, Error, Fur, Layer, Lighting, Look, Playback, Wind,
    ash::vk,
    builtin,
    glam::{Affine3A, Vec3, vec3},
    gpu::{MemoryLocation, MemoryRequest},
};

use super::cast::{self, overview};
use crate::support::{
    drawing::*,
    harness::{Bench, PLAIN, SIDE, front, with_guarded_memory, with_host},
};

fn with_bench(test: impl FnOnce(&mut Bench<'_>)) {
    with_host(|host| with_guarded_memory(host, |allocator| test(&mut Bench::with_allocator(host, allocator, PLAIN))));
}

#[test]
#[should_panic(expected = "written out of bounds")]
fn the_margins_catch_one_stray_byte() {
    let requirements = vk::MemoryRequirements { size: 100, alignment: 4, memory_type_bits: u32::MAX };
    with_host(|host| {
        with_guarded_memory(host, |allocator| {
            let allocation =
                allocator.allocate(&MemoryRequest::new("stray", requirements, MemoryLocation::Upload, true)).unwrap();
            // SAFETY: the byte is in the margin, which is mapped, and the device has never used the memory.
            unsafe {
                allocation.mapped().unwrap().add(100).write(0);
                allocator.free(allocation);
            }
        });
    });
}

#[test]
fn stale_and_foreign_handles_are_refused_by_every_call() {
    with_bench(|bench| {
        let (mut crowd, look, person) = (cast::row(), builtin::look(1), builtin::person());
        let foreign = cast::row().ids().next().unwrap();
        let [replaced, gone] = [(); 2].map(|()| crowd.spawn(&look, Affine3A::IDENTITY).unwrap());
        let pose = crowd.pose(gone).unwrap();
        [gone, replaced].into_iter().for_each(|id| crowd.despawn(id).unwrap());
        assert_eq!(crowd.spawn(&look, Affine3A::IDENTITY).unwrap().index(), replaced.index());
        let (before, views, layer) = (bench.picture(&crowd, overview()), [(bench.view, overview())], Layer::default());
        for id in [foreign, replaced, gone] {
            let results = [
                crowd.set_transform(id, Affine3A::from_translation(Vec3::X)),
                crowd.set_look(id, &builtin::look(2)),
                crowd.edit_look(id, |look| look.set_tint(Color::BLACK)),
                crowd.play(id, person.clip("run").unwrap()),
                crowd.stop(id, layer, 0.0),
                crowd.seek(id, layer, 0.5),
                crowd.set_speed(id, layer, 2.0),
                crowd.set_mix(id, layer, 0.5),
                crowd.set_weight(id, layer, 0.5),
                crowd.set_pose(id, layer, &pose),
                crowd.transform(id).map(drop),
                crowd.posed_parts(id).map(drop),
                crowd.despawn(id),
                bench.prepare(&crowd, &views, |frame| frame.capture(id)).map(drop),
            ];
            assert!(results.iter().all(|result| matches!(result, Err(Error::StaleHandle(_)))), "{results:?}");
        }
        assert!(before.covered() > 300 && bench.picture(&crowd, overview()) == before);
    });
}

#[test]
fn a_view_is_refused_by_another_renderer_and_in_a_frame_that_left_it_out() {
    with_host(|host| {
        let (crowd, mut bench, other) = (cast::row(), Bench::new(host, PLAIN), Bench::new(host, PLAIN));
        let (target, left_out) = (bench.canvas.target(), bench.renderer.add_view(&bench.canvas.target()).unwrap());
        let results = [
            bench.record(&crowd, &[(other.view, front())]),
            bench.renderer.set_target(other.view, &target),
            bench.renderer.remove_view(other.view),
        ];
        assert!(results.iter().all(|result| matches!(result, Err(Error::StaleHandle("view")))), "{results:?}");
        let commands = bench.prepare(&crowd, &[(bench.view, front())], |frame| frame).unwrap();
        // SAFETY: the draws are inside the pass, in the frame just prepared.
        let drawn = unsafe {
            let draw = |view| bench.renderer.draw(commands, view, throng::Phase::Opaque).is_ok();
            bench.canvas.pass(commands, vk::AttachmentLoadOp::CLEAR, || [other.view, left_out].map(draw))
        };
        bench.finish();
        assert_eq!((drawn, bench.color(0).covered()), ([false; 2], 0));
    });
}

#[test]
fn numbers_that_are_not_finite_are_refused_and_change_nothing() {
    with_bench(|bench| {
        let (mut crowd, person, layer) = (cast::row(), builtin::person(), Layer::default());
        let (id, walk) = (crowd.ids().last().unwrap(), Playback::new(person.clip("walk").unwrap()));
        let (before, view) = (bench.picture(&crowd, overview()), bench.view);
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let (vector, color) = (vec3(0.0, bad, 0.0), Color::linear(bad, 0.0, 0.0));
            let (mut fur, mut light, mut settings) =
                (Fur::for_size(1.0), Lighting::default(), bench.renderer.settings());
            (fur.length, light.sun_direction, settings.lod_error) = (bad, vector, bad);
            let views = [(view, overview())];
            let results = [
                crowd.spawn(&builtin::look(1), Affine3A::from_scale(vector)).map(drop),
                crowd.set_transform(id, Affine3A::from_translation(vector)),
                crowd.set_time(bad.into()),
                crowd.advance(bad.into()),
                crowd.play(id, walk.clone().speed(bad)),
                crowd.play(id, walk.clone().phase(bad)),
                crowd.play(id, walk.clone().fade(bad)),
                crowd.play(id, walk.clone().weight(bad)),
                crowd.set_speed(id, layer, bad),
                crowd.set_weight(id, layer, bad),
                crowd.seek(id, layer, bad),
                crowd.stop(id, layer, bad),
                crowd.edit_look(id, |look| look.set_tint(color)),
                crowd.edit_look(id, |look| look.set_color("Top", color)),
                crowd.edit_look(id, |look| look.set_morph("smile", Some(bad))),
                crowd.edit_look(id, |look| look.set_fur("Top", Some(&fur))),
                bench.renderer.set_settings(settings),
                bench.prepare(&crowd, &views, |frame| frame.lighting(light)).map(drop),
                bench.prepare(&crowd, &views, |frame| frame.wind(Wind::new(vector))).map(drop),
                bench.record(&crowd, &[(view, Camera::look_at(vector, Vec3::ZERO, [SIDE; 2]))]),
                bench.record(&crowd, &[(view, overview().with_viewport(overview().viewport().width(bad)))]),
            ];
            assert!(results.iter().all(|result| matches!(result, Err(Error::Invalid { .. }))), "{bad}: {results:#?}");
        }
        assert!(bench.picture(&crowd, overview()) == before);
    });
}

#[test]
fn extreme_scales_disturb_no_other_character() {
    with_bench(|bench| {
        let mut crowd = cast::row();
        let (before, bystanders) = (bench.picture(&crowd, overview()), crowd.len());
        cast::add_row(&mut crowd, 1.0);
        let ids: Vec<_> = crowd.ids().skip(bystanders).collect();
        let mut draw = |transform| {
            crowd.set_transforms(&ids, &[transform; cast::KINDS]).unwrap();
            bench.picture(&crowd, overview())
        };
        for scale in [Vec3::splat(9e11), Vec3::splat(-1e6), vec3(1.0, 0.0, -1.0), vec3(1e-30, 1e11, 1.0)] {
            draw(Affine3A::from_scale(scale));
        }
        // These have no area, or are too far away to cover a pixel.
        let far = Affine3A::from_translation(Vec3::NEG_Z * 9e11);
        for transform in [Vec3::ZERO, Vec3::Y, Vec3::splat(1e-30)].map(Affine3A::from_scale).into_iter().chain([far]) {
            assert_eq!(draw(transform).differing(&before), 0, "{transform}");
        }
    });
}

#[test]
fn a_mirrored_crowd_is_the_mirror_image() {
    with_bench(|bench| {
        let mut crowd = cast::row();
        let mut depth = |crowd: &Crowd| {
            bench.picture(crowd, overview());
            bench.depth()
        };
        let before = depth(&crowd);
        for id in crowd.ids().collect::<Vec<_>>() {
            crowd.set_transform(id, Affine3A::from_scale(vec3(-1.0, 1.0, 1.0)) * crowd.transform(id).unwrap()).unwrap();
        }
        // With the winding wrong, the far side of each body would show, at another depth.
        let after = depth(&crowd);
        let wrong =
            before.places().filter(|&(x, y)| (before.at(x, y).x - after.at(SIDE - 1 - x, y).x).abs() > 1e-6).count();
        assert!(before.covered() > 300 && wrong <= before.covered() / 50, "{wrong} of {}", before.covered());
    });
}

#[test]
fn empty_crowds_frames_and_targets_draw_nothing_and_lose_nothing() {
    with_bench(|bench| {
        assert_eq!(bench.picture(&Crowd::new(), overview()).covered(), 0);
        assert_eq!(bench.picture(&alone(&Look::bare(&one_bone())).0, overview()).covered(), 0);
        let mut crowd = cast::row();
        bench.record(&crowd, &[]).unwrap();
        bench.submit();
        for size in [[0, 0], [0, SIDE], [SIDE, 0]] {
            assert_eq!(bench.picture(&crowd, Camera::look_at(Vec3::Z * 5.0, Vec3::ZERO, size)).covered(), 0);
            assert_eq!(bench.renderer.statistics().unwrap().visible, 0);
        }
        let full = bench.picture(&crowd, overview());
        crowd.ids().collect::<Vec<_>>().into_iter().for_each(|id| crowd.despawn(id).unwrap());
        assert_eq!(bench.picture(&crowd, overview()).covered(), 0);
        assert!(full.covered() > 300 && bench.picture(&cast::row(), overview()) == full);
    });
}
