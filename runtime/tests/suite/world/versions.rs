//! Classes through the versions of their schema, and what a store makes of that.

use super::save;
use crate::support::{files_in_role, kind};
use savegame::backend::MemoryBackend;
use savegame::inspect::FileRole;
use savegame::manager::{Event, Load, Manager, Output, Save};
use savegame::world::{Actor, Asset, Home, Ref, World};
use savegame::{Document, ErrorKind, FromSave, Replace, ReportEntry};
use savegame::{SaveGame, Store};
use std::time::Duration;

savegame::schema!(mod launch = "tests/suite/schemas/realm.toml");
savegame::schema!(mod patched = "tests/suite/schemas/realm_patched.toml");
savegame::schema!(mod slashed = "tests/suite/schemas/slashed.toml");

#[derive(SaveGame, Debug)]
#[save(schema = launch)]
pub struct Gob {
    hp: u8,
    skin: Asset,
    target: Option<Ref>,
}

impl Gob {
    pub fn new(hp: u8) -> Self {
        let (skin, target) = Default::default();
        Self { hp, skin, target }
    }
}

#[derive(SaveGame, Debug, Default)]
#[save(schema = patched)]
pub struct Goblin {
    health: u32,
    skin: Asset,
    target: Option<Ref>,
}

pub fn scale(health: u8) -> Result<u32, &'static str> {
    (health > 0)
        .then_some(u32::from(health) * 100)
        .ok_or("has no health")
}

pub fn world<T: FromSave + 'static>() -> World<Vec<Actor<T>>> {
    let mut world = World::new();
    world.class(|actors: &mut Vec<Actor<T>>| actors).unwrap();
    world.set_map_builder(|_, _| Ok(()));
    world
}

/// Two gobs in town who target each other, and one in the cave.
pub fn launch_save(cave_hp: u8) -> Document {
    let gob = |hp, target| Gob {
        hp,
        skin: Asset::new("old.png"),
        target,
    };
    let (mut world, mut gobs) = (world(), vec![Actor::spawned(gob(cave_hp, None))]);
    world.enter("cave", &mut gobs).unwrap();
    world.travel("town", &mut gobs).unwrap();
    gobs.push(Actor::spawned(gob(1, None)));
    gobs.push(Actor::spawned(gob(2, Some(gobs[0].to_ref()))));
    gobs[0].target = Some(gobs[1].to_ref());
    save(&mut world, &mut gobs)
}

#[test]
fn a_class_migrates_in_every_level_even_under_a_new_name() {
    let (mut world, mut goblins) = (world::<Goblin>(), Vec::new());
    let report = world.restore(&launch_save(3), &mut goblins).unwrap();
    assert!(matches!(
        report.entries(),
        [
            ReportEntry::Migrated { version: 2, .. },
            ReportEntry::Migrated { version: 3, .. }
        ]
    ));
    assert_eq!((goblins[0].health, goblins[1].health), (100, 200));
    assert_eq!(goblins[0].skin.path(), "new.png");
    assert!(goblins[1].is(goblins[0].target.unwrap()));

    let document = save(&mut world, &mut goblins);
    assert_eq!(
        document
            .section("world/actors/cave/realm.Goblin")
            .unwrap()
            .version(),
        3
    );
    world.travel("cave", &mut goblins).unwrap();
    assert_eq!(goblins[0].health, 300);
}

#[test]
fn a_step_that_fails_in_a_level_that_is_not_loaded_fails_the_load() {
    let error = (world::<Goblin>().restore(&launch_save(0), &mut Vec::new())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Migration);
    let path = error.path().unwrap();
    assert!(
        path.starts_with("Goblin[") && path.ends_with("].health"),
        "{error}"
    );
}

#[test]
fn the_upgrader_leaves_the_restore_nothing_to_migrate() {
    let (mut world, mut document) = (world::<Goblin>(), launch_save(3));
    let upgrade = world.upgrader();
    let work = || upgrade(&mut document, &Default::default()).unwrap();
    let report = std::thread::scope(|scope| scope.spawn(work).join().unwrap());
    assert_eq!(report.entries().len(), 2);
    let mut goblins = Vec::new();
    assert!(world.restore(&document, &mut goblins).unwrap().is_clean());
    assert_eq!(goblins[1].health, 200);
}

#[test]
fn a_class_without_a_schema_is_matched_by_name() {
    #[derive(SaveGame)]
    struct Chest {
        gold: u64,
        #[save(default = true)]
        is_locked: bool,
    }
    let (mut old, mut game) = super::start("cave");
    let (mut world, mut chests) = (world::<Chest>(), Vec::new());
    let report = world
        .restore(&save(&mut old, &mut game), &mut chests)
        .unwrap();
    assert_eq!((chests[0].gold, chests[0].is_locked), (10, true));
    assert!(
        report
            .to_string()
            .contains("Chest.is_locked is not in the save")
    );
}

