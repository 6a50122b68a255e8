//! Keeps a payload that outgrows its buffer as plain blocks, so that the buffer never doubles.

use super::BLOCK_SIZE;
use crate::wire::Sink;

/// Gives the writer's own buffer as the one piece, if that has held the whole payload.
#[derive(Default)]
pub(crate) struct Cutter(Vec<Vec<u8>>);

impl Sink for Cutter {
    fn take(&mut self, bytes: &[u8]) -> usize {
        let (blocks, rest) = bytes.as_chunks::<BLOCK_SIZE>();
        self.0.extend(blocks.iter().map(|block| block.to_vec()));
        bytes.len() - rest.len()
    }

    fn finish(mut self: Box<Self>, rest: Vec<u8>) -> Vec<Vec<u8>> {
        if self.0.is_empty() {
            return vec![rest];
        }
        self.0.extend(rest.chunks(BLOCK_SIZE).map(<[u8]>::to_vec));
        self.0
    }
}
