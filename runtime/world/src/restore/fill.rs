//! The filling phase. Each of its passes over the actors may end a step.

use super::{Budget, Restore, Scene};
use crate::census::Fate;
use crate::format::Role;
use crate::kind::{When, remove_actors};
use crate::{HashSet, World};
use savegame_core::Result;
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;

/// What the phase does next.
pub(super) enum Filling {
    Values,
    /// Finding the actors that have no record of the component at the cursor.
    Survey,
    Unrecorded(Unrecorded),
    Finish,
    Meet,
    Dismiss,
    Review,
    Conclude,
}

/// The slots of restored actors that have no record of a component, last first.
pub(super) struct Unrecorded {
    /// They were saved before the component was.
    older: Vec<u32>,
    /// They were saved without it, and have it.
    extra: Vec<u32>,
}

impl<G: 'static> Restore<G> {
    /// Tells whether the phase is over.
    pub(super) fn fill(
        &mut self,
        world: &mut World<G>,
        game: &mut G,
        budget: &mut Budget,
    ) -> Result<bool> {
        while !budget.is_spent() {
            let is_holding_back = matches!(
                self.work.filling,
                Filling::Meet | Filling::Review | Filling::Conclude
            );
            if is_holding_back && !release(world, game, budget) {
                break;
            }
            self.work.filling = match std::mem::replace(&mut self.work.filling, Filling::Values) {
                Filling::Values => self.give_values(game, budget)?,
                Filling::Survey => self.survey(world, game, budget),
                Filling::Unrecorded(slots) => self.clear_unrecorded(slots, world, game, budget),
                Filling::Finish => self.finish_actors(world, game, budget),
                Filling::Meet => self.meet(world, game, budget),
                Filling::Dismiss => self.dismiss(world, game, budget),
                Filling::Review => self.review(world, game, budget),
                Filling::Conclude => {
                    self.conclude(world, game);
                    return Ok(true);
                }
            };
        }
        Ok(false)
    }

    fn give_values(&mut self, game: &mut G, budget: &mut Budget) -> Result<Filling> {
        let work = &mut self.work;
        while let Some(restoring) = work.batches.get_mut(work.cursor) {
            if !restoring.pending.fill(game, &work.census, budget)? {
                return Ok(Filling::Values);
            }
            work.cursor += 1;
        }
        work.cursor = 0;
        Ok(Filling::Survey)
    }

    fn survey(&self, world: &World<G>, game: &mut G, budget: &mut Budget) -> Filling {
        let (index, census, types) = (self.work.cursor, &self.work.census, &world.registry.types);
        let Some(kind) = world.registry.kinds.get(index) else {
            return Filling::Finish;
        };
        let was_saved =
            |scene: &Scene| matches!(scene, Scene::Saved(it) if types.was_saved(index, it));
        let levels = Vec::from_iter(self.scenes.iter().map(was_saved));
        let saved = &self.work.holders[index].saved;
        let is_unrecorded = |at: u32, was_saved: bool| {
            let slot = &census.slots[at as usize];
            !saved.contains(at)
                && slot.fate == Fate::Restored
                && levels[slot.level as usize] == was_saved
        };
        let (mut older, mut extra, mut glances) = (Vec::new(), Vec::new(), 0);
        if types.kinds[index].role == Role::Component && levels.contains(&false) {
            glances += census.slots.len();
            older.extend((0..glances as u32).filter(|it| is_unrecorded(*it, false)));
        }
        if levels.contains(&true) {
            kind.holders(game, census, &mut |found| {
                glances += 1;
                extra.extend(is_unrecorded(found, true).then_some(found));
            });
        }
        budget.pay_for_glances(glances);
        older.reverse();
        extra.reverse();
        Filling::Unrecorded(Unrecorded { older, extra })
    }

    /// Takes a component from the actors that were saved without it, and lets those start afresh
    /// that were saved before it.
    fn clear_unrecorded(
        &mut self,
        mut slots: Unrecorded,
        world: &World<G>,
        game: &mut G,
        budget: &mut Budget,
    ) -> Filling {
        let (kind, census) = (&world.registry.kinds[self.work.cursor], &self.work.census);
        let mut some_of = |all: &mut Vec<u32>| {
            Vec::from_iter(all.drain(all.len() - budget.take(all.len())..).rev())
        };
        kind.start_afresh(game, census, &some_of(&mut slots.older));
        let extra = some_of(&mut slots.extra);
        if !extra.is_empty() {
            kind.remove(game, census, &extra, &[], When::Now);
        }
        if !slots.older.is_empty() || !slots.extra.is_empty() {
            return Filling::Unrecorded(slots);
        }
        self.work.cursor += 1;
        Filling::Survey
    }

    /// Does what is left for the actors once they have their values.
    fn finish_actors(&mut self, world: &World<G>, game: &mut G, budget: &mut Budget) -> Filling {
        let (kinds, work) = (&world.registry.kinds, &mut self.work);
        work.restored = vec![Vec::new(); kinds.len()];
        for restoring in (work.batches.drain(..)).filter(|it| it.batch.role == Role::Class) {
            work.restored[restoring.kind].extend(restoring.pending.slots());
        }
        for (id, home) in &work.moves {
            if let Some(slot) = work.census.survivor(*id) {
                kinds[slot.class as usize].send_home(game, &work.census, slot, home);
            }
        }
        for (kind, restored) in kinds
            .iter()
            .zip(&work.restored)
            .filter(|it| !it.1.is_empty())
        {
            kind.finish(game, &work.census, restored);
            budget.pay_for_glances(restored.len());
        }
        Filling::Meet
    }

    fn meet(&self, world: &World<G>, game: &mut G, budget: &mut Budget) -> Filling {
        let moved: HashSet<_> = self.work.moves.iter().map(|(id, _)| *id).collect();
        (self.work.census).meet(&world.registry, game, world.stamp, |_, slot| {
            slot.id.is_placed() || moved.contains(&slot.id)
        });
        budget.pay_for_glances(self.work.census.slots.len());
        Filling::Dismiss
    }

    fn dismiss(&mut self, world: &World<G>, game: &mut G, budget: &mut Budget) -> Filling {
        let mut restored = std::mem::take(&mut self.work.restored);
        self.put_in_order(world, &mut restored);
        let (kinds, census) = (&world.registry.kinds, &self.work.census);
        remove_actors(kinds, game, census, &restored, When::OnRelease);
        budget.pay_for_glances(census.slots.len());
        Filling::Review
    }

    /// Adds the actors that were there before to each class's `restored`, and sorts them by rank.
    fn put_in_order(&mut self, world: &World<G>, restored: &mut [Vec<u32>]) {
        let (order, census) = (&mut self.state.order, &self.work.census);
        for scene in &self.scenes {
            if let Scene::Saved(level) = scene {
                order.add(&level.actors, &level.ranks);
            }
        }
        for (class, restored) in (0..).zip(restored) {
            if restored.is_empty() || !world.registry.kinds[class as usize].is_ordered() {
                restored.clear();
                continue;
            }
            let others = (0..).zip(census.slots.iter().zip(&self.work.ranks));
            let others =
                others.filter(|(_, (it, _))| it.class == class && it.fate == Fate::Untouched);
            // What a first visit builds comes last, and what a patch adds stays where it was built.
            let older = others.filter_map(|(index, (slot, rank))| {
                match &self.scenes[slot.level as usize] {
                    _ if rank.shown != 0 => Some((rank.shown, index)),
                    Scene::Saved(level) if level.is_unvisited => Some((u64::MAX, index)),
                    _ => None,
                }
            });
            // The first release saved no ranks, so its actors come last, level by level.
            let rank = |index: u32| order.shown(census.slots[index as usize].id);
            let back = restored
                .iter()
                .map(|it| (rank(*it).unwrap_or(u64::MAX), *it));
            let mut all: Vec<_> = older.chain(back).collect();
            all.sort_by_key(|(rank, _)| *rank);
            *restored = all.into_iter().map(|(_, index)| index).collect();
        }
    }

    fn review(&self, world: &World<G>, game: &mut G, budget: &mut Budget) -> Filling {
        let (kinds, census) = (&world.registry.kinds, &self.work.census);
        world.relink(game, census, !self.is_load());
        let mut unknown = vec![Vec::new(); kinds.len()];
        for (index, slot) in (0..).zip(&census.slots) {
            if self.is_load() && slot.fate == Fate::Untouched {
                unknown[slot.class as usize].push(index);
            }
        }
        for (kind, unknown) in kinds.iter().zip(unknown) {
            kind.review(game, census, &unknown);
        }
        budget.pay_for_glances(census.slots.len());
        Filling::Conclude
    }

    fn conclude(&mut self, world: &World<G>, game: &mut G) {
        for kind in &world.registry.kinds {
            let entry = |(holder, actor)| entries::dead_reference(holder, Some(actor), None);
            (self.report).extend(kind.conclude(game).into_iter().map(entry));
        }
        for restore in self.work.staged.drain(..) {
            restore(game);
        }
    }
}

/// Lets the classes do what they have held back, and tells whether that is done.
fn release<G>(world: &World<G>, game: &mut G, budget: &mut Budget) -> bool {
    world.registry.kinds.iter().all(|kind| {
        budget.take(kind.release(game, budget.0));
        !budget.is_spent()
    })
}
