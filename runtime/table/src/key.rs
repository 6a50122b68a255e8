//! Keys as bytes that sort as the keys do, and that need no type to be read.

use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, Result};
use std::fmt;
use std::ops::{Bound, RangeBounds};

const TEXT: u8 = 0x02;
/// The code of zero. A number of `n` bytes has the code `n` above it, or below if it is negative.
const ZERO: u8 = 0x20;
/// Starts the key of an entry that was set aside, which so comes after all others.
const ASIDE: u8 = 0xf0;
/// An index page has room for a few keys of this size.
const MAX_SIZE: usize = 1024;

/// What a [`Table`](crate::Table) can have as its key: an integer, a `String`, or a tuple or an
/// array of those.
///
/// An integer is stored by its value, so a key can become wider without a migration. For a type of
/// your own, or a vector, pass its fields.
pub trait TableKey: sealed::Whole {}

pub(crate) mod sealed {
    /// Writes a key or its borrowed form.
    pub trait Parts {
        fn write(&self, out: &mut Vec<u8>);
    }

    pub trait Whole: Parts + Sized {
        /// Adds `n` for each number and `t` for each text.
        fn pattern(out: &mut String);
        fn read(input: &mut &[u8]) -> Option<Self>;
    }
}
use sealed::{Parts, Whole};

/// An encoded key.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(pub Vec<u8>);

/// From `start`, up to but without `end`.
#[derive(Clone, Debug)]
pub(crate) struct KeyRange {
    pub start: Key,
    pub end: Key,
}

enum Part {
    Number { is_negative: bool, magnitude: u128 },
    Text(String),
}

impl Key {
    pub fn of(key: &(impl Parts + ?Sized)) -> Self {
        let mut out = Vec::with_capacity(16);
        key.write(&mut out);
        Self(out)
    }

    pub fn check_size(&self) -> Result<()> {
        if self.0.len() > MAX_SIZE {
            let size = self.0.len();
            let message = format!("the key takes {size} bytes, over the limit of {MAX_SIZE}");
            return Err(
                Error::new(ErrorKind::Limit, message).with_hint("put the rest in the entry")
            );
        }
        Ok(())
    }

    pub fn decode<K: TableKey>(&self) -> Result<K> {
        let mut rest = &self.0[usize::from(self.is_aside())..];
        let key = K::read(&mut rest).filter(|_| rest.is_empty() || self.is_aside());
        key.ok_or_else(|| {
            let message = format!("the key {self} does not fit the table's type of key");
            Error::new(ErrorKind::Mismatch, message).with_hint("use a wider type")
        })
    }

    /// A key for this one's entry to be set aside under. `distinct` keeps it from replacing another.
    pub fn aside(&self, distinct: u64) -> Self {
        Self([&[ASIDE], &self.0[..], &Self::of(&distinct).0].concat())
    }

    pub fn is_aside(&self) -> bool {
        self.0.first() == Some(&ASIDE)
    }

    /// Names the entry in an error.
    pub fn locate(&self, table: &str, error: Error) -> Error {
        error.in_section(&format!("{table}/{self}"))
    }

    /// Reads what `Display` gives, for a table with keys of this pattern.
    pub fn parse(text: &str, pattern: &str) -> Option<Self> {
        let (mut out, mut pattern) = (Vec::new(), pattern.to_owned());
        let text = match text.strip_prefix("set-aside:") {
            Some(rest) => {
                out.push(ASIDE);
                pattern.push('n');
                rest
            }
            None => text,
        };
        let mut pieces = text.split(',');
        for letter in pattern.chars() {
            let piece = pieces.next()?;
            match letter {
                't' => piece
                    .replace("%2C", ",")
                    .replace("%3A", ":")
                    .replace("%25", "%")
                    .write(&mut out),
                _ if piece.starts_with('-') => piece.parse::<i128>().ok()?.write(&mut out),
                _ => piece.parse::<u128>().ok()?.write(&mut out),
            }
        }
        // Two spellings of one key would let one entry replace another.
        let key = Self(out);
        let is_exact = key.to_string().trim_start_matches("set-aside:") == text;
        (is_exact && key.check_size().is_ok()).then_some(key)
    }
}

/// Its parts between commas, such as `cave,3,-4`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = &self.0[usize::from(self.is_aside())..];
        let mut before = if self.is_aside() { "set-aside:" } else { "" };
        while let Some(part) = Part::read(&mut rest) {
            f.write_str(std::mem::replace(&mut before, ","))?;
            match part {
                Part::Number {
                    is_negative,
                    magnitude,
                } => write!(f, "{}{magnitude}", if is_negative { "-" } else { "" })?,
                Part::Text(text) => f.write_str(
                    &text
                        .replace('%', "%25")
                        .replace(',', "%2C")
                        .replace(':', "%3A"),
                )?,
            }
        }
        Ok(())
    }
}

