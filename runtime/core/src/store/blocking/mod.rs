//! The store that a game calls and waits for.

mod saves;
mod slots;

use super::AsyncStore;
use super::backend::{Backend, FileBackend};
use crate::{Result, SaveOptions};
use std::path::Path;
use std::time::SystemTime;

/// Named slots that survive crashes, full disks, damage and older builds.
///
/// A call returns once its work is durable. A clone is cheap, and threads and processes may share
/// a slot. Every error names the slot; besides those listed, any call can fail with
/// [`Io`](crate::ErrorKind::Io), and any that writes with
/// [`StorageFull`](crate::ErrorKind::StorageFull).
///
/// ```
/// #[derive(savegame::SaveGame)]
/// struct Game { score: u32 }
///
/// # let folder = tempfile::tempdir().unwrap();
/// let store = savegame::Store::open(&folder)?;
/// store.save("Slot 1", &Game { score: 50 })?;
/// assert_eq!(store.load::<Game>("Slot 1")?.value.score, 50);
/// assert_eq!(store.list()?[0].name, "Slot 1");
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Store(AsyncStore);

impl Store {
    /// Keeps slots as files in `folder`, which it creates if need be.
    ///
    /// # Errors
    ///
    /// If the folder cannot be created.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        FileBackend::open(folder).map(Self::new)
    }

    /// Keeps slots in `studio/game/saves` under the platform's folder for a user's data.
    ///
    /// | System | Folder |
    /// |---|---|
    /// | Linux | `$XDG_DATA_HOME`, or `~/.local/share` |
    /// | macOS | `~/Library/Application Support` |
    /// | Windows | `%APPDATA%` |
    ///
    /// # Errors
    ///
    /// If the folder cannot be created, or the user has no home folder. Android has none, and the
    /// error gives the line to write there.
    #[cfg(any(unix, windows))]
    pub fn for_app(studio: &str, game: &str) -> Result<Self> {
        Self::open(Self::folder_for_app(studio, game)?)
    }

    /// The folder that [`for_app`](Self::for_app) uses, to show to the player.
    ///
    /// # Errors
    ///
    /// If the user has no home folder.
    #[cfg(any(unix, windows))]
    pub fn folder_for_app(studio: &str, game: &str) -> Result<std::path::PathBuf> {
        super::folders::saves_folder(studio, game)
    }

    /// Keeps slots in any backend.
    pub fn new(backend: impl Backend) -> Self {
        Self(AsyncStore::new(backend))
    }

    /// Sets the compression, limits and protection of its saves. Its loads use the same limits and
    /// keys.
    #[must_use]
    pub fn with_options(self, options: SaveOptions) -> Self {
        Self(self.0.with_options(options))
    }

    /// Sets where the time of a save comes from. Nothing but the order of a listing depends on it.
    ///
    /// The default is the system's clock. `wasm32-unknown-unknown` has none, so without this its
    /// saves keep the time in their [`Metadata`](crate::Metadata).
    #[must_use]
    pub fn with_clock(self, now: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        Self(self.0.with_clock(now))
    }

    /// Makes a plain save fail with [`Conflict`](crate::ErrorKind::Conflict) if someone else has
    /// saved to the slot since this store, or a clone of it, last loaded or wrote it.
    ///
    /// It is for a game that may run twice, as in two tabs. The save goes on failing until the
    /// game loads, from any of the user's slots, or uses [`overwrite`](Self::overwrite). A slot
    /// that the store has neither loaded nor written is replaced as usual.
    #[must_use]
    pub fn with_conflict_detection(self) -> Self {
        Self(self.0.with_conflict_detection())
    }

    /// The slots of one user, apart from every other user's and from those of no user.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// let alice = store.for_user("alice")?;
    /// assert!(alice.list()?.is_empty());
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`BadName`](crate::ErrorKind::BadName) if the name is too long.
    pub fn for_user(&self, user: &str) -> Result<Self> {
        self.0.for_user(user).map(Self)
    }
}

impl From<AsyncStore> for Store {
    fn from(store: AsyncStore) -> Self {
        Self(store)
    }
}

impl From<Store> for AsyncStore {
    fn from(store: Store) -> Self {
        store.0
    }
}
