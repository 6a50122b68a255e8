//! A save with tables among files: exported, copied alone, half synced and carried.

use super::*;
use crate::support::{game, kind};
use savegame::{ErrorKind, KeptReason, LoadOptions, ReportEntry};

/// Two saves, of which the second has a pack that the first lacks.
fn two_saves() -> (Folder, String) {
    let (folder, mut chunks) = (Folder::new(), filled(30));
    save(&folder.store, "a", &mut chunks);
    let before = packs(&folder);
    chunks.insert(&30, &chunk(30)).unwrap();
    save(&folder.store, "a", &mut chunks);
    let new = packs(&folder)
        .into_keys()
        .find(|it| !before.contains_key(it));
    (folder, new.unwrap())
}

#[test]
fn an_export_is_one_file_that_holds_everything() {
    let ((folder, _), other) = (two_saves(), Folder::new());
    let export = folder.store.export("a").unwrap();
    let mut document = Document::from_bytes(&export).unwrap().value;
    assert_eq!(document.to_bytes().unwrap(), export);
    let chunks = Chunks::open(&mut document, "chunks").unwrap().value;
    assert_eq!(seeds(&chunks), untouched(31));

    (other.store.write_bytes("b", &export, Replace::Nothing)).unwrap();
    assert_eq!(
        (other.read("b.sav"), packs(&other)),
        (folder.read("a.sav"), packs(&folder))
    );
    let cut = Document::from_bytes(&export[..export.len() - 1]);
    assert_eq!(kind(cut), ErrorKind::Damaged);
}

#[test]
fn an_export_that_a_player_drops_into_the_folder_is_a_slot() {
    let ((folder, _), other) = (two_saves(), Folder::new());
    other.write("b.sav", &folder.store.export("a").unwrap());
    let mut chunks = open(&other.store, "b");
    chunks.insert(&31, &chunk(31)).unwrap();
    save(&other.store, "b", &mut chunks);
    assert_eq!(seeds(&open(&other.launch(), "b")), untouched(32));
}

#[test]
fn a_table_can_be_saved_to_another_store_or_user() {
    let (folder, _) = two_saves();
    let (mut chunks, ann) = (
        open(&folder.store, "a"),
        folder.store.for_user("ann").unwrap(),
    );
    save(&ann, "b", &mut chunks);
    drop(chunks);
    folder.store.delete("a").unwrap();
    assert_eq!(packs(&folder).len(), 0);
    assert_eq!(seeds(&open(&ann, "b")), untouched(31));
}

#[test]
fn a_slot_s_file_alone_says_what_it_lacks() {
    let ((folder, _), other) = (two_saves(), Folder::new());
    let file = folder.read("a.sav");
    other.write("a.sav", &file);
    let mut document = Document::from_bytes(&file).unwrap().value;
    for error in [
        other.store.read("a").unwrap_err(),
        other
            .store
            .write_bytes("b", &file, Replace::Nothing)
            .unwrap_err(),
        other
            .store
            .diagnose("a")
            .unwrap()
            .remove(0)
            .diagnosis
            .problem
            .unwrap(),
        Chunks::open(&mut document, "chunks").unwrap_err(),
    ] {
        let text = error.to_string();
        assert!(
            text.contains("lacks 2 of the packs") && text.contains("`export`"),
            "{text}"
        );
    }
    assert_eq!(other.names(), ["a.sav"]);
}

#[test]
fn a_save_whose_pack_is_yet_to_come_gives_way_to_its_backup_and_is_kept() {
    let (folder, late) = two_saves();
    let bytes = folder.read(&late);
    std::fs::remove_file(folder.path(&late)).unwrap();
    let store = folder.launch();
    let mut read = store.read("a").unwrap();
    assert!(matches!(
        read.report.entries(),
        [ReportEntry::Recovered { .. }]
    ));
    let mut chunks = Chunks::open(&mut read.value, "chunks").unwrap().value;
    assert_eq!(seeds(&chunks), untouched(30));
    for round in 0..3 {
        (0..30).for_each(|key| chunks.insert(&key, &chunk(round)).unwrap());
        save(&store, "a", &mut chunks);
    }
    drop((chunks, read));
    let kept = |it: &savegame::EarlierSave| it.reason == KeptReason::NotContinued;
    assert!(
        !store
            .earlier_saves("a")
            .unwrap()
            .into_iter()
            .find(kept)
            .unwrap()
            .loads()
    );

    folder.write(&late, &bytes);
    let synced = store.earlier_saves("a").unwrap().into_iter().find(kept);
    store.put_back(&synced.unwrap()).unwrap();
    assert_eq!(seeds(&open(&folder.launch(), "a")), untouched(31));
}

