//! A file with a bad sector neither hides the slot's other files nor stops saving.

use crate::support::*;
use savegame::backend::{Backend, FileBackend, MemoryBackend};
use savegame::inspect::FileRole;
use savegame::manager::Manager;
use savegame::testing::{Fault, FaultyBackend, Operation};
use savegame::{Compression, ErrorKind, SaveOptions, Store};
use std::time::Duration;

const BAD_SECTOR: u64 = 8192;

/// A game of several sectors.
fn large(score: u32) -> Game {
    let bag = vec![format!("potion of {score}"); 2000];
    Game { score, bag }
}

fn store_on(backend: impl Backend) -> (FaultyBackend, Store) {
    let backend = FaultyBackend::new(backend);
    let options = SaveOptions::new().compression(Compression::None);
    let store = Store::new(backend.clone()).with_options(options);
    (1..=2).for_each(|it| store.save("a", &large(it)).unwrap());
    (backend, store)
}

fn break_byte(backend: &FaultyBackend, key: &'static str, at: u64) {
    backend.inject(move |call| {
        let is_hit = call.operation == Operation::Read && call.key == key;
        (is_hit && (at == 0 || call.range.contains(&at))).then_some(Fault::Io)
    });
}

#[test]
fn the_backup_can_be_found_and_put_back() {
    let (backend, store) = store_on(MemoryBackend::new());
    let mut readable = store.export("a").unwrap();
    break_byte(&backend, "a.sav", BAD_SECTOR);
    let error = store.load::<Game>("a").unwrap_err();
    assert_eq!(
        (error.kind(), error.has_earlier_save()),
        (ErrorKind::Io, true)
    );
    let files = store.diagnose("a").unwrap();
    let problems: Vec<_> = (files.iter())
        .map(|it| it.diagnosis.problem.as_ref().map(|it| it.kind()))
        .collect();
    assert_eq!(problems, [Some(ErrorKind::Io), None]);

    // The fault may pass, and without links a plain save could not keep all of the file.
    assert_eq!(kind(store.save("a", &large(3))), ErrorKind::Io);
    store
        .put_back(&store.earlier_saves("a").unwrap()[0])
        .unwrap();
    backend.heal();
    assert_eq!(store.load::<Game>("a").unwrap().value, large(1));
    readable[BAD_SECTOR as usize..][..4096].fill(0);
    assert_eq!(files_in_role(&store, "a", FileRole::Damaged), [readable]);
}

#[test]
fn where_there_are_links_a_save_goes_on_and_keeps_the_whole_file() {
    for (key, at) in [("a.sav", BAD_SECTOR), ("a.sav.bak", 0)] {
        let folder = Folder::new();
        let (backend, store) = store_on(FileBackend::open(folder.root()).unwrap());
        let whole = folder.read(key);
        break_byte(&backend, key, at);
        store.save("a", &large(3)).unwrap();
        backend.heal();
        assert_eq!(store.load::<Game>("a").unwrap().value, large(3));
        assert_eq!(files_in_role(&store, "a", FileRole::Damaged), [whole]);
    }
}

#[test]
fn a_file_without_a_readable_header_takes_an_overwrite() {
    let folder = Folder::new();
    let (backend, store) = store_on(FileBackend::open(folder.root()).unwrap());
    let whole = folder.read("a.sav");
    break_byte(&backend, "a.sav", 0);
    assert_eq!(kind(store.save("a", &large(3))), ErrorKind::Io);
    store.overwrite("a", &large(3)).unwrap();
    backend.heal();
    assert_eq!(files_in_role(&store, "a", FileRole::Damaged), [whole]);
}

#[test]
fn a_ring_takes_another_slot() {
    let (backend, store) = store_on(MemoryBackend::new());
    let mut saves = Manager::polled(store.clone());
    saves.options_mut().autosave_slots = 1;
    saves.save_on_exit(&large(3), Duration::MAX).unwrap();
    break_byte(&backend, "Autosave 1.sav", BAD_SECTOR);
    saves.save_on_exit(&large(4), Duration::MAX).unwrap();
    assert_eq!(store.load::<Game>("Autosave 2").unwrap().value, large(4));
}

#[test]
fn a_ring_passes_over_a_folder_in_a_file_s_place() {
    for name in ["Autosave 1.sav", "Autosave 1.sav.bak"] {
        let folder = Folder::new();
        std::fs::create_dir(folder.path(name)).unwrap();
        let mut saves = Manager::polled(folder.launch());
        saves.save_on_exit(&game(1), Duration::MAX).unwrap();
        assert_eq!(slots(&folder.store), ["Autosave 2"]);
    }
}
