//! Finds the bones that a modifier moves on one rig, and measures them.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::description::{Modifier, ModifierSlot};
use crate::{
    Error, Result,
    asset::{BoneId, Bounds, Skeleton},
    error::{ensure, quoted},
    rig::{HumanBone, Rig},
};

/// In radians, each way.
const EYE_LIMIT: f32 = 0.4;
/// The furthest that a foot is moved, as a share of a leg's length.
const MOST_STEP: f32 = 0.4;
/// A bone under this share of the skeleton's height may be a foot.
const FOOT_HEIGHT: f32 = 0.2;
/// A joint that is this share of its limb's length out of line says which way the limb bends.
const CLEAR_BEND: f32 = 0.02;

/// One step of a modifier. Lengths are in model units.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Rotate(BoneId),
    /// Moves the whole body up or down to suit its lowest foot. With fewer than four, some are listed twice.
    Lower {
        feet: [BoneId; 4],
        most: f32,
    },
    Plant {
        limb: Limb,
        most: f32,
    },
    Look(Gaze),
    Reach(Limb),
    /// With the skeleton's first bone. The modifier has the rest.
    Springs(BoneId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    /// The upper, the lower and the end.
    pub bones: [BoneId; 3],
    /// The way that its knee or elbow points, in the upper bone's space.
    pub pole: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gaze {
    /// From the spine to the head. A missing bone is replaced by the next.
    pub chain: [BoneId; 4],
    /// In the head's space, each one model unit long.
    pub forward: Vec3,
    pub up: Vec3,
    /// Above the head's joint.
    pub eye_height: f32,
    /// The yaw and the pitch.
    pub limits: [f32; 2],
}

impl Gaze {
    /// How much of the whole turn each bone of the chain has made.
    pub const SHARES: [f32; 4] = [0.1, 0.25, 0.5, 1.0];
}

impl Operation {
    pub fn bones(&self) -> [BoneId; 4] {
        match *self {
            Self::Rotate(bone) | Self::Springs(bone) => [bone; 4],
            Self::Lower { feet: bones, .. } | Self::Look(Gaze { chain: bones, .. }) => bones,
            Self::Plant { limb, .. } | Self::Reach(limb) => [0, 1, 2, 2].map(|joint| limb.bones[joint]),
        }
    }
}

impl Modifier {
    /// Also gives half the body's length in model space, if it pitches with the slope.
    pub(super) fn operations(&self, rig: &Rig) -> Result<(Vec<Operation>, Option<Vec3>)> {
        let named = match self.slot {
            ModifierSlot::Rotate(bone) | ModifierSlot::Reach(bone) => &[bone][..],
            ModifierSlot::Feet | ModifierSlot::LookAt | ModifierSlot::Springs => &self.bones,
        };
        named.iter().try_for_each(|&bone| rig.skeleton().check(bone))?;
        Ok(match self.slot {
            ModifierSlot::Rotate(bone) => (vec![Operation::Rotate(bone)], None),
            ModifierSlot::Reach(end) => (vec![Operation::Reach(limb(rig, end)?)], None),
            ModifierSlot::LookAt => (self.gazes(rig)?.into_iter().map(Operation::Look).collect(), None),
            ModifierSlot::Springs => {
                let fits = self.springs.as_ref().is_some_and(|springs| springs.0.skeleton == *rig.skeleton());
                ensure!(fits, "springs", "they are for another skeleton");
                (vec![Operation::Springs(rig.skeleton().first_bone())], None)
            }
            ModifierSlot::Feet => legs(rig, if named.is_empty() { feet(rig) } else { named.to_vec() })?,
        })
    }

    /// The same, with the bones of another rig that have the same roles or names.
    pub(super) fn carried(&self, from: &Rig, to: &Rig) -> Option<Self> {
        let slot = match self.slot {
            // A rotation means nothing on a bone with other axes.
            ModifierSlot::Rotate(_) if from.skeleton() != to.skeleton() => return None,
            ModifierSlot::Reach(end) => ModifierSlot::Reach(from.counterpart(end, to)?),
            slot => slot,
        };
        let bones = self.bones.iter().map(|&bone| from.counterpart(bone, to)).collect::<Option<_>>()?;
        Some(Self { slot, bones, ..self.clone() })
    }

    fn gazes(&self, rig: &Rig) -> Result<Vec<Gaze>> {
        use HumanBone::{Chest, Head, Neck, Spine, UpperChest};
        let (skeleton, chosen) = (rig.neutral(), self.bones.first().copied());
        let headless = || Error::invalid("rig", "it has no known head; name one with `Modifier::with_head`");
        let head = chosen.or(rig.bone(Head)).ok_or_else(headless)?;
        let carriers = match chosen {
            Some(head) => [None, None, skeleton.parent(head)],
            None => [rig.bone(Spine), rig.bone(UpperChest).or(rig.bone(Chest)), rig.bone(Neck)],
        };
        let mut chain = [head; 4];
        for link in (0..3).rev() {
            chain[link] =
                carriers[link].filter(|&bone| is_above(skeleton, bone, chain[link + 1])).unwrap_or(chain[link + 1]);
        }
        let forward = self.forward.or(rig.forward()).unwrap_or(Vec3::Z).normalize();
        let up = rig.up().unwrap_or(Vec3::Y).reject_from(forward).normalize_or(forward.any_orthonormal_vector());
        let gaze = |chain: [BoneId; 4], eye_height: f32, limits: [f32; 2]| {
            let [forward, up] = [forward, up].map(|way| in_bone(skeleton, chain[3], way));
            Gaze { chain, forward, up, eye_height, limits }
        };
        let eyes = eyes(skeleton, head);
        let level = eyes.first().map_or_else(|| middle_of_head(rig, head, up), |&eye| position(skeleton, eye).dot(up));
        let of_head = gaze(chain, level - position(skeleton, head).dot(up), self.limits);
        Ok([of_head].into_iter().chain(eyes.into_iter().map(|eye| gaze([eye; 4], 0.0, [EYE_LIMIT; 2]))).collect())
    }
}

impl Rig {
    /// The bone of another rig with the same role, or else the same name.
    pub(crate) fn counterpart(&self, bone: BoneId, other: &Self) -> Option<BoneId> {
        let by_role = || other.bone(self.human_bone(bone)?);
        let by_name = || other.skeleton().bone(self.skeleton().name(bone)?).ok();
        if self.skeleton() == other.skeleton() { Some(bone) } else { by_role().or_else(by_name) }
    }
}

fn position(skeleton: &Skeleton, bone: BoneId) -> Vec3 {
    skeleton.rest_matrices()[bone.index()].translation.into()
}

/// Zero for a bone that is scaled to nothing.
fn in_bone(skeleton: &Skeleton, bone: BoneId, way: Vec3) -> Vec3 {
    Some(skeleton.rest_matrices()[bone.index()].matrix3.inverse() * way)
        .filter(|way| way.is_finite())
        .unwrap_or_default()
}

fn is_above(skeleton: &Skeleton, upper: BoneId, lower: BoneId) -> bool {
    skeleton.above(lower).any(|bone| bone == upper)
}

/// Both, or none.
fn eyes(skeleton: &Skeleton, head: BoneId) -> Vec<BoneId> {
    let is_eye = |&bone: &BoneId| {
        let name = skeleton.name(bone).unwrap_or_default().chars().filter(char::is_ascii_alphabetic);
        let name = name.collect::<String>().to_ascii_lowercase();
        ["eye", "eyel", "eyer", "eyeleft", "eyeright"].iter().any(|ending| name.ends_with(ending))
    };
    let eyes: Vec<_> = skeleton.bones().filter(|&bone| is_above(skeleton, head, bone)).filter(is_eye).collect();
    if eyes.len() == 2 { eyes } else { Vec::new() }
}

/// Along `up`. It is the median over the parts on the head, so a hat does not move it.
fn middle_of_head(rig: &Rig, head: BoneId, up: Vec3) -> f32 {
    let model_from_head = rig.neutral().rest_matrices()[head.index()];
    let boxes = rig.skeleton().part_boxes().get().into_iter().flatten().flat_map(|part| &part.boxes);
    let centers =
        boxes.filter(|(bone, ..)| *bone == head).map(|(_, place, bounds)| place.transform_point3(bounds.center()));
    let mut levels: Vec<f32> = centers.map(|center| model_from_head.transform_point3(center).dot(up)).collect();
    levels.sort_by(f32::total_cmp);
    levels.get(levels.len().saturating_sub(1) / 2).copied().unwrap_or(position(rig.neutral(), head).dot(up))
}

fn limb(rig: &Rig, end: BoneId) -> Result<Limb> {
    use HumanBone::*;
    let (skeleton, forward) = (rig.neutral(), rig.forward().unwrap_or(Vec3::Z));
    let human = |upper, lower, pole: Vec3| Some(([rig.bone(upper)?, rig.bone(lower)?, end], pole));
    let by_role = match rig.human_bone(end) {
        Some(LeftHand) => human(LeftUpperArm, LeftLowerArm, -forward),
        Some(RightHand) => human(RightUpperArm, RightLowerArm, -forward),
        Some(LeftFoot) => human(LeftUpperLeg, LeftLowerLeg, forward),
        Some(RightFoot) => human(RightUpperLeg, RightLowerLeg, forward),
        _ => None,
    };
    let by_shape = || {
        let lower = skeleton.parent(end)?;
        let bones = [skeleton.parent(lower)?, lower, end];
        let [top, joint, tip] = bones.map(|bone| position(skeleton, bone));
        let bend = (joint - top).reject_from(tip - top);
        Some((bones, if bend.length() > CLEAR_BEND * top.distance(tip) { bend } else { forward }))
    };
    let name = quoted(skeleton.name(end).unwrap_or_default());
    let found = by_role.filter(|([upper, lower, _], _)| is_above(skeleton, *upper, *lower)).or_else(by_shape);
    let (bones, pole) =
        found.ok_or_else(|| Error::invalid(format_args!("bone {name}"), "it has no two bones above it"))?;
    Ok(Limb { bones, pole: in_bone(skeleton, bones[0], pole) })
}

/// A humanoid's, or else the first low bone of each limb that hangs down.
fn feet(rig: &Rig) -> Vec<BoneId> {
    if let [Some(left), Some(right)] = [HumanBone::LeftFoot, HumanBone::RightFoot].map(|role| rig.bone(role)) {
        return vec![left, right];
    }
    let (skeleton, up) = (rig.neutral(), rig.up().unwrap_or(Vec3::Y));
    let heights = Bounds::of(skeleton.bones().map(|bone| Vec3::splat(position(skeleton, bone).dot(up))));
    let is_low = |bone: BoneId| position(skeleton, bone).dot(up) < heights.min.x + FOOT_HEIGHT * heights.size().x;
    let is_foot = |&bone: &BoneId| {
        let above: Vec<_> = skeleton.above(bone).take(2).collect();
        let hangs =
            |top: BoneId| (position(skeleton, top) - position(skeleton, bone)).normalize_or_zero().dot(up) > 0.7;
        matches!(above[..], [lower, upper] if is_low(bone) && !is_low(lower) && hangs(upper))
    };
    skeleton.bones().filter(is_foot).collect()
}

fn legs(rig: &Rig, feet: Vec<BoneId>) -> Result<(Vec<Operation>, Option<Vec3>)> {
    let count = feet.len();
    ensure!((1..=4).contains(&count), "rig", "it seems to have {count} feet; name 1 to 4 with `Modifier::with_feet`");
    let limbs = feet.iter().map(|&foot| limb(rig, foot)).collect::<Result<Vec<_>>>()?;
    let length = |limb: &Limb| {
        let [top, joint, tip] = limb.bones.map(|bone| position(rig.neutral(), bone));
        top.distance(joint) + joint.distance(tip)
    };
    let most = MOST_STEP * limbs.iter().map(length).fold(f32::MAX, f32::min);
    let lower = Operation::Lower { feet: [0, 1, 2, 3].map(|foot| feet[foot % count]), most };
    let operations = [lower].into_iter().chain(limbs.into_iter().map(|limb| Operation::Plant { limb, most }));
    let prints: Vec<_> = feet.iter().map(|&foot| position(rig.neutral(), foot).xz()).collect();
    Ok((operations.collect(), (count > 2).then(|| long_axis(&prints))))
}

/// The level line that fits the points best, from their middle to the furthest.
fn long_axis(points: &[Vec2]) -> Vec3 {
    let middle = points.iter().sum::<Vec2>() / points.len() as f32;
    // Squaring a complex number doubles its angle, so opposite points add up.
    let doubled: Vec2 = points.iter().map(|&point| (point - middle).rotate(point - middle)).sum();
    let axis = Vec2::from_angle(doubled.to_angle() / 2.0);
    Vec3::new(axis.x, 0.0, axis.y) * points.iter().map(|&point| (point - middle).dot(axis).abs()).fold(0.0, f32::max)
}
