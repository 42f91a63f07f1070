//! One rigid piece of a ragdoll.

use super::Capsule;
use crate::{Result, error::ensure};

/// One rigid piece of a [`Ragdoll`](super::Ragdoll), with the limits of the joint that it hangs by. Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limb {
    /// Where it is in the rest pose, in model space.
    pub capsule: Capsule,
    /// In kilograms, whatever the character's scale.
    pub mass: f32,
    /// The least and the most that it bends, from straight: forward, but backward for a knee and upward for a foot.
    pub bend: [f32; 2],
    /// How far it swings to either side. With no sway and no twist, the joint is a hinge.
    pub sway: f32,
    /// How far it turns either way about its length.
    pub twist: f32,
}

impl Limb {
    pub(super) fn is_hinge(&self) -> bool {
        self.sway == 0.0 && self.twist == 0.0
    }

    pub(super) fn check(&self) -> Result<()> {
        use std::f32::consts::PI;
        let Self { capsule, mass, bend: [least, most], sway, twist } = *self;
        capsule.check()?;
        ensure!((1e-3..=1e6).contains(&mass), "mass", "{mass} is not from a gram to a thousand tonnes");
        ensure!(-PI <= least && least <= most && most <= PI, "bend", "{least} to {most} is not a range within -π to π");
        for (field, value) in [("sway", sway), ("twist", twist)] {
            ensure!((0.0..=PI).contains(&value), field, "{value} is not from 0 to π");
        }
        Ok(())
    }
}
