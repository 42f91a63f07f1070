//! The soldier's helmet, shield and weapons. Those that are white take a team's colour.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Affine3A, Vec3, vec3};

use super::{
    figure::Figure,
    hats::worn,
    props::{BRASS, WOOD, held_in},
};
use crate::builtin::{
    armature::Side,
    curve::steps,
    primitives::{ellipsoid, lathe, ring, rod},
    shape::{Shape, Vertex, rgb},
};

pub const STEEL: u32 = 0xcfd3d9;

pub fn helmet() -> Shape {
    let profile = [
        (0.1, -0.02, 0.3),
        (0.156, -0.03, 0.6),
        (0.163, -0.02, 0.8),
        (0.158, 0.012, 0.8),
        (0.15, 0.016, 1.0),
        (0.138, 0.07, 1.0),
        (0.1, 0.125, 1.0),
        (0.045, 0.16, 1.0),
        (0.0, 0.172, 1.0),
    ];
    let guard = ellipsoid(vec3(0.014, 0.06, 0.008), 8).moved(vec3(0.0, -0.05, 0.157));
    worn(lathe(&profile, 20).and(guard).tinted(rgb(STEEL)))
}

pub fn crest() -> Shape {
    worn(Shape::loft(steps(10).map(|t| {
        let (outward, size) =
            (vec3(0.0, (0.75 + 2.1 * t).sin(), (0.75 + 2.1 * t).cos()), (t * PI).sin().max(0.0).sqrt());
        ring(Vertex::at(outward * 0.195), outward * 0.06 * size, Vec3::X * 0.024 * size, 6)
    })))
}

/// Along Z, from and to these, with a point.
fn blade(start: f32, end: f32, half_width: f32) -> Shape {
    let widths = [(0.0, 0.0), (0.02, 0.9), (0.4, 1.0), (0.85, 0.8), (1.0, 0.0)];
    let rings = widths.map(|(along, width)| {
        ring(
            Vertex::at(Vec3::Z * (start + (end - start) * along)),
            Vec3::X * 0.009 * width,
            Vec3::Y * half_width * width,
            4,
        )
    });
    Shape::loft(rings).tinted(rgb(STEEL))
}

fn shaft(start: f32, end: f32) -> Shape {
    rod([start, end].map(|z| Vec3::Z * z), 0.016, 6).tinted(rgb(WOOD))
}

pub fn sword(figure: &Figure) -> Shape {
    let guard = rod([-0.085, 0.085].map(|y| vec3(0.0, y, 0.075)), 0.014, 6);
    let pommel = ellipsoid(Vec3::splat(0.026), 8).moved(Vec3::Z * -0.085);
    held_in(
        Side::Right,
        figure,
        blade(0.07, 0.8, 0.036).and(guard.and(pommel).and(shaft(-0.07, 0.07)).tinted(rgb(BRASS))),
    )
}

pub fn spear(figure: &Figure) -> Shape {
    held_in(Side::Right, figure, shaft(-0.6, 1.25).and(blade(1.22, 1.52, 0.04)))
}

pub fn banner(figure: &Figure) -> Shape {
    let cloth = Shape::loft(steps(10).map(|t| {
        let centre = Vertex::at(vec3(0.07 * t * (t * 8.0).sin(), 0.95 * t, 1.72 - 0.1 * t * t));
        let thickness = if t < 1.0 { 0.006 } else { 0.0 };
        ring(
            centre.shaded(if (0.15..0.35).contains(&t) { 0.3 } else { 1.0 }),
            Vec3::Z * 0.3 * (1.0 - 0.55 * t),
            Vec3::X * thickness,
            4,
        )
    }));
    held_in(Side::Right, figure, shaft(-0.6, 2.08).shaded(0.2).and(cloth))
}

/// Its face, and then its rim and boss. They face the way that the forearm points.
pub fn shield(figure: &Figure) -> [Shape; 2] {
    let face = [
        (0.0, 0.0, 0.1),
        (0.29, -0.02, 0.1),
        (0.29, -0.01, 1.0),
        (0.19, 0.035, 1.0),
        (0.19, 0.035, 0.35),
        (0.13, 0.05, 0.35),
        (0.13, 0.05, 1.0),
        (0.0, 0.06, 1.0),
    ];
    let rim = [(0.28, -0.028, 1.0), (0.31, -0.028, 1.0), (0.312, 0.0, 1.0), (0.28, 0.006, 1.0)];
    let metal = lathe(&rim, 18).and(ellipsoid(vec3(0.07, 0.05, 0.07), 10).moved(Vec3::Y * 0.055)).tinted(rgb(STEEL));
    let forward = Affine3A::from_translation(Vec3::Y * -0.075) * Affine3A::from_rotation_x(2.0 * FRAC_PI_2);
    [lathe(&face, 18), metal].map(|shape| held_in(Side::Left, figure, shape.placed(forward)))
}
