//! What is to be restored: a whole save, a level, or a late contributor's data.

use super::{Goal, Restore, RestorePhase, Scene, Work};
use crate::census::Census;
use crate::condition::Condition;
use crate::contributor::Contribute;
use crate::open::Open;
use crate::state::State;
use crate::{ActorId, Home, OtherMap, World};
use crate::{format, format::Index};
use savegame_core::seam::Contents;
use savegame_core::seam::MigrationPlan;
use savegame_core::seam::Usage;
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use savegame_core::{Document, Error, ErrorKind, LoadOptions, Report, Result};
use std::sync::Arc;

impl<G: 'static> World<G> {
    /// Makes the game what it was when `document` was captured.
    ///
    /// It checks and decodes everything, spawns the missing actors, links and fills them all,
    /// removes those that were destroyed before the save or spawned after it, restores the
    /// contributors, and runs the hooks. A placed actor that the save does not know is left alone.
    ///
    /// # Errors
    ///
    /// If a record does not load, two actors have one id, a contributor refuses, or the save is
    /// from [another map](OtherMap): nothing has changed then. If a factory fails, the spawns are
    /// taken back. If it or the builder fails after the game has left its map, the game returns to
    /// that map as from a [`travel`](Self::travel).
    pub fn restore(&mut self, document: &Document, game: &mut G) -> Result<Report> {
        self.restore_with(document, game, &LoadOptions::new())
    }

    /// [`restore`](Self::restore) with options.
    ///
    /// # Errors
    ///
    /// As [`restore`](Self::restore).
    pub fn restore_with(
        &mut self,
        document: &Document,
        game: &mut G,
        options: &LoadOptions<'_>,
    ) -> Result<Report> {
        self.begin_restore(document, game, options)?
            .finish(self, game)
    }

    /// [`restore_with`](Self::restore_with), to be spread over frames. This call migrates, unless
    /// the [`upgrader`](Self::upgrader) has.
    ///
    /// # Errors
    ///
    /// As [`restore`](Self::restore).
    pub fn begin_restore(
        &mut self,
        document: &Document,
        game: &mut G,
        options: &LoadOptions<'_>,
    ) -> Result<Restore<G>> {
        let begun = self.begin_load(document, game, options);
        begun.inspect_err(|_| note_failure(document))
    }

    fn begin_load(
        &mut self,
        document: &Document,
        game: &mut G,
        options: &LoadOptions<'_>,
    ) -> Result<Restore<G>> {
        let needs = self.needs_of(&Index::read(document)?);
        let (mut state, mut report) = self.registry.types.read(document, options)?;
        state.line = document.line_from_here();
        for (old, new) in &self.renames {
            state.rename(old, new);
        }
        state.resuming = needs.streamed.into_iter().collect();
        report.append(self.registry.types.retry(&mut state, options)?);
        report.append(state.remove_declared(&self.removed)?);
        self.report_held(&state, &mut report);
        let (open, build) = self.levels_for(needs.map, game)?;
        let scenes = open.iter().map(|_| Scene::Unvisited).collect();
        if let Some(header) = document.header() {
            ActorId::steer_clear_of(header.id());
        }
        let mut restore = Restore::new(self, Goal::Load { build }, state, open, scenes, report);
        restore.file = document.reading().map(|(file, _)| Arc::clone(file));
        restore.contributors = self.registry.contributors.clone();
        restore.start(self, game)?;
        Ok(restore)
    }

    /// The levels that are loaded after the restore, and the map to build for it.
    fn levels_for(&self, map: Option<String>, game: &mut G) -> Result<(Vec<Open>, Option<String>)> {
        let mut open = self.open.clone();
        if let Some(half_built) = self
            .map()
            .filter(|_| self.condition == Condition::HalfBuilt)
        {
            let map = map.unwrap_or_else(|| half_built.to_owned());
            open.truncate(1);
            open.push(Open::fresh(&map, Home::Map));
            return Ok((open, Some(map)));
        }
        let Some(map) = map.filter(|map| Some(map.as_str()) != self.map()) else {
            return Ok((open, None));
        };
        check_not_loaded(&self.open, &map)?;
        let can_travel = self.other_map == OtherMap::Travel && self.builder.is_some();
        let arrival = Open::fresh(&map, Home::Map);
        match self.map() {
            None => {
                open.push(Open::unbuilt(&map, Home::Map));
                // Actors in a map that was never entered are those of the one that the save needs.
                let census = Census::take(&self.registry, game, &open, self.stamp)?;
                let is_built = (census.slots.iter()).any(|it| it.level as usize == open.len() - 1);
                if is_built || !can_travel {
                    open.last_mut()
                        .into_iter()
                        .for_each(|it| it.is_built = is_built);
                    return Ok((open, None));
                }
                Ok((vec![open.remove(0), arrival], Some(map)))
            }
            Some(_) if can_travel => Ok((vec![open.remove(0), arrival], Some(map))),
            Some(_) if self.other_map == OtherMap::Stay => Ok((open, None)),
            Some(here) => {
                let message =
                    format!("the save is in the map {map:?}, and the game is in {here:?}");
                let hint = "leave it and build that map first";
                Err(Error::new(ErrorKind::WrongLevel, message).with_hint(hint))
            }
        }
    }

    fn report_held(&self, state: &State, report: &mut Report) {
        let aside = state.aside.iter().map(|it| &it.records);
        let levels = state.levels.iter().map(|(_, level)| level).chain(aside);
        let batches = levels.flat_map(|level| &level.batches);
        let absent = batches
            .filter(|batch| self.is_absent(batch))
            .map(|batch| &batch.name);
        let data = (state.data.keys()).filter(|id| !self.registry.has_contributor(id));
        let names: std::collections::BTreeSet<_> = absent.chain(data).cloned().collect();
        report.extend(names.into_iter().map(entries::carried));
    }
}

