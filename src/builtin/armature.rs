//! Skeletons described in model space, and clips baked from model-space turns.

use glam::{Affine3A, EulerRot, Mat3, Quat, Vec3};

use super::curve::steps;
use crate::{BoneId, Clip, ClipBuilder, Keys, Result, Skeleton, Transform};

/// Bones are numbered in three groups of this size: the middle, the left and the right.
pub const GROUP: usize = 8;
pub const SLOTS: usize = 3 * GROUP;
const KEYS_PER_SECOND: f32 = 30.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// This side's counterpart of a slot on the left. A slot in the middle is its own.
    pub fn slot(self, left: usize) -> usize {
        if self == Self::Right && left >= GROUP { left + GROUP } else { left }
    }

    /// A bone's name in Mixamo's style, for a slot in the middle or on the left.
    pub fn prefixed(self, slot: usize, name: &str) -> String {
        if slot < GROUP { name.into() } else { format!("{}{name}", ["Left", "Right"][self as usize]) }
    }

    /// This side's counterpart of a point or direction on the left.
    pub fn point(self, left: Vec3) -> Vec3 {
        left.with_x(left.x * self.sign())
    }

    /// This side's counterpart of [`turn`] angles on the left.
    pub fn angles(self, left: Vec3) -> Vec3 {
        self.point(left) * self.sign()
    }
}

/// A rotation from degrees of pitch (leaning forward), yaw (to the left) and roll (leaning right).
pub fn turn(degrees: Vec3) -> Quat {
    Quat::from_euler(EulerRot::XYZ, degrees.x.to_radians(), degrees.y.to_radians(), degrees.z.to_radians())
}

/// The rotation that takes X to `along`, and Z as near to `toward` as it can.
pub fn frame(along: Vec3, toward: Vec3) -> Quat {
    let x = along.normalize();
    let y = toward.cross(x).normalize();
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)))
}

/// Two-bone inverse kinematics: how each bone of the limb `rest` turns to reach from `root` to `target`.
///
/// The middle joint sticks out along the line to the target crossed with `hinge`.
pub fn reach(rest: [Vec3; 3], root: Vec3, target: Vec3, hinge: Vec3) -> [Quat; 2] {
    let (upper, lower) = (rest[1] - rest[0], rest[2] - rest[1]);
    let (line, distance) = (target - root).normalize_and_length();
    let distance = distance.min(0.9995 * (upper.length() + lower.length()));
    let along = (distance * distance + upper.length_squared() - lower.length_squared()) / (2.0 * distance);
    let outward = line.cross(hinge).normalize();
    let middle = line * along + outward * (upper.length_squared() - along * along).max(0.0).sqrt();
    let (rest_hinge, hinge) = (upper.cross(lower), outward.cross(line));
    [(upper, middle), (lower, line * distance - middle)]
        .map(|(before, after)| frame(after, hinge) * frame(before, rest_hinge).inverse())
}

/// A bone at rest, in model space.
pub struct Joint {
    pub slot: usize,
    pub name: String,
    pub parent: Option<usize>,
    pub position: Vec3,
    pub axes: Quat,
}

/// Where the root bone is, and how each slot has turned from rest, in model space.
pub struct Stance {
    pub root: Vec3,
    pub turns: [Quat; SLOTS],
}

pub struct Armature {
    pub skeleton: Skeleton,
    /// Each slot's bone and inverse bind matrix. Unused slots repeat the root.
    pub bindings: [(BoneId, Affine3A); SLOTS],
    joints: Vec<Joint>,
}

impl Armature {
    /// Takes the joints with parents first.
    pub fn new(joints: Vec<Joint>) -> Result<Self> {
        let mut builder = Skeleton::builder();
        let mut placed: Vec<(BoneId, Affine3A)> = Vec::new();
        let index_of = |slot: usize| joints.iter().position(|joint| joint.slot == slot).unwrap_or(0);
        for joint in &joints {
            let parent = joint.parent.map(|slot| placed[index_of(slot)]);
            let model_from_bone = Affine3A::from_rotation_translation(joint.axes, joint.position);
            let local = parent.map_or(model_from_bone, |(_, parent_from_model)| parent_from_model * model_from_bone);
            let (_, rotation, translation) = local.to_scale_rotation_translation();
            let rest = Transform { translation, rotation, scale: Vec3::ONE };
            placed.push((builder.bone(&joint.name, parent.map(|(bone, _)| bone), rest), model_from_bone.inverse()));
        }
        let bindings = std::array::from_fn(|slot| placed[index_of(slot)]);
        Ok(Self { skeleton: builder.build()?, bindings, joints })
    }

    /// Where a bone is in a stance.
    pub fn locate(&self, stance: &Stance, slot: usize) -> Vec3 {
        let joint = |slot: usize| &self.joints[self.bindings[slot].0.index()];
        joint(slot).parent.map_or(stance.root, |parent| {
            self.locate(stance, parent) + stance.turns[parent] * (joint(slot).position - joint(parent).position)
        })
    }

    /// Samples a motion, which is given the time as a fraction of `duration`. The joints must have the model's axes.
    pub fn bake(&self, name: &str, duration: f32, motion: impl Fn(f32) -> Stance) -> ClipBuilder {
        let stances: Vec<_> = key_phases(duration).map(motion).collect();
        let mut clip = Clip::builder(name, &self.skeleton);
        for joint in &self.joints {
            let bone = self.bindings[joint.slot].0;
            let parent_turn = |stance: &Stance| joint.parent.map_or(Quat::IDENTITY, |slot| stance.turns[slot]);
            let locals = stances.iter().map(|stance| parent_turn(stance).inverse() * stance.turns[joint.slot]);
            clip = clip.rotation(bone, keys(duration, locals));
            if joint.parent.is_none() {
                clip = clip.translation(bone, keys(duration, stances.iter().map(|stance| stance.root)));
            }
        }
        clip
    }
}

/// Samples a morph's weight at the same times as [`Armature::bake`].
pub fn morph_keys(duration: f32, weight: impl Fn(f32) -> f32) -> Keys<f32> {
    keys(duration, key_phases(duration).map(weight))
}

fn key_phases(duration: f32) -> impl Iterator<Item = f32> {
    steps((duration * KEYS_PER_SECOND).round() as usize)
}

fn keys<T>(duration: f32, values: impl Iterator<Item = T>) -> Keys<T> {
    Keys::linear(key_phases(duration).map(|phase| phase * duration).collect(), values.collect())
}
