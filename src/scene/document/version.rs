//! The top level of a file, which starts with its version.

use super::{Document, Table, Value};
use crate::{Result, error::ensure};

pub(in crate::scene) const VERSION: u32 = 1;

impl Document {
    /// Checks the syntax, then the version, then that the top level has no keys but these.
    pub fn read<T>(&self, keys: &[&str], read: impl FnOnce(Table<'_>) -> Result<T>) -> Result<T> {
        let root = self.parse()?;
        let root = Value { document: self, key: "file", at: 0, value: &root };
        let version = root.entries()?.into_iter().find(|entry| entry.key == "version");
        if let Some(version) = &version {
            let number = version.count()?;
            if number != VERSION {
                return Err(version.error(format_args!("it is {number}; this release reads version {VERSION}")));
            }
        }
        let table = root.table(&[&["version"], keys].concat())?;
        ensure!(version.is_some(), "line 1", "the file must start with `version = {VERSION}`");
        read(table)
    }
}
