//! Entries that the game replaced without having been able to read them.

use super::Table;
use crate::key::{KeyRange, TableKey};
use crate::stored::Change;
use savegame_core::seam::block_on;
use savegame_core::{FromSave, Result, Section};

impl<K: TableKey, V: FromSave> Table<K, V> {
    /// The entries that failed to load, or loaded in part, and that the game then replaced or
    /// removed. They stay in every later save, so that a build with the fault mended can
    /// [`get`](Section::get) them. It waits for the storage, and leaves out any that is damaged.
    ///
    /// # Errors
    ///
    /// If the storage fails.
    pub fn set_aside(&self) -> Result<Vec<(K, Section)>> {
        block_on(async {
            let view = self.view();
            let keys = view.list(&KeyRange::aside()).await?;
            let keys = Vec::from_iter(keys.keys());
            let mut all = Vec::new();
            for (key, read) in keys.iter().zip(view.get(&keys).await) {
                if let Change::Put(entry) = Change::of_read(read)? {
                    all.push((key.decode()?, entry));
                }
            }
            Ok(all)
        })
    }

    /// Removes the entries that were [set aside](Self::set_aside). It waits for the storage.
    ///
    /// # Errors
    ///
    /// If the storage fails.
    pub fn clear_set_aside(&mut self) -> Result<()> {
        let keys = block_on(self.view().list(&KeyRange::aside()))?;
        (keys.into_keys()).for_each(|key| self.change(key, Change::Remove));
        Ok(())
    }
}
