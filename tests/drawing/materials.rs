use std::f32::consts::PI;

use throng::{
    AlphaMode, Color, Crowd, Filter, Material, Mesh, Sampler, Texture, TextureSlot, UvSet, Wrap, builtin,
    glam::{Affine2, Affine3A, Vec2, Vec3, Vec4},
};

use crate::support::drawing::*;

const RED: Color = Color::linear(1.0, 0.0, 0.0);
const GREEN: Color = Color::linear(0.0, 1.0, 0.0);
const BLUE: Color = Color::linear(0.0, 0.0, 1.0);

/// Red, green, then blue, white.
fn quarters(wrap: Wrap) -> Texture {
    let mut sampler = Sampler::default();
    (sampler.magnify, sampler.wrap) = (Filter::Nearest, [wrap; 2]);
    Texture::new(&image(2, &[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]])).with_sampler(sampler)
}

#[test]
fn base_colour_is_factor_times_vertex_colour_times_srgb_texture() {
    let mut studio = Studio::new([64, 64]);
    let material = unlit(Color::linear(0.5, 1.0, 1.0))
        .texture(TextureSlot::BaseColor, Texture::new(&image(1, &[[255, 255, 128, 255]])));
    let picture = studio.shoot(&prop(square().colors(vec![Color::linear(1.0, 0.25, 1.0); 4]), material));
    assert_color(studio.at(&picture, Vec3::ZERO), Color::linear(0.5, 0.25, 0.2159));
}

#[test]
fn uv_sets_transforms_and_wrapping_place_a_texture() {
    let mut studio = Studio::new([64, 64]);
    let (shifted, far) = (Affine2::from_translation(Vec2::X * 0.5), Affine2::from_translation(Vec2::X));
    let cases = [
        (quarters(Wrap::Repeat), [RED, GREEN]),
        (quarters(Wrap::Repeat).with_uv_set(UvSet::Second), [BLUE, Color::WHITE]),
        (quarters(Wrap::Repeat).with_transform(shifted), [GREEN, RED]),
        (quarters(Wrap::Clamp).with_transform(far), [GREEN, GREEN]),
        (quarters(Wrap::Mirror).with_transform(far), [GREEN, RED]),
    ];
    for (texture, [top_left, top_right]) in cases {
        let mesh = square().uvs(UvSet::Second, CORNERS.map(|uv| Vec2::new(uv.x, 1.0 - uv.y)).into());
        let picture = studio.shoot(&prop(mesh, unlit(Color::WHITE).texture(TextureSlot::BaseColor, texture)));
        assert_color(studio.at(&picture, Vec3::new(-0.5, 0.5, 0.0)), top_left);
        assert_color(studio.at(&picture, Vec3::new(0.5, 0.5, 0.0)), top_right);
    }
}

#[test]
fn mipmaps_average_in_linear_light() {
    let checks: Vec<_> =
        (0..256 * 256).map(|index| if (index + index / 256) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }).collect();
    let mut studio = Studio::new([32, 32]);
    let picture = studio.shoot(&prop(
        square(),
        unlit(Color::WHITE).texture(TextureSlot::BaseColor, Texture::new(&image(256, &checks))),
    ));
    assert_color(studio.at(&picture, Vec3::ZERO), Color::linear(0.5, 0.5, 0.5));
}

/// The squares are six pixels wide, so they are rasterised in compute and share quads of pixels.
#[test]
fn small_neighbours_each_take_the_mipmap_that_suits_their_own_texture() {
    let stripes: Vec<_> = (0..256).map(|index| if index % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }).collect();
    // Anisotropic filtering would blur the stripes at any level.
    let mut sampler = Sampler::default();
    sampler.mipmap = Some(Filter::Nearest);
    let [upright, level] = [256, 1].map(|width| Texture::new(&image(width, &stripes)).with_sampler(sampler));
    let textures = [upright, quarters(Wrap::Clamp), level];
    let (mut studio, mut crowd) = (Studio::new([64, 64]), Crowd::new());
    let pixel = 2.0 * 3.0 / studio.stage.camera([64, 64]).clip_from_view().y_axis.y.abs() / 64.0;
    for (index, texture) in textures.into_iter().enumerate() {
        let look = prop(square(), unlit(Color::WHITE).texture(TextureSlot::BaseColor, texture));
        let place = Affine3A::from_translation(Vec3::X * (index as f32 - 1.0) * 6.0 * pixel);
        crowd.spawn(&look, place * Affine3A::from_scale(Vec3::splat(3.0 * pixel))).unwrap();
    }
    // Only a crowd with many triangles turns that rasteriser on. These are behind the camera.
    for seed in 0..4 {
        crowd.spawn(&builtin::look(seed), Affine3A::from_translation(Vec3::Z * 10.0)).unwrap();
    }
    studio.set(|settings| settings.impostors = false);
    let picture = studio.render(&crowd);
    for x in -9..9 {
        let expected = match x {
            -3..0 => RED,
            0..3 => GREEN,
            _ => Color::linear(0.5, 0.5, 0.5),
        };
        assert_color(studio.at(&picture, Vec3::new(x as f32 + 0.5, 1.5, 0.0) * pixel), expected);
    }
}

