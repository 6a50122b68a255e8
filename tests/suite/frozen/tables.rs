//! Tables: in a folder with its packs, and in exports.

use super::{Score, bytes, copy_of, files_under};
use savegame::protection::{Key, Protection};
use savegame::table::Table;
use savegame::world::{Actor, World};
use savegame::{Document, LoadOptions, Replace, Store};

type Scores = Table<(String, i64), Score>;

const KEY: Key = Key::new([9; 32]);

/// The table has a run of two heights. Its latest changes remove one entry and replace another.
#[track_caller]
fn check(document: &mut Document) {
    let table = Scores::open(document, "scores").unwrap().value;
    let keys = Vec::from_iter((-149..150).map(|it| ("é\0".to_owned(), it * 1000)));
    assert_eq!(table.keys(..).unwrap(), keys);
    for (key, points) in keys.iter().zip(1..) {
        let entry = table.get(key).unwrap().unwrap();
        let points = if key.1 == 0 { 7777 } else { points };
        assert!(entry.value == Score { points } && entry.report.is_clean());
    }
    let [(key, entry)] = &table.set_aside().unwrap()[..] else {
        panic!("one entry is set aside");
    };
    assert_eq!(
        (key.1, entry.get().unwrap().value),
        (0, Score { points: 150 })
    );
}

#[test]
fn a_folder_s_table_and_its_ledger_open() {
    let folder = copy_of("tables/folder");
    let store = Store::open(&folder).unwrap();
    check(&mut store.read("World").unwrap().value);
    // The ledger knows that one pack's save was deleted.
    let packs = || std::fs::read_dir(folder.path().join("packs")).unwrap();
    let count = || {
        packs()
            .filter(|it| {
                it.as_ref()
                    .unwrap()
                    .path()
                    .extension()
                    .is_some_and(|it| it == "pack")
            })
            .count()
    };
    assert_eq!(count(), 5);
    store.copy("World", "Copy").unwrap();
    assert_eq!(count(), 4);
}

#[test]
fn signed_and_encrypted_exports_open() {
    let options = LoadOptions::new().protection(Protection::signed(KEY));
    for name in ["tables/signed.sav", "tables/encrypted.sav"] {
        check(
            &mut Document::from_bytes_with(&bytes(name), &options)
                .unwrap()
                .value,
        );
    }
}

#[test]
fn a_world_s_levels_come_out_of_its_table() {
    let (mut world, mut actors) = (World::new(), Vec::new());
    world.class(|it: &mut Vec<Actor<Score>>| it).unwrap();
    let document = Document::from_bytes(&bytes("tables/world.sav"))
        .unwrap()
        .value;
    assert!(document.header().unwrap().packs_size() > 0);
    world.restore(&document, &mut actors).unwrap();
    world.leave(&mut actors).unwrap();
    world.enter("cave", &mut actors).unwrap();
    assert_eq!(Vec::from_iter(actors.iter().map(|it| it.points)), [5]);
}

#[test]
fn a_save_that_has_lost_a_level_keeps_the_one_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder).unwrap();
    for name in ["tables/before-a-loss.sav", "tables/loss.sav"] {
        let imported = store.write_bytes("World", &bytes(name), Replace::Compatible);
        imported.unwrap();
    }
    let files = files_under(folder.path());
    let kept = Vec::from_iter(files.iter().filter(|it| it.ends_with(".kept")));
    assert!(
        kept.len() == 1 && kept[0].contains("-sections-"),
        "{kept:?}"
    );

    let (mut world, mut actors) = (World::new(), Vec::new());
    world.class(|it: &mut Vec<Actor<Score>>| it).unwrap();
    let document = store.read("World").unwrap().value;
    world.restore(&document, &mut actors).unwrap();
    world.leave(&mut actors).unwrap();
    world.enter("town", &mut actors).unwrap();
    assert_eq!(Vec::from_iter(actors.iter().map(|it| it.points)), [6]);
}
