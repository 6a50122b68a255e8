//! Ordinary collections as the storage of a class.

use super::engine::{ActorKey, Class, Mark, Storage};
use super::{Actor, ActorId, Home};
use savegame_core::{Result, SaveGame};
use std::collections::{BTreeMap, HashMap};
use std::hash::BuildHasher;
use std::marker::PhantomData;

/// A collection of the [`Actor`]s of one class, for [`World::class`](super::World::class).
///
/// It is implemented for `Vec`, for `HashMap` and `BTreeMap` by [`ActorId`], and with the feature
/// `slotmap` for `SlotMap` and `DenseSlotMap`.
pub trait Container: 'static {
    /// The class.
    type Value: SaveGame + 'static;
    /// What finds an actor until one is removed.
    type Key: ActorKey;

    /// As [`Class::IS_ORDERED`].
    const IS_ORDERED: bool = true;

    /// Every actor.
    fn actors(&self) -> impl Iterator<Item = (Self::Key, &Actor<Self::Value>)>;

    /// One actor.
    fn actor_mut(&mut self, key: Self::Key) -> Option<&mut Actor<Self::Value>>;

    /// Adds an actor.
    fn add_actor(&mut self, actor: Actor<Self::Value>) -> Self::Key;

    /// As [`Class::remove`].
    fn remove_actors(&mut self, removed: &[Self::Key], restored: &[Self::Key]);

    /// As [`Class::stand_in`].
    fn stand_in(_target: ActorId, _number: u32) -> Option<Self::Key> {
        None
    }
}

impl<T: SaveGame + 'static> Container for Vec<Actor<T>> {
    type Value = T;
    type Key = usize;

    fn actors(&self) -> impl Iterator<Item = (usize, &Actor<T>)> {
        self.iter().enumerate()
    }

    fn actor_mut(&mut self, index: usize) -> Option<&mut Actor<T>> {
        self.get_mut(index)
    }

    fn add_actor(&mut self, actor: Actor<T>) -> usize {
        self.push(actor);
        self.len() - 1
    }

    fn remove_actors(&mut self, removed: &[usize], restored: &[usize]) {
        if removed.is_empty() && restored.is_sorted() {
            return;
        }
        // The restored actors trade places among themselves, and the others keep theirs.
        let mut sources: Vec<_> = (0..self.len()).map(Some).collect();
        let mut places = restored.to_vec();
        places.sort_unstable();
        for (place, feed) in places.into_iter().zip(restored) {
            sources[place] = Some(*feed);
        }
        for index in removed {
            sources[*index] = None;
        }
        let mut old: Vec<_> = self.drain(..).map(Some).collect();
        self.extend(sources.into_iter().filter_map(|feed| old[feed?].take()));
    }
}

macro_rules! keyed {
    (impl[$($generics:tt)*] $ty:ty, $key:ty, $by_key:ident, $stand_in:ident, |$map:ident, $actor:ident| $add:expr) => {
        impl<T: SaveGame + 'static, $($generics)*> Container for $ty {
            type Value = T;
            type Key = $key;
            const IS_ORDERED: bool = false;

            fn stand_in(target: ActorId, number: u32) -> Option<$key> {
                Some($stand_in(target, number))
            }

            fn actors(&self) -> impl Iterator<Item = ($key, &Actor<T>)> {
                self.iter().map(|(key, actor)| (key.to_owned(), actor))
            }

            fn actor_mut(&mut self, key: $key) -> Option<&mut Actor<T>> {
                self.get_mut($by_key(&key))
            }

            fn add_actor(&mut self, $actor: Actor<T>) -> $key {
                let $map = self;
                $add
            }

            fn remove_actors(&mut self, removed: &[$key], _: &[$key]) {
                for key in removed {
                    self.remove($by_key(key));
                }
            }
        }
    };
}

use std::convert::identity as borrowed;

fn own_id(target: ActorId, _: u32) -> ActorId {
    target
}

keyed!(impl[S: BuildHasher + 'static] HashMap<ActorId, Actor<T>, S>, ActorId, borrowed, own_id, |map, actor| {
    *map.entry(actor.id()).insert_entry(actor).key()
});
keyed!(impl[] BTreeMap<ActorId, Actor<T>>, ActorId, borrowed, own_id, |map, actor| {
    let id = actor.id();
    map.insert(id, actor);
    id
});

#[cfg(feature = "slotmap")]
mod slot_maps {
    use super::{Actor, ActorId, ActorKey, Container, SaveGame};
    use slotmap::{DenseSlotMap, Key, KeyData, SlotMap};

    /// A key whose index no slot map reaches. The highest index of all is that of the null key.
    fn beyond_the_slots<K: Key>(_: ActorId, number: u32) -> K {
        let version = u64::from(number) << 1 | 1;
        KeyData::from_ffi(version << 32 | u64::from(u32::MAX - 1)).into()
    }

    fn copied<K: Copy>(key: &K) -> K {
        *key
    }

    keyed!(impl[K: Key + ActorKey] SlotMap<K, Actor<T>>, K, copied, beyond_the_slots, |map, actor| map.insert(actor));
    keyed!(impl[K: Key + ActorKey] DenseSlotMap<K, Actor<T>>, K, copied, beyond_the_slots, |map, actor| map.insert(actor));
}

/// The container that `reach` finds in a game.
pub(super) struct Contained<C, F> {
    pub reach: F,
    pub container: PhantomData<fn() -> C>,
}

impl<G, C: Container, F> Storage<G> for Contained<C, F>
where
    F: Fn(&mut G) -> &mut C + Send + Sync + 'static,
{
    type Value = C::Value;
    type Key = C::Key;

    fn each(&self, game: &mut G, mut visit: impl FnMut(C::Key, ActorId, &C::Value)) {
        for (key, actor) in (self.reach)(game).actors() {
            visit(key, actor.id(), &actor.value);
        }
    }

    fn modify(&self, game: &mut G, key: C::Key, change: impl FnOnce(&mut C::Value)) {
        if let Some(actor) = (self.reach)(game).actor_mut(key) {
            change(&mut actor.value);
        }
    }
}

impl<G, C: Container, F> Class<G> for Contained<C, F>
where
    F: Fn(&mut G) -> &mut C + Send + Sync + 'static,
{
    const IS_ORDERED: bool = C::IS_ORDERED;

    fn mark<'a>(&self, game: &'a mut G, key: C::Key) -> Option<&'a Mark> {
        Some(&(self.reach)(game).actor_mut(key)?.mark)
    }

    fn stand_in(target: ActorId, number: u32) -> Option<C::Key> {
        C::stand_in(target, number)
    }

    fn list(&self, game: &mut G, mut visit: impl FnMut(C::Key, ActorId, &Home)) {
        for (key, actor) in (self.reach)(game).actors() {
            visit(key, actor.id(), &actor.home);
        }
    }

    fn id_at(&self, game: &mut G, key: C::Key) -> Option<ActorId> {
        Some((self.reach)(game).actor_mut(key)?.id())
    }

    fn spawn(&self, game: &mut G, id: ActorId, home: Home, value: C::Value) -> Result<C::Key> {
        Ok((self.reach)(game).add_actor(Actor::new(id, value).with_home(home)))
    }

    fn set_home(&self, game: &mut G, key: C::Key, home: Home) {
        if let Some(actor) = (self.reach)(game).actor_mut(key) {
            actor.home = home;
        }
    }

    fn remove(&self, game: &mut G, removed: &[C::Key], restored: &[C::Key]) {
        (self.reach)(game).remove_actors(removed, restored);
    }
}
