//! The resources that the plugin's systems and commands share.

use crate::address::Finder;
use crate::arrivals::Arrivals;
use crate::assets::with_server;
use crate::baseline::Baselines;
use crate::blank::Blank;
use crate::clearing::{self, Graves};
use crate::column::Columns;
use crate::entities::{BevyEntity, Entities};
use crate::held::HeldResources;
use crate::hierarchy::{BevyChildOf, BevyUnsavedParent, Displaced};
use crate::homes::BevyOwnHome;
use crate::mistakes::Mistakes;
use crate::newcomers::Newcomers;
use crate::order::{BevyPositions, Order};
use crate::pace::Pace;
use crate::platform::Shared;
use crate::record::{Record, Records};
use crate::register::Registered;
use crate::repair::Expectations;
use crate::rules::Rules;
use crate::shelf::Shelf;
use crate::staging::Staging;
use crate::starting::StartingValues;
use crate::states::Transitions;
use crate::{Restored, Saved, SavedEntities, marker};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use savegame::Result;
use savegame::manager::Manager;
use savegame::world::Home;
use savegame::world::engine::SavedName;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

type MapBuilder = Arc<dyn Fn(&mut World, &str) -> Result<()> + Send + Sync>;

/// The map of a game that has only one.
pub(crate) const ONLY_MAP: &str = "main";

#[derive(Resource, Clone)]
pub(crate) struct Config {
    pub maps: Maps,
    pub pace: Pace,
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
pub struct Saves(Shared<Manager>);

/// Insert this after the plugin, for a manager with another clock or executor.
impl From<Manager> for Saves {
    fn from(manager: Manager) -> Self {
        Self(Shared::new(manager))
    }
}

/// The world layer: resets, renames, the policy for other maps, and carried data.
#[derive(Resource, Debug)]
pub struct SavedWorld {
    layer: savegame::world::World<World>,
    /// The types that the check of the schemas leaves out.
    pub(crate) exempt: Vec<SavedName>,
}

impl Default for SavedWorld {
    fn default() -> Self {
        Self::with_own_types().expect("a new world has no types to collide with")
    }
}

impl SavedWorld {
    /// Checks that nothing was forgotten, once any registered type has a schema: each root of that
    /// schema is registered, and each registered type has a schema. A debug build runs it when the
    /// app starts. An app that a test only updates has to call it.
    ///
    /// # Errors
    ///
    /// With each type that breaks a rule, unless it is [exempt](crate::SaveApp::exempt_from_schema_check).
    pub fn check_schemas(&self) -> Result<()> {
        let hint =
            "register the type or give it the schema, or call `exempt_from_schema_check` for it";
        self.layer
            .check_schemas(&self.exempt)
            .map_err(|error| error.with_hint(hint))
    }

    pub(crate) fn is_loaded(&self, level: &Home) -> bool {
        match level {
            Home::Map => self.map().is_some(),
            Home::Streamed(name) => self.streamed_levels().any(|it| it == &**name),
            _ => true,
        }
    }

    fn with_own_types() -> Result<Self> {
        let mut saved = Self {
            layer: savegame::world::World::new(),
            exempt: vec![SavedName::of::<BevyEntity>()?],
        };
        saved
            .engine_class(Entities)?
            .after_restore(|world, entity| {
                if world.get::<Saved>(entity).is_some() {
                    world.trigger(Restored { entity });
                    world.flush();
                }
            });
        saved.add_record::<BevyChildOf>()?;
        saved.add_record::<BevyUnsavedParent>()?;
        saved.add_record::<BevyPositions>()?;
        saved.add_record::<BevyOwnHome>()?;
        Ok(saved)
    }

    fn add_record<R: Record>(&mut self) -> Result<()> {
        self.exempt.push(SavedName::of::<R>()?);
        self.engine_component(Records::<R>(PhantomData)).map(drop)
    }
}

/// Adds the resources that registration needs, which may come before the plugin.
pub(crate) fn install(world: &mut World) {
    if world.contains_resource::<Arrivals>() {
        return;
    }
    world.init_resource::<SavedWorld>();
    world.init_resource::<SavedEntities>();
    world.init_resource::<Columns>();
    world.init_resource::<Staging>();
    world.init_resource::<Newcomers>();
    world.init_resource::<Expectations>();
    world.init_resource::<Order>();
    world.init_resource::<Finder>();
    world.init_resource::<Displaced>();
    world.init_resource::<Shelf>();
    world.init_resource::<Graves>();
    world.init_resource::<Baselines>();
    world.init_resource::<StartingValues>();
    world.init_resource::<HeldResources>();
    world.init_resource::<Registered>();
    world.init_resource::<Rules>();
    world.init_resource::<Transitions>();
    world.init_resource::<Blank>();
    world.init_resource::<Mistakes>();
    world.init_resource::<Arrivals>();
    world.add_observer(clearing::note_parent_despawn);
    let mut earlier = world.query_filtered::<Entity, (With<Saved>, Allow<Disabled>)>();
    for entity in Vec::from_iter(earlier.iter(world)) {
        marker::announce(&mut world.into(), entity);
    }
}

/// Tells the manager today's types, by which it judges the slots that it lists.
pub(crate) fn tell_types(saved: Option<Res<SavedWorld>>, saves: Option<ResMut<Saves>>) {
    if let Some((saved, mut saves)) = saved.zip(saves) {
        saves.list_for_world(&saved);
    }
}

macro_rules! deref {
    ($($outer:ident.$field:tt: $inner:ty),*) => {$(
        impl Deref for $outer {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.$field
            }
        }

        impl DerefMut for $outer {
            fn deref_mut(&mut self) -> &mut $inner {
                &mut self.$field
            }
        }
    )*};
}
deref!(Saves.0: Manager, SavedWorld.layer: savegame::world::World<World>);

/// Lends the world layer, after telling it the time.
pub(crate) fn with_saved<R>(
    world: &mut World,
    work: impl FnOnce(&mut SavedWorld, &mut World) -> R,
) -> R {
    world.resource_scope(|world, mut saved: Mut<SavedWorld>| {
        if let Some(saves) = world.get_resource::<Saves>() {
            saved.set_play_time(saves.session().play_time());
        }
        with_server(world, |world| work(&mut saved, world))
    })
}
