//! Values as JSON text, as `docs/cli.md` specifies it.
//!
//! This is not left to a JSON crate, because paths and diffs need it in every build, and because
//! the text must be safe to print: those escape only the ASCII control codes.

use super::part::{Part, PartKind, PathSegment, kind_of};
use crate::wire::shape::{Content, Head, Type};
use std::fmt::{self, Display, Formatter, Write};
use std::time::Duration;

/// Beyond this, a reader that keeps numbers as doubles would round an integer.
pub(super) const MAX_EXACT_INTEGER: u128 = (1 << 53) - 1;

/// A value this short stays on one line.
const LINE_WIDTH: usize = 72;
const NUMBERS_PER_LINE: usize = 16;

/// In a path, a longer key gives way to its position.
const MAX_KEY_WIDTH: usize = 120;

impl Display for Part<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match f.precision() {
            Some(width) => match self.short(width) {
                Ok(whole) => f.write_str(&whole),
                Err(start) => write!(f, "{start}…"),
            },
            None if f.alternate() => self.write(Some(0), f),
            None => self.write(None, f),
        }
    }
}

impl fmt::Debug for Part<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Display for PathSegment<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Field(name) if is_word(name) => write!(f, ".{name}"),
            Self::Field(name) => write!(f, "[{}]", quoted(name)),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Key { index, key } => match key.short(MAX_KEY_WIDTH) {
                Ok(key) => write!(f, "[{key}]"),
                Err(_) => write!(f, "[#{index}]"),
            },
        }
    }
}

fn is_word(name: &str) -> bool {
    name.chars().all(|it| it.is_alphanumeric() || it == '_')
}

impl Part<'_> {
    /// The one-line text, or as an error its start if it is over `width` characters.
    pub(super) fn short(self, width: usize) -> Result<String, String> {
        let mut out = Bounded {
            text: String::new(),
            room: width,
        };
        match self.write(None, &mut out) {
            Ok(()) => Ok(out.text),
            Err(fmt::Error) => Err(out.text),
        }
    }

    /// Writes indented text that starts at the level `indent`, or else one line.
    pub fn write(self, indent: Option<usize>, out: &mut dyn Write) -> fmt::Result {
        let head = self.open().0;
        let kind = kind_of(head);
        let is_object = match head {
            Head::Scalar(..) | Head::Optional(None) | Head::Variant(.., Content::Fields([])) => {
                return write_leaf(kind, out);
            }
            Head::Map([key, _], _) => *key == Type::String,
            _ => matches!(kind, PartKind::Struct | PartKind::Variant(_)),
        };
        // Only a small value is tried on one line, or its first child would be read at every level.
        if indent.is_some()
            && self.size() <= 4 * LINE_WIDTH
            && let Ok(line) = self.short(LINE_WIDTH)
        {
            return out.write_str(&line);
        }
        let per_line = match head {
            Head::Array(ty, _) | Head::List(ty, _)
                if matches!(ty, Type::Number(_) | Type::Packed(_)) =>
            {
                NUMBERS_PER_LINE
            }
            _ => 1,
        };
        let inner = indent.map(|level| level + 1);
        out.write_char(if is_object { '{' } else { '[' })?;
        for (index, (step, child)) in self.children().enumerate() {
            out.write_str(if index > 0 { "," } else { "" })?;
            match inner {
                Some(level) if index % per_line == 0 => new_line(level, out)?,
                _ => out.write_str(if index > 0 { " " } else { "" })?,
            }
            write_child(step, child, kind, is_object, inner, out)?;
        }
        indent.map_or(Ok(()), |level| new_line(level, out))?;
        out.write_char(if is_object { '}' } else { ']' })
    }
}

fn write_child(
    step: PathSegment<'_>,
    child: Part<'_>,
    parent: PartKind<'_>,
    in_object: bool,
    indent: Option<usize>,
    out: &mut dyn Write,
) -> fmt::Result {
    match (step, parent) {
        (PathSegment::Field(name), _) => write!(out, "{}: ", quoted(name))?,
        (PathSegment::Key { key, .. }, _) if in_object => write!(out, "{key}: ")?,
        (PathSegment::Key { key, .. }, PartKind::Map(_)) => {
            write!(out, "[{key}, ")?;
            child.write(indent, out)?;
            return out.write_char(']');
        }
        _ => {}
    }
    child.write(indent, out)
}

