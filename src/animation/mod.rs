//! What a character is playing, and the CPU sampler that gives the same pose as the shaders.
#![forbid(unsafe_code)]

mod animator;
mod clock;
mod entry;
mod mask;
mod playback;
mod pose;
mod sampler;
mod track;

pub(crate) use animator::Animator;
pub(crate) use clock::{Clock, Fixed};
pub(crate) use entry::Entry;
pub use mask::BoneMask;
pub(crate) use mask::MaskData;
pub(crate) use playback::Source;
pub use playback::{Layer, Playback, Repeat};
pub use pose::Pose;
pub(crate) use track::short_arc;
