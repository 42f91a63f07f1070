//! Ready-made arrangements of characters.
#![forbid(unsafe_code)]

mod group;
mod member;
mod rings;
mod stride;

pub use group::{Formation, Group, Troupe};
pub use member::Member;
