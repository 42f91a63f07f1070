//! Bone names, body regions, attaching parts by bone name, and retargeting.
#![forbid(unsafe_code)]

mod attach;
mod axes;
mod bake;
mod body;
mod copies;
mod detect;
mod extras;
mod fit;
mod foot;
mod human_bone;
mod label;
mod links;
mod map;
mod matching;
mod neutral;
mod retarget;
mod shape;
mod straighten;
mod t_pose;
#[cfg(test)]
mod tests;
mod transfer;
mod tree;
mod zone;

pub use attach::MissingBones;
pub use human_bone::HumanBone;
pub use map::Rig;
pub use retarget::Retarget;
pub use zone::{BodyZone, Region};
