//! The records of one batch, from bytes to live values.

use super::holders::Holders;
use super::{Budget, disturbed};
use crate::engine::Storage;
use crate::format::Role;
use crate::registry::Info;
use crate::{ActorId, Home};
use crate::{census::Census, census::Fate, census::Slot, census::UNSPAWNED};
use crate::{kind::Decoder, kind::KeyOf, kind::Owner, kind::ValueOf};
use crate::{scope, scope::RecordAt};
use savegame_core::Limits;
use savegame_core::seam::Reader;
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, FromSave, Result, SaveGame};
use std::sync::Arc;

/// A batch to restore.
pub(crate) struct Feed {
    pub payload: Arc<Vec<u8>>,
    pub info: Arc<Info>,
    pub limits: Limits,
    /// Its place among the restore's batches.
    pub batch: u32,
    pub kind: u32,
    pub level: u32,
    pub home: Home,
}

/// A batch that is being restored. Each step does as much as the budget allows, and tells whether it is done.
pub(crate) trait Pending<G> {
    fn check(
        &mut self,
        census: &mut Census,
        holders: &mut Holders,
        budget: &mut Budget,
    ) -> Result<bool>;
    fn spawn(&mut self, game: &mut G, census: &mut Census, budget: &mut Budget) -> Result<bool>;
    /// Decodes one record again, now that its references have their final values.
    fn link(&mut self, record: u32) -> Result<()>;
    /// Fails if an actor is not where the census found it, or cannot have the component.
    fn verify(&self, game: &mut G, census: &Census) -> Result<()>;
    fn fill(&mut self, game: &mut G, census: &Census, budget: &mut Budget) -> Result<bool>;
    /// The slot of each record.
    fn slots(&self) -> &[u32];
    /// Whether some records are for actors that are not being restored.
    fn has_strays(&self) -> bool;
}

enum Staged<T, F> {
    New(T),
    InPlace(F),
    Done,
}

struct Decoding<O, T, S, F> {
    owner: Arc<O>,
    feed: Feed,
    stage: S,
    /// Carries the remaining limits from step to step. Each step gives it its input anew.
    reader: Reader<'static>,
    offset: usize,
    /// `None` until the count is read.
    left: Option<usize>,
    /// For each record, its actor's slot, where its value starts, and that value.
    slots: Vec<u32>,
    offsets: Vec<usize>,
    values: Vec<Staged<T, F>>,
    /// The slots of the actors that were in another level than the save has them in.
    moved: Vec<u32>,
    has_strays: bool,
    guess: u32,
    spawned: usize,
    /// Whether any value waits for the filling phase. None does if every actor was spawned whole.
    needs_filling: bool,
    filled: usize,
}

pub(crate) fn pending<G: 'static, O: Owner<G>>(owner: Arc<O>, feed: Feed) -> Box<dyn Pending<G>> {
    Box::new(Decoding {
        owner,
        stage: |input: &mut Reader<'_>| <ValueOf<G, O>>::stage(input),
        reader: Reader::new(&[], &feed.limits),
        feed,
        offset: 0,
        left: None,
        slots: Vec::new(),
        offsets: Vec::new(),
        values: Vec::new(),
        moved: Vec::new(),
        has_strays: false,
        guess: 0,
        spawned: 0,
        needs_filling: false,
        filled: 0,
    })
}

/// What a record is for.
enum Claim {
    New(u32),
    Live(u32),
    Stray,
}

