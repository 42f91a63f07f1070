//! Light from an image, and what `Offscreen` adds to a crowd: ambient occlusion, far shadows, lamps and terrain.

use std::f32::consts::{PI, TAU};

use throng::{
    Color, Crowd, Environment, Ground, LocalLight, Material, builtin,
    glam::{Affine3A, Vec2, Vec3},
    standalone::{Backdrop, Picture, Stage},
};

use crate::support::{drawing::*, files::write, refusal::assert_refused};

const SIZE: [u32; 2] = [128, 64];

/// As `Environment::new` describes its image.
fn pixels(light: impl Fn(Vec3) -> [f32; 3]) -> Vec<[f32; 3]> {
    let direction = |index: u32| {
        let (around, down) =
            (TAU * (((index % 128) as f32 + 0.5) / 128.0 - 0.5), PI * ((index / 128) as f32 + 0.5) / 64.0);
        Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin())
    };
    (0..128 * 64).map(direction).map(light).collect()
}

fn lit_by(light: impl Fn(Vec3) -> [f32; 3]) -> Studio {
    let mut studio = Studio::new([96, 96]);
    studio.stage.set_environment(&Environment::new(SIZE, &pixels(light)).unwrap());
    studio.aim(Vec3::Z * 30.0, Vec3::ZERO);
    studio.stage.field_of_view = 0.07;
    studio
}

fn linear([red, green, blue]: [u8; 3]) -> Vec3 {
    Vec3::from_slice(&Color::hex(u32::from_be_bytes([0, red, green, blue])).to_linear())
}

#[test]
fn a_white_ball_is_as_bright_as_a_uniform_environment() {
    let mut studio = lit_by(|_| [0.6, 0.5, 0.4]);
    for (metallic, roughness) in [(0.0, 1.0), (1.0, 1.0), (0.0, 0.5), (1.0, 0.1)] {
        let picture = studio.shoot(&prop(ball(), Material::builder("").metallic(metallic).roughness(roughness)));
        for out in [0.0, 0.5, 0.9] {
            let share = linear(studio.at(&picture, Vec3::new(0.6, 0.8, 0.0) * out)) / Vec3::new(0.6, 0.5, 0.4);
            assert!((share - 1.0).abs().max_element() < 0.03, "{share} at {out}, {metallic} and {roughness}");
        }
    }
}

#[test]
fn a_mirror_ball_and_the_sky_show_the_environment_the_right_way_round() {
    let tint = |way: Vec3| way * 0.4 + 0.5;
    let mut studio = lit_by(|way| tint(way).into());
    let picture = studio.shoot(&prop(ball(), Material::builder("").metallic(1.0).roughness(0.0)));
    for [x, y] in [[0.0, 0.0], [0.7, 0.0], [-0.7, 0.0], [0.0, 0.7], [0.0, -0.7], [0.6, 0.6]] {
        let normal = Vec3::new(x, y, (1.0 - x * x - y * y).sqrt());
        let (seen, expected) = (linear(studio.at(&picture, normal)), tint(Vec3::NEG_Z.reflect(normal)));
        assert!(seen.distance(expected) < 0.06, "{seen} for {expected} at {normal}");
    }
    let way = Vec3::new(2.0, 1.0, -1.0).normalize();
    studio.stage.backdrop = Backdrop::Outdoors;
    studio.aim(Vec3::Y, Vec3::Y + way);
    let sky = studio.render(&Crowd::new());
    assert!(linear(studio.at(&sky, Vec3::Y + way)).distance(tint(way)) < 0.03);
}

