//! Tables, sizes and JSON for the terminal.

use crate::terminal::{self, safe};
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use savegame::__private::steers_a_terminal;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use unicode_width::UnicodeWidthStr;

pub use savegame_desk::words::bytes;

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();

/// Text that is safe to print, in one style.
pub struct Cell {
    text: String,
    style: Style,
    is_right_aligned: bool,
}

pub fn cell(text: impl Display) -> Cell {
    Cell {
        text: safe(text).to_string(),
        style: PLAIN,
        is_right_aligned: false,
    }
}

impl Cell {
    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    pub fn right(self) -> Self {
        Self {
            is_right_aligned: true,
            ..self
        }
    }
}

/// Headings. One that starts with `>` is aligned to the right.
pub fn headings(names: &[&str]) -> Vec<Cell> {
    let heading = |name: &&str| {
        name.strip_prefix('>')
            .map_or(cell(name), |it| cell(it).right())
    };
    names
        .iter()
        .map(|name| heading(name).style(HEADING))
        .collect()
}

pub fn table(out: &mut impl Write, rows: &[Vec<Cell>]) -> io::Result<()> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|it: &Cell| it.text.width())
            .max()
    };
    let widths: Vec<_> = (0..columns).filter_map(width).collect();
    for row in rows {
        // Spaces wait for text to follow them, so that no line ends in any.
        let mut owed = 0;
        for (
            Cell {
                text,
                style,
                is_right_aligned,
            },
            width,
        ) in row.iter().zip(&widths)
        {
            let padding = width - text.width();
            let before = if *is_right_aligned { padding } else { 0 };
            owed += before;
            if !text.is_empty() {
                write!(
                    out,
                    "{}{style}{text}{style:#}",
                    " ".repeat(std::mem::take(&mut owed))
                )?;
            }
            owed += padding - before + 2;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// A path as it is typed in a command that the user may copy.
pub fn argument(path: &Path) -> String {
    let text = safe(path.display()).to_string();
    let is_separator = std::path::is_separator;
    let is_plain = |it: char| it.is_alphanumeric() || is_separator(it) || "._-%".contains(it);
    let is_expanded = |it: char| "\"$`!\\".contains(it) && !is_separator(it);
    if text.chars().all(is_plain) {
        text
    } else if text.contains(is_expanded) {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else {
        format!("\"{text}\"")
    }
}

/// Prints indented JSON, in which serde_json leaves some control codes as they are.
pub fn json(value: &impl serde::Serialize) -> Result<()> {
    let mut out = terminal::stdout();
    for char in serde_json::to_string_pretty(value)?.chars() {
        match char != '\n' && steers_a_terminal(char) {
            true => write!(out, "\\u{:04x}", u32::from(char))?,
            false => write!(out, "{char}")?,
        }
    }
    writeln!(out)?;
    Ok(out.flush()?)
}

pub fn line(text: impl Display) -> Result<()> {
    let mut out = terminal::stdout();
    writeln!(out, "{text}")?;
    Ok(out.flush()?)
}

/// Says something beside the output.
pub fn note(text: impl Display) {
    // A note that cannot be shown is no reason to stop.
    let _ = writeln!(anstream::stderr(), "{NOTICE}note:{NOTICE:#} {}", safe(text));
}
