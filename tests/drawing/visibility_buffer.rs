//! Small triangles in compute, held against the hardware's rasteriser.

use throng::{
    AlphaMode, Color, Crowd, Image, Look, Material, Mesh, Texture, TextureSlot, Toon, UvSet, builtin,
    glam::{Affine2, Affine3A, Vec2, Vec3},
    standalone::Picture,
};

use crate::support::drawing::*;

/// Smooth, since the two may filter a texture with different numbers of taps.
fn waves(texel: impl Fn(Vec2) -> [f32; 4]) -> Texture {
    let wave = |n: usize| (Vec2::new((n % 64) as f32, (n / 64) as f32) * std::f32::consts::TAU / 16.0).map(f32::sin);
    let bytes = (0..64 * 64).flat_map(|n| texel(wave(n)).map(|value| (127.5 + 127.5 * value) as u8));
    Texture::new(&Image::new([64; 2], bytes.collect()).unwrap())
}

fn looks() -> Vec<(&'static str, Look)> {
    let colors = waves(|wave| [0.4 + 0.5 * wave.x, 0.4 + 0.5 * wave.y, 0.3, wave.x * wave.y]);
    let bumps = waves(|wave| (wave * 0.5).extend(1.0).normalize().extend(1.0).into());
    let turned = colors.clone().with_uv_set(UvSet::Second).with_transform(Affine2::from_angle(0.6));
    let plain = || Material::builder("plain").roughness(0.6).base_color(Color::linear(0.6, 0.5, 0.4));
    let with = |slot, texture: &Texture| prop(ball(), plain().texture(slot, texture.clone()));
    let holed = plain().texture(TextureSlot::BaseColor, colors.clone()).alpha_mode(AlphaMode::Cutout(0.5));
    let round = prop(ball(), plain());
    let part = round.parts().next().unwrap();
    let faceted = Mesh::builder(part.mesh().positions().into()).indices(part.indices().into());
    vec![
        ("plain", round.clone()),
        ("base colour", with(TextureSlot::BaseColor, &colors)),
        ("second UVs, turned", with(TextureSlot::BaseColor, &turned)),
        ("normal map", with(TextureSlot::Normal, &bumps)),
        ("normal map with no tangents", with(TextureSlot::Normal, &bumps.clone().with_uv_set(UvSet::Second))),
        ("metal", prop(ball(), plain().metallic(1.0).texture(TextureSlot::MetallicRoughness, colors.clone()))),
        ("glow", prop(ball(), plain().emissive(Color::linear(0.4, 0.4, 0.4)).texture(TextureSlot::Emissive, colors))),
        ("toon", prop(ball(), plain().toon(Toon::new(Color::linear(0.1, 0.1, 0.4))))),
        ("cut-out", prop(ball(), holed.clone())),
        ("two-sided cut-out", prop(ball(), holed.double_sided(true))),
        ("flat", prop(faceted, plain())),
    ]
}

fn by_hardware_and_compute(studio: &mut Studio, crowd: &Crowd) -> [Picture; 2] {
    let [(hardware, fewer), (compute, more)] = [false, true].map(|compute_raster| {
        studio.set(|settings| (settings.lod_error, settings.compute_raster) = (0.0, compute_raster));
        (studio.render(crowd), studio.statistics().draw_calls)
    });
    // Another driver may lack the atomics.
    assert!(more > fewer || !studio.is_lavapipe(), "nothing shaded a visibility buffer");
    [hardware, compute]
}

#[test]
fn every_material_is_drawn_as_the_hardware_draws_it_with_every_sample_count() {
    for (samples, mut studio) in Studio::with_each_sample_count([128, 64]) {
        studio.aim(Vec3::Z * 3.4, Vec3::ZERO);
        studio.stage.lighting.sun_direction = Vec3::new(-0.6, -0.4, -0.7);
        studio.stage.lighting.sky_color = Color::linear(0.2, 0.2, 0.2);
        let mut plain = None;
        for (name, look) in looks() {
            let mut crowd = Crowd::new();
            add_extras_out_of_sight(&mut crowd, 4);
            // One of them is mirrored.
            for side in [-1.0, 1.0] {
                let place = Affine3A::from_scale(Vec3::new(side, 1.0, 1.0)) * Affine3A::from_translation(Vec3::X * 1.1);
                crowd.spawn(&look, place).unwrap();
            }
            let [hardware, compute] = by_hardware_and_compute(&mut studio, &crowd);
            let (difference, wrong) = (block_difference(&hardware, &compute), differing(&hardware, &compute, 40));
            // The hardware shades a partly covered pixel at its centre, even if that is off the triangle.
            let (most, most_wrong) = if samples == 1 { (0.5, 4) } else { (2.0, covered(&hardware) / 25) };
            assert!(difference < most && wrong < most_wrong, "{name}, {samples}: {difference}, {wrong}");
            let plain = plain.get_or_insert_with(|| compute.clone());
            assert!(name == "plain" || differing(plain, &compute, 4) > 200, "{name} changes nothing");
        }
    }
}

#[test]
fn each_sample_is_covered_as_the_hardware_covers_it() {
    let white = Material::builder("glow").emissive(Color::WHITE).build().unwrap();
    let crowd = walkers(36, |n| {
        let mut look = builtin::look(n as u64);
        look.set_all_materials(Some(&white));
        look
    });
    for (samples, mut studio) in Studio::with_each_sample_count([160, 90]) {
        studio.stage.lighting.sun_color = Color::BLACK;
        studio.aim(Vec3::new(0.0, 3.0, 5.0), Vec3::new(0.0, 0.5, -3.0));
        let [hardware, compute] = by_hardware_and_compute(&mut studio, &crowd);
        let wrong = differing(&hardware, &compute, 2);
        assert!(covered(&hardware) > 3000 && wrong < 30, "{wrong} pixels with {samples} samples");
    }
}

#[test]
fn a_cut_out_casts_the_shadow_that_the_hardware_gives_it() {
    let (mut studio, looks) = (Studio::new([128, 128]), looks());
    studio.aim(Vec3::new(0.0, 0.0, 8.0), Vec3::ZERO);
    (studio.stage.shadow_distance, studio.stage.lighting.sun_direction) = (Some(3000.0), Vec3::new(-1.0, 0.0, -1.0));
    let [solid, holed] = ["plain", "cut-out"].map(|name| {
        let screen = Affine3A::from_translation(Vec3::NEG_Z * 3.0) * Affine3A::from_scale(Vec3::splat(5.0));
        let mut crowd = Crowd::new();
        add_extras_out_of_sight(&mut crowd, 2000);
        crowd.spawn(&prop(square(), Material::builder("screen")), screen).unwrap();
        let lit = light(&studio.render(&crowd)).y;
        let mut look = looks.iter().find(|(own, _)| *own == name).unwrap().1.clone();
        look.set_visibility("prop", throng::Visibility::ShadowOnly).unwrap();
        crowd.spawn(&look, Affine3A::from_translation(Vec3::X * 3.0) * Affine3A::from_scale(Vec3::splat(2.0))).unwrap();
        let [hardware, compute] = by_hardware_and_compute(&mut studio, &crowd).map(|picture| lit - light(&picture).y);
        assert!((compute / hardware - 1.0).abs() < 0.15, "{name}: {compute} and {hardware}");
        compute
    });
    assert!((0.3..0.8).contains(&(holed / solid)), "{holed} and {solid}");
}
