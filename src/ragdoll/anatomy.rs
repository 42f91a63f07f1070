//! Divides a humanoid's skeleton into rigid segments, and finds which way each joint bends.

use glam::{Quat, Vec3};

use super::physics::frame;
use crate::{
    Error, Result,
    asset::{BoneId, Skeleton},
    error::ensure,
    rig::{HumanBone, HumanBone::*, Rig},
};

/// The sine of 20 degrees. A joint bent less at rest says nothing about which way it hinges.
const CLEAR_BEND: f32 = 0.34;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Trunk,
    Head,
    UpperArm,
    Forearm,
    Thigh,
    Shin,
    Foot,
    /// Of a creature: a piece that carries others, and one of a leg, a neck or a tail.
    Core,
    Appendage,
}

/// All in model space, at rest.
#[derive(Clone)]
pub(super) struct Segment {
    pub kind: Kind,
    pub bone: BoneId,
    pub parent: Option<usize>,
    pub joint: Vec3,
    /// To the next joint.
    pub length: f32,
    /// Its y runs along the segment, which bends toward its z.
    pub frame: Quat,
    /// The frame that its limits count from.
    pub neutral: Quat,
}

#[derive(Clone)]
pub(super) struct Anatomy {
    pub skeleton: Skeleton,
    /// The same bones, at rest in the pose that everything here is measured in.
    pub neutral: Skeleton,
    pub up: Vec3,
    /// Parents first.
    pub segments: Vec<Segment>,
    /// One for each segment of a humanoid.
    pub roles: Vec<HumanBone>,
    /// For each bone, the segment that it belongs to. Roots and helper bones have none.
    pub owners: Vec<Option<usize>>,
}

impl Anatomy {
    pub fn of_humanoid(rig: &Rig) -> Result<Self> {
        let refusal = || Error::invalid("rig", "it cannot be a ragdoll: its rest pose has no height or no width");
        let (up, forward) = rig.up().zip(rig.forward()).ok_or_else(refusal)?;
        let mut builder = Builder { rig, up, forward, segments: Vec::new(), roles: Vec::new(), passengers: Vec::new() };
        let chest = builder.trunk();
        builder.arm(chest, [LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand], RightUpperArm);
        builder.arm(chest, [RightShoulder, RightUpperArm, RightLowerArm, RightHand], LeftUpperArm);
        builder.leg([LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes], RightUpperLeg);
        builder.leg([RightUpperLeg, RightLowerLeg, RightFoot, RightToes], LeftUpperLeg);
        for (Segment { kind, length, .. }, role) in builder.segments.iter().zip(&builder.roles) {
            let has_length = length.is_normal() || matches!(kind, Kind::Trunk | Kind::Head);
            ensure!(has_length, "rig", "it cannot be a ragdoll: its {role} has no length");
        }
        Ok(Self {
            skeleton: rig.skeleton().clone(),
            neutral: rig.neutral().clone(),
            up,
            owners: builder.owners(),
            segments: builder.segments,
            roles: builder.roles,
        })
    }
}

struct Builder<'a> {
    rig: &'a Rig,
    up: Vec3,
    forward: Vec3,
    segments: Vec<Segment>,
    roles: Vec<HumanBone>,
    /// Roles that go with a segment even where the hierarchy does not say so.
    passengers: Vec<(HumanBone, usize)>,
}

