//! Looking at slots and moving them around.

use super::Store;
use crate::backend::FileBackend;
use crate::inspect::SlotFile;
use crate::store::executor::block_on;
use crate::{EarlierSave, Replace, Result, SaveGame, SaveId, SlotInfo};
use std::path::Path;

#[cfg(doc)]
use crate::ErrorKind;

impl Store {
    /// Lists every `.sav` file with its status, newest first. It reads only headers.
    ///
    /// It takes a type to tell which saves are too new for it: see [`list_as`](Self::list_as).
    ///
    /// # Errors
    ///
    /// [`Io`](ErrorKind::Io) if the storage cannot be reached. A file that cannot be loaded is a
    /// row, not an error.
    pub fn list(&self) -> Result<Vec<SlotInfo>> {
        block_on(self.0.list())
    }

    /// [`list`](Self::list), with each slot [judged](SlotInfo::judge) as a save of `T`.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// let slots = store.list_as::<Game>()?;
    /// assert_eq!(slots[0].name, "Slot 1");
    /// assert_eq!(slots[0].status, savegame::SlotStatus::Ready);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`list`](Self::list).
    pub fn list_as<T: SaveGame>(&self) -> Result<Vec<SlotInfo>> {
        block_on(self.0.list_as::<T>())
    }

    /// Tells whether one slot exists and looks loadable, and if not, why.
    ///
    /// # Errors
    ///
    /// As [`list`](Self::list).
    #[doc(alias = "exists")]
    pub fn info(&self, slot: &str) -> Result<SlotInfo> {
        block_on(self.0.info(slot))
    }

