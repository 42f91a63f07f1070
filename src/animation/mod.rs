//! What a character plays, and the poses that result.
//!
//! A [`Playback`] is a clip, a blend of two clips, a point of a [`BlendSpace`] or a held [`Pose`], with a speed, a fade and a way to [`Repeat`]. Give
//! it to [`Crowd::play`](crate::Crowd::play). A higher [`Layer`] replaces or adds to those below, on the bones that its
//! [`BoneMask`] covers. A clip with [`RootMotion`] moves the character itself.
//!
//! The GPU samples and blends playbacks from their start times, so a character that you leave alone costs the CPU
//! nothing. [`Crowd::pose`](crate::Crowd::pose) works out the same pose on the CPU when you ask.
#![forbid(unsafe_code)]

mod animator;
mod blend_space;
mod clock;
mod dual_quaternion;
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
pub use blend_space::BlendSpace;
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
pub(crate) use track::{blend_arc, short_arc};
pub(crate) use travel::Travel;
