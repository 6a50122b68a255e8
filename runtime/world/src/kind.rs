//! Classes and components, with their types erased.

use super::away::AwayKeys;
use super::capture::Sink;
use super::census::{Census, Fate, Roll, Slot};
use super::engine::{ActorKey, Class, Component, Mark, Storage};
use super::restore::{self, Feed, Pending};
use super::scope::{self, Mode, Scope};
use super::{ActorId, Home};
use savegame_core::seam::{self, Reader};
use savegame_core::{FromSave, Limits, Result};
use std::any::Any;
use std::sync::Arc;

type DeadLinks = Vec<(&'static str, ActorId)>;

pub(super) trait Kind<G>: Send + Sync {
    /// Adds a class's actors to the roll, and gives their keys.
    fn list(&self, game: &mut G, roll: &mut Roll<'_>) -> Box<dyn Any>;
    /// Shows the slots of the actors that have a value.
    fn holders(&self, game: &mut G, census: &Census, visit: &mut dyn FnMut(u32));
    /// Whether a restore can reach the values of that class's actors: the keys are of one type.
    fn fits(&self, census: &Census, class: u32) -> bool;
    fn capture(&self, game: &mut G, sink: &mut Sink<'_>) -> Result<()>;
    fn pending(self: Arc<Self>, feed: Feed) -> Box<dyn Pending<G>>;
    fn send_home(&self, game: &mut G, census: &Census, slot: &Slot, home: &Home);
    fn is_ordered(&self) -> bool;
    fn mark<'a>(&self, game: &'a mut G, census: &Census, slot: &Slot) -> Option<&'a Mark>;
    /// Notes the keys of a class's actors that are about to be stored.
    fn note_away(&self, game: &mut G, census: &Census, class: u32, away: &AwayKeys);
    /// Renews the stale keys in the chosen actors' values, and tells whether that worked for all.
    fn relink(
        &self,
        game: &mut G,
        scope: &mut Scope,
        is_chosen: &dyn Fn(ActorId) -> bool,
        limits: &Limits,
    ) -> bool;
    /// Tells a class that the actors in these slots have all their values.
    fn finish(&self, game: &mut G, census: &Census, restored: &[u32]);
    fn review(&self, game: &mut G, census: &Census, unknown: &[u32]);
    fn release(&self, game: &mut G, most: usize) -> usize;
    fn conclude(&self, game: &mut G) -> DeadLinks;
    /// Tells a component that the actors in these slots were saved before it was.
    fn start_afresh(&self, game: &mut G, census: &Census, slots: &[u32]);
    /// Removes a class's actors, or takes a component from them. Both are indices of slots.
    fn remove(&self, game: &mut G, census: &Census, removed: &[u32], restored: &[u32], when: When);
}

/// When a class has to remove its actors.
#[derive(Clone, Copy)]
pub(super) enum When {
    Now,
    /// By the time that it has released all that it holds back.
    OnRelease,
}

/// What the records of a batch need from their class or component.
pub(super) trait Owner<G>: Send + Sync + 'static {
    type Storage: Storage<G>;
    const IS_ORDERED: bool = false;

    fn storage(&self) -> &Self::Storage;
    /// How a new value is decoded, unless a factory makes one to restore in place.
    fn decoder(&self) -> Option<Decoder<ValueOf<G, Self>>>;

    /// Spawns an actor of a class. Only one with a factory gets no `value`.
    fn spawn(
        &self,
        _: &mut G,
        _: &mut Census,
        _slot: u32,
        _: &Home,
        _value: Option<ValueOf<G, Self>>,
    ) -> Result<()> {
        Ok(())
    }

    /// Gives actors a component.
    fn insert_all(&self, _: &mut G, _: impl Iterator<Item = (KeyOf<G, Self>, ValueOf<G, Self>)>) {}

    /// Whether the key is still that actor's.
    fn is_at(&self, _: &mut G, _: KeyOf<G, Self>, _: ActorId) -> bool {
        true
    }

    fn set_home(&self, _: &mut G, _: KeyOf<G, Self>, _: &Home) {}

    fn mark<'a>(&self, _: &'a mut G, _: KeyOf<G, Self>) -> Option<&'a Mark> {
        None
    }

    fn finish(&self, _: &mut G, _: &[KeyOf<G, Self>]) {}

    fn review(&self, _: &mut G, _: &[KeyOf<G, Self>]) {}

    fn release(&self, _: &mut G, _: usize) -> usize {
        0
    }

    fn conclude(&self, _: &mut G) -> DeadLinks {
        Vec::new()
    }

    fn note_stored(&self, _: &mut G, _: &[KeyOf<G, Self>]) {}

    fn start_afresh(&self, _: &mut G, _: KeyOf<G, Self>) {}

    fn list(&self, _: &mut G, _: &mut Roll<'_>) -> Box<dyn Any> {
        Box::new(())
    }

    fn remove(
        &self,
        game: &mut G,
        removed: &[KeyOf<G, Self>],
        restored: &[KeyOf<G, Self>],
        when: When,
    );
}

