//! The text of a TOML file, and its syntax errors.

use toml::de::{DeTable, DeValue};

use crate::{Error, Result, asset::LoadOptions, scene::disk};

pub(in crate::scene) struct Document {
    text: String,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(bytes: &[u8], options: &LoadOptions) -> Result<Self> {
        if let Some(problem) = disk::too_long(bytes.len() as u64, options) {
            return Err(Error::invalid("file", problem));
        }
        let (text, _, has_bad_text) = encoding_rs::UTF_8.decode(bytes);
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let document = Self { text, line_starts };
        let bad = document.text.find(|letter| letter == '\0' || has_bad_text && letter == char::REPLACEMENT_CHARACTER);
        match bad.map(|at| document.line(at)) {
            Some(line) => Err(Error::invalid(format_args!("line {line}"), "it is not UTF-8; save the file as UTF-8")),
            None => Ok(document),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn parse(&self) -> Result<DeValue<'_>> {
        Ok(DeValue::Table(DeTable::parse(&self.text).map_err(|error| self.explain(&error))?.into_inner()))
    }

    pub(super) fn line(&self, at: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= at)
    }

    fn explain(&self, error: &toml::de::Error) -> Error {
        let line = self.line(error.span().map_or(0, |span| span.start));
        let text = self.text.lines().nth(line - 1).unwrap_or_default();
        let has_decimal_comma = |run: &[u8]| run[0].is_ascii_digit() && run[1] == b',' && run[2].is_ascii_digit();
        let hint = if text.trim_start().starts_with("```") {
            "; remove the Markdown fence around the file"
        } else if text.contains(['“', '”', '‘', '’', '„']) {
            "; write straight quotes (\"), not curly ones"
        } else if text.contains(|one: char| !one.is_ascii() && one.is_whitespace() || one == '\u{200b}') {
            "; the line holds a no-break or invisible space, so type its spaces again"
        } else if text.contains(['−', '–']) {
            "; write a minus as `-`"
        } else if text.contains('\\') {
            "; write `/` between folders, not a backslash"
        } else if text.split_once('=').is_some_and(|(_, value)| value.trim_start().starts_with('#')) {
            "; put a colour in quotes, as `#` starts a comment"
        } else if !text.contains('[') && text.as_bytes().windows(3).any(has_decimal_comma) {
            "; write numbers with a decimal point and no commas"
        } else {
            ""
        };
        Error::invalid(
            format_args!("line {line}"),
            format_args!("{}{hint}", error.message().replace(char::is_control, " ")),
        )
    }
}
