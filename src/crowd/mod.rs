//! The characters. A [`Crowd`] holds the truth, and a renderer only mirrors it.
#![forbid(unsafe_code)]

mod adapting;
mod changes;
mod characters;
mod event;
mod following;
mod getting_up;
mod id;
mod lying;
mod playing;
mod posing;
mod rejoining;

pub(crate) use changes::{Changes, Revision};
pub use characters::Crowd;
pub(crate) use characters::{Character, matrix_rows};
pub use event::ClipEvent;
pub use getting_up::{GetUp, Rising, Stance};
pub use id::CharacterId;
pub use lying::Facing;
pub use posing::PosedPart;
