//! Compresses payloads straight into the buffer that becomes the file.

use super::threads::share;
use super::{BLOCK_HEAD_SIZE, BLOCK_SIZE, Compression, block_of};
use std::sync::{Condvar, Mutex, PoisonError};

/// The parts of a file so far.
///
/// A buffer that doubles can hold three times its bytes while it moves. So this one grows by a
/// forecast, from what is still to come and how well the blocks so far have shrunk.
pub(crate) struct Body {
    pub(crate) bytes: Vec<u8>,
    /// The bytes to come that are added as they are, with the header.
    fixed_left: usize,
    plain_left: usize,
    plain_done: usize,
    packed_done: usize,
}

impl Body {
    pub(crate) fn expecting(fixed: usize, plain: usize) -> Self {
        Self {
            bytes: Vec::new(),
            fixed_left: fixed,
            plain_left: plain,
            plain_done: 0,
            packed_done: 0,
        }
    }

    pub(crate) fn add(&mut self, stored: &[u8]) {
        self.fixed_left = self.fixed_left.saturating_sub(stored.len());
        self.make_room(stored.len());
        self.bytes.extend_from_slice(stored);
    }

    /// Adds a payload that is cut at every [`BLOCK_SIZE`].
    pub(crate) fn pack<'a>(
        &mut self,
        blocks: impl ExactSizeIterator<Item = &'a [u8]> + Send,
        compression: Compression,
    ) {
        if blocks.len() == 1 {
            let scratch = &mut Vec::new();
            return blocks
                .for_each(|plain| self.add_block(plain, block_of(plain, compression, scratch)));
        }
        let (next, turned) = (Mutex::new((0, self)), Condvar::new());
        share(blocks.enumerate(), |(index, plain), scratch| {
            let block = block_of(plain, compression, scratch);
            let next = next.lock().unwrap_or_else(PoisonError::into_inner);
            let next = turned.wait_while(next, |(turn, _)| *turn != index);
            let (turn, body) = &mut *next.unwrap_or_else(PoisonError::into_inner);
            body.add_block(plain, block);
            *turn += 1;
            turned.notify_all();
        });
    }

    fn add_block(&mut self, plain: &[u8], (head, stored): ([u8; BLOCK_HEAD_SIZE], &[u8])) {
        let (plain, size) = (plain.len(), head.len() + stored.len());
        self.plain_left = self.plain_left.saturating_sub(plain);
        self.plain_done += plain;
        self.packed_done += size;
        self.make_room(size);
        self.bytes.extend_from_slice(&head);
        self.bytes.extend_from_slice(stored);
    }

    fn make_room(&mut self, count: usize) {
        if self.bytes.capacity() - self.bytes.len() >= count + self.fixed_left {
            return;
        }
        let (left, heads) = (self.plain_left, self.plain_left.div_ceil(BLOCK_SIZE));
        let at_most = left + heads * BLOCK_HEAD_SIZE;
        let forecast = match self.plain_done {
            // Less than a block says too little, and the bytes so far are cheap to move.
            ..BLOCK_SIZE => BLOCK_SIZE,
            done => (left as f64 * (self.packed_done as f64 / done as f64)) as usize + left / 32,
        };
        // Growing by a part of the whole keeps the moves few, however wrong the forecasts are.
        let more = (forecast.min(at_most) + self.fixed_left).max(self.bytes.len() / 8);
        self.bytes.reserve_exact(count + more);
    }

    /// Puts the header in front.
    pub(crate) fn finish(self, header: &[u8]) -> Vec<u8> {
        let (mut file, length) = (self.bytes, header.len());
        file.reserve_exact(length);
        file.extend_from_slice(header);
        let body = ..file.len() - length;
        file.copy_within(body, length);
        file[..length].copy_from_slice(header);
        crate::wire::spare::trimmed(file)
    }
}
