//! Listing, and moving whole slots around.

use crate::support::*;
use savegame::backend::MemoryBackend;
use savegame::inspect::FileRole;
use savegame::testing::{FaultyBackend, Operation, rebuild_checksums};
use savegame::{Document, ErrorKind, Replace, Section, SlotStatus, Store};
use savegame::{SaveGame, to_bytes};
use std::time::{Duration, UNIX_EPOCH};

#[derive(SaveGame, Debug)]
struct Other;

#[test]
fn a_listing_is_newest_first() {
    let folder = Folder::new();
    for (slot, seconds) in [("middle", 20), ("new", 30), ("old", 10)] {
        let clock = move || UNIX_EPOCH + Duration::from_secs(seconds);
        folder
            .store
            .clone()
            .with_clock(clock)
            .save(slot, &game(1))
            .unwrap();
    }
    folder.write("broken.sav", b"");
    folder.write("timeless.sav", &to_bytes(&game(1)).unwrap());
    assert_eq!(
        slots(&folder.store),
        ["new", "middle", "old", "timeless", "broken"]
    );
}

#[test]
fn a_listing_shows_each_file_with_its_status() {
    let folder = Folder::with_saves(&[1, 2]);
    let good = folder.read("a.sav");
    let mut later_format = good.clone();
    later_format[8] = 2;
    rebuild_checksums(&mut later_format);
    folder.write("a.sav", &[0; 64]);
    folder.write("cut.sav", &good[..good.len() - 1]);
    folder.write("foreign.sav", b"some other program wrote this");
    folder.write("good.sav", &good);
    folder.write("later.sav", &later_format);
    folder.write("other.sav", &to_bytes(&Other).unwrap());
    folder.write("steam_autocloud.vdf", b"\"steam_autocloud.vdf\" {}");
    std::fs::create_dir(folder.path("folder.sav")).unwrap();

    let mut rows = folder.store.list_as::<Game>().unwrap();
    rows.sort_by(|a, b| a.name.cmp(&b.name));
    let seen = rows
        .iter()
        .map(|row| (row.name.as_str(), row.status, row.header.is_some()));
    let expected = [
        ("a", SlotStatus::Recoverable, true),
        ("cut", SlotStatus::Unreadable(ErrorKind::Damaged), true),
        (
            "foreign",
            SlotStatus::Unreadable(ErrorKind::NotASave),
            false,
        ),
        ("good", SlotStatus::Ready, true),
        ("later", SlotStatus::Unreadable(ErrorKind::TooNew), false),
        ("other", SlotStatus::Unreadable(ErrorKind::WrongRoot), true),
    ];
    assert_eq!(seen.collect::<Vec<_>>(), expected);
    for row in &rows {
        assert_eq!(row.problem().is_none(), row.status == SlotStatus::Ready);
        assert!(folder.store.info(&row.name).unwrap().exists());
    }
    let absent = folder.store.info("absent").unwrap();
    assert!(!absent.exists());
    assert_eq!(absent.problem().unwrap().kind(), ErrorKind::Missing);
}

#[test]
fn listing_and_thumbnails_leave_the_sections_unread() {
    let backend = FaultyBackend::new(MemoryBackend::new());
    let store = Store::new(backend.clone());
    let mut document = rich_document(1);
    let noise = (0..100_000_u32).flat_map(|at| at.wrapping_mul(2_654_435_761).to_le_bytes());
    document.insert_section("large", Section::opaque(1, noise.collect()));
    store.write("a", &document, Replace::Compatible).unwrap();
    let bytes_read = || {
        let calls = backend.take_calls().into_iter();
        let reads = calls.filter(|call| call.operation == Operation::Read);
        reads
            .map(|call| call.range.end - call.range.start)
            .sum::<u64>()
    };
    backend.take_calls();

    assert!(store.list().unwrap()[0].size > 300_000);
    assert_eq!(bytes_read(), 4096);
    assert_eq!(store.thumbnail("a").unwrap().unwrap(), b"a small picture");
    assert_eq!(bytes_read(), 4096 + 15);
}

#[test]
fn a_thumbnail_is_that_of_the_save_that_would_load() {
    let folder = Folder::with_saves(&[1]);
    assert_eq!(folder.store.thumbnail("a").unwrap(), None);
    assert_eq!(kind(folder.store.thumbnail("b")), ErrorKind::Missing);
    for picture in [b"first", b"later"] {
        let mut document = Document::of(&game(1)).unwrap();
        document.set_thumbnail(Some(picture));
        folder
            .store
            .write("a", &document, Replace::Compatible)
            .unwrap();
    }
    folder.edit("a.sav", flip_last);
    assert_eq!(folder.store.thumbnail("a").unwrap().unwrap(), b"first");
}

/// A slot `a` with a file in each role.
fn crowded() -> Folder {
    let folder = Folder::new();
    folder
        .store
        .write("a", &rich_document(1), Replace::Compatible)
        .unwrap();
    folder.store.save("a", &game(2)).unwrap();
    folder.edit("a.sav", flip_last);
    folder.store.save("a", &game(3)).unwrap();
    let roles: Vec<_> = folder
        .store
        .diagnose("a")
        .unwrap()
        .iter()
        .map(|it| it.role)
        .collect();
    assert_eq!(
        roles,
        [
            FileRole::Main,
            FileRole::Backup,
            FileRole::Kept,
            FileRole::Damaged
        ]
    );
    folder
}

#[test]
fn only_the_slots_own_file_ends_in_sav() {
    let mut names = crowded().names();
    names.retain(|name| name.to_lowercase().ends_with(".sav"));
    assert_eq!(names, ["a.sav"]);
}

