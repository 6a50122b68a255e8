//! A table's contents in memory: changes on top of a stored state.
//!
//! A capture shares the layers that there are, so it copies nothing. A save then puts the stored
//! state that it made in place of its layer. That has the same entries, so whoever shares the layer
//! notices nothing, and the memory of the changes is free.

use crate::key::{Key, KeyRange};
use crate::lock;
use crate::stored::{Change, Changes, State, Stored};
use savegame_core::seam::methods::*;
use savegame_core::{Error, Result, Section};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub(crate) struct Layer(Arc<Mutex<Contents>>);

#[derive(Clone)]
enum Contents {
    Stored(Arc<Stored>),
    Changed(Arc<Changes>, Layer),
}

/// The contents of a layer, to read without a lock.
#[derive(Clone)]
pub(crate) struct View {
    /// Newest first.
    pub changes: Vec<Arc<Changes>>,
    pub stored: Arc<Stored>,
}

impl Layer {
    pub fn of(stored: Arc<Stored>) -> Self {
        Self(Arc::new(Mutex::new(Contents::Stored(stored))))
    }

    pub fn with(mut self, changes: Changes) -> Self {
        self.push(Arc::new(changes));
        self
    }

    /// Makes this a new layer, on top of the one that it was.
    pub fn push(&mut self, changes: Arc<Changes>) {
        *self = Self(Arc::new(Mutex::new(Contents::Changed(
            changes,
            self.clone(),
        ))));
    }

    pub fn settle(&self, stored: Arc<Stored>) {
        let former = std::mem::replace(&mut *lock(&self.0), Contents::Stored(stored));
        drop(former);
    }

    pub fn view(&self) -> View {
        let (mut changes, mut contents) = (Vec::new(), lock(&self.0).clone());
        loop {
            match contents {
                Contents::Stored(stored) => return View { changes, stored },
                Contents::Changed(own, below) => {
                    changes.push(own);
                    contents = lock(&below.0).clone();
                }
            }
        }
    }

    /// Joins each layer that no capture needs any more with the one above, so that captures which
    /// are never saved, as for a rewind, do not pile up. Gives the number of layers that are left.
    pub fn compact(&self) -> usize {
        let (mut next, mut count) = (Some(self.clone()), 0);
        while let Some(layer) = next.take() {
            let Contents::Changed(own, below) = &mut *lock(&layer.0) else {
                break;
            };
            while let Some((older, further)) = below.take_if_unshared() {
                let newer = Arc::unwrap_or_clone(std::mem::replace(own, older));
                Arc::make_mut(own).extend(newer);
                *below = further;
            }
            (next, count) = (Some(below.clone()), count + 1);
        }
        count
    }

    fn take_if_unshared(&mut self) -> Option<(Arc<Changes>, Self)> {
        match Arc::get_mut(&mut self.0)?.get_mut().ok()? {
            Contents::Changed(changes, below) => Some((std::mem::take(changes), below.clone())),
            Contents::Stored(_) => None,
        }
    }
}

/// One layer at a time, since a long rewind makes more of them than the stack has room for.
impl Drop for Layer {
    fn drop(&mut self) {
        while let Some((_, below)) = self.take_if_unshared() {
            // Its own handle to the layer below is not the last, so dropping it goes no deeper.
            self.0 = Arc::clone(&below.0);
        }
    }
}

impl View {
    /// The newest change of each key.
    pub fn all_changes(&self) -> BTreeMap<&Key, &Change> {
        self.changes.iter().rev().flat_map(|it| it.iter()).collect()
    }

    pub fn change(&self, key: &Key) -> Option<&Change> {
        self.changes.iter().find_map(|it| it.get(key))
    }

    /// A view of only these keys, which shares no changes with the table.
    pub fn narrowed(&self, keys: &[Key]) -> Self {
        let changes = keys
            .iter()
            .filter_map(|it| Some((it.clone(), self.change(it)?.clone())));
        Self {
            changes: vec![Arc::new(changes.collect())],
            stored: Arc::clone(&self.stored),
        }
    }

    /// Whether each key in the range that has changed now has an entry.
    pub fn changed_keys(&self, range: &KeyRange) -> BTreeMap<Key, bool> {
        let changes = self.changes.iter().rev();
        let changes = changes.flat_map(|it| it.range(&range.start..&range.end));
        changes
            .map(|(key, it)| (key.clone(), !matches!(it, Change::Remove)))
            .collect()
    }

    pub async fn get(&self, keys: &[&Key]) -> Vec<Result<Option<Section>>> {
        let changes = Vec::from_iter(keys.iter().map(|it| self.change(it)));
        let stored = keys
            .iter()
            .zip(&changes)
            .filter_map(|(key, change)| match change {
                None => Some(*key),
                Some(Change::CopyOf(other)) => Some(other),
                Some(_) => None,
            });
        let stored = Vec::from_iter(stored);
        let mut stored = self.stored.get(&stored).await.into_iter();
        let entry = |change: Option<&Change>| match change {
            Some(Change::Put(entry)) => Ok(Some(entry.clone())),
            Some(Change::Remove) => Ok(None),
            Some(Change::Lose) => Err(Error::damaged("the entry was damaged")),
            None | Some(Change::CopyOf(_)) => stored.next().unwrap_or(Ok(None)),
        };
        changes.into_iter().map(entry).collect()
    }

    /// Each key in the range, with the stored state of its entry unless that has changed.
    pub async fn list(&self, range: &KeyRange) -> Result<BTreeMap<Key, Option<State>>> {
        let stored = self.stored.scan(range.clone()).take(usize::MAX).await?;
        let mut all = BTreeMap::from_iter(stored.into_iter().map(|it| (it.0, Some(it.1))));
        for (key, exists) in self.changed_keys(range) {
            match exists {
                true => all.insert(key, None),
                false => all.remove(&key),
            };
        }
        Ok(all)
    }
}
