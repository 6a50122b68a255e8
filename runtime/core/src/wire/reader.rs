//! Reads bincode 2's standard encoding from input that cannot be trusted.

use super::limits::{Budget, Limits};
use super::memory;
use super::writer::{RUN, TAG_16, TAG_32, TAG_64, TAG_128, short_runs};
use crate::path::Segment;
use crate::{__attempt as attempt, Error, ErrorKind, Result};
use std::hint::select_unpredictable;

/// A value may be far larger in memory than on the wire, so a length alone reserves at most this
/// many bytes for each byte of input that is left.
const MAX_RESERVED_PER_BYTE: usize = 16;

const SHORT_TEXT: u8 = 32;

/// Aligned, so that the check for UTF-8 takes it in whole words.
#[repr(align(16))]
struct Padded([u8; SHORT_TEXT as usize]);

impl Padded {
    #[inline]
    fn start_of(window: &[u8; SHORT_TEXT as usize], length: usize) -> Self {
        const ZEROS: [u8; SHORT_TEXT as usize] = [0; _];
        const MASKS: &[u8] = [[u8::MAX; _], ZEROS].as_flattened();
        let (mask, mut padded) = (&MASKS[ZEROS.len() - length..][..ZEROS.len()], ZEROS);
        let mut at = 0;
        // An iterator would be slow in a debug build.
        while at < SHORT_TEXT as usize {
            padded[at] = window[at] & mask[at];
            at += 1;
        }
        Self(padded)
    }
}

/// What is left of an encoded value.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    pub rest: &'a [u8],
    pub budget: Budget,
    /// Whether `after_load` hooks run. A trial leaves them out, since they may have side effects.
    pub(super) runs_hooks: bool,
}

