//! The shirt and trousers, and the pattern for the upper body that coats share with the shirt.

use glam::{Vec3, vec3};

use super::{
    figure::{ARM, CLAVICLE, Figure, HIPS, THIGH, level},
    limbs::LIMB_SIDES,
};
use crate::builtin::{
    armature::Side,
    curve::{mix, ramp},
    primitives::{circle, rounded_box},
    shape::{Shape, Vertex, Weights},
};

/// Columns are this many degrees apart, from the front to the back of the left half.
const COLUMN_STEP: f32 = 18.0;
const COLUMNS: usize = 11;
/// The armhole takes up these columns in three rows.
const ARMHOLE_FRONT: usize = 3;
const ARMHOLE_BACK: usize = 7;
/// How far a shirt's sleeve stands off the arm.
pub const SLEEVE_EASE: f32 = 0.007;

/// A level of the trunk or a place on a limb, then the distance from the body and the brightness there.
pub type Row = (f32, f32, f32);

/// How to cut a garment for the upper body.
pub struct Pattern<'a> {
    /// From the hem to below the armpit.
    pub body: &'a [Row],
    /// The distance from the body at the chest and shoulders.
    pub ease: f32,
    /// From the neckline on: height above it, distance outside it and brightness.
    pub collar: &'a [Row],
    /// From the shoulder to the cuff. With no rows, the armhole turns in to meet the shirt.
    pub sleeve: &'a [Row],
    /// Degrees by which each side of the front is open, at a level.
    pub opening: Option<fn(f32) -> f32>,
}

impl Pattern<'_> {
    pub fn cut(&self, figure: &Figure) -> Shape {
        let yoke = [6.0, 7.0, 8.0, 9.0, level::COLLAR].map(|level| (level, self.ease, 1.0));
        let mut rows: Vec<_> = self.body.iter().chain(&yoke).map(|&row| self.row(figure, row)).collect();
        rows.extend(self.collar.iter().map(|&(rise, spread, brightness)| {
            let row = self.row(figure, (level::COLLAR, self.ease + spread, brightness));
            row.into_iter().map(|vertex| vertex.moved(Vec3::Y * (rise - spread))).collect()
        }));

        let facing = usize::from(self.opening.is_some());
        let (armpit, front, back) = (self.body.len(), ARMHOLE_FRONT + facing, ARMHOLE_BACK + facing);
        let binding = self.sleeve.is_empty().then(|| shaded(armhole(figure, -0.006), 0.4));
        let armhole = armhole(figure, self.ease);
        let edge = [(2, 2), (2, 1), (2, 0), (1, 0), (0, 0), (0, 1), (0, 2), (0, 3), (0, 4), (1, 4), (2, 4), (2, 3)];
        for (vertex, (row, column)) in armhole.iter().zip(edge) {
            rows[armpit + row][front + column] = *vertex;
        }
        let beside_arm = &rows[armpit..armpit + 3];
        let sleeve = self
            .sleeve
            .iter()
            .map(|&(place, ease, brightness)| shaded(figure.arm_ring(place, ease, LIMB_SIDES), brightness));
        Shape::from_iter([
            Shape::sheet(rows[..=armpit].to_vec()),
            Shape::sheet(beside_arm.iter().map(|row| row[..=front].to_vec())),
            Shape::sheet(beside_arm.iter().map(|row| row[back..].to_vec())),
            Shape::sheet(rows[armpit + 2..].to_vec()),
            Shape::loft([armhole].into_iter().chain(sleeve).chain(binding)),
        ])
        .symmetric()
    }

    fn row(&self, figure: &Figure, (level, ease, brightness): Row) -> Vec<Vertex> {
        let Some(opening) = self.opening else { return trunk_row(figure, (level, ease, brightness)) };
        let (start, end) = (opening(level), column_degrees(ARMHOLE_FRONT, level));
        let mut row = trunk_row(figure, (level, ease, brightness));
        for (column, vertex) in row[..ARMHOLE_FRONT].iter_mut().enumerate() {
            let degrees = mix(start, end, column_degrees(column, level) / end);
            *vertex = figure.trunk_vertex(level, degrees, ease).shaded(brightness);
        }
        row[0] = row[0].shaded(0.8);
        // An open edge turns in to meet the shirt, which gives the cloth a thickness.
        let facing = if start > 0.0 { figure.trunk_vertex(level, start, -0.004).shaded(0.4) } else { row[0] };
        row.insert(0, facing);
        row
    }
}

/// The left half of a ring round the trunk.
pub fn trunk_row(figure: &Figure, (level, ease, brightness): Row) -> Vec<Vertex> {
    (0..COLUMNS)
        .map(|column| figure.trunk_vertex(level, column_degrees(column, level), ease).shaded(brightness))
        .collect()
}

