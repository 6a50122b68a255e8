//! Keep unless continued: each way to continue a save or not, and the bound on kept files.

use crate::support::*;
use crate::versions::{launch, patch};
use savegame::ancestry::Relation;
use savegame::{Document, Header, KeptReason, LoadOptions, Replace, ReportEntry};
use savegame::{SaveGame, Section, Store};
use std::time::Duration;

fn header(store: &Store, slot: &str) -> Header {
    store.info(slot).unwrap().header.unwrap()
}

fn relation(store: &Store, slot: &str, other: &Header) -> Relation {
    header(store, slot).ancestry().relation_to(other.ancestry())
}

/// Saves often enough to rotate everything away.
fn play_on(store: &Store, slot: &str) {
    (100..103).for_each(|it| store.save(slot, &game(it)).unwrap());
}

fn write(store: &Store, slot: &str, document: &Document) {
    for _ in 0..3 {
        store.write(slot, document, Replace::Compatible).unwrap();
    }
}

fn two_sections(score: u32) -> Document {
    let mut document = Document::of(&game(score)).unwrap();
    document.insert_section("mod", Section::opaque(1, vec![score as u8]));
    document
}

#[test]
fn launches_that_load_keep_nothing_and_never_diverge() {
    let folder = Folder::with_saves(&[0]);
    let first = header(&folder.store, "a");
    for _ in 0..5 {
        let store = folder.launch();
        assert!(store.load::<Game>("a").unwrap().report.is_clean());
        play_on(&store, "a");
    }
    assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
    assert_eq!(relation(&folder.store, "a", &first), Relation::Newer);
    assert_eq!(
        header(&folder.store, "a").playthrough(),
        first.playthrough()
    );
}

#[test]
fn a_save_that_was_only_looked_at_is_kept_and_diverged_from() {
    let looks: [fn(&Store); 6] = [
        |_| (),
        |store| drop(store.list().unwrap()),
        |store| drop(store.export("a").unwrap()),
        |store| drop(store.read("a").unwrap()),
        |store| drop(store.load::<u8>("a").unwrap_err()),
        |store| {
            let mut document = store.read("a").unwrap().value;
            document
                .upgrade::<Game>("main", &LoadOptions::new())
                .unwrap();
        },
    ];
    for look in looks {
        let folder = Folder::with_saves(&[1, 2]);
        let (store, old) = (folder.launch(), header(&folder.store, "a"));
        look(&store);
        play_on(&store, "a");
        assert_eq!(branches(&store, "a"), [2]);
        assert_eq!(relation(&store, "a", &old), Relation::Diverged);
        assert_ne!(header(&store, "a").playthrough(), old.playthrough());
    }
}

#[test]
fn a_second_writer_s_save_is_kept() {
    let folder = Folder::with_saves(&[1]);
    let other = folder.launch();
    assert_eq!(score(&other, "a"), 1);
    other.save("a", &game(50)).unwrap();
    play_on(&folder.store, "a");
    assert_eq!(branches(&other, "a"), [50]);
    let report = other.load::<Game>("a").unwrap().report;
    assert_eq!(report.entries(), [ReportEntry::ReplacedElsewhere]);
    assert!(folder.launch().load::<Game>("a").unwrap().report.is_clean());
}

#[test]
fn a_load_tells_of_a_sync_that_lost_progress_and_of_no_other() {
    let folder = Folder::with_saves(&[1]);
    let first = folder.read("a.sav");
    play_on(&folder.store, "a");
    let laptop = Folder::new();
    laptop.write("a.sav", &folder.read("a.sav"));
    assert_eq!(score(&laptop.store, "a"), 102);
    laptop.store.save("a", &game(103)).unwrap();
    let stranger = Folder::with_saves(&[7]).read("a.sav");
    for (delivered, is_told) in [
        (laptop.read("a.sav"), false),
        (first, true),
        (stranger, true),
    ] {
        folder.write("a.sav", &delivered);
        let report = folder.launch().load::<Game>("a").unwrap().report;
        assert_eq!(
            report.entries() == [ReportEntry::ReplacedElsewhere],
            is_told
        );
        assert_eq!(report.is_clean(), !is_told);
    }
}

#[test]
fn an_imported_file_was_not_written_by_the_game() {
    let (folder, parcel) = (Folder::with_saves(&[1]), Folder::with_saves(&[50]));
    let store = &folder.store;
    store.import::<Game>("a", &parcel.read("a.sav")).unwrap();
    play_on(store, "a");
    assert_eq!(branches(store, "a"), [1, 50]);
}

#[test]
fn a_save_that_is_named_is_continued() {
    let folder = Folder::with_saves(&[1]);
    let (store, old) = (folder.launch(), header(&folder.store, "a"));
    let document = Document::of(&game(2)).unwrap();
    store
        .write("a", &document, Replace::Only(old.id()))
        .unwrap();
    play_on(&store, "a");
    assert_eq!(branches(&store, "a"), [0_u32; 0]);
    assert_eq!(relation(&store, "a", &old), Relation::Newer);
}