#[test]
fn delete_removes_all_copies() {
    let folder = crowded();
    assert!(folder.store.delete("a").unwrap());
    assert_eq!(folder.names(), [""; 0]);
    assert!(!folder.store.delete("a").unwrap());
    assert!(
        !folder
            .store
            .for_user("nobody")
            .unwrap()
            .delete("a")
            .unwrap()
    );
}

#[test]
fn rename_moves_all_copies() {
    let folder = crowded();
    let before = folder.files();
    folder.store.rename("a", "b").unwrap();
    let moved = before
        .into_iter()
        .map(|(name, bytes)| (name.replacen('a', "b", 1), bytes));
    assert_eq!(folder.files(), moved.collect());
}

#[test]
fn copy_and_rename_replace_nothing() {
    let folder = Folder::with_saves(&[1, 2]);
    let store = &folder.store;
    store.copy("a", "b").unwrap();
    assert_eq!(folder.read("b.sav"), folder.read("a.sav"));
    store.save("b", &game(3)).unwrap();
    folder.write("junk.sav", b"junk");
    let before = folder.files();
    for to in ["b", "junk"] {
        assert_eq!(kind(store.copy("a", to)), ErrorKind::NameTaken);
        assert_eq!(kind(store.rename("a", to)), ErrorKind::NameTaken);
    }
    assert_eq!(kind(store.copy("a", "a")), ErrorKind::NameTaken);
    store.rename("a", "a").unwrap();
    assert_eq!(kind(store.copy("absent", "c")), ErrorKind::Missing);
    assert_eq!(kind(store.rename("absent", "c")), ErrorKind::Missing);
    assert_eq!(folder.files(), before);
}

#[test]
fn a_save_made_during_a_rename_is_not_deleted() {
    let inner = MemoryBackend::new();
    let (backend, other) = (FaultyBackend::new(inner.clone()), Store::new(inner));
    let store = Store::new(backend.clone());
    store.save("a", &game(1)).unwrap();
    backend.inject(move |call| {
        if call.operation == Operation::Delete {
            other.save("a", &game(2)).unwrap();
        }
        None
    });
    assert_eq!(kind(store.rename("a", "b")), ErrorKind::Conflict);
    assert_eq!((score(&store, "a"), score(&store, "b")), (2, 1));
}

#[test]
fn a_save_travels_as_a_file() {
    let (home, away) = (Folder::with_saves(&[1]), Folder::with_saves(&[50]));
    let (replaced, parcel) = (away.read("a.sav"), home.path("to send"));
    home.store.export_file("a", &parcel).unwrap();
    away.store.import_file::<Game>("a", &parcel).unwrap();
    assert_eq!(away.read("a.sav"), home.read("a.sav"));
    assert_eq!(score(&away.store, "a"), 1);
    away.store.save("a", &game(2)).unwrap();
    assert_eq!(files_in_role(&away.store, "a", FileRole::Kept), [replaced]);
    assert_eq!(
        kind(away.store.import_file::<Game>("a", home.path("no"))),
        ErrorKind::Missing
    );
}

#[test]
fn an_import_is_checked_before_it_replaces_anything() {
    let folder = Folder::with_saves(&[1, 2]);
    let before = folder.files();
    let mut flipped = folder.read("a.sav");
    flip_last(&mut flipped);
    // The block's lengths hold, and it copies from before its own start.
    let mut bad_block = to_bytes(&game(1)).unwrap();
    let stored = Document::from_bytes(&bad_block)
        .unwrap()
        .header()
        .unwrap()
        .sections()[0]
        .stored_size();
    let data_at = bad_block.len() - stored as usize + 9;
    bad_block[data_at..].fill(0x0f);
    rebuild_checksums(&mut bad_block);
    for (bytes, expected) in [
        (flipped, ErrorKind::Damaged),
        (bad_block, ErrorKind::Damaged),
        (b"a shopping list".to_vec(), ErrorKind::NotASave),
        (to_bytes(&Other).unwrap(), ErrorKind::WrongRoot),
    ] {
        assert_eq!(kind(folder.store.import::<Game>("a", &bytes)), expected);
        assert_eq!(folder.files(), before);
    }
}

#[test]
fn load_or_create_creates_once() {
    let store = Store::new(MemoryBackend::new());
    assert_eq!(
        store.load_or_create("a", || game(1)).unwrap().value,
        game(1)
    );
    assert_eq!(
        store.load_or_create("a", || game(2)).unwrap().value,
        game(1)
    );
    let outrun = store.load_or_create("b", || {
        store.save("b", &game(3)).unwrap();
        game(4)
    });
    assert_eq!((outrun.unwrap().value, score(&store, "b")), (game(3), 3));
}

#[test]
fn a_save_clears_away_leftovers_and_nothing_else() {
    let folder = Folder::new();
    for name in [".savegame-0123456789abcdef.tmp", "notes.tmp"] {
        folder.write(name, b"half a file");
    }
    folder.store.save("a", &game(1)).unwrap();
    assert_eq!(folder.names(), ["a.sav", "notes.tmp"]);
}

#[test]
fn a_folder_is_made_or_refused_at_once() {
    let folder = Folder::with_saves(&[1]);
    let store = Store::open(folder.path("deep/er")).unwrap();
    assert!(folder.path("deep/er").is_dir());
    assert!(store.free_space().unwrap().unwrap() > 0);
    let error = Store::open(folder.path("a.sav")).unwrap_err().to_string();
    assert!(error.starts_with("cannot create the folder "), "{error}");
}
