//! Makes and damages glTF files, and the models baked from them.

pub mod baked;
pub mod exercise;
pub mod file;
pub mod mutate;
pub mod pictures;
pub mod samples;
pub mod vrm;
