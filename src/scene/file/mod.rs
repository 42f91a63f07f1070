//! Scene files.

mod build;
mod build_group;
mod contents;
mod edit;
mod origin;
mod read;
mod read_group;
mod read_look;
mod storage;
mod terrain;
mod write;

pub use build::BuiltScene;
pub use contents::{Scene, SceneCamera, SceneGroup, SceneLight};
pub use terrain::SceneTerrain;
