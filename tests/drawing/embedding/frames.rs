//! Frames in flight, abandoned and refused.

use throng::{
    Camera, Color, Frame, Renderer, Target, Texture, TextureSlot,
    ash::vk,
    glam::{Affine3A, Mat4, Vec3},
};

use super::flag;
use crate::support::{
    drawing::*,
    harness::{Bench, PLAIN, SIDE, frames::Frames, front, image::DEPTH_FORMAT, with_each_allocator, with_host},
};

#[test]
fn two_cameras_share_a_frame() {
    with_each_allocator(|host| {
        let mut bench = Bench::new(host, PLAIN);
        let second = bench.renderer.add_view(&bench.canvas.target()).unwrap();
        let half = |camera: Camera, x| camera.with_viewport(camera.viewport().x(x).width(32.0));
        let views = [
            (bench.view, half(front(), 0.0)),
            (second, half(Camera::look_at(Vec3::new(0.0, -0.6, 0.5), Vec3::Y * -0.6, [SIDE; 2]), 32.0)),
        ];
        bench.record(&flag(), &views).unwrap();
        bench.finish();
        let picture = bench.color(0);
        assert!(picture.at(16, 16).y > 0.4 && picture.at(48, 16).x > 0.9);
        assert_eq!(bench.renderer.statistics().unwrap().posed, 1);
    });
}

#[test]
fn an_abandoned_frame_loses_no_upload() {
    with_each_allocator(|host| {
        let (crowd, mut bench) = (flag(), Bench::new(host, PLAIN));
        for _ in 0..2 {
            bench.record(&crowd, &[(bench.view, front())]).unwrap();
            // SAFETY: that frame is never submitted.
            unsafe { bench.renderer.abandon() };
        }
        let picture = bench.picture(&crowd, front());
        assert!(picture.at(32, 48).x > 0.9 && picture == Bench::new(host, PLAIN).picture(&crowd, front()));
    });
}

#[test]
fn a_dropped_model_gives_its_memory_back_with_frames_in_flight() {
    with_each_allocator(|host| {
        let (mut crowd, mut bench) = (flag(), Bench::new(host, PLAIN));
        let held =
            |bench: &Bench<'_>| bench.renderer.memory().iter().find(|(purpose, _)| *purpose == "textures").unwrap().1;
        let (expected, before) = (bench.picture(&crowd, front()), held(&bench));
        for _ in 0..8 {
            let texture = Texture::new(&image(256, &vec![[255; 4]; 256 * 256]));
            let look = prop(square(), unlit(Color::WHITE).texture(TextureSlot::BaseColor, texture));
            let id = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
            bench.record(&crowd, &[(bench.view, front())]).unwrap();
            bench.submit();
            assert!(held(&bench) > before + 256 * 256 * 4);
            crowd.despawn(id).unwrap();
        }
        assert!(bench.picture(&crowd, front()) == expected);
        assert_eq!(held(&bench), before);
    });
}

#[test]
fn bad_frames_are_refused_and_an_empty_viewport_draws_nothing() {
    with_each_allocator(|host| {
        let (crowd, mut bench) = (flag(), Bench::new(host, PLAIN));
        let removed = bench.renderer.add_view(&bench.canvas.target()).unwrap();
        bench.renderer.remove_view(removed).unwrap();
        let (view, flat) = (bench.view, Camera::new(Affine3A::IDENTITY, Mat4::ZERO, [SIDE; 2]));
        for views in [
            &[(removed, front())][..],
            &[(view, flat)],
            &[(view, front()); 2],
            &[(view, Camera::look_at(Vec3::NAN, Vec3::ZERO, [SIDE; 2]))],
        ] {
            assert!(bench.record(&crowd, views).is_err());
        }
        assert!(bench.renderer.add_view(&bench.canvas.target().samples(vk::SampleCountFlags::from_raw(3))).is_err());
        assert_eq!(bench.picture(&crowd, Camera::look_at(Vec3::Z, Vec3::ZERO, [0, 0])).covered(), 0);
        assert!(bench.picture(&crowd, front()).at(32, 48).x > 0.9);
    });
}

#[test]
fn compute_passes_alone_cull_pose_and_count_as_the_cpu_does() {
    let mut crowd = crate::support::drawing::walkers(100, |n| throng::builtin::look(n as u64 % 5));
    crowd.set_time(0.3).unwrap();
    let indices = |id| crowd.look(id).unwrap().parts().map(|part| part.indices().len() as u64).sum::<u64>();
    let triangles = crowd.ids().map(indices).sum::<u64>() / 3;
    let behind = throng::glam::Affine3A::from_translation(Vec3::Z * 200.0);
    crowd.spawn(&throng::builtin::look(0), behind).unwrap();
    with_host(|host| {
        // SAFETY: the allocator is the host's, which outlives the renderer.
        let mut renderer =
            Renderer::new(&unsafe { host.lend(std::sync::Arc::clone(&host.allocator) as _) }.unwrap()).unwrap();
        let view = renderer.add_view(&Target::color(PLAIN.colors[0], DEPTH_FORMAT).reversed_depth()).unwrap();
        let views = [(view, Camera::look_at(Vec3::new(0.0, 30.0, 30.0), Vec3::NEG_Z * 6.0, [SIDE; 2]))];
        let mut frames = Frames::new(host).unwrap();
        for (id, lod_error) in crowd.ids().step_by(17).zip([0.0, 1.0].into_iter().cycle()) {
            let mut settings = renderer.settings();
            settings.lod_error = lod_error;
            renderer.set_settings(settings).unwrap();
            let commands = frames.begin().unwrap();
            // SAFETY: the buffer has just begun, and is submitted and waited for.
            unsafe {
                renderer.prepare(commands, &crowd, &Frame::new(frames.number, 0, &views).capture(id)).unwrap();
                frames.submit(&[], &[]).and_then(|()| frames.wait_idle()).unwrap();
                renderer.complete(frames.completed);
            }
            let drawn = renderer.statistics().unwrap();
            let expected = if lod_error == 0.0 { (100, 0, triangles) } else { (100, 100, 0) };
            assert_eq!((drawn.visible, drawn.impostors, drawn.triangles), expected);
            let (captured, sampled) = (renderer.take_capture().unwrap(), crowd.posed_parts(id).unwrap());
            assert_eq!(captured.len(), sampled.len());
            let pairs = captured.iter().zip(&sampled).flat_map(|(gpu, cpu)| gpu.positions.iter().zip(&cpu.positions));
            assert!(pairs.into_iter().all(|(gpu, cpu)| gpu.distance(*cpu) < 1e-3));
        }
    });
}
