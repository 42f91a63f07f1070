//! The fox's surfaces. They are smooth and evenly divided, so that fur grows well on them.

use glam::{Affine3A, Vec3, Vec4, vec3};

use super::bones::*;
use crate::builtin::{
    armature::turn,
    curve::{bump, ramp, spline, steps},
    primitives::{ellipsoid, ring, rounded_box},
    shape::{Shape, Vertex, Weights, rgb},
};

const RED: u32 = 0xe0752a;
const CREAM: u32 = 0xfbf1e2;
const DARK: u32 = 0x3a2620;

pub fn body() -> Shape {
    trunk().and(head()).and(tail()).and(Shape::from_iter([foreleg(), hind_leg(), ear()]).symmetric())
}

/// The eyes and nose stand well out of the skin, to show through fur.
pub fn face() -> Shape {
    let glint = ellipsoid(Vec3::splat(0.005), 6).moved(vec3(0.005, 0.01, 0.0245));
    let eye = ellipsoid(vec3(0.021, 0.024, 0.029), 10).tinted(rgb(0x1c110c)).and(glint);
    let eye = eye.placed(Affine3A::from_rotation_translation(turn(vec3(-20.0, 30.0, 0.0)), vec3(0.051, 0.481, 0.313)));
    let nose = ellipsoid(vec3(0.02, 0.016, 0.022), 10).tinted(rgb(0x17110f)).moved(vec3(0.0, 0.428, 0.42));
    eye.symmetric().and(nose)
}

/// A closed surface through sections of height, distance forward, half width and half thickness.
fn sweep(sections: &[[f32; 4]], rings: usize, sides: usize) -> Shape {
    let last = sections.len() - 1;
    let section = |index: usize| Vec4::from(sections[index.min(last)]);
    let catmull_rom = |t: f32| {
        let place = t.clamp(0.0, 1.0) * last as f32;
        let (index, t) = (place as usize, place.fract());
        let [a, b, c, d] = [index.saturating_sub(1), index, index + 1, index + 2].map(section);
        b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
    };
    let centre = |t: f32| vec3(0.0, catmull_rom(t).x, catmull_rom(t).y);
    Shape::loft(steps(rings).map(|t| {
        let (size, heading) = (catmull_rom(t), (centre(t + 0.05) - centre(t - 0.05)).normalize());
        ring(Vertex::at(centre(t)), Vec3::X.cross(heading) * size.w, Vec3::X * size.z, sides)
    }))
}

fn coat(cream: f32, dark: f32) -> Vec3 {
    rgb(RED).lerp(rgb(CREAM), cream).lerp(rgb(DARK), dark)
}

fn trunk() -> Shape {
    let sections = [
        [0.305, -0.235, 0.0, 0.0],
        [0.303, -0.205, 0.058, 0.06],
        [0.3, -0.14, 0.082, 0.083],
        [0.297, -0.05, 0.078, 0.078],
        [0.288, 0.04, 0.086, 0.092],
        [0.295, 0.12, 0.088, 0.098],
        [0.345, 0.18, 0.078, 0.083],
        [0.41, 0.212, 0.064, 0.066],
        [0.47, 0.23, 0.0, 0.0],
    ];
    sweep(&sections, 16, 14).map(|vertex| {
        let Vec3 { x, y, z } = vertex.position;
        let bib = ramp(0.16, 0.21, z - 0.45 * (y - 0.28).max(0.0)) * ramp(0.075, 0.04, x.abs());
        let weights = Weights::of(HIPS)
            .toward(SPINE, ramp(-0.14, 0.0, z))
            .toward(CHEST, ramp(-0.02, 0.11, z))
            .toward(NECK, ramp(0.42, 0.56, y + z))
            .toward(HEAD, ramp(0.56, 0.67, y + z));
        vertex.tinted(coat(bib.max(ramp(0.25, 0.215, y)), 0.0)).bound(weights)
    })
}

fn head() -> Shape {
    let sections = [
        [0.45, 0.148, 0.0, 0.0],
        [0.45, 0.172, 0.062, 0.058],
        [0.45, 0.225, 0.096, 0.086],
        [0.448, 0.28, 0.088, 0.078],
        [0.43, 0.322, 0.052, 0.048],
        [0.42, 0.365, 0.032, 0.03],
        [0.418, 0.402, 0.022, 0.021],
        [0.418, 0.416, 0.0, 0.0],
    ];
    sweep(&sections, 12, 16).bound(Weights::of(HEAD)).map(|vertex| {
        let Vec3 { x, y, z } = vertex.position;
        let cheek = 0.28 * x * bump(0.425, 0.05, y) * bump(0.235, 0.08, z);
        let mask = spline(&[(0.17, 0.38), (0.26, 0.44), (0.36, 0.418)], z);
        vertex.moved(Vec3::X * cheek).tinted(coat(ramp(0.012, -0.012, y - mask), 0.0))
    })
}

