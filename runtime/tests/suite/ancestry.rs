//! Which save is newer, and saves that race.

use crate::support::*;
use savegame::ancestry::{Ancestry, Relation};
use savegame::backend::MemoryBackend;
use savegame::testing::{FaultyBackend, Operation};
use savegame::{Document, ErrorKind, Header, Replace, ReportEntry, Store};
use savegame::{from_bytes, to_bytes};
use std::time::{Duration, UNIX_EPOCH};

fn ancestry(store: &Store) -> Ancestry {
    store.info("a").unwrap().header.unwrap().ancestry().clone()
}

fn relation(this: &Store, other: &Store) -> Relation {
    ancestry(this).relation_to(&ancestry(other))
}

/// Delivers a save, which the game then loads.
fn sync(from: &Store, to: &Store) {
    to.write_bytes("a", &from.export("a").unwrap(), Replace::Compatible)
        .unwrap();
    score(to, "a");
}

#[test]
fn two_devices_know_who_is_ahead_whatever_their_clocks_say() {
    let device = |year: u64| {
        let clock = move || UNIX_EPOCH + Duration::from_secs((year - 1970) * 31_557_600);
        Store::new(MemoryBackend::new()).with_clock(clock)
    };
    let (desk, laptop) = (device(2099), device(1980));
    desk.save("a", &game(1)).unwrap();
    sync(&desk, &laptop);
    assert_eq!(relation(&laptop, &desk), Relation::Same);

    for score in 2..600 {
        laptop.save("a", &game(score)).unwrap();
    }
    assert_eq!(ancestry(&laptop).id().sequence(), 599);
    assert_eq!(relation(&laptop, &desk), Relation::Newer);
    assert_eq!(relation(&desk, &laptop), Relation::Older);

    desk.save("a", &game(2)).unwrap();
    assert_eq!(relation(&laptop, &desk), Relation::Diverged);
    assert_eq!(relation(&desk, &laptop), Relation::Diverged);
}

#[test]
fn going_back_to_an_earlier_file_is_a_branch() {
    let [store, early, late] = [(); 3].map(|()| Store::new(MemoryBackend::new()));
    store.save("a", &game(1)).unwrap();
    sync(&store, &early);
    store.save("a", &game(2)).unwrap();
    sync(&store, &late);
    sync(&early, &store);
    store.save("a", &game(2)).unwrap();
    assert_eq!(relation(&store, &late), Relation::Diverged);
    assert_eq!(relation(&store, &early), Relation::Newer);
}

#[test]
fn what_is_too_far_back_is_unknown_and_never_guessed() {
    let (backend, first) = (MemoryBackend::new(), Store::new(MemoryBackend::new()));
    let launch = || {
        let store = Store::new(backend.clone());
        store.load_or_create("a", || game(0)).unwrap();
        store.save("a", &game(1)).unwrap();
        store
    };
    sync(&launch(), &first);
    let latest = (0..255).map(|_| launch()).reduce(|_, later| later).unwrap();
    assert_eq!(relation(&latest, &first), Relation::Newer);
    assert_eq!(relation(&launch(), &first), Relation::Unknown);
    assert_eq!(relation(&first, &latest), Relation::Unknown);
}

#[test]
fn files_that_no_store_wrote_are_the_same_only_if_equal() {
    let of = |score| Header::from_bytes(&to_bytes(&game(score)).unwrap()).unwrap();
    assert_eq!(
        of(1).ancestry().relation_to(of(1).ancestry()),
        Relation::Same
    );
    assert_eq!(
        of(1).ancestry().relation_to(of(2).ancestry()),
        Relation::Diverged
    );
}

#[test]
fn ids_that_are_mistyped_are_refused() {
    for text in ["", "12", "12-", "-ff", "1-ff,", "x-ff", "1-fg"] {
        assert_eq!(kind(text.parse::<Ancestry>()), ErrorKind::Invalid, "{text}");
    }
}

#[test]
fn a_conditional_save_needs_the_slot_unchanged() {
    let folder = Folder::with_saves(&[1]);
    let store = &folder.store;
    let write = |score, replace| store.write("a", &Document::of(&game(score))?, replace);
    let seen = store.load::<Game>("a").unwrap().header().unwrap().id();
    let next = write(2, Replace::Only(seen)).unwrap();
    let before = folder.files();
    assert_eq!(kind(write(3, Replace::Only(seen))), ErrorKind::Conflict);
    assert_eq!(kind(write(3, Replace::Nothing)), ErrorKind::Conflict);
    assert_eq!(folder.files(), before);

    folder.edit("a.sav", Vec::clear);
    let recovered = store.load::<Game>("a").unwrap().header().unwrap().id();
    write(4, Replace::Only(recovered)).unwrap();
    store.delete("a").unwrap();
    assert_eq!(kind(write(5, Replace::Only(next))), ErrorKind::Conflict);
}

#[test]
fn a_slow_saver_never_puts_an_older_save_over_the_backup() {
    let inner = MemoryBackend::new();
    let (backend, other) = (FaultyBackend::new(inner.clone()), Store::new(inner));
    let store = Store::new(backend.clone());
    store.save("a", &game(1)).unwrap();
    let (seen, mut scores) = (ancestry(&store).id(), 2..4);
    backend.inject(move |call| {
        if call.operation == Operation::Write {
            scores
                .by_ref()
                .for_each(|score| other.save("a", &game(score)).unwrap());
        }
        None
    });
    let written = store.write("a", &Document::of(&game(9)).unwrap(), Replace::Only(seen));
    assert_eq!(kind(written), ErrorKind::Conflict);
    let backup = files_in_role(&store, "a", savegame::inspect::FileRole::Backup).remove(0);
    assert_eq!(from_bytes::<Game>(&backup).unwrap().value, game(2));
}

#[test]
fn racing_stores_mix_no_bytes() {
    let folder = Folder::with_saves(&[0]);
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let store = Store::open(folder.root()).unwrap();
            scope.spawn(move || {
                for turn in 0..10 {
                    store.save("a", &game(thread * 100 + turn)).unwrap();
                    let loaded = store.load::<Game>("a").unwrap();
                    assert_eq!(loaded.value, game(loaded.value.score));
                    let entries = loaded.report.entries();
                    assert!(matches!(entries, [] | [ReportEntry::ReplacedElsewhere]));
                }
            });
        }
    });
    let earlier = folder.store.earlier_saves_as::<Game>("a").unwrap();
    assert!(earlier.len() > 1 && earlier.iter().all(|it| it.loads()));
}

#[test]
fn racing_threads_of_one_store_continue_each_other() {
    let folder = Folder::with_saves(&[0]);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10).for_each(|it| folder.store.save("a", &game(it)).unwrap()));
        }
    });
    assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
}