impl<O, T, S: Fn(&mut Reader<'_>) -> Result<F>, F> Decoding<O, T, S, F> {
    #[inline]
    fn claim_actor(&mut self, id: ActorId, census: &mut Census) -> Result<Claim> {
        let Feed { kind, level, .. } = self.feed;
        let spawn = Slot {
            class: kind,
            level,
            fate: Fate::Restored,
            ..Slot::expected(id)
        };
        if let Some(index) = census.find(id, &mut self.guess) {
            let slot = &mut census.slots[index as usize];
            match slot.fate {
                Fate::Expected => {
                    *slot = spawn;
                    return Ok(Claim::New(index));
                }
                Fate::Unclaimed if slot.class == kind => {
                    if slot.level != level {
                        self.moved.push(index);
                    }
                    (slot.fate, slot.level) = (Fate::Restored, level);
                    return Ok(Claim::Live(index));
                }
                Fate::Unclaimed => slot.fate = Fate::Removed,
                _ => return Err(repeated()),
            }
        }
        let index = census.slots.len() as u32;
        census.by_id.insert(id, index);
        census.slots.push(spawn);
        Ok(Claim::New(index))
    }

    #[inline]
    fn claim_component(&mut self, id: ActorId, census: &Census, of: &mut Holders) -> Result<Claim> {
        let found = census.find(id, &mut self.guess);
        let Some(slot) = found.filter(|it| census.slots[*it as usize].fate == Fate::Restored)
        else {
            return Ok(Claim::Stray);
        };
        match (of.saved.insert(slot), of.live.contains(slot)) {
            (false, _) => Err(repeated()),
            (true, true) => Ok(Claim::Live(slot)),
            (true, false) => Ok(Claim::New(slot)),
        }
    }

    #[inline]
    fn decode(
        &self,
        record: usize,
        decoder: Option<Decoder<T>>,
        input: &mut Reader<'_>,
    ) -> Result<Staged<T, F>> {
        let (batch, record) = (self.feed.batch, record as u32);
        scope::start_record(RecordAt { batch, record });
        match decoder {
            Some(decode) => decode(input).map(Staged::New),
            None => (self.stage)(input).map(Staged::InPlace),
        }
    }
}

