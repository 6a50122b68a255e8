//! A Bevy game with 50,000 entities of ten components.

use crate::race::on_this_thread;
use bevy_app::App;
use bevy_ecs::prelude::*;
use fastrand::Rng;
use savegame::SaveGame;
use savegame_bevy::prelude::*;
use std::time::Duration;

pub const COUNT: usize = 50_000;

macro_rules! parts {
    ($($field:ident: $name:ident($ty:ty),)*) => {
        $(
            #[derive(Component, SaveGame, Clone, PartialEq)]
            struct $name($ty);
        )*

        /// An entity's components, but for its `Target`.
        #[derive(Bundle, SaveGame, Clone, PartialEq)]
        pub struct Parts {
            $($field: $name,)*
        }

        impl Parts {
            fn register(app: &mut App) {
                $(app.save_component::<$name>();)*
            }

            fn of(entity: EntityRef) -> Self {
                Self {
                    $($field: entity.get::<$name>().unwrap().clone(),)*
                }
            }
        }
    };
}
parts! {
    serial: Serial(u32),
    place: Place([f32; 10]),
    velocity: Velocity([f32; 3]),
    health: Health((u16, u16)),
    team: Team(u8),
    cooldown: Cooldown(f32),
    mood: Mood(Temper),
    model: Model(String),
    items: Items(Vec<u16>),
}

#[derive(SaveGame, Clone, Copy, PartialEq)]
enum Temper {
    Calm,
    Wary,
    Angry(u8),
}

#[derive(Component, SaveGame)]
struct Target(#[save(with = Link)] Entity);

/// An entity as plain data. It refers to others by their indices.
#[derive(SaveGame, PartialEq)]
pub struct Row {
    parts: Parts,
    target: u32,
}

/// Each row's target is a random earlier one, so that an entity can be spawned whole.
pub fn rows() -> Vec<Row> {
    let mut random = Rng::with_seed(7);
    let row = |serial| Row {
        parts: Parts {
            serial: Serial(serial),
            place: Place(std::array::from_fn(|_| random.f32() * 1000.0)),
            velocity: Velocity(std::array::from_fn(|_| random.f32())),
            health: Health((random.u16(..500), 500)),
            team: Team(random.u8(..4)),
            cooldown: Cooldown(random.f32()),
            mood: Mood([Temper::Calm, Temper::Wary, Temper::Angry(3)][random.usize(..3)]),
            model: Model(["goblin_archer", "barrel", "wolf"][random.usize(..3)].into()),
            items: Items((0..random.u8(..=6)).map(|_| random.u16(..400)).collect()),
        },
        target: random.u32(..serial.max(1)),
    };
    (0..COUNT as u32).map(row).collect()
}

/// Spawns an entity for each row, with what `more` makes from those before it.
pub fn spawn<B: Bundle>(world: &mut World, rows: &[Row], more: impl Fn(&[Entity]) -> B) {
    let mut entities = Vec::with_capacity(rows.len());
    for row in rows {
        let target = entities.get(row.target as usize).copied();
        let target = Target(target.unwrap_or(Entity::PLACEHOLDER));
        let bundle = (row.parts.clone(), target, more(&entities));
        entities.push(world.spawn(bundle).id());
    }
    world.entity_mut(entities[0]).insert(Target(entities[0]));
}

pub fn app(plugin: SavePlugin) -> App {
    let mut app = App::new();
    Parts::register(app.add_plugins(plugin));
    app.save_component::<Target>().update();
    app
}

/// Gives each new entity an unsaved component, as a game gives it a sprite.
pub fn observe(app: &mut App) {
    #[derive(Component)]
    struct Sprite;

    app.add_observer(|added: On<Add<Model>>, mut commands: Commands| {
        commands.entity(added.entity).insert(Sprite);
    });
}

/// Gives a command, and runs frames until it has ended well. Gives what the command and each frame
/// took on the game's thread, which does not include the wait for the storage.
pub fn play(app: &mut App, command: impl FnOnce(&mut Commands)) -> Vec<f64> {
    command(&mut app.world_mut().commands());
    let mut times = vec![on_this_thread(|| app.world_mut().flush())];
    let mut saves = app.world_mut().resource_mut::<Saves>();
    saves.flush(Duration::from_secs(600)).unwrap();
    loop {
        times.push(on_this_thread(|| app.update()));
        let mut messages = app.world_mut().resource_mut::<Messages<SaveMessage>>();
        for message in messages.drain() {
            match message {
                SaveMessage::Saved { .. } => return times,
                SaveMessage::Loaded { report, .. } if report.is_clean() => return times,
                SaveMessage::Manager(_) => {}
                other => panic!("{other:?}"),
            }
        }
    }
}

/// Panics unless the saved entities are just these rows.
pub fn check(app: &mut App, rows: &[Row]) {
    let mut query = app.world_mut().query_filtered::<EntityRef, With<Saved>>();
    let row = |entity: EntityRef| {
        let target = entity.get::<Target>().unwrap().0;
        Row {
            parts: Parts::of(entity),
            target: app.world().get::<Serial>(target).unwrap().0,
        }
    };
    let mut found = Vec::from_iter(query.iter(app.world()).map(row));
    found.sort_by_key(|row| row.parts.serial.0);
    assert!(found == rows, "the load has brought other values");
}
