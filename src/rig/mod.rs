//! Bone names, body regions, attaching parts by bone name, and retargeting.
#![forbid(unsafe_code)]

mod aim;
mod attach;
mod axes;
mod body;
mod bone_map;
mod copies;
mod derived_clip;
mod detect;
mod fit;
mod foot;
mod guess;
mod human_bone;
mod humanoid;
mod label;
mod links;
mod matching;
mod neutral;
mod retarget;
mod straighten;
mod t_pose;
#[cfg(test)]
mod tests;
mod transfer;
mod tree;
mod zone;

pub use attach::MissingBones;
pub use human_bone::HumanBone;
pub use humanoid::Rig;
pub use retarget::Retarget;
pub use zone::{BodyZone, Region};