#[derive(Clone, Copy)]
pub(super) struct CollectionStart {
    length: usize,
    pub(super) to_read: usize,
    /// The bytes that were left before the first item.
    left: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], limits: &Limits) -> Self {
        Self {
            rest: bytes,
            budget: Budget::new(limits),
            runs_hooks: true,
        }
    }

    pub fn finish(self) -> Result<()> {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(Error::damaged(format!(
                "{extra} bytes are left after the value"
            ))),
        }
    }

    #[inline(always)]
    pub(crate) fn byte(&mut self) -> Result<u8> {
        let [byte, rest @ ..] = self.rest else {
            return Err(cut_short());
        };
        self.rest = rest;
        Ok(*byte)
    }

    #[inline(always)]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let Some((bytes, rest)) = self.rest.split_first_chunk() else {
            return Err(cut_short());
        };
        self.rest = rest;
        Ok(*bytes)
    }

    #[inline]
    pub(crate) fn raw(&mut self, length: usize) -> Result<&'a [u8]> {
        let Some((bytes, rest)) = self.rest.split_at_checked(length) else {
            return Err(self.too_long(length));
        };
        self.rest = rest;
        Ok(bytes)
    }

    /// Reads a varint. Only the shortest form passes, so a value has just one encoding.
    #[inline(always)]
    pub fn varint(&mut self) -> Result<u64> {
        // Up to three bytes without a branch on the width, which the processor could not predict.
        if let [first @ ..=TAG_16, low, high, ..] = *self.rest {
            let is_tagged = first == TAG_16;
            let value =
                select_unpredictable(is_tagged, u16::from_le_bytes([low, high]), first.into());
            if value >= u16::from(first) {
                self.rest = &self.rest[1 + 2 * usize::from(is_tagged)..];
                return Ok(value.into());
            }
        }
        self.any_varint()
    }

    #[cold]
    #[inline]
    fn any_varint(&mut self) -> Result<u64> {
        let (value, least) = match self.byte()? {
            small @ ..TAG_16 => return Ok(small.into()),
            TAG_16 => (u16::from_le_bytes(self.array()?).into(), TAG_16.into()),
            TAG_32 => (u32::from_le_bytes(self.array()?).into(), 1 << 16),
            TAG_64 => (u64::from_le_bytes(self.array()?), 1 << 32),
            _ => return Err(bad_number()),
        };
        if value < least {
            return Err(bad_number());
        }
        Ok(value)
    }

    #[inline]
    pub(crate) fn varint128(&mut self) -> Result<u128> {
        let [TAG_128, rest @ ..] = self.rest else {
            return self.varint().map(u128::from);
        };
        self.rest = rest;
        let value = u128::from_le_bytes(self.array()?);
        if value >> 64 == 0 {
            return Err(bad_number());
        }
        Ok(value)
    }

    /// Reads `length` varints, whole runs at once where each takes one byte.
    pub(crate) fn varints<T: From<u8> + TryFrom<u64>>(&mut self, length: usize) -> Result<Vec<T>> {
        let capacity = self.capacity(length, size_of::<T>());
        memory::check::<T>(capacity)?;
        let mut values = Vec::with_capacity(capacity);
        while values.len() < length {
            let wanted = self.rest.get(..length - values.len()).unwrap_or(self.rest);
            let short = self.raw(short_runs(wanted))?;
            values.extend(short.iter().map(|&byte| T::from(byte)));
            for _ in 0..RUN.min(length - values.len()) {
                let value = self.narrow();
                values.push(value.map_err(|error| error.at(Segment::Index(values.len())))?);
            }
        }
        Ok(values)
    }

    /// Reads a varint that has to fit a narrower type.
    #[inline]
    pub(crate) fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T> {
        match T::try_from(self.varint()?) {
            Ok(value) => Ok(value),
            Err(_) => Err(bad_number()),
        }
    }

    /// Reads a length, which is not yet checked against the input.
    #[inline]
    pub fn length(&mut self) -> Result<usize> {
        if let [short @ ..TAG_16, rest @ ..] = self.rest {
            self.rest = rest;
            return Ok((*short).into());
        }
        usize::try_from(self.any_varint()?).map_err(|_| bad_number())
    }

    /// Reads a length and that many bytes.
    #[inline]
    pub(crate) fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.length()?;
        self.raw(length)
    }

    /// Reads `length` bytes into a buffer of their own.
    #[inline]
    pub(crate) fn owned(&mut self, length: usize) -> Result<Vec<u8>> {
        let bytes = self.raw(length)?;
        memory::check::<u8>(length).map(|()| bytes.to_vec())
    }

    /// [`str`](Self::str) for a caller that copies the text.
    #[inline]
    pub(crate) fn owned_str<T: for<'t> From<&'t str>>(&mut self) -> Result<T> {
        // A short text is checked with zeros after it, up to a fixed width. The processor could not
        // predict where a loop over its own bytes ends.
        if let [length @ ..=SHORT_TEXT, rest @ ..] = self.rest
            && let Some(window) = rest.first_chunk()
            && let length = usize::from(*length)
            && let padded = Padded::start_of(window, length)
            && let Some(text) = str::from_utf8(&padded.0)
                .ok()
                .and_then(|it| it.get(..length))
        {
            self.rest = &rest[length..];
            return Ok(text.into());
        }
        let text = self.str()?;
        memory::check::<u8>(text.len()).map(|()| text.into())
    }

    #[inline]
    pub(crate) fn str(&mut self) -> Result<&'a str> {
        let bytes = self.bytes()?;
        // `from_utf8` is faster only once it gets going.
        let text = match bytes.len() {
            1..32 => bytes.utf8_chunks().next().map(|chunk| chunk.valid()),
            _ => str::from_utf8(bytes).ok(),
        };
        match text {
            Some(text) if text.len() == bytes.len() => Ok(text),
            _ => Err(Error::damaged("a string is not UTF-8")),
        }
    }

    #[inline]
    pub(crate) fn bool(&mut self) -> Result<bool> {
        match self.byte()? {
            0 => Ok(false),
            1 => Ok(true),
            other => Err(not_a_flag(other)),
        }
    }

    pub(crate) fn char(&mut self) -> Result<char> {
        let start = self.rest.get(..4).unwrap_or(self.rest);
        let first = start.utf8_chunks().next();
        let char = first.and_then(|chunk| chunk.valid().chars().next());
        let char = char.ok_or_else(|| Error::damaged("a character is not UTF-8"))?;
        self.raw(char.len_utf8())?;
        Ok(char)
    }

    /// Reads `length` values that take `N` bytes each.
    #[inline]
    pub(crate) fn fixed_width<T, const N: usize>(
        &mut self,
        length: usize,
        from_bytes: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        let (chunks, _) = self.raw(length.saturating_mul(N))?.as_chunks();
        memory::check::<T>(length)?;
        Ok(chunks.iter().copied().map(from_bytes).collect())
    }

    /// Reads a few values of `WIDTH` bytes each, if they are all there.
    #[inline(always)]
    pub(crate) fn fixed_width_array<const WIDTH: usize, const N: usize>(
        &mut self,
    ) -> Option<&'a [[u8; WIDTH]; N]> {
        let run = self.rest.as_chunks().0.first_chunk().filter(|_| N <= RUN)?;
        self.rest = &self.rest[WIDTH * N..];
        Some(run)
    }

    /// Reads a collection's length, then lets `items` read that many.
    #[inline]
    pub(crate) fn collection<T>(
        &mut self,
        items: impl FnOnce(&mut Self, usize) -> Result<T>,
    ) -> Result<T> {
        // This is compiled for each type of item, so it only calls what is compiled once.
        let start = attempt!(self.start_collection());
        let value = attempt!(items(self, start.to_read));
        attempt!(self.end_collection(start));
        Ok(value)
    }

    #[inline]
    pub(super) fn start_collection(&mut self) -> Result<CollectionStart> {
        let length = self.length()?;
        let left = self.rest.len();
        // Either every value of a type takes some bytes or none does. Where the length is too
        // great for both, one item shows which error is the right one.
        let too_long = length > left && length > self.budget.limits.max_empty_items;
        let to_read = if too_long { 1 } else { length };
        Ok(CollectionStart {
            length,
            to_read,
            left,
        })
    }

    #[inline]
    pub(super) fn end_collection(&mut self, start: CollectionStart) -> Result<()> {
        if self.rest.len() == start.left && start.length > 0 {
            self.budget.spend_empty_items(start.length)
        } else if start.to_read != start.length {
            Err(self.too_long(start.length))
        } else {
            Ok(())
        }
    }

    /// How many of `length` items of `item_size` bytes to make room for before they are read.
    #[inline]
    pub fn capacity(&self, length: usize, item_size: usize) -> usize {
        let left = self.rest.len();
        let affordable = left.saturating_mul(MAX_RESERVED_PER_BYTE) / item_size.max(1);
        length.min(left).min(affordable)
    }

    #[inline]
    pub(crate) fn too_long(&self, length: usize) -> Error {
        does_not_fit(length, self.rest.len())
    }
}

#[cold]
fn does_not_fit(length: usize, left: usize) -> Error {
    let message = format!("a length of {length} does not fit in the {left} bytes left");
    Error::new(ErrorKind::Damaged, message)
}

#[cold]
fn cut_short() -> Error {
    Error::damaged("the data ends in the middle of a value")
}

#[cold]
fn bad_number() -> Error {
    Error::damaged("a number is malformed or too large for its type")
}

#[cold]
fn not_a_flag(byte: u8) -> Error {
    Error::damaged(format!("found {byte} where only 0 or 1 can be"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_text_is_judged_by_its_own_bytes_alone() {
        let texts = [
            "aé€😀".repeat(4).into_bytes(),
            vec![0xff; 40],
            vec![b'a'; 40],
        ];
        for (text, length) in texts.iter().flat_map(|it| (0..40).map(move |n| (it, n))) {
            for after in [&text[length..], &[0x80; 40], &[]] {
                let bytes = [&[length as u8], &text[..length], after].concat();
                let mut input = Reader::new(&bytes, &Limits::NONE);
                let read = input.owned_str::<String>().ok();
                assert_eq!(read.as_deref(), str::from_utf8(&text[..length]).ok());
                assert_eq!(input.rest, after);
            }
        }
    }
}
