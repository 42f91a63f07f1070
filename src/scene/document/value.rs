//! Typed reads of TOML values.

use std::{fmt::Display, ops::RangeInclusive, path::Path, str::FromStr};

use glam::Vec3;
use toml::de::DeValue;

use super::Document;
use crate::{Error, Result, asset::Color, error::quoted, look::asset_path};

const MAX_COORDINATE: f32 = 1e9;

#[derive(Clone, Copy)]
pub(in crate::scene) struct Value<'a> {
    pub(super) document: &'a Document,
    /// Its own key, or that of the list that it is in.
    pub key: &'a str,
    pub(super) at: usize,
    pub(super) value: &'a DeValue<'a>,
}

/// A table whose keys are all known.
pub(in crate::scene) struct Table<'a> {
    whole: Value<'a>,
    entries: Vec<Value<'a>>,
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.entries.iter().find(|entry| entry.key == key).copied()
    }

    pub fn required(&self, key: &str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.whole.error(format_args!("it needs the key `{key}`")))
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    /// The entries of a table within this one, which may be absent.
    pub fn entries_of(&self, key: &str) -> Result<Vec<Value<'a>>> {
        Ok(self.optional(key, Value::entries)?.unwrap_or_default())
    }

    /// The items of a list within this table, which may be absent.
    pub fn items_of(&self, key: &str) -> Vec<Value<'a>> {
        self.get(key).map(|list| list.items()).unwrap_or_default()
    }
}

impl<'a> Value<'a> {
    pub fn line(&self) -> usize {
        self.document.line(self.at)
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::invalid(format_args!("line {}, {}", self.line(), quoted(self.key)), cause)
    }

    /// Blames this value's line for a failure.
    pub fn check<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.within(format_args!("line {}", self.line())))
    }

    fn mismatch(&self, wanted: &str) -> Error {
        let found = match self.value {
            DeValue::String(text) => format!("the text {}", quoted(text)),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(_) => "a date".into(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table (a name that holds a dot needs quotes)".into(),
        };
        self.error(format_args!("it must be {wanted}, not {found}"))
    }

    /// The entries of a table, in the file's order.
    pub fn entries(&self) -> Result<Vec<Self>> {
        let DeValue::Table(table) = self.value else { return Err(self.mismatch("a table")) };
        let mut entries: Vec<_> = (table.iter())
            .map(|(key, value)| Self { key: key.get_ref(), at: key.span().start, value: value.get_ref(), ..*self })
            .collect();
        entries.sort_by_key(|entry| entry.at);
        Ok(entries)
    }

    pub fn table(&self, keys: &[&str]) -> Result<Table<'a>> {
        let entries = self.entries()?;
        match entries.iter().find(|entry| !keys.contains(&entry.key)) {
            Some(stray) => stray.check(Err(Error::unknown("key", stray.key, keys.iter().copied()))),
            None => Ok(Table { whole: *self, entries }),
        }
    }

    /// The items of a list. Anything else is a list of one.
    pub fn items(&self) -> Vec<Self> {
        let DeValue::Array(items) = self.value else { return vec![*self] };
        items.iter().map(|item| Self { at: item.span().start, value: item.get_ref(), ..*self }).collect()
    }

    pub fn at_most(&self, most: usize) -> Result<()> {
        let count = self.items().len();
        if count > most { Err(self.error(format_args!("there are {count}, over the limit of {most}"))) } else { Ok(()) }
    }

    pub fn is_text(&self) -> bool {
        self.value.is_str()
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.mismatch("text in quotes"))
    }

    /// Text, with the backslashes that Windows users write turned into slashes.
    pub fn path(&self) -> Result<String> {
        let path = self.text()?;
        if path.contains(char::is_control) {
            return Err(
                self.error(format_args!("{} holds a control character; write `/` between folders", quoted(path)))
            );
        }
        Ok(path.replace('\\', "/"))
    }

    /// A model that a scene's look or group uses.
    pub fn model(&self) -> Result<String> {
        let path = self.path()?;
        if path.split('/').any(|step| step == "..") || Path::new(&path).is_absolute() {
            return Err(self.error("a model outside the scene's folder needs a name under [models]"));
        }
        self.check(asset_path::model(&path))
    }

    pub fn parsed<T: FromStr<Err = Error>>(&self) -> Result<T> {
        self.check(self.text()?.parse())
    }

    /// One of some words, in any case.
    pub fn choice<T: Copy>(&self, kind: &'static str, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim())).map(|(_, choice)| *choice);
        self.check(found.ok_or_else(|| Error::unknown(kind, text, choices.iter().map(|(word, _)| *word))))
    }

    pub fn flag(&self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.mismatch("true or false"))
    }

    /// `1.000` is refused, since it may mean one or a thousand.
    pub fn count(&self) -> Result<u32> {
        let count = match self.value {
            DeValue::Integer(whole) => u32::from_str_radix(whole.as_str(), whole.radix()).ok(),
            DeValue::String(text) => text.trim().parse().ok(),
            _ => None,
        };
        count.ok_or_else(|| self.mismatch(&format!("a whole number from 0 to {}", u32::MAX)))
    }

    pub fn number(&self) -> Result<f32> {
        let number = match self.value {
            DeValue::Integer(whole) => {
                i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f32)
            }
            DeValue::Float(number) => number.as_str().parse().ok(),
            DeValue::String(text) => text.trim().parse().ok(),
            _ => None,
        };
        number.filter(|number| number.is_finite()).ok_or_else(|| self.mismatch("a finite number"))
    }

    pub fn number_in(&self, range: RangeInclusive<f32>) -> Result<f32> {
        let number = Some(self.number()?).filter(|number| range.contains(number));
        number.ok_or_else(|| self.mismatch(&format!("from {} to {}", range.start(), range.end())))
    }

    pub fn numbers<const N: usize>(&self) -> Result<[f32; N]> {
        let items: Option<[Self; N]> = self.items().try_into().ok();
        let items = items.ok_or_else(|| self.mismatch(&format!("a list of {N} numbers")))?;
        let numbers = items.iter().map(|item| item.number()).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| numbers[index]))
    }

    pub fn vector(&self) -> Result<Vec3> {
        let vector = Some(Vec3::from(self.numbers()?)).filter(|vector| vector.abs().max_element() <= MAX_COORDINATE);
        vector.ok_or_else(|| self.error(format_args!("each number must be within {MAX_COORDINATE} of zero")))
    }

    /// Text as [`Color`] reads it, or a list of three or four numbers in linear light.
    pub fn color(&self) -> Result<Color> {
        let items = self.items();
        match items.len() {
            1 if self.is_text() => self.parsed(),
            3 | 4 => {
                let numbers = items.iter().map(Self::number).collect::<Result<Vec<_>>>()?;
                let color =
                    Color::linear(numbers[0], numbers[1], numbers[2]).with_alpha(*numbers.get(3).unwrap_or(&1.0));
                if color.may_be_8_bit() && items[..3].iter().all(|item| !item.value.is_float()) {
                    return Err(self.error(Color::ADVICE_ON_8_BIT));
                }
                self.check(color.validated("colour"))
            }
            _ => Err(self.mismatch("a colour: a name, \"#rrggbb\" or a list of three numbers")),
        }
    }
}
