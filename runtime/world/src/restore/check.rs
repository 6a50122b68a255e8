//! All that can be known before the game changes.

use super::fill::Filling;
use super::holders::Holders;
use super::records::Feed;
use super::{Budget, Goal, Restore, Restoring, Scene, Work};
use crate::condition::Condition;
use crate::contributor::Apply;
use crate::{ActorId, HashSet, Home, Ref, World};
use crate::{census::Census, census::Fate};
use crate::{format, format::PERSISTENT, format::Role, open::Open};
use crate::{scope, scope::Mode, scope::RecordAt, scope::Scope};
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use savegame_core::{Error, LoadOptions, Result};
use std::cell::LazyCell;
use std::sync::Arc;

impl<G> Work<G> {
    pub(super) fn new(census: Census, world: &World<G>) -> Self {
        let kinds = world.registry.kinds.len();
        Self {
            census,
            scope: Scope::of(Census::default(), &world.away),
            ranks: Vec::new(),
            moves: Vec::new(),
            batches: Vec::new(),
            holders: (0..kinds).map(|_| Holders::default()).collect(),
            dormant: HashSet::default(),
            staged: Vec::new(),
            unlinked: Vec::new(),
            unsurveyed: Vec::new(),
            filling: Filling::Values,
            restored: Vec::new(),
            cursor: 0,
            calls: None,
        }
    }
}

