//! Quick saves, checkpoints, continue, rewinding, ironman runs and what reaches the header.

use super::rig::*;
use crate::support::{Game, flip_last, game, kind, score, slots};
use crate::versions::{launch, patch};
use savegame::manager::{Load, Output, Rewind, Save};
use savegame::{Document, ErrorKind, ReportEntry, Section};
use std::sync::Arc;

#[test]
fn a_quick_load_gives_the_newest_quick_save() {
    let mut rig = Rig::new();
    rig.saves.options_mut().quick_slots = 2;
    assert_eq!(rig.fail(|it| it.quick_load::<Game>()), ErrorKind::Missing);
    for score in 1..=3 {
        rig.finish(|it| it.quick_save(&game(score)));
    }
    rig.finish(|it| it.save("Quicksave 01", &game(4)));
    assert_eq!(rig.play(|it| it.quick_load::<Game>()), 3);
    assert_eq!(score(&rig.store, "Quicksave 2"), 2);
}

#[test]
fn a_retry_stays_within_its_run() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("other run", &game(9)));
    rig.saves.checkpoint(&game(1)).unwrap();
    rig.saves.save("a", &game(2)).unwrap();
    assert_eq!(rig.play(|it| it.retry::<Game>()), 1);
    assert_eq!(rig.play(|it| it.retry::<Game>()), 1);
    rig.restart();
    assert_eq!(rig.play(|it| it.retry::<Game>()), 1);
    rig.play(|it| it.load::<Game>("other run"));
    assert_eq!(rig.play(|it| it.retry::<Game>()), 9);
    rig.saves.new_game();
    assert_eq!(kind(rig.saves.retry::<Game>()), ErrorKind::Missing);
}

#[test]
fn continue_gives_the_newest_save_that_loads() {
    let mut rig = Rig::new();
    let (_, first_launch) = rig.finish(|it| it.continue_game::<Game>());
    assert!(matches!(first_launch, Output::NoSave));
    rig.finish(|it| it.save("c", &game(1)));
    rig.finish(|it| it.save("b", &game(2)));
    rig.finish(|it| it.save("c", &game(3)));
    rig.finish(|it| it.save("damaged", &game(4)));
    rig.finish(|it| it.save("foreign", &5_u8));
    rig.damage("damaged.sav", flip_last);
    assert_eq!(rig.play(|it| it.continue_game::<Game>()), 3);

    // Its backup is older than `b`.
    rig.damage("c.sav", flip_last);
    let result = rig.result(|it| it.continue_game::<Game>());
    assert_eq!(loaded_score(&result), 2);
    let warnings = warnings(result.receipt().unwrap());
    let skipped: Vec<_> = warnings
        .iter()
        .map(|it| it.split('"').nth(1).unwrap())
        .collect();
    assert_eq!(skipped, ["foreign", "damaged", "c"]);

    rig.damage("b.sav", flip_last);
    assert_eq!(rig.play(|it| it.continue_game::<Game>()), 1);
    rig.store.delete("c").unwrap();
    assert_eq!(
        rig.fail(|it| it.continue_game::<Game>()),
        ErrorKind::WrongRoot
    );
}

#[test]
fn continue_warns_of_a_damaged_save_that_is_listed_by_its_backup() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("cut", &game(1)));
    rig.finish(|it| it.save("sound", &game(2)));
    rig.finish(|it| it.save("cut", &game(3)));
    rig.damage("cut.sav", |bytes| bytes.truncate(20));
    let result = rig.result(|it| it.continue_game::<Game>());
    assert_eq!(loaded_score(&result), 2);
    let warnings = warnings(result.receipt().unwrap());
    assert!(
        matches!(&warnings[..], [only] if only.contains("\"cut\"")),
        "{warnings:?}"
    );
}

#[test]
fn continue_also_orders_saves_of_a_plain_store() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("a", &game(1)));
    rig.clock.advance(seconds(1));
    rig.store.save("b", &game(2)).unwrap();
    assert_eq!(rig.play(|it| it.continue_game::<Game>()), 2);
    assert!(rig.store.load::<Game>("a").unwrap().report.is_clean());
}

#[test]
fn the_worker_migrates_with_lent_data_and_writes_back() {
    let mut rig = Rig::new();
    rig.store.save("a", &launch::Save { seconds: 2 }).unwrap();
    assert_eq!(
        rig.fail(|it| it.load::<patch::Save>("a")),
        ErrorKind::Migration
    );
    rig.saves.lend(Arc::new(30_u32));
    rig.saves.lend(Arc::new(60_u32));
    let snapshot = rig.snapshot(|it| it.load::<patch::Save>("a"));
    assert!(matches!(
        snapshot.report().entries(),
        [ReportEntry::Migrated { version: 2, .. }]
    ));
    assert_eq!(
        rig.saves.build::<patch::Save>(&snapshot).unwrap().ticks,
        120
    );
    assert!(
        rig.store
            .load::<patch::Save>("a")
            .unwrap()
            .report
            .is_clean()
    );
}

#[test]
fn an_overflow_in_a_step_is_an_error_and_continue_goes_past_it() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("sound", &patch::Save { ticks: 1 }));
    rig.finish(|it| it.save("overflows", &launch::Save { seconds: u32::MAX }));
    let before = rig.store.export("overflows").unwrap();
    rig.saves.lend(Arc::new(60_u32));
    let checked = |load: Load| load.main::<patch::Save>();
    assert_eq!(
        rig.fail(|it| it.read(checked(Load::slot("overflows")))),
        ErrorKind::Migration
    );
    assert_eq!(
        rig.snapshot(|it| it.read(checked(Load::newest()))).slot(),
        Some("sound")
    );
    assert_eq!(rig.store.export("overflows").unwrap(), before);
}

