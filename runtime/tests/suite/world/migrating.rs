//! A world migrates as any save does: once, with a report and lent data, and keeping the original.

use super::save;
use super::versions::{Gob, Goblin, launch_save, world};
use crate::support::{Folder, kept, kind};
use savegame::manager::{Event, Load, Manager, Output, Save, Snapshot};
use savegame::world::{Actor, Contributor, World};
use savegame::{Document, ErrorKind, FromSave, KeptReason, LoadOptions, Replace, Report};
use savegame::{ReportEntry, SaveGame, Section, Store};
use std::sync::Arc;
use std::time::Duration;

savegame::schema!(mod horde = "tests/suite/schemas/horde.toml");

#[derive(SaveGame, Debug)]
#[save(schema = horde, validate = is_calm)]
struct Orc {
    rage: u32,
    seed: u32,
}

fn is_calm(orc: &OrcSave) -> Result<(), &'static str> {
    (orc.rage < 100).then_some(()).ok_or("is berserk")
}

/// An orc of the first version in the cave, which was left, and one in town.
fn old_orcs(cave_rage: u8) -> Document {
    let orc = |rage| Actor::spawned(horde::v1::Orc { rage, tusks: 2 });
    let (mut world, mut orcs) = (world(), vec![orc(cave_rage)]);
    world.enter("cave", &mut orcs).unwrap();
    world.travel("town", &mut orcs).unwrap();
    orcs.push(orc(1));
    save(&mut world, &mut orcs)
}

fn stored(document: &Document) -> Folder {
    let folder = Folder::new();
    let bytes = document.to_bytes().unwrap();
    folder
        .store
        .write(
            "a",
            &Document::from_bytes(&bytes).unwrap().value,
            Replace::Compatible,
        )
        .unwrap();
    folder
}

fn load(store: Store, load: Load, seed: u32) -> (Manager, Snapshot) {
    let mut saves = Manager::polled(store);
    saves.lend(Arc::new(seed));
    saves.read(load).unwrap();
    saves.flush(Duration::from_secs(60)).unwrap();
    match saves.poll().pop() {
        Some(Event::Finished(_, Output::Loaded(snapshot))) => (saves, snapshot),
        other => panic!("{other:?}"),
    }
}

/// Starts a build whose only class is `T`, and loads the slot.
fn play<T: FromSave + 'static>(folder: &Folder, seed: u32) -> (Vec<Actor<T>>, Report) {
    let (mut world, mut actors) = (world::<T>(), Vec::new());
    let (mut saves, save) = load(folder.launch(), Load::slot("a").world(&world), seed);
    let report = saves.restore_world(&save, &mut world, &mut actors).unwrap();
    (actors, report)
}

fn reasons(folder: &Folder) -> Vec<KeptReason> {
    kept(&folder.store, "a")
        .into_iter()
        .map(|it| it.0)
        .collect()
}

fn versions_and_notes(report: &Report) -> Vec<String> {
    let line = |entry: &ReportEntry| match entry {
        ReportEntry::Migrated { version, .. } => version.to_string(),
        ReportEntry::Note { text, .. } => text.clone(),
        other => panic!("{other}"),
    };
    report.entries().iter().map(line).collect()
}

#[test]
fn the_steps_of_a_world_run_once() {
    let folder = stored(&old_orcs(3));
    assert_eq!(play::<Orc>(&folder, 11).0[0].seed, 11);
    let (orcs, report) = play::<Orc>(&folder, 22);
    assert_eq!(orcs[0].seed, 11);
    assert!(report.is_clean(), "{report}");
}

#[test]
fn the_steps_of_a_contributor_run_once() {
    let (mut old, mut document) = (World::new(), Document::new());
    let chief = |_: &mut ()| Ok(horde::v1::Orc { rage: 1, tusks: 2 });
    old.contribute(Contributor::new("chief", chief, |_, _| {}), &mut ())
        .unwrap();
    old.capture(&mut (), &mut document).unwrap();
    let folder = stored(&document);
    for lent in [11, 22] {
        let (mut world, mut seed) = (World::new(), 0);
        let capture = |seed: &mut u32| {
            Ok(Orc {
                rage: 0,
                seed: *seed,
            })
        };
        let chief = Contributor::new("chief", capture, |seed, orc| *seed = orc.seed);
        world.contribute(chief, &mut seed).unwrap();
        let (mut saves, save) = load(folder.launch(), Load::slot("a").world(&world), lent);
        saves.restore_world(&save, &mut world, &mut seed).unwrap();
        assert_eq!(seed, 11);
    }
}

#[test]
fn a_note_follows_the_version_that_made_it() {
    let (mut world, mut orcs) = (
        world(),
        vec![Actor::spawned(horde::v1::Orc { rage: 1, tusks: 2 })],
    );
    world.enter("cave", &mut orcs).unwrap();
    let (_, report) = play::<Orc>(&stored(&save(&mut world, &mut orcs)), 1);
    assert_eq!(versions_and_notes(&report), ["2", "seeded", "3"]);
}

