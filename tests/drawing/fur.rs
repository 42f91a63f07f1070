use throng::{
    Color, Crowd, Fur, Look, Material, Outfit, Texture, Wind, builtin,
    glam::{Affine3A, Vec3},
    standalone::Picture,
};

use super::shadows::is_lit;
use crate::support::drawing::*;

/// Long, coarse hair that stands straight.
fn coarse() -> Fur {
    let mut fur = Fur::default();
    (fur.length, fur.density, fur.shells, fur.chaos, fur.gravity, fur.draw_distance) = (0.4, 12.0, 16, 0.0, 0.0, 100.0);
    fur
}

fn furred(mut look: Look, name: &str, fur: &Fur) -> Look {
    look.set_fur(name, Some(fur)).unwrap();
    look
}

fn rug(change: impl FnOnce(&mut Fur)) -> Look {
    let mut fur = coarse();
    change(&mut fur);
    furred(prop(square(), Material::builder("").base_color(Color::linear(0.6, 0.6, 0.6))), "prop", &fur)
}

/// Sees the rug from the side, so that hair stands out against black.
fn from_the_side() -> Studio {
    let mut studio = Studio::new([160, 160]);
    studio.aim(Vec3::new(3.5, 0.0, 1.2), Vec3::ZERO);
    studio
}

/// The mean row of what is drawn.
fn height(picture: &Picture) -> f32 {
    let rows = picture
        .pixels()
        .iter()
        .enumerate()
        .filter(|(_, pixel)| pixel[0] > 0)
        .map(|(index, _)| index / picture.size()[0] as usize);
    -(rows.sum::<usize>() as f32) / covered(picture) as f32
}

#[test]
fn shape_settings_change_how_much_the_hair_covers() {
    let mut studio = from_the_side();
    let bare = studio.shoot(&prop(square(), Material::builder("").base_color(Color::linear(0.6, 0.6, 0.6))));
    assert_eq!(differing(&bare, &studio.shoot(&rug(|fur| fur.shells = 0)), 0), 0);
    let half_bald = Texture::new(&image(2, &[[255; 4], [0, 0, 0, 255]]));
    let grey = Texture::new(&image(1, &[[100; 4]]));
    let mut area = |change: &dyn Fn(&mut Fur)| covered(&studio.shoot(&rug(change)));
    let usual = area(&|_| {});
    assert!(usual > covered(&bare) + 300);
    assert!(area(&|fur| fur.length = 0.8) > usual + 300, "length");
    assert!(area(&|fur| (fur.root_thickness, fur.tip_thickness) = (0.05, 0.0)) < usual - 50, "root thickness");
    assert!(area(&|fur| fur.tip_thickness = 1.5) > usual + 20, "tip thickness");
    assert!(area(&|fur| fur.taper = 0.1) + 20 < area(&|fur| fur.taper = 6.0), "taper");
    assert!(area(&|fur| fur.distribution = Some(half_bald.clone())) < usual - 50, "distribution");
    let [shrunk, spread] =
        [-0.3, 0.5].map(|spread| area(&|fur| (fur.distribution, fur.spread) = (Some(grey.clone()), spread)));
    assert!(shrunk + 200 < spread, "spread");
    let [stubble, full] = [40, 255].map(|value| area(&|fur| fur.pattern = Some(image(1, &[[value; 4]]))));
    assert!(stubble + 200 < full, "pattern");
}

#[test]
fn density_shells_and_chaos_change_the_hairs() {
    let mut studio = Studio::new([160, 160]);
    let edges =
        |picture: &Picture| picture.pixels().windows(2).filter(|pair| pair[0][0].abs_diff(pair[1][0]) > 12).count();
    let usual = studio.shoot(&rug(|_| {}));
    assert!(edges(&studio.shoot(&rug(|fur| fur.density = 3.0))) < edges(&usual) * 2 / 3);
    assert!(differing(&usual, &studio.shoot(&rug(|fur| fur.shells = 2)), 8) > 2000);
    let noisy = studio.shoot(&rug(|fur| fur.chaos = 1.0));
    let map = |texel| Some(Texture::new(&image(1, &[texel])));
    let [upright, combed] = [[128; 4], [255, 128, 128, 255]]
        .map(|texel| studio.shoot(&rug(|fur| (fur.chaos, fur.chaos_map) = (1.0, map(texel)))));
    assert!(differing(&usual, &noisy, 8) > 2000 && differing(&usual, &combed, 8) > 2000);
    assert!(differing(&usual, &upright, 8) < differing(&usual, &combed, 8) / 4);
}

