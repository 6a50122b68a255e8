//! When autosaves happen, and which slot they take.

use super::rig::*;
use crate::support::{Game, game, kind, score, slots};
use savegame::manager::{BlockScope, Clock, Save};
use savegame::testing::Fault;
use savegame::{Document, ErrorKind, Replace, Section};

impl Rig {
    /// One frame, some seconds after the last. Gives the slot that it autosaved to.
    fn frame(&mut self, after: u64, score: u32) -> Option<String> {
        self.clock.advance(seconds(after));
        let ticket = self.saves.autosave(&game(score)).unwrap();
        let events = self.saves.poll();
        result_of(&events, ticket?).receipt()?.request.slot.clone()
    }

    #[track_caller]
    fn autosave(&mut self, score: u32) -> String {
        self.frame(300, score).unwrap()
    }
}

#[test]
fn the_interval_counts_play_time() {
    let mut rig = Rig::new();
    assert_eq!(rig.frame(299, 1), None);
    assert_eq!(rig.frame(1, 2).unwrap(), "Autosave 1");
    rig.saves.session_mut().set_paused(true);
    assert_eq!(rig.frame(1000, 3), None);
    rig.saves.session_mut().set_paused(false);
    assert_eq!(rig.frame(299, 4), None);
    assert_eq!(rig.frame(1, 5).unwrap(), "Autosave 2");
    rig.saves.options_mut().autosave_interval_seconds = 0;
    assert_eq!(rig.frame(100_000, 6), None);
}

#[test]
fn a_request_waits_for_the_minimum_gap() {
    let mut rig = Rig::new();
    rig.saves.request_autosave();
    assert!(rig.frame(0, 1).is_some());
    rig.saves.request_autosave();
    rig.saves.request_autosave();
    assert_eq!(rig.frame(9, 2), None);
    assert!(rig.frame(1, 3).is_some());
    assert_eq!(rig.frame(10, 4), None);
}

#[test]
fn the_gap_does_not_stretch_a_short_interval() {
    let mut rig = Rig::new();
    rig.saves.options_mut().autosave_interval_seconds = 1;
    assert_eq!(rig.frame(1, 1).unwrap(), "Autosave 1");
    assert_eq!(rig.frame(1, 2).unwrap(), "Autosave 2");
}

#[test]
fn a_failed_autosave_is_tried_again_after_the_gap() {
    let mut rig = Rig::new();
    rig.faults.inject(|_| Some(Fault::Io));
    rig.frame(300, 1);
    rig.faults.heal();
    assert_eq!(rig.frame(9, 2), None);
    assert_eq!(rig.frame(1, 3).unwrap(), "Autosave 1");
}

#[test]
fn no_autosave_comes_between_a_load_and_its_result_or_just_after() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("a", &game(1)));
    rig.clock.advance(seconds(300));
    assert!(rig.saves.autosave_due());
    rig.play(|saves| {
        let ticket = saves.load::<Game>("a");
        assert!(!saves.autosave_due());
        ticket
    });
    assert_eq!(rig.frame(299, 2), None);
    assert!(rig.frame(1, 3).is_some());
}

#[test]
fn blockers_defer_an_autosave_or_refuse_all_saves() {
    let mut rig = Rig::new();
    rig.saves.block("combat", BlockScope::Autosave);
    assert_eq!(rig.frame(300, 1), None);
    rig.finish(|it| it.save("a", &game(1)));

    rig.saves.block("cutscene", BlockScope::AllSaves);
    assert_eq!(
        rig.saves.save("a", &game(2)).unwrap_err().to_string(),
        "slot \"a\": saving is blocked by \"cutscene\"; save once that is over"
    );
    assert_eq!(kind(rig.saves.quick_save(&game(2))), ErrorKind::Blocked);
    assert_eq!(kind(rig.saves.checkpoint(&game(2))), ErrorKind::Blocked);
    assert_eq!(loaded_score(&rig.result(|it| it.load::<Game>("a"))), 1);

    assert!(rig.saves.unblock("combat") && !rig.saves.unblock("combat"));
    assert_eq!(rig.frame(1, 3), None);
    rig.saves.unblock("cutscene");
    assert_eq!(rig.frame(0, 4).unwrap(), "Autosave 1");
}

