//! Saves under a schema's or a contributor's former name.

use super::{captured, world};
use crate::support::{refusal, reload};
use savegame::world::{Actor, Contributor, Home, World};
use savegame::{ErrorKind, Replace, ReportEntry, SaveGame, Store};

savegame::schema!(mod demo = "tests/suite/builds/demo.toml");
savegame::schema!(mod later_demo = "tests/suite/builds/later_demo.toml");
savegame::schema!(mod sequel = "tests/suite/builds/sequel.toml");

#[derive(SaveGame, Debug, PartialEq)]
#[save(schema = sequel)]
struct Hero {
    gold: u32,
}

const DEMO: demo::v1::Hero = demo::v1::Hero { gold: 3 };

#[test]
fn a_demos_save_carries_over_and_is_kept_for_the_demo() {
    let folder = tempfile::tempdir().unwrap();
    let launch = || Store::open(folder.path()).unwrap();
    launch().save("Loaded", &DEMO).unwrap();
    launch().save("Replaced", &DEMO).unwrap();
    let store = launch();
    for _ in 0..2 {
        assert_eq!(store.load::<Hero>("Loaded").unwrap().value.gold, 300);
    }
    for slot in ["Loaded", "Replaced"] {
        for gold in 0..3 {
            store.save(slot, &Hero { gold }).unwrap();
        }
        let refused = launch().save(slot, &DEMO).unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::WrongGame);
        let earlier = store.earlier_saves(slot).unwrap();
        store.put_back(earlier.last().unwrap()).unwrap();
        assert_eq!(launch().load::<demo::v1::Hero>(slot).unwrap().value, DEMO);
    }
}

#[test]
fn a_version_that_only_the_demo_has_is_not_taken_for_ours() {
    let later = later_demo::v2::Hero {
        gold: 3,
        minutes: 9,
    };
    assert_eq!(refusal::<Hero>(&later).kind(), ErrorKind::Diverged);
    assert_eq!(
        reload::<Hero>(&later_demo::v1::Hero { gold: 3 })
            .unwrap()
            .value
            .gold,
        300
    );

    let (first, later) = (
        savegame::Section::of(&DEMO).unwrap(),
        savegame::Section::of(&later).unwrap(),
    );
    let (stamp, shape) = (first.stamp().unwrap().clone(), later.shape().unwrap());
    let other_first = savegame::Section::from_parts(stamp, shape, vec![3, 9]);
    assert_eq!(
        other_first.get::<Hero>().unwrap_err().kind(),
        ErrorKind::Diverged
    );
}

fn purse<T: savegame::FromSave + 'static>(
    id: &str,
    pack: fn(u32) -> T,
    unpack: fn(T) -> u32,
) -> Contributor<u32, T> {
    Contributor::new(
        id,
        move |gold: &mut u32| Ok(pack(*gold)),
        move |gold, it| *gold = unpack(it),
    )
}

fn wallet() -> Contributor<u32, Hero> {
    purse("wallet", |gold| Hero { gold }, |it| it.gold)
}

fn old_purse() -> Contributor<u32, demo::v1::Hero> {
    purse("purse", |gold| demo::v1::Hero { gold }, |it| it.gold)
}

#[test]
fn a_demos_world_carries_over() {
    let mut actors = vec![Actor::placed("hero", DEMO).with_home(Home::Persistent)];
    let (folder, document) = (
        tempfile::tempdir().unwrap(),
        captured(&mut world(), &mut actors),
    );
    let launch = || Store::open(folder.path()).unwrap();
    launch()
        .write("Slot", &document, Replace::default())
        .unwrap();
    for _ in 0..2 {
        let (store, mut world, mut actors) = (launch(), world::<Hero>(), Vec::new());
        let mut document = store.read("Slot").unwrap().value;
        world.restore(&document, &mut actors).unwrap();
        assert_eq!(Vec::from_iter(actors.iter().map(|it| it.gold)), [300]);
        world.capture(&mut actors, &mut document).unwrap();
        assert!(document.sections().all(|(name, _)| !name.contains("demo")));
        store.write("Slot", &document, Replace::default()).unwrap();
    }
}

#[test]
fn a_renamed_contributor_gets_its_data_migrated_whenever_it_arrives() {
    let mut old = World::new();
    old.contribute(old_purse(), &mut 0).unwrap();
    let document = captured(&mut old, &mut 3);
    for restored_after in 0..3 {
        let (mut world, mut gold) = (World::new(), 0);
        for step in 0..3 {
            if step == restored_after {
                world.restore(&document, &mut gold).unwrap();
            }
            match step {
                0 => world.rename_contributor("purse", "wallet").unwrap(),
                1 => drop(world.contribute(wallet().required(), &mut gold).unwrap()),
                _ => {}
            }
        }
        assert_eq!(gold, 300);
        let saved = captured(&mut world, &mut gold);
        assert!(saved.section("world/data/purse").is_none());
        let taken = world.contribute(old_purse(), &mut gold).unwrap_err();
        assert_eq!(taken.kind(), ErrorKind::NameTaken);
    }
}

#[test]
fn a_save_with_both_ids_loses_neither() {
    let mut both = World::new();
    both.contribute(old_purse(), &mut 0).unwrap();
    both.contribute(wallet(), &mut 0).unwrap();
    let late = both.rename_contributor("purse", "wallet").unwrap_err();
    assert_eq!(late.kind(), ErrorKind::NameTaken);
    let (mut world, mut gold) = (World::new(), 0);
    world.rename_contributor("purse", "wallet").unwrap();
    world.contribute(wallet(), &mut gold).unwrap();
    let report = world
        .restore(&captured(&mut both, &mut 3), &mut gold)
        .unwrap();
    assert!(
        matches!(report.entries(), [ReportEntry::Carried { .. }]),
        "{report}"
    );
    assert_eq!(gold, 3);
    assert!(
        captured(&mut world, &mut gold)
            .section("world/data/purse")
            .is_some()
    );
}
