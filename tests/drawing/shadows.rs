use std::f32::consts::FRAC_PI_2;

use throng::{
    AlphaMode, Color, Crowd, Look, Material, Visibility,
    glam::{Affine3A, Vec3},
};

use crate::support::drawing::*;

/// A floor under an overhead sun, with `caster` flat at this height. Says if the middle, then a corner, is lit.
pub fn is_lit(studio: &mut Studio, caster: &Look, height: f32) -> [bool; 2] {
    studio.aim(Vec3::new(0.0, 2.0, 6.0), Vec3::ZERO);
    (studio.stage.lighting.sun_direction, studio.stage.shadow_distance) = (Vec3::NEG_Y, Some(30.0));
    let (mut crowd, flat) = (Crowd::new(), Affine3A::from_rotation_x(-FRAC_PI_2));
    crowd.spawn(&prop(square(), Material::builder("floor")), flat * Affine3A::from_scale(Vec3::splat(4.0))).unwrap();
    crowd.spawn(caster, Affine3A::from_translation(Vec3::Y * height) * flat).unwrap();
    let picture = studio.render(&crowd);
    [Vec3::ZERO, Vec3::new(1.5, 0.0, 1.5)].map(|point| studio.at(&picture, point)[0] > 128)
}

#[test]
fn a_caster_off_screen_still_casts() {
    let mut studio = Studio::new([96, 96]);
    assert_eq!(is_lit(&mut studio, &prop(square(), Material::builder("")), 20.0), [false, true]);
    assert_eq!(studio.statistics().visible, 1);
}

#[test]
fn hidden_parts_and_holes_cast_nothing_and_shadow_only_parts_are_not_seen() {
    let mut studio = Studio::new([96, 96]);
    let mut look = prop(square(), unlit(Color::linear(1.0, 0.0, 0.0)));
    for (visibility, is_seen, casts) in
        [(Visibility::Shown, true, true), (Visibility::Hidden, false, false), (Visibility::ShadowOnly, false, true)]
    {
        look.set_visibility("prop", visibility).unwrap();
        assert_eq!(is_lit(&mut studio, &look, 1.0), [!casts, true], "{visibility:?}");
        assert_eq!(covered(&studio.shoot(&look)) > 0, is_seen, "{visibility:?}");
    }
    for mode in [AlphaMode::Cutout(0.5), AlphaMode::Blended] {
        for (alpha, casts) in [(0.2, false), (0.8, true)] {
            let look = prop(square(), unlit(Color::WHITE.with_alpha(alpha)).alpha_mode(mode));
            assert_eq!(is_lit(&mut studio, &look, 20.0), [!casts, true], "{mode:?} {alpha}");
        }
    }
}

#[test]
fn a_coarse_level_is_not_shadowed_by_the_finer_one_that_casts() {
    let mut studio = Studio::new([256, 144]);
    let (crowd, _) = alone(&prop(ball(), Material::builder("clay")));
    for distance in [5.0, 9.0, 16.0] {
        studio.aim(Vec3::new(0.0, 1.0, distance), Vec3::ZERO);
        studio.stage.lighting.sun_direction = Vec3::new(0.0, -1.0, -distance).normalize();
        let [plain, shadowed] = [None, Some(20.0)].map(|reach| {
            studio.stage.shadow_distance = reach;
            studio.render(&crowd)
        });
        assert_eq!(differing(&plain, &shadowed, 24), 0, "at {distance}");
    }
}
