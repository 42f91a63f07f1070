//! Bones that swing, or that follow others. `shaders/passes/posing/springs.comp` does the same.

mod constraints;
mod rig;
mod swing;

pub(crate) use constraints::Follower;
pub use rig::SpringRig;
pub(crate) use rig::{Bar, SpringRigData};
pub(crate) use swing::SpringState;
