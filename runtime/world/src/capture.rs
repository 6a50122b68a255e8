//! From live actors to stored levels.

use super::batch::{Batch, BatchWriter};
use super::census::{Census, Slot};
use super::format::{self, Role};
use super::level::{Level, actors_of};
use super::open::Open;
use super::order::Rank;
use super::registry::Info;
use super::scope::{self, Mode, RecordAt, Scope};
use super::{ActorId, HashSet, Home, World};
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use savegame_core::{Document, Error, ErrorKind, LoadOptions, Report, Result, SaveGame};
use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// Takes the values of one kind, and sorts them into their levels' batches.
pub(super) struct Sink<'a> {
    info: &'a Info,
    kind: u32,
    /// For each open level that is being captured.
    batches: Vec<Option<BatchWriter>>,
    guess: u32,
    /// For each class, whether its actors can have a value of this kind.
    fits: Vec<bool>,
    /// One for each slot.
    seats: &'a mut [Seat],
}

/// What a sink needs of a slot. The census itself is lent to the links meanwhile.
struct Seat {
    id: ActorId,
    level: u32,
    class: u32,
    /// The last kind that wrote a record of the actor.
    last_kind: u32,
}

impl Sink<'_> {
    #[inline(always)]
    pub fn write<T: SaveGame>(&mut self, id: ActorId, value: &T) -> Result<()> {
        // Actors mostly come in the order of their slots.
        let record = match self.seats.get(self.guess as usize) {
            Some(seat) if seat.id == id => self.guess,
            _ => match slot_of(id) {
                Some(index) => index,
                None => return Ok(()),
            },
        };
        self.guess = record + 1;
        let seat = &mut self.seats[record as usize];
        let (level, class) = (seat.level, seat.class);
        let Some(batch) = &mut self.batches[level as usize] else {
            return Ok(());
        };
        scope::start_record(RecordAt {
            batch: self.kind,
            record,
        });
        let encoded = if mem::replace(&mut seat.last_kind, self.kind) == self.kind {
            Err(shown_twice())
        } else if !self.fits[class as usize] {
            Err(misfit())
        } else {
            value.encode(batch.record(id.to_bits()))
        };
        encoded.map_err(|error| self.info.in_record(error, id.to_bits()))
    }
}

fn slot_of(id: ActorId) -> Option<u32> {
    scope::with_census(|census| census.by_id.get(&id).copied())
}

#[cold]
fn shown_twice() -> Error {
    let message = "the storage has two values for this actor, which would not load";
    Error::new(ErrorKind::DuplicateId, message).with_hint("keep one")
}

#[cold]
fn misfit() -> Error {
    let message = "the actor's class cannot have this component, so it would not load";
    let hint = "give both the same type of key";
    Error::new(ErrorKind::Unsavable, message).with_hint(hint)
}

