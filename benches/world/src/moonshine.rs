//! From the command to the finished file in memory, and from there to a new app's entities.

use crate::race::Best;
use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use fastrand::Rng;
use moonshine_save::prelude::{LoadWorld, Save, SaveWorld, TriggerLoad, TriggerSave};
use moonshine_save::prelude::{load_on_default_event, save_on_default_event};
use savegame::backend::MemoryBackend;
use savegame::{SaveGame, Store};
use savegame_bevy::prelude::*;
use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const COUNT: usize = 100_000;
const ROUNDS: usize = 4;

#[derive(Component, Reflect, SaveGame, Clone, PartialEq)]
#[reflect(Component)]
struct Place([f32; 10]);

#[derive(Component, Reflect, SaveGame, Clone, PartialEq)]
#[reflect(Component)]
struct Stats {
    serial: u32,
    model: String,
    items: Vec<u16>,
}

#[derive(Component, Reflect, SaveGame)]
#[reflect(Component)]
struct Target(
    #[entities]
    #[save(with = Link)]
    Entity,
);

fn populate<M: Component + Default>(mut app: App) -> App {
    let (world, mut random) = (app.world_mut(), Rng::with_seed(7));
    let spawn = |serial| {
        let place = Place(std::array::from_fn(|_| random.f32() * 1000.0));
        let stats = Stats {
            serial,
            model: ["goblin_archer", "barrel", "wolf"][random.usize(..3)].into(),
            items: (0..random.u8(..=6)).map(|_| random.u16(..400)).collect(),
        };
        world.spawn((M::default(), place, stats)).id()
    };
    let entities: Vec<_> = (0..COUNT as u32).map(spawn).collect();
    for entity in &entities {
        let target = Target(entities[random.usize(..COUNT)]);
        world.entity_mut(*entity).insert(target);
    }
    app
}

/// Every entity's components, and the serial number of its target.
fn contents(app: &mut App) -> Vec<(Stats, Place, u32)> {
    let mut query = app.world_mut().query::<(&Stats, &Place, &Target)>();
    let serial = |target: &Target| app.world().get::<Stats>(target.0).unwrap().serial;
    let row = |(stats, place, target): (&Stats, &Place, _)| {
        (stats.clone(), place.clone(), serial(target))
    };
    let mut rows: Vec<_> = query.iter(app.world()).map(row).collect();
    rows.sort_by_key(|row| row.0.serial);
    rows
}

fn our_app(store: &Store) -> App {
    let mut app = App::new();
    app.add_plugins(SavePlugin::new(store.clone()))
        .save_component::<Place>()
        .save_component::<Stats>()
        .save_component::<Target>()
        .update();
    app
}

fn their_app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default()))
        .register_type::<Place>()
        .register_type::<Stats>()
        .register_type::<Target>()
        // Its marker is not saved, and a load removes only entities that have it.
        .register_required_components::<Place, Save>();
    app.add_observer(save_on_default_event)
        .add_observer(load_on_default_event)
        .update();
    app
}

/// Gives a command, and runs a frame once the storage is done.
fn command(app: &mut App, give: impl FnOnce(&mut Commands)) {
    give(&mut app.world_mut().commands());
    app.world_mut().flush();
    if let Some(mut saves) = app.world_mut().get_resource_mut::<Saves>() {
        saves.flush(Duration::from_secs(600)).unwrap();
    }
    app.update();
}

#[derive(Clone, Default)]
struct SharedFile(Arc<Mutex<Vec<u8>>>);

impl Write for SharedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn run() {
    let store = Store::new(MemoryBackend::new());
    let (mut ours, mut theirs) = (
        populate::<Saved>(our_app(&store)),
        populate::<Save>(their_app()),
    );
    let expected = contents(&mut ours);
    assert!(expected.len() == COUNT && expected == contents(&mut theirs));

    let (mut our_times, mut their_times) = ([Best::default(); 3], [Best::default(); 3]);
    let mut their_size = 0;
    for _ in 0..ROUNDS {
        our_times[0].time(|| command(&mut ours, |it| it.save_game("Slot")));
        let file = SharedFile::default();
        let save = SaveWorld::default_into_stream(file.clone());
        their_times[0].time(|| command(&mut theirs, |it| it.trigger_save(save)));
        let bytes = std::mem::take(&mut *file.0.lock().unwrap());
        their_size = bytes.len();

        let (mut ours, mut theirs) = (our_app(&store), their_app());
        for row in [1, 2] {
            our_times[row].time(|| command(&mut ours, |it| it.load_game("Slot")));
            let load = LoadWorld::default_from_stream(Cursor::new(bytes.clone()));
            their_times[row].time(|| command(&mut theirs, |it| it.trigger_load(load)));
            assert!(contents(&mut ours) == expected, "ours, load {row}");
            assert!(contents(&mut theirs) == expected, "theirs, load {row}");
        }
    }

    println!("| {COUNT} entities | savegame-bevy | moonshine-save | Ratio |\n|---|---|---|---|");
    let rows = [
        "Save, ms",
        "Load into a new app, ms",
        "Load over the same entities, ms",
    ];
    let times = our_times.iter().zip(their_times).map(|(a, b)| (a.ms, b.ms));
    let our_size = store.read("Slot").unwrap().value.to_bytes().unwrap().len();
    let sizes = ("File, MB", (our_size as f64 / 1e6, their_size as f64 / 1e6));
    for (name, (ours, theirs)) in rows.into_iter().zip(times).chain([sizes]) {
        println!(
            "| {name} | {ours:.1} | {theirs:.1} | {:.1} × |",
            theirs / ours
        );
    }
}