#[test]
fn an_older_build_neither_loads_nor_replaces_a_newer_world() {
    let store = Store::new(MemoryBackend::new());
    let write = |document: &Document| store.write("Slot", document, Replace::Compatible);
    write(&launch_save(3)).unwrap();
    let (mut new, mut goblins) = (world::<Goblin>(), Vec::new());
    new.restore(&store.read("Slot").unwrap().value, &mut goblins)
        .unwrap();
    let mut document = Document::new();
    new.capture(&mut goblins, &mut document).unwrap();
    write(&document).unwrap();
    assert_eq!(files_in_role(&store, "Slot", FileRole::Kept).len(), 1);

    // Even with no actor at all.
    let (mut old, mut gobs) = (world::<Gob>(), Vec::new());
    assert_eq!(kind(old.restore(&document, &mut gobs)), ErrorKind::TooNew);
    old.capture(&mut gobs, &mut document).unwrap();
    assert_eq!(kind(write(&document)), ErrorKind::TooNew);
}

#[test]
fn levels_and_classes_that_come_and_go_leave_no_kept_files() {
    let store = Store::new(MemoryBackend::new());
    store
        .write("Slot", &launch_save(3), Replace::Compatible)
        .unwrap();
    let mut document = Document::new();
    let mut gobs = vec![Actor::spawned(gob(1)).with_home(Home::Persistent)];
    for _ in 0..2 {
        world().capture(&mut gobs, &mut document).unwrap();
        store.write("Slot", &document, Replace::Compatible).unwrap();
        gobs.clear();
    }
    assert_eq!(files_in_role(&store, "Slot", FileRole::Kept).len(), 0);
}

fn gob(hp: u8) -> Gob {
    Gob {
        hp,
        skin: Asset::default(),
        target: None,
    }
}

#[test]
fn a_slash_in_a_schemas_name_is_not_taken_for_part_of_a_level() {
    #[derive(SaveGame)]
    #[save(schema = slashed, name = "Gob")]
    struct Imp {
        hp: u8,
    }
    type Game = (Vec<Actor<Gob>>, Vec<Actor<Imp>>);

    let (mut world, mut game) = (World::<Game>::new(), Game::default());
    world.class(|game| &mut game.0).unwrap();
    world.class(|game| &mut game.1).unwrap();
    world.set_map_builder(|_, _| Ok(()));
    world.travel("a/b", &mut game).unwrap();
    game.0.push(Actor::spawned(gob(1)));
    world.travel("a", &mut game).unwrap();
    game.1.push(Actor::spawned(Imp { hp: 2 }));
    let document = save(&mut world, &mut game);
    world.restore(&document, &mut game).unwrap();
    assert_eq!((game.0.len(), game.1.len()), (0, 1));
    world.travel("a/b", &mut game).unwrap();
    assert_eq!((game.0.len(), game.1.len()), (1, 0));
    assert!(document.section("world/actors/a/b/realm.Gob").is_some());
    assert!(document.section("world/actors/a/b%2Frealm.Gob").is_some());
}

#[test]
fn two_runs_that_migrate_to_one_class_are_joined() {
    #[derive(SaveGame)]
    #[save(name = "Gob")]
    struct Prototype {
        hp: u8,
        skin: Asset,
        target: Option<Ref>,
    }
    // A build from before the schema carries the cave's gob, and adds one of its own.
    let (mut early, mut gobs) = (world::<Prototype>(), Vec::new());
    early.restore(&launch_save(3), &mut gobs).unwrap();
    early.travel("cave", &mut gobs).unwrap();
    gobs.push(Actor::spawned(Prototype {
        hp: 4,
        skin: Asset::default(),
        target: None,
    }));
    let mut document = save(&mut early, &mut gobs);

    let (mut world, mut gobs) = (world::<Gob>(), Vec::new());
    world.upgrader()(&mut document, &Default::default()).unwrap();
    world.restore(&document, &mut gobs).unwrap();
    assert_eq!(Vec::from_iter(gobs.iter().map(|it| it.hp)), [4, 3]);
}

#[test]
fn a_version_that_the_main_section_and_the_world_share_is_reported_once() {
    let mut document = launch_save(3);
    document.insert(Document::MAIN, &gob(1)).unwrap();
    let mut saves = Manager::polled(Store::new(MemoryBackend::new()));
    saves.write(Save::to("Slot", document)).unwrap();
    let load = Load::slot("Slot").main::<Goblin>();
    saves.read(load.world(&world::<Goblin>())).unwrap();
    saves.flush(Duration::from_secs(60)).unwrap();
    let Some(Event::Finished(_, Output::Loaded(snapshot))) = saves.poll().pop() else {
        panic!("the load did not finish");
    };
    assert!(
        matches!(
            snapshot.report().entries(),
            [
                ReportEntry::Migrated { version: 2, .. },
                ReportEntry::Migrated { version: 3, .. }
            ]
        ),
        "{}",
        snapshot.report()
    );
}
