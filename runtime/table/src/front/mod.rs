//! A table as the game holds it. Other files add the methods of their topics.

mod aside;
mod fetch;
mod open;
mod pass;
mod reader;

pub use fetch::{Errand, fetch, fetch_keys};
pub use open::open_upgraded;

use crate::captured::Captured;
use crate::key::sealed::Parts;
use crate::key::{Key, KeyRange, TableKey, pattern_of};
use crate::layer::{Layer, View};
use crate::stored::{Change, Changes, Stored};
use reader::Reader;
use savegame_core::seam::methods::*;
use savegame_core::seam::{EntryLabel, Target, block_on};
use savegame_core::{Compression, Document, FromSave, Limits, Loaded, Result, Section};
use std::any::Any;
use std::borrow::Borrow;
use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;

/// Once the entries inserted since the last capture take this much, `insert` compresses each.
const MAX_PLAIN_CHANGES: usize = 64 << 20;

/// A collection in a save whose entries are read on demand and written only when they change.
///
/// It holds what has changed since the last save, and a few megabytes of its index. It keeps no
/// values: the game holds those that it has loaded, and [inserts](Self::insert) one when it has
/// changed.
///
/// ```
/// use savegame::table::Table;
/// use savegame::{Document, Replace, SaveGame, Store};
///
/// #[derive(SaveGame)]
/// struct Chunk { blocks: Vec<u16> }
///
/// let store = Store::new(savegame::backend::MemoryBackend::new());
/// let mut chunks = Table::<(i32, i32), Chunk>::new("chunks");
/// chunks.insert(&(3, -4), &Chunk { blocks: vec![1; 4096] })?;
///
/// let mut document = Document::new();
/// chunks.capture(&mut document)?;
/// store.write("World", &document, Replace::Compatible)?;
///
/// let mut document = store.read("World")?.value;
/// let chunks = Table::<(i32, i32), Chunk>::open(&mut document, "chunks")?.value;
/// assert_eq!(chunks.keys(..)?, [(3, -4)]);
/// assert_eq!(chunks.get(&(3, -4))?.unwrap().value.blocks.len(), 4096);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Table<K, V> {
    /// The changes since the last capture.
    own: Arc<Changes>,
    own_size: usize,
    below: Layer,
    until_compaction: usize,
    reader: Reader,
    pass: pass::Progress,
    inbox: fetch::Inbox<K, V>,
}

impl<K: TableKey, V: FromSave> Table<K, V> {
    /// A table without entries, which is saved as the section `name`.
    pub fn new(name: &str) -> Self {
        let empty = Layer::of(Stored::empty(pattern_of::<K>()));
        Self::on(empty, Reader::new(name, Limits::default()))
    }

