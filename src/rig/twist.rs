//! Bones that share out a limb's twist, so that its skin does not wring at one joint.

use glam::{Quat, Vec3};

use super::{
    body::Body,
    human_bone::Side,
    label::is_twist,
    links::Link,
    tree::{ancestors, is_below, name},
};
use crate::{animation::short_arc, asset::BoneId};

/// It turns with its limb, and then by a share of the twist from the limb to a neighbour.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twist {
    pub bone: BoneId,
    limb: BoneId,
    neighbour: BoneId,
    /// In body space, at rest.
    axis: Vec3,
    share: f32,
}

/// One on a forearm or a shin follows the hand or foot, the more the nearer it is. One on an upper arm or a thigh
/// stays behind with the trunk.
pub(super) fn twists(body: &Body, links: &[Option<Link>]) -> Vec<Twist> {
    let skeleton = body.skeleton();
    let linked_above = |bone: BoneId| ancestors(skeleton, bone).find(|above| links[above.index()].is_some());
    let limbs = Side::BOTH.into_iter().flat_map(|side| [side.arm()[1..].to_vec(), side.leg()[..3].to_vec()]);
    let limbs: Vec<Vec<_>> = limbs.map(|roles| roles.into_iter().map(|role| body.rig.bone(role)).collect()).collect();
    let twist = |bone: BoneId| {
        let limb = linked_above(bone)?;
        let (end, is_lower) = limbs.iter().find_map(|bones| {
            let place = bones[..2].iter().position(|&one| one == Some(limb))?;
            Some((bones[place + 1]?, place == 1))
        })?;
        let (along, carries_end) = (body.rest(end) - body.rest(limb), is_below(skeleton, end, bone));
        let share = ((body.rest(bone) - body.rest(limb)).dot(along) / along.length_squared()).clamp(0.0, 1.0);
        let axis = if carries_end { body.rest(end) - body.rest(bone) } else { along }.try_normalize()?;
        let (neighbour, share) = match is_lower {
            true => (end, share),
            // Its skin is the far half of the limb, which must keep up with the joint.
            false if carries_end => return None,
            false => (linked_above(limb)?, 1.0 - share),
        };
        share.is_finite().then_some(Twist { bone, limb, neighbour, axis, share })
    };
    let is_named = |bone: &BoneId| links[bone.index()].is_none() && is_twist(name(skeleton, *bone));
    skeleton.bones().filter(is_named).filter_map(twist).collect()
}

impl Twist {
    /// `turns` are from rest, in body space.
    pub fn turn(&self, turns: &[Option<Quat>]) -> Option<Quat> {
        let limb = turns[self.limb.index()]?;
        let between = limb.conjugate() * turns[self.neighbour.index()]?;
        let twist = (self.axis * between.xyz().dot(self.axis)).extend(between.w).try_normalize()?;
        Some(limb * short_arc(Quat::IDENTITY, Quat::from_vec4(twist), self.share))
    }
}