fn tail() -> Shape {
    let sections = [
        [0.33, -0.18, 0.0, 0.0],
        [0.33, -0.23, 0.03, 0.03],
        [0.322, -0.31, 0.052, 0.054],
        [0.33, -0.4, 0.068, 0.07],
        [0.362, -0.485, 0.058, 0.06],
        [0.408, -0.545, 0.032, 0.033],
        [0.45, -0.585, 0.0, 0.0],
    ];
    sweep(&sections, 12, 10).map(|vertex| {
        let Vec3 { y, z, .. } = vertex.position;
        let weights = Weights::of(HIPS)
            .toward(TAIL, ramp(-0.18, -0.26, z))
            .toward(TAIL + 1, ramp(-0.26, -0.4, z))
            .toward(TAIL + 2, ramp(-0.38, -0.52, z));
        vertex.tinted(coat(ramp(0.65, 0.69, 0.5 * y - z), 0.0)).bound(weights)
    })
}

fn foreleg() -> Shape {
    let sections = [
        [0.35, 0.12, 0.0, 0.0],
        [0.29, 0.118, 0.036, 0.052],
        [0.22, 0.102, 0.033, 0.04],
        [0.16, 0.094, 0.026, 0.029],
        [0.1, 0.106, 0.022, 0.023],
        [0.045, 0.123, 0.022, 0.023],
        [0.012, 0.13, 0.0, 0.0],
    ];
    leg(&sections, FORELEG_AT, CHEST, FORELEG)
}

fn hind_leg() -> Shape {
    let sections = [
        [0.355, -0.15, 0.0, 0.0],
        [0.29, -0.148, 0.041, 0.068],
        [0.22, -0.133, 0.038, 0.058],
        [0.16, -0.138, 0.028, 0.037],
        [0.105, -0.168, 0.022, 0.025],
        [0.045, -0.175, 0.022, 0.023],
        [0.012, -0.172, 0.0, 0.0],
    ];
    leg(&sections, HIND_LEG_AT, HIPS, HIND_LEG)
}

fn leg(sections: &[[f32; 4]], [top, knee, ankle]: [Vec3; 3], parent: usize, slot: usize) -> Shape {
    let limb = sweep(sections, 9, 8).map(|vertex| {
        let y = vertex.position.y;
        let weights = Weights::of(parent)
            .toward(slot, ramp(0.35, 0.23, y))
            .toward(slot + 1, ramp(0.04, -0.04, y - knee.y))
            .toward(slot + 2, ramp(0.08, 0.02, y));
        let across = spline(&[(knee.y, ankle.x), (top.y, top.x), (0.36, 0.035)], y);
        vertex.moved(Vec3::X * across).tinted(coat(0.0, ramp(0.19, 0.1, y))).bound(weights)
    });
    let paw = rounded_box(vec3(0.026, 0.023, 0.035), 0.8, 10).moved(ankle + vec3(0.0, -0.012, 0.012));
    limb.and(paw.tinted(rgb(DARK)).bound(Weights::of(slot + 2)))
}

fn ear() -> Shape {
    let sections =
        [[-0.025, 0.0, 0.0, 0.0], [0.01, 0.0, 0.04, 0.022], [0.06, 0.0, 0.033, 0.016], [0.125, 0.0, 0.0, 0.0]];
    let ear = sweep(&sections, 6, 8).map(|vertex| {
        let Vec3 { x, y, z } = vertex.position;
        let hollow = ramp(0.0, 0.008, z) * ramp(0.034, 0.01, x.abs());
        let weights = Weights::of(HEAD).toward(EAR, ramp(-0.01, 0.05, y));
        vertex.moved(Vec3::NEG_Z * z * hollow).tinted(coat(hollow, ramp(0.05, 0.1, y))).bound(weights)
    });
    ear.placed(Affine3A::from_rotation_translation(turn(vec3(0.0, 18.0, -20.0)), EAR_AT))
}
