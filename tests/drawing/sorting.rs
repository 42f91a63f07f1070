//! The order of fur and blended parts.

use throng::{
    AlphaMode, Color, Crowd, Fur, builtin,
    glam::{Affine3A, Vec3},
};

use crate::support::{drawing::*, random::Random};

/// Panes in steps, each a pixel to the right of the one behind it and hiding the rest of that. Any two out of order
/// leave a pixel in the wrong colour.
#[test]
fn a_list_of_any_length_is_drawn_from_far_to_near() {
    const WIDTH: usize = 100;
    let colors = [0xff0000, 0x00ff00, 0x0000ff].map(Color::hex);
    let panes = colors.map(|color| prop(square(), unlit(color).alpha_mode(AlphaMode::Blended)));
    let (mut studio, mut random) = (Studio::new([WIDTH as u32, 50]), Random(5));
    studio.set(|settings| settings.lod_error = 0.0);
    // A unit is a pixel, at every depth that is used.
    studio.aim(Vec3::Z * 5000.0, Vec3::ZERO);
    studio.stage.field_of_view = 2.0 * (25.0f32 / 5000.0).atan();
    for count in [2, 3, 64, 65, 700, 4097, 5000] {
        let mut order: Vec<usize> = (0..count).collect();
        (1..count).for_each(|n| order.swap(n, random.below(n + 1)));
        let (mut crowd, corner) = (Crowd::new(), Vec3::new(-49.5, 24.5, 0.0));
        let pixel = |n: usize| corner + Vec3::new((n % WIDTH) as f32, -((n / WIDTH) as f32), 0.0);
        for n in order {
            let place = pixel(n) + Vec3::new(1.0, 0.0, 0.25 * (n % WIDTH) as f32 - 12.0);
            let shape = Affine3A::from_scale(Vec3::new(1.5, 0.45, 1.0));
            crowd.spawn(&panes[n % 3], Affine3A::from_translation(place) * shape).unwrap();
        }
        let picture = studio.render(&crowd);
        (0..count).for_each(|n| assert_color(studio.at(&picture, pixel(n)), colors[n % 3]));
    }
}

#[test]
fn a_few_furred_characters_take_few_dispatches_in_a_crowd_of_any_size() {
    let (mut studio, mut furred) = (Studio::with([96, 54], 4, false), builtin::look(9));
    furred.set_fur("Top", Some(&Fur::for_size(1.75))).unwrap();
    studio.stage.shadow_distance = Some(40.0);
    for others in [0, 50_000] {
        let mut crowd = walkers(10, |_| furred.clone());
        (0..others).for_each(|_| _ = crowd.spawn(&furred, Affine3A::from_translation(Vec3::NEG_Y * 1e6)).unwrap());
        studio.render(&crowd);
        let statistics = studio.statistics();
        assert!(statistics.shells > 0 && (20..=40).contains(&statistics.dispatches), "{statistics:?}");
    }
}
