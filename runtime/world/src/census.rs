//! The table of the live actors, which a capture or a restore starts with.

use super::engine::ActorKey;
use super::mark::{Past, Stamp};
use super::open::Open;
use super::registry::Registry;
use super::{ActorId, HashMap, Home, Ref};
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, Result};
use std::any::Any;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

/// One actor.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub id: ActorId,
    /// An index into the registry's kinds.
    pub class: u32,
    /// An index into its class's keys, or [`UNSPAWNED`].
    pub key: u32,
    /// An index into the open levels. A stray counts as persistent.
    pub level: u32,
    pub fate: Fate,
}

impl Slot {
    pub fn expected(id: ActorId) -> Self {
        Self {
            id,
            class: 0,
            key: UNSPAWNED,
            level: 0,
            fate: Fate::Expected,
        }
    }

    /// Whether it is there once the restore is done.
    pub fn survives(&self) -> bool {
        !matches!(self.fate, Fate::Removed | Fate::Expected)
    }
}

pub(super) const UNSPAWNED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Untouched,
    /// Its level is being restored, and no record has claimed it yet.
    Unclaimed,
    /// It is not live, and no record has claimed it yet.
    Expected,
    Restored,
    Removed,
}

#[derive(Default)]
pub(super) struct Census {
    pub slots: Vec<Slot>,
    /// How many of the slots were live when the census was taken.
    pub listed: usize,
    pub by_id: HashMap<ActorId, u32>,
    /// Two slots with one id. The first is the one in `by_id`.
    pub twins: Vec<(u32, u32)>,
    /// The homes of the strays, by slot. A stray is a live actor whose level is not loaded.
    pub strays: BTreeMap<u32, Home>,
    /// For each kind, a `Vec` of keys if it is a class.
    pub keys: Vec<Box<dyn Any>>,
}

impl Census {
    /// Fails for an actor in a level that is built and not entered, which a save would misjudge.
    pub fn take<G>(
        registry: &Registry<G>,
        game: &mut G,
        open: &[Open],
        stamp: Stamp,
    ) -> Result<Self> {
        let census = Self::take_all(registry, game, open);
        for (index, home) in &census.strays {
            let slot = &census.slots[*index as usize];
            let mark = registry.kinds[slot.class as usize].mark(game, &census, slot);
            let has_walked = match mark.map(|it| it.past(home, stamp)) {
                Some(Past::Made) => !slot.id.is_placed(),
                past => past.is_some(),
            };
            if !has_walked || *home == Home::Map {
                return Err(homeless(&registry.info(slot.class).name, home));
            }
        }
        Ok(census)
    }

    pub fn take_all<G>(registry: &Registry<G>, game: &mut G, open: &[Open]) -> Self {
        let mut roll = Roll {
            census: Self::default(),
            open,
            level: 0,
        };
        for kind in &registry.kinds {
            let keys = kind.list(game, &mut roll);
            roll.census.keys.push(keys);
        }
        let mut census = roll.census;
        census.listed = census.slots.len();
        census.by_id.reserve(census.listed);
        for (index, slot) in (0..).zip(&census.slots) {
            match census.by_id.entry(slot.id) {
                Entry::Occupied(first) => census.twins.push((*first.get(), index)),
                Entry::Vacant(entry) => drop(entry.insert(index)),
            }
        }
        census
    }

    /// Marks the chosen survivors, so that no level takes them for actors that it was built with.
    pub fn meet<G>(
        &self,
        registry: &Registry<G>,
        game: &mut G,
        stamp: Stamp,
        is_chosen: impl Fn(u32, &Slot) -> bool,
    ) {
        for (index, slot) in (0..).zip(&self.slots) {
            if slot.survives()
                && is_chosen(index, slot)
                && let Some(mark) = registry.kinds[slot.class as usize].mark(game, self, slot)
            {
                mark.meet(stamp);
            }
        }
    }

    /// The error for two live actors with one id.
    pub fn twins_error<G>(&self, registry: &Registry<G>, (a, b): (u32, u32)) -> Error {
        let name = |slot: u32| &registry.info(self.slots[slot as usize].class).name;
        let (id, a, b) = (self.slots[a as usize].id, name(a), name(b));
        let message = format!("a `{a}` and a `{b}` both have the id {}", id.label());
        Error::new(ErrorKind::DuplicateId, message).with_hint("give each actor its own")
    }