pub(super) type ValueOf<G, O> = <<O as Owner<G>>::Storage as Storage<G>>::Value;
pub(super) type KeyOf<G, O> = <<O as Owner<G>>::Storage as Storage<G>>::Key;
pub(super) type Decoder<T> = fn(&mut Reader<'_>) -> Result<T>;
type Factory<G, T> = Box<dyn Fn(&mut G, ActorId) -> Result<T> + Send + Sync>;

pub(super) enum Build<G, T> {
    Decode(Decoder<T>),
    Factory(Factory<G, T>),
}

pub(super) struct OfClass<G, C: Class<G>> {
    pub storage: Arc<C>,
    pub build: Build<G, C::Value>,
}

impl<G: 'static, C: Class<G>> Owner<G> for OfClass<G, C> {
    type Storage = C;
    const IS_ORDERED: bool = C::IS_ORDERED;

    fn mark<'a>(&self, game: &'a mut G, key: C::Key) -> Option<&'a Mark> {
        self.storage.mark(game, key)
    }

    fn finish(&self, game: &mut G, restored: &[C::Key]) {
        self.storage.finish(game, restored);
    }

    fn review(&self, game: &mut G, unknown: &[C::Key]) {
        self.storage.review(game, unknown);
    }

    fn release(&self, game: &mut G, most: usize) -> usize {
        self.storage.release(game, most)
    }

    fn conclude(&self, game: &mut G) -> DeadLinks {
        self.storage.conclude(game)
    }

    fn note_stored(&self, game: &mut G, stored: &[C::Key]) {
        self.storage.note_stored(game, stored);
    }

    fn storage(&self) -> &C {
        &self.storage
    }

    fn decoder(&self) -> Option<Decoder<C::Value>> {
        match self.build {
            Build::Decode(decode) => Some(decode),
            Build::Factory(_) => None,
        }
    }

    #[inline]
    fn spawn(
        &self,
        game: &mut G,
        census: &mut Census,
        slot: u32,
        home: &Home,
        value: Option<C::Value>,
    ) -> Result<()> {
        let slot = &mut census.slots[slot as usize];
        let value = match (value, &self.build) {
            (Some(value), _) => value,
            (None, Build::Factory(factory)) => factory(game, slot.id)?,
            (None, Build::Decode(_)) => unreachable!("a class without a factory is decoded"),
        };
        let keys = census.keys[slot.class as usize].downcast_mut::<Vec<C::Key>>();
        let keys = keys.expect("the class listed its own keys");
        keys.push(self.storage.spawn(game, slot.id, home.clone(), value)?);
        slot.key = keys.len() as u32 - 1;
        Ok(())
    }

    #[inline]
    fn is_at(&self, game: &mut G, key: C::Key, id: ActorId) -> bool {
        self.storage.id_at(game, key) == Some(id)
    }

    fn set_home(&self, game: &mut G, key: C::Key, home: &Home) {
        self.storage.set_home(game, key, home.clone());
    }

    fn list(&self, game: &mut G, roll: &mut Roll<'_>) -> Box<dyn Any> {
        let mut keys = Vec::new();
        self.storage.list(game, |key, id, home| {
            roll.add(id, keys.len(), home);
            keys.push(key);
        });
        Box::new(keys)
    }

    fn remove(&self, game: &mut G, removed: &[C::Key], restored: &[C::Key], when: When) {
        match when {
            When::Now => self.storage.remove(game, removed, restored),
            When::OnRelease => self.storage.dismiss(game, removed, restored),
        }
    }
}

pub(super) struct OfComponent<C> {
    pub storage: Arc<C>,
}

impl<G, C: Component<G, Value: FromSave>> Owner<G> for OfComponent<C> {
    type Storage = C;

    fn storage(&self) -> &C {
        &self.storage
    }

    fn decoder(&self) -> Option<Decoder<C::Value>> {
        Some(C::Value::decode)
    }

    fn insert_all(&self, game: &mut G, values: impl Iterator<Item = (C::Key, C::Value)>) {
        self.storage.insert_all(game, values);
    }

    fn start_afresh(&self, game: &mut G, key: C::Key) {
        self.storage.start_afresh(game, key);
    }

    fn remove(&self, game: &mut G, removed: &[C::Key], _: &[C::Key], _: When) {
        for key in removed {
            self.storage.remove(game, *key);
        }
    }
}

