//! Things that the person carries, in their own colours.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3, vec2, vec3};

use super::{figure::Figure, head::skull};
use crate::builtin::{
    armature::{Side, frame, turn},
    curve::{cycle, steps},
    primitives::{ellipsoid, hoop, lathe, ring, rod, rounded_box},
    shape::{Shape, Vertex, rgb},
};

pub const BRASS: u32 = 0xd9a845;
const IRON: u32 = 0x2f3338;
pub const WOOD: u32 = 0x8a5a33;

fn held(figure: &Figure, shape: Shape) -> Shape {
    held_in(Side::Right, figure, shape)
}

/// Places a shape that is upright, and gripped at the origin along Z, when the arm hangs down.
pub fn held_in(side: Side, figure: &Figure, shape: Shape) -> Shape {
    let axes = frame(side.point(figure.arm_direction(2.0)), Vec3::Z) * frame(Vec3::NEG_Y, Vec3::Z).inverse();
    let grip = side.point(figure.arm[2]) + axes * side.point(vec3(-0.026, -0.112, 0.0));
    shape.placed(Affine3A::from_rotation_translation(axes, grip))
}

/// A handle that arches through the origin.
fn handle(half_width: f32, height: f32, radius: f32) -> Shape {
    rod(
        steps(6).map(|t| vec3(0.0, height * ((t * PI).sin().max(0.0).sqrt() - 1.0), half_width * (t * PI).cos())),
        radius,
        5,
    )
}

pub fn briefcase(figure: &Figure) -> Shape {
    let case = rounded_box(vec3(0.042, 0.135, 0.19), 0.25, 16).tinted(rgb(0x7a4526));
    let seam = rounded_box(vec3(0.006, 0.138, 0.193), 0.25, 12).tinted(rgb(0x3d2213));
    let clasps = [-0.11, 0.11].map(|z| rounded_box(vec3(0.02, 0.008, 0.016), 0.4, 8).moved(vec3(0.0, 0.134, z)));
    let body = case.and(seam).and(Shape::from_iter(clasps).tinted(rgb(BRASS))).moved(Vec3::NEG_Y * 0.185);
    held(figure, body.and(handle(0.065, 0.055, 0.009).tinted(rgb(0x3d2213))))
}

pub fn lantern(figure: &Figure) -> Shape {
    let roof = lathe(
        &[(0.0, -0.125, 1.0), (0.072, -0.125, 1.0), (0.07, -0.115, 1.0), (0.028, -0.08, 1.0), (0.0, -0.07, 1.0)],
        12,
    );
    let base = lathe(
        &[(0.0, -0.28, 1.0), (0.066, -0.28, 1.0), (0.066, -0.262, 1.0), (0.05, -0.248, 1.0), (0.0, -0.248, 1.0)],
        12,
    );
    let glass = lathe(&[(0.044, -0.25, 0.7), (0.058, -0.21, 1.0), (0.058, -0.17, 1.0), (0.046, -0.123, 0.7)], 12);
    let bars = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
        .map(|(x, z)| rod([-0.26, -0.12].map(|y| vec3(0.044 * x, y, 0.044 * z)), 0.005, 4));
    let metal = roof.and(base).and(Shape::from_iter(bars)).and(handle(0.06, 0.115, 0.005));
    held(figure, metal.tinted(rgb(IRON)).and(glass.tinted(rgb(0xffd76a))))
}

pub fn umbrella(figure: &Figure) -> Shape {
    let furled = [
        (0.0, -0.57, 0.8),
        (0.012, -0.56, 0.8),
        (0.03, -0.34, 1.0),
        (0.032, -0.27, 0.7),
        (0.046, -0.16, 1.0),
        (0.0, -0.18, 0.4),
    ];
    let canopy = lathe(&furled, 12).map(|vertex| {
        let pleat = cycle(vertex.position.x.atan2(vertex.position.z) * 3.0 / PI);
        vertex.moved(vertex.position.with_y(0.0) * 0.18 * pleat).shaded(0.85 + 0.15 * pleat)
    });
    let shaft = rod([-0.62, -0.1].map(|y| Vec3::Y * y), 0.005, 5).tinted(rgb(IRON));
    let crook = steps(6).map(|t| vec3(0.0, 0.045 * ((t * PI).sin() - 1.0), 0.045 * ((t * PI).cos() - 1.0)));
    let crook = rod([Vec3::NEG_Y * 0.12].into_iter().chain(crook), 0.01, 6).tinted(rgb(WOOD));
    held(figure, canopy.tinted(rgb(0xc8323c)).and(shaft).and(crook).moved(Vec3::Z * 0.045))
}

