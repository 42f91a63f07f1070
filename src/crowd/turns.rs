//! Rotations and rigid motions with no trigonometry, as in `shaders/passes/posing/turns.glsl`.
//!
//! Angles are kept as a cosine and a sine, since a GPU's trigonometry may be rough.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};

use crate::asset::BoneId;

/// A rotation, and then a shift.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Turn(pub Quat, pub Vec3);

impl Turn {
    pub fn taking(rotation: Quat, from: Vec3, to: Vec3) -> Self {
        Self(rotation, to - rotation * from)
    }

    pub fn of(self, point: Vec3) -> Vec3 {
        self.0 * point + self.1
    }

    pub fn apply(self, branch: &[BoneId], bones: &mut [Affine3A]) {
        let matrix = Affine3A::from_rotation_translation(self.0, self.1);
        branch.iter().for_each(|bone| bones[bone.index()] = matrix * bones[bone.index()]);
    }
}

pub(super) fn unit(vector: Vec3) -> Vec3 {
    vector / vector.length_squared().max(1e-30).sqrt()
}

/// Half a turn, which could be either way, is none.
pub(super) fn rotation_of(axis: Vec3, w: f32) -> Quat {
    Quat::from_vec4(axis.extend(w.max(1e-12)).normalize_or(Vec4::W))
}

pub(super) fn about(axis: Vec3, angle: Vec2) -> Quat {
    rotation_of(axis * angle.y, 1.0 + angle.x)
}

/// The shortest rotation from one direction to another.
pub(super) fn arc(from: Vec3, to: Vec3) -> Quat {
    let [from, to] = [from, to].map(unit);
    rotation_of(from.cross(to), 1.0 + from.dot(to))
}

pub(super) fn partly(rotation: Quat, share: f32) -> Quat {
    rotation_of(rotation.xyz() * share, 1.0 + (rotation.w - 1.0) * share)
}