#[test]
fn the_sun_of_an_hdr_file_is_found_and_a_damaged_file_is_refused() {
    let (folder, to_sun) = (tempfile::tempdir().unwrap(), Vec3::new(-1.0, 2.0, 2.0).normalize());
    // A mantissa of 128 is a half.
    let exponents = pixels(|way| [if way.dot(to_sun) > 0.998 { 138.0 } else { 127.0 }; 3]);
    let mut bytes = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 64 +X 128\n".to_vec();
    bytes.extend(exponents.iter().flat_map(|pixel| [128, 128, 128, pixel[0] as u8]));
    let (way, color) = Environment::load(write(&folder, "sky.hdr", &bytes)).unwrap().sun().unwrap();
    // A radiance of 512 over a cap of 2π × 0.002 steradians, as a white surface gives it back.
    assert!(way.normalize().dot(-to_sun) > 0.999 && (color.to_linear()[0] / 2.048 - 1.0).abs() < 0.2, "{color:?}");
    assert_refused(Environment::load(write(&folder, "cut.hdr", &bytes[..500])), &["cut.hdr"]);
    assert_refused(Environment::new([2, 1], &[[f32::NAN; 3]; 2]), &["environment"]);
}

fn outdoors(eye: Vec3, target: Vec3) -> Studio {
    let mut studio = Studio::new([160, 120]);
    studio.stage = Stage::new(eye, target);
    studio
}

fn brightness(studio: &Studio, picture: &Picture, point: Vec3) -> f32 {
    linear(studio.at(picture, point)).element_sum()
}

#[test]
fn ambient_occlusion_darkens_the_ground_at_a_foot_and_not_in_the_open() {
    let (mut studio, crowd) = (outdoors(Vec3::new(0.0, 1.5, 2.0), Vec3::ZERO), alone(&builtin::look(0)).0);
    studio.stage.shadow_distance = None;
    let [without, with] = [0.0, 1.0].map(|strength| {
        studio.stage.ambient_occlusion = strength;
        studio.render(&crowd)
    });
    let kept = |point| brightness(&studio, &with, point) / brightness(&studio, &without, point);
    let (near, far) = (kept(Vec3::new(0.0, 0.0, 0.03)), kept(Vec3::new(1.1, 0.0, 0.3)));
    assert!(near < 0.85 && far > 0.99, "{near} and {far}");
}

#[test]
fn a_crowd_beyond_the_shadow_map_still_shades_the_ground() {
    let (mut studio, crowd) =
        (outdoors(Vec3::new(0.0, 40.0, 20.0), Vec3::Z * -15.0), walkers(400, |_| builtin::look(0)));
    studio.stage.ambient_occlusion = 0.0;
    let [none, far, mapped] = [None, Some(5.0), Some(150.0)].map(|distance| {
        studio.stage.shadow_distance = distance;
        light(&studio.render(&crowd)).element_sum()
    });
    assert!((0.5..1.6).contains(&((none - far) / (none - mapped))), "{none}, {far} and {mapped}");
}

#[test]
fn terrain_and_scenery_hide_what_is_behind_them_and_a_lamp_lights_them() {
    let mut studio = outdoors(Vec3::new(0.0, 1.0, 12.0), Vec3::Y);
    let red = |picture: &Picture| picture.pixels().iter().filter(|pixel| pixel[0] / 3 > pixel[1]).count();
    let (mut crowd, _) = alone(&prop(square(), unlit(Color::linear(1.0, 0.0, 0.0))));
    assert!(red(&studio.render(&crowd)) > 100);
    let ridge = |at: Vec2| (3.0 - (at.y - 5.0).abs()).max(0.0);
    crowd.set_ground(Some(&Ground::from_fn(Vec2::splat(-20.0), 0.5, [81; 2], ridge).unwrap()));
    assert_eq!(red(&studio.render(&crowd)), 0);

    crowd.set_ground(None);
    let wall = Affine3A::from_translation(Vec3::new(0.0, 1.0, 3.0)) * Affine3A::from_scale(Vec3::splat(1.5));
    studio.stage.scenery.push((prop(square(), Material::builder("").roughness(1.0)), wall));
    let (unlit, spot) = (studio.render(&crowd), Vec3::new(0.0, 1.0, 3.0));
    studio.stage.lamps.push(LocalLight::point(spot + Vec3::Z, Color::linear(0.0, 0.0, 3.0), 5.0));
    let lit = studio.render(&crowd);
    assert!(red(&unlit) == 0 && studio.at(&lit, spot)[2] > studio.at(&unlit, spot)[2] + 10);
}
