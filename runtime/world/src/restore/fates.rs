//! What becomes of the live actors that no record is for.

use super::{Goal, Restore, Scene};
use crate::census::{Fate, Slot};
use crate::level::Placement;
use crate::mark::Past;
use crate::order::Rank;
use crate::{ActorId, HashSet, Home, World};
use savegame_core::Result;
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use std::cell::LazyCell;
use std::sync::Arc;

impl<G: 'static> Restore<G> {
    /// Learns what the fresh levels were built with, and marks the actors that the save decides on.
    pub(super) fn open_cases(&mut self, world: &World<G>, game: &mut G) -> Result<()> {
        let is_built = self.find_built(world, game);
        let is_load = self.is_load();
        for (slot, is_built) in self.work.census.slots.iter_mut().zip(&is_built) {
            let level = slot.level as usize;
            if is_load || *is_built && !matches!(self.scenes[level], Scene::Untouched) {
                slot.fate = Fate::Unclaimed;
            }
            if *is_built && slot.id.is_placed() {
                Arc::make_mut(&mut self.open[level].built).insert(slot.id, Some(slot.class));
            }
        }
        self.settle_twins(&is_built, world)?;
        let census = &self.work.census;
        if is_load {
            // The census has the strays as persistent, so no record would bring one there.
            let strays = census.strays.keys().map(|it| census.slots[*it as usize].id);
            self.work.moves = strays.map(|id| (id, Home::Persistent)).collect();
        } else if let (Goal::Enter, Some(entered)) = (&self.goal, self.open.last()) {
            let pick: fn(&Rank) -> u64 = match world.state.resuming.contains(&entered.name) {
                true => |it| it.shown,
                false => |it| it.held,
            };
            let is_older = |slot: &Slot| slot.fate == Fate::Untouched;
            self.work.ranks =
                (world.state.order).share_out(&world.registry, census, is_older, pick);
        }
        Ok(())
    }

    /// For each slot, whether its level was just built with it. Any other actor has walked in.
    fn find_built(&self, world: &World<G>, game: &mut G) -> Vec<bool> {
        let (census, levels) = (&self.work.census, &world.state.levels);
        let entered = self.open.last().and_then(|open| levels.get(&open.name));
        let stored = LazyCell::new(|| HashSet::from_iter(entered.iter().flat_map(|it| &it.actors)));
        let is_built = |(index, slot): (u32, &Slot)| {
            let open = &self.open[slot.level as usize];
            if !open.is_fresh || census.strays.contains_key(&index) {
                return false;
            }
            let mark = world.registry.kinds[slot.class as usize].mark(game, census, slot);
            let has_walked = match mark.map(|it| it.past(&open.home, world.stamp)) {
                None | Some(Past::Made) => false,
                // Builders also set `home` afterwards, so a placed actor needs a level to be from.
                Some(Past::Moved) if slot.id.is_placed() => {
                    (world.open.iter()).any(|it| it.placed.contains_key(&slot.id))
                }
                Some(Past::Moved | Past::Met) => true,
            };
            // An actor that the level has a record of is a copy, whatever its mark says.
            !has_walked || !self.is_load() && stored.contains(&slot.id.to_bits())
        };
        (0..).zip(&census.slots).map(is_built).collect()
    }

    /// A level that is built again has its own copy of an actor that is live already.
    fn settle_twins(&mut self, is_built: &[bool], world: &World<G>) -> Result<()> {
        let is_load = self.is_load();
        let census = &mut self.work.census;
        for (first, second) in std::mem::take(&mut census.twins) {
            let (copy, original) = match is_built[first as usize] {
                true => (first, second),
                false => (second, first),
            };
            let Slot {
                id, level, fate, ..
            } = census.slots[copy as usize];
            let builders = self.open.iter().filter(|it| it.built.contains_key(&id));
            if !is_built[copy as usize]
                || is_built[original as usize]
                || fate != Fate::Unclaimed
                || builders.count() != 1
                || !self.open[level as usize].built.contains_key(&id)
            {
                return Err(census.twins_error(&world.registry, (first, second)));
            }
            // A load keeps nothing of the run that it replaces.
            let (kept, removed) = if is_load {
                (copy, original)
            } else {
                (original, copy)
            };
            census.slots[removed as usize].fate = Fate::Removed;
            census.by_id.insert(id, kept);
        }
        Ok(())
    }

    /// Makes the stored levels, and those that stay loaded, agree with what the game has built.
    pub(super) fn follow_patch(&mut self, world: &mut World<G>) -> Result<()> {
        let types = &world.registry.types;
        match (&self.goal, self.open.split_last_mut()) {
            (Goal::Load { .. }, _) => (self.open.iter())
                .try_for_each(|open| self.state.follow_patch(open, types, &mut self.report)),
            (Goal::Enter, Some((entered, others))) => {
                let census = &self.work.census;
                for id in entered.built.keys() {
                    let mut others = others.iter_mut().enumerate();
                    let Some((index, origin, placement)) = others.find_map(|(index, open)| {
                        let placement = open.placed.remove(id)?;
                        Some((index, open, placement))
                    }) else {
                        continue;
                    };
                    self.report.push(match origin.built.contains_key(id) {
                        true => entries::shared_id(*id, entered.name.clone()),
                        false => entries::actor_moved(*id, &origin.name, &entered.name),
                    });
                    let is_at_home = census.by_id.get(id).is_some_and(|it| {
                        let level = census.slots[*it as usize].level as usize;
                        level == index && !census.strays.contains_key(it)
                    });
                    (self.work.moves).extend(is_at_home.then(|| (*id, entered.home.clone())));
                    entered.placed.insert(*id, placement);
                }
                world.state.follow_patch(entered, types, &mut self.report)
            }
            _ => Ok(()),
        }
    }

    /// Whether any level, loaded or not, is known to have been built with the actor.
    pub(super) fn has_origin(&self, id: ActorId, world: &World<G>) -> bool {
        self.open.iter().any(|open| open.placed.contains_key(&id))
            || self.levels(world).origin_of(id).is_some()
    }

    /// Decides on every actor that is still unclaimed, and on what each level was built with.
    pub(super) fn close_cases(&mut self, world: &World<G>) {
        if self.is_load() {
            // The save decides which placed actors count as destroyed, so forget those of this run.
            self.open.iter_mut().for_each(|open| open.placed.clear());
            // A stray that the save has in a loaded level goes there with its record.
            let census = &self.work.census;
            (self.work.moves)
                .retain(|(id, _)| census.survivor(*id).is_some_and(|it| it.level == 0));
        }
        for index in 0..self.work.census.slots.len() {
            let slot = self.work.census.slots[index];
            if slot.fate != Fate::Unclaimed {
                continue;
            }
            let stays = self.stays(&slot, world);
            self.work.census.slots[index].fate = if stays {
                Fate::Untouched
            } else {
                Fate::Removed
            };
            if stays && self.is_load() {
                self.keep_at_home(index as u32);
            }
        }
        for level in 0..self.open.len() {
            self.report_left_out(level, world);
            self.learn_placements(level, world);
        }
    }

    /// An actor without a record stays only if it is new to the save.
    fn stays(&self, slot: &Slot, world: &World<G>) -> bool {
        let (id, levels) = (slot.id, self.levels(world));
        if !id.is_placed() {
            return !self.is_load()
                && match &self.scenes[slot.level as usize] {
                    Scene::Saved(level) => level.is_unvisited,
                    _ => true,
                };
        }
        if world.removed.contains(&id) {
            return false;
        }
        if let Some(home) = levels.home_of(id) {
            // A level that is being restored has it under a class that is absent.
            return self.open.iter().any(|open| open.name == **home);
        }
        let is_built = self.open.iter().any(|it| it.built.contains_key(&id));
        let is_of_the_former_run = || {
            world.open.iter().any(|it| it.placed.contains_key(&id))
                || world.state.levels.origin_of(id).is_some()
        };
        !self.has_origin(id, world) && (is_built || !is_of_the_former_run())
    }

    /// Puts an actor that the save does not know back in the level that was built with it.
    fn keep_at_home(&mut self, index: u32) {
        let census = &self.work.census;
        let Slot { id, level, .. } = census.slots[index as usize];
        match self.open.iter().find(|it| it.built.contains_key(&id)) {
            Some(origin) if origin.home == *census.home(index, &self.open) => {}
            Some(origin) => self.work.moves.push((id, origin.home.clone())),
            None => drop(Arc::make_mut(&mut self.open[level as usize].built).insert(id, None)),
        }
    }

    fn report_left_out(&mut self, level: usize, world: &World<G>) {
        let (open, census) = (&self.open[level], &self.work.census);
        let (Scene::Saved(saved), true) = (&self.scenes[level], open.is_built) else {
            return;
        };
        // A level that the game enters empty may get all its actors later.
        let is_lazy = open.built.is_empty() && (open.home != Home::Map || world.builder.is_none());
        for (id, placement) in &saved.placed {
            let is_expected = match placement {
                Placement::Built(_) => true,
                Placement::Late => false,
                Placement::Unknown => !is_lazy,
            };
            let is_respawned = |index: &u32| {
                *index as usize >= census.listed
                    && census.slots[*index as usize].level == level as u32
            };
            if is_expected
                && !open.built.contains_key(id)
                && census.by_id.get(id).is_some_and(is_respawned)
            {
                self.report.push(entries::actor_left_out(*id, &open.name));
            }
        }
    }

    fn learn_placements(&mut self, level: usize, world: &World<G>) {
        let (open, census) = (&mut self.open[level], &self.work.census);
        match &self.scenes[level] {
            Scene::Saved(saved) => open.placed.append(&mut saved.placed.clone()),
            Scene::Untouched if !open.is_fresh => return,
            _ => {}
        }
        let kinds = world.registry.types.kinds.iter();
        let names: Vec<Arc<str>> = kinds.map(|it| it.name.as_str().into()).collect();
        for (id, class) in open.built.iter() {
            let survivor = census.survivor(*id);
            // One that this run has destroyed is new to the save, and comes with the next build.
            if !open.is_fresh && survivor.is_none() {
                continue;
            }
            let placement = open.placed.entry(*id).or_insert(Placement::Late);
            // A live actor of another class keeps its placement, so that the next load sees a patch.
            let is_settled = |class: &u32| {
                *placement == Placement::Late
                    || survivor.is_none_or(|it| it.class == *class || it.fate == Fate::Restored)
            };
            if let Some(class) = class.filter(is_settled) {
                *placement = Placement::Built(Arc::clone(&names[class as usize]));
            }
        }
        open.is_fresh = false;
    }
}