#[test]
fn colours_run_from_root_to_tip_and_take_the_surface_and_the_dye() {
    let mut studio = from_the_side();
    let (red, blue) = (Color::linear(1.0, 0.0, 0.0), Color::linear(0.0, 0.0, 1.0));
    let picture = studio.shoot(&rug(|fur| (fur.root_color, fur.tip_color, fur.tip_thickness) = (red, blue, 1.0)));
    let [skin, tips] = [Vec3::new(0.97, 0.0, 0.02), Vec3::new(-0.7, 0.0, 0.2)].map(|point| studio.at(&picture, point));
    assert!(skin[0] > skin[2] && tips[2] > tips[0], "{skin:?} {tips:?}");

    let mut tint_of = |uses_surface_color, dye| {
        let mut fur = coarse();
        fur.uses_surface_color = uses_surface_color;
        let mut look = furred(prop(square(), Material::builder("").base_color(red)), "prop", &fur);
        look.set_color("prop", dye).unwrap();
        let mean = mean_color(&studio.shoot(&look));
        mean.cmpgt(Vec3::splat(mean.max_element() * 0.6)).bitmask()
    };
    assert_eq!(
        [tint_of(true, Color::WHITE), tint_of(false, Color::WHITE), tint_of(false, blue)],
        [0b001, 0b111, 0b100]
    );

    let mut dressed = furred(Look::new(&builtin::brute()), "Top", &Fur::default());
    dressed.set_outfit(Some(Outfit::new(red, blue, red, red))).unwrap();
    studio.aim(Vec3::new(0.0, 1.1, 3.0), Vec3::Y * 1.1);
    let picture = studio.shoot(&dressed);
    let chest = studio.at(&picture, Vec3::Y * 1.1);
    assert!(chest[2] > 2 * chest[0], "{chest:?}");
}

#[test]
fn gravity_and_wind_bend_the_tips_and_sway_moves_the_surface() {
    let mut studio = from_the_side();
    let mut steady = Wind::new(Vec3::Y * 2.0);
    steady.gusts = 0.0;
    let still = height(&studio.shoot(&rug(|_| {})));
    assert!(height(&studio.shoot(&rug(|fur| fur.gravity = 2.0))) < still - 1.5);
    assert!(height(&studio.shoot(&rug(|fur| fur.wind = Some(steady)))) > still + 1.5);
    studio.stage.wind = steady;
    assert!(height(&studio.shoot(&rug(|_| {}))) > still + 1.5);
    assert_eq!(height(&studio.shoot(&rug(|fur| fur.wind = Some(Wind::default())))), still);
    let [firm, swaying] =
        [0.0, 0.3].map(|sway| height(&studio.shoot(&rug(|fur| (fur.sway, fur.length) = (sway, 0.01)))));
    assert!(swaying > firm + 3.0);

    studio.stage.wind = Wind::new(Vec3::Y * 2.0);
    let (mut crowd, _) = alone(&rug(|_| {}));
    let first = studio.render(&crowd);
    crowd.set_time(0.6).unwrap();
    assert!(differing(&first, &studio.render(&crowd), 8) > 500, "gusts");
}

#[test]
fn hair_casts_shadows_only_when_asked_and_always_receives_them() {
    let mut studio = Studio::new([96, 96]);
    for casts in [false, true] {
        // The wind combs the hair out past the rug's edge, over the point that is tested.
        let mut wind = Wind::new(Vec3::new(20.0, 0.0, 20.0));
        wind.gusts = 0.0;
        let look = rug(|fur| {
            (fur.casts_shadows, fur.length, fur.wind, fur.tip_thickness, fur.root_thickness) =
                (casts, 2.0, Some(wind), 2.0, 2.0)
        });
        assert_eq!(is_lit(&mut studio, &look, 20.0), [false, !casts]);
    }
    let (mut crowd, _) = alone(&rug(|_| {}));
    studio.aim(Vec3::new(2.0, 0.0, 3.0), Vec3::ZERO);
    studio.stage.lighting.sun_direction = Vec3::NEG_Z;
    assert!(covered(&studio.render(&crowd)) > 1000);
    crowd
        .spawn(
            &prop(square(), Material::builder("")),
            Affine3A::from_translation(Vec3::Z * 15.0) * Affine3A::from_scale(Vec3::splat(2.0)),
        )
        .unwrap();
    assert_eq!(covered(&studio.render(&crowd)), 0);
}