#[test]
fn the_ring_takes_a_free_slot_and_then_the_oldest() {
    let mut rig = Rig::new();
    let slots = [1, 2, 3, 4].map(|score| rig.autosave(score));
    assert_eq!(
        slots,
        ["Autosave 1", "Autosave 2", "Autosave 3", "Autosave 1"]
    );
    rig.store.delete("Autosave 3").unwrap();
    assert_eq!(
        [5, 6].map(|it| rig.autosave(it)),
        ["Autosave 3", "Autosave 2"]
    );
}

#[test]
fn the_ring_and_continue_survive_restarts_and_a_clock_set_back() {
    for restarts in [false, true] {
        let mut rig = Rig::new();
        for score in 0..10 {
            rig.clock.set_now(rig.clock.now() - seconds(86_400));
            if restarts && score > 0 {
                rig.restart();
                rig.play(|it| it.continue_game::<Game>());
            }
            let slot = rig.autosave(score);
            assert_eq!(slot, format!("Autosave {}", score % 3 + 1));
            let header = rig.store.info(&slot).unwrap().header.unwrap();
            assert_eq!(header.metadata().time, Some(rig.clock.now()));
            assert_eq!(rig.play(|it| it.continue_game::<Game>()), score);
        }
    }
}

#[test]
fn the_ring_passes_over_a_later_builds_save() {
    let mut rig = Rig::new();
    let with_mod = |version| {
        let mut document = Document::of(&game(version)).unwrap();
        document.insert_section("mod", Section::opaque(version, vec![1]));
        document
    };
    rig.saves.options_mut().autosave_slots = 1;
    rig.finish(|it| it.write(Save::auto(with_mod(9))));
    for version in [1, 2] {
        let (receipt, _) = rig.finish(|it| it.write(Save::auto(with_mod(version))));
        assert_eq!(receipt.request.slot.as_deref(), Some("Autosave 2"));
        assert!(warnings(&receipt)[0].starts_with("passed over slot \"Autosave 1\""));
    }
    assert_eq!(score(&rig.store, "Autosave 1"), 9);

    rig.finish(|it| it.write(Save::auto(with_mod(3)).replacing(Replace::Anything)));
    assert_eq!(score(&rig.store, "Autosave 1"), 3);
}

#[test]
fn a_save_on_exit_gets_past_the_gap_a_deferral_and_a_full_queue() {
    let mut rig = Rig::new();
    rig.autosave(1);
    rig.saves.block("combat", BlockScope::Autosave);
    while rig.saves.list().is_ok() {}
    rig.saves.save_on_exit(&game(2), LONG).unwrap();
    assert_eq!(score(&rig.store, "Autosave 2"), 2);
}

#[test]
fn a_refused_save_on_exit_still_flushes() {
    let mut rig = Rig::new();
    rig.saves.save("a", &game(1)).unwrap();
    rig.saves.block("cutscene", BlockScope::AllSaves);
    assert_eq!(
        kind(rig.saves.save_on_exit(&game(2), LONG)),
        ErrorKind::Blocked
    );
    assert_eq!(score(&rig.store, "a"), 1);
}

#[test]
fn quitting_before_the_first_load_arrives_saves_no_blank_game() {
    let mut rig = Rig::new();
    rig.store.save("a", &game(5)).unwrap();
    rig.saves.continue_game::<Game>().unwrap();
    rig.saves.save_on_exit(&game(0), LONG).unwrap();
    rig.restart();
    assert_eq!(rig.play(|it| it.continue_game::<Game>()), 5);

    rig.saves.load::<Game>("a").unwrap();
    rig.saves.save_on_exit(&game(6), LONG).unwrap();
    assert_eq!(score(&rig.store, "Autosave 1"), 6);
}

#[test]
fn a_new_game_that_only_waits_for_a_load_is_not_saved_on_exit() {
    let mut rig = Rig::new();
    rig.store.save("a", &game(5)).unwrap();
    rig.saves.new_game();
    rig.saves.continue_game::<Game>().unwrap();
    rig.saves.save_on_exit(&game(0), LONG).unwrap();
    assert_eq!(slots(&rig.store), ["a"]);
}

#[test]
fn a_waiting_autosave_does_not_merge_with_the_next_games() {
    let mut rig = Rig::new();
    rig.saves.list().unwrap();
    rig.saves.request_autosave();
    rig.saves.autosave(&game(9)).unwrap();
    rig.saves.new_game();
    rig.saves.save_on_exit(&game(0), LONG).unwrap();
    assert_eq!(
        ["Autosave 1", "Autosave 2"].map(|slot| score(&rig.store, slot)),
        [9, 0]
    );
}
