//! A level, stored or loaded.

use super::batch::Batch;
use super::format::{PERSISTENT, Role, Roster};
use super::{HashSet, Home};
use savegame_core::seam::methods::*;
use savegame_core::{Limits, Result, Section};
use std::collections::BTreeSet;

/// The saved state of a level.
#[derive(Clone, Debug)]
pub(super) struct Level {
    pub roster: Roster,
    /// The roster as it is saved.
    pub section: Section,
    pub batches: Vec<Batch>,
}

impl Level {
    pub fn new(roster: Roster, batches: Vec<Batch>, limits: &Limits) -> Result<Self> {
        Ok(Self {
            section: Section::encode(&roster, limits)?,
            roster,
            batches,
        })
    }

    /// The level as if it had never had these actors, or the batches for which `is_pruned` is true.
    pub fn without(
        &self,
        mut actors: HashSet<u64>,
        is_pruned: impl FnMut(&Batch) -> bool,
        limits: &Limits,
    ) -> Result<Self> {
        let batches = batches_without(&self.batches, &mut actors, is_pruned, limits)?;
        let mut roster = self.roster.clone();
        roster.actors.retain(|id| !actors.contains(id));
        roster.placed.retain(|id| !actors.contains(id));
        // An actor's lack of a pruned component no longer means that it had none.
        let is_left =
            |name: &String, batches: &[Batch]| batches.iter().any(|batch| batch.name == *name);
        (roster.components).retain(|name| is_left(name, &batches) || !is_left(name, &self.batches));
        Self::new(roster, batches, limits)
    }
}

/// Adds the actors of the pruned classes to `actors`, and drops the records of them all.
pub(super) fn batches_without(
    batches: &[Batch],
    actors: &mut HashSet<u64>,
    mut is_pruned: impl FnMut(&Batch) -> bool,
    limits: &Limits,
) -> Result<Vec<Batch>> {
    let (pruned, left): (Vec<_>, Vec<_>) = batches.iter().partition(|batch| is_pruned(batch));
    for batch in pruned.iter().filter(|batch| batch.role == Role::Class) {
        batch
            .section
            .each_record(limits, |id, _| actors.extend([id]))?;
    }
    let retain = |batch: &Batch| match actors.is_empty() {
        true => Ok(Some(batch.clone())),
        false => batch.retain(limits, |id| !actors.contains(&id)),
    };
    let left = left.into_iter().map(retain);
    left.filter_map(Result::transpose).collect()
}

/// A level whose actors are live.
#[derive(Clone, Debug)]
pub(super) struct Open {
    pub name: String,
    pub home: Home,
    /// The actors that it was built with, whether or not they are still there.
    pub placed: BTreeSet<u64>,
    /// Whether it is as it was built, so that `placed` has yet to be learned from its actors.
    pub is_fresh: bool,
    /// The records that no live actor took, because their type is absent.
    pub held: Vec<Batch>,
    /// The components that its save listed.
    pub components: Vec<String>,
}

impl Open {
    pub fn fresh(name: &str, home: Home) -> Self {
        Self {
            name: name.to_owned(),
            home,
            placed: BTreeSet::new(),
            is_fresh: true,
            held: Vec::new(),
            components: Vec::new(),
        }
    }

    pub fn persistent() -> Self {
        Self::fresh(PERSISTENT, Home::Persistent)
    }
}
