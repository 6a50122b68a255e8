//! Levels that states or the game clear away, and levels that are spawned after their load.

mod clearing;
mod exits;
mod respawning;
mod saved;

use crate::support::*;
use bevy_app::{App, AppExit};
use bevy_ecs::prelude::*;
use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use savegame::Store;
use savegame::manager::{Manager, ManualClock};
use savegame::world::Home;
use savegame_bevy::prelude::*;
use std::time::{Duration, SystemTime};

#[derive(States, Default, Clone, Debug, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Loading,
    Playing,
}

#[derive(States, Default, Clone, Debug, PartialEq, Eq, Hash)]
enum Weather {
    #[default]
    Sun,
    Rain,
}

#[derive(Resource)]
struct Destination(&'static str);

/// How a game gets rid of its level.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Cleanup {
    ScopedEntities,
    ScopedRoot,
    SystemOnExit,
}

const CLEANUPS: [Cleanup; 3] = [
    Cleanup::ScopedEntities,
    Cleanup::ScopedRoot,
    Cleanup::SystemOnExit,
];

fn build(world: &mut World, map: &str, cleanup: Cleanup) {
    let scope = DespawnOnExit(Screen::Playing);
    let root = world.spawn((Name::new("level"), scope.clone())).id();
    for (name, health) in [("chest", 10), ("rat", 20), ("bat", 30)] {
        let mut entity = world.spawn((
            Saved::placed(&format!("{map}/{name}")),
            Health(health),
            Sprite,
        ));
        match cleanup {
            Cleanup::ScopedEntities => _ = entity.insert(scope.clone()),
            Cleanup::ScopedRoot => _ = entity.insert(ChildOf(root)),
            Cleanup::SystemOnExit => {}
        }
    }
}

fn despawn_level(level: Query<Entity, With<Sprite>>, mut commands: Commands) {
    level.iter().for_each(|it| commands.entity(it).despawn());
}

fn despawn_saved(all: Query<Entity, With<Saved>>, mut commands: Commands) {
    all.iter().for_each(|it| commands.entity(it).try_despawn());
}

fn with_states(plugin: SavePlugin, cleanup: Cleanup) -> App {
    let mut app = app_with(plugin);
    app.add_plugins(StatesPlugin)
        .init_state::<Screen>()
        .init_state::<Weather>();
    if cleanup == Cleanup::SystemOnExit {
        app.add_systems(OnExit(Screen::Playing), despawn_level);
    }
    app
}

/// A game that travels by way of a loading screen.
fn traveller(store: &Store, cleanup: Cleanup) -> App {
    let plugin = SavePlugin::new(store.clone()).with_map_builder(move |world, map| {
        build(world, map, cleanup);
        Ok(())
    });
    let mut app = with_states(plugin, cleanup);
    app.add_systems(
        OnEnter(Screen::Loading),
        |mut commands: Commands, to: Res<Destination>| {
            commands.travel(to.0);
            commands.set_state(Screen::Playing);
        },
    );
    app
}

/// A game with one map, which it spawns whenever play begins.
fn homebody(store: &Store, cleanup: Cleanup) -> App {
    let mut app = with_states(SavePlugin::new(store.clone()), cleanup);
    app.add_systems(OnEnter(Screen::Playing), move |world: &mut World| {
        build(world, "town", cleanup)
    });
    app
}

fn show(app: &mut App, screen: Screen) {
    app.succeed(|commands| commands.set_state(screen));
    app.succeed(|_| {});
}

fn go_to(app: &mut App, map: &'static str) {
    app.insert_resource(Destination(map));
    show(app, Screen::Loading);
}

/// Leaves the town with the healths 1, 2 and 30.
fn plunder(app: &mut App) {
    app.entity("town/chest").insert(Health(1));
    app.entity("town/rat").despawn();
    app.world_mut()
        .spawn((Saved::spawned(), Health(2), DespawnOnExit(Screen::Playing)));
    app.update();
}

fn exit(mut app: App) {
    app.succeed(|commands| _ = commands.write_message(AppExit::Success));
}

fn score(app: &App) -> Option<u32> {
    app.world().get_resource().map(|it: &Score| it.0)
}

/// A homebody that has a score only while it is played.
fn scorer(store: &Store, cleanup: Cleanup) -> App {
    let mut app = homebody(store, cleanup);
    app.add_systems(OnEnter(Screen::Playing), |mut commands: Commands| {
        commands.insert_resource(Score(0))
    });
    app.add_systems(OnExit(Screen::Playing), |mut commands: Commands| {
        commands.remove_resource::<Score>()
    });
    app
}
