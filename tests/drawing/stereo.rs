//! Two eyes in one pass, against a single view from where each is.

use throng::{
    AlphaMode, Color, Fur, Settings, builtin,
    glam::{Affine3A, Vec3},
    standalone::{Offscreen, OffscreenOptions},
};

use crate::support::drawing::*;

const SIZE: [u32; 2] = [160, 120];

#[test]
fn each_eye_sees_what_a_single_view_does() {
    let mut furred = builtin::look(1);
    furred.set_fur("Top", Some(&Fur::for_size(3.0))).unwrap();
    let mut crowd = walkers(400, |n| if n == 10 { furred.clone() } else { builtin::look(n as u64 % 3) });
    let pane = prop(square(), unlit(Color::WHITE.with_alpha(0.3)).alpha_mode(AlphaMode::Blended));
    crowd.spawn(&pane, Affine3A::from_translation(Vec3::new(-1.6, 1.0, 0.5))).unwrap();
    let (eye, target) = (Vec3::new(0.0, 2.5, 3.5), Vec3::new(0.0, 0.5, -4.0));
    for samples in [1, 4] {
        let (mut studio, mut options) = (Studio::with(SIZE, samples, false), OffscreenOptions::default());
        (options.samples, options.is_stereo, studio.stage.eye_separation) = (samples, true, 0.2);
        let mut stereo = Offscreen::with_options(studio.offscreen.gpu(), SIZE, options).unwrap();
        stereo.set_settings(Settings::default()).unwrap();
        studio.aim(eye, target);
        let both = stereo.render(&crowd, &studio.stage).unwrap();
        let statistics = stereo.renderer().statistics().unwrap();
        assert!(statistics.impostors > 0 && statistics.shells > 0 && statistics.skinned_vertices > 0);
        let singles = [-0.1, 0.1].map(|x| {
            studio.aim(eye + Vec3::X * x, target + Vec3::X * x);
            studio.render(&crowd)
        });
        let unlike = |side: usize, single: usize| {
            let own = both.pixels().chunks(SIZE[0] as usize).skip(side).step_by(2).flatten();
            let pairs = own.zip(singles[single].pixels());
            pairs.filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 24)).count()
        };
        for side in 0..2 {
            let (own, other) = (unlike(side, side), unlike(side, 1 - side));
            assert!(own * 25 < other, "eye {side} at {samples} samples: {own} pixels, and {other} against the other");
        }
    }
}
