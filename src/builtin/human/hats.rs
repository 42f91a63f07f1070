//! Hats, made about the centre of the head. Each is closed underneath, so it also sits on a bald head.

use glam::{Affine3A, Vec3, vec3};

use crate::builtin::{
    armature::turn,
    curve::{bump, mix, ramp, steps},
    primitives::{ellipsoid, lathe},
    shape::{Shape, Vertex},
};

const SIDES: usize = 24;

/// Takes a round hat whose opening is at the origin, and tips it back onto the head.
pub fn worn(hat: Shape) -> Shape {
    let tilt = turn(Vec3::X * -13.0);
    hat.placed(Affine3A::from_scale_rotation_translation(vec3(1.0, 1.0, 1.05), tilt, tilt * Vec3::Y * 0.055))
}

pub fn cap() -> Shape {
    let profile = [
        (0.1, 0.0, 0.4),
        (0.146, -0.006, 0.7),
        (0.149, 0.004, 0.9),
        (0.143, 0.045, 1.0),
        (0.12, 0.088, 1.0),
        (0.072, 0.12, 1.0),
        (0.0, 0.132, 1.0),
    ];
    let peak = Shape::sheet(
        [(0.0, -0.004, 0.4), (0.95, -0.004, 0.45), (1.0, 0.001, 0.6), (0.95, 0.006, 0.6), (0.0, 0.01, 0.6)].map(
            |(reach, height, brightness)| {
                let vertex = |t: f32| {
                    let (sin, cos) = mix(-68.0, 68.0, t).to_radians().sin_cos();
                    let length = 0.1 * reach * (1.0 - (2.0 * t - 1.0).powi(2)).max(0.0).sqrt();
                    let droop = length * (0.05 + 0.4 * sin * sin);
                    Vertex::at(vec3(0.142 * sin, height - droop, 0.142 * cos + length)).shaded(brightness)
                };
                steps(12).map(vertex).collect()
            },
        ),
    );
    let button = ellipsoid(vec3(0.014, 0.008, 0.014), 6).shaded(0.6).moved(Vec3::Y * 0.133);
    worn(lathe(&profile, SIDES).and(peak).and(button))
}

pub fn beanie() -> Shape {
    let profile = [
        (0.1, -0.004, 0.4),
        (0.148, -0.014, 0.6),
        (0.157, 0.0, 0.75),
        (0.155, 0.03, 0.75),
        (0.144, 0.038, 0.55),
        (0.144, 0.038, 0.85),
        (0.128, 0.082, 1.0),
        (0.09, 0.122, 1.0),
        (0.045, 0.142, 1.0),
        (0.0, 0.146, 0.8),
    ];
    worn(lathe(&profile, SIDES).and(ellipsoid(Vec3::splat(0.038), 10).shaded(0.8).moved(Vec3::Y * 0.172)))
}

pub fn fedora() -> Shape {
    let crown = [(0.136, 0.075, 1.0), (0.118, 0.128, 1.0), (0.085, 0.146, 1.0), (0.0, 0.13, 0.7)];
    worn(brimmed(0.215, &crown).map(|vertex| {
        let Vec3 { x, y, z } = vertex.position;
        let curl = 0.028 * ramp(0.15, 0.23, x.hypot(z)) * (1.0 - 1.4 * bump(0.22, 0.2, z));
        vertex.moved(vec3(-0.14 * x * ramp(0.08, 0.14, y) * ramp(-0.05, 0.1, z), curl, 0.0))
    }))
}

pub fn sun_hat() -> Shape {
    let crown = [(0.135, 0.07, 1.0), (0.108, 0.108, 1.0), (0.06, 0.128, 1.0), (0.0, 0.133, 1.0)];
    worn(brimmed(0.27, &crown).map(|vertex| {
        let Vec3 { x, z, .. } = vertex.position;
        vertex.moved(Vec3::NEG_Y * ramp(0.15, 0.3, x.hypot(z)) * (0.02 + 0.35 * x * x))
    }))
}

pub fn top_hat() -> Shape {
    let crown = [(0.141, 0.11, 1.0), (0.152, 0.215, 1.0), (0.144, 0.226, 1.0), (0.0, 0.228, 0.9)];
    worn(brimmed(0.205, &crown).map(|vertex| {
        let Vec3 { x, z, .. } = vertex.position;
        vertex.moved(Vec3::Y * ramp(0.15, 0.21, x.hypot(z)) * 0.6 * x * x)
    }))
}

/// A brim and a dark band, under `crown`.
fn brimmed(brim: f32, crown: &[(f32, f32, f32)]) -> Shape {
    let base = [
        (0.1, -0.004, 0.4),
        (0.15, -0.005, 0.6),
        (brim - 0.005, -0.005, 0.8),
        (brim, 0.0, 0.9),
        (brim - 0.005, 0.005, 1.0),
        (0.149, 0.007, 0.9),
        (0.149, 0.007, 0.2),
        (0.145, 0.04, 0.2),
        (0.145, 0.04, 1.0),
    ];
    lathe(&[&base, crown].concat(), SIDES)
}
