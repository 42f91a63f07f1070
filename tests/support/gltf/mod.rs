//! Makes and damages glTF files.

pub mod exercise;
pub mod file;
pub mod mutate;
pub mod pictures;
pub mod samples;
pub mod vrm;
