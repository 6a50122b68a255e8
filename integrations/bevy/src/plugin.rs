//! The plugin.

use crate::pace::Pace;
use crate::platform::{Shared, start_manager};
use crate::resources::{Config, Maps, SavedWorld, Saves, install, tell_types};
use crate::restore::{self, Progress};
use crate::tools::reset_area;
use crate::version::{add_exit_system, on};
use crate::{SaveMessage, arrivals, blank, commands, defeat, idle, save, states};
use bevy_app::{App, AppExit, First, Last, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::message::MessageUpdateSystems;
use bevy_ecs::prelude::*;
use bevy_time::TimeSystems;
use savegame::manager::ManagerOptions;
use savegame::{AsyncStore, Result};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// Saves and loads the entities that are [`Saved`](crate::Saved), with what is
/// [registered](crate::SaveApp).
#[must_use]
pub struct SavePlugin {
    store: Shared<AsyncStore>,
    options: ManagerOptions,
    config: Config,
}

impl SavePlugin {
    /// For a game with one map, which loads within a frame and saves on exit.
    pub fn new(store: impl Into<AsyncStore>) -> Self {
        Self {
            store: Shared::new(store.into()),
            options: ManagerOptions::default(),
            config: Config {
                maps: Maps::One,
                pace: Pace::AtOnce,
                exit_wait: Some(Duration::from_secs(10)),
            },
        }
    }

    /// Sets the autosave interval, the sizes of the rings and the like.
    pub fn with_options(self, options: ManagerOptions) -> Self {
        Self { options, ..self }
    }

    /// For a game that spawns its maps, over any number of frames, and
    /// [enters](crate::SaveCommands::enter_map) them. A load in another map sends
    /// [`MapNeeded`](SaveMessage::MapNeeded).
    pub fn with_maps(mut self) -> Self {
        self.config.maps = Maps::Spawned;
        self
    }

    /// For a game whose maps `builder` spawns at once. A load in another map calls it, and so does
    /// [`travel`](crate::SaveCommands::travel).
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use savegame_bevy::prelude::*;
    /// fn build_map(world: &mut World, map: &str) -> savegame::Result<()> {
    ///     world.spawn(Saved::placed(&format!("{map}/guard")));
    ///     Ok(())
    /// }
    ///
    /// fn start(mut commands: Commands) {
    ///     commands.new_game();
    ///     commands.spawn(Saved::persistent("hero"));
    ///     commands.travel("cave");
    /// }
    /// # let store = savegame::Store::new(savegame::backend::MemoryBackend::new());
    /// let plugin = SavePlugin::new(store).with_map_builder(build_map);
    /// ```
    pub fn with_map_builder(
        mut self,
        builder: impl Fn(&mut World, &str) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.config.maps = Maps::Built(Arc::new(builder));
        self
    }

    /// Spreads each restore over frames. Run the game only if [`world_is_ready`](crate::world_is_ready).
    pub fn with_records_per_frame(mut self, records: usize) -> Self {
        self.config.pace = match records {
            usize::MAX => Pace::AtOnce,
            _ => Pace::Records(records),
        };
        self
    }

    /// Spreads each restore over frames, of which it takes about this much each. Run the game only if
    /// [`world_is_ready`](crate::world_is_ready).
    pub fn with_time_per_frame(mut self, time: Duration) -> Self {
        self.config.pace = Pace::Time(time);
        self
    }

    /// Sets how long the last save may hold up the exit, or with `None` that there is none. The
    /// default is ten seconds.
    pub fn with_exit_save(mut self, wait: Option<Duration>) -> Self {
        self.config.exit_wait = wait;
        self
    }
}

impl fmt::Debug for SavePlugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavePlugin")
            .field("store", &self.store)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

impl Plugin for SavePlugin {
    fn build(&self, app: &mut App) {
        let manager = start_manager((*self.store).clone()).with_options(self.options.clone());
        install(app.world_mut());
        app.add_observer(
            |_: on!(Insert, Saves),
             saved: Option<Res<SavedWorld>>,
             saves: Option<ResMut<Saves>>| { tell_types(saved, saves) },
        );
        app.insert_resource(Saves::from(manager))
            .insert_resource(self.config.clone())
            .init_resource::<Progress>()
            .init_resource::<commands::Postponed>()
            .init_resource::<save::Parting>()
            .init_resource::<defeat::Falls>()
            .init_resource::<idle::Idle>()
            .add_message::<SaveMessage>()
            .add_message::<AppExit>();
        let receive = (
            arrivals::start_frame,
            states::precede_load,
            restore::receive,
            commands::catch_up,
        )
            .chain();
        app.add_systems(
            First,
            receive
                .in_set(SaveSystems)
                .after(MessageUpdateSystems)
                .after(TimeSystems),
        );
        // A level that `OnEnter` has built gets its state before the game's systems see it.
        let catch_up = (states::settle, arrivals::catch_up_system)
            .chain()
            .before(RunFixedMainLoopSystems::BeforeFixedMainLoop);
        app.add_systems(RunFixedMainLoop, catch_up.in_set(SaveSystems));
        let saves = (arrivals::catch_up_system, blank::note_start, save::autosave).chain();
        app.add_systems(Last, saves.in_set(SaveSystems));
        let on_exit = save::on_exit.run_if(on_message::<AppExit>);
        add_exit_system(app, on_exit.in_set(SaveSystems));

        let world = app.world_mut();
        if let Maps::Built(builder) = self.config.maps.clone() {
            let mut saved = world.resource_mut::<SavedWorld>();
            saved.set_map_builder(move |world, map| {
                reset_area::forget_map(world);
                let built = builder(world, map);
                // Entities that it only queued would be missed, and then spawned twice.
                world.flush();
                arrivals::note_map_built(world);
                built
            });
        }
        commands::enter_only_map(world);
    }

    fn cleanup(&self, app: &mut App) {
        if let Err(error) = app.world().resource::<SavedWorld>().check_schemas() {
            // A player's build still saves all that is registered, and may have mods without schemas.
            match cfg!(debug_assertions) {
                true => panic!("{error}"),
                false => log::error!(target: "savegame", "{error}"),
            }
        }
    }
}

/// The plugin's systems: loads are applied in `First`, and autosaves are made in `Last`.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SaveSystems;
