//! Which level an entity is saved with: its own, or that of its owner.

use crate::column::Columns;
use crate::entities::{each_listed, each_saved};
use crate::record::Record;
use crate::staging::Staging;
use crate::{Saved, raw};
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHash;
use bevy_ecs::prelude::*;
use savegame::SaveGame;
use savegame::world::{ActorId, Home};
use std::collections::HashMap;

/// Follows owners, each once.
pub(crate) struct Homes<'w> {
    world: &'w World,
    /// The relationships that mean ownership. The game's own come before `ChildOf`.
    owning: Vec<ComponentId>,
    /// For each owner, the marker that has its level.
    known: HashMap<Entity, Option<&'w Saved>, EntityHash>,
}

impl<'w> Homes<'w> {
    pub fn new(world: &'w World) -> Self {
        let relationships = world.resource::<Columns>().relationships().map(|it| it.id);
        let is_owning = |id: &_| raw::accessor(world, *id).is_some_and(|it| it.linked_spawn());
        let owning = relationships
            .filter(is_owning)
            .chain(world.component_id::<ChildOf>());
        Self {
            world,
            owning: owning.collect(),
            known: HashMap::default(),
        }
    }

    /// The marker whose home applies to an entity: its own, or an owner's.
    pub fn leader(&mut self, entity: Entity, saved: &'w Saved) -> &'w Saved {
        let (mut line, mut leader, mut next) = (Vec::new(), None, self.owner_of(entity));
        while let Some(owner) = next {
            if let Some(known) = self.known.get(&owner) {
                leader = *known;
                break;
            }
            // This entry also ends a cycle of owners.
            self.known.insert(owner, self.world.get(owner));
            line.push(owner);
            next = self.owner_of(owner);
        }
        for owner in line.into_iter().rev() {
            leader = self
                .world
                .get(owner)
                .map(|it| choose(it, leader))
                .or(leader);
            self.known.insert(owner, leader);
        }
        choose(saved, leader)
    }

    pub fn level(&mut self, entity: Entity) -> Option<&'w Home> {
        Some(&self.leader(entity, self.world.get(entity)?).home)
    }

    fn owner_of(&self, entity: Entity) -> Option<Entity> {
        (self.owning.iter()).find_map(|id| raw::target_of(self.world, entity, *id))
    }
}

/// A persistent owner takes along all that it has. Any other takes what was spawned with the default
/// home, since a placed entity, such as the player on a cart, has been given its level on purpose.
fn choose<'a>(own: &'a Saved, owner: Option<&'a Saved>) -> &'a Saved {
    let is_loose = own.home == Home::Map && !own.id().is_placed();
    let leads =
        |owner: &&Saved| owner.home != own.home && (is_loose || owner.home == Home::Persistent);
    owner.filter(leads).unwrap_or(own)
}

/// What is carried out of a streamed level belongs to the map in which it is dropped.
pub(crate) fn release_carried(world: &mut World, level: &Home) {
    let (mut homes, mut carried) = (Homes::new(world), Vec::new());
    each_saved::<Saved>(world, |entity, saved, _| {
        if saved.home == *level && homes.level(entity) != Some(level) {
            carried.push(entity);
        }
    });
    for entity in carried {
        if let Some(mut saved) = world.get_mut::<Saved>(entity) {
            saved.home = Home::Map;
        }
    }
}

/// The home of an entity that is saved with its owner's level: a streamed level, or else the map.
#[derive(SaveGame, Default)]
pub(crate) struct BevyOwnHome {
    streamed: Option<String>,
}

impl Record for BevyOwnHome {
    fn each(world: &World, mut visit: impl FnMut(Entity, ActorId, &Self)) {
        each_listed(world, |entity, saved, level| {
            if saved.home != *level {
                let streamed = match &saved.home {
                    Home::Streamed(name) => Some(name.to_string()),
                    _ => None,
                };
                visit(entity, saved.id(), &Self { streamed });
            }
        });
    }

    fn note(record: Option<Self>, world: &mut World, entity: Entity) {
        let home = |it: Self| {
            it.streamed
                .map_or(Home::Map, |it| Home::Streamed(it.into()))
        };
        Staging::change(world, entity).home = record.map(home);
    }
}
