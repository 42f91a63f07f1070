//! A modifier as a host describes it.

use glam::{Quat, Vec3};

use crate::{
    Result,
    asset::BoneId,
    crowd::{
        marker::{Marker, check_point},
        springs::SpringRig,
    },
    error::ensure,
};

/// In radians. Further round than this, a gaze lets go, so that it does not snap from one shoulder to the other.
const MOST_YAW: f32 = 2.35;
const MOST_PITCH: f32 = 1.5;
const MAX_FADE_SECONDS: f32 = 1e6;

/// What to look at or reach for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Goal {
    /// A place in the world.
    Point(Vec3),
    /// Wherever the marker is.
    Marker(Marker),
}

impl From<Vec3> for Goal {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<&Marker> for Goal {
    fn from(marker: &Marker) -> Self {
        Self::Marker(marker.clone())
    }
}

/// A character has at most one modifier in each slot. They are applied in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ModifierSlot {
    /// [`Modifier::rotate`] on this bone.
    Rotate(BoneId),
    /// [`Modifier::plant_feet`].
    Feet,
    /// [`Modifier::look_at`].
    LookAt,
    /// [`Modifier::reach`] with this bone.
    Reach(BoneId),
    /// [`Modifier::springs`].
    Springs,
}

/// An adjustment to whatever a character plays. [`Crowd::modify`](crate::Crowd::modify) checks the numbers.
#[derive(Clone, Debug)]
#[must_use]
pub struct Modifier {
    pub(crate) slot: ModifierSlot,
    pub(crate) goal: Goal,
    pub(crate) rotation: Quat,
    pub(crate) weight: f32,
    pub(crate) fade_seconds: f32,
    pub(super) limits: [f32; 2],
    /// The head or the feet, if the host chose them.
    pub(super) bones: Vec<BoneId>,
    pub(super) forward: Option<Vec3>,
    pub(crate) springs: Option<SpringRig>,
}

impl Modifier {
    /// Turns the face toward a goal. The spine and the neck share the turn, and the eyes add what the head cannot.
    pub fn look_at(goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), ..Self::of(ModifierSlot::LookAt) }
    }

    /// Brings a hand, a foot or any other bone to a goal, by bending the two bones above it.
    pub fn reach(end: BoneId, goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), ..Self::of(ModifierSlot::Reach(end)) }
    }

    /// Replaces a bone's rotation on its parent.
    pub fn rotate(bone: BoneId, rotation: Quat) -> Self {
        Self { rotation, ..Self::of(ModifierSlot::Rotate(bone)) }
    }

    /// Keeps each foot as high over the crowd's [`Ground`](crate::Ground) as its clip has it over the floor, and lowers
    /// the body until all can reach. With more than two feet, the body also pitches with the slope.
    pub fn plant_feet() -> Self {
        Self::of(ModifierSlot::Feet)
    }

    /// Turns the bones that follow others, and then swings hair, tails and cloth as the character moves.
    ///
    /// The GPU and the CPU each remember the swing from the last time that they posed the character. So for a socket
    /// on a spring, ask for its [`bone_transform`](crate::Crowd::bone_transform) in every frame.
    pub fn springs(rig: &SpringRig) -> Self {
        Self { springs: Some(rig.clone()), ..Self::of(ModifierSlot::Springs) }
    }

    fn of(slot: ModifierSlot) -> Self {
        let (goal, rotation, limits) = (Goal::Point(Vec3::ZERO), Quat::IDENTITY, [1.4, 0.8]);
        Self {
            slot,
            goal,
            rotation,
            weight: 1.0,
            fade_seconds: 0.0,
            limits,
            bones: Vec::new(),
            forward: None,
            springs: None,
        }
    }

    /// From 0 to 1: how much of the adjustment is made.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Eases over this many seconds from the weight and the goal that its slot had.
    pub fn fade(self, seconds: f32) -> Self {
        Self { fade_seconds: seconds, ..self }
    }

    /// For [`look_at`](Self::look_at): how far the face may turn from where its clips point it, in radians. `yaw` is
    /// 1.4 by default and at most 2.35. `pitch` is 0.8 by default and at most 1.5.
    pub fn limits(self, yaw: f32, pitch: f32) -> Self {
        Self { limits: [yaw, pitch], ..self }
    }

    /// For [`look_at`](Self::look_at) with a rig that is not a humanoid: the head, and the way that it faces at rest
    /// in model space. Its parent shares the turn.
    pub fn with_head(self, head: BoneId, forward: Vec3) -> Self {
        Self { bones: vec![head], forward: Some(forward), ..self }
    }

    /// For [`plant_feet`](Self::plant_feet): up to four feet, in place of those that are found.
    pub fn with_feet(self, feet: &[BoneId]) -> Self {
        Self { bones: feet.to_vec(), ..self }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let (Self { weight, rotation, .. }, [yaw, pitch]) = (&self, self.limits);
        check_fade(self.fade_seconds)?;
        ensure!((0.0..=1.0).contains(weight), "weight", "{weight} is not from 0 to 1");
        ensure!(rotation.length().is_normal(), "rotation", "{rotation} is not a rotation");
        ensure!((0.0..=MOST_YAW).contains(&yaw), "yaw", "{yaw} is not from 0 to {MOST_YAW} radians");
        ensure!((0.0..=MOST_PITCH).contains(&pitch), "pitch", "{pitch} is not from 0 to {MOST_PITCH} radians");
        ensure!(self.forward.is_none_or(|way| way.length().is_normal()), "forward", "it is zero or is not finite");
        if let Goal::Point(point) = self.goal {
            check_point(point)?;
        }
        Ok(Self { rotation: rotation.normalize(), ..self })
    }
}

pub(crate) fn check_fade(seconds: f32) -> Result<()> {
    ensure!((0.0..=MAX_FADE_SECONDS).contains(&seconds), "fade", "{seconds} is not from 0 to a million seconds");
    Ok(())
}