#[test]
fn a_lossy_load_goes_on_without_a_pack_that_is_gone_for_good() {
    let (folder, gone) = two_saves();
    std::fs::remove_file(folder.path(&gone)).unwrap();
    let (store, options) = (folder.launch(), LoadOptions::new().lossy());
    let mut read = store.read_with("a", &options).unwrap();
    assert!(matches!(read.report.entries(), [ReportEntry::Lossy { .. }]));
    assert_eq!(
        kind(Chunks::open(&mut read.value, "chunks")),
        ErrorKind::Damaged
    );
    let mut chunks = Chunks::open_with(&mut read.value, "chunks", &options)
        .unwrap()
        .value;
    save(&store, "a", &mut chunks);
    let mut chunks = open(&folder.launch(), "a");
    assert_eq!(kind(chunks.get(&30)), ErrorKind::Damaged);
    chunks.remove(&30);
    assert_eq!(seeds(&chunks), untouched(30));
    assert_eq!(
        store.earlier_saves("a").unwrap()[0].reason,
        KeptReason::NotContinued
    );
}

#[test]
fn a_save_whose_packs_another_program_took_does_not_replace_one_that_loads() {
    // In this backend, programs cannot see each other.
    let backend = savegame::backend::MemoryBackend::new();
    let (store, other, mut chunks) = (Store::new(backend.clone()), Store::new(backend), filled(9));
    save(&store, "a", &mut chunks);
    other.delete("a").unwrap();
    save(&other, "a", &mut filled(2));
    assert_eq!(
        kind(try_save(&store, "a", &mut chunks)),
        ErrorKind::Unsavable
    );
    let mut document = other.read("a").unwrap().value;
    let theirs = Chunks::open(&mut document, "chunks").unwrap().value;
    assert_eq!(seeds(&theirs), untouched(2));
}

#[test]
fn a_table_that_the_game_does_not_open_is_carried_or_kept() {
    let (folder, _) = two_saves();
    let store = folder.launch();
    for score in 0..3 {
        let mut document = store.read("a").unwrap().value;
        document.remove(Document::MAIN);
        document.insert(Document::MAIN, &game(score)).unwrap();
        store.write("a", &document, Replace::Compatible).unwrap();
    }
    assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
    (0..3).for_each(|score| folder.store.save("a", &game(score)).unwrap());
    let kept = store.earlier_saves("a").unwrap().pop().unwrap();
    store.put_back(&kept).unwrap();
    assert_eq!(seeds(&open(&folder.launch(), "a")), untouched(31));
}

#[test]
fn ordinary_launches_keep_nothing_extra() {
    let (folder, _) = two_saves();
    for key in 31..36 {
        let store = folder.launch();
        let mut chunks = open(&store, "a");
        chunks.insert(&key, &chunk(key)).unwrap();
        save(&store, "a", &mut chunks);
    }
    assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
}

#[test]
fn a_damaged_export_is_not_imported_and_never_stands_for_a_sound_one() {
    let ((folder, _), other) = (two_saves(), Folder::new());
    let sound = folder.store.export("a").unwrap();
    let mut damaged = sound.clone();
    damaged[folder.read("a.sav").len()..].fill(0);
    let imported = other.store.write_bytes("b", &damaged, Replace::Nothing);
    assert_eq!(kind(imported), ErrorKind::Damaged);
    for (slot, export) in [("b", damaged), ("c", sound)] {
        let document = Document::from_bytes(&export).unwrap().value;
        other
            .store
            .write(slot, &document, Replace::Nothing)
            .unwrap();
    }
    assert_eq!(seeds(&open(&other.launch(), "c")), untouched(31));
}