/// The glTF specification's formulas, for a light and an eye both along +Z. The sun's colour has the π in it.
fn head_on(albedo: f32, metallic: f32, roughness: f32, facing: f32) -> f32 {
    let alpha = roughness * roughness;
    let distribution = alpha * alpha / (PI * (facing * facing * (alpha * alpha - 1.0) + 1.0).powi(2));
    let visibility = 1.0 / (facing + (alpha * alpha + (1.0 - alpha * alpha) * facing * facing).sqrt()).powi(2);
    let (specular, fresnel) = (distribution * visibility, 0.04);
    let dielectric = (1.0 - fresnel) * albedo / PI + fresnel * specular;
    PI * facing * ((1.0 - metallic) * dielectric + metallic * albedo * specular)
}

#[test]
fn lighting_follows_the_gltf_formulas_with_each_map_and_factor() {
    let mut studio = Studio::new([65, 65]);
    let grey = || Material::builder("grey").base_color(Color::linear(0.4, 0.4, 0.4));
    let map = |texel| Texture::new(&image(1, &[texel]));
    let mut centre = |material| {
        let picture = studio.shoot(&prop(square(), material));
        studio.at(&picture, Vec3::ZERO)
    };
    let shade = |value: f32| Color::linear(value, value, value);
    assert_color(centre(grey()), shade(head_on(0.4, 0.0, 1.0, 1.0)));
    assert_color(centre(grey().metallic(1.0).roughness(0.7)), shade(head_on(0.4, 1.0, 0.7, 1.0)));
    // Roughness is green and metalness blue, both linear.
    let mapped = grey().metallic(0.5).texture(TextureSlot::MetallicRoughness, map([0, 153, 204, 255]));
    assert_color(centre(mapped), shade(head_on(0.4, 0.4, 0.6, 1.0)));
    let glowing = grey().emissive(shade(0.5)).texture(TextureSlot::Emissive, map([128, 128, 128, 255]));
    assert_color(centre(glowing), shade(head_on(0.4, 0.0, 1.0, 1.0) + 0.5 * 0.2159));
    // (0.6, 0, 0.8), and then with its slope halved.
    let tilted = || grey().texture(TextureSlot::Normal, map([204, 128, 230, 255]));
    assert_color(centre(tilted()), shade(head_on(0.4, 0.0, 1.0, 0.8)));
    assert_color(centre(tilted().normal_scale(0.5)), shade(head_on(0.4, 0.0, 1.0, 0.8 / 0.3f32.hypot(0.8))));
}

#[test]
fn occlusion_dims_the_sky_light_by_its_strength() {
    let mut studio = Studio::new([33, 33]);
    let light = &mut studio.stage.lighting;
    (light.sun_color, light.sky_color, light.ground_color) = (Color::BLACK, Color::WHITE, Color::WHITE);
    let occluded =
        Material::builder("").texture(TextureSlot::Occlusion, Texture::new(&image(1, &[[0, 255, 255, 255]])));
    let [open, half] =
        [0.0, 0.5].map(|strength| studio.shoot(&prop(square(), occluded.clone().occlusion_strength(strength))));
    let linear = |picture| Color::hex(studio.at(picture, Vec3::ZERO)[0].into()).to_linear()[2];
    assert!(linear(&open) > 0.9 && (linear(&half) / linear(&open) - 0.5).abs() < 0.01);
}

#[test]
fn a_normal_map_tilts_the_same_way_with_given_made_and_missing_tangents_and_in_a_mirror() {
    let mut studio = Studio::new([33, 33]);
    // Green is up the image, so this faces up and to the right.
    let bumpy = Material::builder("").texture(TextureSlot::Normal, Texture::new(&image(1, &[[200, 200, 205, 255]])));
    let mut replaced = prop(square(), Material::builder(""));
    replaced.set_all_materials(Some(&bumpy.clone().build().unwrap()));
    let looks = [
        prop(square().tangents(vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4]), bumpy.clone()),
        prop(square(), bumpy),
        replaced,
    ];
    for (look, mirror) in looks.iter().flat_map(|look| [(look, 1.0), (look, -1.0)]) {
        let mut crowd = Crowd::new();
        crowd.spawn(look, Affine3A::from_scale(Vec3::new(mirror, 1.0, 1.0))).unwrap();
        let mut lit_from = |x: f32, y: f32| {
            studio.stage.lighting.sun_direction = -Vec3::new(x * mirror, y, 1.0);
            let picture = studio.render(&crowd);
            studio.at(&picture, Vec3::ZERO)[0]
        };
        assert!(lit_from(1.0, 1.0) > 240 && lit_from(-1.0, 1.0) < 180 && lit_from(1.0, -1.0) < 180);
    }
}

