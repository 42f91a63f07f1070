//! Puts text from a file into errors and warnings.

use crate::error::quoted;

/// Names an element for a message: ``mesh 2 `body` ``.
pub(super) fn label(kind: &str, index: usize, name: &Option<String>) -> String {
    name.as_ref().map_or_else(|| format!("{kind} {index}"), |name| format!("{kind} {index} {}", excerpt(name)))
}

/// Text from the file, quoted and cut short: one name can appear in many warnings.
pub(super) fn excerpt(text: &str) -> String {
    text.char_indices().nth(160).map_or_else(|| quoted(text), |(end, _)| quoted(&text[..end]) + "...")
}

/// Another crate's message, which may hold line breaks or bytes from the file.
pub(super) fn one_line(message: impl ToString) -> String {
    let message = message.to_string();
    let words = message.split(|letter: char| letter.is_control() || letter == ' ').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
