//! The crate's one error type.

use std::path::{Path, PathBuf};

use ash::vk;

/// The result of any call that can fail. A call that fails changes nothing, unless its own documentation says so.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message of each variant is complete and fit to show to a user.
#[derive(thiserror::Error)]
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
    #[error("there is no {kind} named `{}`{}", name.escape_debug(), suggestions(name, known))]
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

/// Writes the message, since that is what `unwrap` and a `main` that returns an error show.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Makes an [`Invalid`](Self::Invalid). A host can report its own failures with this and the other constructors.
    pub fn invalid(element: impl ToString, cause: impl ToString) -> Self {
        Self::Invalid { element: element.to_string(), cause: cause.to_string() }
    }

    /// Makes an [`UnknownName`](Self::UnknownName), with the valid names sorted nearest first.
    pub fn unknown<'a>(kind: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let mut known: Vec<String> = known.into_iter().filter(|name| !name.is_empty()).map(Into::into).collect();
        known.sort();
        known.dedup();
        known.sort_by_cached_key(|known| (-1e6 * likeness(known, name)) as i64);
        Self::UnknownName { kind, name: name.into(), known }
    }

    /// Makes an [`Io`](Self::Io).
    pub fn io(path: &Path, cause: std::io::Error) -> Self {
        Self::Io { path: path.into(), cause }
    }

    /// Makes an [`Allocation`](Self::Allocation).
    pub fn allocation(purpose: &'static str, bytes: u64, cause: impl ToString) -> Self {
        Self::Allocation { purpose, bytes, cause: cause.to_string() }
    }

    /// Makes a [`Vulkan`](Self::Vulkan).
    pub fn vulkan(call: &'static str, result: vk::Result) -> Self {
        Self::Vulkan { call, result }
    }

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

/// From 0 to 1.
fn likeness(known: &str, wanted: &str) -> f64 {
    // Exporters add namespaces, as in `mixamorig:Head`, which say nothing about what is meant.
    let [known, wanted] = [known, wanted].map(|name| name.rsplit(':').next().unwrap_or(name).to_lowercase());
    // Jaro's measure does not see two letters swapped in a short name.
    let is_one_slip =
        known.len() > 2 && known.len() == wanted.len() && known.len() < 5 && strsim::osa_distance(&known, &wanted) == 1;
    let spelling = strsim::jaro_winkler(&known, &wanted).max(if is_one_slip { 0.8 } else { 0.0 });
    // `Helmet` is nothing like `Knight_Helmet` in spelling.
    let is_word = known.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == wanted);
    if is_word { 0.9 + 0.1 * spelling } else { spelling }
}

fn suggestions(wanted: &str, known: &[String]) -> String {
    const SHOWN: usize = 8;
    const LEAST_LIKENESS: f64 = 0.75;
    let names: Vec<_> = known.iter().take(SHOWN).map(|name| quoted(name)).collect();
    let more = if known.len() > SHOWN { format!(" and {} more", known.len() - SHOWN) } else { String::new() };
    match names.as_slice() {
        [] => "; there are none".into(),
        _ if likeness(&known[0], wanted) < LEAST_LIKENESS => format!("; the choices are {}{more}", names.join(", ")),
        [only] => format!("; did you mean {only}?"),
        [nearest, others @ ..] => format!("; did you mean {nearest}? The others are {}{more}", others.join(", ")),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_is_made_only_for_a_name_that_is_close() {
        let message = |name| format!("{:?}", Error::unknown("part", name, ["Knight_LegLeft", "Knight_Helmet", "Hem"]));
        assert!(message("helmet").contains("did you mean `Knight_Helmet`?"));
        assert!(message("Knight_LegLift").contains("did you mean `Knight_LegLeft`?"));
        assert!(message("sword").starts_with("there is no part named `sword`; the choices are `"));
    }
}
