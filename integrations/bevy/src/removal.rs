//! The plugin's own despawns, which take no other saved entity along and leave none behind.

use crate::arrivals::Arrivals;
use crate::chore::Chore;
use crate::column::{Columns, components_of};
use crate::hierarchy::{Parentage, Survey};
use crate::shelf::Shelf;
use crate::staging::Staging;
use crate::{Saved, raw};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

/// A saved entity's relationship to an entity that is about to be despawned.
pub(crate) struct Tie {
    pub source: Entity,
    pub relationship: ComponentId,
    /// Whether Bevy would despawn the source too.
    pub is_owned: bool,
}

/// The ties into these entities, and into the unsaved ones that Bevy despawns with them.
pub(crate) fn ties_into(world: &World, entities: &[Entity]) -> Vec<Tie> {
    let (mut doomed, mut ties) = (entities.to_vec(), Vec::new());
    let mut seen = EntityHashSet::from_iter(entities.iter().copied());
    while let Some(target) = doomed.pop() {
        for &id in components_of(world, target) {
            let Some(accessor) = raw::accessor(world, id) else {
                continue;
            };
            let (relationship, is_owned) = (accessor.counterpart_id(), accessor.linked_spawn());
            for source in raw::sources_of(world, target, id) {
                match world.get::<Saved>(source) {
                    Some(_) if seen.contains(&source) => {}
                    Some(_) => ties.push(Tie {
                        source,
                        relationship,
                        is_owned,
                    }),
                    None => doomed.extend((is_owned && seen.insert(source)).then_some(source)),
                }
            }
        }
    }
    ties
}

/// Keeps the ties into a level that leaves, so that they are back when it is.
pub(crate) fn shelve_ties_into(world: &mut World, leaving: &[Entity]) {
    let (columns, mut survey) = (Columns::of(world), Survey::default());
    for Tie {
        source,
        relationship,
        ..
    } in ties_into(world, leaving)
    {
        if Some(relationship) == world.component_id::<ChildOf>() {
            let parentage = Parentage::of(world, source, &mut survey);
            let shelved = Shelf::entry(world, source);
            (shelved.parentage, shelved.foster_parent) = (parentage, None);
        } else if let Some(value) =
            (columns.get(relationship)).and_then(|it| (it.memento)(world, source))
        {
            let position = survey.positions.of_source(world, relationship, source);
            Shelf::entry(world, source).put(relationship, value, position);
        }
    }
}

/// Despawns entities with all that they own, except for saved ones that are not among them.
pub(crate) fn despawn(world: &mut World, entities: &[Entity]) {
    without_offspring(world, |world| despawn_plainly(world, entities));
}

/// [`despawn`] as a chore.
pub(crate) fn dismissal(entities: Vec<Entity>) -> Chore {
    let doomed = EntityHashSet::from_iter(entities.iter().copied());
    let rescues = Chore::for_each(entities.clone(), move |world, entity| {
        let mut ties = ties_into(world, &[entity]);
        ties.retain(|it| !doomed.contains(&it.source));
        if !ties.is_empty() {
            without_offspring(world, |world| cut_owned(world, &ties));
        }
    });
    let despawns = Chore::for_each(entities, |world, entity| {
        without_offspring(world, |world| despawn_with_owned(world, entity));
    });
    Chore::in_turn([rescues, despawns])
}

pub(crate) fn dismissal_of_superseded(world: &mut World) -> Chore {
    let superseded = std::mem::take(&mut world.resource_mut::<Shelf>().superseded);
    dismissal(Vec::from_iter(superseded))
}

fn despawn_plainly(world: &mut World, entities: &[Entity]) {
    cut_owned(world, &ties_into(world, entities));
    (entities.iter()).for_each(|it| despawn_with_owned(world, *it));
}

fn cut_owned(world: &mut World, ties: &[Tie]) {
    for tie in ties.iter().filter(|it| it.is_owned) {
        if let Ok(mut survivor) = world.get_entity_mut(tie.source) {
            survivor.remove_by_id(tie.relationship);
        }
    }
}

fn despawn_with_owned(world: &mut World, entity: Entity) {
    world.resource_mut::<Shelf>().entries.remove(&entity);
    world.resource_mut::<Staging>().changes.remove(&entity);
    // It is gone already if its owner came first.
    if let Ok(entity) = world.get_entity_mut(entity) {
        entity.despawn();
    }
}

/// Runs `work`, and despawns the saved entities that hooks and observers spawn meanwhile, such as a
/// newcomer's axe or a monster's loot. The save has those that should be there.
pub(crate) fn without_offspring(world: &mut World, work: impl FnOnce(&mut World)) {
    /// Despawning runs observers too, and a game may spawn a saved entity for each one that goes.
    const GENERATIONS: usize = 16;

    let outer = world
        .resource_mut::<Arrivals>()
        .offspring
        .replace(Vec::new());
    work(world);
    for _ in 0..GENERATIONS {
        let offspring = world
            .resource_mut::<Arrivals>()
            .offspring
            .replace(Vec::new());
        match offspring.filter(|it| !it.is_empty()) {
            Some(offspring) => despawn_plainly(world, &offspring),
            None => break,
        }
    }
    world.resource_mut::<Arrivals>().offspring = outer;
}
