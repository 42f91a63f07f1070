//! Makes and damages glTF files. The `model` fuzz target and the stress tests use this too.

pub mod exercise;
pub mod file;
#[path = "../../support/memory.rs"]
pub mod memory;
pub mod mutate;
pub mod pictures;
pub mod samples;
pub mod vrm;
