//! Structures travel with their bytes: through stores, copies, headers and worlds.

use super::{FORMER, FormerStats, Holder, STATS, Stats, held};
use savegame::backend::MemoryBackend;
use savegame::world::{Actor, ActorId, World};
use savegame::{Document, LoadOptions, SaveGame, Section, Store};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Serialize, Deserialize, Debug, PartialEq)]
#[serde(rename = "Stats")]
struct More {
    #[serde(default)]
    mana: u8,
    gold: u32,
    hp: u32,
}

fn reread(document: &Document) -> Document {
    let bytes = document.to_bytes().unwrap();
    Document::from_bytes(&bytes).unwrap().value
}

#[test]
fn a_matched_save_is_written_back_unless_a_field_was_dropped() {
    let store = Store::new(MemoryBackend::new());
    store.save("slot", &held(FORMER)).unwrap();
    let load = || store.load::<Holder<More>>("slot").unwrap();
    assert!(!load().report.is_clean());
    assert!(load().report.is_clean());

    // An earlier build drops `mana`, which must stay in the file.
    for _ in 0..2 {
        let loaded = store.load::<Holder<Stats>>("slot").unwrap();
        assert_eq!(loaded.value.inner, STATS);
        assert_eq!(
            loaded.report.to_string(),
            "Stats.mana is no longer saved: dropped"
        );
    }
}

#[test]
fn copied_sections_and_the_headers_fields_keep_their_structures() {
    let mut first = Document::of(&held(1_u8)).unwrap();
    first.insert("mod", &held(FORMER)).unwrap();
    first.metadata_mut().fields = Some(Section::of(&held(FORMER)).unwrap());
    let (first, mut copy) = (reread(&first), Document::new());
    copy.insert_section("a", first.section("mod").unwrap().clone());
    *copy.metadata_mut() = first.metadata().clone();
    let mut copy = reread(&copy);

    let mut live = held(Stats { gold: 0, hp: 0 });
    copy.restore("a", &mut live).unwrap();
    assert_eq!(live.inner, STATS);
    let fields = copy.metadata().fields.as_ref().unwrap();
    assert_eq!(fields.get::<Holder<Stats>>().unwrap().value.inner, STATS);

    let report = copy.upgrade::<Holder<More>>("a", &LoadOptions::new());
    assert!(!report.unwrap().is_clean());
    assert!(copy.get::<Holder<More>>("a").unwrap().report.is_clean());
}

#[derive(SaveGame)]
struct Name(#[save(serde)] String);

#[derive(SaveGame)]
struct Unit<T> {
    name: Name,
    #[save(serde)]
    stats: T,
}

type Units<T> = Vec<Actor<Unit<T>>>;

fn world<T: Serialize + DeserializeOwned + Send + Sync + 'static>() -> World<Units<T>> {
    let mut world = World::new();
    world.class(|units: &mut Units<T>| units).unwrap();
    world.set_map_builder(|_, _| Ok(()));
    world
}

fn captured<G: 'static>(world: &mut World<G>, game: &mut G) -> Document {
    let mut document = Document::new();
    world.capture(game, &mut document).unwrap();
    reread(&document)
}

/// A save with 300 units in each of the maps `cave` and `town`, made in the town.
fn two_maps() -> Document {
    let (mut world, mut units) = (world::<FormerStats>(), Vec::new());
    for map in ["cave", "town"] {
        world.travel(map, &mut units).unwrap();
        units.extend((0..300).map(|index| {
            let name = format!("{map}{index}");
            Actor::placed(
                &name.clone(),
                Unit {
                    name: Name(name),
                    stats: FORMER,
                },
            )
        }));
    }
    captured(&mut world, &mut units)
}

#[test]
fn a_worlds_records_are_matched_in_every_level() {
    let (mut world, mut units) = (world::<More>(), Vec::new());
    let report = world.restore(&two_maps(), &mut units).unwrap();
    assert_eq!(
        report.to_string(),
        "Stats.mana is not in the save: got its default"
    );
    for map in ["cave", "town"] {
        world.travel(map, &mut units).unwrap();
        assert_eq!(units.len(), 300);
        for unit in &units {
            assert_eq!(unit.id(), ActorId::placed(&unit.name.0));
            assert_eq!((unit.stats.hp, unit.stats.gold), (10, 999));
        }
    }
}

#[test]
fn records_that_a_build_only_carried_keep_their_structures() {
    let mut without = World::<()>::new();
    without.set_map_builder(|_, _| Ok(()));
    without.restore(&two_maps(), &mut ()).unwrap();
    let carried = captured(&mut without, &mut ());

    let (mut world, mut units) = (world::<Stats>(), Vec::new());
    world.restore(&carried, &mut units).unwrap();
    assert_eq!(units.len(), 300);
    assert!(units.iter().all(|it| it.stats == STATS));
}

#[test]
fn a_section_s_malformed_shape_is_not_taken_for_the_descriptions() {
    let mut document = Document::new();
    document.insert("sound", &7_u8).unwrap();
    let stamp = document.section("sound").unwrap().stamp().unwrap().clone();
    document.insert_section("unsound", Section::from_parts(stamp, &[255, 9], Vec::new()));
    assert_eq!(reread(&document).get::<u8>("sound").unwrap().value, 7);
}
