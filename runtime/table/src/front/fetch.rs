//! Reads that another thread does. Their results come back into the table, which brings them up to
//! date, and which is gone with them after a load.

use super::Table;
use crate::key::{Key, KeyRange, TableKey};
use crate::lock;
use crate::stored::Change;
use savegame_core::backend::BackendFuture;
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, FromSave, Loaded, Result};
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeBounds;
use std::sync::{Arc, Mutex};

/// How many entries are read together, and so come back together.
const BATCH: usize = 64;

/// Makes the future that does a read. It is made on the worker, since a browser's is not `Send`.
pub type Errand = Box<dyn FnOnce() -> BackendFuture<'static, ()> + Send>;

/// A key's result, and the change that keeps its entry if the game does not get all of it.
type Arrival<V> = (Key, Result<Option<Loaded<V>>>, Option<Change>);

pub(super) struct Inbox<K, V> {
    /// The keys that are being read, each with its last change since it was asked for.
    awaited: HashMap<Key, (K, Option<Change>)>,
    arrivals: Arc<Mutex<Vec<Arrival<V>>>>,
    listing: Option<Listing>,
}

struct Listing {
    range: KeyRange,
    /// Whether each key that differs from the stored state has an entry.
    changed: BTreeMap<Key, bool>,
    stored: Arc<Mutex<Option<Result<BTreeSet<Key>>>>>,
}

/// Answers for the keys that a worker leaves undone, so that the game does not wait for ever.
struct Undone<V> {
    keys: Vec<Key>,
    arrivals: Arc<Mutex<Vec<Arrival<V>>>>,
}

impl<K: TableKey, V: FromSave> Table<K, V> {
    /// Takes the entries that the manager has fetched since the last call. Each is what
    /// [`get`](Self::get) would give now, also if the game has changed it meanwhile.
    pub fn fetched(&mut self) -> Vec<(K, Result<Option<Loaded<V>>>)> {
        let arrivals = std::mem::take(&mut *lock(&self.inbox.arrivals));
        let deliver = |(key, value, kept): Arrival<V>| {
            let (own, change) = self.inbox.awaited.remove(&key)?;
            Some(match change {
                Some(change) => (own, self.reader.decode(&key, Ok(change.entry().cloned()))),
                None => {
                    self.reader.note(&key, kept);
                    (own, value)
                }
            })
        };
        arrivals.into_iter().filter_map(deliver).collect()
    }

    /// Takes the list that the manager was last asked for, once it is there. It is what
    /// [`keys`](Self::keys) would give now.
    pub fn fetched_keys(&mut self) -> Option<Result<Vec<K>>> {
        let listing = self.inbox.listing.as_ref()?;
        let is_abandoned = Arc::strong_count(&listing.stored) == 1;
        let stored = lock(&listing.stored).take();
        let stored = stored.or_else(|| is_abandoned.then(|| Err(abandoned())))?;
        let changed = self.inbox.listing.take()?.changed;
        let keys = stored.and_then(|mut keys| {
            for (key, exists) in changed {
                match exists {
                    true => keys.insert(key),
                    false => keys.remove(&key),
                };
            }
            keys.iter().map(Key::decode).collect()
        });
        Some(keys.map_err(|error| error.in_section(&self.reader.table)))
    }

    /// How many keys the manager was asked for whose entries have not been [taken](Self::fetched).
    pub fn fetching(&self) -> usize {
        self.inbox.awaited.len()
    }
}

/// The errand that reads those of the keys that are not being read, if there are any.
pub fn fetch<K: TableKey, V: FromSave + Send + 'static>(
    table: &mut Table<K, V>,
    wanted: impl IntoIterator<Item = K>,
) -> Option<Errand> {
    let mut keys = Vec::new();
    for key in wanted {
        if let Entry::Vacant(place) = table.inbox.awaited.entry(Key::of(&key)) {
            keys.push(place.key().clone());
            place.insert((key, None));
        }
    }
    keys.first()?;
    let (view, reader) = (table.view().narrowed(&keys), table.reader.clone());
    // The keys are taken from the end.
    keys.reverse();
    let arrivals = Arc::clone(&table.inbox.arrivals);
    let undone = Undone { keys, arrivals };
    Some(Box::new(move || {
        Box::pin(async move {
            let mut undone = undone;
            while !undone.keys.is_empty() {
                let rest = undone.keys.len().saturating_sub(BATCH);
                let batch = Vec::from_iter(undone.keys[rest..].iter().rev());
                let read = view.get(&batch).await;
                let arrived = Vec::from_iter(batch.into_iter().zip(read).map(|(key, read)| {
                    let (value, kept) = reader.try_decode(key, read);
                    (key.clone(), value, kept)
                }));
                lock(&undone.arrivals).extend(arrived);
                undone.keys.truncate(rest);
            }
            Ok(())
        })
    }))
}

/// The errand that lists a range, in place of any list that was asked for before.
pub fn fetch_keys<K: TableKey, V: FromSave>(
    table: &mut Table<K, V>,
    range: impl RangeBounds<K>,
) -> Errand {
    let (view, range, result) = (table.view(), KeyRange::of(&range), Arc::default());
    table.inbox.listing = Some(Listing {
        changed: view.changed_keys(&range),
        range: range.clone(),
        stored: Arc::clone(&result),
    });
    let stored = view.stored;
    Box::new(move || {
        Box::pin(async move {
            let listed = stored.scan(range).take(usize::MAX).await;
            *lock(&result) = Some(listed.map(|it| it.into_iter().map(|it| it.0).collect()));
            Ok(())
        })
    })
}

impl<K, V> Inbox<K, V> {
    pub fn note(&mut self, key: &Key, change: &Change) {
        if let Some((_, latest)) = self.awaited.get_mut(key) {
            *latest = Some(change.clone());
        }
        if let Some(listing) = self.listing.as_mut().filter(|it| it.range.contains(key)) {
            listing
                .changed
                .insert(key.clone(), change.entry().is_some());
        }
    }
}

impl<K, V> Default for Inbox<K, V> {
    fn default() -> Self {
        Self {
            awaited: HashMap::new(),
            arrivals: Arc::default(),
            listing: None,
        }
    }
}

impl<V> Drop for Undone<V> {
    fn drop(&mut self) {
        let answer = |key: Key| (key.clone(), Err(abandoned()), Some(Change::CopyOf(key)));
        lock(&self.arrivals).extend(self.keys.drain(..).map(answer));
    }
}

fn abandoned() -> Error {
    let error = Error::new(ErrorKind::Aborted, "the manager's worker was dropped");
    error.with_hint("keep it running for as long as the manager")
}
