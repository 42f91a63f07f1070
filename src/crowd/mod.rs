//! The characters, with their transforms, looks and playbacks.
//!
//! [`Crowd::spawn`] adds a character and returns its [`CharacterId`]. Move it with [`Crowd::set_transform`], dress it
//! with [`Crowd::set_look`] and animate it with [`Crowd::play`]. [`Crowd::advance`] moves the clock that they all follow,
//! and gathers [`ClipEvent`]s. A character that has fallen gets up as a [`GetUp`] says.
//!
//! A [`Modifier`] has a character look at a [`Goal`], reach for it, plant its feet on the [`Ground`], or
//! swing the bones of a [`SpringRig`]. With
//! [`Crowd::mount`], one character rides on another.
//!
//! A crowd needs no GPU. It holds the truth and a renderer only mirrors what has changed, so a lost device costs no data.
#![forbid(unsafe_code)]

mod changes;
mod characters;
mod coloring;
mod effects;
mod event;
mod get_up;
mod ground;
mod id;
mod marker;
mod modifier;
mod modifying;
mod picking;
mod placing;
mod playback;
mod pose;
mod retarget_cache;
mod riding;
mod root_motion_and_events;
mod springs;
mod turns;

pub(crate) use changes::{Changes, Revision};
pub use characters::Crowd;
#[cfg(feature = "capi")]
pub(crate) use characters::check_transform;
pub(crate) use characters::{Character, matrix_rows};
pub(crate) use effects::Effects;
pub use event::ClipEvent;
pub use get_up::{Facing, GetUp, Rising, Stance};
pub use ground::Ground;
pub use id::CharacterId;
pub use marker::Marker;
pub(crate) use modifier::{Applied, Gaze, Limb, Modifiers, Operation, Ramp};
pub use modifier::{Goal, Modifier, ModifierSlot};
pub use picking::RayHit;
pub use pose::PosedPart;
pub use springs::SpringRig;
pub(crate) use springs::{Bar, Follower, SpringRigData};
