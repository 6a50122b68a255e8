//! Migrating the entries that the game never reads.

use super::Table;
use super::reader::Reader;
use crate::captured::Pass;
use crate::key::{Key, TableKey};
use savegame_core::seam::methods::*;
use savegame_core::seam::{self, Change, Contents, EntryLabel, MigrationPlan, Target};
use savegame_core::{FromSave, Section};
use std::sync::{Arc, Mutex};

pub(super) struct Progress {
    per_save: usize,
    next: Arc<Mutex<Option<Key>>>,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            per_save: 0,
            next: Arc::new(Mutex::new(Some(Key::default()))),
        }
    }
}

impl<K: TableKey, V: FromSave> Table<K, V> {
    /// Makes each save migrate up to `count` entries of earlier versions, on the thread that writes
    /// it. The default is none, as an entry migrates whenever it is read.
    ///
    /// An entry whose migration fails, or would lose data, stays as it is.
    pub fn migrate_with_each_save(&mut self, count: usize) {
        self.pass.per_save = count;
    }

    /// How many entries were of an earlier version at the last save or load.
    pub fn outdated(&self) -> u64 {
        let current = Target::of::<V>().ok().map(EntryLabel::of_target);
        let stored = self.below.view().stored;
        let others = stored.labels().filter(|it| Some(it.0) != current.as_ref());
        others.fold(0, |sum, it| sum.saturating_add(it.1))
    }
}

impl Progress {
    pub fn restart(&mut self) {
        self.next = Self::default().next;
    }

    pub fn for_save<V: FromSave>(&self, reader: &Reader, target: &'static Target) -> Option<Pass> {
        let (reader, load): (_, seam::TrialLoad) = (reader.clone(), seam::try_root::<V>);
        let migrate = move |mut entry: Section| {
            let (options, mut plan) = (reader.options(), MigrationPlan::default());
            (plan.add(&reader.table, &mut entry, target, Contents::One, load)).ok()?;
            let (_, change) = plan.apply(&options.policy(&reader.limits)).ok()?;
            load(&entry.payload(&reader.limits).ok()?, &reader.limits).ok()?;
            (change != Change::Lossy).then_some(entry)
        };
        (self.per_save > 0).then(|| Pass {
            count: self.per_save,
            next: Arc::clone(&self.next),
            migrate: Box::new(migrate),
        })
    }
}
