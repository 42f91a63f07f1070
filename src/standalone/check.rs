//! Turns failures into errors.

use crate::{Error, Result};

pub(super) fn checked<T>(call: &'static str, result: ash::prelude::VkResult<T>) -> Result<T> {
    result.map_err(|result| Error::vulkan(call, result))
}

pub(super) fn require(holds: bool, element: &str, cause: impl ToString) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(element, cause)) }
}
