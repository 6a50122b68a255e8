//! The game that both twins run: its types, its levels and its app.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use savegame::world::{ActorId, Home};
use savegame::{SaveGame, Store};
use savegame_bevy::prelude::*;

const LEVELS: [&str; 4] = ["town", "cave", "north", "east"];
pub const MAPS: &[&str] = LEVELS.split_at(2).0;
pub const CELLS: &[&str] = LEVELS.split_at(2).1;

/// An owner's tag is lower than that of all it owns, so no move makes a cycle.
#[derive(Component, SaveGame, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(pub u32);

#[derive(Component, SaveGame, Clone, Copy, Debug, Default)]
pub enum Species {
    #[default]
    Rat,
    Dragon,
}

#[derive(Component, SaveGame)]
#[require(Species, Friends)]
pub struct Beast;

#[derive(Component, SaveGame, Default)]
pub struct Friends(#[save(with = Link)] pub Vec<Entity>);

#[derive(Resource, SaveGame)]
pub struct Camera(#[save(with = Link)] pub Option<Entity>);

/// Not saved.
#[derive(Component)]
pub struct Looks(pub Species);

/// The next tag. It is not saved, and starts anew with each move.
#[derive(Resource)]
pub struct Serial(pub u32);

#[derive(Resource)]
pub struct Destination(pub &'static str);

#[derive(Resource)]
pub struct Unprepared;

#[derive(States, Default, Clone, Debug, PartialEq, Eq, Hash)]
pub enum Screen {
    #[default]
    Playing,
    Loading,
    Paused,
}

pub fn cell(name: &str) -> Home {
    Home::Streamed(name.into())
}

impl Serial {
    pub fn next(&mut self) -> (Saved, Tag) {
        self.0 += 1;
        (Saved::new(ActorId::numbered(self.0.into())), Tag(self.0))
    }
}

fn equip(
    added: on!(Add, Beast),
    species: Query<&Species>,
    mut serial: ResMut<Serial>,
    mut commands: Commands,
) {
    let mut beast = commands.entity(added.entity);
    beast.insert((Looks(*species.get(added.entity).unwrap()), Health(100)));
    beast
        .with_child(Name::new("paw"))
        .with_child((serial.next(), Health(1)));
}

fn scope(added: on!(Add, Tag), mut commands: Commands) {
    commands
        .entity(added.entity)
        .insert(DespawnOnExit(Screen::Playing));
}

pub fn build(world: &mut World, level: &str) {
    let home = if MAPS.contains(&level) {
        Home::Map
    } else {
        cell(level)
    };
    let first = 10 * LEVELS.iter().position(|it| *it == level).unwrap() as u32;
    let place = |number| {
        (
            Saved::placed(&format!("{level}/{number}")).with_home(home.clone()),
            Tag(first + number),
        )
    };
    let chest = world.spawn((place(1), Health(10))).id();
    let dragon = world.spawn((place(2), Beast, Species::Dragon)).id();
    world.spawn((place(3), HeldBy(chest), Likes(dragon)));
    world.spawn((place(4), ChildOf(chest), Target(dragon)));
}

pub fn plugin(store: &Store) -> SavePlugin {
    SavePlugin::new(store.clone()).with_map_builder(|world, map| {
        // A game that builds afterwards has nothing to build its first map from.
        if world.remove_resource::<Unprepared>().is_none() {
            build(world, map);
        }
        Ok(())
    })
}

pub fn new_app(plugin: SavePlugin) -> App {
    let mut app = app_with(plugin);
    app.save_component::<Tag>()
        .save_component::<Beast>()
        .save_component::<Species>();
    app.save_component::<Friends>()
        .save_component::<HeldBy>()
        .save_component::<Likes>();
    app.save_resource::<Camera>("camera")
        .insert_resource(Serial(0));
    app.add_plugins(StatesPlugin).init_state::<Screen>();
    app.add_observer(equip).add_observer(scope);
    app.add_systems(
        OnEnter(Screen::Loading),
        |mut commands: Commands, to: Res<Destination>| {
            CELLS.iter().for_each(|it| commands.stream_out(it));
            commands.travel(to.0);
            commands.set_state(Screen::Playing);
        },
    );
    app
}
