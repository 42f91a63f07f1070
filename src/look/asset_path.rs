//! Paths that stay inside an asset folder on every platform. Links are checked where a file is opened.

use crate::{
    Result,
    error::{ensure, quoted},
};

pub(crate) const BUILTIN_PREFIX: &str = "builtin:";
const MAX_LEN: usize = 1024;

/// The path without `.` steps or doubled slashes, so that a file has one spelling.
pub(crate) fn file(path: &str) -> Result<String> {
    ensure!(path.len() <= MAX_LEN, "path", "it has {} bytes, over the limit of {MAX_LEN}", path.len());
    let element = format_args!("path {}", quoted(path));
    ensure!(!path.contains('\\'), element, "write `/` between folders, not a backslash");
    ensure!(!path.starts_with('/') && !path.contains(':'), element, "it must be relative to the asset folder");
    ensure!(!path.contains(char::is_control), element, "it holds a control character");
    let steps: Vec<_> = path.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    ensure!(!steps.is_empty(), element, "it names no file");
    for step in &steps {
        ensure!(*step != "..", element, "it must stay inside the asset folder, so `..` is not allowed");
        // Windows drops these, which would turn `.. ` into `..`.
        ensure!(!step.ends_with(['.', ' ']), element, "a name in it ends with a dot or a space");
        ensure!(!is_windows_device(step), element, "{} is a device on Windows", quoted(step));
    }
    Ok(steps.join("/"))
}

/// A file, or a name such as `builtin:person`.
pub(crate) fn model(path: &str) -> Result<String> {
    let is_word = |name: &str| name.len() <= 64 && name.chars().all(|one| one.is_ascii_alphanumeric() || one == '_');
    if path.strip_prefix(BUILTIN_PREFIX).is_some_and(is_word) { Ok(path.into()) } else { file(path) }
}

fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|port| port.chars().count() == 1 && port.chars().all(char::is_numeric))
}
