//! Contains the panics of other crates' decoders.

use crate::{Error, Result};

/// Runs another crate's decoder. Should it panic on damaged data, only this file fails.
pub(super) fn guarded<T>(element: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::invalid(element, "it is damaged")))
}
