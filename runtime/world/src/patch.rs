//! Makes the stored levels agree with the placed actors that the game has built.
//!
//! A built actor is where and what the build says. If the save has it placed in another level, its
//! record or its death moves here. If the save has it placed as another class, its record is set
//! aside. A restore then has no patch to think of.

use super::aside::Aside;
use super::format::Role;
use super::level::Placement;
use super::open::Open;
use super::state::State;
use super::types::Types;
use super::{ActorId, HashMap, HashSet, World};
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use savegame_core::{Report, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

impl<G: 'static> World<G> {
    /// Says that the game no longer has the placed actor of this name. Every save that is restored
    /// from now on loses it, wherever it is, and reports that. Declare removals at startup.
    pub fn remove_placed(&mut self, name: &str) {
        self.removed.insert(ActorId::named(name));
    }
}

impl State {
    /// Drops the actors that the game has declared removed.
    pub fn remove_declared(&mut self, removed: &BTreeSet<ActorId>) -> Result<Report> {
        let (limits, mut report) = (self.limits, Report::default());
        let mut by_level = BTreeMap::<Arc<str>, HashSet<u64>>::new();
        for &id in removed {
            let (home, origin) = (self.levels.home_of(id), self.levels.origin_of(id));
            report.extend(home.map(|_| entries::actor_removed(id)));
            for level in home.into_iter().chain(origin).cloned() {
                by_level.entry(level).or_default().insert(id.to_bits());
            }
        }
        for (name, ids) in by_level {
            self.levels.edit(&name, |level| {
                level.placed.retain(|id, _| !ids.contains(&id.to_bits()));
                level.take(&ids, &limits)
            })?;
        }
        Ok(report)
    }

    /// Brings the stored levels in line with what `open` was built with.
    pub fn follow_patch(&mut self, open: &Open, types: &Types, report: &mut Report) -> Result<()> {
        self.follow_moves(open, report)?;
        self.forget_removed_classes(open)?;
        self.follow_classes(open, types, report)?;
        self.bring_back(open, types, report)
    }

    fn placement(&self, level: &str, id: ActorId) -> Option<&Placement> {
        self.levels.get(level)?.placed.get(&id)
    }

