//! Garments that go over the shirt and trousers.

use glam::{Vec3, vec2, vec3};

use super::{
    clothes::{Pattern, Row, SLEEVE_EASE, trunk_row},
    figure::{Figure, level},
    limbs::LIMB_SIDES,
};
use crate::builtin::{
    curve::{mix, ramp},
    primitives::{ellipsoid, hoop},
    shape::{Shape, Vertex, rgb},
};

const EASE: f32 = 0.016;
const LONG_SLEEVE: [Row; 12] = [
    (0.08, SLEEVE_EASE + 0.012, 1.0),
    (0.2, SLEEVE_EASE + 0.011, 1.0),
    (0.36, SLEEVE_EASE + 0.011, 1.0),
    (0.72, 0.016, 1.0),
    (0.9, 0.015, 1.0),
    (1.1, 0.014, 1.0),
    (1.3, 0.012, 1.0),
    (1.75, 0.013, 1.0),
    (1.75, 0.013, 0.65),
    (1.9, 0.014, 0.65),
    (1.91, 0.008, 0.5),
    (1.88, -0.006, 0.3),
];
const TURNED_COLLAR: [Row; 4] =
    [(-0.012, 0.026, 0.55), (0.0, 0.026, 0.75), (0.028, 0.002, 0.8), (-0.015, -0.018, 0.35)];

pub fn jacket(figure: &Figure) -> Shape {
    let pattern = Pattern {
        body: &[
            (1.7, -0.01, 0.3),
            (1.5, EASE, 0.65),
            (2.0, EASE, 0.65),
            (2.0, EASE, 1.0),
            (3.0, 0.022, 1.0),
            (4.0, 0.02, 1.0),
            (5.0, EASE, 1.0),
        ],
        ease: EASE,
        collar: &TURNED_COLLAR,
        sleeve: &LONG_SLEEVE,
        opening: Some(|level| mix(11.0, 38.0, ramp(5.0, 10.0, level))),
    };
    pattern.cut(figure)
}

pub fn vest(figure: &Figure) -> Shape {
    let pattern = Pattern {
        body: &[(2.2, -0.01, 0.3), (2.0, 0.014, 0.8), (3.0, 0.017, 1.0), (4.0, 0.014, 1.0), (5.0, 0.012, 1.0)],
        ease: 0.012,
        collar: &[(-0.012, -0.016, 0.4)],
        sleeve: &[],
        opening: Some(|level| 44.0 * ((level - 5.0) / 5.0).clamp(0.0, 1.0)),
    };
    pattern.cut(figure).and(buttons(figure, &[2.7, 3.7, 4.6], 0.0, 0.017))
}

pub fn long_coat(figure: &Figure) -> Shape {
    let waist = [
        (2.7, 0.022, 0.9),
        (2.7, 0.022, 0.45),
        (3.3, 0.022, 0.45),
        (3.3, 0.022, 0.95),
        (4.0, 0.02, 1.0),
        (5.0, EASE, 1.0),
    ];
    let pattern = Pattern {
        body: &[&skirt(-2.2, 0.045)[..], &waist].concat(),
        ease: EASE,
        collar: &TURNED_COLLAR,
        sleeve: &LONG_SLEEVE,
        opening: Some(|level| 40.0 * ((level - 6.0) / 4.0).clamp(0.0, 1.0)),
    };
    pattern.cut(figure).and(buttons(figure, &[4.0, 5.2], 17.0, 0.02).symmetric())
}

pub fn dress(figure: &Figure) -> Shape {
    let waist = [
        (2.9, 0.018, 0.9),
        (2.9, 0.018, 0.4),
        (3.5, 0.016, 0.4),
        (3.5, 0.016, 1.0),
        (4.0, 0.014, 1.0),
        (5.0, 0.012, 1.0),
    ];
    let pattern = Pattern {
        body: &[&skirt(-2.0, 0.085)[..], &waist].concat(),
        ease: 0.012,
        collar: &[(0.002, -0.004, 0.6), (0.0, -0.026, 0.4)],
        sleeve: &[
            (0.08, 0.018, 1.0),
            (0.2, 0.021, 1.0),
            (0.36, 0.026, 1.0),
            (0.6, 0.02, 0.95),
            (0.7, 0.012, 0.6),
            (0.69, -0.008, 0.4),
        ],
        opening: None,
    };
    pattern.cut(figure)
}

const WINTER_HEM: f32 = -1.0;
const WINTER_FLARE: f32 = 0.042;

pub fn winter_coat(figure: &Figure) -> Shape {
    let waist = [(3.0, 0.032, 0.85), (4.0, 0.032, 1.0), (5.0, 0.026, 1.0)];
    let pattern = Pattern {
        body: &[&skirt(WINTER_HEM, WINTER_FLARE)[..], &waist].concat(),
        ease: 0.022,
        collar: &[(-0.01, -0.036, 0.4)],
        sleeve: &LONG_SLEEVE.map(|(place, ease, brightness)| (place, ease + 0.005, brightness)),
        opening: None,
    };
    pattern.cut(figure).and(buttons(figure, &[2.4, 4.0, 5.4, 6.7], 0.0, 0.03))
}

/// Rolls at the collar, cuffs and hem of the winter coat.
pub fn winter_trim(figure: &Figure) -> Shape {
    let collar =
        trunk_row(figure, (level::COLLAR, 0.034, 1.0)).into_iter().map(|vertex| vertex.moved(Vec3::NEG_Y * 0.028));
    let hem = trunk_row(figure, (WINTER_HEM, WINTER_FLARE, 1.0));
    let cuff = hoop(&figure.arm_ring(1.8, 0.018, LIMB_SIDES), figure.arm_direction(2.0), vec2(0.012, 0.026), 6);
    let rolls = half_hoop(&collar.collect::<Vec<_>>(), 0.027, 0.026).and(half_hoop(&hem, 0.015, 0.028)).and(cuff);
    rolls.symmetric().tinted(rgb(0xf6f0e4))
}

/// A roll along a row round the left half of the trunk.
fn half_hoop(row: &[Vertex], thickness: f32, height: f32) -> Shape {
    let section = [(1.0, 0.0), (0.5, 0.87), (-0.5, 0.87), (-1.0, 0.0), (-0.5, -0.87), (0.5, -0.87), (1.0, 0.0)];
    Shape::sheet(section.map(|(out, up)| {
        let offset =
            |vertex: &Vertex| vertex.position.with_y(0.0).normalize() * out * thickness + Vec3::Y * up * height;
        row.iter().map(|vertex| vertex.moved(offset(vertex))).collect()
    }))
}

/// From a dark lining that closes the underside, round the hem and up to the hips.
fn skirt(hem: f32, flare: f32) -> [Row; 8] {
    let row = |level: f32, brightness: f32| (level, mix(flare, 0.022, (level - hem) / (2.5 - hem)), brightness);
    [
        (hem + 0.6, -0.092, 0.15),
        (hem, flare - 0.01, 0.3),
        row(hem, 0.7),
        row(hem + 0.3, 0.95),
        row(hem / 2.0, 1.0),
        row(0.0, 1.0),
        row(1.0, 1.0),
        row(2.0, 1.0),
    ]
}

fn buttons(figure: &Figure, levels: &[f32], degrees: f32, ease: f32) -> Shape {
    let button = |&level: &f32| {
        let anchor = figure.trunk_vertex(level, degrees, ease);
        ellipsoid(vec3(0.011, 0.012, 0.008), 6).moved(anchor.position).bound(anchor.weights).shaded(0.18)
    };
    levels.iter().map(button).collect()
}
