//! Text for the terminal. Nothing here panics when a pipe is closed.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::LazyLock,
    time::Duration,
};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::Result;

/// Writes a line to standard output. A reader that has stopped, such as `head`, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("standard output: {error}").into()),
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", in_flags(text));
}

/// Text from a model, with anything that could steer a terminal or start a new line spelled out.
pub fn printable(text: &str) -> String {
    let is_steering = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_steering(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Rows as aligned columns.
pub fn table(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0).min(60)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:width$}")).collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

/// A bar on standard error, if that is a terminal. With no `steps` it is a spinner. It clears when dropped.
pub fn progress(message: &'static str, steps: Option<u64>) -> ProgressBar {
    // One job's bar goes under that of the job which it is part of.
    static ALL: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
    let (bar, template) = match steps {
        Some(steps) => (ProgressBar::new(steps), "{msg} {wide_bar} {pos}/{len} {eta}"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ALL.add(bar).with_style(style).with_message(message).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}

/// A message of the library's, with each `LoadOptions` call written as the flag that makes it.
pub fn in_flags(message: impl ToString) -> String {
    let message = message.to_string();
    let mut pieces = message.split("`LoadOptions::");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let (call, rest) = piece.split_once('`').unwrap_or((piece, ""));
        format!("{text}--{}{rest}", if call == "allow_folder" { "assets".into() } else { call.replace('_', "-") })
    })
}