#[test]
fn the_earlier_build_loads_a_world_that_a_later_one_only_migrated() {
    let folder = stored(&launch_save(3));
    play::<Goblin>(&folder, 0);
    let (gobs, report) = play::<Gob>(&folder, 0);
    assert_eq!(gobs.len(), 2);
    assert_eq!(report.entries(), [ReportEntry::BeforeMigration]);

    // A plain read has no types, so it cannot know that the original is the one to give.
    let document = folder.launch().read("a").unwrap().value;
    let restored = world::<Gob>().restore(&document, &mut Vec::new());
    assert_eq!(kind(restored), ErrorKind::TooNew);
}

#[test]
fn only_the_original_is_kept_also_when_every_class_was_renamed() {
    let folder = stored(&launch_save(3));
    let (mut world, mut goblins) = (world::<Goblin>(), Vec::new());
    let (mut saves, save) = load(folder.launch(), Load::slot("a").world(&world), 0);
    saves
        .restore_world(&save, &mut world, &mut goblins)
        .unwrap();
    assert_eq!(reasons(&folder), [KeptReason::OtherVersion]);
    for _ in 0..3 {
        let mut document = saves.new_document();
        world.capture(&mut goblins, &mut document).unwrap();
        saves.write(Save::to("a", document)).unwrap();
        saves.flush(Duration::from_secs(60)).unwrap();
    }
    assert_eq!(reasons(&folder), [KeptReason::OtherVersion]);
}

#[test]
fn a_world_is_not_written_back_with_a_record_that_would_not_load() {
    let folder = stored(&old_orcs(99));
    assert_eq!(play::<Orc>(&folder, 11).0[0].seed, 11);
    assert_eq!(play::<Orc>(&folder, 22).0[0].seed, 22);
    assert_eq!(reasons(&folder), []);
}

#[test]
fn a_world_that_lost_a_field_is_neither_written_back_nor_continued() {
    #[derive(SaveGame)]
    struct Chest {}

    let (mut old, mut game) = super::start("cave");
    let folder = stored(&save(&mut old, &mut game));
    play::<Chest>(&folder, 0);
    assert_eq!(reasons(&folder), []);
    let (store, mut world, mut chests) = (folder.launch(), world::<Chest>(), Vec::new());
    world
        .restore(&store.read("a").unwrap().value, &mut chests)
        .unwrap();
    let mut document = Document::new();
    world.capture(&mut chests, &mut document).unwrap();
    store.write("a", &document, Replace::Compatible).unwrap();
    assert_eq!(reasons(&folder), [KeptReason::NotContinued]);
}

#[test]
fn a_late_class_migrates_with_its_report_and_the_lent_data() {
    let (mut world, mut orcs) = (World::<Vec<Actor<Orc>>>::new(), Vec::new());
    world.set_map_builder(|_, _| Ok(()));
    world.restore(&old_orcs(3), &mut orcs).unwrap();
    world.class(|orcs| orcs).unwrap();
    let unaided = world.migrate_carried(&LoadOptions::new());
    assert_eq!(kind(unaided), ErrorKind::Migration);
    let report = world
        .migrate_carried(&LoadOptions::new().lend(&7_u32))
        .unwrap();
    assert_eq!(versions_and_notes(&report), ["2", "seeded", "3", "seeded"]);
    for (map, rage) in [("cave", 6), ("town", 2)] {
        assert!(world.travel(map, &mut orcs).unwrap().is_clean());
        assert_eq!((orcs[0].rage, orcs[0].seed), (rage, 7));
    }
}

#[test]
fn a_late_class_that_migrates_in_a_capture_or_on_entering_is_reported() {
    let (mut world, mut goblins) = (World::<Vec<Actor<Goblin>>>::new(), Vec::new());
    world.set_map_builder(|_, _| Ok(()));
    world.restore(&launch_save(3), &mut goblins).unwrap();
    world.class(|goblins| goblins).unwrap();
    let report = world.capture(&mut goblins, &mut Document::new()).unwrap();
    assert_eq!(versions_and_notes(&report), ["2", "3"]);
    let report = world.travel("cave", &mut goblins).unwrap();
    assert_eq!((versions_and_notes(&report).len(), goblins.len()), (2, 1));
}

#[test]
fn one_call_restores_a_world_with_its_play_time_and_carried_sections() {
    let mut document = old_orcs(3);
    document.insert_section("mod", Section::opaque(1, vec![1]));
    document.metadata_mut().play_time = Duration::from_secs(3600);
    let (folder, mut world, mut orcs) = (stored(&document), world::<Orc>(), Vec::new());
    // The load does not name the world, so the call has to migrate it and claim it.
    let (mut saves, save) = load(folder.launch(), Load::slot("a"), 5);
    saves.restore_world(&save, &mut world, &mut orcs).unwrap();
    assert_eq!(orcs[0].seed, 5);
    assert!(saves.session().play_time() >= Duration::from_secs(3600));
    assert_eq!(
        Vec::from_iter(saves.session().carried().map(|it| it.0)),
        ["mod"]
    );
}
