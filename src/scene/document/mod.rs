//! Versioned TOML files, as editors save them, with a line number on every error.

mod text;
mod value;
mod version;
pub(super) mod write;

pub(super) use text::Document;
pub(super) use value::{Table, Value};
pub(super) use version::VERSION;
