//! The folder `packs` of a store, and what this program knows of it.

use super::{Pack, PackSet};
use crate::backend::{Attendance, Backend, Condition, MemoryBackend};
use crate::envelope::fresh_writer;
use crate::{Error, ErrorKind, Result};
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

pub(crate) const SUBFOLDER: &str = "packs/";

/// A browser's backend is not `Send`, and a document has to be, as an engine's resource.
#[cfg(target_family = "wasm")]
type SharedBackend = send_wrapper::SendWrapper<Arc<dyn Backend>>;
#[cfg(not(target_family = "wasm"))]
type SharedBackend = Box<Arc<dyn Backend>>;

/// Clones are the same folder.
#[doc(hidden)]
#[derive(Clone)]
pub struct PackFolder(Arc<Shared>);

struct Shared {
    backend: SharedBackend,
    prefix: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    held: Vec<Weak<PackSet>>,
    /// It lasts for as long as any set does.
    attendance: Weak<Box<dyn Attendance>>,
    /// The names of the packs that this program has written, or has dropped a file of, and that
    /// no file is known to name.
    loose: HashSet<String>,
    upkeep: Upkeep,
}

/// Whether the folder needs a survey even if no pack is loose.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Upkeep {
    /// The first save with packs makes one, for what earlier launches have left.
    #[default]
    Unknown,
    /// Some packs wait for a save in memory, which may be dropped or written at any time.
    Due,
    Done,
}

// A panic leaves a pack whole or absent, so a document stays as safe to unwind past as its bytes.
impl UnwindSafe for PackFolder {}
impl RefUnwindSafe for PackFolder {}

impl PackFolder {
    /// The one for the slots in `folder`.
    pub(crate) fn new(backend: Arc<dyn Backend>, folder: &str) -> Self {
        Self(Arc::new(Shared {
            backend: SharedBackend::new(backend),
            prefix: format!("{folder}{SUBFOLDER}"),
            state: Mutex::default(),
        }))
    }

    pub(crate) fn in_memory() -> Self {
        Self::new(Arc::new(MemoryBackend::new()), "")
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Reads what the pack has of `range`. A load has checked that the pack is there, so one that
    /// is gone may be back, as when a sync client replaces it.
    pub async fn read(&self, pack: Pack, range: Range<u64>) -> Result<Vec<u8>> {
        let key = self.key(&pack.file_name());
        match self.0.backend.read(&key, range).await? {
            Some(chunk) => Ok(chunk.bytes),
            None => Err(
                Error::new(ErrorKind::Io, format!("the pack `{key}` is gone"))
                    .with_hint("let a sync finish, or load again"),
            ),
        }
    }

    pub(crate) async fn read_whole(&self, pack: Pack) -> Result<Vec<u8>> {
        self.read(pack, 0..pack.size).await
    }

    /// Writes a new pack. It is held for as long as the result is.
    pub async fn write(&self, bytes: &[u8]) -> Result<(Pack, Arc<PackSet>)> {
        let checksum = crc32fast::hash(bytes);
        let pack = Pack {
            id: fresh_writer((checksum, bytes.len(), &bytes[..bytes.len().min(4096)])),
            checksum,
            size: bytes.len() as u64,
        };
        let held = PackSet::new(vec![pack], Some(self), None);
        self.put(pack, bytes).await.map(|()| (pack, held))
    }

    /// Adds a pack, unless the folder has it. A name has a checksum, so that one has the same bytes.
    pub(crate) async fn put(&self, pack: Pack, bytes: &[u8]) -> Result<()> {
        let key = self.key(&pack.file_name());
        self.loosen([pack.file_name()]);
        match self.0.backend.write(&key, bytes, Condition::Absent).await {
            Err(error) if error.kind() == ErrorKind::Conflict => {}
            written => return written,
        }
        // Sound bytes mend a pack that is damaged, and make one durable whose write seemed to fail.
        match pack.matches(bytes) {
            true => self.0.backend.write(&key, bytes, Condition::Any).await,
            false => Ok(()),
        }
    }

    pub(crate) async fn lacking(&self, packs: &[Pack]) -> Result<Vec<Pack>> {
        if packs.is_empty() {
            return Ok(Vec::new());
        }
        let (present, packs) = (self.list().await?, packs.iter().copied());
        Ok(packs
            .filter(|it| !present.contains(&it.file_name()))
            .collect())
    }

    pub(crate) async fn list(&self) -> Result<HashSet<String>> {
        let names = self.0.backend.list(&self.0.prefix).await?.into_iter();
        Ok(names.filter(|it| Pack::is_file_name(it)).collect())
    }

    pub(crate) fn key(&self, file_name: &str) -> String {
        format!("{}{file_name}", self.0.prefix)
    }

    /// Shows other programs that this one needs packs here, for as long as the result is held.
    pub(crate) fn attend(&self) -> Option<Arc<Box<dyn Attendance>>> {
        let mut state = self.state();
        let new = || self.0.backend.attend(&self.0.prefix).map(Arc::new);
        let attendance = state.attendance.upgrade().or_else(new)?;
        state.attendance = Arc::downgrade(&attendance);
        Some(attendance)
    }

    /// Whether the pack has fewer or more bytes than it should.
    pub(crate) async fn is_cut(&self, pack: Pack) -> Result<bool> {
        let head = self
            .0
            .backend
            .read(&self.key(&pack.file_name()), 0..0)
            .await?;
        Ok(head.is_none_or(|it| it.size != pack.size))
    }

    pub(super) fn hold(&self, set: &Arc<PackSet>) {
        let held = &mut self.state().held;
        if held.len() == held.capacity() {
            held.retain(|it| it.strong_count() > 0);
        }
        held.push(Arc::downgrade(set));
    }

    /// The names of the packs that some save in memory needs.
    pub(crate) fn held(&self) -> HashSet<String> {
        let sets = Vec::from_iter(self.state().held.iter().filter_map(Weak::upgrade));
        let packs: HashSet<_> = sets.iter().flat_map(|it| &it.packs).collect();
        packs.into_iter().map(|it| it.file_name()).collect()
    }

    pub(crate) fn loosen(&self, names: impl IntoIterator<Item = String>) {
        self.state().loose.extend(names);
    }

    pub(crate) fn take_loose(&self) -> HashSet<String> {
        std::mem::take(&mut self.state().loose)
    }

    pub(crate) fn upkeep(&self) -> Upkeep {
        self.state().upkeep
    }

    pub(crate) fn set_upkeep(&self, upkeep: Upkeep) {
        self.state().upkeep = upkeep;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for PackFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PackFolder").field(&self.0.prefix).finish()
    }
}
