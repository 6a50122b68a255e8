//! The data of absent types, which the world carries on until it is pruned.

use super::batch::Batch;
use super::census::Census;
use super::format::Role;
use super::level::{Open, batches_without};
use super::{ActorId, HashSet, World};
use savegame_core::seam::methods::*;
use savegame_core::{Limits, Result};
use std::collections::BTreeSet;
use std::sync::Arc;

impl<G: 'static> World<G> {
    /// The absent classes, components and contributors whose data the world carries on.
    pub fn carried(&self) -> BTreeSet<&str> {
        let stored = self.state.levels.values().flat_map(|level| &level.batches);
        let batches = stored.chain(self.open.iter().flat_map(|open| &open.held));
        let absent = batches
            .filter(|batch| self.is_absent(batch))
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
        let (mut levels, mut open) = (self.state.levels.clone(), self.open.clone());
        let is_pruned = |batch: &Batch| batch.name == name && self.is_absent(batch);
        let limits = &self.state.limits;
        for level in levels.values_mut() {
            if level.batches.iter().any(is_pruned) {
                *level = Arc::new(level.without(HashSet::default(), is_pruned, limits)?);
            }
        }
        for open in &mut open {
            let mut actors = HashSet::default();
            open.held = batches_without(&open.held, &mut actors, is_pruned, limits)?;
            open.placed.retain(|id| !actors.contains(id));
        }
        (self.state.levels, self.open) = (levels, open);
        self.state.data.remove(name);
        Ok(())
    }

    pub(super) fn is_absent(&self, batch: &Batch) -> bool {
        !matches!(self.registry.types.kind_of(batch), Ok(Some(_)))
    }

    /// Moves each held record of a component to the level that its actor is in now, and drops
    /// those of the actors that are gone.
    pub(super) fn follow_actors(&mut self, census: &Census) -> Result<()> {
        let limits = &self.state.limits;
        let (mut held, mut moving) = (vec![Vec::new(); self.open.len()], Vec::new());
        for (from, open) in self.open.iter().enumerate() {
            let dormant = dormant_actors(open, limits)?;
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
        for (to, mut batch) in moving {
            // Batches of two layouts cannot be joined without their type, so keep them apart by name.
            while (held[to].iter()).any(|it| it.name == batch.name && !it.is_like(&batch)) {
                batch.name.push('+');
            }
            batch.add_to(&mut held[to], limits)?;
        }
        for (open, held) in self.open.iter_mut().zip(held) {
            open.held = held;
        }
        Ok(())
    }
}

/// The actors of a level's absent classes.
fn dormant_actors(open: &Open, limits: &Limits) -> Result<HashSet<u64>> {
    let mut actors = HashSet::default();
    for batch in open.held.iter().filter(|batch| batch.role == Role::Class) {
        batch
            .section
            .each_record(limits, |id, _| actors.extend([id]))?;
    }
    Ok(actors)
}
