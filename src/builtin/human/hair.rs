//! Hairstyles and beards, made about the centre of the head.

use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec3, vec3};

use super::head::skull;
use crate::builtin::{
    curve::{bump, cycle, mix, ramp, spline, steps},
    primitives::{ellipsoid, lathe, tube},
    shape::{Shape, Vertex},
};

/// The height of the hairline from the forehead to the nape, in degrees. It clears the ears.
const HAIRLINE: [(f32, f32); 8] =
    [(0.0, 38.0), (40.0, 34.0), (60.0, 20.0), (72.0, -8.0), (84.0, 7.0), (100.0, 7.0), (118.0, -26.0), (180.0, -42.0)];
/// Hats clear hair of this thickness.
const THICKNESS: f32 = 0.014;

pub fn short() -> Shape {
    let fringe =
        [(-34.0, -56.0, 18.0), (-30.0, -30.0, 27.0), (-22.0, -2.0, 25.0), (-8.0, 26.0, 25.0), (20.0, 52.0, 19.0)];
    close_cap().and(fringe.into_iter().map(|(root, tip, up)| lock((root, 72.0), (tip, up), 0.03)).collect())
}

pub fn bob() -> Shape {
    let edge = [(0.0, 25.0), (36.0, 23.0), (48.0, 14.0), (60.0, -46.0), (100.0, -52.0), (180.0, -50.0)];
    curtain(&edge, 0.0)
}

pub fn long() -> Shape {
    let edge = [(0.0, 44.0), (12.0, 36.0), (36.0, 24.0), (50.0, 8.0), (62.0, -48.0), (100.0, -62.0), (180.0, -70.0)];
    curtain(&edge, 0.11)
}

pub fn ponytail() -> Shape {
    let path = [
        (-0.025, -0.125, 0.022),
        (-0.03, -0.165, 0.02),
        (-0.05, -0.195, 0.038),
        (-0.1, -0.212, 0.046),
        (-0.16, -0.205, 0.036),
        (-0.215, -0.192, 0.02),
        (-0.255, -0.2, 0.005),
    ];
    let tail = tube(&path.map(|(y, z, radius)| (vec3(0.0, y, z), radius)), 8);
    let tie = ellipsoid(vec3(0.028, 0.028, 0.012), 8).shaded(0.3).moved(vec3(0.0, -0.028, -0.158));
    parted_cap().and(tail.shaded(0.9)).and(tie)
}

pub fn bun() -> Shape {
    let knot = ellipsoid(vec3(0.064, 0.056, 0.062), 12).map(|vertex| vertex.shaded(0.85 + 2.5 * vertex.position.y));
    parted_cap().and(knot.moved(skull(180.0, 58.0, 0.048)))
}

pub fn curly() -> Shape {
    let mass = cap(20, 3, &HAIRLINE, |around, up, t| {
        Vertex::at(skull(around, up, 0.008 + 0.02 * ramp(0.0, 0.4, t))).shaded(0.6)
    });
    // A Fibonacci spiral spreads the curls evenly.
    let places = (0..46).map(|curl| {
        let around = (curl as f32 * 137.508) % 360.0 - 180.0;
        (around, (1.0 - (curl as f32 + 0.5) / 28.0).asin().to_degrees())
    });
    let lowest = [(0.0, 41.0), (40.0, 36.0), (70.0, 16.0), (100.0, 10.0), (120.0, -23.0), (180.0, -39.0)];
    let curls = places.filter(|&(around, up)| up > spline(&lowest, around.abs())).map(|(around, up)| {
        let centre = skull(around, up, 0.012 + 0.014 * ramp(0.0, 60.0, up));
        let dome = lathe(&[(0.04, -0.026, 0.5), (0.044, 0.004, 0.75), (0.027, 0.026, 0.95), (0.0, 0.033, 1.0)], 7);
        dome.placed(Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, centre.normalize()), centre))
    });
    mass.and(curls.collect())
}

/// A crest from the forehead to the nape.
pub fn mohawk() -> Shape {
    let tufts = [(0.0, 48.0), (0.0, 68.0), (0.0, 89.0), (180.0, 68.0), (180.0, 46.0), (180.0, 24.0)];
    Shape::from_iter(tufts.map(|(around, up)| {
        let path = [(-0.01, 0.032), (0.025, 0.027), (0.065, 0.006)];
        tube(&path.map(|(lift, radius)| (skull(around, up, lift) - Vec3::Z * lift * 0.4, radius)), 7)
    }))
}

