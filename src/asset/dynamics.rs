//! Spring bones and node constraints, as a VRM or a host describes them.

use glam::Vec3;

use super::BoneId;

/// Secondary motion, in the terms of VRM 1.0. Take it from [`Model::dynamics`](super::Model::dynamics), or fill the
/// default, and make a [`SpringRig`](crate::SpringRig) of it. Lengths are in model units.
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
    /// The length of a last bone, which goes on in line with the way from its parent. At zero, such a bone only marks
    /// where the one before it ends.
    pub tip: f32,
}

impl Spring {
    /// Bones that each point at the next one below them. They have a stiffness of 1, a drag of 0.5 and no gravity.
    pub fn new(bones: impl IntoIterator<Item = BoneId>) -> Self {
        let joint = |bone| SpringJoint { bone, stiffness: 1.0, drag: 0.5, gravity: Vec3::ZERO, radius: 0.0 };
        Self { joints: bones.into_iter().map(joint).collect(), colliders: Vec::new(), center: None, tip: 0.0 }
    }

    /// Changes every joint.
    #[must_use]
    pub fn with_joints(mut self, change: impl FnMut(&mut SpringJoint)) -> Self {
        self.joints.iter_mut().for_each(change);
        self
    }

    /// Sets [`tip`](Self::tip).
    #[must_use]
    pub fn with_tip(self, tip: f32) -> Self {
        Self { tip, ..self }
    }

    /// Sets [`colliders`](Self::colliders).
    #[must_use]
    pub fn with_colliders(self, colliders: impl IntoIterator<Item = usize>) -> Self {
        Self { colliders: colliders.into_iter().collect(), ..self }
    }
}

/// One bone of a [`Spring`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpringJoint {
    /// The bone that turns.
    pub bone: BoneId,
    /// How hard it returns to its animated direction.
    pub stiffness: f32,
    /// From 0 to 1: the share of its speed that it loses in a sixtieth of a second.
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

impl Collider {
    /// A ball, with its centre in the bone's space.
    pub fn sphere(bone: BoneId, center: Vec3, radius: f32) -> Self {
        Self { bone, shape: ColliderShape::Sphere { center, radius } }
    }

    /// A capsule, with its ends in the bone's space.
    pub fn capsule(bone: BoneId, ends: [Vec3; 2], radius: f32) -> Self {
        Self { bone, shape: ColliderShape::Capsule { ends, radius } }
    }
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

impl Constraint {
    /// A constraint from its four fields.
    pub fn new(bone: BoneId, source: BoneId, kind: ConstraintKind, weight: f32) -> Self {
        Self { bone, source, kind, weight }
    }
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
