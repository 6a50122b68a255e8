//! All that can be known before the game changes.

use super::records::{Feed, Holders};
use super::{Budget, Goal, Restore, Restoring, Scene, Work};
use crate::condition::Condition;
use crate::contributor::Apply;
use crate::{HashSet, Ref, World};
use crate::{census::Census, census::Fate};
use crate::{format, format::Role};
use crate::{scope, scope::Mode, scope::RecordAt, scope::Scope};
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use savegame_core::{Error, Result};
use std::sync::Arc;

impl<G> Work<G> {
    pub(super) fn new(census: Census, kinds: usize) -> Self {
        Self {
            census,
            scope: Scope::default(),
            batches: Vec::new(),
            holders: (0..kinds).map(|_| Holders::default()).collect(),
            dormant: HashSet::default(),
            staged: Vec::new(),
            unlinked: Vec::new(),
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
    pub(super) fn start(&mut self, world: &World<G>, game: &mut G) -> Result<()> {
        let registry = &world.registry;
        let mut census = Census::default();
        if !self.is_dry_run() {
            census = Census::take(registry, game, &self.open)?;
            self.open_cases(&mut census, world)?;
        } else if world.condition != Condition::HalfBuilt {
            // Refuse duplicate ids before the map is discarded. A half-built map is exempt: its
            // duplicates were never resolved, and are removed with it.
            world.census(game)?;
        }
        self.work = Work::new(census, registry.kinds.len());
        let mut known = Vec::new();
        for (level, (scene, open)) in self.scenes.iter().zip(&mut self.open).enumerate() {
            let batches = match scene {
                Scene::Saved(saved) => {
                    self.work.census.expect(&saved.roster.actors);
                    open.components.clone_from(&saved.roster.components);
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
            let (census, live) = (&self.work.census, &mut self.work.holders[kind].live);
            if batch.role == Role::Component && live.is_empty() {
                let mut guess = 0;
                registry.kinds[kind]
                    .holders(game, &mut |id| live.extend(census.find(id, &mut guess)));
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

    /// Tells whether all is checked.
    pub(super) fn check(
        &mut self,
        world: &World<G>,
        game: &mut G,
        budget: &mut Budget,
    ) -> Result<bool> {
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
            self.close_cases();
            self.find_unlinked();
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
    fn find_unlinked(&mut self) {
        let Work {
            census,
            scope,
            dormant,
            ..
        } = &mut self.work;
        let has_removals = census.slots.iter().any(|slot| slot.fate == Fate::Removed);
        // If no actor is removed, each id in `by_id` is live. Not reading its slot saves a cache miss.
        let is_live = |id| match has_removals {
            true => census.survivor(id).is_some(),
            false => census.by_id.contains_key(&id),
        };
        let mut suspects = std::mem::take(&mut scope.references);
        suspects.retain(|(_, it)| !it.id().is_some_and(is_live) && !dormant.contains(&it.0));
        scope.dangling = suspects.iter().map(|(_, reference)| *reference).collect();
        for level in self.state.levels.values() {
            if !scope.dangling.is_empty() {
                (level.roster.actors.iter()).for_each(|id| _ = scope.dangling.remove(&Ref(*id)));
            }
        }
        let dead = suspects
            .iter()
            .filter(|(_, it)| scope.dangling.contains(it));
        let mut places = std::mem::take(&mut scope.records_with_keys);
        places.extend(dead.map(|(place, _)| *place));
        places.sort_unstable_by_key(|place| std::cmp::Reverse((place.batch, place.record)));
        places.dedup();
        self.work.unlinked = places;
    }
}
