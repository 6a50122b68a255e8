//! The phases, and those of them that change the game, but for filling.

use super::{Budget, Goal, Restore, RestorePhase, Work};
use crate::World;
use crate::condition::Condition;
use crate::kind::{When, remove_actors};
use crate::scope::Mode;
use crate::{census::Fate, census::UNSPAWNED};
use savegame_core::Result;
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use std::sync::Arc;

impl<G: 'static> Restore<G> {
    pub(super) fn advance(
        &mut self,
        world: &mut World<G>,
        game: &mut G,
        budget: &mut Budget,
    ) -> Result<()> {
        loop {
            let (is_done, next) = match self.phase {
                RestorePhase::Checking => {
                    (self.check(world, game, budget)?, RestorePhase::Spawning)
                }
                RestorePhase::Spawning if self.is_dry_run() => return self.travel(world, game),
                RestorePhase::Spawning => (self.spawn(world, game, budget)?, RestorePhase::Linking),
                RestorePhase::Linking => (self.link(game, budget)?, RestorePhase::Filling),
                RestorePhase::Filling => (self.fill(world, game, budget)?, RestorePhase::Hooks),
                RestorePhase::Hooks => (self.run_hooks(world, game, budget), RestorePhase::Ready),
                RestorePhase::Ready => return Ok(()),
            };
            if is_done {
                (self.phase, self.work.cursor) = (next, 0);
            }
            if !is_done || next == RestorePhase::Spawning {
                return Ok(());
            }
        }
    }

    /// The save has passed its dry run, so the game can leave its map for the save's.
    fn travel(&mut self, world: &mut World<G>, game: &mut G) -> Result<()> {
        self.way_back = world.depart(game);
        self.tear(world);
        // Without a way back, no failure from here on can leave the world ready.
        self.fallback = Condition::HalfBuilt;
        self.open[0].clone_from(&world.open[0]);
        if let Goal::Load { build: Some(map) } =
            std::mem::replace(&mut self.goal, Goal::Load { build: None })
        {
            world.build_map(&map, game)?;
        }
        self.phase = RestorePhase::Checking;
        self.start(world, game)
    }

    /// Marks the world as half restored, which stops every other restore and every capture.
    fn tear(&mut self, world: &mut World<G>) {
        if world.condition != Condition::HalfBuilt {
            world.condition = Condition::Torn;
        }
        world.epoch += 1;
        self.epoch = Some(world.epoch);
    }

    fn spawn(&mut self, world: &mut World<G>, game: &mut G, budget: &mut Budget) -> Result<bool> {
        self.tear(world);
        while let Some(restoring) = self.work.batches.get_mut(self.work.cursor) {
            let spawned = restoring.pending.spawn(game, &mut self.work.census, budget);
            if !spawned.map_err(|error| self.in_batch(error, self.work.cursor))? {
                return Ok(false);
            }
            self.work.cursor += 1;
        }
        Ok(true)
    }

    fn link(&mut self, game: &mut G, budget: &mut Budget) -> Result<bool> {
        std::mem::swap(&mut self.work.census, &mut self.work.scope.census);
        let linked = self.link_some(game, budget);
        std::mem::swap(&mut self.work.census, &mut self.work.scope.census);
        linked?;
        if !self.work.unlinked.is_empty() {
            return Ok(false);
        }
        while let Some(restoring) = self.work.batches.get(self.work.cursor) {
            if budget.is_spent() {
                return Ok(false);
            }
            let verified = restoring.pending.verify(game, &self.work.census);
            verified.map_err(|error| self.in_batch(error, self.work.cursor))?;
            budget.pay_for_glances(restoring.pending.slots().len());
            self.work.cursor += 1;
        }
        self.report_deaths();
        Ok(true)
    }

    fn link_some(&mut self, game: &mut G, budget: &mut Budget) -> Result<()> {
        let Work {
            batches,
            scope,
            unlinked,
            ..
        } = &mut self.work;
        let first_contributor = batches.len();
        let places = unlinked.split_off(unlinked.len() - budget.take(unlinked.len()));
        let linked = scope.lend(Mode::Linking, || {
            places
                .iter()
                .rev()
                .try_for_each(|place| match batches.get_mut(place.batch as usize) {
                    Some(it) => it
                        .pending
                        .link(place.record)
                        .map_err(|error| (error, place.batch)),
                    None => Ok(()),
                })
        });
        linked.map_err(|(error, batch)| self.in_batch(error, batch as usize))?;
        for place in places.iter().rev() {
            if let Some(index) = (place.batch as usize).checked_sub(first_contributor) {
                self.work.staged[index] = self.stage_contributor(index, Mode::Linking, game)?;
            }
        }
        Ok(())
    }

    fn report_deaths(&mut self) {
        let batches = &self.work.batches;
        let deaths = self.work.scope.deaths.iter().map(|(place, target)| {
            let (batch, record) = (place.batch as usize, place.record as usize);
            let (holder, actor) = match batches.get(batch) {
                Some(it) => (
                    it.batch.name.as_str(),
                    Some(self.work.census.slots[it.pending.slots()[record] as usize].id),
                ),
                None => (self.contributors[batch - batches.len()].id(), None),
            };
            entries::dead_reference(holder, actor, target.id())
        });
        self.report.extend(deaths);
    }

    fn run_hooks(&mut self, world: &mut World<G>, game: &mut G, budget: &mut Budget) -> bool {
        let Work {
            census,
            calls,
            cursor,
            ..
        } = &mut self.work;
        while let Some(hook) = world.registry.after_restore.get(*cursor) {
            let call = calls.get_or_insert_with(|| {
                let mut guess = 0;
                hook(game, &mut |id| {
                    let slot = census.find(id, &mut guess);
                    slot.is_some_and(|it| census.slots[it as usize].fate == Fate::Restored)
                })
            });
            loop {
                if budget.take(1) == 0 {
                    return false;
                }
                if !call(game) {
                    break;
                }
            }
            (*calls, *cursor) = (None, *cursor + 1);
        }
        self.commit(world);
        true
    }

    fn commit(&mut self, world: &mut World<G>) {
        let mut open = std::mem::take(&mut self.open);
        match self.goal {
            Goal::Load { .. } => {
                (world.state, world.open) = (std::mem::take(&mut self.state), open)
            }
            Goal::Enter => {
                let entered = open.split_off(world.open.len());
                for (level, learned) in world.open.iter_mut().zip(open) {
                    // The persistent level learns its placed actors when the first level is entered.
                    if std::mem::take(&mut level.is_fresh) {
                        level.placed.extend(learned.placed);
                        Arc::make_mut(&mut level.built).extend(learned.built.iter());
                    }
                    for id in entered.iter().flat_map(|it| it.built.keys()) {
                        level.placed.remove(id);
                    }
                }
                world.open.extend(entered);
                (world.state.order).extend(std::mem::take(&mut self.state.order));
            }
            Goal::Deliver => {}
        }
        for open in &world.open {
            world.state.levels.remove(&open.name);
            world.state.resuming.remove(&open.name);
        }
        for contributor in &self.contributors {
            world.state.data.remove(contributor.id());
        }
        world.condition = match (&self.goal, world.map()) {
            // A streamed level or a contributor gives a stranded game no map.
            (Goal::Enter | Goal::Deliver, None) => self.fallback,
            _ => Condition::Ready,
        };
        world.epoch += 1;
    }

    /// Ends a restore that has failed. Until filling begins, its spawns are all that it changed.
    pub(super) fn take_back(&mut self, world: &mut World<G>, game: &mut G) {
        self.epoch = None;
        if self.phase > RestorePhase::Linking {
            return;
        }
        if self.phase != RestorePhase::Checking {
            let census = &mut self.work.census;
            for (index, slot) in census.slots.iter_mut().enumerate() {
                let is_spawn = index >= census.listed && slot.key != UNSPAWNED;
                slot.fate = if is_spawn {
                    Fate::Removed
                } else {
                    Fate::Untouched
                };
            }
            remove_actors(&world.registry.kinds, game, census, &[], When::Now);
            world.condition = self.fallback;
        }
        if let Some(way_back) = self.way_back.take() {
            world.go_back(way_back, game);
        }
    }
}
