//! Bone names, body regions, attaching parts by bone name, and retargeting.
#![forbid(unsafe_code)]

mod attach;
mod axes;
mod detect;
mod human_bone;
mod label;
mod map;
mod matching;
mod shape;
#[cfg(test)]
mod tests;
mod tree;
mod zone;

pub use attach::MissingBones;
pub use human_bone::HumanBone;
pub use map::Rig;
pub use zone::{BodyZone, Region};
