//! The data of absent types, which the world carries on until it is pruned.

use super::aside::Aside;
use super::batch::Batch;
use super::census::Census;
use super::format::Role;
use super::level::{actors_of, batches_without};
use super::{ActorId, HashSet, World};
use savegame_core::seam::entries;
use savegame_core::seam::methods::*;
use savegame_core::{Report, Result};
use std::collections::BTreeSet;

impl<G: 'static> World<G> {
    /// The absent classes, components and contributors whose data the world carries on, and the
    /// types of the records that are set aside.
    pub fn carried(&self) -> BTreeSet<&str> {
        let stored = self.state.levels.iter().flat_map(|(_, it)| &it.batches);
        let batches = stored.chain(self.open.iter().flat_map(|open| &open.held));
        let absent = batches
            .filter(|batch| self.is_absent(batch))
            .chain(self.state.aside.iter().flat_map(|it| &it.records.batches))
            .map(|batch| &batch.name);
        absent
            .chain(self.state.data.keys())
            .map(String::as_str)
            .collect()
    }

    /// Drops the data of a name that is [`carried`](Self::carried), from every level.
    ///
    /// # Errors
    ///
    /// If that data is damaged. Nothing is dropped then.
    pub fn prune(&mut self, name: &str) -> Result<()> {
        let (mut levels, mut open) = (self.state.levels.snapshot(), self.open.clone());
        let mut aside = self.state.aside.clone();
        let is_pruned = |batch: &Batch| batch.name == name && self.is_absent(batch);
        let limits = &self.state.limits;
        for (name, level) in self.state.levels.iter() {
            if level.batches.iter().any(is_pruned) {
                levels.edit(name, |it| it.forget(HashSet::default(), is_pruned, limits))?;
            }
        }
        for open in &mut open {
            let mut actors = HashSet::default();
            open.held = batches_without(&open.held, &mut actors, is_pruned, limits)?;
            open.placed.retain(|id, _| !actors.contains(&id.to_bits()));
        }
        for Aside { records, .. } in &mut aside {
            records.forget(HashSet::default(), |it| it.name == name, limits)?;
        }
        aside.retain(|it| !it.records.batches.is_empty());
        (self.state.levels, self.state.aside, self.open) = (levels, aside, open);
        self.state.data.remove(name);
        Ok(())
    }

    pub(super) fn is_absent(&self, batch: &Batch) -> bool {
        !matches!(self.registry.types.kind_of(batch), Ok(Some(_)))
    }

    /// Sets aside the held actors whose ids live ones have.
    pub(super) fn make_way(&mut self, census: &Census, report: &mut Report) -> Result<()> {
        let limits = &self.state.limits;
        for open in &mut self.open {
            let mut ids = HashSet::default();
            for batch in open.held.iter().filter(|batch| batch.role == Role::Class) {
                let held = batch
                    .ids(limits)?
                    .into_iter()
                    .filter_map(ActorId::from_bits);
                for id in held.filter(|id| census.survivor(*id).is_some()) {
                    let reason = "a live actor has its id".to_owned();
                    report.push(entries::set_aside(id, &batch.name, reason));
                    ids.insert(id.to_bits());
                }
            }
            if ids.is_empty() {
                continue;
            }
            let (mut aside, mut held) = (Vec::new(), Vec::new());
            for batch in &open.held {
                aside.extend(batch.retain(limits, |id| ids.contains(&id))?);
                held.extend(batch.retain(limits, |id| !ids.contains(&id))?);
            }
            self.state
                .aside
                .push(Aside::new(&open.name, aside, limits)?);
            open.held = held;
        }
        Ok(())
    }

    /// Moves each held record of a component to the level that its actor is in now, and drops
    /// those of the actors that are gone.
    pub(super) fn follow_actors(&mut self, census: &Census) -> Result<()> {
        let limits = &self.state.limits;
        let (mut held, mut moving) = (vec![Vec::new(); self.open.len()], Vec::new());
        for (from, open) in self.open.iter().enumerate() {
            let dormant = HashSet::from_iter(actors_of(&open.held, limits)?);
            let level_of = |id| match ActorId::from_bits(id).and_then(|id| census.survivor(id)) {
                Some(slot) => Some(slot.level as usize),
                None => dormant.contains(&id).then_some(from),
            };
            for batch in &open.held {
                if batch.role == Role::Class {
                    held[from].push(batch.clone());
                    continue;
                }
                let mut others = BTreeSet::new();
                held[from].extend(batch.retain(limits, |id| {
                    let level = level_of(id);
                    others.extend(level.filter(|level| *level != from));
                    level == Some(from)
                })?);
                for to in others {
                    let part = batch.retain(limits, |id| level_of(id) == Some(to))?;
                    moving.extend(part.map(|part| (to, part)));
                }
            }
        }
        for (to, batch) in moving {
            batch.add_apart(&mut held[to], limits)?;
        }
        for (open, held) in self.open.iter_mut().zip(held) {
            open.held = held;
        }
        Ok(())
    }
}