    /// Sets the limits for each entry. A table that was opened has those of the load.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.reader.limits = limits;
        self
    }

    /// Lends a value to the migrations of its entries, which
    /// [ask for it](savegame_core::MigrationContext::data) by type.
    pub fn lend<T: Any + Send + Sync>(&mut self, data: Arc<T>) {
        self.reader.lent.retain(|lent| !lent.is::<T>());
        self.reader.lent.push(data);
        self.pass.restart();
    }

    /// Reads an entry, and migrates it if need be. It waits for the storage.
    ///
    /// # Errors
    ///
    /// If this entry is damaged, cannot be read or cannot be migrated. The others are not affected.
    /// One that fails is [set aside](Self::set_aside) if the game replaces it.
    pub fn get<Q: Parts + ?Sized>(&self, key: &Q) -> Result<Option<Loaded<V>>>
    where
        K: Borrow<Q>,
    {
        let key = Key::of(key);
        let read = block_on(async { self.view().get(&[&key]).await.remove(0) });
        self.reader.decode(&key, read)
    }

    /// [`get`](Self::get) for a backend that cannot block.
    ///
    /// # Errors
    ///
    /// As [`get`](Self::get).
    pub async fn get_async<Q: Parts + ?Sized>(&self, key: &Q) -> Result<Option<Loaded<V>>>
    where
        K: Borrow<Q>,
    {
        let key = Key::of(key);
        let read = self.view().get(&[&key]).await.remove(0);
        self.reader.decode(&key, read)
    }

    /// The keys in a range, in ascending order. It waits for the storage, and reads no entry.
    ///
    /// # Errors
    ///
    /// If the index cannot be read, or a key does not fit `K`.
    pub fn keys(&self, range: impl RangeBounds<K>) -> Result<Vec<K>> {
        block_on(self.keys_async(range))
    }

    /// [`keys`](Self::keys) for a backend that cannot block.
    ///
    /// # Errors
    ///
    /// As [`keys`](Self::keys).
    pub async fn keys_async(&self, range: impl RangeBounds<K>) -> Result<Vec<K>> {
        let listed = self.view().list(&KeyRange::of(&range)).await;
        let keys = listed.and_then(|it| it.keys().map(Key::decode).collect());
        keys.map_err(|error| error.in_section(&self.reader.table))
    }

    /// Encodes `value` as the key's entry. It does not touch the storage.
    ///
    /// # Errors
    ///
    /// If the key or the value is over a limit, or the value would not load again. The table then
    /// keeps the entry that it had.
    pub fn insert<Q: Parts + ?Sized>(&mut self, key: &Q, value: &V) -> Result<()>
    where
        K: Borrow<Q>,
    {
        let (key, Reader { table, limits, .. }) = (Key::of(key), &self.reader);
        key.check_size().map_err(|it| it.in_section(table))?;
        let entry = Section::encode(value, limits);
        let entry = entry.and_then(|it| it.check_loads(limits).map(|()| it));
        let mut entry = entry.map_err(|error| key.locate(table, error))?;
        self.own_size = self.own_size.saturating_add(entry.size());
        if self.own_size > MAX_PLAIN_CHANGES {
            entry.compress(Compression::default());
        }
        self.change(key, Change::Put(entry));
        Ok(())
    }

    /// Removes the key's entry, if it has one. It does not touch the storage.
    pub fn remove<Q: Parts + ?Sized>(&mut self, key: &Q)
    where
        K: Borrow<Q>,
    {
        self.change(Key::of(key), Change::Remove);
    }

    /// Puts the table as it is now into `document`. That copies no entry.
    ///
    /// Saving the document writes the entries that have changed since the last save, and commits
    /// them together with its other sections.
    ///
    /// # Errors
    ///
    /// If the table's name has a `/`, or `V` differs from its schema.
    pub fn capture(&mut self, document: &mut Document) -> Result<()> {
        let (name, target) = (&*self.reader.table, Target::of::<V>()?);
        open::check_name(name)?;
        if !self.own.is_empty() {
            self.below.push(std::mem::take(&mut self.own));
            // Compacting walks all layers, so it waits for as many captures as there were layers.
            match self.until_compaction.checked_sub(1) {
                Some(left) => self.until_compaction = left,
                None => self.until_compaction = self.below.compact() / 2,
            }
        }
        let label = EntryLabel::of_target(target);
        let declaration = label.declaration(Some(target));
        let captured = Captured {
            layer: self.below.clone(),
            declared: Some(label),
            target: Some(target),
            memory: std::mem::take(&mut self.own_size),
            pass: self.pass.for_save::<V>(&self.reader, target),
        };
        document.displace(|it| Document::whole_of(it) == Some(name));
        document.insert_section(name, captured.into_section());
        if let Some(declaration) = declaration {
            document.insert_section(&Document::declaration_name(name, 0), declaration);
        }
        Ok(())
    }

    fn on(below: Layer, reader: Reader) -> Self {
        Self {
            own: Arc::default(),
            own_size: 0,
            below,
            until_compaction: 0,
            reader,
            pass: pass::Progress::default(),
            inbox: fetch::Inbox::default(),
        }
    }

    fn change(&mut self, key: Key, change: Change) {
        let own = Arc::make_mut(&mut self.own);
        own.extend(self.reader.take_failed(&key));
        self.inbox.note(&key, &change);
        own.insert(key, change);
    }

    fn view(&self) -> View {
        let mut view = self.below.view();
        view.changes.insert(0, Arc::clone(&self.own));
        view
    }
}

impl<K, V> fmt::Debug for Table<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("name", &self.reader.table)
            .field("changed", &self.own.len())
            .finish_non_exhaustive()
    }
}
