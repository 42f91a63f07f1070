use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{skeleton::bone_at, table::restore_all};
use crate::{
    Result,
    asset::{BoneId, Collider, ColliderShape, Constraint, ConstraintKind, Dynamics, Skeleton, Spring, SpringJoint},
};

#[derive(Serialize, Deserialize)]
pub(super) struct StoredDynamics {
    springs: Vec<StoredSpring>,
    colliders: Vec<StoredCollider>,
    constraints: Vec<StoredConstraint>,
}

#[derive(Serialize, Deserialize)]
struct StoredSpring {
    /// The bone, stiffness, drag, gravity and radius of each.
    joints: Vec<(usize, f32, f32, Vec3, f32)>,
    colliders: Vec<usize>,
    center: Option<usize>,
    tip: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredCollider {
    bone: usize,
    start: Vec3,
    /// For a capsule.
    end: Option<Vec3>,
    radius: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredConstraint {
    bone: usize,
    source: usize,
    kind: StoredKind,
    weight: f32,
}

#[derive(Serialize, Deserialize)]
enum StoredKind {
    Roll(Vec3),
    Aim(Vec3),
    Rotation,
}

impl StoredDynamics {
    pub fn of(dynamics: &Dynamics) -> Self {
        let joint = |one: &SpringJoint| (one.bone.index(), one.stiffness, one.drag, one.gravity, one.radius);
        let spring = |Spring { joints, colliders, center, tip }: &Spring| StoredSpring {
            joints: joints.iter().map(joint).collect(),
            colliders: colliders.clone(),
            center: center.map(BoneId::index),
            tip: *tip,
        };
        let collider = |one: &Collider| {
            let (start, end, radius) = match one.shape {
                ColliderShape::Sphere { center, radius } => (center, None, radius),
                ColliderShape::Capsule { ends, radius } => (ends[0], Some(ends[1]), radius),
            };
            StoredCollider { bone: one.bone.index(), start, end, radius }
        };
        let constraint = |one: &Constraint| {
            let kind = match one.kind {
                ConstraintKind::Roll(axis) => StoredKind::Roll(axis),
                ConstraintKind::Aim(axis) => StoredKind::Aim(axis),
                ConstraintKind::Rotation => StoredKind::Rotation,
            };
            StoredConstraint { bone: one.bone.index(), source: one.source.index(), kind, weight: one.weight }
        };
        Self {
            springs: dynamics.springs.iter().map(spring).collect(),
            colliders: dynamics.colliders.iter().map(collider).collect(),
            constraints: dynamics.constraints.iter().map(constraint).collect(),
        }
    }

    pub fn restore(self, skeleton: &Skeleton) -> Result<Dynamics> {
        let bone = |place: usize| bone_at(skeleton, place);
        let colliders =
            restore_all(self.colliders, "collider", |StoredCollider { bone: place, start, end, radius }| {
                let sphere = ColliderShape::Sphere { center: start, radius };
                let shape = end.map_or(sphere, |end| ColliderShape::Capsule { ends: [start, end], radius });
                Ok(Collider { bone: bone(place)?, shape })
            })?;
        let springs = restore_all(self.springs, "spring", |spring| {
            let joints = restore_all(spring.joints, "joint", |(place, stiffness, drag, gravity, radius)| {
                Ok(SpringJoint { bone: bone(place)?, stiffness, drag, gravity, radius })
            })?;
            spring.colliders.iter().try_for_each(|&place| super::table::at(&colliders, place, "collider").map(drop))?;
            Ok(Spring {
                joints,
                colliders: spring.colliders,
                center: spring.center.map(bone).transpose()?,
                tip: spring.tip,
            })
        })?;
        let constraints = restore_all(self.constraints, "constraint", |one| {
            let kind = match one.kind {
                StoredKind::Roll(axis) => ConstraintKind::Roll(axis),
                StoredKind::Aim(axis) => ConstraintKind::Aim(axis),
                StoredKind::Rotation => ConstraintKind::Rotation,
            };
            Ok(Constraint { bone: bone(one.bone)?, source: bone(one.source)?, kind, weight: one.weight })
        })?;
        Ok(Dynamics { springs, colliders, constraints })
    }
}
