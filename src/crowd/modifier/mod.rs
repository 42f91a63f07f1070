//! What adjusts a pose after the playbacks have made it. `shaders/passes/posing/modify.comp` does the same.

mod anatomy;
mod description;
mod ramp;
mod solver;
mod stack;

pub(crate) use anatomy::{Gaze, Limb, Operation};
pub(super) use description::check_fade;
pub use description::{Goal, Modifier, ModifierSlot};
pub(crate) use ramp::Ramp;
pub(super) use solver::Solver;
pub(crate) use stack::{Applied, Lean, Modifiers, Seat};
