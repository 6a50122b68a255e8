//! Bevy's entities as the world layer's actors.

use crate::delivery::{self, Hooks};
use crate::hierarchy::Displaced;
use crate::homes::Homes;
use crate::shelf::Shelf;
use crate::staging::Staging;
use crate::{Saved, baseline, removal, repair, starting};
use bevy_ecs::entity::{EntityHashMap, EntityIndex};
use bevy_ecs::prelude::*;
use savegame::SaveGame;
use savegame::world::{ActorId, Home, engine};
use std::collections::BTreeSet;

/// Shows each live, listed entity that has a `C`. Unlike a query, it also finds disabled ones.
pub(crate) fn each_saved<'w, C: Component>(
    world: &'w World,
    mut visit: impl FnMut(Entity, &'w Saved, &'w C),
) {
    let Some((saved, wanted)) = world.component_id::<Saved>().zip(world.component_id::<C>()) else {
        return;
    };
    let (archetypes, shelf) = (world.archetypes().iter(), world.resource::<Shelf>());
    let entities = (archetypes.filter(|it| it.contains(saved) && it.contains(wanted)))
        .flat_map(|it| it.entities().iter().map(|it| it.id()))
        .filter(|it| shelf.is_listed(*it));
    let show = |entity: Entity| {
        let entity = world.entity(entity);
        if let Some((saved, component)) = entity.get().zip(entity.get()) {
            visit(entity.id(), saved, component);
        }
    };
    match world.contains_resource::<SteadyOrder>() {
        true => BTreeSet::from_iter(entities).into_iter().for_each(show),
        false => entities.for_each(show),
    }
}

/// While it is there, entities are shown in an order that their unsaved components do not change.
#[derive(Resource)]
pub(crate) struct SteadyOrder;

/// Shows each listed entity, live or cleared, and the level that it is saved with.
pub(crate) fn each_listed(world: &World, mut visit: impl FnMut(Entity, &Saved, &Home)) {
    let (mut homes, shelf) = (Homes::new(world), world.resource::<Shelf>());
    each_saved::<Saved>(world, |entity, saved, _| {
        visit(entity, saved, &homes.leader(entity, saved).home);
    });
    for (entity, cleared) in shelf.cleared().filter(|it| shelf.is_listed(it.0)) {
        visit(entity, &cleared.saved, &cleared.level);
    }
}

/// The marker of an entity that is live, about to be, or cleared.
pub(crate) fn marker(world: &World, entity: Entity) -> Option<&Saved> {
    let live = world
        .get(entity)
        .or_else(|| Staging::newcomer(world, entity));
    live.or_else(|| Some(&Shelf::get(world, entity)?.cleared.as_ref()?.saved))
}

/// The one class. All that an entity has is in its components.
#[derive(SaveGame)]
pub(crate) struct BevyEntity;

pub(crate) struct Entities;

impl engine::Storage<World> for Entities {
    type Value = BevyEntity;
    type Key = Entity;

    fn each(&self, world: &mut World, mut visit: impl FnMut(Entity, ActorId, &BevyEntity)) {
        each_listed(world, |entity, saved, _| {
            visit(entity, saved.id(), &BevyEntity)
        });
    }

    fn modify(&self, _: &mut World, _: Entity, change: impl FnOnce(&mut BevyEntity)) {
        change(&mut BevyEntity);
    }
}

impl engine::Class<World> for Entities {
    const IS_ORDERED: bool = false;

    fn list(&self, world: &mut World, mut visit: impl FnMut(Entity, ActorId, &Home)) {
        let mut borrowed = EntityHashMap::default();
        each_listed(world, |entity, saved, level| {
            if saved.home != *level {
                borrowed.insert(entity, level.clone());
            }
            visit(entity, saved.id(), level);
        });
        world.resource_mut::<Staging>().owners_levels = borrowed;
    }

    fn id_at(&self, world: &mut World, entity: Entity) -> Option<ActorId> {
        marker(world, entity).map(Saved::id)
    }

    fn spawn(
        &self,
        world: &mut World,
        id: ActorId,
        home: Home,
        _: BevyEntity,
    ) -> savegame::Result<Entity> {
        let entity = world.spawn_empty().id();
        Staging::change(world, entity).newcomer = Some(Saved::new(id).with_home(home));
        Ok(entity)
    }

    fn set_home(&self, world: &mut World, entity: Entity, home: Home) {
        let staging = world.resource_mut::<Staging>().into_inner();
        staging.owners_levels.remove(&entity);
        if let Some(newcomer) =
            (staging.changes.get_mut(&entity)).and_then(|it| it.newcomer.as_mut())
        {
            newcomer.home = home;
        } else if let Some(mut saved) = world.get_mut::<Saved>(entity) {
            saved.home = home;
        } else if Shelf::is_cleared(world, entity) {
            let cleared = Shelf::entry(world, entity).cleared.iter_mut();
            cleared.for_each(|it| (it.saved.home, it.level) = (home.clone(), home.clone()));
        }
    }

    fn remove(&self, world: &mut World, removed: &[Entity], _: &[Entity]) {
        removal::despawn(world, removed);
    }

    fn mark<'a>(&self, world: &'a mut World, entity: Entity) -> Option<&'a engine::Mark> {
        let saved = marker(world, entity)?;
        // A spawned entity has walked if its owner has. A placed one has a past of its own.
        match saved.id().is_placed() {
            true => Some(&saved.mark),
            false => Some(&Homes::new(world).leader(entity, saved).mark),
        }
    }

    /// No world reaches this index. The one above it is that of the dead links.
    fn stand_in(_: ActorId, number: u32) -> Option<Entity> {
        let dead = Entity::PLACEHOLDER;
        let index = EntityIndex::from_raw_u32(dead.index_u32() - 1)?;
        let generation = dead.generation().after_versions(number);
        Some(Entity::from_index_and_generation(index, generation))
    }

    fn finish(&self, world: &mut World, restored: &[Entity]) {
        starting::fix(world);
        removal::despawn_superseded(world);
        delivery::prepare(world, restored);
    }

    fn release(&self, world: &mut World) -> bool {
        delivery::deliver_next(world, Hooks::Run)
    }

    fn conclude(&self, world: &mut World, unknown: &[Entity]) -> Vec<(&'static str, ActorId)> {
        removal::despawn_superseded(world);
        unknown.iter().for_each(|it| baseline::reset(world, *it));
        repair::repair(world);
        let displaced = std::mem::take(&mut world.resource_mut::<Displaced>().0);
        let ids = displaced
            .iter()
            .filter_map(|it| world.get(*it).map(Saved::id));
        ids.map(|id| ("ChildOf", id)).collect()
    }

    fn note_stored(&self, world: &mut World, stored: &[Entity]) {
        if !stored.is_empty() {
            removal::shelve_ties_into(world, stored);
            baseline::forget(world, stored);
        }
        world.resource_mut::<crate::order::Order>().forget();
    }
}
