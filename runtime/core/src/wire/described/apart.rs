//! Blobs that each carry their own structure, for a text file in which no payload lies.

use super::{Descriptions, Structure, offset_in, scope};
use crate::wire::{Limits, SaveGame, Writer, root};
use crate::{Error, Report, Result};
use std::sync::Arc;

/// LZ4 makes at most this many bytes of one.
const MAX_EXPANSION: usize = 255;

/// A payload, with the descriptions of its blobs.
#[doc(hidden)]
#[derive(Default)]
pub struct Described {
    pub payload: Vec<u8>,
    pub descriptions: Descriptions,
}

/// The structure of one blob.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct BlobStructure(pub(crate) Arc<Structure>);

impl Described {
    /// Gives each blob a structure that has only the variants which it holds.
    pub fn of<T: SaveGame>(value: &T) -> Result<Self> {
        let mut out = Writer::new(&Limits::default());
        out.recording().describe_apart();
        root::encode_into(value, &mut out).map(|_| Self::from(&mut out))
    }

    /// The structure of `blob`, which is a slice of the payload.
    pub fn structure_of(&self, blob: &[u8]) -> Option<BlobStructure> {
        // An empty blob starts where the next value does, so this looks at its length.
        let at = offset_in(&self.payload, blob) - 1;
        self.descriptions.at(at).cloned().map(BlobStructure)
    }

    /// Stages a restore, and reports how the serde values differ from today's types.
    pub fn stage<T: SaveGame>(&self) -> Result<(impl FnOnce(&mut T) + use<T>, Report)> {
        let stage = || root::stage::<T>(&self.payload, &Limits::default());
        let (staged, findings) = scope::reading(&self.payload, &self.descriptions, false, stage);
        Ok((staged?, findings.report))
    }
}

impl BlobStructure {
    /// Compressed, since the variants that a value does not hold leave long runs.
    pub fn to_bytes(&self) -> Vec<u8> {
        lz4_flex::block::compress(&self.0.bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let plain = lz4_flex::block::decompress(bytes, bytes.len().saturating_mul(MAX_EXPANSION));
        let plain = plain.map_err(|_| Error::damaged("the structure is cut short"))?;
        Ok(Self(Arc::new(Structure::from_bytes(&plain)?)))
    }
}

impl From<&mut Writer> for Described {
    fn from(out: &mut Writer) -> Self {
        Self {
            descriptions: out.take_descriptions(),
            payload: std::mem::take(&mut out.bytes),
        }
    }
}
