//! Which way a character stands and faces at rest.

use glam::Vec3;

use super::{HumanBone, bone_map::BoneMap, human_bone::Side, tree::rest_position};
use crate::asset::Skeleton;

/// The cosines of 30 and 10 degrees. Models are built along an axis, so a lean that small is only posture.
const UP_SNAP: f32 = 0.866;
const LEFT_SNAP: f32 = 0.985;

/// Perpendicular unit vectors in model space. They are left-handed for a mirrored skeleton.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axes {
    pub left: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
}

impl Axes {
    /// `None` if too few bones are mapped, or they are all in one place.
    pub fn measure(skeleton: &Skeleton, map: &BoneMap) -> Option<Self> {
        let first = |roles: &[HumanBone]| Some(rest_position(skeleton, roles.iter().find_map(|&role| map[role])?));
        let both = |roles: fn(Side) -> [HumanBone; 3]| Some([first(&roles(Side::Left))?, first(&roles(Side::Right))?]);
        let arms = both(|side| [1, 2, 3].map(|index| side.arm()[index]))?;
        let legs = both(|side| [0, 1, 2].map(|index| side.leg()[index]))?;
        let feet = both(|side| [2, 1, 0].map(|index| side.leg()[index]))?;

        let up = snapped((arms[0] + arms[1] - feet[0] - feet[1]).try_normalize()?, UP_SNAP);
        let level = |vector: Vec3| vector.reject_from_normalized(up).try_normalize();
        let left = level(snapped(level(arms[0] - arms[1] + legs[0] - legs[1])?, LEFT_SNAP))?;
        let forward = left.cross(up);
        let is_mirrored =
            match both(|side| [side.leg()[3]; 3]).and_then(|toes| level(toes[0] + toes[1] - feet[0] - feet[1])) {
                Some(toward_toes) => toward_toes.dot(forward) < -0.5,
                None => map[HumanBone::Hips]
                    .is_some_and(|hips| skeleton.rest_matrices()[hips.index()].matrix3.determinant() < 0.0),
            };
        // A VRM is never mirrored, wherever its toes point.
        let is_mirrored = is_mirrored && skeleton.hints().roles.is_empty();
        Some(Self { left, up, forward: if is_mirrored { -forward } else { forward } })
    }
}

fn snapped(direction: Vec3, least_cosine: f32) -> Vec3 {
    let mut axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    axes.find(|axis| axis.dot(direction) > least_cosine).unwrap_or(direction)
}
