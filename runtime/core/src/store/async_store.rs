//! A store's settings, and the reads that all of its operations share.

use super::backend::{Backend, Chunk};
use super::file_names::FileNames;
use super::names;
use super::record::SlotRecords;
use crate::envelope::{Opened, header_end};
use crate::pack::PackFolder;
use crate::{Document, Header, Result, SaveOptions};
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

/// Enough for the whole of nearly any header.
const FIRST_READ: u64 = 4096;

type Now = dyn Fn() -> SystemTime + Send + Sync;

/// A [`Store`](crate::Store) for backends that cannot block, as in a browser or on a server.
///
/// Its methods are those of `Store`, where they are documented. They need no particular runtime.
/// Their futures are `Send`, except on wasm. Dropping one is like a crash at that point: the slot
/// is all old or all new.
///
/// ```
/// # #[derive(savegame::SaveGame)] struct Game { score: u32 }
/// async fn add_points(store: &savegame::AsyncStore, points: u32) -> savegame::Result<()> {
///     let mut game = store.load::<Game>("Slot 1").await?.value;
///     game.score += points;
///     store.save("Slot 1", &game).await
/// }
/// ```
#[derive(Clone)]
pub struct AsyncStore {
    pub(super) backend: Arc<dyn Backend>,
    /// Empty, or ends with a slash.
    pub(super) folder: String,
    pub(super) options: SaveOptions,
    pub(super) detects_conflicts: bool,
    /// The listing that stands for the folder, in a store that is [listed once](Self::listed_once).
    pub(super) listed: Option<Arc<FileNames>>,
    /// By folder. Clones share them.
    records: Arc<Mutex<HashMap<String, SlotRecords>>>,
    /// Likewise.
    pack_folders: Arc<Mutex<HashMap<String, PackFolder>>>,
    clock: Option<Arc<Now>>,
}

impl AsyncStore {
    /// See [`Store::new`](crate::Store::new).
    pub fn new(backend: impl Backend) -> Self {
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        Self {
            backend: Arc::new(backend),
            folder: String::new(),
            options: SaveOptions::new(),
            detects_conflicts: false,
            listed: None,
            records: Arc::default(),
            pack_folders: Arc::default(),
            clock: has_clock.then(|| Arc::new(SystemTime::now) as Arc<Now>),
        }
    }

    /// See [`Store::with_options`](crate::Store::with_options).
    #[must_use]
    pub fn with_options(mut self, options: SaveOptions) -> Self {
        self.options = options;
        self
    }

    /// See [`Store::with_clock`](crate::Store::with_clock).
    #[must_use]
    pub fn with_clock(mut self, now: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        self.clock = Some(Arc::new(now));
        self
    }

    /// See [`Store::with_conflict_detection`](crate::Store::with_conflict_detection).
    #[must_use]
    pub fn with_conflict_detection(mut self) -> Self {
        self.detects_conflicts = true;
        self
    }

    /// See [`Store::for_user`](crate::Store::for_user).
    pub fn for_user(&self, user: &str) -> Result<Self> {
        Ok(Self {
            folder: names::user_folder(user)?,
            ..self.clone()
        })
    }

    /// See [`Store::free_space`](crate::Store::free_space).
    pub async fn free_space(&self) -> Result<Option<u64>> {
        self.backend.free_space().await
    }

    /// The slots in a subfolder, whose name has to be a valid file name.
    pub(crate) fn within(&self, subfolder: &str) -> Self {
        Self {
            folder: format!("{}{subfolder}/", self.folder),
            ..self.clone()
        }
    }

    pub(crate) fn compression(&self) -> crate::Compression {
        self.options.compression
    }

    pub(crate) fn limits(&self) -> crate::Limits {
        self.options.limits
    }

    pub(super) fn now(&self) -> Option<SystemTime> {
        self.clock.as_ref().map(|now| now())
    }

    pub(super) fn records<T>(&self, work: impl FnOnce(&mut SlotRecords) -> T) -> T {
        let mut folders = self.records.lock().unwrap_or_else(PoisonError::into_inner);
        work(folders.entry(self.folder.clone()).or_default())
    }

    pub(super) fn pack_folder(&self) -> PackFolder {
        let mut folders = (self.pack_folders.lock()).unwrap_or_else(PoisonError::into_inner);
        let new = || PackFolder::new(Arc::clone(&self.backend), &self.folder);
        let folder = folders.entry(self.folder.clone()).or_insert_with(new);
        folder.clone()
    }

    /// Checks a file's checksums and signature, as a read does.
    pub(crate) fn open_document(&self, bytes: &[u8]) -> Result<Document> {
        let access = self.options.access();
        let mut document = Document::from_opened(Opened::new(bytes, &access)?, &access).value;
        if document.has_tables() && !super::packs::is_export(&document, bytes) {
            document.find_packs_in(&self.pack_folder(), &[]);
        }
        Ok(document)
    }

    /// A file's header, if it can be read and the file has the size that it says.
    pub(super) async fn sound_header(&self, key: &str) -> Option<Header> {
        let head = self.read_head(key).await.ok()??;
        let header = Header::from_bytes(&head.bytes).ok()?;
        header.check_file_size(head.size).ok().map(|()| header)
    }

    pub(super) async fn read_whole(&self, key: &str) -> Result<Option<Chunk>> {
        self.backend.read(key, 0..u64::MAX).await
    }

    /// Reads enough of a file to hold its header.
    pub(super) async fn read_head(&self, key: &str) -> Result<Option<Chunk>> {
        let mut length = FIRST_READ;
        loop {
            let Some(head) = self.backend.read(key, 0..length).await? else {
                return Ok(None);
            };
            match header_end(&head.bytes).map(|end| head.size.min(end as u64)) {
                // From the start again, since the file may be another one by now.
                Some(end) if end > length => length = end,
                _ => return Ok(Some(head)),
            }
        }
    }
}

impl fmt::Debug for AsyncStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AsyncStore")
            .field("folder", &self.folder)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