#[test]
fn a_mesh_without_normals_is_shaded_flat() {
    let mut studio = Studio::new([64, 64]);
    let ridge = [[-1.0, -1.0, 0.0], [0.0, -1.0, 0.75], [0.0, 1.0, 0.75], [1.0, -1.0, 0.0]].map(Vec3::from);
    studio.stage.lighting.sun_direction = -Vec3::new(0.6, 0.0, 0.8);
    let picture =
        studio.shoot(&prop(Mesh::builder(ridge.into()).indices(vec![0, 1, 2, 1, 3, 2]), Material::builder("")));
    let [left, right] = [-1.0, 1.0]
        .map(|side| [0.1, 0.5].map(|x: f32| studio.at(&picture, Vec3::new(side * x, -0.6, 0.75 * (1.0 - x)))[0]));
    assert!(
        right.iter().all(|&value| value > 245) && left[0].abs_diff(left[1]) <= 2 && left[0] < 150,
        "{left:?} {right:?}"
    );
}

#[test]
fn a_cutout_has_holes_below_its_cutoff_and_opaque_ignores_alpha() {
    let mut studio = Studio::new([32, 32]);
    for (mode, shown) in
        [(AlphaMode::Opaque, RED), (AlphaMode::Cutout(0.3), RED), (AlphaMode::Cutout(0.5), Color::BLACK)]
    {
        let picture = studio.shoot(&prop(square(), unlit(RED.with_alpha(0.4)).alpha_mode(mode)));
        assert_color(studio.at(&picture, Vec3::ZERO), shown);
    }
}

#[test]
fn blended_parts_go_from_far_to_near_in_whatever_order_they_were_spawned() {
    for required_features_only in [false, true] {
        let mut studio = Studio::with([32, 32], 1, required_features_only);
        let looks =
            [RED, GREEN, BLUE].map(|color| prop(square(), unlit(color.with_alpha(0.5)).alpha_mode(AlphaMode::Blended)));
        // 37 is no power of two, and 11 steps through it in a jumbled order.
        let mut crowd = Crowd::new();
        for depth in (0..37).map(|n| n * 11 % 37) {
            crowd.spawn(&looks[depth % 3], Affine3A::from_translation(Vec3::NEG_Z * depth as f32 * 0.1)).unwrap();
        }
        let picture = studio.render(&crowd);
        assert_color(studio.at(&picture, Vec3::ZERO), Color::linear(4.0 / 7.0, 2.0 / 7.0, 1.0 / 7.0));
    }
}

#[test]
fn back_faces_show_only_when_double_sided_whatever_is_mirrored() {
    let mut studio = Studio::new([32, 32]);
    for mode in [AlphaMode::Opaque, AlphaMode::Blended] {
        for (double_sided, faces_away, mirrored) in (0..8).map(|bits| (bits & 1 != 0, bits & 2 != 0, bits & 4 != 0)) {
            let mut crowd = Crowd::new();
            let place = Affine3A::from_rotation_y(if faces_away { PI } else { 0.0 })
                * Affine3A::from_scale(Vec3::new(if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0));
            crowd
                .spawn(&prop(square(), Material::builder("").alpha_mode(mode).double_sided(double_sided)), place)
                .unwrap();
            let picture = studio.render(&crowd);
            // A face that shows is also lit, so its normal points at the sun.
            assert_eq!(
                studio.at(&picture, Vec3::ZERO)[0] > 240,
                double_sided || !faces_away,
                "{mode:?} {double_sided} {faces_away} {mirrored}"
            );
        }
    }
}

#[test]
fn multisampling_softens_edges_and_tone_mapping_keeps_highlights_apart() {
    let mut crowd = Crowd::new();
    crowd.spawn(&prop(square(), unlit(Color::linear(1.5, 3.0, 0.0))), Affine3A::from_rotation_z(0.3)).unwrap();
    let shades = |samples| {
        Studio::with([64, 64], samples, false)
            .render(&crowd)
            .pixels()
            .iter()
            .map(|pixel| pixel[0])
            .collect::<std::collections::HashSet<_>>()
            .len()
    };
    assert_eq!((shades(1), shades(4)), (2, 5));
    let mut studio = Studio::new([32, 32]);
    studio.stage.lighting.tone_mapping = true;
    let picture = studio.render(&crowd);
    let [red, green, _] = studio.at(&picture, Vec3::ZERO);
    assert!(red + 20 < green && green < 255, "{red} {green}");
}
