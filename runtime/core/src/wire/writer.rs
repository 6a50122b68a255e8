//! Writes bincode 2's standard encoding.

use super::described::Recording;
use super::limits::{Budget, Limits};
use crate::Result;
use std::hint::select_unpredictable;
use std::{fmt, mem};

/// The first byte of a varint that goes on for 2, 4, 8 or 16 more.
pub(super) const TAG_16: u8 = 251;
pub(super) const TAG_32: u8 = 252;
pub(super) const TAG_64: u8 = 253;
pub(super) const TAG_128: u8 = 254;

/// How many one-byte varints fill a vector register.
pub(super) const RUN: usize = 16;

/// A sink gets its turn after at most this many bytes of one value.
const PIECE_SIZE: usize = 32 << 10;

/// A growing buffer of encoded values.
///
/// No method lets `self` escape to a function that is not `#[inline]`. The compiler can then see
/// that writing a byte does not change the buffer's length, and keeps that in a register.
#[doc(hidden)]
pub struct Writer {
    pub bytes: Vec<u8>,
    pub(crate) budget: Budget,
    sink: Option<Box<dyn Sink>>,
    /// How many bytes the sink has taken.
    drained: usize,
    /// Whether a load could refuse something that was written.
    pub(super) is_refusable: bool,
    /// How many values were written that may load as others.
    pub(super) inexact: usize,
    /// Present once a serde value was written.
    pub(super) recording: Option<Box<Recording>>,
}

/// Takes a payload in pieces while it is written, so that it is never whole in memory.
pub(crate) trait Sink: Send + Sync {
    /// Takes as many bytes from the front of `bytes` as suits it, and says how many.
    fn take(&mut self, bytes: &[u8]) -> usize;

    /// Takes the rest, and gives what it made of it all, in pieces.
    fn finish(self: Box<Self>, rest: Vec<u8>) -> Vec<Vec<u8>>;
}

impl Writer {
    pub fn new(limits: &Limits) -> Self {
        Self::reusing(Vec::new(), limits)
    }

    pub(crate) fn reusing(mut bytes: Vec<u8>, limits: &Limits) -> Self {
        bytes.clear();
        Self {
            bytes,
            budget: Budget::new(limits),
            sink: None,
            drained: 0,
            is_refusable: false,
            inexact: 0,
            recording: None,
        }
    }

    pub(crate) fn draining_to(self, sink: Box<dyn Sink>) -> Self {
        let sink = Some(sink);
        Self { sink, ..self }
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.checked_size()?;
        Ok(self.bytes)
    }

    pub(super) fn checked_size(&self) -> Result<usize> {
        self.budget.limits.check_size(self.written())?;
        Ok(self.written())
    }

    /// The payload, or what the sink made of it.
    pub(crate) fn into_pieces(self) -> Vec<Vec<u8>> {
        match self.sink {
            Some(sink) => sink.finish(self.bytes),
            None => vec![self.bytes],
        }
    }

    #[inline(always)]
    pub(super) fn written(&self) -> usize {
        self.drained + self.bytes.len()
    }

