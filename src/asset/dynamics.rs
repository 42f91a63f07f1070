//! A VRM's spring bones and node constraints. They are read, and are not yet simulated.

use glam::Vec3;

use super::BoneId;

/// The secondary motion that a [`Model`](super::Model) asks for, in the terms of VRM 1.0 whatever the file's version.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Dynamics {
    /// Hair, tails and cloth that swing.
    pub springs: Vec<Spring>,
    /// What springs bounce off.
    pub colliders: Vec<Collider>,
    /// Bones that follow other bones.
    pub constraints: Vec<Constraint>,
}

/// Bones that swing together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spring {
    /// Parents first. A chain, or in VRM 0.x a whole branch.
    pub joints: Vec<SpringJoint>,
    /// Indices into [`Dynamics::colliders`].
    pub colliders: Vec<usize>,
    /// The bone whose own movement the spring does not feel.
    pub center: Option<BoneId>,
}

/// One bone of a [`Spring`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpringJoint {
    /// The bone that turns.
    pub bone: BoneId,
    /// How hard it returns to its animated direction.
    pub stiffness: f32,
    /// From 0 to 1: the share of its speed that it loses in a step.
    pub drag: f32,
    /// The pull on its tip, in world space.
    pub gravity: Vec3,
    /// The radius of its tip, against colliders.
    pub radius: f32,
}

/// A shape on a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// The bone that carries it.
    pub bone: BoneId,
    /// In that bone's space.
    pub shape: ColliderShape,
}

/// The shape of a [`Collider`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ColliderShape {
    /// A ball.
    Sphere {
        /// Its middle.
        center: Vec3,
        /// Its radius.
        radius: f32,
    },
    /// Every point within `radius` of a line.
    Capsule {
        /// The ends of the line.
        ends: [Vec3; 2],
        /// Its radius.
        radius: f32,
    },
}

/// A bone that turns with another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Constraint {
    /// The bone that is turned.
    pub bone: BoneId,
    /// The bone that it follows.
    pub source: BoneId,
    /// How it follows.
    pub kind: ConstraintKind,
    /// From 0 to 1.
    pub weight: f32,
}

/// How a [`Constraint`] follows its source. Axes are the turned bone's own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConstraintKind {
    /// It takes the source's turn about this axis alone, as a twist bone does.
    Roll(Vec3),
    /// It points this axis at the source.
    Aim(Vec3),
    /// It takes the source's whole turn.
    Rotation,
}
