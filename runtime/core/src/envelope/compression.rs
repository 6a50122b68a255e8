//! The ways to compress one block.

use super::frame::too_new;
use crate::{Error, ErrorKind, Hint, Result};

/// How payloads are compressed when they are written. A load needs no setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// Not at all.
    None,
    /// LZ4: the fastest.
    #[default]
    Lz4,
    /// zlib: smaller and much slower, in pure Rust. Needs the feature `zlib`.
    #[cfg(feature = "zlib")]
    Zlib,
    /// Zstandard: as small as zlib and nearly as fast as LZ4. Needs the feature `zstd`.
    #[cfg(feature = "zstd")]
    Zstd,
}

const PLAIN: u8 = 0;
const LZ4: u8 = 1;
const ZLIB: u8 = 2;
const ZSTD: u8 = 3;

impl Compression {
    /// The method's number in a block.
    pub(super) fn code(self) -> u8 {
        match self {
            Self::None => PLAIN,
            Self::Lz4 => LZ4,
            #[cfg(feature = "zlib")]
            Self::Zlib => ZLIB,
            #[cfg(feature = "zstd")]
            Self::Zstd => ZSTD,
        }
    }

    pub(super) fn from_code(code: u8) -> Result<Self> {
        match code {
            PLAIN => Ok(Self::None),
            LZ4 => Ok(Self::Lz4),
            #[cfg(feature = "zlib")]
            ZLIB => Ok(Self::Zlib),
            #[cfg(feature = "zstd")]
            ZSTD => Ok(Self::Zstd),
            _ => Err(unknown_method(code)),
        }
    }

    /// A file takes a whole block of the disk, so the default does not shrink one that fits in it.
    pub(super) fn worthwhile(self, size: usize) -> Self {
        const DISK_BLOCK: usize = 4096;
        match self {
            Self::Lz4 if size < DISK_BLOCK => Self::None,
            compression => compression,
        }
    }

    /// The most plain bytes that the method can get out of one stored byte.
    pub(super) fn max_ratio(self) -> usize {
        match self {
            Self::None => 1,
            Self::Lz4 => 255,
            #[cfg(feature = "zlib")]
            Self::Zlib => 1032,
            #[cfg(feature = "zstd")]
            Self::Zstd => 32768,
        }
    }

    /// Compresses into `scratch`. Gives `None` for a block that does not shrink.
    pub(super) fn compress<'a>(self, plain: &[u8], scratch: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        let length = match self {
            Self::None => return None,
            Self::Lz4 => {
                scratch.resize(lz4_flex::block::get_maximum_output_size(plain.len()), 0);
                lz4_flex::block::compress_into(plain, scratch).ok()?
            }
            #[cfg(feature = "zlib")]
            Self::Zlib => {
                *scratch = miniz_oxide::deflate::compress_to_vec_zlib(plain, 6);
                scratch.len()
            }
            #[cfg(feature = "zstd")]
            Self::Zstd => {
                scratch.resize(plain.len(), 0);
                let level = zstd::DEFAULT_COMPRESSION_LEVEL;
                zstd::bulk::compress_to_buffer(plain, scratch, level).ok()?
            }
        };
        scratch.get(..length).filter(|_| length < plain.len())
    }

    /// Fills exactly `plain`, or fails.
    pub(super) fn decompress(self, stored: &[u8], plain: &mut [u8]) -> Result<()> {
        let length = match self {
            Self::None => plain.get_mut(..stored.len()).map(|plain| {
                plain.copy_from_slice(stored);
                stored.len()
            }),
            Self::Lz4 => lz4_flex::block::decompress_into(stored, plain).ok(),
            #[cfg(feature = "zlib")]
            Self::Zlib => {
                let input = std::iter::once(stored);
                miniz_oxide::inflate::decompress_slice_iter_to_slice(plain, input, true, false).ok()
            }
            #[cfg(feature = "zstd")]
            Self::Zstd => zstd::bulk::decompress_to_buffer(stored, plain).ok(),
        };
        if length != Some(plain.len()) {
            return Err(Error::damaged("a block does not decompress to its size"));
        }
        Ok(())
    }
}

#[cold]
fn unknown_method(code: u8) -> Error {
    let feature = match code {
        ZLIB => "zlib",
        ZSTD => "zstd",
        _ => return too_new(&format!("compression method {code}")),
    };
    let message = format!("the save is compressed with {feature}");
    Error::new(ErrorKind::Unsupported, message).with_hint(Hint::EnableFeature(feature))
}
