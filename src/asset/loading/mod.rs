//! What one load may open, and how much it may take.
#![cfg_attr(not(feature = "files"), allow(dead_code, unused_imports, reason = "a baked model names no other file"))]

mod budget;
mod confinement;
mod files;
mod options;

pub(super) use budget::Budget;
pub(crate) use confinement::Confinement;
pub(super) use confinement::Named;
pub(super) use files::{Bytes, Files, Lookup};
pub use options::{InputFiles, LoadOptions};
