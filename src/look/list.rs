//! Lists such as `Hat;Cape` and `Coat=Navy;Hair=Brown`, and the escapes that let a name hold any character.

use std::{fmt::Write, str::FromStr};

use crate::{Error, Result, error::quoted};

/// A name with no characters, which would otherwise vanish from a list.
const EMPTY_NAME: &str = "%-";

pub(super) fn breaks_line(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
}

pub(super) fn escape(name: &str) -> String {
    if name.is_empty() {
        return EMPTY_NAME.into();
    }
    let mut escaped = String::with_capacity(name.len());
    for (at, character) in name.char_indices() {
        let is_at_edge = at == 0 || at + character.len_utf8() == name.len();
        if "%|;=,".contains(character) || breaks_line(character) || is_at_edge && character.is_whitespace() {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                write!(escaped, "%{byte:02X}").expect("a string can be written to");
            }
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Drops the spaces around a name. A `%` that starts no escape stands for itself.
pub(crate) fn unescape(text: &str) -> Result<String> {
    let text = text.trim();
    let (mut bytes, mut rest) = (Vec::new(), if text == EMPTY_NAME { &[] } else { text.as_bytes() });
    let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16);
    while let [first, after @ ..] = rest {
        rest = after;
        match (first, digit(after.first()), digit(after.get(1))) {
            (b'%', Some(high), Some(low)) => {
                bytes.push((high << 4 | low) as u8);
                rest = &after[2..];
            }
            _ => bytes.push(*first),
        }
    }
    String::from_utf8(bytes).map_err(|_| {
        Error::invalid(format_args!("name {}", quoted(text)), "its escapes are not UTF-8; write `%` as `%25`")
    })
}

/// `None` for a blank.
pub(crate) fn optional(text: &str) -> Result<Option<String>> {
    (!text.trim().is_empty()).then(|| unescape(text)).transpose()
}

pub(super) fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').map(str::trim).filter(|entry| !entry.is_empty())
}

pub(crate) fn names(list: &str) -> Result<Vec<String>> {
    entries(list).map(unescape).collect()
}

/// Each name, with its value still escaped.
pub(crate) fn pairs(list: &str) -> Result<Vec<(String, &str)>> {
    let split = entries(list).map(|entry| match entry.split_once('=') {
        Some((name, value)) => Ok((unescape(name)?, value.trim())),
        None => {
            Err(Error::invalid(format_args!("entry {}", quoted(entry)), "write `NAME=VALUE`, with `;` between entries"))
        }
    });
    split.collect()
}

pub(super) fn join(entries: impl IntoIterator<Item = String>, separator: &str) -> String {
    entries.into_iter().collect::<Vec<_>>().join(separator)
}

pub(super) fn number<T: FromStr>(text: &str) -> Result<T> {
    text.trim().parse().map_err(|_| Error::invalid(quoted(text), "it is not a number of the kind that belongs here"))
}

pub(super) fn numbers<const N: usize>(text: &str) -> Result<[f32; N]> {
    let numbers = text.split_whitespace().map(number).collect::<Result<Vec<f32>>>()?;
    numbers.try_into().map_err(|_| Error::invalid(quoted(text), format_args!("write {N} numbers with spaces between")))
}

pub(super) fn spaced(numbers: &[f32]) -> String {
    join(numbers.iter().map(f32::to_string), " ")
}

pub(super) fn flag(text: &str) -> Result<bool> {
    match text.trim() {
        "0" => Ok(false),
        "1" => Ok(true),
        other => Err(Error::invalid(quoted(other), "write 0 or 1")),
    }
}