impl<G: 'static> Restore<G> {
    pub(super) fn is_dry_run(&self) -> bool {
        matches!(self.goal, Goal::Load { build: Some(_) })
    }

    /// Takes the census, and lines up the batches.
    pub(super) fn start(&mut self, world: &mut World<G>, game: &mut G) -> Result<()> {
        self.work = Work::new(Census::default(), world);
        if !self.is_dry_run() {
            self.work.census = Census::take(&world.registry, game, &self.open, world.stamp)?;
            self.open_cases(world, game)?;
            self.follow_patch(world)?;
        } else if world.condition != Condition::HalfBuilt {
            // Refuse duplicate ids before the map is discarded. A half-built map is exempt: its
            // duplicates were never resolved, and are removed with it.
            world.census(game)?;
        }
        self.set_scenes(world)?;
        let registry = &world.registry;
        let mut known = Vec::new();
        for (level, (scene, open)) in self.scenes.iter().zip(&mut self.open).enumerate() {
            let batches = match scene {
                Scene::Saved(saved) => {
                    self.work.census.expect(&saved.actors);
                    open.components.clone_from(&saved.components);
                    &saved.batches[..]
                }
                Scene::Unvisited => {
                    open.components.clear();
                    &[]
                }
                Scene::Untouched => continue,
            };
            open.held.clear();
            for batch in batches {
                match registry.types.kind_of(batch)? {
                    Some(kind) => known.push((batch, kind, level)),
                    None => open.held.push(batch.clone()),
                }
            }
        }
        // By name, so that the order of registration makes no difference.
        known.sort_by_key(|(batch, _, level)| (batch.role, &batch.name, *level));
        for (index, (batch, kind, level)) in (0..).zip(known) {
            let (open, limits) = (&self.open[level], self.state.limits);
            let section = format::batch_section(&open.name, &batch.name);
            let feed = Feed {
                payload: (batch.section.plain(&limits)).map_err(|it| it.in_section(&section))?,
                info: Arc::clone(&registry.types.kinds[kind]),
                limits,
                batch: index,
                kind: kind as u32,
                level: level as u32,
                home: open.home.clone(),
            };
            if batch.role == Role::Component && self.work.unsurveyed.last() != Some(&kind) {
                self.work.unsurveyed.push(kind);
            }
            self.work.batches.push(Restoring {
                pending: Arc::clone(&registry.kinds[kind]).pending(feed),
                batch: batch.clone(),
                kind,
                level,
            });
        }
        Ok(())
    }

    /// Finds what is stored for each level that is being restored.
    fn set_scenes(&mut self, world: &mut World<G>) -> Result<()> {
        let (types, limits) = (&world.registry.types, self.state.limits);
        if self.is_load() && !self.is_dry_run() {
            self.wake_strays()?;
        }
        let levels = match self.goal {
            Goal::Load { .. } => &mut self.state.levels,
            _ => &mut world.state.levels,
        };
        for (scene, Open { name, .. }) in self.scenes.iter_mut().zip(&self.open) {
            let Some(saved) = levels
                .get(name)
                .filter(|_| !matches!(scene, Scene::Untouched))
            else {
                continue;
            };
            // Only a type that was registered after the load can be behind.
            if !saved.batches.iter().all(|it| types.is_settled(it)) {
                self.report.append(levels.edit(name, |level| {
                    let batches = [(&**name, &mut level.batches)];
                    let report = types.migrate_batches(batches, &LoadOptions::new(), &limits)?;
                    types.rename(name, level, &limits).map(|()| report)
                })?);
            }
            *scene = (levels.get(name).cloned()).map_or(Scene::Unvisited, Scene::Saved);
        }
        Ok(())
    }

    /// The save's strays were live, so they are restored with the persistent actors.
    fn wake_strays(&mut self) -> Result<()> {
        let (levels, limits) = (&mut self.state.levels, &self.state.limits);
        let homes = levels.iter().filter(|(_, it)| !it.strays.is_empty());
        let homes: Vec<Arc<str>> = homes.map(|(name, _)| name.into()).collect();
        for name in homes.iter().filter(|name| ***name != *PERSISTENT) {
            levels.edit_both([name, PERSISTENT], |level, persistent| {
                let ids = std::mem::take(&mut level.strays).into_iter().collect();
                let strays = level.take(&ids, limits)?;
                let ids = strays
                    .actors
                    .iter()
                    .filter_map(|id| ActorId::from_bits(*id));
                let home = Home::Streamed(Arc::clone(name));
                self.work.moves.extend(ids.map(|id| (id, home.clone())));
                persistent.give(strays, limits)
            })?;
        }
        Ok(())
    }

    /// Tells whether all is checked.
    pub(super) fn check(
        &mut self,
        world: &World<G>,
        game: &mut G,
        budget: &mut Budget,
    ) -> Result<bool> {
        while let Some(kind) = self.work.unsurveyed.pop() {
            let (live, mut count) = (&mut self.work.holders[kind].live, 0);
            world.registry.kinds[kind].holders(game, &self.work.census, &mut |slot| {
                live.insert(slot);
                count += 1;
            });
            budget.pay_for_glances(count);
            if budget.is_spent() {
                return Ok(false);
            }
        }
        while let Some(restoring) = self.work.batches.get_mut(self.work.cursor) {
            let (census, holders) = (
                &mut self.work.census,
                &mut self.work.holders[restoring.kind],
            );
            let check = || restoring.pending.check(census, holders, budget);
            let checked = self.work.scope.lend(Mode::Checking, check);
            if !checked.map_err(|error| self.in_batch(error, self.work.cursor))? {
                return Ok(false);
            }
            self.work.cursor += 1;
        }
        for index in 0..self.contributors.len() {
            let staged = self.stage_contributor(index, Mode::Checking, game)?;
            self.work.staged.push(staged);
        }
        self.work.census.stop_expecting();
        self.find_dormant()?;
        if !self.is_dry_run() {
            self.report_missing(world);
            self.close_cases(world);
            self.find_unlinked(world);
        }
        Ok(true)
    }

    pub(super) fn stage_contributor(
        &mut self,
        index: usize,
        mode: Mode,
        game: &mut G,
    ) -> Result<Apply<G>> {
        let (contributor, state) = (&self.contributors[index], &self.state);
        let batch = (self.work.batches.len() + index) as u32;
        let staged = self.work.scope.lend(mode, || {
            scope::start_record(RecordAt { batch, record: 0 });
            match state.data.get(contributor.id()) {
                Some(saved) => contributor.stage(game, saved.as_ref(), &state.limits),
                None => contributor.stage_missing(),
            }
        });
        staged.map_err(|error| error.in_section(&format::data_section(contributor.id())))
    }

    pub(super) fn in_batch(&self, error: Error, index: usize) -> Error {
        let Restoring { batch, level, .. } = &self.work.batches[index];
        error.in_section(&format::batch_section(&self.open[*level].name, &batch.name))
    }

    /// Finds the actors of absent classes, and holds their components for them too.
    fn find_dormant(&mut self) -> Result<()> {
        let (dormant, limits) = (&mut self.work.dormant, &self.state.limits);
        for open in &self.open {
            for batch in &open.held {
                let is_class = batch.role == Role::Class;
                let walked = batch
                    .section
                    .each_record(limits, |id, _| dormant.extend(is_class.then_some(id)));
                walked
                    .map_err(|it| it.in_section(&format::batch_section(&open.name, &batch.name)))?;
            }
        }
        for restoring in self
            .work
            .batches
            .iter()
            .filter(|it| it.pending.has_strays())
        {
            let strays = restoring.batch.retain(limits, |id| dormant.contains(&id))?;
            self.open[restoring.level].held.extend(strays);
        }
        Ok(())
    }

    /// Reports the loaded levels and the contributors that the save lacks, and so leaves unchanged.
    fn report_missing(&mut self, world: &World<G>) {
        if !matches!(self.goal, Goal::Load { .. }) {
            return;
        }
        let levels = self.open.iter().zip(&self.scenes);
        let unvisited = levels.filter(|(_, scene)| matches!(scene, Scene::Unvisited));
        let ids = world.registry.contributors.iter().map(|it| it.id());
        let new = ids.filter(|id| !self.state.data.contains_key(*id));
        let names = unvisited.map(|(open, _)| open.name.as_str()).chain(new);
        (self.report).extend(names.map(entries::not_in_save));
    }

    /// Finds the records with keys, or with references that lead nowhere.
    fn find_unlinked(&mut self, world: &World<G>) {
        let mut suspects = std::mem::take(&mut self.work.scope.references);
        let (census, levels) = (&self.work.census, self.levels(world));
        let has_removals = census.slots.iter().any(|slot| slot.fate == Fate::Removed);
        // If no actor is removed, each id in `by_id` is live. Not reading its slot saves a cache miss.
        let is_live = |id| match has_removals {
            true => census.survivor(id).is_some(),
            false => census.by_id.contains_key(&id),
        };
        let state = if self.is_load() {
            &self.state
        } else {
            &world.state
        };
        let aside = state.aside.iter().flat_map(|it| &it.records.actors);
        let aside = LazyCell::new(|| HashSet::from_iter(aside));
        let is_away = |id: ActorId| {
            let is_stored = |name: &Arc<str>| self.open.iter().all(|open| open.name != **name);
            let may_return = match id.is_placed() {
                // A level that was never built, or was reset, may yet bring it.
                true => !world.removed.contains(&id) && !self.has_origin(id, world),
                false => aside.contains(&id.to_bits()),
            };
            may_return
                || self.work.dormant.contains(&id.to_bits())
                || levels.home_of(id).is_some_and(is_stored)
        };
        suspects.retain(|(_, it)| !it.id().is_some_and(|id| is_live(id) || is_away(id)));
        drop(aside);
        let scope = &mut self.work.scope;
        scope.dangling = HashSet::<Ref>::from_iter(suspects.iter().map(|(_, it)| *it));
        let mut places = std::mem::take(&mut scope.records_with_keys);
        places.extend(suspects.iter().map(|(place, _)| *place));
        places.sort_unstable_by_key(|place| std::cmp::Reverse((place.batch, place.record)));
        places.dedup();
        self.work.unlinked = places;
    }
}