#[test]
fn a_load_is_continued_in_other_slots_but_two_saves_are_not_linked() {
    let folder = Folder::with_saves(&[1]);
    folder.store.save("other", &game(9)).unwrap();
    for (from, to) in [("a", "b"), ("b", "a"), ("a", "b")] {
        let store = folder.launch();
        score(&store, from);
        play_on(&store, to);
        assert_eq!(branches(&store, to), [0_u32; 0]);
    }
    let store = folder.launch();
    score(&store, "a");
    play_on(&store, "other");
    assert_eq!(branches(&store, "other"), [9]);
}

#[test]
fn a_new_game_after_a_load_keeps_the_campaign() {
    fn played(score: u32, minutes: u64) -> Document {
        let mut document = Document::of(&game(score)).unwrap();
        document.metadata_mut().play_time = Duration::from_secs(minutes * 60);
        document
    }
    let starts: [fn(&Store); 3] = [
        Store::new_game,
        |store| store.overwrite("a", &game(2)).unwrap(),
        |store| write(store, "a", &played(2, 1)),
    ];
    for start in starts {
        let folder = Folder::new();
        write(&folder.store, "a", &played(1, 600));
        let store = folder.launch();
        score(&store, "a");
        start(&store);
        play_on(&store, "a");
        assert_eq!(branches(&store, "a"), [1]);
    }
}

#[test]
fn going_back_to_another_slot_keeps_the_later_saves() {
    for has_loaded in [false, true] {
        let store = Store::new(savegame::backend::MemoryBackend::new());
        if has_loaded {
            store.load_or_create("auto", || game(0)).unwrap();
            score(&store, "auto");
        }
        store.save("quick", &game(1)).unwrap();
        store.save("auto", &game(900)).unwrap();
        score(&store, "quick");
        play_on(&store, "auto");
        assert_eq!(branches(&store, "auto"), [900]);
    }
}

#[test]
fn over_the_bound_play_time_counts_for_more_than_saves() {
    let folder = Folder::new();
    let long = [(1, 100 * 3600, 1), (2, 80 * 3600, 1)];
    for (score, seconds, saves) in long.into_iter().chain((10..30).map(|it| (it, 80, 4))) {
        let (store, mut document) = (folder.launch(), Document::of(&game(score)).unwrap());
        document.metadata_mut().play_time = Duration::from_secs(seconds);
        (0..saves).for_each(|_| _ = store.write("a", &document, Replace::Compatible).unwrap());
    }
    assert!(branches(&folder.store, "a").starts_with(&[1, 2]));
}

#[test]
fn slots_that_are_loaded_side_by_side_each_continue_their_own() {
    let folder = Folder::with_saves(&[1]);
    folder.store.save("b", &game(2)).unwrap();
    let store = folder.launch();
    assert_eq!([score(&store, "a"), score(&store, "b")], [1, 2]);
    for slot in ["a", "b", "a", "b"] {
        play_on(&store, slot);
        score(&store, slot);
        assert_eq!(branches(&store, slot), [0_u32; 0]);
    }
}

#[test]
fn a_save_is_continued_only_if_no_section_is_left_behind() {
    type Play = fn(&Store);
    let plays: [(Play, &[u32]); 5] = [
        (
            |store| {
                store.load::<Game>("a").unwrap();
                write(store, "a", &two_sections(2));
            },
            &[1],
        ),
        (
            |store| {
                let document = store.read("a").unwrap().value;
                document.get::<Game>("main").unwrap();
                let opaque = document.section("mod").unwrap();
                opaque.payload(&Default::default()).unwrap();
                write(store, "a", &two_sections(2));
            },
            &[],
        ),
        (
            |store| {
                store.load::<Game>("a").unwrap();
                for score in 2..5 {
                    let mut document = store.read("a").unwrap().value;
                    document.insert("main", &game(score)).unwrap();
                    store.write("a", &document, Replace::Compatible).unwrap();
                }
            },
            &[],
        ),
        (
            |store| {
                let mut document = store.read("a").unwrap().value;
                document.insert("main", &game(2)).unwrap();
                write(store, "a", &document);
            },
            &[1],
        ),
        (
            |store| {
                let mut document = store.read("a").unwrap().value;
                document.remove("mod");
                write(store, "a", &document);
            },
            &[],
        ),
    ];
    for (number, (play, expected)) in plays.into_iter().enumerate() {
        let folder = Folder::new();
        write(&folder.store, "a", &two_sections(1));
        play(&folder.launch());
        assert_eq!(branches(&folder.store, "a"), expected, "play {number}");
    }
}

#[test]
fn a_mod_that_edits_a_save_does_not_make_the_game_continue_it() {
    let folder = Folder::new();
    write(&folder.store, "a", &two_sections(1));
    let store = folder.launch();
    let mut document = store.read("a").unwrap().value;
    document.insert_section("more", Section::opaque(1, vec![]));
    write(&store, "a", &document);
    assert_eq!(branches(&store, "a"), [0_u32; 0]);
    let mut new_game = two_sections(2);
    new_game.insert_section("more", Section::opaque(1, vec![]));
    write(&store, "a", &new_game);
    assert_eq!(branches(&store, "a"), [1]);
}

