//! Holds one load to the limits of its [`LoadOptions`].

use std::cell::Cell;

use super::LoadOptions;
use crate::{Error, Result};

pub(crate) struct Budget<'a> {
    pub options: &'a LoadOptions,
    file_bytes: Cell<u64>,
    decoded_bytes: Cell<u64>,
    is_exceeded: Cell<bool>,
}

impl<'a> Budget<'a> {
    pub fn new(options: &'a LoadOptions) -> Self {
        Self { options, file_bytes: Cell::new(0), decoded_bytes: Cell::new(0), is_exceeded: Cell::new(false) }
    }

    /// Counts a file that is about to be read.
    pub fn read(&self, bytes: u64) -> Result<()> {
        self.file_bytes.update(|total| total.saturating_add(bytes));
        self.check("bytes of files", self.file_bytes.get(), self.options.max_file_bytes, "max_file_bytes")
    }

    /// Counts memory that is about to be allocated.
    pub fn reserve(&self, count: u64, bytes_each: u64) -> Result<()> {
        self.decoded_bytes.update(|total| total.saturating_add(count.saturating_mul(bytes_each)));
        self.check("decoded bytes", self.decoded_bytes.get(), self.options.max_decoded_bytes, "max_decoded_bytes")
    }

    pub fn check(&self, what: &str, amount: u64, limit: u64, method: &str) -> Result<()> {
        if amount <= limit {
            return Ok(());
        }
        self.is_exceeded.set(true);
        let cause = format!("at least {amount} are needed, over the limit of {limit}");
        Err(Error::invalid(what, format_args!("{cause}; raise it with `LoadOptions::{method}`")))
    }

    /// Tells a refusal from the faults in an image that are only warnings.
    pub fn is_exceeded(&self) -> bool {
        self.is_exceeded.get()
    }
}
