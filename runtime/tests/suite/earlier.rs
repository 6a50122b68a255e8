//! Finding a slot's earlier saves and putting one back, also after a beta.

use crate::support::*;
use crate::versions::{launch, patch};
use savegame::backend::MemoryBackend;
use savegame::protection::Protection;
use savegame::testing::{Fault, FaultyBackend, Operation};
use savegame::{ErrorKind, KeptReason, LoadOptions, ReportEntry, SaveOptions, SlotStatus, Store};

/// A campaign with the score 2, and then a new game in its slot with the scores 3 and 4.
fn overwritten() -> (Folder, Store) {
    let folder = Folder::with_saves(&[1, 2]);
    let store = folder.launch();
    (3..=4).for_each(|it| store.save("a", &game(it)).unwrap());
    (folder, store)
}

#[test]
fn they_are_listed_newest_first_with_their_reasons() {
    let (_folder, store) = overwritten();
    let earlier = store.earlier_saves_as::<Game>("a").unwrap();
    let rows: Vec<_> = (earlier.iter())
        .map(|it| (it.reason, it.version(), it.loads()))
        .collect();
    let row = |reason| (reason, Some(1), true);
    assert_eq!(
        rows,
        [row(KeptReason::Backup), row(KeptReason::NotContinued)]
    );
    assert!(store.list().unwrap()[0].has_earlier_saves);
    assert!(store.earlier_saves("b").unwrap().is_empty());

    let of_another_type = store.earlier_saves_as::<launch::Save>("a").unwrap();
    assert_eq!(
        of_another_type[0].problem().unwrap().kind(),
        ErrorKind::WrongRoot
    );
    assert_eq!(
        kind(store.put_back(&of_another_type[0])),
        ErrorKind::WrongRoot
    );
    assert_eq!(score(&store, "a"), 4);
}

#[test]
fn putting_one_back_keeps_what_it_replaces() {
    for (position, expected) in [(0, 3), (1, 2)] {
        let (_folder, store) = overwritten();
        let save = store.earlier_saves("a").unwrap().remove(position);
        assert_eq!(store.put_back(&save).unwrap(), save.header.unwrap().id());
        let loaded = store.load::<Game>("a").unwrap();
        assert!(loaded.report.is_clean(), "{}", loaded.report);
        assert_eq!(loaded.value.score, expected);
        (5..8).for_each(|it| store.save("a", &game(it)).unwrap());
        assert!(kept(&store, "a").contains(&(KeptReason::NotContinued, Some(4))));
    }
}

#[test]
fn so_does_putting_back_one_that_continues_the_slot_s_save() {
    let folder = Folder::with_saves(&[1, 2]);
    let store = &folder.store;
    for expected in [1, 2] {
        store
            .put_back(&store.earlier_saves("a").unwrap()[0])
            .unwrap();
        assert_eq!(score(store, "a"), expected);
    }
    assert!(kept(store, "a").contains(&(KeptReason::NotContinued, Some(1))));
}

#[test]
fn a_kept_file_that_was_edited_is_no_copy_of_its_original() {
    let (folder, store) = overwritten();
    let key = store.earlier_saves("a").unwrap().remove(1).key;
    let original = folder.read(&key);
    folder.write(&key, &savegame::to_bytes(&game(77)).unwrap());
    folder.write("a.sav", &original);
    store.save("a", &game(5)).unwrap();
    assert_eq!(branches(&store, "a"), [2, 3, 77]);
}

#[test]
fn a_backup_that_has_moved_on_is_not_put_back_in_its_place() {
    let (_folder, store) = overwritten();
    let backup = store.earlier_saves("a").unwrap().remove(0);
    store.save("a", &game(5)).unwrap();
    assert_eq!(kind(store.put_back(&backup)), ErrorKind::Conflict);
    assert_eq!(score(&store, "a"), 5);
}

#[test]
fn a_save_comes_back_under_the_protection_that_it_had() {
    let folder = Folder::new();
    let under = |it| {
        folder
            .launch()
            .with_options(SaveOptions::new().protection(it))
    };
    under(Protection::encrypted(KEY))
        .save("a", &game(1))
        .unwrap();
    let (encrypted, store) = (folder.read("a.sav"), under(Protection::signed(KEY)));
    store.save("a", &game(2)).unwrap();
    store
        .put_back(&store.earlier_saves("a").unwrap()[0])
        .unwrap();
    assert_eq!(folder.read("a.sav"), encrypted);
}

