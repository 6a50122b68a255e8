//! Saving and loading.

use super::Store;
use crate::store::executor::block_on;
use crate::{Document, FromSave, LoadOptions, Loaded, Replace, Report, Result, SaveGame, SaveId};

#[cfg(doc)]
use crate::ErrorKind;

impl Store {
    /// Saves a value as all that the slot holds. The slot's previous save becomes its backup.
    ///
    /// That save is also kept outside the rotation, unless this store or a clone of it has written
    /// it or loaded all of it. So use one store for the whole launch.
    ///
    /// For a title, a thumbnail or several sections, [`write`](Self::write) a [`Document`].
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// store.save("Slot 1", &Game { score: 50 })?;
    /// assert!(store.info("Slot 1")?.exists());
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - What a load would say, if the slot holds a save that is too new, diverged or another
    ///   game's.
    /// - [`NameTaken`](ErrorKind::NameTaken) if the slot is new, and differs from another only by
    ///   case or Unicode form.
    /// - [`Limit`](ErrorKind::Limit) or [`Unsavable`](ErrorKind::Unsavable) if the value would not
    ///   load again. One that `validate` or an adapter refuses is set aside among the slot's
    ///   [earlier saves](Self::earlier_saves).
    pub fn save<T: SaveGame>(&self, slot: &str, value: &T) -> Result<()> {
        self.replace(slot, value, Replace::Compatible)
    }

