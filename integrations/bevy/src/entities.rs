//! Bevy's entities as the world layer's actors.

use crate::chore::Chore;
use crate::hierarchy::Displaced;
use crate::homes::Homes;
use crate::newcomers::Newcomers;
use crate::shelf::Shelf;
use crate::staging::Staging;
use crate::{Saved, baseline, delivery, raw, removal, repair, starting};
use bevy_ecs::archetype::{Archetype, ArchetypeEntity};
use bevy_ecs::entity::{EntityHashMap, EntityIndex};
use bevy_ecs::prelude::*;
use savegame::SaveGame;
use savegame::world::{ActorId, Home, engine};

/// Shows each live, listed entity that has a `C`. Unlike a query, it also finds disabled ones.
pub(crate) fn each_saved<'w, C: Component>(
    world: &'w World,
    mut visit: impl FnMut(Entity, &'w Saved, &'w C),
) {
    let shelf = world.resource::<Shelf>();
    let is_all_listed = shelf.copies.is_empty() && shelf.superseded.is_empty();
    for (archetype, entities) in runs(world, saved_archetypes::<C>(world).collect()) {
        let markers = raw::column::<Saved>(world, archetype).unwrap_or_default();
        let components = raw::column::<C>(world, archetype);
        for it in entities {
            let (entity, row) = (it.id(), it.table_row().index());
            let component = components.map_or_else(|| world.get(entity), |all| all.get(row));
            if let Some((saved, component)) = markers.get(row).zip(component)
                && (is_all_listed || shelf.is_listed(entity))
            {
                visit(entity, saved, component);
            }
        }
    }
}

/// The entities of these archetypes, in the order in which they are shown.
fn runs<'w>(
    world: &World,
    archetypes: Vec<&'w Archetype>,
) -> Vec<(&'w Archetype, &'w [ArchetypeEntity])> {
    let whole = archetypes.into_iter().map(|it| (it, it.entities()));
    if !world.contains_resource::<SteadyOrder>() {
        return whole.collect();
    }
    let ascending =
        |a: &ArchetypeEntity, b: &ArchetypeEntity| a.id().index_u32() + 1 == b.id().index_u32();
    let runs = whole.flat_map(|(it, all)| all.chunk_by(ascending).map(move |run| (it, run)));
    let mut runs = Vec::from_iter(runs);
    runs.sort_unstable_by_key(|(_, run)| run[0].id().index_u32());
    runs
}

/// The archetypes of the live, saved entities that have a `C`.
pub(crate) fn saved_archetypes<C: Component>(world: &World) -> impl Iterator<Item = &Archetype> {
    let ids = world.component_id::<Saved>().zip(world.component_id::<C>());
    world.archetypes().iter().filter(move |it| {
        !it.is_empty()
            && ids.is_some_and(|(saved, wanted)| it.contains(saved) && it.contains(wanted))
    })
}

/// While it is there, entities are shown in an order that their unsaved components do not change.
#[derive(Resource)]
pub(crate) struct SteadyOrder;

/// Shows each listed entity, live or cleared, and the level that it is saved with.
pub(crate) fn each_listed(world: &World, mut visit: impl FnMut(Entity, &Saved, &Home)) {
    let (mut homes, shelf) = (Homes::new(world), world.resource::<Shelf>());
    let mut components = saved_archetypes::<Saved>(world).flat_map(Archetype::iter_components);
    let has_owners = components.any(|id| raw::accessor(world, id).is_some());
    each_saved::<Saved>(world, |entity, saved, _| {
        let leader = match has_owners {
            true => homes.leader(entity, saved),
            false => saved,
        };
        visit(entity, saved, &leader.home);
    });
    for (entity, cleared) in shelf.cleared().filter(|it| shelf.is_listed(it.0)) {
        visit(entity, &cleared.saved, &cleared.level);
    }
}

/// The marker of an entity that is live, about to be, or cleared.
pub(crate) fn marker(world: &World, entity: Entity) -> Option<&Saved> {
    let live = world
        .get(entity)
        .or_else(|| Newcomers::marker(world, entity));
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
        each_saved::<Saved>(world, |entity, saved, _| {
            visit(entity, saved.id(), &BevyEntity)
        });
        let shelf = world.resource::<Shelf>();
        for (entity, cleared) in shelf.cleared().filter(|it| shelf.is_listed(it.0)) {
            visit(entity, cleared.saved.id(), &BevyEntity);
        }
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
        Ok(Newcomers::spawn(world, Saved::new(id).with_home(home)))
    }

    fn set_home(&self, world: &mut World, entity: Entity, home: Home) {
        (world.resource_mut::<Staging>().owners_levels).remove(&entity);
        if let Some(newcomer) = world
            .resource_mut::<Newcomers>()
            .into_inner()
            .marker_mut(entity)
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
        let (dismissal, restored) = (removal::dismissal_of_superseded(world), restored.to_vec());
        let delivery = Chore::planned(move |world| delivery::of_restored(world, &restored));
        Staging::hold_back(world, Chore::in_turn([dismissal, delivery]));
    }

    fn dismiss(&self, world: &mut World, removed: &[Entity], _: &[Entity]) {
        Staging::hold_back(world, removal::dismissal(removed.to_vec()));
    }

    fn review(&self, world: &mut World, unknown: &[Entity]) {
        let dismissal = removal::dismissal_of_superseded(world);
        let resets = Chore::for_each(unknown.to_vec(), baseline::reset);
        Staging::hold_back(world, Chore::in_turn([dismissal, resets, repair::repair()]));
    }

    fn release(&self, world: &mut World, most: usize) -> usize {
        Staging::release(world, most)
    }

    fn conclude(&self, world: &mut World) -> Vec<(&'static str, ActorId)> {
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