impl Builder<'_> {
    fn find(&self, role: HumanBone) -> Option<Vec3> {
        Some(self.rig.neutral().rest_matrices()[self.rig.bone(role)?.index()].translation.into())
    }

    /// For roles that are known to be there.
    fn at(&self, role: HumanBone) -> Vec3 {
        self.find(role).unwrap_or_default()
    }

    /// Returns the new segment, or else its parent if the rig lacks the bone.
    fn add(&mut self, role: HumanBone, kind: Kind, parent: usize, length: f32, [frame, neutral]: [Quat; 2]) -> usize {
        let Some(bone) = self.rig.bone(role) else { return parent };
        let parent = (role != Hips).then_some(parent);
        self.roles.push(role);
        self.segments.push(Segment { kind, bone, parent, joint: self.at(role), length, frame, neutral });
        self.segments.len() - 1
    }

    /// Returns the segment that carries the arms.
    fn trunk(&mut self) -> usize {
        let (upright, up) = ([frame(self.up, self.forward); 2], self.up);
        let top = self.at(LeftUpperArm).midpoint(self.at(RightUpperArm));
        let middle = self.find(Spine).unwrap_or(self.at(Hips)).midpoint(top);
        let off_middle = |role| self.find(role).map_or(f32::INFINITY, |joint| joint.distance(middle));
        let chest = if off_middle(UpperChest) < off_middle(Chest) { UpperChest } else { Chest };
        let mut last = 0;
        for (role, next) in [(Hips, Spine), (Spine, chest), (chest, Neck)] {
            let length = (self.find(next).unwrap_or(top) - self.at(role)).dot(up).abs();
            last = self.add(role, Kind::Trunk, last, length, upright);
            self.passengers.push((if role == chest { UpperChest } else { Chest }, last));
        }
        let neck = if self.rig.bone(Neck).is_some() { Neck } else { Head };
        let head = self.add(neck, Kind::Head, last, 0.5 * top.distance(self.at(Hips)), upright);
        self.passengers.push((Head, head));
        last
    }

    fn arm(&mut self, chest: usize, [shoulder, upper, lower, hand]: [HumanBone; 4], other: HumanBone) {
        let neutral = frame(self.outward(upper, other) - 0.6 * self.up, self.forward);
        let forearm = self.limb([upper, lower, hand], [Kind::UpperArm, Kind::Forearm], chest, neutral, 1.0);
        self.passengers.extend([(shoulder, chest), (hand, forearm)]);
    }

    fn leg(&mut self, [upper, lower, foot, toes]: [HumanBone; 4], other: HumanBone) {
        let neutral = frame(0.2 * self.outward(upper, other) - self.up, self.forward);
        let shin = self.limb([upper, lower, foot], [Kind::Thigh, Kind::Shin], 0, neutral, -1.0);
        let length = 0.45 * self.segments[shin].length;
        let foot = self.add(foot, Kind::Foot, shin, length, [frame(self.forward, self.up); 2]);
        self.passengers.push((toes, foot));
    }

    fn outward(&self, own: HumanBone, other: HumanBone) -> Vec3 {
        let side = self.up.cross(self.forward);
        side * side.dot(self.at(own) - self.at(other)).signum()
    }

    /// Adds two segments with a hinge between them, and returns the lower. `fold` is 1 for a hinge that bends forward.
    fn limb(&mut self, roles: [HumanBone; 3], kinds: [Kind; 2], parent: usize, neutral: Quat, fold: f32) -> usize {
        let upper = self.at(roles[1]) - self.at(roles[0]);
        let lower = self.find(roles[2]).or_else(|| self.tip(roles[1])).map_or(upper, |end| end - self.at(roles[1]));
        let (bent, usual) = (lower.normalize_or_zero().reject_from(upper), fold * self.forward);
        let toward = if bent.length() > CLEAR_BEND && bent.dot(usual) > 0.0 { bent } else { usual };
        let straight = frame(upper, toward);
        let top = self.add(roles[0], kinds[0], parent, upper.length(), [frame(upper, fold * toward), neutral]);
        self.add(roles[1], kinds[1], top, lower.length(), [frame(lower, (straight * Vec3::X).cross(lower)), straight])
    }

    /// A bone's furthest child.
    fn tip(&self, role: HumanBone) -> Option<Vec3> {
        let (skeleton, joint) = (self.rig.neutral(), self.at(role));
        let children = skeleton.bones().filter(|&bone| skeleton.parent(bone) == self.rig.bone(role));
        let tips = children.map(|bone| Vec3::from(skeleton.rest_matrices()[bone.index()].translation));
        tips.filter(|tip| *tip != joint).max_by(|a, b| a.distance(joint).total_cmp(&b.distance(joint)))
    }

    fn owners(&self) -> Vec<Option<usize>> {
        let skeleton = self.rig.skeleton();
        let mut owners = vec![None; skeleton.bones().len()];
        let drivers = self.roles.iter().copied().zip(0..);
        for (role, segment) in self.passengers.iter().copied().chain(drivers) {
            self.rig.bone(role).inspect(|bone| owners[bone.index()] = Some(segment));
        }
        self.rig.copies().for_each(|(copy, original)| owners[copy.index()] = owners[original.index()]);
        for bone in skeleton.bones() {
            owners[bone.index()] =
                owners[bone.index()].or(skeleton.parent(bone).and_then(|parent| owners[parent.index()]));
        }
        owners
    }
}