impl<G: 'static> Restore<G> {
    pub(crate) fn enter(world: &mut World<G>, level: Open, game: &mut G) -> Result<Self> {
        world.condition.check_whole()?;
        check_not_loaded(&world.open, &level.name)?;
        if let Some(map) = world.map().filter(|_| level.home == Home::Map) {
            let message = format!("the game is still in the map {map:?}");
            return Err(Error::new(ErrorKind::WrongLevel, message).with_hint("leave it first"));
        }
        world.apply_resets()?;
        let mut report = world.state.drop_if_damaged(&level.name)?;
        report.append(world.cross_carried(&world.registry.types.clone(), &LoadOptions::new())?);
        // A world that enters a level without a restore is a new game.
        world.state.line.get_or_insert_default();
        let state = State {
            limits: world.state.limits,
            ..State::default()
        };
        let (mut open, mut scenes) = untouched(world);
        open.push(level);
        scenes.push(Scene::Unvisited);
        let mut restore = Self::new(world, Goal::Enter, state, open, scenes, report);
        restore.start(world, game)?;
        Ok(restore)
    }

    pub(crate) fn deliver(
        world: &mut World<G>,
        contributor: &Arc<dyn Contribute<G>>,
        game: &mut G,
        options: &LoadOptions<'_>,
    ) -> Result<Self> {
        world.condition.check_whole()?;
        let mut state = State {
            data: world.state.data.clone(),
            limits: world.state.limits,
            ..State::default()
        };
        let mut plan = MigrationPlan::default();
        let (id, policy) = (contributor.id(), options.policy(&state.limits));
        if let (Some(Some(data)), Some((target, load))) =
            (state.data.get_mut(id), contributor.data_type()?)
        {
            plan.add(&format::data_section(id), data, target, Contents::One, load)?;
        }
        let (report, _) = plan.apply(&policy)?;
        let (open, scenes) = untouched(world);
        let mut restore = Self::new(world, Goal::Deliver, state, open, scenes, report);
        restore.contributors.push(Arc::clone(contributor));
        restore.start(world, game)?;
        Ok(restore)
    }

    fn new(
        world: &World<G>,
        goal: Goal,
        state: State,
        open: Vec<Open>,
        scenes: Vec<Scene>,
        report: Report,
    ) -> Self {
        Self {
            goal,
            phase: RestorePhase::Checking,
            epoch: Some(world.epoch),
            fallback: world.condition,
            way_back: None,
            state,
            open,
            scenes,
            contributors: Vec::new(),
            report,
            file: None,
            work: Work::new(Census::default(), world),
        }
    }
}

/// Tells the document's file that its world did not load.
pub(crate) fn note_failure(document: &Document) {
    if let Some((file, _)) = document.reading() {
        file.note_each(format::is_world_section, Usage::Failed);
    }
}

fn untouched<G>(world: &World<G>) -> (Vec<Open>, Vec<Scene>) {
    let scenes = world.open.iter().map(|_| Scene::Untouched);
    (world.open.clone(), scenes.collect())
}

fn check_not_loaded(open: &[Open], name: &str) -> Result<()> {
    let message = format!("a level {name:?} is loaded already");
    match open.iter().any(|open| open.name == name) {
        true => {
            Err(Error::new(ErrorKind::WrongLevel, message)
                .with_hint("leave it first, or rename one"))
        }
        false => Ok(()),
    }
}
