//! A page of the index: sorted keys, each with an entry's state or with the page below.

use crate::key::Key;
use savegame_core::seam::methods::*;
use savegame_core::seam::{self, Reader, Writer};
use savegame_core::{Error, FromSave, Limits, Result, SaveGame};

/// A page ends with the item that passes this size.
const PAGE_SIZE: usize = 4000;

/// Some bytes of a pack, and what they should come to.
#[derive(SaveGame, Clone, Copy, Debug, PartialEq)]
#[save(crate = savegame_core)]
pub(crate) struct Span {
    pub pack: u32,
    pub offset: u64,
    pub length: u64,
    pub checksum: [u8; 4],
    /// In a protected table.
    pub digest: Option<[u8; 16]>,
}

/// Where an entry's record is.
#[derive(SaveGame, Clone, Copy, Debug, PartialEq)]
#[save(crate = savegame_core)]
pub(crate) struct Location {
    pub layout: u32,
    /// Of the payload, before compression.
    pub size: u64,
    pub span: Span,
}

/// What a leaf says of a key.
#[derive(SaveGame, Clone, Copy, Debug, PartialEq)]
#[save(crate = savegame_core)]
pub(crate) enum State {
    /// It hides the entry of an older run.
    Removed,
    /// Its record was damaged when it had to be written anew. Reading it still fails.
    Lost,
    At(Location),
}

/// Items one after another, each a key and a value as `bytes`. A directory is one too.
pub(super) struct Page {
    bytes: Vec<u8>,
    /// Where each item's key starts and ends, and where its value does.
    items: Vec<[u32; 4]>,
}

impl Page {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let (mut input, mut items) = (Reader::new(&bytes, &seam::NO_LIMITS), Vec::new());
        let cut = || Error::damaged("a page of the index is cut");
        let size = u32::try_from(bytes.len()).map_err(|_| cut())?;
        let skip = |input: &mut Reader<'_>| {
            let length = input.length()?;
            let start = size - input.rest.len() as u32;
            input.rest.split_off(..length).ok_or_else(cut)?;
            Ok::<_, Error>((start, start + length as u32))
        };
        while !input.rest.is_empty() {
            let (key, value) = (skip(&mut input)?, skip(&mut input)?);
            items.push([key.0, key.1, value.0, value.1]);
        }
        match items.is_empty() {
            true => Err(cut()),
            false => Ok(Self { bytes, items }),
        }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&self.items[..])
    }

    pub fn key(&self, index: usize) -> &[u8] {
        let [start, end, ..] = self.items[index];
        &self.bytes[start as usize..end as usize]
    }

    pub fn value<T: FromSave>(&self, index: usize) -> Result<T> {
        let rest = &self.bytes[self.items[index][2] as usize..];
        T::decode(&mut Reader::new(rest, &Limits::default()))
    }

    /// The item as it is stored.
    pub fn item(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |it| self.items[it][3]);
        &self.bytes[start as usize..self.items[index][3] as usize]
    }

    /// The last item whose key is at most `key`.
    pub fn floor(&self, key: &Key) -> Option<usize> {
        let is_up_to = |it: &[u32; 4]| self.bytes[it[0] as usize..it[1] as usize] <= key.0[..];
        self.items.partition_point(is_up_to).checked_sub(1)
    }
}

pub(super) struct PageWriter {
    out: Writer,
    value: Writer,
    first: Key,
    count: usize,
}

impl Default for PageWriter {
    fn default() -> Self {
        let [out, value] = [(); 2].map(|()| Writer::new(&seam::NO_LIMITS));
        Self {
            out,
            value,
            first: Key::default(),
            count: 0,
        }
    }
}

impl PageWriter {
    pub fn push(&mut self, key: &Key, value: &impl SaveGame) -> Result<()> {
        if self.count == 0 {
            self.first.clone_from(key);
        }
        self.count += 1;
        self.value.bytes.clear();
        value.encode(&mut self.value)?;
        for bytes in [&key.0, &self.value.bytes] {
            self.out.length(bytes.len());
            self.out.raw(bytes);
        }
        Ok(())
    }

    /// Adds what [`Page::item`] gives.
    pub fn push_item(&mut self, item: &[u8]) {
        self.count += 1;
        self.out.raw(item);
    }

    pub fn count(&self) -> u64 {
        self.count as u64
    }

    pub fn size(&self) -> usize {
        self.out.bytes.len()
    }

    pub fn is_full(&self) -> bool {
        self.out.bytes.len() >= PAGE_SIZE && self.count > 1
    }

    /// Its first key and its bytes, unless it is empty. It then starts anew.
    pub fn take(&mut self) -> Option<(Key, Vec<u8>)> {
        let page = (self.first.clone(), std::mem::take(&mut self.out.bytes));
        (std::mem::take(&mut self.count) > 0).then_some(page)
    }
}
