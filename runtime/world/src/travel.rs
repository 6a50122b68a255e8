//! Maps and streamed levels: entering, leaving and renaming them.

use super::census::{Census, Fate};
use super::condition::Condition;
use super::format::{Index, PERSISTENT};
use super::kind::{When, remove_actors};
use super::level::Placement;
use super::open::Open;
use super::{ActorId, HashMap, HashSet, Home, Restore, World};
use savegame_core::{Document, Error, ErrorKind, Report, Result};
use std::sync::Arc;

pub(super) type Builder<G> = Box<dyn Fn(&mut G, &str) -> Result<()> + Send + Sync>;

type Before = HashMap<ActorId, (u32, Home)>;

/// What a load has left behind for another map.
pub(super) struct WayBack {
    levels: Vec<Open>,
    condition: Condition,
    before: Before,
}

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
        self.state.levels.iter().map(|(name, _)| name)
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

    /// Captures the map, if there is one, and removes its actors from the game. So it does with
    /// the actors that have walked into levels which are not loaded.
    ///
    /// # Errors
    ///
    /// As [`capture`](Self::capture). Nothing is removed then.
    pub fn leave(&mut self, game: &mut G) -> Result<Report> {
        self.close(&Home::Map, |_| true, game)
    }

    /// [`leave`](Self::leave) for a streamed level. If that is not loaded, it stores the actors
    /// that have walked into it.
    ///
    /// # Errors
    ///
    /// As [`leave`](Self::leave).
    pub fn stream_out(&mut self, name: &str, game: &mut G) -> Result<Report> {
        let home = Home::Streamed(name.into());
        self.close(&home, |it| *it == home, game)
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
            open.placed.entry(id).or_insert(Placement::Late);
            Arc::make_mut(&mut open.built).entry(id).or_insert(None);
        }
    }

    /// Builds and enters a map, or takes back the actors that this added.
    fn arrive(&mut self, name: &str, game: &mut G) -> Result<Report> {
        self.condition.check_whole()?;
        let before = self.before_building(game)?;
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

    /// The class and the home of each actor outside the map, for [`undo_build`](Self::undo_build).
    fn before_building(&self, game: &mut G) -> Result<Before> {
        let mut open = self.open.clone();
        open.push(Open::fresh("", Home::Map));
        let census = Census::take(&self.registry, game, &open, self.stamp)?;
        let actors = (0..).zip(&census.slots);
        let actors =
            actors.map(|(index, it)| (it.id, (it.class, census.home(index, &open).clone())));
        Ok(actors.filter(|(_, (_, home))| *home != Home::Map).collect())
    }

    /// Removes the actors that a builder added, and sends back those that it moved.
    fn undo_build(&self, before: &Before, game: &mut G) {
        let mut census = Census::take_all(&self.registry, game, &self.open);
        let (mut indices, mut found) = (Vec::from_iter(0..census.listed), HashSet::default());
        // Of two actors with one id, the one that is still at home is the original.
        indices.sort_by_cached_key(|index| {
            let former = before.get(&census.slots[*index].id);
            former.is_none_or(|(_, home)| home != census.home(*index as u32, &self.open))
        });
        for index in indices {
            let slot = census.slots[index];
            match before.get(&slot.id) {
                Some((class, home)) if *class == slot.class && found.insert(slot.id) => {
                    if home != census.home(index as u32, &self.open) {
                        self.registry.kinds[*class as usize].send_home(game, &census, &slot, home);
                    }
                }
                _ => census.slots[index].fate = Fate::Removed,
            }
        }
        remove_actors(&self.registry.kinds, game, &census, &[], When::Now);
    }

    /// Removes the map and the streamed levels, for a load from another map. Gives what it takes
    /// to return to them, unless they cannot be captured: that must not stop a load.
    pub(super) fn depart(&mut self, game: &mut G) -> Option<WayBack> {
        let (levels, condition) = (self.open[1..].to_vec(), self.condition);
        let closed = condition.check_whole().and_then(|()| {
            (levels.iter()).try_for_each(|it| self.close(&it.home, |_| false, game).map(drop))
        });
        let before = closed.and_then(|()| self.before_building(game)).ok();
        let mut census = Census::take_all(&self.registry, game, &self.open);
        for (index, slot) in (0..).zip(&mut census.slots) {
            let is_kept = match &before {
                Some(before) => before.contains_key(&slot.id),
                None => slot.level == 0 && !census.strays.contains_key(&index),
            };
            if !is_kept {
                slot.fate = Fate::Removed;
            }
        }
        remove_actors(&self.registry.kinds, game, &census, &[], When::Now);
        self.open.truncate(1);
        before.map(|before| WayBack {
            levels,
            condition,
            before,
        })
    }

    /// Returns to the levels that a failed load has left. The load's error is the cause, and
    /// `is_ready` tells of a second one.
    pub(super) fn go_back(&mut self, way: WayBack, game: &mut G) {
        self.open.truncate(1);
        self.undo_build(&way.before, game);
        self.condition = way.condition;
        // The game has not left these levels by its own choice, so no reset is due in them.
        let resets = std::mem::take(&mut self.state.resets);
        for level in way.levels {
            if level.home != Home::Map {
                // The world cannot build a streamed level, so its records alone bring it back.
                let unbuilt = Open {
                    built: level.built,
                    ..Open::unbuilt(&level.name, level.home)
                };
                _ = Restore::enter(self, unbuilt, game).and_then(|it| it.finish(self, game));
            } else if self.arrive(&level.name, game).is_err() && self.is_ready() {
                self.condition = Condition::Stranded;
            }
        }
        self.state.resets = resets;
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

    /// Stores a level, if it is loaded, and the strays whose homes are chosen.
    fn close(
        &mut self,
        home: &Home,
        is_chosen: impl Fn(&Home) -> bool,
        game: &mut G,
    ) -> Result<Report> {
        let index = self.open.iter().position(|open| open.home == *home);
        let strays = Census::take_all(&self.registry, game, &self.open).strays;
        let is_leaving = |it: &Home| *it != Home::Map && is_chosen(it);
        let has_strays = strays.values().any(is_leaving);
        if index.is_none() && (!has_strays || *home == Home::Map) {
            return Ok(Report::default());
        }
        let is_captured = |it: &Home| it == home || has_strays && *it == Home::Persistent;
        let (mut scope, mut report) = self.start_capture(game, is_captured)?;
        let mut ranks = self.ranks(&scope.census);
        ranks.iter_mut().for_each(|it| *it = it.settled());
        let mut captured = self.capture_levels(game, &mut scope, &ranks, is_captured)?;
        if has_strays {
            let mut persistent = captured.remove(0).1;
            for (name, strays) in self.take_strays(&scope.census, &mut persistent, is_leaving)? {
                let mut level = self.state.levels.copy_of(&name);
                level.give(strays, &self.state.limits)?;
                captured.push((name.to_string(), level));
            }
        }
        self.report_deaths(&scope, &mut report);
        for (name, level) in captured {
            self.state.levels.insert(&name, level);
        }
        let mut census = scope.census;
        for (at, slot) in (0..).zip(&mut census.slots) {
            let is_stray = has_strays && census.strays.get(&at).is_some_and(is_leaving);
            if is_stray || Some(slot.level as usize) == index {
                slot.fate = Fate::Removed;
            }
        }
        self.state.order.settle(&census, &ranks);
        self.state.resuming.clear();
        census.meet(&self.registry, game, self.stamp, |_, _| true);
        for (class, kind) in (0..).zip(&self.registry.kinds) {
            kind.note_away(game, &census, class, &self.away);
        }
        remove_actors(&self.registry.kinds, game, &census, &[], When::Now);
        self.open.retain(|open| open.home != *home);
        self.epoch += 1;
        Ok(report)
    }
}
