//! Which bones of a skeleton are a humanoid's, and what follows from knowing that.
//!
//! [`Rig::detect`] gives each [`HumanBone`] to a bone, by its name or by the skeleton's shape. That places each bone in a
//! [`BodyZone`], which a look can hide, and in a [`Region`], which an outfit paints.
//!
//! [`Retarget`] carries poses and clips from one humanoid to another; a crowd does so by itself when a clip is for
//! another skeleton. [`Model::parts_bound_to`](crate::Model::parts_bound_to) puts one model's parts on another's
//! skeleton, matching bones by name.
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
mod mirror;
mod neutral;
mod retarget;
mod straighten;
mod t_pose;
#[cfg(test)]
mod tests;
mod transfer;
mod tree;
mod twist;
mod zone;

pub use attach::MissingBones;
pub use human_bone::HumanBone;
pub use humanoid::Rig;
pub use retarget::Retarget;
pub use zone::{BodyZone, Region};
