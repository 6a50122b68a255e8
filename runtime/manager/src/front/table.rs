//! Tables through the manager.

use super::Manager;
use crate::request::Stage;
use crate::{Load, Snapshot};
use savegame_core::{Document, ErrorKind, FromSave, LoadOptions, Report, Result};
use savegame_table::{Table, TableKey, seam};
use std::ops::RangeBounds;

impl Load {
    /// Requires the table `name` to open as a `Table<K, V>`, if the save has it. The worker runs its
    /// steps across roots.
    pub fn table<K: TableKey, V: FromSave>(mut self, name: &str) -> Self {
        let name = name.to_owned();
        self.claimed.push(name.clone());
        let open: fn(&mut Document, &str, &LoadOptions<'_>) -> Result<Report> =
            |document, name, options| Ok(Table::<K, V>::open_with(document, name, options)?.report);
        let check = move |document: &mut Document, options: &LoadOptions<'_>| match open(
            document, &name, options,
        ) {
            Err(error) if error.kind() == ErrorKind::Missing => Ok(Report::default()),
            opened => opened,
        };
        self.staged(Stage::Table, Box::new(check))
    }
}

impl Manager {
    /// Opens a table of a save that was asked for with [`Load::table`], and gives it the
    /// [lent](Self::lend) data. It does not touch the storage.
    ///
    /// # Errors
    ///
    /// As [`Table::open`].
    pub fn open_table<K: TableKey, V: FromSave>(
        &self,
        snapshot: &Snapshot,
        name: &str,
    ) -> Result<Table<K, V>> {
        seam::open_upgraded(snapshot.document(), name, &snapshot.options, &self.lent)
    }

    /// Reads, migrates and decodes these entries in the background. [`Table::fetched`] gives them.
    ///
    /// A key that is on its way already is passed over, so ask each frame for all that the game
    /// lacks. A fetch is no request: it has no events, and takes no room in the queue.
    ///
    /// ```
    /// # #[derive(savegame::SaveGame)] struct Chunk { height: u8 }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// # let mut saves = savegame::manager::Manager::polled(store);
    /// # let mut chunks = savegame::table::Table::<(i32, i32), Chunk>::new("chunks");
    /// # chunks.insert(&(0, 1), &Chunk { height: 7 })?;
    /// # let mut loaded = std::collections::HashMap::new();
    /// // Each frame:
    /// let near = [(0, 0), (0, 1)];
    /// saves.fetch(&mut chunks, near.into_iter().filter(|it| !loaded.contains_key(it)));
    /// saves.poll();
    /// for (key, entry) in chunks.fetched() {
    ///     loaded.insert(key, entry?.map_or(Chunk { height: 0 }, |it| it.value));
    /// }
    /// # assert_eq!((loaded[&(0, 0)].height, loaded[&(0, 1)].height), (0, 7));
    /// # Ok::<(), savegame::Error>(())
    /// ```
    pub fn fetch<K: TableKey, V: FromSave + Send + 'static>(
        &self,
        table: &mut Table<K, V>,
        keys: impl IntoIterator<Item = K>,
    ) {
        if let Some(errand) = seam::fetch(table, keys) {
            self.dispatcher.send(errand);
        }
    }

    /// Lists the keys in a range in the background. [`Table::fetched_keys`] gives them.
    pub fn fetch_keys<K: TableKey, V: FromSave>(
        &self,
        table: &mut Table<K, V>,
        range: impl RangeBounds<K>,
    ) {
        self.dispatcher.send(seam::fetch_keys(table, range));
    }
}
