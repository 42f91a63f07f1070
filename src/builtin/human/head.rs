//! The head, made about its own centre. Places on it are degrees round to the left and up from straight ahead.

use glam::{Affine3A, Vec3, vec3};

use super::figure::{CHEST, Figure, HEAD, NECK, level};
use crate::builtin::{
    armature::turn,
    curve::{bump, mix, ramp, steps},
    primitives::{ellipsoid, lathe, ring},
    shape::{Shape, Vertex, Weights},
};

/// The point that is `lift` above the skin.
pub fn skull(around: f32, up: f32, lift: f32) -> Vec3 {
    let (sin, cos) = around.to_radians().sin_cos();
    let height = up.to_radians().sin();
    let girth = if up.abs() < 89.9 { up.to_radians().cos() } else { 0.0 };
    let jaw = height.min(0.0).powi(2);
    let fullness = girth.powf(mix(0.9, 0.72, jaw));
    let skin = vec3(
        0.127 * sin * fullness * (1.0 - 0.12 * jaw),
        0.149 * height,
        0.133 * cos * fullness * (1.0 - 0.18 * jaw) + 0.024 * jaw,
    );
    skin + vec3(sin * girth, height, cos * girth) * lift
}

/// The skin of the head and neck, in model space.
pub fn head(figure: &Figure) -> Shape {
    const SIDES: usize = 28;
    const BLUSH: Vec3 = vec3(1.0, 0.72, 0.7);
    let cranium = Shape::loft(steps(16).map(|t| {
        let up = mix(-90.0, 90.0, t);
        let vertex = |around: f32| {
            let cheek = bump(40.0, 26.0, around.abs()) * bump(-22.0, 20.0, up);
            Vertex::at(skull(around, up, 0.0))
                .tinted(Vec3::ONE.lerp(BLUSH, cheek))
                .shaded(1.0 - 0.25 * ramp(-55.0, -85.0, up))
        };
        steps(SIDES).take(SIDES).map(|t| vertex(mix(-180.0, 180.0, t))).collect()
    }));
    let nose =
        ellipsoid(vec3(0.02, 0.017, 0.021), 10).tinted(Vec3::ONE.lerp(BLUSH, 0.55)).moved(skull(0.0, -16.0, 0.001));
    let features = cranium.and(nose).and(ear().symmetric());
    features.placed(figure.head_space()).bound(Weights::of(HEAD)).and(neck(figure))
}

fn ear() -> Shape {
    let dish = lathe(
        &[(0.0, -0.016, 1.0), (0.024, -0.006, 1.0), (0.025, 0.005, 1.0), (0.017, 0.009, 0.95), (0.0, 0.0, 0.55)],
        10,
    );
    let facing = turn(vec3(0.0, -26.0, -90.0));
    dish.placed(Affine3A::from_scale_rotation_translation(vec3(1.25, 1.0, 0.95), facing, skull(92.0, -10.0, 0.005)))
}

fn neck(figure: &Figure) -> Shape {
    let [collar, width, ..] = figure.trunk[level::COLLAR as usize];
    let rings =
        [(-0.025, 1.05, CHEST, 0.9), (0.012, 0.8, NECK, 0.9), (0.05, 0.78, HEAD, 0.65), (0.11, 0.85, HEAD, 0.6)];
    Shape::loft(rings.map(|(rise, girth, slot, brightness)| {
        let weights = Weights::of(if rise < 0.02 { CHEST } else { NECK }).toward(slot, 0.5 + 4.0 * rise);
        let centre = Vertex::at(vec3(0.0, collar + rise, -0.003)).bound(weights).shaded(brightness);
        ring(centre, Vec3::Z * width * girth * 0.92, Vec3::X * width * girth, 10)
    }))
}