/// In a skirt the columns crowd toward the middle, so the cloth that stretches passes between the thighs.
fn column_degrees(column: usize, level: f32) -> f32 {
    const SKIRT: [f32; COLUMNS] = [0.0, 6.0, 26.0, 50.0, 72.0, 90.0, 108.0, 130.0, 154.0, 174.0, 180.0];
    mix(column as f32 * COLUMN_STEP, SKIRT[column], ramp(0.0, -1.0, level))
}

fn shaded(ring: Vec<Vertex>, brightness: f32) -> Vec<Vertex> {
    ring.into_iter().map(|vertex| vertex.shaded(brightness)).collect()
}

/// Starts on top of the shoulder and passes the front, as the rings of an arm do.
fn armhole(figure: &Figure, ease: f32) -> Vec<Vertex> {
    let [armpit, side, ..] = figure.trunk[level::ARMPIT as usize];
    let (top, bottom) = (figure.arm[0].y + 0.06 * figure.arm_girth + ease, armpit + 0.012 - 0.5 * ease);
    let ribs = figure.trunk_vertex(level::ARMPIT, 90.0, 0.0).weights;
    let vertices = circle(LIMB_SIDES).map(|point| {
        let height = 0.5 + 0.5 * point.x;
        let outward = side + ease * (1.0 - height) - 0.008 * point.y * point.y;
        let position = vec3(outward, mix(bottom, top, height), point.y * (0.064 * figure.arm_girth + ease));
        Vertex::at(position).bound(ribs.toward(CLAVICLE, 0.9 * height).toward(ARM, 0.2)).shaded(mix(
            0.8,
            1.0,
            height.sqrt(),
        ))
    });
    vertices.collect()
}

pub fn shirt(figure: &Figure) -> Shape {
    let pattern = Pattern {
        // The second row is where the spine takes over from the hips, so that an outfit's colours meet along it.
        body: &[(2.8, -0.008, 0.6), (3.1, 0.002, 0.85), (4.0, 0.002, 1.0), (5.0, 0.0, 1.0)],
        ease: 0.0,
        collar: &[(0.0, 0.0, 0.7), (0.01, -0.002, 0.75), (0.006, -0.016, 0.5)],
        sleeve: &[
            (0.08, SLEEVE_EASE, 1.0),
            (0.2, SLEEVE_EASE, 1.0),
            (0.36, SLEEVE_EASE, 1.0),
            (0.56, SLEEVE_EASE, 1.0),
            (0.56, SLEEVE_EASE, 0.75),
            (0.63, SLEEVE_EASE, 0.75),
            (0.62, -0.008, 0.4),
        ],
        opening: None,
    };
    pattern.cut(figure)
}

pub fn trousers(figure: &Figure) -> Shape {
    let belt = level::BELT;
    let seat = [
        (level::CROTCH, 0.0, 0.95),
        (level::SEAT, 0.0, 1.0),
        (2.0, 0.0, 1.0),
        (belt - 0.45, 0.003, 0.9),
        (belt - 0.45, 0.003, 0.22),
        (belt + 0.05, 0.005, 0.22),
        (belt + 0.05, -0.012, 0.2),
    ];
    let rows = seat.map(|row| trunk_row(figure, row));
    let thighs = Weights::of(THIGH).toward(Side::Right.slot(THIGH), 0.5);
    let crotch = Vertex::at(Vec3::Y * (figure.trunk[0][0] - 0.03)).bound(thighs.toward(HIPS, 0.4)).shaded(0.6);
    let fork = [&rows[0][..], &[crotch]].concat();
    let leg = [
        (1.93, -0.02, 0.4),
        (1.96, 0.003, 0.75),
        (1.86, 0.003, 0.75),
        (1.86, 0.003, 0.95),
        (1.45, 0.0, 1.0),
        (1.16, 0.0, 1.0),
        (1.0, 0.0, 1.0),
        (0.84, 0.0, 1.0),
        (0.58, 0.0, 1.0),
        (0.36, 0.0, 1.0),
    ];
    let leg = leg.map(|(place, ease, brightness)| shaded(figure.leg_ring(place, ease), brightness));
    let anchor = figure.trunk_vertex(belt - 0.2, 0.0, 0.004);
    let buckle =
        rounded_box(vec3(0.02, 0.016, 0.005) * figure.leg_girth, 0.4, 8).moved(anchor.position).bound(anchor.weights);
    Shape::sheet(rows).and(Shape::loft(leg.into_iter().chain([fork]))).symmetric().and(buckle)
}
