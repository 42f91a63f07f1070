//! Going on after memory runs out, or the device is lost.

use std::collections::BTreeSet;

use throng::{Crowd, Error, Playback, ash::vk, builtin};

use super::cast::{self, overview};
use crate::support::harness::{Bench, PLAIN, Refusing, with_each_allocator, with_host};

#[test]
fn every_allocation_of_a_growing_crowd_fails_once_with_frames_in_flight() {
    with_each_allocator(|host| {
        let (allocator, mut crowd, mut refused) = (Refusing::new(host), Crowd::new(), Vec::new());
        let mut bench = Bench::with_allocator(host, allocator.clone(), PLAIN);
        let (view, views) = (bench.view, [(bench.view, overview())]);
        for rows in [1, 1, 2, 4, 8] {
            (0..rows).for_each(|_| {
                let distance = crowd.len() as f32 / 4.0;
                cast::add_row(&mut crowd, distance)
            });
            // What a failed frame got is kept, or asked for again. Either way, each try gets one allocation further.
            let (captured, mut granted) = (crowd.ids().last().unwrap(), 0);
            let commands = loop {
                let live = host.allocator.live();
                allocator.refuse_after(granted);
                match bench.prepare(&crowd, &views, |frame| frame.capture(captured)) {
                    Ok(commands) => break commands,
                    Err(Error::Allocation { purpose, .. }) => refused.push(purpose),
                    Err(error) => panic!("{error}"),
                }
                granted = if host.allocator.live() > live { 1 } else { granted + 1 };
                assert!(refused.len() < 1000, "it is getting no further");
            };
            // SAFETY: the draws are inside the pass, in the frame just prepared.
            unsafe { bench.canvas.pass(commands, vk::AttachmentLoadOp::CLEAR, || bench.draw(commands, view)) };
            bench.submit();
        }
        allocator.grant_all();
        let held: BTreeSet<_> = bench.renderer.memory().into_iter().map(|(purpose, _)| purpose).collect();
        assert!(refused.len() > 30 && held.iter().all(|purpose| refused.contains(purpose)), "{refused:?} of {held:?}");
        let picture = bench.picture(&crowd, overview());
        assert!(picture.covered() > 500 && picture == Bench::new(host, PLAIN).picture(&crowd, overview()));
    });
}

#[test]
fn a_new_renderer_on_a_new_device_draws_the_same_crowd() {
    let (mut crowd, person) = (cast::row(), builtin::person());
    let before = with_host(|host| {
        // The first renderer has seen all of these changes go by, and the second will see none.
        let mut bench = Bench::new(host, PLAIN);
        for (step, id) in crowd.ids().collect::<Vec<_>>().into_iter().enumerate() {
            bench.record(&crowd, &[(bench.view, overview())]).unwrap();
            bench.submit();
            match step {
                1 => crowd.despawn(id).unwrap(),
                2 => cast::add_row(&mut crowd, 2.0),
                3 => {
                    let paint = crowd.look(id).unwrap().parts().next().unwrap().material().clone();
                    crowd.edit_material(&paint, &paint.to_builder().base_color(throng::Color::WHITE).build().unwrap());
                }
                4 => crowd.set_look(id, &builtin::look(9)).unwrap(),
                5 => crowd.play(id, Playback::new(person.clip("wave").unwrap()).fade(1.0)).unwrap(),
                _ => {}
            }
            crowd.advance(0.3).unwrap();
        }
        bench.picture(&crowd, overview())
    });
    let after = with_host(|host| Bench::new(host, PLAIN).picture(&crowd, overview()));
    assert!(before.covered() > 300 && after == before);
}