pub(crate) fn new_line(level: usize, out: &mut dyn Write) -> fmt::Result {
    out.write_char('\n')?;
    (0..level).try_for_each(|_| out.write_str("  "))
}

fn write_leaf(kind: PartKind<'_>, out: &mut dyn Write) -> fmt::Result {
    match kind {
        PartKind::Bool(value) => write!(out, "{value}"),
        PartKind::Unsigned(value) if value > MAX_EXACT_INTEGER => write!(out, "\"{value}\""),
        PartKind::Unsigned(value) => write!(out, "{value}"),
        PartKind::Signed(value) if value.unsigned_abs() > MAX_EXACT_INTEGER => {
            write!(out, "\"{value}\"")
        }
        PartKind::Signed(value) => write!(out, "{value}"),
        PartKind::F32(value) if value.is_finite() => write!(out, "{value:?}"),
        PartKind::F64(value) if value.is_finite() => write!(out, "{value:?}"),
        PartKind::F32(value) => write_non_finite(value.into(), value.to_bits().into(), out),
        PartKind::F64(value) => write_non_finite(value, value.to_bits(), out),
        PartKind::Char(value) => write!(out, "{}", quoted(value.encode_utf8(&mut [0; 4]))),
        PartKind::String(text) | PartKind::Variant(text) => write!(out, "{}", quoted(text)),
        PartKind::Blob(bytes) => write!(out, "{}", hex(bytes)),
        PartKind::Duration(value) => write!(out, "{}", seconds(value)),
        _ => out.write_str("null"),
    }
}

/// The bits of what `"NaN"` stands for. Those of `f32::NAN` are not promised.
pub(super) const PLAIN_NAN_32: u32 = 0x7fc0_0000;
pub(super) const PLAIN_NAN_64: u64 = 0x7ff8_0000_0000_0000;

fn write_non_finite(value: f64, bits: u64, out: &mut dyn Write) -> fmt::Result {
    match value {
        f64::INFINITY => out.write_str("\"Infinity\""),
        f64::NEG_INFINITY => out.write_str("\"-Infinity\""),
        _ if bits == PLAIN_NAN_64 || bits == u64::from(PLAIN_NAN_32) => out.write_str("\"NaN\""),
        _ => write!(out, "\"NaN:{bits:x}\""),
    }
}

pub(crate) fn seconds(duration: Duration) -> impl Display {
    let text = format!("{}.{:09}", duration.as_secs(), duration.subsec_nanos());
    format!("\"{}s\"", text.trim_end_matches('0').trim_end_matches('.'))
}

pub(crate) fn hex(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        f.write_char('"')
    })
}

#[doc(hidden)]
pub fn unhex(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let bytes = text.as_bytes().chunks(2).map(|pair| match *pair {
        [high, low] => u8::try_from(digit(high)? * 16 + digit(low)?).ok(),
        _ => None,
    });
    bytes.collect()
}

/// A JSON string that is safe to print.
pub fn quoted(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        let mut rest = text;
        let is_escaped =
            |&(_, char): &(usize, char)| matches!(char, '"' | '\\') || steers_a_terminal(char);
        while let Some((offset, char)) = rest.char_indices().find(is_escaped) {
            f.write_str(&rest[..offset])?;
            match char {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", char.escape_default())?,
                _ => write!(f, "\\u{:04x}", u32::from(char))?,
            }
            rest = &rest[offset + char.len_utf8()..];
        }
        f.write_str(rest)?;
        f.write_char('"')
    })
}

/// Control codes, line separators, and the marks that reorder the text around them.
pub fn steers_a_terminal(char: char) -> bool {
    char.is_control()
        || matches!(
            char,
            '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// Fails once it is full, which ends the walk.
struct Bounded {
    text: String,
    room: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if text.len() <= self.room && text.is_ascii() {
            self.room -= text.len();
            self.text.push_str(text);
            return Ok(());
        }
        for char in text.chars() {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.text.push(char);
        }
        Ok(())
    }
}