pub fn flag(figure: &Figure) -> Shape {
    let pole = rod([-0.08, 0.62].map(|y| Vec3::Y * y), 0.007, 6).tinted(rgb(WOOD));
    let knob = ellipsoid(Vec3::splat(0.015), 8).moved(Vec3::Y * 0.63).tinted(rgb(BRASS));
    let pennant = Shape::loft(steps(8).map(|t| {
        let centre = Vertex::at(vec3(0.02 * (t * 7.0).sin(), 0.5, 0.3 * t));
        let color = rgb(if (0.2..0.45).contains(&t) { 0xfff4dc } else { 0xe8452c });
        ring(centre.tinted(color), Vec3::X * 0.003 * (1.0 - t), Vec3::Y * 0.105 * (1.0 - t), 4)
    }));
    held(figure, pole.and(knob).and(pennant).placed(Affine3A::from_quat(turn(vec3(48.0, 0.0, 12.0)))))
}

/// Tied to the belt, so that it stays overhead whatever the arms do.
pub fn balloon(figure: &Figure) -> Shape {
    let profile = [
        (0.0, -0.012, 0.6),
        (0.014, -0.014, 0.6),
        (0.007, 0.0, 0.7),
        (0.06, 0.04, 0.9),
        (0.115, 0.11, 1.0),
        (0.14, 0.19, 1.0),
        (0.13, 0.255, 1.0),
        (0.095, 0.305, 1.0),
        (0.05, 0.332, 1.0),
        (0.0, 0.34, 1.0),
    ];
    let (knot, neck) = (figure.trunk_vertex(2.8, 150.0, 0.0).position, vec3(0.24, 1.86, -0.36));
    let string = steps(6).map(|t| knot.lerp(neck, 1.0 - (1.0 - t).powi(2)).with_y(knot.y + (neck.y - knot.y) * t));
    lathe(&profile, 14).moved(neck).tinted(rgb(0xf0344a)).and(rod(string, 0.0025, 3).tinted(rgb(0xf2eee6)))
}

pub fn backpack(figure: &Figure) -> Shape {
    let bag = rounded_box(vec3(0.135, 0.17, 0.075), 0.55, 14).moved(vec3(0.0, 1.19, -0.175)).tinted(rgb(0xe08a2b));
    let pocket = rounded_box(vec3(0.095, 0.065, 0.03), 0.5, 10).moved(vec3(0.0, 1.13, -0.25)).tinted(rgb(0xb8641c));
    let lid = rounded_box(vec3(0.13, 0.05, 0.08), 0.6, 12).moved(vec3(0.0, 1.32, -0.18)).tinted(rgb(0x6b4428));
    let over_shoulder = [
        (8.0, 145.0),
        (8.8, 115.0),
        (8.8, 65.0),
        (8.0, 42.0),
        (7.0, 36.0),
        (6.0, 42.0),
        (5.2, 62.0),
        (4.8, 95.0),
        (4.6, 145.0),
    ];
    let strap = over_shoulder.map(|(level, degrees)| figure.trunk_vertex(level, degrees, 0.014).position);
    bag.and(pocket).and(lid).and(rod(strap, 0.016, 5).tinted(rgb(0x6b4428)).symmetric())
}

pub fn glasses(figure: &Figure) -> Shape {
    let (centre, facing) = (skull(22.0, -1.0, 0.017), Quat::from_rotation_y(0.25));
    let across = facing * Vec3::X * 0.037;
    let rim = hoop(&ring(Vertex::at(centre), across, Vec3::Y * 0.034, 14), facing * Vec3::Z, vec2(0.003, 0.003), 4);
    let bridge = rod([centre - across + Vec3::Y * 0.004, (centre - across).with_x(0.0) + Vec3::Y * 0.008], 0.003, 4);
    let temple = rod([centre + across, skull(62.0, 3.0, 0.008), skull(92.0, 5.0, 0.003)], 0.003, 4);
    rim.and(bridge).and(temple).symmetric().tinted(rgb(0x2a2024)).placed(figure.head_space())
}