#[test]
fn a_failed_load_says_whether_there_is_one() {
    let (folder, store) = overwritten();
    for name in ["a.sav", "a.sav.bak"] {
        folder.edit(name, flip_last);
    }
    let error = store.load::<Game>("a").unwrap_err();
    assert!(error.has_earlier_save() && error.to_string().contains("`earlier_saves`"));
    std::fs::remove_file(folder.path("a.sav")).unwrap();
    assert!(store.load::<Game>("a").unwrap_err().has_earlier_save());

    let key = store.earlier_saves("a").unwrap().remove(1).key;
    folder.edit(&key, flip_last);
    assert!(!store.load::<Game>("a").unwrap_err().has_earlier_save());
}

fn migrated_by_a_beta() -> Folder {
    let folder = Folder::new();
    folder
        .store
        .save("a", &launch::Save { seconds: 2 })
        .unwrap();
    let options = LoadOptions::new().lend(&60_u32);
    folder
        .launch()
        .load_with::<patch::Save>("a", &options)
        .unwrap();
    folder
}

#[test]
fn a_save_that_a_beta_only_migrated_loads_and_is_replaced() {
    let folder = migrated_by_a_beta();
    let (store, beta) = (folder.launch(), folder.read("a.sav"));
    assert_eq!(
        store.list_as::<launch::Save>().unwrap()[0].status,
        SlotStatus::Ready
    );
    let loaded = store.load::<launch::Save>("a").unwrap();
    assert_eq!(loaded.value.seconds, 2);
    assert_eq!(loaded.report.entries(), [ReportEntry::BeforeMigration]);
    let read = store.read_checked("a", &LoadOptions::new(), |it, options| {
        it.upgrade::<launch::Save>("main", options)
    });
    assert_eq!(read.unwrap().report, loaded.report);
    assert_eq!(folder.read("a.sav"), beta);

    (3..6).for_each(|seconds| store.save("a", &launch::Save { seconds }).unwrap());
    let reasons: Vec<_> = kept(&store, "a").into_iter().map(|it| it.0).collect();
    assert_eq!(reasons, [KeptReason::OtherBuild, KeptReason::OtherVersion]);
    assert!(folder.files().values().any(|it| *it == beta));
}

#[test]
fn a_save_that_a_beta_played_on_is_neither_loaded_nor_replaced() {
    let folder = migrated_by_a_beta();
    let beta = folder.launch();
    beta.load::<patch::Save>("a").unwrap();
    beta.save("a", &patch::Save { ticks: 500 }).unwrap();
    let store = folder.launch();
    let error = store.load::<launch::Save>("a").unwrap_err();
    assert_eq!(
        (error.kind(), error.has_earlier_save()),
        (ErrorKind::TooNew, true)
    );
    assert_eq!(
        kind(store.save("a", &launch::Save { seconds: 0 })),
        ErrorKind::TooNew
    );

    let earlier = store.earlier_saves_as::<launch::Save>("a").unwrap();
    store
        .put_back(earlier.iter().find(|it| it.loads()).unwrap())
        .unwrap();
    assert_eq!(store.load::<launch::Save>("a").unwrap().value.seconds, 2);
    let earlier = beta.earlier_saves("a").unwrap();
    beta.put_back(
        earlier
            .iter()
            .find(|it| it.reason == KeptReason::NotContinued)
            .unwrap(),
    )
    .unwrap();
    assert_eq!(beta.load::<patch::Save>("a").unwrap().value.ticks, 500);
}

#[test]
fn a_rename_that_fails_leaves_no_file_under_the_new_name() {
    let backend = FaultyBackend::new(MemoryBackend::new());
    (1..=2).for_each(|it| Store::new(backend.clone()).save("a", &game(it)).unwrap());
    let store = Store::new(backend.clone());
    backend.inject(|it| {
        (it.operation == Operation::Write && it.key == "b.sav").then_some(Fault::StorageFull)
    });
    assert_eq!(kind(store.rename("a", "b")), ErrorKind::StorageFull);
    assert_eq!(kind(store.diagnose("b")), ErrorKind::Missing);
    backend.heal();
    store.rename("a", "b").unwrap();
    assert_eq!(branches(&store, "b"), [1]);
}
