//! The characters. A [`Crowd`] holds the truth, and a renderer only mirrors it.
#![forbid(unsafe_code)]

mod changes;
mod characters;
mod event;
mod get_up;
mod id;
mod playback;
mod pose;
mod retarget_cache;
mod root_motion_and_events;

pub(crate) use changes::{Changes, Revision};
pub use characters::Crowd;
pub(crate) use characters::{Character, matrix_rows};
pub use event::ClipEvent;
pub use get_up::{Facing, GetUp, Rising, Stance};
pub use id::CharacterId;
pub use pose::PosedPart;
