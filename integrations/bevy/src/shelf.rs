//! What is saved of an entity although Bevy does not have it.
//!
//! That is a parent or a relationship whose other end is away, and all of an entity that was cleared
//! with its level. A cleared entity keeps its `Entity`, so that links to it hold.

use crate::Saved;
use crate::column::{Memento, Values, components_of, put, take};
use crate::hierarchy::Parentage;
use crate::staging::Change;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use savegame::world::Home;
use savegame::world::engine::SavedName;

#[derive(Resource, Default)]
pub(crate) struct Shelf {
    pub entries: EntityHashMap<Shelved>,
    /// The entities of a level that was built again, until they have taken over its state.
    pub copies: EntityHashSet,
    /// The entities that the restore under way has no use for. They go once it cannot fail.
    pub superseded: EntityHashSet,
}

#[derive(Default)]
pub(crate) struct Shelved {
    pub cleared: Option<Cleared>,
    pub values: Values,
    pub positions: Vec<(ComponentId, u32)>,
    pub parentage: Option<Parentage>,
    /// The parent that the entity has meanwhile. If it gets another, `parentage` no longer holds.
    pub foster_parent: Option<Entity>,
}

pub(crate) struct Cleared {
    pub saved: Saved,
    /// Its own home, or its owner's.
    pub level: Home,
    /// A component whose value could not be kept.
    pub unsavable: Option<SavedName>,
}

impl Shelved {
    pub fn put(&mut self, id: ComponentId, value: Memento, position: Option<u32>) {
        put(&mut self.values, id, value);
        position
            .into_iter()
            .for_each(|it| put(&mut self.positions, id, it));
    }

    pub fn parentage(&self, world: &World, entity: Entity) -> Option<&Parentage> {
        let parent = world.get(entity).map(ChildOf::parent);
        self.parentage
            .as_ref()
            .filter(|_| parent == self.foster_parent)
    }
}

impl Shelf {
    pub fn get(world: &World, entity: Entity) -> Option<&Shelved> {
        world.resource::<Self>().entries.get(&entity)
    }

    pub fn entry(world: &mut World, entity: Entity) -> &mut Shelved {
        let shelf = world.resource_mut::<Self>().into_inner();
        shelf.entries.entry(entity).or_default()
    }

    pub fn cleared(&self) -> impl Iterator<Item = (Entity, &Cleared)> {
        (self.entries.iter()).filter_map(|(entity, it)| Some((*entity, it.cleared.as_ref()?)))
    }

    pub fn is_cleared(world: &World, entity: Entity) -> bool {
        Self::get(world, entity).is_some_and(|it| it.cleared.is_some())
    }

    /// Whether the world layer is told of the entity.
    pub fn is_listed(&self, entity: Entity) -> bool {
        !self.copies.contains(&entity) && !self.superseded.contains(&entity)
    }

    pub fn each(world: &World, mut visit: impl FnMut(Entity, &Saved, &Shelved)) {
        let shelf = world.resource::<Self>();
        for (&entity, shelved) in shelf.entries.iter().filter(|it| shelf.is_listed(*it.0)) {
            let cleared = shelved.cleared.as_ref().map(|it| &it.saved);
            if let Some(saved) = cleared.or_else(|| world.get(entity)) {
                visit(entity, saved, shelved);
            }
        }
    }

    /// Takes off the shelf what a change replaces.
    pub fn hand_over(world: &mut World, entity: Entity, change: &mut Change) {
        let entries = &mut world.resource_mut::<Self>().into_inner().entries;
        if change.is_whole {
            entries.remove(&entity);
        } else if let Some(shelved) = entries.get_mut(&entity) {
            for id in change
                .targets
                .iter()
                .map(|it| it.0)
                .chain(change.absent.iter().copied())
            {
                take(&mut shelved.values, id);
                change
                    .positions
                    .extend(take(&mut shelved.positions, id).map(|it| (id, it)));
            }
            shelved.parentage.take_if(|_| change.parentage.is_some());
        }
    }

    pub fn update_cleared(world: &mut World, entity: Entity, change: Change) {
        let shelved = Self::entry(world, entity);
        change
            .absent
            .iter()
            .for_each(|id| _ = take(&mut shelved.values, *id));
        change
            .values
            .into_iter()
            .for_each(|(id, it)| put(&mut shelved.values, id, it));
        change
            .positions
            .into_iter()
            .for_each(|(id, it)| put(&mut shelved.positions, id, it));
        shelved.parentage = change.parentage.or(shelved.parentage.take());
    }

    /// Forgets what the game has replaced or despawned since.
    pub fn tidy(world: &mut World) {
        let mut entries = std::mem::take(&mut world.resource_mut::<Self>().entries);
        entries.retain(|&entity, shelved| {
            if shelved.cleared.is_some() {
                return true;
            }
            let present = components_of(world, entity);
            shelved.values.retain(|it| !present.contains(&it.0));
            shelved.positions.retain(|it| !present.contains(&it.0));
            if shelved.parentage(world, entity).is_none() {
                shelved.parentage = None;
            }
            let is_empty = shelved.values.is_empty() && shelved.parentage.is_none();
            !is_empty && world.get::<Saved>(entity).is_some()
        });
        world.resource_mut::<Self>().entries = entries;
    }
}
