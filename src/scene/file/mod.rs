//! Scene files.

mod build;
mod contents;
mod edit;
mod origin;
mod read;
mod read_look;
mod storage;
mod write;

pub use contents::{Scene, SceneCamera, SceneGroup, SceneLight};
