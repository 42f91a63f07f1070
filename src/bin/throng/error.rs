//! The command's errors, which are only ever printed.

pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;