impl<G: 'static, O: Owner<G>> Kind<G> for O {
    fn list(&self, game: &mut G, roll: &mut Roll<'_>) -> Box<dyn Any> {
        Owner::list(self, game, roll)
    }

    fn holders(&self, game: &mut G, census: &Census, visit: &mut dyn FnMut(u32)) {
        let (mut guess, mut keys) = (0, census.keys::<KeyOf<G, O>>());
        self.storage().each(game, |key, id, _| {
            // The value may be that of a twin, which the restore removes.
            let is_its_own = |index: &u32| keys(*index).is_none_or(|it| it == key);
            if let Some(index) = census.find(id, &mut guess).filter(is_its_own) {
                visit(index);
            }
        });
    }

    fn fits(&self, census: &Census, class: u32) -> bool {
        census.keys_of::<KeyOf<G, O>>(class).is_some()
    }

    fn capture(&self, game: &mut G, sink: &mut Sink<'_>) -> Result<()> {
        let mut failure = None;
        self.storage().each(game, |_, id, value| {
            if failure.is_none()
                && let Err(error) = sink.write(id, value)
            {
                failure = Some(error);
            }
        });
        failure.map_or(Ok(()), Err)
    }

    fn pending(self: Arc<Self>, feed: Feed) -> Box<dyn Pending<G>> {
        restore::pending(self, feed)
    }

    fn send_home(&self, game: &mut G, census: &Census, slot: &Slot, home: &Home) {
        if let Some(key) = census.key_at(slot) {
            self.set_home(game, key, home);
        }
    }

    fn is_ordered(&self) -> bool {
        O::IS_ORDERED
    }

    fn mark<'a>(&self, game: &'a mut G, census: &Census, slot: &Slot) -> Option<&'a Mark> {
        Owner::mark(self, game, census.key_at(slot)?)
    }

    fn note_away(&self, game: &mut G, census: &Census, class: u32, away: &AwayKeys) {
        let mut stored = Vec::new();
        away.with::<KeyOf<G, O>, _>(|table| {
            let leaving = census.slots.iter().filter(|slot| !slot.survives());
            for slot in leaving.filter(|slot| slot.class == class) {
                if let Some(key) = census.key_at(slot) {
                    table.insert(slot.id, key);
                    stored.push(key);
                }
            }
        });
        self.note_stored(game, &stored);
    }

    fn relink(
        &self,
        game: &mut G,
        scope: &mut Scope,
        is_chosen: &dyn Fn(ActorId) -> bool,
        limits: &Limits,
    ) -> bool {
        let (mut holders, mut is_complete) = (Vec::new(), true);
        scope.lend(Mode::Capturing, || {
            self.storage().each(game, |key, id, value| {
                if is_chosen(id) {
                    let saved = seam::encode(value, limits);
                    is_complete &= saved.is_ok();
                    let is_stale = scope::take_staleness();
                    holders.extend(saved.ok().filter(|_| is_stale).map(|it| (key, it)));
                }
            });
        });
        for (key, saved) in holders {
            let staged = scope.lend(Mode::Linking, || {
                scope::start_record(Default::default());
                seam::stage::<ValueOf<G, O>>(&saved, limits)
            });
            is_complete &= staged
                .map(|it| self.storage().modify(game, key, it))
                .is_ok();
        }
        is_complete
    }

    fn finish(&self, game: &mut G, census: &Census, restored: &[u32]) {
        Owner::finish(self, game, &keys_in(census, restored));
    }

    fn review(&self, game: &mut G, census: &Census, unknown: &[u32]) {
        Owner::review(self, game, &keys_in(census, unknown));
    }

    fn release(&self, game: &mut G, most: usize) -> usize {
        Owner::release(self, game, most)
    }

    fn conclude(&self, game: &mut G) -> DeadLinks {
        Owner::conclude(self, game)
    }

    fn start_afresh(&self, game: &mut G, census: &Census, slots: &[u32]) {
        for key in keys_in(census, slots) {
            Owner::start_afresh(self, game, key);
        }
    }

    fn remove(&self, game: &mut G, census: &Census, removed: &[u32], restored: &[u32], when: When) {
        // The game may have changed since the census, and a stale key may be a stranger's.
        let mut keys = |slots: &[u32]| -> Vec<_> {
            let slots = slots.iter().map(|index| &census.slots[*index as usize]);
            let key = |slot: &Slot| {
                census
                    .key_at(slot)
                    .filter(|it| self.is_at(game, *it, slot.id))
            };
            slots.filter_map(key).collect()
        };
        let (removed, restored) = (keys(removed), keys(restored));
        Owner::remove(self, game, &removed, &restored, when);
    }
}

fn keys_in<K: ActorKey>(census: &Census, slots: &[u32]) -> Vec<K> {
    slots.iter().copied().filter_map(census.keys()).collect()
}

/// Removes the actors whose fate that is, and puts the `restored` ones of each class in order.
pub(super) fn remove_actors<G>(
    kinds: &[Arc<dyn Kind<G>>],
    game: &mut G,
    census: &Census,
    restored: &[Vec<u32>],
    when: When,
) {
    let mut removed = vec![Vec::new(); kinds.len()];
    for (index, slot) in (0..).zip(&census.slots) {
        if slot.fate == Fate::Removed {
            removed[slot.class as usize].push(index);
        }
    }
    for (class, (kind, removed)) in kinds.iter().zip(removed).enumerate() {
        let restored = restored.get(class).map_or(&[][..], Vec::as_slice);
        let is_in_order = restored.is_sorted_by_key(|it| census.slots[*it as usize].key);
        if !removed.is_empty() || !is_in_order {
            kind.remove(
                game,
                census,
                &removed,
                if is_in_order { &[] } else { restored },
                when,
            );
        }
    }
}