#[test]
fn shells_drop_out_with_distance_and_nothing_pops() {
    let (mut studio, mut fur) = (Studio::new([128, 128]), Fur::for_size(1.0));
    (fur.shells, fur.draw_distance) = (32, 16.0);
    let (crowd, _) = alone(&furred(Look::new(&builtin::animal()), "Body", &fur));
    (studio.stage.lighting.sun_direction, studio.stage.lighting.sky_color) =
        (Vec3::NEG_X, Color::linear(0.3, 0.3, 0.3));
    studio.set(|settings| settings.lod_error = 0.0);
    // The lens narrows as the camera backs off, so the animal keeps its size and any jump would show.
    let mut from = |distance: f32| {
        studio.aim(Vec3::new((distance * distance - 0.09).sqrt(), 0.3, 0.0), Vec3::Y * 0.3);
        studio.stage.field_of_view = 2.0 * (0.7 / distance).atan();
        (studio.render(&crowd), studio.statistics().shells)
    };
    let steps: Vec<_> = (0..=60).map(|step| from(1.9 * 1.04f32.powi(step))).collect();
    let counts: Vec<_> = steps.iter().map(|(_, shells)| *shells).collect();
    assert!(
        counts[0] == 32 && counts.is_sorted_by(|a, b| a >= b) && counts.windows(2).all(|pair| pair[0] - pair[1] <= 2),
        "{counts:?}"
    );
    assert_eq!([from(15.99).1, from(16.01).1], [1, 0]);
    let total = |picture: &Picture| mean_color(picture) * covered(picture) as f32;
    for (step, pair) in steps.windows(2).enumerate() {
        let change = total(&pair[0].0).distance(total(&pair[1].0)) / total(&pair[0].0).length();
        assert!(change < 0.036, "the picture changes by {change} at step {step}");
    }
    let flank = |picture: &Picture| {
        Vec3::from(std::array::from_fn(|channel| {
            (60..68).map(|x| f32::from(picture.pixels()[58 * 128 + x][channel])).sum::<f32>() / 8.0
        }))
    };
    assert!(
        flank(&steps[0].0).distance(flank(&steps[60].0)) < 20.0,
        "{} and {}",
        flank(&steps[0].0),
        flank(&steps[60].0)
    );
}

#[test]
fn fur_adds_no_skinning_and_one_draw_for_any_crowd() {
    let mut studio = Studio::new([32, 18]);
    // What compute draws takes calls of its own, in a crowd that is large enough.
    studio.set(|settings| (settings.culling, settings.impostors, settings.compute_raster) = (false, false, false));
    let mut measure = |count: usize, shells: u32| {
        let (mut fur, mut crowd) = (Fur::default(), Crowd::new());
        fur.shells = shells;
        let look = furred(Look::new(&builtin::animal()), "Body", &fur);
        (0..count).for_each(|n| drop(crowd.spawn(&look, Affine3A::from_translation(Vec3::NEG_Z * n as f32))));
        studio.render(&crowd);
        studio.statistics()
    };
    let calls = measure(1, 4).draw_calls;
    for count in [1, 10_000] {
        let bare = measure(count, 0);
        for furry in [4, 64].map(|shells| measure(count, shells)) {
            assert!(furry.shells > 0 && bare.shells == 0 && calls <= 4);
            assert_eq!((furry.skinned_vertices, furry.draw_calls), (bare.skinned_vertices, calls));
        }
    }
}

#[test]
fn quality_scales_the_shells_and_bounds_hold_the_hair() {
    let mut studio = Studio::new([64, 64]);
    for (quality, shells) in [(1.0, 16), (0.5, 8), (0.0, 0)] {
        studio.set(|settings| (settings.fur_quality, settings.lod_error) = (quality, 0.0));
        studio.shoot(&rug(|_| {}));
        assert_eq!(studio.statistics().shells, shells);
    }
    // The rug is behind the camera's left edge; only its hair reaches in.
    studio.set(|settings| settings.fur_quality = 1.0);
    studio.stage.lighting.sky_color = Color::WHITE;
    let mut crowd = Crowd::new();
    crowd
        .spawn(
            &rug(|fur| fur.length = 2.0),
            Affine3A::from_translation(Vec3::NEG_X * 2.0) * Affine3A::from_rotation_y(1.57),
        )
        .unwrap();
    assert!(covered(&studio.render(&crowd)) > 100);
}

