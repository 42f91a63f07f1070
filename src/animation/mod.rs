//! What a character is playing, and the CPU sampler that gives the same pose as the shaders.
#![forbid(unsafe_code)]

mod pose;
mod track;

pub use pose::Pose;
pub(crate) use track::short_arc;