    /// Adds a slot for each of a saved level's actors that is not live. One tight loop hides the
    /// cache misses that would stall each record.
    pub fn expect(&mut self, roster: &[u64]) {
        let missing = roster.len().saturating_sub(self.listed);
        self.slots.reserve(missing);
        self.by_id.reserve(missing);
        let mut guess = 0;
        for id in roster.iter().copied().filter_map(ActorId::from_bits) {
            if self.slots.get(guess).is_some_and(|slot| slot.id == id) {
                guess += 1;
                continue;
            }
            match self.by_id.entry(id) {
                Entry::Occupied(known) => guess = *known.get() as usize + 1,
                Entry::Vacant(entry) => {
                    entry.insert(self.slots.len() as u32);
                    self.slots.push(Slot::expected(id));
                    guess = usize::MAX;
                }
            }
        }
    }

    /// Forgets the expected actors that no record was for.
    pub fn stop_expecting(&mut self) {
        for slot in &self.slots[self.listed..] {
            if slot.fate == Fate::Expected {
                self.by_id.remove(&slot.id);
            }
        }
    }

    /// Finds a slot. Actors mostly come in the same order, so the one at `guess` is tried first.
    #[inline]
    pub fn find(&self, id: ActorId, guess: &mut u32) -> Option<u32> {
        let index = match self.slots.get(*guess as usize) {
            Some(slot) if slot.id == id && slot.fate != Fate::Removed => *guess,
            _ => *self.by_id.get(&id)?,
        };
        *guess = index + 1;
        Some(index)
    }

    /// The slot of an actor that is there once the restore is done.
    #[inline]
    pub fn survivor(&self, id: ActorId) -> Option<&Slot> {
        let slot = &self.slots[*self.by_id.get(&id)? as usize];
        (slot.fate != Fate::Removed).then_some(slot)
    }

    pub fn survivors(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| slot.survives())
    }

    /// The home that a listed actor had.
    pub fn home<'a>(&'a self, index: u32, open: &'a [Open]) -> &'a Home {
        let level = self.slots[index as usize].level as usize;
        self.strays.get(&index).unwrap_or(&open[level].home)
    }

    pub fn key_of<K: ActorKey>(&self, id: ActorId) -> Option<K> {
        self.key_at(self.survivor(id)?)
    }

    #[inline]
    pub fn key_at<K: ActorKey>(&self, slot: &Slot) -> Option<K> {
        self.keys_of(slot.class)?.get(slot.key as usize).copied()
    }

    /// [`key_at`](Self::key_at) by index, for many slots. It looks a class up once for each run.
    #[inline]
    pub fn keys<K: ActorKey>(&self) -> impl FnMut(u32) -> Option<K> {
        let (mut class, mut keys) = (u32::MAX, &[][..]);
        move |index| {
            let slot = &self.slots[index as usize];
            if slot.class != class {
                (class, keys) = (
                    slot.class,
                    self.keys_of(slot.class).map_or(&[][..], Vec::as_slice),
                );
            }
            keys.get(slot.key as usize).copied()
        }
    }

    #[inline]
    pub fn keys_of<K: ActorKey>(&self, class: u32) -> Option<&Vec<K>> {
        self.keys.get(class as usize)?.downcast_ref()
    }

    /// Fails unless exactly one class has such keys.
    pub fn ids_by_key<K: ActorKey>(&self) -> Option<HashMap<K, Ref>> {
        let all = (0..).zip(&self.keys);
        let mut classes = all.filter_map(|(class, it)| Some((class, it.downcast_ref::<Vec<K>>()?)));
        let (class, keys) = classes.next().filter(|_| classes.next().is_none())?;
        let is_keyed = |slot: &&Slot| slot.class == class && slot.key != UNSPAWNED;
        let slots = self.slots.iter().filter(is_keyed);
        let mut map = HashMap::with_capacity_and_hasher(keys.len(), Default::default());
        map.extend(slots.map(|slot| (keys[slot.key as usize], slot.id.into())));
        Some(map)
    }
}

/// A census that is being taken.
pub(super) struct Roll<'a> {
    census: Census,
    open: &'a [Open],
    /// That of the last actor, which is mostly that of the next.
    level: usize,
}

impl Roll<'_> {
    #[inline]
    pub fn add(&mut self, id: ActorId, key: usize, home: &Home) {
        let is_home = |open: &Open| open.home == *home;
        if !self.open.get(self.level).is_some_and(is_home) {
            self.level = self.open.iter().position(is_home).unwrap_or_else(|| {
                (self.census.strays).insert(self.census.slots.len() as u32, home.clone());
                0
            });
        }
        self.census.slots.push(Slot {
            id,
            class: self.census.keys.len() as u32,
            key: key as u32,
            level: self.level as u32,
            fate: Fate::Untouched,
        });
    }
}

fn homeless(class: &str, home: &Home) -> Error {
    let message = match home {
        Home::Streamed(level) => format!(
            "a `{class}` is in the level {level:?}, which is not loaded; call `stream_in` once \
             the level is built"
        ),
        _ => format!("a `{class}` is in the map, and there is none; call `enter` once it is built"),
    };
    Error::new(ErrorKind::WrongLevel, message)
}