#[test]
fn a_document_takes_what_it_continues_to_another_store() {
    let folder = Folder::with_saves(&[1]);
    let mut document = folder.launch().read("a").unwrap().value;
    document.get::<Game>("main").unwrap();
    document.insert("main", &game(2)).unwrap();
    for _ in 0..2 {
        write(&folder.launch(), "a", &document);
    }
    assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
}

#[test]
fn a_load_that_drops_a_field_does_not_continue_the_save() {
    #[derive(SaveGame)]
    #[save(name = "Game")]
    struct Later {
        score: u32,
        bag: Vec<String>,
        pet: u8,
    }

    let folder = Folder::new();
    let Game { score, bag } = game(1);
    folder
        .store
        .save("a", &Later { score, bag, pet: 9 })
        .unwrap();
    let (store, old) = (folder.launch(), header(&folder.store, "a"));
    store.load::<Game>("a").unwrap();
    play_on(&store, "a");
    assert_eq!(branches(&store, "a"), [1]);
    assert_eq!(relation(&store, "a", &old), Relation::Diverged);
    assert_eq!(header(&store, "a").playthrough(), old.playthrough());
}

/// A launch that starts a new game in the slot `a`, whose last save has the score.
fn new_game(folder: &Folder, saves: u32, score: u32) {
    let store = folder.launch();
    (0..saves).for_each(|_| store.save("a", &game(score)).unwrap());
}

#[test]
fn over_the_bound_the_latest_and_the_longest_lines_stay() {
    let folder = Folder::new();
    for (score, saves) in [(1, 2), (2, 9), (3, 3), (4, 6), (5, 5), (6, 4)] {
        new_game(&folder, saves, score);
    }
    (10..=30).for_each(|score| new_game(&folder, 1, score));
    // 2 is the longest and 29 the last of its version. Then come 4 by length and 4 by age.
    assert_eq!(
        branches(&folder.store, "a"),
        [2, 3, 4, 5, 6, 25, 26, 27, 28, 29]
    );
}

#[test]
fn a_file_that_another_continues_goes_first() {
    let folder = Folder::new();
    (1..=10).for_each(|score| new_game(&folder, 1, score));
    let store = folder.launch();
    let earlier = store.earlier_saves("a").unwrap();
    let sixth = earlier.iter().find(|it| it.key.contains(".6-")).unwrap();
    store.put_back(sixth).unwrap();
    assert_eq!(score(&store, "a"), 6);
    store.save("a", &game(60)).unwrap();
    new_game(&folder, 1, 70);
    assert_eq!(branches(&store, "a"), [2, 3, 4, 5, 7, 8, 9, 10, 60]);
}

#[test]
fn the_last_file_of_a_version_and_what_the_first_release_kept_are_never_pruned() {
    let folder = Folder::new();
    folder
        .store
        .save("a", &launch::Save { seconds: 2 })
        .unwrap();
    let version_1 = folder.read("a.sav");
    let names: Vec<_> = (0..12)
        .map(|it| format!("a.sav.v1-{it:08x}.kept"))
        .collect();
    let stranger = Folder::with_saves(&[1]).read("a.sav");
    names.iter().for_each(|name| folder.write(name, &stranger));
    let options = LoadOptions::new().lend(&60_u32);
    folder
        .store
        .load_with::<patch::Save>("a", &options)
        .unwrap();
    for ticks in 0..30 {
        folder.launch().save("a", &patch::Save { ticks }).unwrap();
    }
    let files = folder.files();
    assert!(files.values().any(|it| *it == version_1));
    assert!(names.iter().all(|name| files.contains_key(name)));
    let reasons = kept(&folder.store, "a");
    let pruned = reasons.iter().filter(|it| it.0 != KeptReason::Unknown);
    assert_eq!(pruned.count(), 8 + 2);
}

#[test]
fn a_save_that_keeps_failing_keeps_one_copy() {
    use savegame::testing::{Fault, FaultyBackend};

    let folder = Folder::with_saves(&[1]);
    let backend = FaultyBackend::new(savegame::backend::FileBackend::open(folder.root()).unwrap());
    let is_write = |it| it == savegame::testing::Operation::Write;
    backend.inject(move |it| {
        (is_write(it.operation) && it.key == "a.sav").then_some(Fault::StorageFull)
    });
    let store = Store::new(backend);
    (0..5).for_each(|_| drop(store.save("a", &game(2)).unwrap_err()));
    assert_eq!(branches(&store, "a"), [1]);
}

#[test]
fn the_longest_name_has_room_for_a_kept_file() {
    let (folder, slot) = (Folder::new(), "x".repeat(220));
    write(&folder.store, &slot, &two_sections(1));
    play_on(&folder.store, &slot);
    assert_eq!(
        kept(&folder.store, &slot),
        [(KeptReason::LostSections, Some(1))]
    );
}