impl<G, O, T, S, F> Pending<G> for Decoding<O, T, S, F>
where
    O: Owner<G, Storage: Storage<G, Value = T>>,
    T: SaveGame,
    S: Fn(&mut Reader<'_>) -> Result<F>,
    F: FnOnce(&mut T),
{
    fn check(
        &mut self,
        census: &mut Census,
        holders: &mut Holders,
        budget: &mut Budget,
    ) -> Result<bool> {
        let (payload, info) = (Arc::clone(&self.feed.payload), Arc::clone(&self.feed.info));
        let mut input = self.reader.clone();
        input.rest = &payload[self.offset..];
        let left = match self.left {
            Some(left) => left,
            None => {
                let count = input.length()?;
                let room = input
                    .capacity(count, size_of::<Staged<T, F>>())
                    .min(input.rest.len() / 9);
                self.slots.reserve_exact(room);
                self.offsets.reserve_exact(room);
                self.values.reserve_exact(room);
                count
            }
        };
        let count = budget.take(left);
        for _ in 0..count {
            let bits = input.varint()?;
            let in_record = |it: Error| info.in_record(it, bits);
            let no_id = || in_record(Error::damaged("no actor can have this id"));
            let id = ActorId::from_bits(bits).ok_or_else(no_id)?;
            let claim = match info.role {
                Role::Class => self.claim_actor(id, census),
                Role::Component => self.claim_component(id, census, holders),
            };
            let (slot, decoder) = match claim.map_err(in_record)? {
                Claim::New(slot) => (slot, self.owner.decoder()),
                Claim::Live(slot) => (slot, None),
                Claim::Stray => {
                    self.has_strays = true;
                    T::Save::decode(&mut input).map_err(in_record)?;
                    continue;
                }
            };
            let offset = payload.len() - input.rest.len();
            let value = self.decode(self.slots.len(), decoder, &mut input);
            self.values.push(value.map_err(in_record)?);
            self.needs_filling |= decoder.is_none() || info.role == Role::Component;
            self.slots.push(slot);
            self.offsets.push(offset);
        }
        (self.offset, self.left) = (payload.len() - input.rest.len(), Some(left - count));
        self.reader.budget = input.budget.clone();
        if count == left {
            input.finish()?;
        }
        Ok(count == left)
    }

    fn spawn(&mut self, game: &mut G, census: &mut Census, budget: &mut Budget) -> Result<bool> {
        if self.feed.info.role == Role::Component {
            return Ok(true);
        }
        let end = self.spawned + budget.take(self.slots.len() - self.spawned);
        for index in self.spawned..end {
            let slot = self.slots[index];
            let Slot { id, key, .. } = census.slots[slot as usize];
            if key != UNSPAWNED {
                continue;
            }
            let value = match std::mem::replace(&mut self.values[index], Staged::Done) {
                Staged::New(value) => Some(value),
                for_the_factory => {
                    self.values[index] = for_the_factory;
                    None
                }
            };
            let spawned = (self.owner).spawn(game, census, slot, &self.feed.home, value);
            spawned.map_err(|error| self.feed.info.in_record(error, id.to_bits()))?;
        }
        self.spawned = end;
        Ok(end == self.slots.len())
    }

    fn link(&mut self, record: u32) -> Result<()> {
        let index = record as usize;
        self.needs_filling = true;
        let (slot, offset) = (self.slots[index], self.offsets[index]);
        let is_new = matches!(self.values[index], Staged::New(_));
        let mut input = Reader::new(&self.feed.payload[offset..], &self.feed.limits);
        let value = self.decode(index, self.owner.decoder().filter(|_| is_new), &mut input);
        let id = || scope::with_census(|census| census.slots[slot as usize].id.to_bits());
        self.values[index] = value.map_err(|error| self.feed.info.in_record(error, id()))?;
        Ok(())
    }

    fn verify(&self, game: &mut G, census: &Census) -> Result<()> {
        let mut keys = census.keys::<KeyOf<G, O>>();
        for &slot in self.slots.iter().take_while(|_| self.needs_filling) {
            let id = census.slots[slot as usize].id;
            match keys(slot) {
                Some(key) if self.owner.is_at(game, key, id) => {}
                Some(_) => return Err(disturbed()),
                None => {
                    let message = "the actor's class cannot have this component";
                    let error = Error::new(ErrorKind::Mismatch, message);
                    return Err(self.feed.info.in_record(error, id.to_bits()));
                }
            }
        }
        Ok(())
    }

    fn fill(&mut self, game: &mut G, census: &Census, budget: &mut Budget) -> Result<bool> {
        if !self.needs_filling {
            return Ok(true);
        }
        let (owner, mut keys) = (&self.owner, census.keys());
        let mut key_at = |game: &mut G, slot: u32| {
            let id = census.slots[slot as usize].id;
            (keys(slot).filter(|key| owner.is_at(game, *key, id))).ok_or_else(disturbed)
        };
        for slot in self.moved.drain(..) {
            let key = key_at(game, slot)?;
            owner.set_home(game, key, &self.feed.home);
        }
        let range = self.filled..self.filled + budget.take(self.slots.len() - self.filled);
        self.filled = range.end;
        let (slots, values) = (&self.slots[range.clone()], &mut self.values[range]);
        let mut has_new = false;
        for (&slot, value) in slots.iter().zip(&mut *values) {
            if !matches!(value, Staged::InPlace(_)) {
                has_new |= matches!(value, Staged::New(_));
            } else if let Staged::InPlace(restore) = std::mem::replace(value, Staged::Done) {
                let key = key_at(game, slot)?;
                owner.storage().modify(game, key, restore);
            }
        }
        if has_new {
            let new = |(&slot, value)| match std::mem::replace(value, Staged::Done) {
                Staged::New(value) => Some((keys(slot)?, value)),
                _ => None,
            };
            owner.insert_all(game, slots.iter().zip(values).filter_map(new));
        }
        let is_done = self.filled == self.slots.len();
        if is_done {
            // The engine can use this memory for the next batch.
            (self.values, self.offsets) = (Vec::new(), Vec::new());
        }
        Ok(is_done)
    }

    fn slots(&self) -> &[u32] {
        &self.slots
    }

    fn has_strays(&self) -> bool {
        self.has_strays
    }
}

#[cold]
fn repeated() -> Error {
    Error::new(
        ErrorKind::DuplicateId,
        "another record or a loaded actor has this id too",
    )
}