impl KeyRange {
    pub fn of<K: TableKey>(range: &impl RangeBounds<K>) -> Self {
        let after = |key| Key([Key::of(key).0, vec![0]].concat());
        let start = match range.start_bound() {
            Bound::Included(key) => Key::of(key),
            Bound::Excluded(key) => after(key),
            Bound::Unbounded => Key::default(),
        };
        let end = match range.end_bound() {
            Bound::Included(key) => after(key),
            Bound::Excluded(key) => Key::of(key),
            Bound::Unbounded => Key(vec![ASIDE]),
        };
        let end = end.max(start.clone());
        Self { start, end }
    }

    /// All but the entries that were set aside.
    pub fn in_play() -> Self {
        Self::of::<u8>(&..)
    }

    pub fn aside() -> Self {
        Self {
            start: Key(vec![ASIDE]),
            ..Self::all()
        }
    }

    pub fn all() -> Self {
        Self {
            start: Key::default(),
            end: Key(vec![ASIDE + 1]),
        }
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.start <= *key && *key < self.end
    }
}

pub(crate) fn pattern_of<K: TableKey>() -> String {
    let mut pattern = String::new();
    K::pattern(&mut pattern);
    pattern
}

/// A pattern in words, such as `(text, number)`.
pub(crate) fn describe(pattern: &str) -> String {
    let word = |letter| if letter == 't' { "text" } else { "number" };
    format!("({})", Vec::from_iter(pattern.chars().map(word)).join(", "))
}

impl Part {
    fn read(input: &mut &[u8]) -> Option<Self> {
        let code = *input.split_off_first()?;
        if code == TEXT {
            return read_text(input).map(Self::Text);
        }
        let (is_negative, length) = (code < ZERO, usize::from(code.abs_diff(ZERO)));
        let bytes = input.split_off(..length).filter(|_| length <= 16)?;
        let add =
            |sum: u128, byte: &u8| sum << 8 | u128::from(if is_negative { !byte } else { *byte });
        Some(Self::Number {
            is_negative,
            magnitude: bytes.iter().fold(0, add),
        })
    }
}

/// A text ends with a zero. One inside it is followed by 255, which starts no part.
fn read_text(input: &mut &[u8]) -> Option<String> {
    let mut bytes = Vec::new();
    loop {
        match *input.split_off_first()? {
            0 if input.first() != Some(&255) => return String::from_utf8(bytes).ok(),
            0 => bytes.push(!*input.split_off_first()?),
            byte => bytes.push(byte),
        }
    }
}

fn write_number(is_negative: bool, magnitude: u128, out: &mut Vec<u8>) {
    let length = 16 - magnitude.leading_zeros() as u8 / 8;
    let (code, bits) = match is_negative {
        true => (ZERO - length, !magnitude),
        false => (ZERO + length, magnitude),
    };
    out.push(code);
    out.extend(&bits.to_be_bytes()[usize::from(16 - length)..]);
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl TableKey for $integer {}

        impl Parts for $integer {
            fn write(&self, out: &mut Vec<u8>) {
                match u128::try_from(*self).ok() {
                    Some(magnitude) => write_number(false, magnitude, out),
                    None => write_number(true, (*self as i128).unsigned_abs(), out),
                }
            }
        }

        impl Whole for $integer {
            fn pattern(out: &mut String) {
                out.push('n');
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                match Part::read(input)? {
                    Part::Number { is_negative: false, magnitude } => magnitude.try_into().ok(),
                    Part::Number { magnitude, .. } => {
                        0_i128.checked_sub_unsigned(magnitude)?.try_into().ok()
                    }
                    Part::Text(_) => None,
                }
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl TableKey for String {}

impl Parts for str {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(TEXT);
        for byte in self.bytes() {
            out.push(byte);
            out.extend((byte == 0).then_some(255));
        }
        out.push(0);
    }
}

impl Parts for String {
    fn write(&self, out: &mut Vec<u8>) {
        self.as_str().write(out);
    }
}

impl Whole for String {
    fn pattern(out: &mut String) {
        out.push('t');
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        match Part::read(input)? {
            Part::Text(text) => Some(text),
            Part::Number { .. } => None,
        }
    }
}

impl<K: TableKey, const N: usize> TableKey for [K; N] {}

impl<K: TableKey, const N: usize> Parts for [K; N] {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|it| it.write(out));
    }
}

impl<K: TableKey, const N: usize> Whole for [K; N] {
    fn pattern(out: &mut String) {
        (0..N).for_each(|_| K::pattern(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let parts = (0..N).map(|_| K::read(input)).collect::<Option<Vec<_>>>()?;
        parts.try_into().ok()
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: TableKey),*> TableKey for ($($part,)*) {}

        impl<$($part: TableKey),*> Parts for ($($part,)*) {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$index.write(out);)*
            }
        }

        impl<$($part: TableKey),*> Whole for ($($part,)*) {
            fn pattern(out: &mut String) {
                $($part::pattern(out);)*
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                Some(($($part::read(input)?,)*))
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));
