//! Makes and damages glTF files. The `model` fuzz target uses this too.

pub mod file;
pub mod memory;
pub mod mutate;
pub mod pictures;
pub mod samples;
