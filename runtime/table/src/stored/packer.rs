//! Fills packs and writes them.

use super::page::{PageWriter, Span};
use super::root::{PackUse, Root};
use crate::key::Key;
use savegame_core::Result;
use savegame_core::seam::{Cipher, Pack, PackFolder, PackSet};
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
    records: Vec<u8>,
    pages: Vec<u8>,
    directory: PageWriter,
    /// The bytes of the records and of their part of the directory.
    live: u64,
    /// Each with what keeps it from being reclaimed until a save names it.
    pub written: Vec<(Pack, Arc<PackSet>)>,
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
            records: Vec::new(),
            pages: Vec::new(),
            directory: PageWriter::default(),
            live: 0,
            written: Vec::new(),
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

    /// Places a sealed record. All records come before the first page.
    pub async fn add_record(
        &mut self,
        root: &mut Root,
        key: &Key,
        (stored, span): (Vec<u8>, Span),
    ) -> Result<Span> {
        let span = self.place(root, span).await?;
        self.records.extend(stored);
        self.directory.push(key, &())?;
        self.live += cost(key, &span);
        Ok(span)
    }

    pub async fn add_page(&mut self, root: &mut Root, plain: Vec<u8>) -> Result<Span> {
        let (stored, span) = self.seal(plain)?;
        let span = self.place(root, span).await?;
        self.pages.extend(stored);
        Ok(span)
    }

    async fn place(&mut self, root: &mut Root, span: Span) -> Result<Span> {
        if self.live as usize + 2 * self.pages.len() >= PACK_SIZE {
            self.finish_pack(root).await?;
        }
        let pack = match self.number {
            Some(number) => number,
            None => *self.number.insert(root.take_number()?),
        };
        let offset = (self.records.len() + self.pages.len()) as u64;
        Ok(Span {
            pack,
            offset,
            ..span
        })
    }

    /// The live bytes of the pack that is being filled.
    pub fn unwritten(&self) -> u64 {
        self.live
    }

    /// Writes the pack that is being filled. Its pages do not count as live until a run has them.
    pub async fn finish_pack(&mut self, root: &mut Root) -> Result<()> {
        let Some(number) = self.number else {
            return Ok(());
        };
        let directory = self
            .directory
            .take()
            .map(|it| self.seal(it.1))
            .transpose()?;
        let (mut bytes, pages) = (
            std::mem::take(&mut self.records),
            std::mem::take(&mut self.pages),
        );
        let start = bytes.len();
        bytes.extend(&pages);
        let directory = directory.map(|(stored, span)| {
            let offset = bytes.len() as u64;
            bytes.extend(stored);
            Span {
                pack: number,
                offset,
                ..span
            }
        });
        let mirror = (bytes.len() - start) as u64;
        bytes.extend(pages);
        let (pack, held) = self.folder.write(&bytes).await?;
        root.packs.push(PackUse {
            number,
            id: pack.id,
            live: std::mem::take(&mut self.live),
            directory,
            mirror,
        });
        self.written.push((pack, held));
        self.number = None;
        Ok(())
    }
}
