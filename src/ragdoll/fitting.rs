//! Sizes each segment's capsule and mass from the skin that it moves.

use glam::Vec3;

use super::{
    Capsule, Limb,
    anatomy::{Anatomy, Kind, Segment},
};
use crate::{asset::Bounds, look::Look, rig::BodyZone};

const TOTAL_MASS: f32 = 70.0;
/// The share of vertices left out at each end of each axis, so that a nose or a spike does not set the size.
const TRIMMED: f32 = 0.03;
const LEAST_VERTICES: usize = 8;

#[derive(Clone)]
pub(super) struct RagdollData {
    pub anatomy: Anatomy,
    /// One for each of the anatomy's segments.
    pub limbs: Vec<Limb>,
    /// In model units.
    pub height: f32,
    /// How far above the model's origin the soles are.
    pub sole: f32,
}

pub(super) fn fit(anatomy: Anatomy, look: &Look) -> RagdollData {
    let (points, up) = (skin_points(look, &anatomy.owners, anatomy.segments.len()), anatomy.up);
    let ends = |segment: &Segment| [segment.joint, segment.joint + segment.frame * Vec3::Y * segment.length];
    let heights = points.iter().flatten().copied().chain(anatomy.segments.iter().flat_map(ends));
    let span = Bounds::of(heights.map(|point| Vec3::Y * point.dot(up)));
    let height = span.size().y;
    // Most models stand on their origin, whatever their soles' last vertex says.
    let sole = if span.min.y.abs() < 0.05 * height { 0.0 } else { span.min.y };

    let limb = |(segment, points): (&Segment, &Vec<Vec3>)| {
        let mut capsule = capsule(segment, points, height);
        for end in [&mut capsule.start, &mut capsule.end] {
            *end += up * (sole + capsule.radius - end.dot(up)).max(0.0);
        }
        let ([least, most], sway, twist) = limits_in_degrees(segment.kind);
        // By area and not by volume: a solver cannot hold a cartoon's huge head on its thin neck.
        let mass = capsule.radius * (2.0 * capsule.radius + capsule.start.distance(capsule.end));
        let [least, most, sway, twist] = [least, most, sway, twist].map(f32::to_radians);
        Limb { capsule, mass, bend: [least, most], sway, twist }
    };
    let mut limbs: Vec<Limb> = anatomy.segments.iter().zip(&points).map(limb).collect();
    let mean = limbs.iter().map(|limb| limb.mass).sum::<f32>() / limbs.len() as f32;
    limbs.iter_mut().for_each(|limb| limb.mass = (limb.mass / mean).clamp(0.4, 3.0));
    let total: f32 = limbs.iter().map(|limb| limb.mass).sum();
    limbs.iter_mut().for_each(|limb| limb.mass *= TOTAL_MASS / total);
    RagdollData { anatomy, limbs, height, sole }
}

/// Bend, sway and twist. A hinge stops short of straight, since a hard landing drives it a little past its limit.
fn limits_in_degrees(kind: Kind) -> ([f32; 2], f32, f32) {
    match kind {
        Kind::Trunk => ([-12.0, 25.0], 12.0, 15.0),
        Kind::Head => ([-30.0, 35.0], 22.0, 50.0),
        Kind::UpperArm => ([-40.0, 95.0], 65.0, 55.0),
        Kind::Forearm => ([8.0, 135.0], 0.0, 0.0),
        Kind::Thigh => ([-15.0, 90.0], 22.0, 30.0),
        Kind::Shin => ([6.0, 125.0], 0.0, 0.0),
        Kind::Foot => ([-50.0, 20.0], 12.0, 12.0),
        Kind::Core => ([-15.0, 15.0], 15.0, 12.0),
        Kind::Appendage => ([-50.0, 50.0], 30.0, 15.0),
    }
}

/// Each segment's vertices at rest. Rigid parts count only where no skin does, as they are mostly hats and props.
pub(super) fn skin_points(look: &Look, owners: &[Option<usize>], count: usize) -> Vec<Vec<Vec3>> {
    let mut points = vec![[Vec::new(), Vec::new()]; count];
    let mut seen = Vec::new();
    for part in look.parts() {
        let skin = part.skin();
        let is_held = part.rigid_bone().is_some_and(|bone| look.rig().zone(bone) == Some(BodyZone::Hands));
        if is_held || seen.contains(&skin) {
            continue;
        }
        seen.push(skin);
        let positions = skin.default_positions(look.rig().neutral().rest_matrices());
        for (vertex, position) in positions.into_iter().enumerate() {
            let heaviest = skin.mesh.0.influences(vertex).first();
            if let Some(owner) = heaviest.and_then(|one| owners[skin.joints[usize::from(one.joint)].bone.index()]) {
                points[owner][usize::from(skin.is_rigid)].push(position);
            }
        }
    }
    points.into_iter().map(|[skinned, rigid]| if skinned.len() < LEAST_VERTICES { rigid } else { skinned }).collect()
}

fn capsule(segment: &Segment, points: &[Vec3], height: f32) -> Capsule {
    let Bounds { mut min, mut max } = trimmed_box(segment, points).unwrap_or_else(|| {
        let [x, z] = match segment.kind {
            Kind::Trunk => [0.09, 0.06],
            Kind::Head => [0.055; 2],
            Kind::Thigh => [0.04; 2],
            _ => [0.028; 2],
        }
        .map(|share| share * height);
        Bounds::of([Vec3::new(-x, 0.0, -z), Vec3::new(x, segment.length, z)])
    });
    if matches!(segment.kind, Kind::UpperArm | Kind::Forearm | Kind::Thigh | Kind::Shin) {
        (min.y, max.y) = (min.y.min(0.0), max.y.max(segment.length));
    }
    let half = (max - min) / 2.0;
    // The trunk's capsules lie across it, so that it comes to rest on its back or front and does not roll like a log.
    let (axis, radius) = match segment.kind {
        Kind::Trunk => (Vec3::X, half.z),
        _ => (Vec3::Y, half.x.midpoint(half.z)),
    };
    let radius = radius.max(0.015 * height);
    let (center, reach) = (min.midpoint(max), axis * (half.dot(axis) - radius).max(0.05 * radius));
    let [start, end] = [center - reach, center + reach].map(|point| segment.joint + segment.frame * point);
    Capsule { start, end, radius }
}

/// In the segment's frame.
fn trimmed_box(segment: &Segment, points: &[Vec3]) -> Option<Bounds> {
    (points.len() >= LEAST_VERTICES).then(|| {
        let skipped = (points.len() as f32 * TRIMMED) as usize;
        let [x, y, z] = Vec3::AXES.map(|axis| {
            let mut values: Vec<f32> =
                points.iter().map(|point| (point - segment.joint).dot(segment.frame * axis)).collect();
            [skipped, points.len() - 1 - skipped].map(|rank| *values.select_nth_unstable_by(rank, f32::total_cmp).1)
        });
        Bounds::of([0, 1].map(|end| Vec3::new(x[end], y[end], z[end])))
    })
}