    /// Saves over anything, even what [`save`](Self::save) refuses to replace. The value counts as
    /// another game, so the slot's save is kept outside the rotation.
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save), except for what the slot holds.
    pub fn overwrite<T: SaveGame>(&self, slot: &str, value: &T) -> Result<()> {
        self.replace(slot, value, Replace::Anything)
    }

    /// Says that the values from now on do not come from what this store has loaded or saved. The
    /// saves that they replace are then kept. A manager and a world have a `new_game` of their own.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame)] struct Game { hours: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// store.save("Slot 1", &Game { hours: 40 })?;
    /// store.new_game();
    /// store.save("Slot 1", &Game { hours: 0 })?;
    /// assert_eq!(store.earlier_saves("Slot 1")?[0].reason, savegame::KeptReason::NotContinued);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    pub fn new_game(&self) {
        self.0.new_game();
    }

    /// The caller waits for the compression anyway, so it may as well overlap the encoding.
    fn replace<T: SaveGame>(&self, slot: &str, value: &T, replace: Replace) -> Result<()> {
        let document = Document::compressed(value, &self.0.options);
        block_on(self.0.save_encoded(slot, document, replace))
    }

    /// Loads a value, from the backup if the slot's file is damaged.
    ///
    /// An older save is migrated and written back, and the file as it was is kept. The report
    /// tells of all that, and of a write-back that failed.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// let loaded = store.load::<Game>("Slot 1")?;
    /// assert!(loaded.report.is_clean());
    /// assert_eq!(loaded.value.score, 50);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Missing`](ErrorKind::Missing), [`Damaged`](ErrorKind::Damaged),
    /// [`NotASave`](ErrorKind::NotASave), [`TooNew`](ErrorKind::TooNew), and whatever else keeps
    /// the save from being a `T`. A load that fails changes no file.
    pub fn load<T: FromSave>(&self, slot: &str) -> Result<Loaded<T>> {
        self.load_with(slot, &LoadOptions::new())
    }

    /// [`load`](Self::load) with options.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn load_with<T: FromSave>(
        &self,
        slot: &str,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<T>> {
        block_on(self.0.load_boxed(slot, options)).map(Loaded::unboxed)
    }

    /// Loads into `value`, whose unsaved fields keep their values.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// let mut game = Game { score: 0 };
    /// store.restore("Slot 1", &mut game)?;
    /// assert_eq!(game.score, 50);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load). The value is then untouched.
    pub fn restore<T: SaveGame>(&self, slot: &str, value: &mut T) -> Result<Report> {
        block_on(self.0.restore(slot, value))
    }

    /// [`restore`](Self::restore) with options.
    ///
    /// # Errors
    ///
    /// As [`restore`](Self::restore).
    pub fn restore_with<T: SaveGame>(
        &self,
        slot: &str,
        value: &mut T,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        block_on(self.0.restore_with(slot, value, options))
    }

    /// Loads a value, or saves and gives the one from `create` if the slot has no file.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// let game = store.load_or_create("Slot 1", || Game { score: 7 })?.value;
    /// assert_eq!(game.score, 7);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load): a slot that cannot be read is never replaced.
    pub fn load_or_create<T: FromSave>(
        &self,
        slot: &str,
        create: impl FnOnce() -> T,
    ) -> Result<Loaded<T>> {
        block_on(self.0.load_or_create(slot, create))
    }

    /// [`load_or_create`](Self::load_or_create) with options.
    ///
    /// # Errors
    ///
    /// As [`load_or_create`](Self::load_or_create).
    pub fn load_or_create_with<T: FromSave>(
        &self,
        slot: &str,
        create: impl FnOnce() -> T,
        options: &LoadOptions<'_>,
    ) -> Result<Loaded<T>> {
        block_on(self.0.load_or_create_with(slot, create, options))
    }

    /// Saves a document as all that the slot holds, and gives the new save's id.
    ///
    /// To change one section without losing someone else's save in between:
    ///
    /// ```
    /// # #[derive(savegame::SaveGame)] struct Stats { deaths: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Stats { deaths: 0 })?;
    /// let mut document = store.read("Slot 1")?.value;
    /// let seen = document.header().expect("it is from a file").id();
    /// document.insert("stats", &Stats { deaths: 1 })?;
    /// store.write("Slot 1", &document, savegame::Replace::Only(seen))?;
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`save`](Self::save), and [`Conflict`](ErrorKind::Conflict) as `replace` says.
    pub fn write(&self, slot: &str, document: &Document, replace: Replace) -> Result<SaveId> {
        block_on(self.0.write(slot, document, replace))
    }

    /// Reads a slot as a document, from the backup if its file is damaged. No section is decoded.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame, Default)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// let document = store.read("Slot 1")?.value;
    /// assert_eq!(document.get::<Game>(savegame::Document::MAIN)?.value.score, 50);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Missing`](ErrorKind::Missing), or as [`Document::from_bytes`].
    pub fn read(&self, slot: &str) -> Result<Loaded<Document>> {
        block_on(self.0.read(slot))
    }

    /// [`read`](Self::read) with other limits or keys than the store's.
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read).
    pub fn read_with(&self, slot: &str, options: &LoadOptions<'_>) -> Result<Loaded<Document>> {
        block_on(self.0.read_with(slot, options))
    }

    /// [`read_with`](Self::read_with), and then `check`, which [upgrades](Document::upgrade) the
    /// sections that the game needs. If that fails on a save that a later build has only migrated,
    /// the kept original stands in, as in a [`load`](Self::load).
    ///
    /// ```
    /// # #[derive(savegame::SaveGame)] struct Game { score: u32 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # store.save("Slot 1", &Game { score: 50 })?;
    /// let read = store.read_checked("Slot 1", &Default::default(), |document, options| {
    ///     document.upgrade::<Game>("main", options)
    /// })?;
    /// store.write_back("Slot 1", &read.value)?;
    /// assert_eq!(read.value.get::<Game>("main")?.value.score, 50);
    /// # Ok::<(), savegame::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`read`](Self::read), or that of `check`.
    pub fn read_checked(
        &self,
        slot: &str,
        options: &LoadOptions<'_>,
        check: impl FnMut(&mut Document, &LoadOptions<'_>) -> Result<Report>,
    ) -> Result<Loaded<Document>> {
        block_on(self.0.read_checked(slot, options, check))
    }

    /// Stores what [`Document::upgrade`] migrated, as [`load`](Self::load) does by itself.
    ///
    /// The save keeps its id, time, title and other sections. Nothing is written unless the
    /// document is the slot's main file, migrated for good and not changed otherwise.
    ///
    /// # Errors
    ///
    /// [`Conflict`](ErrorKind::Conflict) if the slot has changed since it was read. After any
    /// error, the next load just migrates again.
    pub fn write_back(&self, slot: &str, document: &Document) -> Result<()> {
        block_on(self.0.write_back(slot, document))
    }
}
