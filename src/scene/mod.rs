//! Ready-made arrangements of characters. With the `files` feature: scene files, and looks from an asset folder.
#![forbid(unsafe_code)]

mod body_bounds;
mod describe;
#[cfg(feature = "files")]
mod disk;
#[cfg(feature = "files")]
mod document;
#[cfg(feature = "files")]
mod file;
mod group;
mod layout;
#[cfg(feature = "files")]
mod library;
mod member;
mod orbit;
mod plaza;
mod rings;
mod stride;

#[cfg(feature = "files")]
pub use file::{Scene, SceneCamera, SceneGroup, SceneLight};
pub use group::{Formation, Group, Troupe};
#[cfg(feature = "files")]
pub use library::Library;
pub use member::Member;
pub use stride::{stride_speed, stride_velocity};
