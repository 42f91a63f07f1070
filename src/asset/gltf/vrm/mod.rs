//! The extensions of VRM 0.x, VRM 1.0 and VRM Animation. MToon is read with the other materials.

mod dynamics;
mod expressions;
mod humanoid;
mod names;

pub(super) use dynamics::read_dynamics;
pub(super) use expressions::{Expressions, animated_expressions};
pub(super) use humanoid::humanoid_roles;
