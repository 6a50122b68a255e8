//! From live actors to stored levels.

use super::batch::{Batch, BatchWriter};
use super::census::Census;
use super::format::{self, Role, Roster};
use super::level::{Level, Open};
use super::registry::Info;
use super::scope::{self, Mode, RecordAt, Scope};
use super::{ActorId, Home, World};
use savegame_core::seam::Segment;
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use savegame_core::{Document, Error, ErrorKind, LoadOptions, Report, Result, SaveGame};
use std::mem;
use std::sync::Arc;

/// Takes the values of one kind, and sorts them into their levels' batches.
pub(super) struct Sink<'a> {
    info: &'a Info,
    kind: u32,
    /// For each open level that is being captured.
    batches: Vec<Option<BatchWriter>>,
    guess: u32,
    /// For each class, whether its actors can have a value of this kind.
    fits: Vec<bool>,
    /// For each actor, the last kind that wrote a record of it.
    last_kinds: &'a mut [u32],
}

impl Sink<'_> {
    #[inline]
    pub fn write<T: SaveGame>(&mut self, id: ActorId, value: &T) -> Result<()> {
        let found = scope::with_census(|census| {
            let index = census.find(id, &mut self.guess)?;
            let slot = &census.slots[index as usize];
            Some((index, slot.level, slot.class))
        });
        let Some((record, level, class)) = found else {
            return Ok(());
        };
        let Some(batch) = &mut self.batches[level as usize] else {
            return Ok(());
        };
        scope::start_record(RecordAt {
            batch: self.kind,
            record,
        });
        let (root, id) = (self.info.target.stamp().root(), id.to_bits());
        let last_kind = mem::replace(&mut self.last_kinds[record as usize], self.kind);
        let encoded = if last_kind == self.kind {
            Err(shown_twice())
        } else if !self.fits[class as usize] {
            Err(misfit())
        } else {
            value.encode(batch.record(id))
        };
        encoded.map_err(|error| error.at(Segment::Record(root, id)))
    }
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
    /// If two actors have one id, an actor's level is not loaded, the world is not
    /// [ready](Self::is_ready), or a value cannot be saved. The document is then unchanged.
    pub fn capture(&mut self, game: &mut G, document: &mut Document) -> Result<Report> {
        self.condition.check_ready()?;
        self.state.limits = document.limits();
        self.apply_resets()?;
        let (mut scope, mut report) = self.start_capture(game, |_| true)?;
        let (mut state, limits) = (self.state.clone(), self.state.limits);
        for (name, level) in self.capture_levels(game, &mut scope, |_| true)? {
            state.levels.insert(name, Arc::new(level));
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
        self.follow_actors(&census)?;
        let chosen = self.open.iter_mut().filter(|open| is_chosen(&open.home));
        let held = chosen.map(|open| (&*open.name, &mut open.held));
        let (types, limits) = (&self.registry.types, &self.state.limits);
        let migrated = types.migrate_batches(held, &LoadOptions::new(), limits)?;
        Ok((Scope::of(census), migrated))
    }

    pub(super) fn census(&self, game: &mut G) -> Result<Census> {
        let census = Census::take(&self.registry, game, &self.open)?;
        match census.twins.first() {
            Some(twins) => Err(census.twins_error(&self.registry, *twins)),
            None => Ok(census),
        }
    }

    pub(super) fn capture_levels(
        &self,
        game: &mut G,
        scope: &mut Scope,
        is_chosen: impl Fn(&Home) -> bool,
    ) -> Result<Vec<(String, Level)>> {
        let (kinds, limits) = (&self.registry.kinds, &self.state.limits);
        let mut actors = vec![Vec::new(); self.open.len()];
        let mut counts = vec![vec![0; self.open.len()]; kinds.len()];
        for slot in &scope.census.slots {
            actors[slot.level as usize].push(slot.id.to_bits());
            counts[slot.class as usize][slot.level as usize] += 1;
        }
        let mut batches = vec![Vec::new(); self.open.len()];
        let mut last_kinds = vec![u32::MAX; scope.census.slots.len()];
        for ((index, kind), counts) in (0..).zip(kinds).zip(counts) {
            let start = |(open, count): (&Open, _)| {
                is_chosen(&open.home).then(|| BatchWriter::new(limits, count))
            };
            let info = self.registry.info(index);
            let classes = 0..kinds.len() as u32;
            let mut sink = Sink {
                info,
                kind: index,
                batches: self.open.iter().zip(counts).map(start).collect(),
                guess: 0,
                fits: classes.map(|it| kind.fits(&scope.census, it)).collect(),
                last_kinds: &mut last_kinds,
            };
            scope.lend(Mode::Capturing, || kind.capture(game, &mut sink))?;
            for (batches, batch) in batches.iter_mut().zip(sink.batches) {
                batches.extend(
                    batch
                        .map(|batch| batch.into_batch(info))
                        .transpose()?
                        .flatten(),
                );
            }
        }
        let levels = self.open.iter().zip(actors.into_iter().zip(batches));
        let chosen = levels.filter(|(open, _)| is_chosen(&open.home));
        let finish = |(open, (actors, batches)): (&Open, _)| {
            let level = self.finish_level(open, &scope.census, actors, batches)?;
            Ok((open.name.clone(), level))
        };
        chosen.map(finish).collect()
    }

    /// Adds what the level holds for absent types.
    fn finish_level(
        &self,
        open: &Open,
        census: &Census,
        mut actors: Vec<u64>,
        mut batches: Vec<Batch>,
    ) -> Result<Level> {
        let limits = &self.state.limits;
        let is_live = |id| ActorId::from_bits(id).is_some_and(|id| census.survivor(id).is_some());
        for held in open.held.iter().filter(|batch| batch.role == Role::Class) {
            let keep = |id| (!is_live(id)).then(|| actors.push(id)).is_some();
            if let Some(held) = held.retain(limits, keep)? {
                self.add_held(&open.name, &held, &mut batches)?;
            }
        }
        for held in open
            .held
            .iter()
            .filter(|batch| batch.role == Role::Component)
        {
            self.add_held(&open.name, held, &mut batches)?;
        }
        // Listing a component means that an actor without a record did not have it. That is not
        // known of a held component that only came here with a moving actor.
        let listed = batches
            .iter()
            .filter(|it| open.components.contains(&it.name));
        let registered = (self.registry.types.kinds.iter()).map(|it| (it.role, &it.name));
        let kinds = registered.chain(listed.map(|batch| (batch.role, &batch.name)));
        let components = kinds.filter(|(role, _)| *role == Role::Component);
        let mut components: Vec<_> = components.map(|(_, name)| name.clone()).collect();
        components.sort_unstable();
        components.dedup();
        let roster = Roster {
            actors,
            placed: open.placed.iter().copied().collect(),
            components,
        };
        Level::new(roster, batches, limits)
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
