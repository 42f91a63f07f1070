//! Models that come and go while frames are drawn.

use std::time::{Duration, Instant};

use throng::{
    Color, Crowd, Look, Mesh, Texture, TextureSlot, UvSet,
    glam::{Affine3A, Vec2, Vec3},
};

use crate::support::{
    drawing::{image, prop, square, unlit},
    harness::{Bench, PLAIN, front, with_host},
};

/// A fine grid two units square, with a texture of 256 KiB. It shares neither with that of another green.
fn sheet(green: u8) -> Look {
    const SIDE: u32 = 40;
    let uvs: Vec<_> =
        (0..SIDE * SIDE).map(|n| Vec2::new((n % SIDE) as f32, (n / SIDE) as f32) / (SIDE - 1) as f32).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|n| n % SIDE + 1 < SIDE);
    let mesh = Mesh::builder(uvs.iter().map(|uv| (*uv * 2.0 - 1.0).extend(f32::from(green) * 1e-5)).collect())
        .indices(cells.flat_map(|n| [n, n + 1, n + SIDE, n + 1, n + SIDE + 1, n + SIDE]).collect())
        .uvs(UvSet::First, uvs);
    let texture = Texture::new(&image(256, &vec![[255, green, 0, 255]; 256 * 256]));
    prop(mesh, unlit(Color::WHITE).texture(TextureSlot::BaseColor, texture))
}

#[test]
fn models_from_other_threads_stream_in_under_the_budget_and_give_their_memory_back() {
    with_host(|host| {
        let (mut bench, mut crowd) = (Bench::new(host, PLAIN), Crowd::new());
        let mut settings = bench.renderer.settings();
        settings.upload_budget = Some(100_000);
        bench.renderer.set_settings(settings).unwrap();
        // Returns the bytes of each frame until nobody waits. `check` sees the pictures before that.
        let settle = |bench: &mut Bench, crowd: &Crowd, check: &dyn Fn(Vec3)| {
            let (started, mut uploads) = (Instant::now(), Vec::new());
            loop {
                let picture = bench.picture(crowd, front());
                let statistics = bench.renderer.statistics().unwrap();
                uploads.push(statistics.asset_upload_bytes);
                if statistics.waiting == 0 {
                    return uploads;
                }
                check(picture.rgb(32, 32));
                assert!(started.elapsed() < Duration::from_secs(300), "it never finished");
            }
        };
        let id = crowd.spawn(&std::thread::spawn(|| sheet(0)).join().unwrap(), Affine3A::IDENTITY).unwrap();
        let first = settle(&mut bench, &crowd, &|pixel| assert_eq!(pixel, Vec3::ZERO));
        let (alone, largest) = (bench.memory(), *first.iter().max().unwrap());
        assert!(first.len() >= 3 && bench.color(0).rgb(32, 32) == Vec3::X, "{first:?}");

        let (skeleton, yellow) = (crowd.look(id).unwrap().skeleton().clone(), sheet(255));
        let (mut redressed, bone) = (Look::bare(&skeleton), skeleton.bones().next().unwrap());
        redressed
            .wear([&yellow.parts().next().unwrap().fixed_to(&skeleton, bone, Affine3A::IDENTITY).unwrap()])
            .unwrap();
        crowd.set_look(id, &redressed).unwrap();
        let second = settle(&mut bench, &crowd, &|pixel| assert_eq!(pixel, Vec3::X, "it keeps its old look"));
        assert!(second.len() >= 3 && bench.color(0).rgb(32, 32) == Vec3::new(1.0, 1.0, 0.0), "{second:?}");

        let place = |n: u8| Affine3A::from_translation(Vec3::new(0.1, 0.1, -0.5) * f32::from(n));
        let more: Vec<_> = (1..9).map(|n| crowd.spawn(&sheet(20 * n), place(n)).unwrap()).collect();
        let uploads = settle(&mut bench, &crowd, &|_| ());
        assert!(uploads.iter().all(|&bytes| bytes <= 100_000 + largest), "{uploads:?}, where one asset is {largest}");
        assert!(bench.color(0) == Bench::new(host, PLAIN).picture(&crowd, front()));

        let full = bench.memory();
        more.into_iter().for_each(|id| crowd.despawn(id).unwrap());
        (0..20).for_each(|_| _ = bench.picture(&crowd, front()));
        assert!(bench.memory() - alone.min(bench.memory()) < (full - alone) / 3, "{alone}, {full}, {}", bench.memory());
    });
}

#[test]
fn a_character_that_has_not_streamed_in_is_not_captured() {
    with_host(|host| {
        let (mut bench, mut crowd) = (Bench::new(host, PLAIN), Crowd::new());
        let mut settings = bench.renderer.settings();
        settings.upload_budget = Some(100_000);
        bench.renderer.set_settings(settings).unwrap();
        let (id, views) = (crowd.spawn(&sheet(0), Affine3A::IDENTITY).unwrap(), [(bench.view, front())]);
        let started = Instant::now();
        for frame in 0.. {
            bench.prepare(&crowd, &views, |frame| frame.capture(id)).unwrap();
            bench.finish();
            let is_waiting = bench.renderer.statistics().unwrap().waiting > 0;
            assert_eq!(bench.renderer.take_capture().is_none(), is_waiting);
            if !is_waiting {
                return assert!(frame > 0);
            }
            assert!(started.elapsed() < Duration::from_secs(300), "it never finished");
        }
    });
}

#[test]
fn a_look_that_the_host_baked_waits_for_no_thread() {
    with_host(|host| {
        let (mut bench, baker) = (Bench::new(host, PLAIN), throng::bake::Baker::new());
        let mut settings = bench.renderer.settings();
        settings.upload_budget = Some(u64::MAX);
        bench.renderer.set_settings(settings).unwrap();
        bench.renderer.set_baker(&baker);
        let look = sheet(0);
        let mut crowd = Crowd::new();
        crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
        let _baked = std::thread::spawn(move || baker.bake_look(&look)).join().unwrap();
        assert_eq!(bench.picture(&crowd, front()).rgb(32, 32), Vec3::X);

        crowd.spawn(&prop(square(), unlit(Color::WHITE)), Affine3A::IDENTITY).unwrap();
        bench.picture(&crowd, front());
        assert_eq!(bench.renderer.statistics().unwrap().waiting, 1);
    });
}