pub fn full_beard() -> Shape {
    let edge = [(0.0, -46.0), (18.0, -43.0), (32.0, -31.0), (55.0, -24.0), (72.0, -4.0), (84.0, -4.0)];
    let jaw = Shape::sheet([0.0, 0.25, 0.5, 0.75, 0.93, 1.0].map(|t| {
        let vertex = |across: f32| {
            let around = mix(-84.0, 84.0, across);
            let up = mix(-86.0, spline(&edge, around.abs()), t);
            let fullness = ramp(84.0, 70.0, around.abs()) * ramp(1.0, 0.88, t) * ramp(0.0, 0.25, t);
            let lift = fullness * (0.016 + 0.022 * bump(0.0, 70.0, around) * bump(0.5, 0.6, t)) - 0.003;
            Vertex::at(skull(around, up, lift)).shaded(0.85 + 0.1 * cycle(across * 8.0))
        };
        steps(16).map(vertex).collect()
    }));
    jaw.and(moustache())
}

pub fn moustache() -> Shape {
    let path = [(2.0, -24.5, 0.006), (9.0, -25.0, 0.0095), (18.0, -26.5, 0.008), (27.0, -25.5, 0.003)];
    tube(&path.map(|(around, up, radius)| (skull(around, up, 0.004), radius)), 6).shaded(0.9).symmetric()
}

/// Covers the scalp above `edge`. `surface` takes a place and the share of the way from the edge to the crown.
fn cap(sides: usize, rows: usize, edge: &[(f32, f32)], surface: impl Fn(f32, f32, f32) -> Vertex) -> Shape {
    let ring = |vertex: &dyn Fn(f32, f32) -> Vertex| {
        let places = steps(sides).take(sides).map(|t| mix(-180.0, 180.0, t));
        places.map(|around| vertex(around, spline(edge, around.abs()))).collect::<Vec<_>>()
    };
    let root = ring(&|around, up| Vertex::at(skull(around, up.max(-45.0) - 1.0, -0.005)).shaded(0.45));
    let rings = steps(rows).map(|t| ring(&|around, up| surface(around, mix(up, 90.0, t), t)));
    Shape::loft([root].into_iter().chain(rings))
}

/// Light and dark streaks that fade out at the crown.
fn streak(around: f32, up: f32) -> f32 {
    (0.6 * cycle(around / 36.0) + 0.4 * cycle(around / 24.0)) * ramp(90.0, 55.0, up)
}

fn close_cap() -> Shape {
    cap(30, 7, &HAIRLINE, |around, up, t| {
        let lift = mix(0.006, THICKNESS, ramp(0.0, 0.25, t)) + 0.0015 * streak(around, up);
        Vertex::at(skull(around, up, lift)).shaded(mix(0.7, 0.9, ramp(-40.0, 50.0, up)) + 0.08 * streak(around, up))
    })
}

fn parted_cap() -> Shape {
    let sweep = lock((4.0, 56.0), (74.0, 2.0), 0.034).and(lock((0.0, 46.0), (48.0, 22.0), 0.02));
    close_cap().and(sweep.symmetric())
}

/// Hair that hangs straight from the widest part of the head, and `drop` further at the back.
fn curtain(edge: &[(f32, f32)], drop: f32) -> Shape {
    cap(36, 9, edge, |around, up, t| {
        let hang = ramp(18.0, -12.0, up);
        let lift = THICKNESS + 0.017 * hang + 0.003 * streak(around, up) - 0.006 * ramp(0.1, 0.0, t);
        let fall = drop * ramp(70.0, 150.0, around.abs()) * ramp(-5.0, -80.0, up);
        let position = skull(around, up.max(up * 0.55), lift).with_y(skull(around, up, lift).y - fall);
        Vertex::at(position).shaded(mix(0.72, 0.9, ramp(-60.0, 40.0, up)) + 0.1 * streak(around, up))
    })
}

/// A pointed lock that lies on the scalp between two places.
fn lock(root: (f32, f32), tip: (f32, f32), width: f32) -> Shape {
    let spine = |t: f32, lift: f32| skull(mix(root.0, tip.0, t), mix(root.1, tip.1, t), lift);
    Shape::sheet(steps(5).map(|t| {
        let swell = (mix(0.15, 1.0, t) * PI).sin().max(0.0).powf(0.7);
        let crest = spine(t, mix(THICKNESS - 0.004, 0.003, ramp(0.7, 1.0, t)) + 0.013 * swell);
        let outward = crest.normalize();
        let right = (spine(t + 0.01, 0.0) - spine(t, 0.0)).cross(outward).normalize();
        let section =
            [(-1.0, 0.026, 0.55), (-0.7, 0.007, 0.85), (0.0, 0.0, 1.0), (0.7, 0.007, 0.85), (1.0, 0.026, 0.55)];
        let vertex = |(across, sink, brightness): (f32, f32, f32)| {
            Vertex::at(crest + (right * across * width - outward * sink) * swell).shaded(brightness)
        };
        section.map(vertex).to_vec()
    }))
}
