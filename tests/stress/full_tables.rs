//! A table that is full gives an error or a slower route, and is usable again once there is room.

use throng::{
    Color, Crowd, Error, Look, Part, Playback, builtin,
    glam::{Affine3A, Vec3},
};

use super::cast::{self, overview};
use crate::support::{
    drawing::*,
    harness::{Bench, PLAIN, front, with_guarded_memory, with_host},
};

const MAX_VIEWS: usize = 16;

#[test]
fn a_frame_takes_sixteen_views_and_refuses_more() {
    with_host(|host| {
        with_guarded_memory(host, |allocator| {
            let (crowd, mut bench) = (cast::row(), Bench::with_allocator(host, allocator, PLAIN));
            let tile = |index: usize| {
                let viewport = overview().viewport().x((index % 4 * 16) as f32).y((index / 4 % 4 * 16) as f32);
                (
                    bench.renderer.add_view(&bench.canvas.target()).unwrap(),
                    overview().with_viewport(viewport.width(16.0).height(16.0)),
                )
            };
            let views: Vec<_> = (0..=MAX_VIEWS).map(tile).collect();
            assert!(bench.record(&crowd, &views).unwrap_err().to_string().contains("takes 16"));
            let [one, all] = [1, MAX_VIEWS].map(|count| {
                bench.record(&crowd, &views[..count]).unwrap();
                bench.finish();
                bench.color(0).covered()
            });
            assert!(one > 10 && all == MAX_VIEWS * one, "{one} and {all}");
        });
    });
}

#[test]
fn any_skinning_budget_draws_everyone() {
    with_host(|host| {
        with_guarded_memory(host, |allocator| {
            let (crowd, mut bench) = (cast::row(), Bench::with_allocator(host, allocator, PLAIN));
            // Rising, so that each budget is also the size of the buffer.
            let covered = [0, 1, 16, 64, 1000, 4096, 10_000, u64::MAX].map(|budget| {
                let mut settings = bench.renderer.settings();
                settings.skinning_budget = budget;
                bench.renderer.set_settings(settings).unwrap();
                let picture = bench.picture(&crowd, overview());
                assert!(bench.renderer.statistics().unwrap().skinned_vertices <= budget / 16);
                picture.covered()
            });
            assert!(covered.iter().all(|count| *count > 300 && count.abs_diff(covered[0]) <= 2), "{covered:?}");
        });
    });
}

#[test]
fn more_fades_than_a_layer_holds_end_in_the_last_clip() {
    with_host(|host| {
        with_guarded_memory(host, |allocator| {
            let (mut bench, person) = (Bench::with_allocator(host, allocator, PLAIN), builtin::person());
            let [stormy, calm] = [100, 0].map(|fades| {
                let (mut crowd, id) = alone(&builtin::look(1));
                for clip in person.clips().iter().cycle().take(fades).chain([person.clip("cheer").unwrap()]) {
                    crowd.play(id, Playback::new(clip).fade(1.0)).unwrap();
                }
                crowd.set_time(0.5).unwrap();
                assert!(bench.picture(&crowd, front()).covered() > 50);
                crowd.set_time(2.0).unwrap();
                bench.picture(&crowd, front())
            });
            assert!(stormy == calm);
        });
    });
}

#[test]
fn a_crowd_too_large_for_one_buffer_is_refused_until_it_shrinks() {
    let (skeleton, mesh) = (one_bone(), square().build().unwrap());
    let (paint, root) = (unlit(Color::WHITE).build().unwrap(), skeleton.bone("root").unwrap());
    let part = |n: usize| Part::rigid(&format!("{n}"), &mesh, &paint, &skeleton, root, Affine3A::IDENTITY).unwrap();
    let mut look = Look::bare(&skeleton);
    look.wear(&(0..200).map(part).collect::<Vec<_>>()).unwrap();
    with_host(|host| {
        let (mut crowd, mut bench) = (Crowd::new(), Bench::new(host, PLAIN));
        let ids: Vec<_> = (0..12_000).map(|_| crowd.spawn(&look, Affine3A::IDENTITY).unwrap()).collect();
        let views: Vec<_> =
            (0..MAX_VIEWS).map(|_| (bench.renderer.add_view(&bench.canvas.target()).unwrap(), front())).collect();
        let error = bench.record(&crowd, &views).unwrap_err();
        assert!(matches!(error, Error::Allocation { .. }) && error.to_string().contains("at most"), "{error}");
        ids[1..].iter().for_each(|&id| crowd.despawn(id).unwrap());
        assert_eq!(bench.picture(&crowd, front()).rgb(32, 32), Vec3::ONE);
    });
}
