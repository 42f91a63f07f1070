//! Drawing through `throng::standalone`: a validated target, things to put in front of it, and measures of the picture.

mod lease;
mod measures;
mod studio;
mod subjects;

pub use measures::*;
pub use studio::*;
pub use subjects::*;