impl<G: 'static> World<G> {
    /// Puts the whole world into `document`, in place of any that it has: the live actors, the
    /// levels that are not loaded, and the contributors. The report lists links that lead nowhere.
    ///
    /// Whether each value loads again is checked when the document is written.
    ///
    /// # Errors
    ///
    /// If two actors have one id, a level is built and not entered, the world is not
    /// [ready](Self::is_ready), or a value cannot be saved. The document is then unchanged.
    pub fn capture(&mut self, game: &mut G, document: &mut Document) -> Result<Report> {
        self.condition.check_ready()?;
        self.state.limits = document.limits();
        self.apply_resets()?;
        let (mut scope, mut report) = self.start_capture(game, |_| true)?;
        let tabled = self.sections_for_table()?;
        let (mut state, limits) = (self.state.snapshot(), self.state.limits);
        let (census, ranks) = (&scope.census, self.ranks(&scope.census));
        census.meet(&self.registry, game, self.stamp, |it, _| {
            census.strays.contains_key(&it)
        });
        let mut captured = self.capture_levels(game, &mut scope, &ranks, |_| true)?;
        let strays = self.take_strays(&scope.census, &mut captured[0].1, |_| true)?;
        for (name, level) in captured {
            state.levels.insert(&name, level);
        }
        for (name, strays) in strays {
            state.levels.edit(&name, |level| {
                level.strays.clone_from(&strays.actors);
                level.give(strays, &limits)
            })?;
        }
        let first = self.registry.kinds.len() as u32;
        for (batch, contributor) in (first..).zip(&self.registry.contributors) {
            let section = scope.lend(Mode::Capturing, || {
                scope::start_record(RecordAt { batch, record: 0 });
                contributor.capture(game, &limits)
            });
            let id = contributor.id();
            let section = section.map_err(|error| error.in_section(&format::data_section(id)))?;
            state.data.insert(id.to_owned(), section);
        }
        let map = self.map().map(str::to_owned);
        state.write(
            map,
            self.streamed_levels().map(str::to_owned).collect(),
            document,
        )?;
        if let Some(sections) = tabled {
            savegame_table::seam::fold_sections(document, format::TABLE, sections)?;
        }
        self.declare_schemas(document);
        self.report_deaths(&scope, &mut report);
        Ok(report)
    }

    /// Runs the hooks for the chosen levels, takes the census, and migrates the held records
    /// of the types that were registered since the load.
    pub(super) fn start_capture(
        &mut self,
        game: &mut G,
        is_chosen: impl Fn(&Home) -> bool,
    ) -> Result<(Scope, Report)> {
        self.condition.check_whole()?;
        let mut census = self.census(game)?;
        for hook in &self.registry.before_capture {
            let mut guess = 0;
            let mut calls = hook(game, &mut |id| {
                let slot = census
                    .find(id, &mut guess)
                    .map(|it| census.slots[it as usize]);
                slot.is_none_or(|slot| is_chosen(&self.open[slot.level as usize].home))
            });
            while calls(game) {}
        }
        if !self.registry.before_capture.is_empty() {
            census = self.census(game)?;
        }
        let mut report = self.cross_carried(&self.registry.types.clone(), &LoadOptions::new())?;
        self.make_way(&census, &mut report)?;
        self.follow_actors(&census)?;
        let chosen = self.open.iter_mut().filter(|open| is_chosen(&open.home));
        let held = chosen.map(|open| (&*open.name, &mut open.held));
        let (types, limits) = (&self.registry.types, &self.state.limits);
        report.append(types.migrate_batches(held, &LoadOptions::new(), limits)?);
        Ok((Scope::of(census, &self.away), report))
    }

    pub(super) fn ranks(&self, census: &Census) -> Vec<Rank> {
        (self.state.order).share_out(&self.registry, census, |_| true, |it| it.held)
    }

    /// Takes the chosen strays out of the persistent level, which they were captured with, and
    /// sorts them by their own levels.
    pub(super) fn take_strays(
        &self,
        census: &Census,
        persistent: &mut Level,
        is_chosen: impl Fn(&Home) -> bool,
    ) -> Result<Vec<(Arc<str>, Level)>> {
        let mut by_level = BTreeMap::<&Arc<str>, HashSet<u64>>::new();
        for (index, home) in census.strays.iter().filter(|(_, home)| is_chosen(home)) {
            if let Home::Streamed(name) = home {
                let id = census.slots[*index as usize].id;
                by_level.entry(name).or_default().insert(id.to_bits());
            }
        }
        if let Some(name) = by_level
            .keys()
            .find(|it| self.open.iter().any(|open| open.name == ****it))
        {
            let message =
                format!("an actor is in the streamed level {name:?}, which is no such level");
            return Err(Error::new(ErrorKind::WrongLevel, message)
                .with_hint("give it `Home::Map` or `Home::Persistent`"));
        }
        let take = |(name, ids)| Ok((Arc::clone(name), persistent.take(&ids, &self.state.limits)?));
        by_level.into_iter().map(take).collect()
    }

    pub(super) fn census(&self, game: &mut G) -> Result<Census> {
        let census = Census::take(&self.registry, game, &self.open, self.stamp)?;
        match census.twins.first() {
            Some(twins) => Err(census.twins_error(&self.registry, *twins)),
            None => Ok(census),
        }
    }

    pub(super) fn capture_levels(
        &self,
        game: &mut G,
        scope: &mut Scope,
        ranks: &[Rank],
        is_chosen: impl Fn(&Home) -> bool,
    ) -> Result<Vec<(String, Level)>> {
        let (kinds, limits) = (&self.registry.kinds, &self.state.limits);
        let mut levels = vec![Level::default(); self.open.len()];
        let mut counts = vec![vec![0; self.open.len()]; kinds.len()];
        for (slot, rank) in scope.census.slots.iter().zip(ranks) {
            levels[slot.level as usize].actors.push(slot.id.to_bits());
            levels[slot.level as usize].ranks.push(*rank);
            counts[slot.class as usize][slot.level as usize] += 1;
        }
        let seat = |slot: &Slot| Seat {
            id: slot.id,
            level: slot.level,
            class: slot.class,
            last_kind: u32::MAX,
        };
        let mut seats = Vec::from_iter(scope.census.slots.iter().map(seat));
        let chosen = (0..levels.len()).filter(|it| is_chosen(&self.open[*it].home));
        let fullest = chosen.max_by_key(|it| levels[*it].actors.len());
        for ((index, kind), counts) in (0..).zip(kinds).zip(counts) {
            let info = self.registry.info(index);
            let start = |(level, (open, count)): (usize, (&Open, _))| {
                let size = match Some(level) == fullest {
                    true => info.last_size.load(Ordering::Relaxed),
                    false => 0,
                };
                // Many components are on every actor.
                let expected = match info.role {
                    Role::Class => count,
                    Role::Component => levels[level].actors.len(),
                };
                is_chosen(&open.home).then(|| BatchWriter::of_about(size, limits, expected))
            };
            let classes = 0..kinds.len() as u32;
            let mut sink = Sink {
                info,
                kind: index,
                batches: self
                    .open
                    .iter()
                    .zip(counts)
                    .enumerate()
                    .map(start)
                    .collect(),
                guess: 0,
                fits: classes.map(|it| kind.fits(&scope.census, it)).collect(),
                seats: &mut seats,
            };
            scope.lend(Mode::Capturing, || kind.capture(game, &mut sink))?;
            let largest = sink.batches.iter().flatten().map(BatchWriter::size).max();
            (info.last_size).store(largest.unwrap_or(0), Ordering::Relaxed);
            for (level, batch) in levels.iter_mut().zip(sink.batches) {
                level.batches.extend(
                    batch
                        .map(|batch| batch.into_batch(info))
                        .transpose()?
                        .flatten(),
                );
            }
        }
        let levels = self.open.iter().zip(levels);
        let chosen = levels.filter(|(open, _)| is_chosen(&open.home));
        let finish =
            |(open, level): (&Open, _)| Ok((open.name.clone(), self.finish_level(open, level)?));
        chosen.map(finish).collect()
    }

    /// Adds what the level holds for absent types.
    fn finish_level(&self, open: &Open, mut level: Level) -> Result<Level> {
        level
            .actors
            .extend(actors_of(&open.held, &self.state.limits)?);
        level.ranks.resize(level.actors.len(), Rank::default());
        for held in &open.held {
            self.add_held(&open.name, held, &mut level.batches)?;
        }
        // Listing a component means that an actor without a record did not have it. That is not
        // known of a held component that only came here with a moving actor.
        let listed = level
            .batches
            .iter()
            .filter(|it| open.components.contains(&it.name));
        let registered = (self.registry.types.kinds.iter()).map(|it| (it.role, &it.name));
        let kinds = registered.chain(listed.map(|batch| (batch.role, &batch.name)));
        let components = kinds.filter(|(role, _)| *role == Role::Component);
        let mut components: Vec<_> = components.map(|(_, name)| name.clone()).collect();
        components.sort_unstable();
        components.dedup();
        Ok(Level {
            placed: open.placed.clone(),
            built: Arc::clone(&open.built),
            components,
            ..level
        })
    }

    /// The type may have been registered since, and then has live records too. Those come first.
    fn add_held(&self, level: &str, held: &Batch, batches: &mut Vec<Batch>) -> Result<()> {
        let info = self.registry.types.info_of(level, held)?;
        let name = info.map_or(&held.name, |it| &it.name);
        held.named(name).add_to(batches, &self.state.limits)
    }

    /// One empty batch for each schema, so that a store knows this build's versions also when the
    /// world has no actors.
    fn declare_schemas(&self, document: &mut Document) {
        let mut kinds: Vec<_> = self.registry.types.kinds.iter().collect();
        kinds.retain(|info| info.target.stamp().schema().is_some());
        kinds.sort_by_key(|info| (info.target.stamp().schema(), &info.name));
        kinds.dedup_by_key(|info| info.target.stamp().schema());
        for info in kinds {
            let empty = Batch::of(info, vec![0]);
            document.insert_section(&format::schema_section(&info.name), empty.section);
        }
    }

    pub(super) fn report_deaths(&self, scope: &Scope, report: &mut Report) {
        let kinds = &self.registry.types.kinds;
        report.extend(scope.deaths.iter().map(|(place, _)| {
            let (batch, record) = (place.batch as usize, place.record as usize);
            let (holder, actor) = match kinds.get(batch) {
                Some(info) => (&*info.name, Some(scope.census.slots[record].id)),
                None => (self.registry.contributors[batch - kinds.len()].id(), None),
            };
            entries::dead_reference(holder, actor, None)
        }));
    }
}
