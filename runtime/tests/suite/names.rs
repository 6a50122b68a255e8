//! Any name of a slot or a user.

use crate::support::*;
use savegame::backend::MemoryBackend;
use savegame::testing::{Fault, FaultyBackend};
use savegame::{ErrorKind, SlotStatus, Store};
use std::fs;

const AWKWARD: [&str; 12] = [
    "Sector:01",
    "CON",
    "a.",
    "../x",
    "セーブ１",
    "",
    ".",
    "..",
    "/etc/x",
    "a\\b\0",
    "100%",
    "x.sav",
];

#[test]
fn any_slot_name_works_and_stays_in_the_folder() {
    let folder = Folder::new();
    let store = Store::open(folder.path("saves")).unwrap();
    for (score, name) in (0..).zip(AWKWARD) {
        store.save(name, &game(score)).unwrap();
    }
    for (expected, name) in (0..).zip(AWKWARD) {
        assert_eq!(score(&store, name), expected);
    }
    let (mut listed, mut expected) = (slots(&store), AWKWARD);
    listed.sort();
    expected.sort();
    assert_eq!(listed, expected);
    assert_eq!(fs::read_dir(folder.root()).unwrap().count(), 1);
}

#[test]
fn each_user_has_slots_of_their_own() {
    let folder = Folder::with_saves(&[99]);
    let users = || (0..).zip(AWKWARD.into_iter().chain(["alice", "Alice"]));
    for (score, user) in users() {
        folder
            .store
            .for_user(user)
            .unwrap()
            .save("a", &game(score))
            .unwrap();
    }
    for (expected, user) in users() {
        let store = folder.store.for_user(user).unwrap();
        assert_eq!((score(&store, "a"), slots(&store).len()), (expected, 1));
    }
    assert_eq!((score(&folder.store, "a"), folder.names().len()), (99, 1));
    let entries = fs::read_dir(folder.path("users")).unwrap();
    let folded = entries.map(|it| it.unwrap().file_name().to_ascii_lowercase());
    assert_eq!(
        folded.collect::<std::collections::HashSet<_>>().len(),
        users().count()
    );
}

#[test]
fn a_name_that_differs_only_by_case_or_form_is_refused() {
    for (name, twin) in [
        ("Slot", "slot"),
        ("Café", "Cafe\u{301}"),
        ("か\u{3099}", "が"),
        ("Ü", "ü"),
    ] {
        let folder = Folder::with_saves(&[5]);
        let store = &folder.store;
        store.save(name, &game(1)).unwrap();
        let before = folder.files();
        assert_eq!(kind(store.save(twin, &game(2))), ErrorKind::NameTaken);
        assert_eq!(kind(store.overwrite(twin, &game(2))), ErrorKind::NameTaken);
        assert_eq!(kind(store.copy("a", twin)), ErrorKind::NameTaken);
        assert_eq!(kind(store.rename("a", twin)), ErrorKind::NameTaken);
        assert_eq!(kind(store.load::<Game>(twin)), ErrorKind::Missing);
        assert_eq!(store.info(twin).unwrap().status, SlotStatus::Missing);
        assert!(!store.delete(twin).unwrap());
        assert_eq!(folder.files(), before);

        store.rename(name, twin).unwrap();
        assert_eq!((score(store, twin), slots(store).len()), (1, 2));
    }
}

#[test]
fn the_longest_name_has_room_for_every_suffix() {
    let folder = Folder::new();
    let longest = "n".repeat(220);
    folder
        .store
        .write(&longest, &rich_document(1), Default::default())
        .unwrap();
    folder.store.save(&longest, &game(2)).unwrap();
    assert_eq!(folder.names().len(), 3);
    let too_long = longest + "n";
    assert_eq!(
        kind(folder.store.save(&too_long, &game(1))),
        ErrorKind::BadName
    );
    assert_eq!(kind(folder.store.for_user(&too_long)), ErrorKind::BadName);
    assert_eq!(
        kind(folder.store.load::<Game>(&too_long)),
        ErrorKind::Missing
    );
}

