//! Temporal antialiasing.

use throng::{
    Color, Crowd, Playback, builtin,
    glam::{Affine3A, Vec2, Vec3},
    standalone::Picture,
};

use crate::support::drawing::*;

const SIZE: [u32; 2] = [96, 96];

/// The root mean square difference from a picture with 16 samples in a pixel.
fn error(picture: &Picture, large: &Picture) -> f32 {
    let linear = |pixel: &[u8; 4]| Color::hex(u32::from(pixel[1]) << 8).to_linear()[1];
    let width = SIZE[0] as usize;
    let squared = |(at, pixel): (usize, &[u8; 4])| {
        let beneath = (0..16).map(|n| &large.pixels()[(at / width * 4 + n / 4) * 4 * width + at % width * 4 + n % 4]);
        (linear(pixel) - beneath.map(linear).sum::<f32>() / 16.0).powi(2)
    };
    (picture.pixels().iter().enumerate().map(squared).sum::<f32>() / picture.pixels().len() as f32).sqrt()
}

fn studios() -> [Studio; 3] {
    [Studio::temporal(SIZE), Studio::new(SIZE), Studio::new(SIZE.map(|side| 4 * side))].map(|mut studio| {
        studio.aim(Vec3::new(2.4, 1.0, 0.6), Vec3::Y * 0.9);
        (studio.stage.lighting.sky_color, studio.stage.lighting.ground_color) = (Color::WHITE, Color::WHITE);
        studio
    })
}

fn runner() -> Crowd {
    let (mut crowd, id) = alone(&builtin::look(4));
    crowd.play(id, Playback::new(builtin::person().clip("run").unwrap())).unwrap();
    crowd
}

#[test]
fn a_still_is_the_settled_picture() {
    let [settled, jagged, large] = studios().map(|mut studio| studio.render(&runner()));
    let (settled, jagged) = (error(&settled, &large), error(&jagged, &large));
    assert!(settled < 0.4 * jagged, "{settled} and {jagged}");
}

#[test]
fn limbs_leave_no_ghosts_and_stay_smooth() {
    let (mut crowd, [mut temporal, mut plain, mut large]) = (runner(), studios());
    let (width, mut errors) = (SIZE[0] as usize, Vec2::ZERO);
    for frame in 0..24 {
        crowd.set_time(f64::from(frame) / 60.0).unwrap();
        let [picture, jagged, exact] = [&mut temporal, &mut plain, &mut large].map(|studio| studio.render(&crowd));
        let is_near_body = |at: usize| {
            let [x, y] = [at % width, at / width].map(|pixel| 4 * pixel.saturating_sub(2)..4 * (pixel + 3).min(width));
            y.flat_map(|y| x.clone().map(move |x| y * 4 * width + x)).any(|at| exact.pixels()[at][..3] != [0; 3])
        };
        let ghosts = (0..width * width).filter(|&at| picture.pixels()[at][..3] != [0; 3] && !is_near_body(at));
        assert_eq!(ghosts.count(), 0, "frame {frame}");
        errors += Vec2::new(error(&picture, &exact), error(&jagged, &exact));
    }
    assert!(errors.x < 0.8 * errors.y, "{errors}");
}

#[test]
fn a_cut_or_a_new_size_forgets_the_frames_before() {
    let ([mut studio, ..], crowd) = (studios(), runner());
    let fresh = studio.render(&crowd);
    let mut other = Crowd::new();
    other.spawn(&builtin::look(1), Affine3A::from_rotation_y(1.0)).unwrap();
    studio.render(&other);
    assert!(differing(&studio.render(&crowd), &fresh, 8) > 50);
    studio.offscreen.cut();
    assert_eq!(differing(&studio.render(&crowd), &fresh, 0), 0);
    studio.offscreen.resize([40, 30]).unwrap();
    studio.render(&other);
    studio.offscreen.resize(SIZE).unwrap();
    assert_eq!(differing(&studio.render(&crowd), &fresh, 0), 0);
}
