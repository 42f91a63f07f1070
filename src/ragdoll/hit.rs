use glam::Vec3;

use super::capsule::MAX_LENGTH;
use crate::{Result, error::ensure};

/// What makes a character go limp, in world space and units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Hit {
    pub(super) impulse: Vec3,
    pub(super) point: Vec3,
    pub(super) velocity: Vec3,
}

impl Hit {
    /// No blow at all: the character just collapses.
    pub fn new() -> Self {
        Self::default()
    }

    /// A blow at a point, in kilograms times units a second. For a person in metres, 100 is a hard shove.
    ///
    /// The limbs nearest the point take most of it.
    pub fn impulse(self, impulse: Vec3, point: Vec3) -> Self {
        Self { impulse, point, ..self }
    }

    /// Adds a velocity to the whole body. Give the one at which you were moving the character's transform; that of
    /// its animation and root motion is already known.
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        for (field, value) in [("impulse", self.impulse), ("point", self.point), ("velocity", self.velocity)] {
            ensure!(
                value.length() <= MAX_LENGTH,
                format_args!("hit, {field}"),
                "{value} is not finite, or is too large"
            );
        }
        Ok(())
    }
}
