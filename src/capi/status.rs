//! Turns errors and panics into a status and a message.

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

use crate::{Error, Result};

/// How a call went. One that fails changes nothing, and `throng_message` says why.
#[repr(C)]
#[derive(Clone, Copy)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum ThrongStatus {
    ThrongOk = 0,
    /// An argument is null, has the wrong size or breaks a rule, or a file does.
    ThrongInvalid = 1,
    /// A handle is zero, was released, is of another kind or belongs to another owner.
    ThrongStaleHandle = 2,
    /// A file could not be read.
    ThrongIo = 3,
    /// The device lacks something.
    ThrongUnsupported = 4,
    /// The allocator refused a request.
    ThrongOutOfMemory = 5,
    /// A Vulkan call failed.
    ThrongVulkan = 6,
    /// A fault in the library. Release what the call was given.
    ThrongInternal = 7,
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Why this thread's last call failed, in UTF-8, or an empty string if it did not. It lasts until the thread's next call.
#[unsafe(no_mangle)]
pub extern "C" fn throng_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub fn guarded(call: impl FnOnce() -> Result<()>) -> ThrongStatus {
    let (status, message) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => (ThrongStatus::ThrongOk, String::new()),
        Ok(Err(error)) => (status_of(&error), error.to_string()),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            (ThrongStatus::ThrongInternal, format!("internal fault: {}", text.unwrap_or_default()))
        }
    };
    // A destructor may call after the thread's own storage has gone.
    let _ = MESSAGE.try_with(|own| own.replace(CString::new(message.replace('\0', "\\0")).unwrap_or_default()));
    status
}

fn status_of(error: &Error) -> ThrongStatus {
    match error {
        Error::Invalid { .. } | Error::UnknownName { .. } => ThrongStatus::ThrongInvalid,
        Error::InFile { cause, .. } => status_of(cause),
        Error::Io { .. } => ThrongStatus::ThrongIo,
        Error::StaleHandle(_) => ThrongStatus::ThrongStaleHandle,
        Error::Unsupported(_) => ThrongStatus::ThrongUnsupported,
        Error::Allocation { .. } => ThrongStatus::ThrongOutOfMemory,
        Error::Vulkan { .. } => ThrongStatus::ThrongVulkan,
    }
}

#[cfg(test)]
#[test]
fn a_panic_becomes_a_status() {
    assert!(matches!(guarded(|| panic!("lost \0{}", 3)), ThrongStatus::ThrongInternal));
    assert_eq!(MESSAGE.take().to_str(), Ok("internal fault: lost \\03"));
}
