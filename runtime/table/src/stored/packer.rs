//! Fills packs and writes them.

use super::page::{PageWriter, Span};
use super::root::{Holds, PackUse, Root};
use crate::key::Key;
use savegame_core::Result;
use savegame_core::seam::{Cipher, Pack, PackFolder, PackSet};
use std::collections::HashMap;
use std::sync::Arc;

/// A pack ends with the record that passes this size. It bounds the work of evacuating one, and in
/// a browser that of each read, since IndexedDB gives only whole values.
pub(super) const PACK_SIZE: usize = if cfg!(target_family = "wasm") {
    512 << 10
} else {
    4 << 20
};

pub(super) struct Packer<'a> {
    folder: &'a PackFolder,
    pub cipher: Cipher,
    /// The number of the pack that is being filled, once it has any bytes.
    number: Option<u32>,
    bytes: Vec<u8>,
    /// It stays empty in a pack of pages.
    directory: PageWriter,
    /// The bytes of the records and of their part of the directory.
    live: u64,
    /// By id, each with what keeps it from being reclaimed until a save names it.
    pub written: HashMap<u64, (Pack, Arc<PackSet>)>,
}

/// What a record costs its pack.
pub(super) fn cost(key: &Key, span: &Span) -> u64 {
    span.length.saturating_add(key.0.len() as u64 + 2)
}

impl<'a> Packer<'a> {
    pub fn new(folder: &'a PackFolder, cipher: Cipher) -> Self {
        Self {
            folder,
            cipher,
            number: None,
            bytes: Vec::new(),
            directory: PageWriter::default(),
            live: 0,
            written: HashMap::new(),
        }
    }

    /// Protects some bytes, and gives them with a span that is not placed yet.
    pub fn seal(&self, plain: Vec<u8>) -> Result<(Vec<u8>, Span)> {
        let stored = self.cipher.conceal(plain)?;
        let span = Span {
            pack: 0,
            offset: 0,
            length: stored.len() as u64,
            checksum: crc32fast::hash(&stored).to_le_bytes(),
            digest: self.cipher.digest(&stored),
        };
        Ok((stored, span))
    }

    pub async fn add_record(
        &mut self,
        root: &mut Root,
        key: &Key,
        sealed: (Vec<u8>, Span),
    ) -> Result<Span> {
        let span = self.place(root, sealed).await?;
        self.directory.push(key, &())?;
        self.live += cost(key, &span);
        Ok(span)
    }

    /// The last pack of records has to be finished first.
    pub async fn add_page(&mut self, root: &mut Root, plain: Vec<u8>) -> Result<Span> {
        self.place(root, self.seal(plain)?).await
    }

    async fn place(&mut self, root: &mut Root, (stored, span): (Vec<u8>, Span)) -> Result<Span> {
        if self.bytes.len().max(self.live as usize) >= PACK_SIZE {
            self.finish_pack(root).await?;
        }
        let pack = match self.number {
            Some(number) => number,
            None => *self.number.insert(root.take_number()?),
        };
        Ok(self.append(pack, (stored, span)))
    }

    fn append(&mut self, pack: u32, (stored, span): (Vec<u8>, Span)) -> Span {
        let offset = self.bytes.len() as u64;
        self.bytes.extend(stored);
        Span {
            pack,
            offset,
            ..span
        }
    }

    /// The live bytes of the pack that is being filled.
    pub fn unwritten(&self) -> u64 {
        self.live
    }

    /// Writes the pack that is being filled, and its twin if it has pages.
    pub async fn finish_pack(&mut self, root: &mut Root) -> Result<()> {
        let Some(number) = self.number.take() else {
            return Ok(());
        };
        let holds = match self.directory.take() {
            Some((_, directory)) => Holds::Records {
                directory: self.append(number, self.seal(directory)?),
                live: std::mem::take(&mut self.live),
            },
            None => Holds::Pages {
                twin: self.write().await?,
            },
        };
        let id = self.write().await?;
        root.packs.push(PackUse { number, id, holds });
        self.bytes.clear();
        Ok(())
    }

    async fn write(&mut self) -> Result<u64> {
        let (pack, held) = self.folder.write(&self.bytes).await?;
        self.written.insert(pack.id, (pack, held));
        Ok(pack.id)
    }
}
