//! Turns failures into errors.

use crate::{Error, Result};

pub(super) fn checked<T>(call: &'static str, result: ash::prelude::VkResult<T>) -> Result<T> {
    result.map_err(|result| Error::Vulkan { call, result })
}
