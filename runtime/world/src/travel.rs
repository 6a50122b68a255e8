//! Maps and streamed levels: entering, leaving and renaming them.

use super::census::{Census, Fate, Slot};
use super::condition::Condition;
use super::format::{Index, PERSISTENT};
use super::kind::remove_actors;
use super::level::Open;
use super::{ActorId, HashSet, Home, Restore, World};
use savegame_core::{Document, Error, ErrorKind, Report, Result};
use std::sync::Arc;

pub(super) type Builder<G> = Box<dyn Fn(&mut G, &str) -> Result<()> + Send + Sync>;

/// What a restore does with a save that was made in another map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OtherMap {
    /// Checks the save, removes the loaded levels and [builds](World::set_map_builder) the save's
    /// map. Without a builder it refuses.
    #[default]
    Travel,
    /// Stays, and restores this map as the save last saw it.
    Stay,
    /// Fails with [`WrongLevel`](ErrorKind::WrongLevel).
    Refuse,
}

/// The levels that were loaded when a save was made, by their names of today.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NeededLevels {
    /// The map.
    pub map: Option<String>,
    /// The streamed levels. A restore keeps the state of those that are not loaded.
    pub streamed: Vec<String>,
}

impl<G: 'static> World<G> {
    /// The map that is entered.
    pub fn map(&self) -> Option<&str> {
        let map = self.open.iter().find(|open| open.home == Home::Map);
        map.map(|open| open.name.as_str())
    }

    /// The levels that are streamed in.
    pub fn streamed_levels(&self) -> impl Iterator<Item = &str> {
        let streamed = (self.open.iter()).filter(|open| matches!(open.home, Home::Streamed(_)));
        streamed.map(|open| open.name.as_str())
    }

    /// The levels that are not loaded, and whose state is kept.
    pub fn stored_levels(&self) -> impl Iterator<Item = &str> {
        self.state.levels.keys().map(String::as_str)
    }

    /// Which levels a save was made in.
    ///
    /// # Errors
    ///
    /// If the document has no world, or one from a later release.
    pub fn needed_levels(&self, document: &Document) -> Result<NeededLevels> {
        Ok(self.needs_of(&Index::read(document)?))
    }

    pub(super) fn needs_of(&self, index: &Index) -> NeededLevels {
        let mut levels: Vec<_> = index.levels.keys().collect();
        let mut map = index.map.as_ref();
        let mut streamed: Vec<_> = index.streamed.iter().collect();
        for (old, new) in &self.renames {
            if !levels.contains(&new) {
                let names = levels.iter_mut().chain(&mut map).chain(&mut streamed);
                names
                    .filter(|name| **name == old)
                    .for_each(|name| *name = new);
            }
        }
        NeededLevels {
            map: map.cloned(),
            streamed: streamed.into_iter().cloned().collect(),
        }
    }

    /// Sets the function that puts a map's placed actors into the game, for
    /// [`travel`](Self::travel) and for restoring a save from another map.
    pub fn set_map_builder(
        &mut self,
        builder: impl Fn(&mut G, &str) -> Result<()> + Send + Sync + 'static,
    ) {
        self.builder = Some(Box::new(builder));
    }

    /// Sets what a restore does with a save that was made in another map.
    pub fn set_other_map_policy(&mut self, policy: OtherMap) {
        self.other_map = policy;
    }

    /// Says that the level `old` is now called `new`, in every save that is restored from now on
    /// and has no `new` yet. Register renames at startup, oldest first.
    pub fn rename_level(&mut self, old: &str, new: &str) {
        if old != PERSISTENT {
            self.renames.push((old.to_owned(), new.to_owned()));
        }
    }

    /// Says that the map `name` has just been built, and restores what is known of it. The placed
    /// actors that it has now are the ones whose destruction is remembered. Spawned ones stay on a
    /// first visit, and later give way to those that were saved.
    ///
    /// # Errors
    ///
    /// If a map is entered already, or as [`restore`](Self::restore).
    pub fn enter(&mut self, name: &str, game: &mut G) -> Result<Report> {
        self.begin_enter(name, game)?.finish(self, game)
    }

    /// [`enter`](Self::enter), to be spread over frames.
    ///
    /// # Errors
    ///
    /// As [`enter`](Self::enter).
    pub fn begin_enter(&mut self, name: &str, game: &mut G) -> Result<Restore<G>> {
        Restore::enter(self, Open::fresh(name, Home::Map), game)
    }

    /// [`enter`](Self::enter) for a level beside the map, whose actors are [`Home::Streamed`].
    ///
    /// # Errors
    ///
    /// If the level is loaded already, or as [`restore`](Self::restore).
    pub fn stream_in(&mut self, name: &str, game: &mut G) -> Result<Report> {
        self.begin_stream_in(name, game)?.finish(self, game)
    }

    /// [`stream_in`](Self::stream_in), to be spread over frames.
    ///
    /// # Errors
    ///
    /// As [`stream_in`](Self::stream_in).
    pub fn begin_stream_in(&mut self, name: &str, game: &mut G) -> Result<Restore<G>> {
        Restore::enter(self, Open::fresh(name, Home::Streamed(name.into())), game)
    }

    /// Captures the map, if there is one, and removes its actors from the game.
    ///
    /// # Errors
    ///
    /// As [`capture`](Self::capture). Nothing is removed then.
    pub fn leave(&mut self, game: &mut G) -> Result<Report> {
        self.close(&Home::Map, game)
    }

    /// [`leave`](Self::leave) for a streamed level.
    ///
    /// # Errors
    ///
    /// As [`leave`](Self::leave).
    pub fn stream_out(&mut self, name: &str, game: &mut G) -> Result<Report> {
        self.close(&Home::Streamed(name.into()), game)
    }

    /// [Leaves](Self::leave) the map, [builds](Self::set_map_builder) another and enters it.
    ///
    /// # Errors
    ///
    /// If any of the three fails. The actors that the builder added are then removed, and the game
    /// goes back to the map that it was in. If that fails too, the world is not
    /// [ready](Self::is_ready) until a map is entered or a save is restored.
    pub fn travel(&mut self, name: &str, game: &mut G) -> Result<Report> {
        self.builder()?;
        let origin = self.map().map(str::to_owned);
        let mut report = self.leave(game)?;
        if origin.is_some() {
            self.condition = Condition::Stranded;
        }
        let arrival = self.arrive(name, game);
        if let (Err(_), Some(origin)) = (&arrival, origin) {
            // The first error is the cause, and `is_ready` tells of a second.
            _ = self.arrive(&origin, game);
        }
        report.append(arrival?);
        Ok(report)
    }

    /// Says that a loaded level was built with this placed actor, for one that arrives after the
    /// level was entered.
    pub fn note_placed(&mut self, id: ActorId, home: &Home) {
        let open = self.open.iter_mut().find(|open| open.home == *home);
        if let Some(open) = open.filter(|_| id.is_placed()) {
            open.placed.insert(id.to_bits());
        }
    }

    /// Builds and enters a map, or takes back the actors that this added.
    fn arrive(&mut self, name: &str, game: &mut G) -> Result<Report> {
        self.condition.check_whole()?;
        let mut open = self.open.clone();
        open.push(Open::fresh(name, Home::Map));
        let before = Census::take(&self.registry, game, &open)?;
        let condition = self.condition;
        let built = self.build_map(name, game);
        self.open.pop();
        self.condition = condition;
        let entered = built.and_then(|()| self.enter(name, game));
        if entered.is_err() {
            self.undo_build(&before, game);
        }
        entered
    }

    /// Removes the actors that a builder added, and sends back those that it moved to its map.
    fn undo_build(&self, before: &Census, game: &mut G) {
        let (mut census, _) = Census::take_all(&self.registry, game, &self.open);
        let is_loaded = |slot: &Slot| (slot.level as usize) < self.open.len();
        let stayed = census.slots.iter().filter(|slot| is_loaded(slot));
        let mut found: HashSet<_> = stayed.map(|slot| slot.id).collect();
        for index in 0..census.slots.len() {
            let slot = census.slots[index];
            match before.survivor(slot.id).filter(|it| is_loaded(it)) {
                Some(_) if is_loaded(&slot) => {}
                Some(former) if former.class == slot.class && found.insert(slot.id) => {
                    let home = &self.open[former.level as usize].home;
                    self.registry.kinds[slot.class as usize].send_home(game, &census, &slot, home);
                }
                _ => census.slots[index].fate = Fate::Removed,
            }
        }
        remove_actors(&self.registry.kinds, game, &census, &[]);
    }

    /// Leaves the world `HalfBuilt`, whether the builder succeeds, fails or panics.
    pub(super) fn build_map(&mut self, name: &str, game: &mut G) -> Result<()> {
        self.open.push(Open::fresh(name, Home::Map));
        self.condition = Condition::HalfBuilt;
        self.builder()?(game, name)
    }

    fn builder(&self) -> Result<&Builder<G>> {
        let message = "the world cannot build maps";
        let builder = self.builder.as_ref();
        builder.ok_or_else(|| {
            Error::new(ErrorKind::WrongLevel, message).with_hint("call `set_map_builder` first")
        })
    }

    fn close(&mut self, home: &Home, game: &mut G) -> Result<Report> {
        let Some(index) = self.open.iter().position(|open| open.home == *home) else {
            return Ok(Report::default());
        };
        let (mut scope, mut report) = self.start_capture(game, |it| it == home)?;
        for (name, level) in self.capture_levels(game, &mut scope, |it| it == home)? {
            self.state.levels.insert(name, Arc::new(level));
        }
        self.report_deaths(&scope, &mut report);
        self.remove_where(scope.census, game, |slot| slot.level as usize == index);
        self.open.remove(index);
        self.epoch += 1;
        Ok(report)
    }

    /// Removes the actors of the map and the streamed levels, and keeps nothing of them.
    pub(super) fn discard_levels(&mut self, game: &mut G) {
        // A failed builder may have left actors in a level that was never loaded.
        let (census, _) = Census::take_all(&self.registry, game, &self.open);
        self.remove_where(census, game, |slot| slot.level > 0);
        self.open.truncate(1);
    }

    fn remove_where(&self, mut census: Census, game: &mut G, is_chosen: impl Fn(&Slot) -> bool) {
        for slot in census.slots.iter_mut().filter(|slot| is_chosen(slot)) {
            slot.fate = Fate::Removed;
        }
        remove_actors(&self.registry.kinds, game, &census, &[]);
    }
}
