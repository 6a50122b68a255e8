//! The resources that the plugin's systems and commands share.

use crate::entities::Entities;
use crate::hierarchy::Hierarchy;
use crate::marker::Arrivals;
use bevy_ecs::prelude::*;
use savegame::Result;
use savegame::manager::Manager;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

type MapBuilder = Arc<dyn Fn(&mut World, &str) -> Result<()> + Send + Sync>;

/// The map of a game that has only one.
pub(crate) const ONLY_MAP: &str = "main";

#[derive(Resource, Clone)]
pub(crate) struct Config {
    pub maps: Maps,
    pub records_per_frame: usize,
    pub exit_wait: Option<Duration>,
}

#[derive(Clone)]
pub(crate) enum Maps {
    One,
    Spawned,
    Built(MapBuilder),
}

/// The save manager: the session's title and thumbnail, blockers, listings and profiles.
///
/// The plugin polls it, and passes its events on as [`SaveMessage`](crate::SaveMessage)s.
#[derive(Resource, Debug)]
pub struct Saves(Manager);

/// Insert this after the plugin, for a manager with another clock or executor.
impl From<Manager> for Saves {
    fn from(manager: Manager) -> Self {
        Self(manager)
    }
}

/// The world layer: resets, renames, the policy for other maps, and carried data.
#[derive(Resource, Debug)]
pub struct SavedWorld(savegame::world::World<World>);

impl Default for SavedWorld {
    fn default() -> Self {
        let mut world = savegame::world::World::new();
        let class = world.engine_class(Entities).map(drop);
        let both = class.and_then(|()| world.engine_component(Hierarchy).map(drop));
        both.expect("a new world has no types to collide with");
        Self(world)
    }
}

macro_rules! deref {
    ($($outer:ty => $inner:ty),*) => {$(
        impl Deref for $outer {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl DerefMut for $outer {
            fn deref_mut(&mut self) -> &mut $inner {
                &mut self.0
            }
        }
    )*};
}
deref!(Saves => Manager, SavedWorld => savegame::world::World<World>);

/// Lends the world layer, after telling it the time and what has been placed.
pub(crate) fn with_saved<R>(
    world: &mut World,
    work: impl FnOnce(&mut SavedWorld, &mut World) -> R,
) -> R {
    world.resource_scope(|world, mut saved: Mut<SavedWorld>| {
        if let Some(saves) = world.get_resource::<Saves>() {
            saved.set_play_time(saves.session().play_time());
        }
        for (id, home) in world.get_resource_or_init::<Arrivals>().0.drain(..) {
            saved.note_placed(id, &home);
        }
        let result = work(&mut saved, world);
        // What the world layer has spawned itself is no news to it.
        world.resource_mut::<Arrivals>().0.clear();
        result
    })
}
