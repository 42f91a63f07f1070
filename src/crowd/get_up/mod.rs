//! Going limp, and getting up: find how the torso lies, choose the nearest clip, and blend into it.

mod blend;
mod options;
mod stance;
mod torso;

pub use options::GetUp;
pub use stance::{Rising, Stance};
pub use torso::Facing;
