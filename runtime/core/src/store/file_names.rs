//! The names in a store's folder, in which a slot is found without a pass over all of them.

use super::{AsyncStore, names, slot};
use crate::Result;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// What one listing gave.
pub(super) struct FileNames {
    sorted: Vec<String>,
    slots: OnceLock<BTreeMap<String, String>>,
    /// The slot and the file name of each refused state.
    pub(super) refused: Arc<[(String, String)]>,
}

impl AsyncStore {
    pub(super) async fn file_names(&self) -> Result<Arc<FileNames>> {
        if let Some(listed) = &self.listed {
            return Ok(Arc::clone(listed));
        }
        let mut sorted = self.backend.list(&self.folder).await?;
        sorted.sort_unstable();
        Ok(Arc::new(FileNames {
            refused: slot::refused_files(&sorted).into(),
            sorted,
            slots: OnceLock::new(),
        }))
    }

    /// The same store for one pass that reads many slots. It lists the folder now and never again,
    /// so nothing may be written through it.
    pub(crate) async fn listed_once(&self) -> Result<Self> {
        let mut store = self.clone();
        store.listed = Some(self.file_names().await?);
        Ok(store)
    }
}

impl FileNames {
    pub(super) fn has(&self, file: &str) -> bool {
        self.starting_with(file).next() == Some("")
    }

    /// The rest of each name that has this start.
    pub(super) fn starting_with(&self, start: &str) -> impl Iterator<Item = &str> {
        let first = self.sorted.partition_point(|it| it.as_str() < start);
        (self.sorted[first..].iter()).map_while(move |it| it.strip_prefix(start))
    }

    /// Each slot with its file. Of two files that spell one name, the usual spelling counts.
    pub(super) fn slots(&self) -> &BTreeMap<String, String> {
        self.slots.get_or_init(|| {
            let mut slots = BTreeMap::new();
            for file in &self.sorted {
                if let Some(name) = names::slot_of(file)
                    && (!slots.contains_key(&name)
                        || names::file_name(&name).is_ok_and(|usual| usual == *file))
                {
                    slots.insert(name, file.clone());
                }
            }
            slots
        })
    }
}