#[test]
fn bad_settings_are_refused_by_name() {
    type Spoiler = fn(&mut Fur);
    let cases: [(&str, Spoiler); 5] = [
        ("shells", |fur| fur.shells = 129),
        ("length", |fur| fur.length = -1.0),
        ("density", |fur| fur.density = f32::NAN),
        ("draw_distance", |fur| fur.draw_distance = f32::INFINITY),
        ("wind push", |fur| fur.wind = Some(Wind::new(Vec3::NAN))),
    ];
    for (field, spoil) in cases {
        let (mut fur, mut look) = (Fur::default(), rug(|_| {}));
        let before = look.clone();
        spoil(&mut fur);
        assert!(look.set_fur("prop", Some(&fur)).unwrap_err().to_string().starts_with(&format!("fur, {field}:")));
        assert_eq!(look, before);
    }
}

#[test]
fn fur_and_blended_parts_cover_each_other_by_distance() {
    let mut studio = Studio::new([64, 64]);
    let pane = prop(square(), unlit(Color::linear(1.0, 0.0, 0.0)).alpha_mode(throng::AlphaMode::Blended));

    let ghost = Material::builder("").base_color(Color::WHITE.with_alpha(0.5)).alpha_mode(throng::AlphaMode::Blended);
    let mut thick = coarse();
    (thick.root_thickness, thick.tip_thickness) = (2.0, 2.0);
    let coat = furred(prop(square(), ghost), "prop", &thick);
    let solid = furred(prop(square(), Material::builder("")), "prop", &thick);
    let mut green_with_pane_at = |look: &Look, place: Vec3| {
        let (mut crowd, _) = alone(look);
        crowd.spawn(&pane, Affine3A::from_translation(place) * Affine3A::from_scale(Vec3::splat(3.0))).unwrap();
        let picture = studio.render(&crowd);
        // The second point is in the first pixel beyond the skin's edge, where only the hairs are.
        [Vec3::ZERO, Vec3::new(0.9, 0.0, 0.35)].map(|point| studio.at(&picture, point)[1])
    };
    for look in [&coat, &solid] {
        assert_eq!(green_with_pane_at(look, Vec3::Z), [0, 0]);
        let behind = green_with_pane_at(look, Vec3::NEG_Z);
        assert!(behind.iter().all(|&green| green > 60), "{behind:?}");
    }
}

#[test]
fn the_default_draw_distance_follows_the_scale_and_a_set_one_does_not() {
    let mut studio = Studio::new([64, 64]);
    let mut shells = |fur: &Fur, scale: f32, distance: f32| {
        let (mut crowd, id) = alone(&furred(prop(square(), Material::builder("")), "prop", fur));
        crowd.set_transform(id, Affine3A::from_scale(Vec3::splat(scale))).unwrap();
        studio.aim(Vec3::Z * distance, Vec3::ZERO);
        studio.render(&crowd);
        studio.statistics().shells
    };
    let mut fur = Fur::for_size(2.0);
    for scale in [0.01, 1.0, 100.0] {
        assert_eq!([35.0, 45.0].map(|distance| shells(&fur, scale, distance * scale)), [1, 0], "{scale}");
    }
    fur.draw_distance = 10.0;
    assert_eq!([9.0, 11.0].map(|distance| shells(&fur, 0.1, distance)), [1, 0]);
}

#[test]
fn a_patterned_coat_keeps_its_colour_beyond_the_draw_distance() {
    let mut studio = Studio::new([64, 64]);
    let mut color = |height: u8, distance: f32| {
        let picture = studio.shoot(&rug(|fur| {
            (fur.root_color, fur.tip_color) = (Color::linear(1.0, 0.0, 0.0), Color::linear(0.0, 0.0, 1.0));
            (fur.pattern, fur.draw_distance, fur.length) = (Some(image(1, &[[height; 4]])), distance, 0.1);
            fur.shells = 64;
        }));
        mean_color(&picture)
    };
    for height in [60, 200] {
        let [near, far] = [100.0, 1.0].map(|distance| color(height, distance));
        assert!(near.distance(far) < 25.0, "{height}: {near}, {far}");
    }
}
