//! A save that could not be read just then outlives the new game that follows.

use crate::support::*;
use savegame::backend::FileBackend;
use savegame::inspect::FileRole;
use savegame::manager::{Event, Manager};
use savegame::testing::{Fault, FaultyBackend, Operation};
use savegame::{ErrorKind, Store};

/// A launch of the game. An earlier one has saved `progress`, a score of 1, to the slot `a`.
struct Launch {
    folder: Folder,
    backend: FaultyBackend,
    store: Store,
    progress: Vec<u8>,
}

impl Launch {
    fn new() -> Self {
        let folder = Folder::with_saves(&[1]);
        let backend = FaultyBackend::new(FileBackend::open(folder.root()).unwrap());
        Self {
            store: Store::new(backend.clone()),
            progress: folder.read("a.sav"),
            folder,
            backend,
        }
    }

    fn fail_to_load(&self) {
        self.backend.inject(|_| Some(Fault::Io));
        assert_eq!(kind(self.store.load::<Game>("a")), ErrorKind::Io);
        self.backend.heal();
    }

    fn fail_to_continue(&self) {
        let mut saves = Manager::polled(self.store.clone());
        (self.backend).inject(|call| (call.operation == Operation::List).then_some(Fault::Io));
        saves.continue_game::<Game>().unwrap();
        assert!(matches!(saves.poll().last(), Some(Event::Failed(..))));
        self.backend.heal();
    }

    /// Saves often enough to rotate everything away, and gives what was kept.
    fn kept_by_new_game(&self, slot: &str) -> Vec<Vec<u8>> {
        for score in 3..6 {
            self.store.save(slot, &game(score)).unwrap();
        }
        files_in_role(&self.store, slot, FileRole::Kept)
    }
}

#[test]
fn it_is_kept_after_a_failed_load_or_listing() {
    for fail in [Launch::fail_to_load, Launch::fail_to_continue] {
        let launch = Launch::new();
        fail(&launch);
        assert_eq!(launch.kept_by_new_game("a"), [launch.progress]);
    }
}

#[test]
fn it_is_not_kept_once_it_has_been_read() {
    let launch = Launch::new();
    launch.fail_to_load();
    assert_eq!(score(&launch.store, "a"), 1);
    assert!(launch.kept_by_new_game("a").is_empty());
}

#[test]
fn a_load_of_another_slot_says_nothing_of_one_that_was_not_listed() {
    let launch = Launch::new();
    launch.folder.store.save("settings", &game(0)).unwrap();
    launch.fail_to_continue();
    assert_eq!(score(&launch.store, "settings"), 0);
    assert!(launch.kept_by_new_game("settings").is_empty());
    assert_eq!(launch.kept_by_new_game("a"), [launch.progress]);
}

#[test]
fn it_is_kept_also_if_this_store_wrote_it() {
    let launch = Launch::new();
    assert_eq!(score(&launch.store, "a"), 1);
    launch.store.save("a", &game(2)).unwrap();
    let progress = launch.folder.read("a.sav");
    launch.fail_to_load();
    assert_eq!(launch.kept_by_new_game("a"), [progress]);
}

#[test]
fn a_backup_is_kept_if_it_stands_in_for_a_damaged_file() {
    let launch = Launch::new();
    launch.folder.store.save("a", &game(2)).unwrap();
    launch.folder.edit("a.sav", flip_last);
    launch.fail_to_load();
    assert_eq!(launch.kept_by_new_game("a"), [launch.progress]);
}
