//! A store's folder: the names of its slots and users, and the files beside a save.

use super::{Score, copy_of};
use savegame::ancestry::Relation;
use savegame::inspect::FileRole;
use savegame::{Header, ReportEntry, Store};

/// In the order of their names. Each one's points are its position.
const SLOTS: [&str; 10] = [
    "",
    "../x",
    "100%~",
    "CON",
    "Sector:01",
    "Slot 1",
    "end. ",
    "e\u{301}",
    "zero\u{200b}width",
    "冒険",
];
const USERS: [&str; 4] = ["alice", "Alice", "a/b", "冒険"];

fn points(store: &Store, slot: &str) -> u32 {
    store.load::<Score>(slot).unwrap().value.points
}

#[test]
fn every_slot_is_listed_and_loads_under_its_name() {
    let folder = copy_of("store/names");
    let store = Store::open(&folder).unwrap();
    let mut names: Vec<_> = store
        .list()
        .unwrap()
        .into_iter()
        .map(|it| it.name)
        .collect();
    names.sort();
    assert_eq!(names, SLOTS);
    for (position, slot) in (0..).zip(SLOTS) {
        assert_eq!(points(&store, slot), position, "{slot:?}");
    }
}

#[test]
fn every_user_has_their_own_slots() {
    let folder = copy_of("store/names");
    let store = Store::open(&folder).unwrap();
    for (expected, user) in (100..).zip(USERS) {
        assert_eq!(points(&store.for_user(user).unwrap(), "Slot 1"), expected);
    }
}

#[test]
fn names_that_are_escaped_for_apfs_open() {
    let folder = copy_of("store/new-characters");
    let user = Store::open(&folder).unwrap().for_user("🥰").unwrap();
    assert_eq!(user.list().unwrap()[0].name, "🥰:");
    assert_eq!(points(&user, "🥰:"), 7);
}

#[test]
fn a_backup_stands_in_for_a_damaged_save() {
    let folder = copy_of("store/history");
    let loaded = Store::open(&folder).unwrap().load::<Score>("Torn").unwrap();
    assert_eq!(loaded.value.points, 1);
    assert!(matches!(
        loaded.report.entries(),
        [ReportEntry::Recovered { .. }]
    ));
}

#[test]
fn the_files_beside_a_save_keep_their_roles() {
    let folder = copy_of("store/history");
    let store = Store::open(&folder).unwrap();
    let files = store.diagnose("Slot 1").unwrap();
    let roles: Vec<_> = files.iter().map(|it| it.role).collect();
    assert_eq!(
        roles,
        [
            FileRole::Main,
            FileRole::Backup,
            FileRole::Kept,
            FileRole::Kept,
            FileRole::Damaged
        ]
    );

    let [main, backup] = [0, 1].map(|at| store.salvage(&files[at]).unwrap());
    let points = |bytes| savegame::from_bytes::<Score>(bytes).unwrap().value.points;
    assert_eq!((points(&main), points(&backup)), (5, 4));
}

#[test]
fn a_new_save_descends_from_a_frozen_one() {
    let folder = copy_of("store/history");
    let store = Store::open(&folder).unwrap();
    let header = || Header::from_bytes(&store.export("Slot 1").unwrap()).unwrap();
    let frozen = header();
    assert_eq!(points(&store, "Slot 1"), 5);
    store.save("Slot 1", &Score { points: 6 }).unwrap();
    assert_eq!(
        header().ancestry().relation_to(frozen.ancestry()),
        Relation::Newer
    );
}