    /// Reads a slot's thumbnail, if it has one. Only of a protected or damaged file does it read
    /// more.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn thumbnail(&self, slot: &str) -> Result<Option<Vec<u8>>> {
        block_on(self.0.thumbnail(slot))
    }

    /// Copies a slot's save to a new slot, byte for byte.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// store.copy("Slot 1", "Before the boss")?;
    /// assert_eq!(store.load::<Game>("Before the boss")?.value.score, 50);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`NameTaken`](ErrorKind::NameTaken) if `to` exists, or as [`read`](Self::read).
    pub fn copy(&self, from: &str, to: &str) -> Result<()> {
        block_on(self.0.copy(from, to))
    }

    /// Moves a slot with all of its files, whatever state they are in. A crash may leave both.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// store.rename("Slot 1", "The long way")?;
    /// assert!(!store.info("Slot 1")?.exists());
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Missing`](ErrorKind::Missing), [`NameTaken`](ErrorKind::NameTaken) if `to` exists, or
    /// [`Conflict`](ErrorKind::Conflict) if someone saved to `from` meanwhile.
    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        block_on(self.0.rename(from, to))
    }

    /// Deletes a slot with its backup and all kept files, and tells whether it existed.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// assert!(store.delete("Slot 1")?);
    /// assert!(!store.delete("Slot 1")?);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Io`](ErrorKind::Io) if the storage cannot be reached.
    pub fn delete(&self, slot: &str) -> Result<bool> {
        block_on(self.0.delete(slot))
    }

    /// The bytes of the file that a load would read.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn export(&self, slot: &str) -> Result<Vec<u8>> {
        block_on(self.0.export(slot))
    }

    /// [`export`](Self::export) to a file, which is replaced atomically.
    ///
    /// # Errors
    ///
    /// As [`export`](Self::export), or if the file cannot be written.
    pub fn export_file(&self, slot: &str, path: impl AsRef<Path>) -> Result<()> {
        let written = FileBackend::write_file(path, &self.export(slot)?);
        written.map_err(|error| error.in_slot(slot))
    }

    /// Puts a file into a slot byte for byte, after checking that it is a sound save and that its main
    /// section loads as a `T`.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// let from_a_friend = store.export("Slot 1")?;
    /// store.import::<Game>("Slot 2", &from_a_friend)?;
    /// assert_eq!(store.load::<Game>("Slot 2")?.value.score, 50);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Why the file is not that, or as [`save`](Self::save). The slot is then untouched.
    pub fn import<T: SaveGame>(&self, slot: &str, bytes: &[u8]) -> Result<SaveId> {
        block_on(self.0.import::<T>(slot, bytes))
    }

    /// [`import`](Self::import) with options for the trial load, such as game data for its steps.
    ///
    /// # Errors
    ///
    /// As [`import`](Self::import).
    pub fn import_with<T: SaveGame>(
        &self,
        slot: &str,
        bytes: &[u8],
        options: &crate::LoadOptions<'_>,
    ) -> Result<SaveId> {
        block_on(self.0.import_with::<T>(slot, bytes, options))
    }

    /// [`import`](Self::import) from a file.
    ///
    /// # Errors
    ///
    /// As [`import`](Self::import), or if the file cannot be read.
    pub fn import_file<T: SaveGame>(&self, slot: &str, path: impl AsRef<Path>) -> Result<SaveId> {
        let bytes = FileBackend::read_file(path.as_ref()).map_err(|error| error.in_slot(slot))?;
        self.import::<T>(slot, &bytes)
    }

    /// [`import`](Self::import) for code without the game's types, such as a cloud sync.
    ///
    /// It checks that the file is sound, and of the same game as the one it replaces. It cannot
    /// tell which versions are too new, but a file of another version is kept. So is one that the
    /// new file does not descend from.
    ///
    /// # Errors
    ///
    /// Why the file is not sound, or as [`write`](Self::write).
    pub fn write_bytes(&self, slot: &str, bytes: &[u8], replace: Replace) -> Result<SaveId> {
        block_on(self.0.write_bytes(slot, bytes, replace))
    }

    /// Lists a slot's backup and its kept files, newest first. It reads each, and checks all that
    /// can be checked without the game's types.
    ///
    /// # Errors
    ///
    /// As [`list`](Self::list).
    pub fn earlier_saves(&self, slot: &str) -> Result<Vec<EarlierSave>> {
        block_on(self.0.earlier_saves(slot))
    }

    /// [`earlier_saves`](Self::earlier_saves), with a trial load of each as a `T`.
    ///
    /// # Errors
    ///
    /// As [`list`](Self::list).
    pub fn earlier_saves_as<T: SaveGame>(&self, slot: &str) -> Result<Vec<EarlierSave>> {
        block_on(self.0.earlier_saves_as::<T>(slot))
    }

    /// [`earlier_saves_as`](Self::earlier_saves_as) with options for the trial loads, such as game
    /// data for their steps.
    ///
    /// # Errors
    ///
    /// As [`list`](Self::list).
    pub fn earlier_saves_with<T: SaveGame>(
        &self,
        slot: &str,
        options: &crate::LoadOptions<'_>,
    ) -> Result<Vec<EarlierSave>> {
        block_on(self.0.earlier_saves_with::<T>(slot, options))
    }

    /// Makes an earlier save its slot's save again, and the one that the manager's "continue" picks.
    /// What it replaces becomes an earlier save in turn.
    ///
    /// ```
    /// # use savegame::{KeptReason, Store};
    /// # #[derive(savegame::SaveGame)] struct Game { hours: u32 }
    /// # let folder = tempfile::tempdir().unwrap();
    /// Store::open(&folder)?.save("Slot 1", &Game { hours: 40 })?;
    ///
    /// // The next launch starts a new game in that slot.
    /// let store = Store::open(&folder)?;
    /// for hours in 1..=5 {
    ///     store.save("Slot 1", &Game { hours })?;
    /// }
    ///
    /// let earlier = store.earlier_saves_as::<Game>("Slot 1")?;
    /// let former = earlier.iter().find(|it| it.reason == KeptReason::NotContinued);
    /// store.put_back(former.unwrap())?;
    /// assert_eq!(store.load::<Game>("Slot 1")?.value.hours, 40);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Its [problem](EarlierSave::problem) if it has one, or [`Conflict`](ErrorKind::Conflict) if
    /// its file has changed since the listing. The slot is then untouched.
    pub fn put_back(&self, save: &EarlierSave) -> Result<SaveId> {
        block_on(self.0.put_back(save))
    }

    /// Checks every checksum of every file of a slot: its own, the backup, and those set aside. A
    /// file that cannot be read has that as its problem.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// for file in store.diagnose("Slot 1")? {
    ///     assert!(file.diagnosis.problem.is_none(), "{} is damaged", file.key);
    /// }
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Missing`](ErrorKind::Missing) if there are none.
    pub fn diagnose(&self, slot: &str) -> Result<Vec<SlotFile>> {
        block_on(self.0.diagnose(slot))
    }

    /// The bytes of a file that [`diagnose`](Self::diagnose) found, unchecked.
    ///
    /// # Errors
    ///
    /// [`Missing`](ErrorKind::Missing) if the file is gone.
    pub fn salvage(&self, file: &SlotFile) -> Result<Vec<u8>> {
        block_on(self.0.salvage(file))
    }

    /// How many more bytes there is room for, if the backend knows.
    ///
    /// While it runs, a save needs room for one more copy of the slot's file.
    ///
    /// # Errors
    ///
    /// [`Io`](ErrorKind::Io) if the storage cannot be reached.
    pub fn free_space(&self) -> Result<Option<u64>> {
        block_on(self.0.free_space())
    }
}
