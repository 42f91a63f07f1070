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
mod formation;
mod group;
mod layout;
#[cfg(feature = "files")]
mod library;
mod member;
mod path;
mod plaza;
mod ranks;
mod rings;
mod stride;
mod troupe;
mod variety;

#[cfg(feature = "files")]
pub use file::{BuiltScene, Scene, SceneCamera, SceneGroup, SceneLight, SceneTerrain};
pub use formation::Formation;
pub use group::Group;
#[cfg(feature = "files")]
pub use library::Library;
pub use member::Member;
pub use ranks::Drill;
pub use stride::{stride_speed, stride_velocity};
pub use troupe::Troupe;
pub use variety::Variety;