    /// Keeps all that `write` writes in `bytes` until it returns, so that it can look back.
    pub(crate) fn undrained<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let sink = self.sink.take();
        let result = write(self);
        self.sink = sink;
        result
    }

    /// As a loop, this proves that there is room, and the vector's own check is compiled away.
    #[inline(always)]
    fn reserve(&mut self, count: usize) {
        while count > self.bytes.capacity().wrapping_sub(self.bytes.len()) {
            self.make_room(count);
        }
    }

    #[cold]
    #[inline]
    fn make_room(&mut self, count: usize) {
        let written = self.written();
        let full = mem::take(&mut self.bytes);
        self.bytes = with_room(full, count, self.sink.as_deref_mut());
        self.drained = written - self.bytes.len();
    }

    #[inline(always)]
    pub(crate) fn byte(&mut self, byte: u8) {
        self.raw(&[byte]);
    }

    #[inline(always)]
    pub fn raw(&mut self, bytes: &[u8]) {
        self.reserve(bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    /// Below 2³² this has no branch on the value, whose width the processor could not predict.
    #[inline(always)]
    pub fn varint(&mut self, value: u64) {
        if value >> 32 != 0 {
            let [a, b, c, d, e, f, g, h] = value.to_le_bytes();
            return self.raw(&[TAG_64, a, b, c, d, e, f, g, h]);
        }
        let (is_tagged, is_wide) = (value >= u64::from(TAG_16), value >> 16 != 0);
        let tagged = (value << 8) | (u64::from(TAG_16) + u64::from(is_wide));
        let width = 1 + 2 * usize::from(is_tagged) + 2 * usize::from(is_wide);
        let bytes = select_unpredictable(is_tagged, tagged, value).to_le_bytes();
        self.reserve(bytes.len());
        let end = self.bytes.len() + width;
        self.bytes.extend_from_slice(&bytes);
        self.bytes.truncate(end);
    }

    /// Writes many varints, whole runs at once where each takes one byte.
    #[inline]
    pub(crate) fn varints<T: Copy + Ord + From<u8> + Into<u64>>(&mut self, mut values: &[T]) {
        while !values.is_empty() {
            let (short, rest) = values.split_at(short_runs(values));
            self.reserve(short.len());
            let narrow = short.iter().map(|&value| value.into() as u8);
            self.bytes.extend(narrow);
            let (mixed, rest) = rest.split_at(RUN.min(rest.len()));
            mixed.iter().for_each(|&value| self.varint(value.into()));
            values = rest;
        }
    }

    #[inline(always)]
    pub(crate) fn varint128(&mut self, value: u128) {
        match u64::try_from(value) {
            Ok(narrow) => self.rare_varint(narrow),
            Err(_) => {
                self.byte(TAG_128);
                self.raw(&value.to_le_bytes());
            }
        }
    }

    #[inline(always)]
    pub fn length(&mut self, length: usize) {
        // Most lengths are short, so this branch is well predicted.
        match u8::try_from(length) {
            Ok(short @ ..TAG_16) => self.byte(short),
            _ => self.rare_varint(length as u64),
        }
    }

    #[cold]
    #[inline]
    fn rare_varint(&mut self, value: u64) {
        self.varint(value);
    }

    /// Writes a length and that many bytes.
    #[inline]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.length(bytes.len());
        self.byte_run(bytes);
    }

    /// [`raw`](Self::raw) for bytes that may be many.
    #[inline]
    pub(crate) fn byte_run(&mut self, bytes: &[u8]) {
        match bytes.len() {
            ..PIECE_SIZE => self.raw(bytes),
            length => bytes.chunks(self.piece(length)).for_each(|it| self.raw(it)),
        }
    }

    /// How much of `size` bytes to write at once.
    #[inline]
    fn piece(&self, size: usize) -> usize {
        if self.sink.is_some() {
            PIECE_SIZE
        } else {
            size
        }
    }

    #[inline]
    pub(crate) fn str(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    /// Writes values that take `N` bytes each.
    #[inline(always)]
    pub(crate) fn fixed_width<T, const N: usize>(
        &mut self,
        values: &[T],
        to_bytes: impl Fn(&T) -> [u8; N],
    ) {
        // A position or a colour, whose length is a constant here, becomes one or two stores.
        if values.len() <= RUN {
            let mut run = [[0; N]; RUN];
            for (place, value) in run.iter_mut().zip(values) {
                *place = to_bytes(value);
            }
            return self.raw(run[..values.len()].as_flattened());
        }
        for piece in values.chunks(self.piece(values.len() * N) / N) {
            self.reserve(piece.len() * N);
            self.bytes.extend(piece.iter().flat_map(&to_bytes));
        }
    }

    /// Writes a collection's length, then lets `items` write that many.
    #[inline]
    pub fn collection(
        &mut self,
        length: usize,
        items: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        // This is compiled for each type of item, so it only calls what is compiled once.
        let start = self.start_collection(length);
        items(self)?;
        self.end_collection(length, start)
    }

    #[inline]
    fn start_collection(&mut self, length: usize) -> usize {
        self.length(length);
        self.written()
    }

    #[inline]
    fn end_collection(&mut self, length: usize, start: usize) -> Result<()> {
        if self.written() == start && length > 0 {
            self.budget.spend_empty_items(length)?;
        }
        Ok(())
    }
}

/// How many values at the start are in whole runs of one-byte varints. It looks only so far ahead
/// that they are still in the cache when they are copied.
#[inline]
pub(super) fn short_runs<T: Copy + Ord + From<u8>>(values: &[T]) -> usize {
    // Without an early exit, a run is tested in one instruction.
    let is_short = |run: &&[T; RUN]| run.iter().fold(true, |all, &it| all & (it < TAG_16.into()));
    let runs = values.as_chunks().0.iter().take(256);
    RUN * runs.take_while(is_short).count()
}

#[inline(never)]
fn with_room(mut bytes: Vec<u8>, count: usize, sink: Option<&mut (dyn Sink + '_)>) -> Vec<u8> {
    if let Some(sink) = sink {
        let taken = sink.take(&bytes);
        bytes.drain(..taken);
    }
    // A new buffer skips its first few doublings.
    bytes.reserve(count.max(64));
    bytes
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Writer({} bytes)", self.written())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SaveGame;

    /// Takes all that it is shown, and gives the most that it saw at once.
    struct Most(usize);

    impl Sink for Most {
        fn take(&mut self, bytes: &[u8]) -> usize {
            self.0 = self.0.max(bytes.len());
            bytes.len()
        }

        fn finish(self: Box<Self>, rest: Vec<u8>) -> Vec<Vec<u8>> {
            vec![vec![0; self.0.max(rest.len())]]
        }
    }

    #[test]
    fn one_long_value_reaches_a_sink_in_pieces() {
        const LONG: usize = 1 << 20;
        let value = (
            vec![0_u8; LONG],
            vec![0_u16; LONG],
            vec![0_f32; LONG],
            "a".repeat(LONG),
        );
        let mut out = Writer::new(&Limits::NONE).draining_to(Box::new(Most(0)));
        value.encode(&mut out).unwrap();
        assert_eq!(out.written(), 7 * LONG + 4 * 5);
        assert!(out.into_pieces()[0].len() <= 2 * PIECE_SIZE);
    }
}