#[test]
fn a_load_changes_nothing_until_it_is_applied() {
    let mut rig = Rig::new();
    rig.clock.advance(seconds(50));
    rig.finish(|it| it.save("a", &game(1)));
    rig.saves.new_game();
    let snapshot = rig.snapshot(|it| it.load::<Game>("a"));
    assert_eq!(
        kind(rig.saves.restore(&snapshot, &mut 0_u8)),
        ErrorKind::WrongRoot
    );
    assert_eq!(rig.saves.session().play_time(), seconds(0));
    let mut live = game(7);
    rig.saves.restore(&snapshot, &mut live).unwrap();
    assert_eq!(
        (live, rig.saves.session().play_time()),
        (game(1), seconds(50))
    );
}

#[test]
fn play_time_titles_and_thumbnails_reach_the_header() {
    let mut rig = Rig::new();
    let session = rig.saves.session_mut();
    (session.title, session.location) = ("Chapter 2".into(), "Crypt".into());
    session.thumbnail = Some(b"picture".into());
    session.fields = Some(Section::of(&12_u8).unwrap());
    rig.clock.advance(seconds(100));
    rig.finish(|it| it.save("a", &game(1)));

    rig.restart();
    rig.clock.advance(seconds(1000));
    rig.saves.session_mut().build = "1.1".into();
    rig.play(|it| it.load::<Game>("a"));
    rig.clock.advance(seconds(20));
    rig.saves.session_mut().set_paused(true);
    rig.clock.advance(seconds(500));
    let mut document = Document::of(&game(2)).unwrap();
    document.metadata_mut().title = "Before the boss".into();
    rig.finish(|it| it.write(Save::to("b", document)));

    let [a, b] = ["a", "b"].map(|it| {
        rig.store
            .info(it)
            .unwrap()
            .header
            .unwrap()
            .metadata()
            .clone()
    });
    assert_eq!((&*a.title, a.play_time), ("Chapter 2", seconds(100)));
    assert_eq!((&*b.title, b.play_time), ("Before the boss", seconds(120)));
    assert_eq!((&*b.location, &*b.build), ("Crypt", "1.1"));
    assert_eq!(b.fields.unwrap().get::<u8>().unwrap().value, 12);
    let (_, picture) = rig.finish(|it| it.thumbnail("b"));
    assert!(matches!(picture, Output::Thumbnail(Some(bytes)) if bytes == b"picture"));
}

#[test]
fn rewinding_goes_back_through_a_bounded_ring_without_the_store() {
    let mut rig = Rig::new();
    let mut rewind = Rewind::new(3);
    for score in 1..=5 {
        rewind.push(rig.saves.snapshot(&game(score)).unwrap());
        rig.clock.advance(seconds(1));
    }
    let size = Section::of(&game(5)).unwrap().size();
    let points = |bytes| rewind.clone().with_max_bytes(bytes).points().len();
    assert_eq!([0, 2 * size, 9 * size].map(points), [1, 2, 3]);

    let mut live = game(6);
    for expected in [5, 4, 3] {
        rig.saves
            .restore(&rewind.pop().unwrap(), &mut live)
            .unwrap();
        assert_eq!(live, game(expected));
    }
    assert!(rewind.pop().is_none());
    assert_eq!(rig.saves.session().play_time(), seconds(5));
    assert_eq!(rig.faults.take_calls(), []);
}

#[test]
fn an_ironman_run_is_bound_to_one_slot_even_after_a_restart() {
    let mut rig = Rig::new();
    let mut live = game(1);
    let earlier = rig.saves.snapshot(&live).unwrap();
    rig.saves.bind_ironman("iron").unwrap();
    for _ in 0..2 {
        rig.finish(|it| it.save("iron", &game(2)));
        rig.finish(|it| it.quick_save(&game(3)));
        rig.finish(|it| it.checkpoint(&game(4)));
        rig.saves.save_on_exit(&game(5), LONG).unwrap();
        let refusals = [
            kind(rig.saves.save("a", &live)),
            kind(rig.saves.retry::<Game>()),
            kind(rig.saves.quick_load::<Game>()),
            kind(rig.saves.restore(&earlier, &mut live)),
            kind(rig.saves.rename("iron", "a")),
            kind(rig.saves.bind_ironman("a")),
            rig.fail(|it| it.copy("iron", "a")),
        ];
        assert_eq!(refusals, [ErrorKind::Blocked; 7]);
        assert_eq!(slots(&rig.store), ["iron"]);
        rig.restart();
        assert_eq!(rig.play(|it| it.continue_game::<Game>()), 5);
    }
    rig.saves.new_game();
    rig.finish(|it| it.save("a", &live));
    rig.play(|it| it.load::<Game>("a"));
    assert_eq!(rig.saves.session().ironman_slot(), None);
}

#[test]
fn a_ring_never_takes_an_ironman_runs_slot() {
    let mut rig = Rig::new();
    rig.saves.bind_ironman("Quicksave 1").unwrap();
    rig.finish(|it| it.quick_save(&game(1)));
    rig.saves.new_game();
    rig.saves.options_mut().other_playthroughs = 0;
    rig.finish(|it| it.quick_save(&game(2)));
    assert_eq!(score(&rig.store, "Quicksave 2"), 2);
    assert_eq!(score(&rig.store, "Quicksave 1"), 1);
}
