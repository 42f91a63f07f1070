//! Writes TOML that reads back as exactly the same values.

use std::collections::BTreeMap;

use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use crate::asset::Color;

/// Keys with their values as TOML. Those with `None` are left out.
pub type Entries = Vec<(&'static str, Option<String>)>;

pub fn section<'a>(file: &mut String, header: &str, entries: impl IntoIterator<Item = (&'a str, Option<String>)>) {
    *file += &format!("\n{header}\n");
    file.extend(entries.into_iter().filter_map(|(key, value)| Some(format!("{} = {}\n", key.to_toml_key(), value?))));
}

pub fn inline<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let entries: Vec<_> = entries.into_iter().map(|(key, value)| format!("{} = {value}", key.to_toml_key())).collect();
    format!("{{ {} }}", entries.join(", "))
}

pub fn by_name<T>(settings: &BTreeMap<String, T>, value: impl Fn(&T) -> String) -> Option<String> {
    (!settings.is_empty()).then(|| inline(settings.iter().map(|(name, setting)| (name.as_str(), value(setting)))))
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

pub fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let mut names = names.into_iter().peekable();
    names.peek().is_some().then(|| list(names.map(text)))
}

/// Always on one line, as reading changes line ends.
pub fn text(value: impl ToString) -> String {
    TomlStringBuilder::new(&value.to_string()).as_basic().to_toml_value()
}

/// The shortest digits that read back as the same `f32`, with a decimal point or an exponent.
pub fn number(value: f32) -> String {
    format!("{value:?}").to_lowercase()
}

pub fn numbers(values: impl IntoIterator<Item = f32>) -> String {
    list(values.into_iter().map(number))
}

pub fn color(value: Color) -> String {
    match (value.to_string(), value.to_linear()) {
        (name, _) if !name.contains(' ') => text(name),
        (_, [red, green, blue, 1.0]) => numbers([red, green, blue]),
        (_, linear) => numbers(linear),
    }
}
