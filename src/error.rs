//! The crate's one error type.

use std::path::{Path, PathBuf};

use ash::vk;

/// The result of any call that can fail. A call that fails changes nothing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message of each variant is complete and fit to show to a user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Data or an argument breaks a rule.
    #[error("{element}: {cause}")]
    #[non_exhaustive]
    Invalid {
        /// What is at fault, such as ``mesh `body`, primitive 0``.
        element: String,
        /// The rule that it breaks.
        cause: String,
    },
    /// A name matches nothing.
    #[error("there is no {kind} named `{}`{}", name.escape_debug(), suggestions(known))]
    #[non_exhaustive]
    UnknownName {
        /// What was looked for, such as `clip`.
        kind: &'static str,
        /// The name that was given.
        name: String,
        /// The valid names, nearest first.
        known: Vec<String>,
    },
    /// Something is wrong inside a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    InFile {
        /// The file.
        path: PathBuf,
        /// What is wrong in it.
        cause: Box<Error>,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        cause: std::io::Error,
    },
    /// A handle was removed, or belongs to another crowd or renderer.
    #[error("the {0} handle is stale, or belongs to another owner")]
    StaleHandle(&'static str),
    /// The machine or the device lacks something.
    #[error("{0}")]
    Unsupported(String),
    /// The allocator refused a request.
    #[error("could not allocate {bytes} bytes of GPU memory for {purpose}: {cause}")]
    #[non_exhaustive]
    Allocation {
        /// What the memory was for.
        purpose: &'static str,
        /// The size of the request.
        bytes: u64,
        /// What the allocator said.
        cause: String,
    },
    /// A Vulkan call failed.
    #[error("{call} failed: {result:?}")]
    #[non_exhaustive]
    Vulkan {
        /// The Vulkan function.
        call: &'static str,
        /// Its result code.
        result: vk::Result,
    },
}

impl Error {
    pub(crate) fn invalid(element: impl ToString, cause: impl ToString) -> Self {
        Self::Invalid { element: element.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn unknown<'a>(kind: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // Exporters add namespaces, as in `mixamorig:Head`, which say nothing about what is meant.
        let plain = |name: &str| name.rsplit(':').next().unwrap_or(name).to_lowercase();
        let wanted = plain(name);
        let mut known: Vec<String> = known.into_iter().filter(|name| !name.is_empty()).map(Into::into).collect();
        known.sort();
        known.dedup();
        known.sort_by_cached_key(|name| (-1e6 * strsim::jaro_winkler(&plain(name), &wanted)) as i64);
        Self::UnknownName { kind, name: name.into(), known }
    }

    #[allow(dead_code, reason = "only some features read files")]
    pub(crate) fn io(path: &Path, cause: std::io::Error) -> Self {
        Self::Io { path: path.into(), cause }
    }

    #[allow(dead_code, reason = "only some features read files")]
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self::InFile { path: path.into(), cause: Box::new(self) }
    }

    /// Says where the faulty element is: `accessor 3` becomes `mesh 0, accessor 3`.
    pub(crate) fn within(self, outer: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid { element, cause } => Self::Invalid { element: format!("{outer}, {element}"), cause },
            Self::UnknownName { .. } | Self::Io { .. } | Self::InFile { .. } => Self::invalid(outer, self),
            other => other,
        }
    }
}

fn suggestions(known: &[String]) -> String {
    const SHOWN: usize = 8;
    let names: Vec<_> = known.iter().take(SHOWN).map(|name| quoted(name)).collect();
    match names.as_slice() {
        [] => "; there are none".into(),
        [only] => format!("; did you mean {only}?"),
        [nearest, others @ ..] => {
            let more = if known.len() > SHOWN { format!(" and {} more", known.len() - SHOWN) } else { String::new() };
            format!("; did you mean {nearest}? The others are {}{more}", others.join(", "))
        }
    }
}

/// A name from a file, made safe for a terminal.
pub(crate) fn quoted(name: &str) -> String {
    format!("`{}`", name.escape_debug())
}

/// Returns [`Error::Invalid`] unless the condition holds. A comparison with NaN does not hold.
macro_rules! ensure {
    ($condition:expr, $element:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::invalid($element, format!($($cause)+)));
        }
    };
}
pub(crate) use ensure;
