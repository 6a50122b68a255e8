//! The keys that links hold for actors whose level is not loaded.
//!
//! Such a key is the one that the actor had when it left, or a stand-in that a load made. It is
//! saved as the actor's id, and is replaced in every link once the actor is back.

use super::census::{Census, Fate};
use super::engine::ActorKey;
use super::scope::{self, Mode, Scope};
use super::{ActorId, HashMap, World};
use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(super) type StandIn<K> = fn(ActorId, u32) -> Option<K>;

/// A table for each type of key. The world shares them with its captures and restores.
#[derive(Clone, Default)]
pub(super) struct AwayKeys(Arc<Mutex<Vec<Box<dyn AnyTable>>>>);

pub(super) struct Table<K> {
    /// The latest key of each actor.
    keys: HashMap<ActorId, K>,
    ids: HashMap<K, ActorId>,
    stand_in: StandIn<K>,
    stand_ins_made: u32,
}

trait AnyTable: Any + Send {
    /// Whether a live actor is in the table under another key than it has now.
    fn has_returned(&self, census: &Census) -> bool;
    fn forget_live(&mut self, census: &Census);
    fn clear(&mut self);
}

impl<K: ActorKey> Table<K> {
    pub fn insert(&mut self, id: ActorId, key: K) {
        self.keys.insert(id, key);
        self.ids.insert(key, id);
    }

    pub fn id_of(&self, key: K) -> Option<ActorId> {
        self.ids.get(&key).copied()
    }

    /// A key for a link to `id`. Its former one will not do if it `is_taken` by a live actor.
    pub fn key_for(&mut self, id: ActorId, is_taken: impl Fn(K) -> bool) -> Option<K> {
        let is_free = |key: &K| !is_taken(*key) && self.id_of(*key) == Some(id);
        if let Some(key) = self.keys.get(&id).copied().filter(is_free) {
            return Some(key);
        }
        let key = (self.stand_in)(id, self.stand_ins_made)?;
        self.stand_ins_made = self.stand_ins_made.wrapping_add(1);
        self.insert(id, key);
        Some(key)
    }
}

impl<K: ActorKey> AnyTable for Table<K> {
    fn has_returned(&self, census: &Census) -> bool {
        let is_back = |id| (self.keys.get(&id)).is_some_and(|it| Some(*it) != census.key_of(id));
        !self.keys.is_empty() && census.survivors().any(|slot| is_back(slot.id))
    }

    fn forget_live(&mut self, census: &Census) {
        for slot in census.survivors() {
            if self.keys.is_empty() {
                return;
            }
            if let Some(key) = self.keys.remove(&slot.id) {
                self.ids.remove(&key);
            }
        }
    }

    fn clear(&mut self) {
        self.keys.clear();
        self.ids.clear();
    }
}

impl AwayKeys {
    /// Adds the table for a class's keys. An index into a `Vec` is no link, and needs none.
    pub fn register<K: ActorKey>(&self, stand_in: StandIn<K>) {
        if TypeId::of::<K>() != TypeId::of::<usize>() && self.with::<K, _>(|_| ()).is_none() {
            self.tables().push(Box::new(Table {
                keys: HashMap::default(),
                ids: HashMap::default(),
                stand_in,
                stand_ins_made: 0,
            }));
        }
    }

    pub fn with<K: ActorKey, R>(&self, work: impl FnOnce(&mut Table<K>) -> R) -> Option<R> {
        let mut tables = self.tables();
        let mut tables = tables.iter_mut().map(|it| &mut **it as &mut dyn Any);
        tables.find_map(|it| it.downcast_mut()).map(work)
    }

    pub fn clear(&self) {
        self.tables().iter_mut().for_each(|it| it.clear());
    }

    fn tables(&self) -> MutexGuard<'_, Vec<Box<dyn AnyTable>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<G: 'static> World<G> {
    /// Gives the links that lead to actors which are back their new keys, by saving each holder
    /// and restoring it in place. `restored` is the census of the restore that brought them.
    pub(super) fn relink(&self, game: &mut G, restored: &Census, has_contributors: bool) {
        let has_returned = (self.away.tables().iter()).any(|it| it.has_returned(restored));
        let mut is_complete = true;
        if has_returned {
            let census = Census::take_all(&self.registry, game, &self.open);
            let (mut scope, limits) = (Scope::of(census, &self.away), &self.state.limits);
            let is_holder = |id| (restored.survivor(id)).is_none_or(|it| it.fate != Fate::Restored);
            for (kind, info) in self.registry.kinds.iter().zip(&self.registry.types.kinds) {
                if info.has_references {
                    is_complete &= kind.relink(game, &mut scope, &is_holder, limits);
                }
            }
            let contributors = self.registry.contributors.iter();
            for contributor in contributors.filter(|it| has_contributors && it.has_references()) {
                let (saved, is_stale) = scope.lend(Mode::Capturing, || {
                    (contributor.capture(game, limits), scope::take_staleness())
                });
                if saved.is_ok() && !is_stale {
                    continue;
                }
                let staged = saved.and_then(|saved| {
                    scope.lend(Mode::Linking, || {
                        contributor.stage(game, saved.as_ref(), limits)
                    })
                });
                is_complete &= staged.map(|apply| apply(game)).is_ok();
            }
        }
        // A holder that cannot be saved or loaded right now keeps its old key, so that key must
        // keep its meaning. The next restore tries again.
        if is_complete {
            (self.away.tables().iter_mut()).for_each(|it| it.forget_live(restored));
        }
    }
}
