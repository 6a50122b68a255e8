//! From an entry that was read to the game's value, on any thread.

use crate::key::Key;
use crate::lock;
use crate::stored::Change;
use savegame_core::seam::methods::*;
use savegame_core::seam::{EntryLabel, Loan, Target, fresh_writer};
use savegame_core::{FromSave, Limits, LoadOptions, Loaded, ReportEntry, Result, Section};
use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// Clones share what has failed.
#[derive(Clone)]
pub(super) struct Reader {
    pub table: Arc<str>,
    pub limits: Limits,
    pub is_lossy: bool,
    pub lent: Vec<Arc<dyn Any + Send + Sync>>,
    /// For each key whose entry the game did not get whole, the change that keeps that entry.
    failed: Arc<Mutex<HashMap<Key, Change>>>,
}

impl Reader {
    pub fn new(table: &str, limits: Limits) -> Self {
        Self {
            table: table.into(),
            limits,
            is_lossy: false,
            lent: Vec::new(),
            failed: Arc::default(),
        }
    }

    pub fn options(&self) -> LoadOptions<'_> {
        let lent = self.lent.iter().map(|data| Loan(&**data));
        let options = LoadOptions::new().limits(self.limits).with_all_data(lent);
        match self.is_lossy {
            true => options.lossy(),
            false => options,
        }
    }

    pub fn decode<V: FromSave>(
        &self,
        key: &Key,
        read: Result<Option<Section>>,
    ) -> Result<Option<Loaded<V>>> {
        let (value, kept) = self.try_decode(key, read);
        self.note(key, kept);
        value
    }

    /// Also gives the change that keeps the entry, if the game does not get all of it.
    pub fn try_decode<V: FromSave>(
        &self,
        key: &Key,
        read: Result<Option<Section>>,
    ) -> (Result<Option<Loaded<V>>>, Option<Change>) {
        let (value, kept) = match read {
            Ok(None) => (Ok(None), None),
            Ok(Some(entry)) => match entry.get_with::<V>(&self.options()) {
                Ok(loaded) if !is_partial(&entry, &loaded) => (Ok(Some(loaded)), None),
                loaded => (loaded.map(Some), Some(Change::Put(entry))),
            },
            // Damage may pass too, as when a sync client has yet to finish a pack.
            Err(error) => (Err(error), Some(Change::CopyOf(key.clone()))),
        };
        (value.map_err(|error| key.locate(&self.table, error)), kept)
    }

    pub fn note(&self, key: &Key, kept: Option<Change>) {
        let mut failed = lock(&self.failed);
        match kept {
            Some(kept) => drop(failed.insert(key.clone(), kept)),
            None if failed.is_empty() => {}
            None => drop(failed.remove(key)),
        }
    }

    /// The change that sets the key's entry aside, if the game is replacing one that it never got.
    pub fn take_failed(&self, key: &Key) -> Option<(Key, Change)> {
        let kept = lock(&self.failed).remove(key)?;
        let payload = kept.entry().and_then(|it| it.payload(&self.limits).ok());
        Some((key.aside(fresh_writer(payload) >> 32), kept))
    }
}

/// A field that only another shape has does not count: the store keeps the last save of that shape.
fn is_partial<V: FromSave>(entry: &Section, loaded: &Loaded<V>) -> bool {
    let is_current = || Target::of::<V>().is_ok_and(|it| EntryLabel::of_target(it).is_of(entry));
    loaded.report.entries().iter().any(|it| match it {
        ReportEntry::Lossy { .. } => true,
        ReportEntry::Dropped { .. } => is_current(),
        _ => false,
    })
}
