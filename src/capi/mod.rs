//! The C interface. `assets/throng.h` is generated from these files, and `docs/c.md` is its manual.
//!
//! Every function that takes a pointer has one safety rule, which `cbindgen.toml` puts at the top of the header: it is
//! null, or it points at as many values as the call says.
#![allow(clippy::missing_safety_doc)]

mod allocator;
mod arguments;
mod assets;
mod characters;
mod device;
mod frame;
mod handles;
mod modifiers;
mod playing;
mod renderer;
mod results;
mod status;
mod target;
/// cbindgen:ignore
mod vulkan;
