//! What the test programs share. It is also the library of `fuzz/`, so its files name each other through `super`.
#![allow(dead_code, unused_imports, reason = "each program uses its own share")]

pub mod corpus;
#[cfg(target_os = "linux")]
pub mod display;
#[cfg(feature = "standalone")]
pub mod drawing;
pub mod files;
#[cfg(feature = "gltf")]
pub mod gltf;
#[cfg(feature = "standalone")]
pub mod harness;
pub mod memory;
pub mod modifiers;
pub mod process;
pub mod random;
pub mod refusal;
#[cfg(feature = "files")]
pub mod round_trip;
