//! Files as Windows makes them awkward: held by another program, read-only, or far down a path.

use crate::support::*;
use crate::tables::{filled, open, save, seeds, untouched};
use savegame::{ErrorKind, Store};
use std::fs;

fn mark_read_only(folder: &Folder, file: &str, is_read_only: bool) {
    let mut permissions = fs::metadata(folder.path(file)).unwrap().permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(folder.path(file), permissions).unwrap();
}

#[test]
fn a_path_of_over_260_characters_works() {
    let folder = Folder::new();
    let store = Store::open(folder.path(&"d".repeat(150)).join("e".repeat(150))).unwrap();
    let (store, slot) = (store.for_user("alice").unwrap(), "n".repeat(200));
    (1..=2).for_each(|score| store.save(&slot, &game(score)).unwrap());
    store.overwrite(&slot, &game(3)).unwrap();
    assert_eq!(
        (score(&store, &slot), branches(&store, &slot)),
        (3, vec![2])
    );
    store.rename(&slot, "a").unwrap();
    assert_eq!(slots(&store), ["a"]);
    assert!(store.delete("a").unwrap());
    save(&store, &slot, &mut filled(3));
    assert_eq!(seeds(&open(&store, &slot)), untouched(3));
    assert!(store.free_space().unwrap().unwrap() > 0);
}

/// Unix replaces such a file, and Windows refuses to.
#[test]
fn a_read_only_file_loads_and_is_replaced_or_named() {
    for file in ["a.sav", "a.sav.bak"] {
        let folder = Folder::with_saves(&[1, 2]);
        mark_read_only(&folder, file, true);
        assert_eq!(score(&folder.store, "a"), 2);
        if let Err(error) = folder.store.save("a", &game(3)) {
            let message = error.to_string();
            assert!(cfg!(windows) && error.kind() == ErrorKind::Io, "{message}");
            assert!(
                message.contains(file) && message.contains("read-only"),
                "{message}"
            );
            assert_eq!(score(&folder.launch(), "a"), 2);
            mark_read_only(&folder, file, false);
            folder.store.save("a", &game(3)).unwrap();
        }
        assert_eq!(score(&folder.launch(), "a"), 3);
        assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
    }
}

#[cfg(windows)]
mod scanners {
    use super::*;
    use savegame::backend::{Backend, FileBackend};
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::Duration;

    const SHARE_NOTHING: u32 = 0;
    const SHARE_READING: u32 = 1;
    const SHARE_ALL: u32 = 7;

    fn hold(folder: &Folder, file: &str, sharing: u32) -> fs::File {
        let mut options = fs::File::options();
        let options = options.read(true).share_mode(sharing);
        options.open(folder.path(file)).unwrap()
    }

    #[test]
    fn a_save_outwaits_a_scanner() {
        for file in ["a.sav", "a.sav.bak", ".savegame.lock"] {
            for sharing in [SHARE_NOTHING, SHARE_READING, SHARE_ALL] {
                let folder = Folder::with_saves(&[1, 2]);
                let scanner = hold(&folder, file, sharing);
                std::thread::scope(|scope| {
                    let saving = scope.spawn(|| folder.store.save("a", &game(3)));
                    std::thread::sleep(Duration::from_millis(100));
                    drop(scanner);
                    saving.join().unwrap().unwrap();
                });
                assert_eq!(score(&folder.launch(), "a"), 3);
                let backup = savegame::from_bytes::<Game>(&folder.read("a.sav.bak"));
                assert_eq!(backup.unwrap().value, game(2));
                // A temporary link to the held file cannot be removed then, so the next save does it.
                folder.store.save("a", &game(4)).unwrap();
                assert_eq!(folder.names(), ["a.sav", "a.sav.bak"], "{file} {sharing}");
            }
        }
    }

    #[test]
    fn a_program_that_reads_packs_outwaits_a_scanner_and_is_seen() {
        let folder = Folder::new();
        save(&folder.store, "a", &mut filled(3));
        let backend = FileBackend::open(folder.root()).unwrap();
        drop(backend.attend("packs/"));
        let scanner = hold(&folder, "packs/.savegame.readers", SHARE_READING);
        let first = std::thread::scope(|scope| {
            let attending = scope.spawn(|| backend.attend("packs/"));
            std::thread::sleep(Duration::from_millis(100));
            drop(scanner);
            attending.join().unwrap().unwrap()
        });
        assert!(first.is_alone());
        let second = backend.attend("packs/").unwrap();
        // Each has its share again after it has asked.
        assert!(!first.is_alone() && !second.is_alone() && !first.is_alone());
        drop(first);
        assert!(second.is_alone());
    }

    #[test]
    fn a_file_that_stays_held_fails_a_save_and_is_not_lost() {
        let folder = Folder::with_saves(&[1, 2]);
        let scanner = hold(&folder, "a.sav", SHARE_READING);
        let error = folder.store.save("a", &game(3)).unwrap_err();
        assert!(error.to_string().contains("has it open"), "{error}");
        assert_eq!(score(&folder.launch(), "a"), 2);
        drop(scanner);
        folder.store.save("a", &game(3)).unwrap();
        assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
    }

    #[test]
    fn a_file_that_cannot_be_opened_is_neither_missing_nor_damaged() {
        let folder = Folder::with_saves(&[1, 2]);
        let _scanner = hold(&folder, "a.sav", SHARE_NOTHING);
        let loaded = folder.launch().load_or_create("a", || game(0));
        assert_eq!(kind(loaded), ErrorKind::Io);
    }
}