#[test]
fn a_file_that_a_player_copied_is_a_slot() {
    let cases = [
        ("a - Copy.sav", "a - Copy"),
        ("LOUD.SAV", "LOUD"),
        ("50% done.sav", "50% done"),
        ("%41.sav", "%41"),
        ("b~1 .sav", "b~1 "),
        ("Cafe\u{301}.sav", "Café"),
    ];
    for (file, slot) in cases {
        let folder = Folder::with_saves(&[1]);
        folder.write(file, &folder.read("a.sav"));
        assert!(slots(&folder.store).contains(&slot.to_owned()), "{file}");
        assert_eq!(score(&folder.store, slot), 1);
        folder.store.save(slot, &game(2)).unwrap();
        assert_eq!(
            (score(&folder.store, slot), slots(&folder.store).len()),
            (2, 2)
        );
        assert!(folder.store.delete(slot).unwrap());
        assert_eq!(folder.names(), ["a.sav"]);
    }
}

#[test]
fn a_slot_never_owns_the_files_of_one_with_a_longer_name() {
    let folder = Folder::with_saves(&[1]);
    for slot in ["a.sav", "a.sav.bak", "a.sav.x"] {
        folder
            .store
            .write(slot, &rich_document(1), Default::default())
            .unwrap();
        folder.store.save(slot, &game(2)).unwrap();
    }
    assert_eq!(folder.names().len(), 10);
    folder.store.delete("a").unwrap();
    assert_eq!(folder.names().len(), 9);
}

#[test]
fn a_rename_of_only_the_case_that_is_cut_off_leaves_the_save_under_some_name() {
    for calls in 0.. {
        let backend = FaultyBackend::new(MemoryBackend::new());
        let store = Store::new(backend.clone());
        (1..=2).for_each(|score| store.save("a", &game(score)).unwrap());
        let mut made = 0..calls;
        backend.inject(move |_| made.next().is_none().then_some(Fault::Io));
        let renamed = store.rename("a", "A");
        backend.heal();
        let names = slots(&store);
        assert!(!names.is_empty() && names.iter().all(|name| score(&store, name) == 2));
        if renamed.is_ok() {
            return assert_eq!(names, ["A"]);
        }
    }
}

#[test]
fn the_attribute_files_of_macos_are_no_slots() {
    let folder = Folder::with_saves(&[1, 2]);
    for file in ["._a.sav", "._a.sav.bak", "._gone.sav"] {
        folder.write(file, b"\0\x05\x16\x07\0\x02\0\0Mac OS X        ");
    }
    folder.store.save("._a", &game(3)).unwrap();
    let mut listed = slots(&folder.store);
    listed.sort();
    assert_eq!(listed, ["._a", "a"]);
    assert_eq!(
        listed
            .iter()
            .map(|it| score(&folder.store, it))
            .collect::<Vec<_>>(),
        [3, 2]
    );
}

#[test]
fn what_apfs_refuses_is_escaped_in_new_names() {
    let folder = Folder::new();
    let user = folder.store.for_user("🥰").unwrap();
    user.save("🥰:", &game(1)).unwrap();
    assert_eq!((slots(&user), score(&user, "🥰:")), (vec!["🥰:".into()], 1));
    let file = "users/%F0%9F%A5%B0~497ccd56/%F0%9F%A5%B0%3A.sav";
    assert!(folder.path(file).is_file());
}

#[test]
fn a_slot_and_a_user_that_the_first_release_did_not_escape_stay_where_they_are() {
    let folder = Folder::with_saves(&[1]);
    let home = "users/🥰~497ccd56";
    fs::create_dir_all(folder.path(home)).unwrap();
    let too_long_today = "🥰".repeat(20);
    for (slot, stem) in [
        ("🥰", "🥰"),
        ("🥰:", "🥰%3A"),
        (&too_long_today, &too_long_today),
    ] {
        let file = format!("{home}/{stem}.sav");
        folder.write(&file, &folder.read("a.sav"));
        let user = folder.launch().for_user("🥰").unwrap();
        assert_eq!(score(&user, slot), 1);
        user.save(slot, &game(2)).unwrap();
        let saved = savegame::from_bytes::<Game>(&folder.read(&file));
        assert_eq!(
            (saved.unwrap().value, slots(&user)),
            (game(2), vec![slot.into()])
        );
        assert!(user.delete(slot).unwrap());
    }
}
