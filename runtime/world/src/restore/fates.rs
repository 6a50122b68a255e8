//! What becomes of the live actors that no record is for.

use super::{Goal, Restore, Scene};
use crate::{ActorId, HashMap, World};
use crate::{census::Census, census::Fate, census::Slot};
use savegame_core::Result;
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;

/// What the saved and the other loaded levels know of a placed actor without a record.
#[derive(Clone, Copy, Default)]
struct Evidence {
    /// It is in a stored level.
    is_elsewhere: bool,
    /// Another level was built with it.
    is_foreign: bool,
    /// The save's level was built with it.
    was_here: bool,
    /// The save's level still had it, though not under a class that is registered.
    is_listed: bool,
}

impl<G: 'static> Restore<G> {
    /// Marks the actors of the levels that are being restored, and settles twins.
    pub(super) fn open_cases(&mut self, census: &mut Census, world: &World<G>) -> Result<()> {
        for slot in &mut census.slots {
            let level = slot.level as usize;
            if !matches!(self.scenes[level], Scene::Untouched) {
                slot.fate = Fate::Unclaimed;
            }
            if slot.id.is_placed() && self.open[level].is_fresh {
                self.open[level].placed.insert(slot.id.to_bits());
            }
        }
        // A level that is built again has its own copy of an actor that has moved out of it.
        for (first, second) in std::mem::take(&mut census.twins) {
            let [a, b] = [first, second].map(|index| census.slots[index as usize]);
            let is_copy = |level: u32, other: u32| {
                let (open, other) = (&self.open[level as usize], &self.open[other as usize]);
                a.id.is_placed() && open.is_fresh && !other.placed.contains(&a.id.to_bits())
            };
            let (copy, original) = match (is_copy(a.level, b.level), is_copy(b.level, a.level)) {
                (true, _) if a.fate == Fate::Unclaimed => (first, second),
                (_, true) if b.fate == Fate::Unclaimed => (second, first),
                _ => return Err(census.twins_error(&world.registry, (first, second))),
            };
            census.slots[copy as usize].fate = Fate::Removed;
            census.by_id.insert(a.id, original);
        }
        Ok(())
    }

    /// Decides on every actor that is still unclaimed, and on what each level was built with.
    pub(super) fn close_cases(&mut self) {
        let evidence = self.gather_evidence();
        let mut placed: Vec<_> = self.open.iter().map(|_| Vec::new()).collect();
        for slot in &mut self.work.census.slots {
            if slot.fate != Fate::Unclaimed {
                continue;
            }
            let (bits, open) = (slot.id.to_bits(), &self.open[slot.level as usize]);
            let is_native = open.placed.contains(&bits);
            let is_first_visit = matches!(self.goal, Goal::Enter)
                && matches!(self.scenes[slot.level as usize], Scene::Unvisited);
            if is_first_visit && !slot.id.is_placed() {
                slot.fate = Fate::Untouched;
                continue;
            }
            let stays = evidence.get(&bits).is_some_and(|(_, it)| {
                let was_destroyed = it.was_here && !it.is_listed;
                let has_left = it.is_elsewhere && !it.is_foreign;
                let came_later = it.is_foreign && !is_native;
                !(was_destroyed || has_left || came_later)
            });
            slot.fate = if stays {
                Fate::Untouched
            } else {
                Fate::Removed
            };
            if stays {
                placed[slot.level as usize].push(bits);
                if evidence[&bits].1.is_elsewhere {
                    let (actor, level) = (slot.id, open.name.clone());
                    self.report.push(entries::shared_id(actor, level));
                }
            }
        }
        for ((open, scene), staying) in self.open.iter_mut().zip(&self.scenes).zip(placed) {
            // The save decides which placed actors count as destroyed, so forget those of this run.
            if !open.is_fresh && !matches!(scene, Scene::Untouched) {
                open.placed.clear();
            }
            open.placed.extend(staying);
            if let Scene::Saved(saved) = scene {
                open.placed.extend(&saved.roster.placed);
            }
            open.is_fresh = false;
        }
    }

    /// The level and the evidence of each unclaimed placed actor, by id.
    fn gather_evidence(&self) -> HashMap<u64, (usize, Evidence)> {
        let slots = self.work.census.slots.iter();
        let unclaimed = slots.filter(|slot| slot.fate == Fate::Unclaimed && slot.id.is_placed());
        let case = |slot: &Slot| {
            (
                slot.id.to_bits(),
                (slot.level as usize, Evidence::default()),
            )
        };
        let mut cases: HashMap<_, _> = unclaimed.map(case).collect();
        if cases.is_empty() {
            return cases;
        }
        let mut note = |ids: &mut dyn Iterator<Item = &u64>,
                        note: &dyn Fn(usize, &mut Evidence)| {
            for id in ids.filter(|id| ActorId::from_bits(**id).is_some_and(ActorId::is_placed)) {
                if let Some((level, evidence)) = cases.get_mut(id) {
                    note(*level, evidence);
                }
            }
        };
        for roster in self.state.levels.values().map(|level| &level.roster) {
            note(&mut roster.actors.iter(), &|_, it| it.is_elsewhere = true);
            note(&mut roster.placed.iter(), &|_, it| it.is_foreign = true);
        }
        for (index, (open, scene)) in self.open.iter().zip(&self.scenes).enumerate() {
            note(&mut open.placed.iter(), &|at, it| {
                it.is_foreign |= at != index
            });
            if let Scene::Saved(saved) = scene {
                note(
                    &mut saved.roster.placed.iter(),
                    &|at, it| match at == index {
                        true => it.was_here = true,
                        false => it.is_foreign = true,
                    },
                );
                note(&mut saved.roster.actors.iter(), &|_, it| {
                    it.is_listed = true
                });
            }
        }
        cases
    }
}
