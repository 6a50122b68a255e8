//! A payload as independent blocks, which several threads can work on at once.

mod body;
mod cutter;
mod packer;
#[cfg(feature = "tools")]
pub(super) mod remains;
mod threads;

pub(super) use body::Body;
pub(super) use cutter::Cutter;
pub(super) use packer::Packer;

use super::Compression;
use crate::wire::{Limits, Reader, memory, spare};
use crate::{Error, Result};
use std::sync::OnceLock;
use threads::share;

const BLOCK_SIZE: usize = 256 << 10;
const MAX_BLOCK_SIZE: usize = 4 << 20;
/// The method, the plain length and the stored length.
const BLOCK_HEAD_SIZE: usize = 9;

struct Block<'a> {
    method: Compression,
    size: usize,
    stored: &'a [u8],
}

pub(super) fn pack(plain: &[u8], compression: Compression) -> Vec<u8> {
    if (1..=BLOCK_SIZE).contains(&plain.len()) {
        return pack_block(plain, compression, &mut Vec::new());
    }
    let mut body = Body::expecting(0, plain.len());
    body.pack(cut(plain), compression);
    spare::trimmed(body.bytes)
}

/// [`pack`] for one of many small payloads, which share a scratch buffer.
pub(super) fn pack_onto(
    out: &mut Vec<u8>,
    plain: &[u8],
    method: Compression,
    scratch: &mut Vec<u8>,
) {
    match plain.len() {
        1..=BLOCK_SIZE => out.extend(pack_block(plain, method, scratch)),
        _ => out.extend(pack(plain, method)),
    }
}

/// Shares jobs that are about `size` plain bytes in all among as many threads as that is worth.
pub(super) fn share_by_size<J>(
    jobs: impl Iterator<Item = J> + Send,
    size: usize,
    work: impl Fn(J, &mut Vec<u8>) + Sync,
) {
    threads::share_with(threads::helpers_for(size / BLOCK_SIZE), jobs, work);
}

pub(super) fn cut(plain: &[u8]) -> std::slice::Chunks<'_, u8> {
    plain.chunks(BLOCK_SIZE)
}

pub(super) fn join(blocks: Vec<Vec<u8>>) -> Vec<u8> {
    let length: usize = blocks.iter().map(Vec::len).sum();
    let mut blocks = blocks.into_iter();
    let mut packed = blocks.next().unwrap_or_default();
    packed.reserve_exact(length - packed.len());
    blocks.for_each(|block| packed.extend_from_slice(&block));
    packed
}

fn pack_block(plain: &[u8], compression: Compression, scratch: &mut Vec<u8>) -> Vec<u8> {
    let (head, stored) = block_of(plain, compression, scratch);
    [&head, stored].concat()
}

/// A block's head, and its stored bytes.
fn block_of<'a>(
    plain: &'a [u8],
    compression: Compression,
    scratch: &'a mut Vec<u8>,
) -> ([u8; BLOCK_HEAD_SIZE], &'a [u8]) {
    let (method, stored) = match compression.compress(plain, scratch) {
        Some(stored) => (compression, stored),
        None => (Compression::None, plain),
    };
    let mut head = [method.code(); BLOCK_HEAD_SIZE];
    head[1..5].copy_from_slice(&(plain.len() as u32).to_le_bytes());
    head[5..].copy_from_slice(&(stored.len() as u32).to_le_bytes());
    (head, stored)
}

/// Decompresses blocks that should come to `size` bytes.
pub(super) fn unpack(packed: &[u8], size: usize) -> Result<Vec<u8>> {
    let blocks = split(packed, size)?;
    memory::check::<u8>(size)?;
    // Each block fills its part or fails, so nothing of an earlier payload is left.
    let mut plain = spare::of_length(size);
    let mut rest = plain.as_mut_slice();
    let jobs = blocks.into_iter().map(|block| {
        let (output, later) = std::mem::take(&mut rest).split_at_mut(block.size);
        rest = later;
        (block, output)
    });
    let failure = OnceLock::new();
    share(jobs, |(block, output), _| {
        if let Err(error) = block.method.decompress(block.stored, output) {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or(Ok(plain), Err)
}

/// Checks that this build can read the blocks, without decompressing them.
pub(super) fn check(packed: &[u8], size: usize) -> Result<()> {
    split(packed, size).map(drop)
}

/// No claimed size gets past this unless the bytes at hand could really hold that much.
fn split(packed: &[u8], size: usize) -> Result<Vec<Block<'_>>> {
    let mut reader = Reader::new(packed, &Limits::NONE);
    let mut blocks = Vec::new();
    let mut total = 0_u64;
    while !reader.rest.is_empty() {
        let method = Compression::from_code(reader.byte()?)?;
        let size = u32::from_le_bytes(reader.array()?) as usize;
        let stored = u32::from_le_bytes(reader.array()?) as usize;
        let stored = reader.raw(stored)?;
        let most = stored.len().saturating_mul(method.max_ratio());
        if size == 0 || size > most.min(MAX_BLOCK_SIZE) || size < stored.len() {
            let stored = stored.len();
            let message = format!("a block of {stored} bytes cannot hold {size}");
            return Err(Error::damaged(message));
        }
        total += size as u64;
        blocks.push(Block {
            method,
            size,
            stored,
        });
    }
    if total != size as u64 {
        let message = format!("the blocks hold {total} bytes where the header says {size}");
        return Err(Error::damaged(message));
    }
    Ok(blocks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    const METHODS: &[Compression] = &[
        Compression::None,
        Compression::Lz4,
        #[cfg(feature = "zlib")]
        Compression::Zlib,
        #[cfg(feature = "zstd")]
        Compression::Zstd,
    ];

    #[test]
    fn sizes_around_a_block_come_back_under_each_method() {
        for &method in METHODS {
            for size in [0, 1, BLOCK_SIZE, BLOCK_SIZE + 1, 4 * BLOCK_SIZE + 7] {
                let plain: Vec<u8> = (0..size).map(|at| (at / 70_001) as u8).collect();
                let back = unpack(&pack(&plain, method), size).unwrap();
                assert!(back == plain, "{method:?} of {size} bytes");
            }
        }
    }

    #[test]
    fn what_does_not_shrink_is_stored_plain() {
        for &method in METHODS {
            assert_eq!(pack(b"abc", method), b"\0\x03\0\0\0\x03\0\0\0abc");
        }
    }

    #[test]
    fn a_block_cannot_claim_more_than_its_bytes_could_hold() {
        let claim = b"\x01\0\0\x10\0\x02\0\0\0ab";
        let error = check(claim, 1 << 20).unwrap_err();
        assert_eq!(error.to_string(), "a block of 2 bytes cannot hold 1048576");
    }

    #[test]
    fn a_header_cannot_claim_more_than_the_blocks_hold() {
        let error = unpack(&pack(b"abc", Compression::Lz4), usize::MAX).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }

    #[test]
    fn an_unknown_method_is_too_new() {
        let error = check(b"\x09\x01\0\0\0\x01\0\0\0a", 1).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooNew);
    }
}
