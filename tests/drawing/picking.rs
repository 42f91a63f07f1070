//! Ids from the GPU and rays on the CPU, each against the other.

use std::collections::BTreeSet;

use throng::{
    Bounds, builtin,
    glam::{Vec2, Vec3},
};

use crate::support::drawing::*;

#[test]
fn a_pixel_a_ray_and_a_box_find_the_same_characters() {
    let (mut crowd, mut studio) = (walkers(9, |n| builtin::look(n as u64)), Studio::new([64, 48]));
    crowd.advance(0.3).unwrap();
    studio.aim(Vec3::new(-0.2, 3.0, 4.0), Vec3::new(-0.75, 0.8, -1.5));
    studio.set(|settings| settings.lod_error = 0.0);
    let (ids, camera) = (studio.offscreen.ids(&crowd, &studio.stage).unwrap(), studio.stage.camera([64, 48]));
    let mut hits = 0;
    for pixel in (0..64 * 48).step_by(5).map(|at| [at % 64, at / 64]) {
        let cast = |offset: Vec2| {
            let (origin, direction) = camera.ray(Vec2::from(pixel.map(|side| side as f32 + 0.5)) + offset / 16.0);
            crowd.raycast(origin, direction).unwrap().map(|hit| (hit.character, hit.part))
        };
        // A rasteriser may round corners to a sixteenth of a pixel.
        let offsets = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];
        assert!(offsets.into_iter().any(|offset| cast(offset) == ids.at(pixel)), "at {pixel:?}");
        hits += usize::from(ids.at(pixel).is_some());
    }
    assert!(hits > 60, "{hits}");

    assert_eq!(ids.within([63, 47], [0, 0]), BTreeSet::from_iter(crowd.ids()));
    let left_file = Vec::from_iter(crowd.ids().step_by(3));
    assert_eq!(crowd.within(Bounds::of([Vec3::new(-3.0, -1.0, -9.0), Vec3::new(-2.0, 3.0, 1.0)])), left_file);
    assert_eq!(crowd.select(|place| camera.pixel_of(place).is_some_and(|pixel| pixel.x < 26.0)), left_file);
    assert!(ids.at([64, 0]).is_none() && crowd.raycast(Vec3::ZERO, Vec3::ZERO).is_err());
}
