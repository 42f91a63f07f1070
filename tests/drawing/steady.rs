use throng::{Material, Morph, builtin, glam::Vec3};

use crate::support::{drawing::*, memory};

#[test]
fn a_steady_frame_allocates_nothing() {
    let (mut studio, mut crowd) = (Studio::new([64, 36]), walkers(25, |n| builtin::look(n as u64 % 4)));
    studio.aim(Vec3::new(0.0, 2.0, 3.0), Vec3::NEG_Z);
    studio.stage.shadow_distance = Some(30.0);
    let ids: Vec<_> = crowd.ids().collect();
    let places: Vec<_> = ids.iter().map(|&id| crowd.transform(id).unwrap()).collect();
    let mut allocations_in = |frames: std::ops::Range<u32>| {
        let before = memory::calls();
        for frame in frames {
            crowd.set_time(f64::from(frame) / 60.0).unwrap();
            crowd.set_transforms(&ids, &places).unwrap();
            studio.offscreen.draw(&crowd, &studio.stage).unwrap();
        }
        memory::calls() - before
    };
    assert!(allocations_in(0..5) > 0);
    assert_eq!(allocations_in(5..25), 0);
}

#[test]
fn the_names_of_morphs_that_are_gone_take_no_memory() {
    let mut studio = Studio::new([8, 8]);
    let mut heap_after = |numbers: std::ops::Range<u32>| {
        for number in numbers {
            let morph = Morph::new(format!("{number:10000}"), vec![Vec3::Z; 4]);
            studio.shoot(&prop(square().morph(morph), Material::builder("")));
        }
        memory::held()
    };
    let [early, late] = [0..20, 20..120].map(&mut heap_after);
    assert!(late - early < 200_000, "{early}, {late}");
}