    /// Each built actor with its class and its stored placement. Both are sorted, so none is looked up.
    fn beside_stored<'a>(
        &'a self,
        open: &'a Open,
    ) -> impl Iterator<Item = (ActorId, Option<u32>, Option<&'a Placement>)> {
        let level = self.levels.get(&open.name);
        let mut stored = level.into_iter().flat_map(|it| &it.placed).peekable();
        open.built.iter().map(move |(id, class)| {
            while stored.next_if(|it| it.0 < id).is_some() {}
            (*id, *class, stored.next_if(|it| it.0 == id).map(|it| it.1))
        })
    }

    fn follow_moves(&mut self, open: &Open, report: &mut Report) -> Result<()> {
        let (to, limits) = (&*open.name, self.limits);
        let mut by_origin = BTreeMap::<Arc<str>, Vec<ActorId>>::new();
        for (id, _, placement) in self.beside_stored(open) {
            if placement.is_none()
                && let Some(origin) = self.levels.origin_of(id)
            {
                by_origin.entry(Arc::clone(origin)).or_default().push(id);
            }
        }
        for (from, ids) in by_origin {
            self.levels.edit_both([&from, to], |origin, level| {
                // An actor that play has taken elsewhere is not among these, and stays there.
                let arrivals =
                    origin.take(&ids.iter().map(|id| id.to_bits()).collect(), &limits)?;
                level.give(arrivals, &limits)?;
                for id in ids {
                    level.placed.extend(origin.placed.remove_entry(&id));
                    report.push(match origin.built.contains_key(&id) {
                        true => entries::shared_id(id, to.to_owned()),
                        false => entries::actor_moved(id, &from, to),
                    });
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// A name that went with its class, and is built again, is an actor that the patch has added.
    fn forget_removed_classes(&mut self, open: &Open) -> Result<()> {
        let removed = Placement::of_removed_class();
        let built = self.beside_stored(open);
        let ids = Vec::from_iter(built.filter(|it| it.2 == Some(&removed)).map(|it| it.0));
        if ids.is_empty() {
            return Ok(());
        }
        self.levels.edit(&open.name, |level| {
            ids.into_iter().for_each(|id| _ = level.placed.remove(&id));
            Ok(())
        })
    }

    /// An actor that is built as it was before has no patch: play has changed its class, if anything.
    fn follow_classes(&mut self, open: &Open, types: &Types, report: &mut Report) -> Result<()> {
        let limits = self.limits;
        let is_as_before = |class: u32, placement: Option<&Placement>| match placement {
            Some(Placement::Built(name)) => types.kinds[class as usize].was_named(name),
            _ => false,
        };
        let suspect = |(id, class, placement): (_, Option<u32>, _)| {
            Some((id, class.filter(|it| !is_as_before(*it, placement))?))
        };
        let suspects = Vec::from_iter(self.beside_stored(open).filter_map(suspect));
        if suspects.is_empty() {
            return Ok(());
        }
        // The first release let two levels have one id, so this level's own records come first.
        let own = self.levels.get(&open.name);
        let own: HashSet<_> = own.iter().flat_map(|level| &level.actors).collect();
        let mut by_home = BTreeMap::<String, HashMap<u64, (ActorId, u32)>>::new();
        for (id, class) in suspects {
            let home = match own.contains(&id.to_bits()) {
                true => Some(&*open.name),
                false => self.levels.home_of(id).map(|it| &**it),
            };
            if let Some(home) = home {
                let classes = by_home.entry(home.to_owned()).or_default();
                classes.insert(id.to_bits(), (id, class));
            }
        }
        for (home, classes) in by_home {
            let (mut misfits, mut is_sound) = (HashSet::default(), true);
            let batches = self
                .levels
                .get(&home)
                .into_iter()
                .flat_map(|it| &it.batches);
            for batch in batches.filter(|batch| batch.role == Role::Class) {
                let saved = types.kind_of(batch)?;
                for id in batch.ids(&limits)? {
                    if let Some(&(actor, class)) = classes.get(&id)
                        && saved != Some(class as usize)
                    {
                        let class = &types.kinds[class as usize].name;
                        report.push(entries::class_changed(actor, &batch.name, class));
                        misfits.insert(id);
                        is_sound &= saved.is_some();
                    }
                }
            }
            if misfits.is_empty() {
                continue;
            }
            let aside = self.levels.edit(&home, |level| {
                Aside::new(&home, level.take(&misfits, &limits)?.batches, &limits)
            })?;
            self.aside.push(Aside { is_sound, ..aside });
            self.levels.edit(&open.name, |level| {
                level
                    .placed
                    .retain(|id, _| !misfits.contains(&id.to_bits()));
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Gives a built actor that no level knows the set-aside record of its class, if it has one.
    fn bring_back(&mut self, open: &Open, types: &Types, report: &mut Report) -> Result<()> {
        let limits = self.limits;
        for index in (0..self.aside.len()).rev() {
            let (aside, mut ids) = (&self.aside[index], Vec::new());
            for batch in aside.records.batches.iter().filter(|_| aside.is_sound) {
                let class = types.kind_of(batch)?.map(|it| it as u32);
                let fits = |id: &ActorId| {
                    class.is_some()
                        && open.built.get(id) == Some(&class)
                        && self.placement(&open.name, *id).is_none()
                        && self.levels.home_of(*id).is_none()
                };
                let saved = batch.ids(&limits)?.into_iter();
                ids.extend(saved.filter_map(ActorId::from_bits).filter(fits));
            }
            if ids.is_empty() {
                continue;
            }
            let mut records = aside.records.clone();
            let back = records.take(&ids.iter().map(|id| id.to_bits()).collect(), &limits)?;
            (self.levels).edit(&open.name, |level| level.give(back, &limits))?;
            self.aside[index].records = records;
            report.extend(ids.into_iter().map(entries::brought_back));
        }
        self.aside.retain(|it| !it.records.batches.is_empty());
        Ok(())
    }
}
