//! Collision shapes for the large things that a character holds.

use glam::Vec3;

use super::{anatomy::Anatomy, start::Start};
use crate::{
    asset::{Bounds, Part},
    look::{Look, Visibility},
    rig::BodyZone,
};

/// As shares of the character's height. A smaller prop is within its hand's capsule, and a larger one is scenery.
const SIZES: std::ops::Range<f32> = 0.2..1.5;

/// For each, the limb that carries it and the corners of its hull, in metres.
pub(super) fn held_props(look: &Look, anatomy: &Anatomy, start: &Start) -> Vec<(usize, Vec<Vec3>)> {
    let floor = start.meters_from_model.translation.y;
    let prop = |part: &Part| {
        let bone = part.rigid_bone().filter(|&bone| look.rig().zone(bone) == Some(BodyZone::Hands))?;
        let limb = anatomy.owners[bone.index()]?;
        let all = part.skin().default_positions(&start.meters_from_bones);
        let points: Vec<_> = part.indices().iter().map(|&vertex| all[vertex as usize]).collect();
        let size = Bounds::of(points.iter().copied()).size().length() / start.height;
        // The furthest points in 26 directions. One that is in the floor already would kick.
        let ways = (0..27).map(|way| Vec3::from([way % 3, way / 3 % 3, way / 9].map(|step| step as f32 - 1.0)));
        let furthest = |way: Vec3| points.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
        let corners = ways.filter_map(furthest).map(|corner| corner.with_y(corner.y.max(floor)));
        SIZES.contains(&size).then(|| (limb, corners.collect()))
    };
    look.parts().filter(|part| look.visibility(part) == Visibility::Shown).filter_map(prop).collect()
}
