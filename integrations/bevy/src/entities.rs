//! Bevy's entities and components as the world layer's actors and components.

use crate::Saved;
use crate::hierarchy::rehang;
use bevy_ecs::entity::{EntityHashSet, EntityIndex};
use bevy_ecs::prelude::*;
use savegame::world::{ActorId, Home, engine};
use savegame::{FromSave, SaveGame};
use std::marker::PhantomData;

/// Shows each saved entity that has a `C`. Unlike a query, it also finds disabled ones.
pub(crate) fn each_saved<C: Component>(world: &World, mut visit: impl FnMut(Entity, &Saved, &C)) {
    let Some((saved, wanted)) = world.component_id::<Saved>().zip(world.component_id::<C>()) else {
        return;
    };
    let archetypes = world.archetypes().iter();
    for archetype in archetypes.filter(|it| it.contains(saved) && it.contains(wanted)) {
        for entity in archetype.entities().iter().map(|it| world.entity(it.id())) {
            if let Some((saved, component)) = entity.get().zip(entity.get()) {
                visit(entity.id(), saved, component);
            }
        }
    }
}

/// The one class. All that an entity has is in its components.
#[derive(SaveGame)]
pub(crate) struct BevyEntity;

pub(crate) struct Entities;

impl engine::Storage<World> for Entities {
    type Value = BevyEntity;
    type Key = Entity;

    fn each(&self, world: &mut World, mut visit: impl FnMut(Entity, ActorId, &BevyEntity)) {
        engine::Class::list(self, world, |entity, id, _| visit(entity, id, &BevyEntity));
    }

    fn modify(&self, _: &mut World, _: Entity, change: impl FnOnce(&mut BevyEntity)) {
        change(&mut BevyEntity);
    }
}

impl engine::Class<World> for Entities {
    const IS_ORDERED: bool = false;

    fn list(&self, world: &mut World, mut visit: impl FnMut(Entity, ActorId, &Home)) {
        each_saved::<Saved>(world, |entity, saved, _| {
            visit(entity, saved.id(), &saved.home)
        });
    }

    fn id_at(&self, world: &mut World, entity: Entity) -> Option<ActorId> {
        world.get(entity).map(Saved::id)
    }

    fn spawn(
        &self,
        world: &mut World,
        id: ActorId,
        home: Home,
        _: BevyEntity,
    ) -> savegame::Result<Entity> {
        Ok(world.spawn(Saved::new(id).with_home(home)).id())
    }

    fn set_home(&self, world: &mut World, entity: Entity, home: Home) {
        if let Some(mut saved) = world.get_mut::<Saved>(entity) {
            saved.home = home;
        }
    }

    fn remove(&self, world: &mut World, removed: &[Entity], _: &[Entity]) {
        despawn(world, removed);
    }

    fn mark<'a>(&self, world: &'a mut World, entity: Entity) -> Option<&'a engine::Mark> {
        world.get::<Saved>(entity).map(|saved| &saved.mark)
    }

    /// No world reaches this index. The one above it is that of the dead links.
    fn stand_in(_: ActorId, number: u32) -> Option<Entity> {
        let dead = Entity::PLACEHOLDER;
        let index = EntityIndex::from_raw_u32(dead.index_u32() - 1)?;
        let generation = dead.generation().after_versions(number);
        Some(Entity::from_index_and_generation(index, generation))
    }

    fn finish(&self, world: &mut World, _: &[Entity]) {
        rehang(world);
    }
}

/// Despawns entities with their descendants, except for saved ones that are not among them.
pub(crate) fn despawn(world: &mut World, entities: &[Entity]) {
    let doomed: EntityHashSet = entities.iter().copied().collect();
    let (mut parents, mut survivors) = (entities.to_vec(), Vec::new());
    while let Some(parent) = parents.pop() {
        for &child in world.get::<Children>(parent).into_iter().flatten() {
            match world.get::<Saved>(child) {
                None => parents.push(child),
                Some(_) if doomed.contains(&child) => {}
                Some(_) => survivors.push(child),
            }
        }
    }
    for survivor in survivors {
        if let Ok(mut survivor) = world.get_entity_mut(survivor) {
            survivor.remove::<ChildOf>();
        }
    }
    for entity in entities {
        // It is gone already if its parent came first.
        if let Ok(entity) = world.get_entity_mut(*entity) {
            entity.despawn();
        }
    }
}

/// A component that is saved as it is.
pub(crate) struct Plain<C>(pub PhantomData<fn() -> C>);

impl<C: Component + FromSave> engine::Storage<World> for Plain<C> {
    type Value = C;
    type Key = Entity;

    fn each(&self, world: &mut World, mut visit: impl FnMut(Entity, ActorId, &C)) {
        each_saved(world, |entity, saved, value| {
            visit(entity, saved.id(), value)
        });
    }

    fn modify(&self, world: &mut World, entity: Entity, change: impl FnOnce(&mut C)) {
        // Also for immutable components, and it runs their hooks.
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.modify_component(change);
        }
    }
}

impl<C: Component + FromSave> engine::Component<World> for Plain<C> {
    fn insert(&self, world: &mut World, entity: Entity, value: C) {
        insert(world, entity, value);
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        remove::<C>(world, entity);
    }
}

/// A component `C` that is saved as an `S`.
pub(crate) struct Converted<C, S>(pub PhantomData<fn(C) -> S>);

impl<C, S> engine::Storage<World> for Converted<C, S>
where
    C: Component,
    S: FromSave + for<'a> From<&'a C> + Into<C> + 'static,
{
    type Value = S;
    type Key = Entity;

    fn each(&self, world: &mut World, mut visit: impl FnMut(Entity, ActorId, &S)) {
        each_saved::<C>(world, |entity, saved, it| {
            visit(entity, saved.id(), &it.into())
        });
    }

    fn modify(&self, world: &mut World, entity: Entity, change: impl FnOnce(&mut S)) {
        if let Some(mut value) = world.get::<C>(entity).map(S::from) {
            change(&mut value);
            insert::<C>(world, entity, value.into());
        }
    }
}

impl<C, S> engine::Component<World> for Converted<C, S>
where
    C: Component,
    S: FromSave + for<'a> From<&'a C> + Into<C> + 'static,
{
    fn insert(&self, world: &mut World, entity: Entity, value: S) {
        insert::<C>(world, entity, value.into());
    }

    fn remove(&self, world: &mut World, entity: Entity) {
        remove::<C>(world, entity);
    }
}

// An observer of an earlier change may have despawned the entity.
fn insert<C: Component>(world: &mut World, entity: Entity, component: C) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.insert(component);
    }
}

pub(crate) fn remove<C: Component>(world: &mut World, entity: Entity) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.remove::<C>();
    }
}
