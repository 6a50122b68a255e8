//! The saved state of a level.

use super::batch::Batch;
use super::format::{Role, Roster};
use super::open::Built;
use super::order::{self, Rank};
use super::{ActorId, HashSet};
use savegame_core::seam::methods::*;
use savegame_core::{Limits, Result, Section};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// How a level came to have a placed actor.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Placement {
    /// The save is from the first release, which did not record this.
    Unknown,
    /// It arrived after the level was entered.
    Late,
    /// The level was built with it, as an actor of this class.
    Built(Arc<str>),
}

impl Placement {
    /// For an actor that went with its class. It is gone until a level is built with its name again.
    pub fn of_removed_class() -> Self {
        Self::Built("".into())
    }
}

pub(super) type Placements = BTreeMap<ActorId, Placement>;

/// A level, or some actors that are on their way from one level to another.
#[derive(Clone, Debug, Default)]
pub(super) struct Level {
    pub actors: Vec<u64>,
    /// One for each of `actors`.
    pub ranks: Vec<Rank>,
    /// The actors that it was built with. Those that no level has are destroyed.
    pub placed: Placements,
    /// The components that the game saved. An actor without a record of one did not have it.
    pub components: Vec<String>,
    /// Those of `actors` that were live although the level was not loaded. Only a save has them.
    pub strays: Vec<u64>,
    /// Whether it was never entered, and only has actors that came from elsewhere.
    pub is_unvisited: bool,
    pub batches: Vec<Batch>,
    /// Not saved.
    pub built: Built,
    /// The encoded roster. `Levels::edit` clears it.
    pub section: OnceLock<Section>,
}

impl Level {
    pub fn read(roster: Roster, section: Section, batches: Vec<Batch>) -> Self {
        roster.names.iter().for_each(|it| _ = ActorId::named(it));
        let classes: Vec<Arc<str>> = roster.classes.into_iter().map(Into::into).collect();
        let is_parallel = roster.built_as.len() == roster.placed.len();
        let placement = |index: usize| match roster.built_as.get(index).filter(|_| is_parallel) {
            None | Some(0) => Placement::Unknown,
            Some(1) => Placement::Late,
            Some(code) => (classes.get(*code as usize - 2).cloned())
                .map_or(Placement::Unknown, Placement::Built),
        };
        let placed = (roster.placed.iter().enumerate())
            .filter_map(|(index, id)| Some((ActorId::from_bits(*id)?, placement(index))));
        Self {
            placed: placed.collect(),
            ranks: order::from_differences(&roster.ranks, &roster.held_ranks, roster.actors.len()),
            actors: roster.actors,
            components: roster.components,
            strays: roster.strays,
            is_unvisited: roster.is_unvisited,
            batches,
            built: Built::default(),
            section: section.into(),
        }
    }

    pub fn roster_section(&self, limits: &Limits) -> Result<Section> {
        if let Some(section) = self.section.get() {
            return Ok(section.clone());
        }
        let section = Section::encode(&self.roster(), limits)?;
        Ok(self.section.get_or_init(|| section).clone())
    }

    fn roster(&self) -> Roster {
        let mut classes = Vec::<String>::new();
        let code = |placement: &Placement| match placement {
            Placement::Unknown => 0,
            Placement::Late => 1,
            Placement::Built(class) => {
                let known = classes.iter().position(|it| **it == **class);
                classes.extend(known.is_none().then(|| class.to_string()));
                2 + known.unwrap_or(classes.len() - 1) as u32
            }
        };
        let built_as = self.placed.values().map(code).collect();
        let numbers = |is_needed: fn(&Rank) -> bool, pick| match self.ranks.iter().any(is_needed) {
            true => order::differences(&self.ranks, pick),
            false => Vec::new(),
        };
        let names = self.placed.keys().filter_map(|id| id.name());
        Roster {
            actors: self.actors.clone(),
            placed: self.placed.keys().map(|id| id.to_bits()).collect(),
            components: self.components.clone(),
            names: names.map(str::to_owned).collect(),
            built_as,
            classes,
            ranks: numbers(|it| it.shown != 0, |it| it.shown),
            held_ranks: numbers(|it| it.held != it.shown, |it| it.held),
            strays: self.strays.clone(),
            is_unvisited: self.is_unvisited,
        }
    }

    /// Takes these actors out, with their records. The level was still built with them.
    pub fn take(&mut self, ids: &HashSet<u64>, limits: &Limits) -> Result<Self> {
        let mut taken = Self {
            components: self.components.clone(),
            ..Self::default()
        };
        let mut left = Vec::new();
        for batch in &self.batches {
            (taken.batches).extend(batch.retain(limits, |id| ids.contains(&id))?);
            left.extend(batch.retain(limits, |id| !ids.contains(&id))?);
        }
        self.batches = left;
        (taken.actors, taken.ranks) = self.unlist(ids);
        Ok(taken)
    }

    /// Adds the actors that [`take`](Self::take) gave.
    pub fn give(&mut self, arrivals: Self, limits: &Limits) -> Result<()> {
        if self.is_unvisited && self.actors.is_empty() {
            self.components = arrivals.components;
        }
        self.actors.extend(arrivals.actors);
        self.ranks.extend(arrivals.ranks);
        (arrivals.batches.into_iter()).try_for_each(|it| it.add_apart(&mut self.batches, limits))
    }

    /// Makes it as if it had never had these actors, or the batches for which `is_pruned` is true.
    pub fn forget(
        &mut self,
        mut actors: HashSet<u64>,
        is_pruned: impl FnMut(&Batch) -> bool,
        limits: &Limits,
    ) -> Result<()> {
        let batches = batches_without(&self.batches, &mut actors, is_pruned, limits)?;
        self.unlist(&actors);
        self.placed.retain(|id, _| !actors.contains(&id.to_bits()));
        // An actor's lack of a pruned component no longer means that it had none.
        let is_left =
            |name: &String, batches: &[Batch]| batches.iter().any(|batch| batch.name == *name);
        (self.components).retain(|name| is_left(name, &batches) || !is_left(name, &self.batches));
        self.batches = batches;
        Ok(())
    }

    /// Takes these ids out of `actors`, and gives those that were there with their ranks.
    fn unlist(&mut self, ids: &HashSet<u64>) -> (Vec<u64>, Vec<Rank>) {
        let listed = self.actors.drain(..).zip(self.ranks.drain(..));
        let (taken, left): (Vec<_>, Vec<_>) = listed.partition(|(id, _)| ids.contains(id));
        (self.actors, self.ranks) = left.into_iter().unzip();
        taken.into_iter().unzip()
    }
}

/// The actors that have a class's record among these batches.
pub(super) fn actors_of(batches: &[Batch], limits: &Limits) -> Result<Vec<u64>> {
    let mut actors = Vec::new();
    for batch in batches.iter().filter(|batch| batch.role == Role::Class) {
        actors.extend(batch.ids(limits)?);
    }
    Ok(actors)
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
