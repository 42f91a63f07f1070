//! What is seen through keeps its coverage and its colour with distance.

use throng::{AlphaMode, Color, Crowd, Image, Look, Texture, TextureSlot, glam::Vec3, standalone::Picture};

use crate::support::drawing::*;

const GOLD: [u8; 4] = [240, 190, 60, 255];

/// Golden where `is_strand`, and elsewhere the transparent black that paint programs leave.
fn cloth(mode: AlphaMode, is_strand: impl Fn(usize, usize) -> bool) -> Look {
    let texel = |at: usize| if is_strand(at % 256, at / 256) { GOLD } else { [0; 4] };
    let image = Image::new([256; 2], (0..256 * 256).flat_map(texel).collect()).unwrap();
    prop(square(), unlit(Color::WHITE).alpha_mode(mode).texture(TextureSlot::BaseColor, Texture::new(&image)))
}

/// A wall of them, as far away as makes each about `pixels` across.
fn wall(studio: &mut Studio, look: &Look, pixels: f32) -> Crowd {
    studio.aim(Vec3::Z * 309.0 / pixels, Vec3::ZERO);
    wall_of(look, (100.0 / pixels).ceil() as usize, 2.17)
}

#[test]
fn hair_and_nets_cover_their_share_at_any_distance_and_in_every_tier() {
    let hair: fn(usize, usize) -> bool = |x, _| (x * 7) % 23 < 7;
    let net: fn(usize, usize) -> bool = |x, y| x % 16 < 2 || y % 16 < 2;
    let total = |pictures: &[Picture; 4]| pictures.iter().map(covered).sum::<usize>() as f32;
    let mut studio = Studio::new([128, 128]);
    for (name, is_strand) in [("hair", hair), ("net", net)] {
        let share = (0..256 * 256).filter(|at| is_strand(at % 256, at / 256)).count() as f32 / 65_536.0;
        let looks = [cloth(AlphaMode::Cutout(0.5), is_strand), cloth(AlphaMode::Opaque, |_, _| true)];
        for (pixels, are_impostors) in
            [(100.0, false), (24.0, false), (6.0, false), (2.7, false), (12.0, true), (3.0, true)]
        {
            studio.set(|settings| (settings.detail_limit, settings.impostors) = (0, are_impostors));
            let [cut, whole] = looks.each_ref().map(|look| {
                let crowd = wall(&mut studio, look, pixels);
                // A regular pattern beats with the pixels, so where they fall on it would decide one picture's share.
                [0.0, 0.31, 0.57, 0.88].map(|step| {
                    let aside = Vec3::new(1.0, 1.0, 0.0) * step * 2.0 / pixels;
                    studio.aim(aside.with_z(studio.stage.eye.z), aside);
                    studio.render(&crowd)
                })
            });
            assert_eq!(studio.statistics().impostors > 0, are_impostors);
            let ratio = total(&cut) / total(&whole) / share;
            let shift = mean_color(&cut[0]).distance(mean_color(&whole[0]));
            assert!((ratio - 1.0).abs() < 0.15 && shift < 4.0, "{name}, {pixels} pixels: {ratio}, {shift}");
        }
    }
}

#[test]
fn a_blended_fringe_does_not_darken() {
    let mut studio = Studio::new([128, 128]);
    let crowd = wall(&mut studio, &cloth(AlphaMode::Blended, |x, _| x % 2 == 0), 100.0);
    let picture = studio.render(&crowd);
    let [red, green, blue, _] = Color::hex(0xf0be3c).to_linear();
    assert_color(studio.at(&picture, Vec3::ZERO), Color::linear(red / 2.0, green / 2.0, blue / 2.0));
}
