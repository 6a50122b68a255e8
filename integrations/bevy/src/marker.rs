//! The component that makes an entity part of the save.

use crate::SavedEntities;
use crate::arrivals::{self, Arrivals};
use crate::baseline::Baselines;
use crate::clearing;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use savegame::world::engine::Mark;
use savegame::world::{ActorId, Home, Ref};

/// Marks an entity as saved, and holds its stable id. The default is [`spawned`](Self::spawned).
// Not `Clone`, so that a cloned entity does not share the id.
#[derive(Component, Debug)]
#[component(on_insert = arrive, on_discard = depart, on_despawn = note_despawn)]
pub struct Saved {
    id: ActorId,
    pub(crate) mark: Mark,
    pub(crate) is_restored: bool,
    /// The level that it is saved with, unless its owner takes it along. It may change at any time.
    pub home: Home,
}

impl Saved {
    /// An entity of the map, with that id.
    pub fn new(id: ActorId) -> Self {
        let home = Home::Map;
        let mark = Mark::new(&home);
        Self {
            id,
            mark,
            is_restored: false,
            home,
        }
    }

    /// An entity that is part of the level, by a name that no other entity of the game has.
    pub fn placed(name: &str) -> Self {
        Self::new(ActorId::named(name))
    }

    /// A placed entity that comes along to every map, such as the player.
    pub fn persistent(name: &str) -> Self {
        Self::placed(name).with_home(Home::Persistent)
    }

    /// An entity that is made during play, with a new id.
    pub fn spawned() -> Self {
        Self::new(ActorId::spawned())
    }

    /// Sets the level that it is made in.
    #[must_use]
    pub fn with_home(self, home: Home) -> Self {
        let mark = Mark::new(&home);
        Self { mark, home, ..self }
    }

    /// Its id.
    pub fn id(&self) -> ActorId {
        self.id
    }

    /// A reference to it that stays valid while its level is not loaded.
    pub fn to_ref(&self) -> Ref {
        self.id.into()
    }

    /// Whether it has its state from a save or a stored level. An observer of `Add` can tell a new
    /// entity by this.
    pub fn is_restored(&self) -> bool {
        self.is_restored
    }

    pub(crate) fn duplicate(&self) -> Self {
        let (mark, home) = (self.mark.clone(), self.home.clone());
        Self {
            mark,
            home,
            ..*self
        }
    }
}

impl Default for Saved {
    fn default() -> Self {
        Self::spawned()
    }
}

fn arrive(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world.contains_resource::<Arrivals>() {
        announce(&mut world, entity);
    }
}

pub(crate) fn announce(world: &mut DeferredWorld, entity: Entity) {
    let Some(saved) = world.get::<Saved>(entity) else {
        return;
    };
    let (id, home) = (saved.id, (!saved.is_restored).then(|| saved.home.clone()));
    world.resource_mut::<SavedEntities>().insert(id, entity);
    if let Some(home) = home {
        arrivals::note(world, entity, id, home);
    }
}

fn depart(mut world: DeferredWorld, context: HookContext) {
    let id = world.get(context.entity).map(Saved::id);
    if let Some(id) = id.filter(|_| world.contains_resource::<Arrivals>()) {
        world
            .resource_mut::<SavedEntities>()
            .remove(id, context.entity);
        world.resource_mut::<Baselines>().note_gone(id);
    }
}

fn note_despawn(mut world: DeferredWorld, context: HookContext) {
    clearing::note_despawn(&mut world, context.entity);
}
