//! The start of a payload whose blocks are cut short or damaged.

use super::MAX_BLOCK_SIZE;
use crate::envelope::Compression;
use crate::wire::{Limits, Reader};

/// Decompresses up to the first fault, and at most `size` bytes.
pub(in crate::envelope) fn unpack_start(packed: &[u8], size: usize) -> Vec<u8> {
    let (mut reader, mut plain) = (Reader::new(packed, &Limits::NONE), Vec::new());
    while plain.len() < size && add_block(&mut reader, &mut plain).is_some() {}
    plain.truncate(size);
    plain
}

/// Adds what it can of the next block, and gives `Some` if that was all of it.
fn add_block(reader: &mut Reader<'_>, plain: &mut Vec<u8>) -> Option<()> {
    let method = Compression::from_code(reader.byte().ok()?).ok()?;
    let size = u32::from_le_bytes(reader.array().ok()?) as usize;
    let length = u32::from_le_bytes(reader.array().ok()?) as usize;
    let stored = reader.raw(length.min(reader.rest.len())).ok()?;
    let mut block = Vec::new();
    if size > MAX_BLOCK_SIZE {
        return None;
    } else if method == Compression::None {
        block.extend_from_slice(stored);
    } else if method == Compression::Lz4 {
        lz4_start(stored, size, &mut block);
    } else if size <= stored.len().saturating_mul(method.max_ratio()) {
        block.resize(size, 0);
        method.decompress(stored, &mut block).ok()?;
    }
    plain.extend_from_slice(&block[..size.min(block.len())]);
    (block.len() == size).then_some(())
}

/// lz4_flex does not say how far it got in a block that it fails on, and most saves are one block.
fn lz4_start(mut input: &[u8], size: usize, out: &mut Vec<u8>) -> Option<()> {
    const LEAST_MATCH: usize = 4;
    fn length(short: u8, input: &mut &[u8]) -> Option<usize> {
        let (mut length, mut goes_on) = (usize::from(short), short == 15);
        while goes_on {
            let more = *input.split_off_first()?;
            (length, goes_on) = (length.checked_add(more.into())?, more == 255);
        }
        Some(length)
    }
    while out.len() < size {
        let token = *input.split_off_first()?;
        let literals = length(token >> 4, &mut input)?;
        out.extend_from_slice(input.split_off(..literals.min(input.len()))?);
        let distance = u16::from_le_bytes(input.split_off(..2)?.try_into().ok()?);
        let from = out
            .len()
            .checked_sub(distance.into())
            .filter(|_| distance > 0)?;
        let count = length(token & 15, &mut input)?.saturating_add(LEAST_MATCH);
        for at in from..from + count.min(size.saturating_sub(out.len())) {
            out.push(out[at]);
        }
    }
    Some(())
}
