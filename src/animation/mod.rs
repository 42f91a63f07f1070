//! What a character is playing, and the CPU sampler that gives the same pose as the shaders.
#![forbid(unsafe_code)]

mod animator;
mod clock;
mod entry;
mod events;
mod mask;
mod playback;
mod pose;
mod root_motion;
mod sampler;
mod stages;
mod track;
mod travel;

pub(crate) use animator::Animator;
pub(crate) use clock::{Clock, Fixed};
pub(crate) use entry::Entry;
pub use events::ClipEventKind;
pub use mask::BoneMask;
pub(crate) use mask::MaskData;
pub(crate) use playback::Source;
pub use playback::{Layer, Playback, Repeat};
pub use pose::Pose;
pub use root_motion::RootMotion;
pub(crate) use stages::PoseStages;
pub(crate) use track::short_arc;
pub(crate) use travel::Travel;
