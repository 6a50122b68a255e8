//! The component that makes an entity part of the save.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use savegame::world::engine::Mark;
use savegame::world::{ActorId, Home, Ref};

/// Marks an entity as saved, and holds its stable id. The default is [`spawned`](Self::spawned).
// Not `Clone`, so that a cloned entity does not share the id.
#[derive(Component, Debug)]
#[component(on_add = announce)]
pub struct Saved {
    id: ActorId,
    pub(crate) mark: Mark,
    /// The level that it is saved with, which may change at any time.
    pub home: Home,
}

impl Saved {
    /// An entity of the map, with that id.
    pub fn new(id: ActorId) -> Self {
        let home = Home::Map;
        let mark = Mark::new(&home);
        Self { id, mark, home }
    }

    /// An entity that is part of the level, by a name that no other entity of the game has.
    pub fn placed(name: &str) -> Self {
        Self::new(ActorId::named(name))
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
}

impl Default for Saved {
    fn default() -> Self {
        Self::spawned()
    }
}

/// The placed entities that the saved world has not heard of yet. One that is despawned before
/// the next save must still count as destroyed.
#[derive(Resource, Default)]
pub(crate) struct Arrivals(pub Vec<(ActorId, Home)>);

fn announce(mut world: DeferredWorld, context: HookContext) {
    let saved = world.get::<Saved>(context.entity);
    let placed = saved.filter(|it| it.id.is_placed());
    if let Some(arrival) = placed.map(|it| (it.id, it.home.clone()))
        && let Some(mut arrivals) = world.get_resource_mut::<Arrivals>()
    {
        arrivals.0.push(arrival);
    }
}
