//! Tells the entities that build a level again from those that play spawns at the same time.

use crate::address::unsaved_line;
use crate::arrivals::Arrival;
use crate::clearing::Moment;
use crate::column::Columns;
use crate::entities::each_listed;
use crate::held::HeldResources;
use crate::shelf::Shelf;
use crate::{SaveMessage, Saved, SavedWorld};
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};
use savegame::world::Home;

/// The live arrivals that are copies. The game is told what becomes of the spawned ones.
pub(crate) fn among(world: &mut World, arrivals: &[Arrival]) -> EntityHashSet {
    let (placed, spawned): (Vec<_>, Vec<_>) =
        (suspects(world, arrivals).into_iter()).partition(|it| it.id.is_placed());
    let mut copies = EntityHashSet::from_iter(placed.iter().map(|it| it.entity));
    if spawned.is_empty() {
        return copies;
    }
    let (tied, partial) = (
        tied_to(world, &placed, &spawned),
        partly_built(world, &placed),
    );
    let is_doubtful = |it: &Arrival| it.moment == Moment::Play && !tied.contains(&it.entity);
    let (mut kept, mut dropped) = (Vec::new(), Vec::new());
    for it in &spawned {
        match is_doubtful(it) && partial.contains(&it.home) {
            true => kept.push(it.entity),
            false => dropped.push(it.entity),
        }
    }
    if spawned.iter().any(|it| is_doubtful(it)) {
        log::warn!(
            target: "savegame",
            "placed entities were spawned again along with others that may be the level's or play's: \
             {} stay and {} give way to the saved ones; make a level's entities `Saved::placed`, and \
             spawn it in an `OnEnter` or in a later schedule than play",
            kept.len(),
            dropped.len(),
        );
    }
    copies.extend(dropped.iter().copied());
    world.write_message(SaveMessage::SpawnedAgain { kept, dropped });
    copies
}

/// What came in an earlier schedule than the first placed one is play, and so is what is spawned into
/// a level which is not being set up.
fn suspects<'a>(world: &World, arrivals: &'a [Arrival]) -> Vec<&'a Arrival> {
    let placed = arrivals.iter().filter(|it| it.id.is_placed());
    let start = placed.clone().next().map_or(0, |it| it.batch);
    let cleared = world.resource::<Shelf>().cleared().map(|it| &it.1.level);
    let levels = HashSet::<&Home>::from_iter(placed.map(|it| &it.home).chain(cleared));
    let is_after_load = world.resource::<HeldResources>().awaits_setup;
    let is_suspect = |it: &&Arrival| {
        it.batch >= start
            && (is_after_load || levels.contains(&it.home))
            && world.get::<Saved>(it.entity).is_some()
    };
    arrivals.iter().filter(is_suspect).collect()
}

/// The arrivals that parents and links, in either direction, join to a placed one that the world knows.
fn tied_to(world: &World, placed: &[&Arrival], spawned: &[&Arrival]) -> EntityHashSet {
    let all = placed.iter().chain(spawned).map(|it| it.entity);
    let mut neighbors = EntityHashMap::from_iter(all.clone().map(|it| (it, Vec::new())));
    for entity in all {
        for other in referents(world, entity) {
            if let Some(theirs) = neighbors.get_mut(&other) {
                theirs.push(entity);
                neighbors.entry(entity).or_default().push(other);
            }
        }
    }
    let saved = world.resource::<SavedWorld>();
    let known = placed.iter().filter(|it| saved.knows_placed(it.id));
    let (mut next, mut tied) = (
        Vec::from_iter(known.map(|it| it.entity)),
        EntityHashSet::new(),
    );
    while let Some(entity) = next.pop() {
        tied.insert(entity);
        next.extend(neighbors.remove(&entity).into_iter().flatten());
    }
    tied
}

/// The targets of an entity's links, and its nearest saved ancestor.
fn referents(world: &World, entity: Entity) -> Vec<Entity> {
    let parent_of = |it| world.get(it).map(ChildOf::parent);
    let top = unsaved_line(world, parent_of(entity)).last();
    let mut values = world.resource::<Columns>().mementos(world, entity);
    let targets = values.iter_mut().flat_map(|it| it.1.keys_mut());
    (targets
        .map(|it| *it)
        .chain(parent_of(top.unwrap_or(entity))))
    .collect()
}

/// The levels that get no more than half of their placed entities, as when they are built lazily.
fn partly_built(world: &World, placed: &[&Arrival]) -> HashSet<Home> {
    let ids = HashSet::<_>::from_iter(placed.iter().map(|it| it.id));
    let mut leads = HashMap::<Home, isize>::default();
    for it in placed {
        *leads.entry(it.home.clone()).or_default() += 1;
    }
    each_listed(world, |_, saved, level| {
        if saved.id().is_placed() && !ids.contains(&saved.id()) {
            *leads.entry(level.clone()).or_default() -= 1;
        }
    });
    (leads.into_iter().filter(|it| it.1 <= 0).map(|it| it.0)).collect()
}
