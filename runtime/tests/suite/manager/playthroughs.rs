//! Rings, "continue" and retries across playthroughs and builds.

use super::rig::*;
use crate::support::{Game, branches, game, kind, score, slots};
use crate::versions::{launch, patch};
use savegame::manager::screen::{Action, Confirm, Purpose, SlotScreen};
use savegame::manager::{Load, Manager, Output, Save};
use savegame::testing::{Fault, Operation};
use savegame::{Document, EarlierSave, Error, ErrorKind, FromSave, Report, SaveGame, Section};
use std::ops::Range;
use std::sync::Arc;

impl Rig {
    /// Plays a minute, and autosaves.
    fn exit_with(&mut self, value: &impl SaveGame) {
        self.clock.advance(seconds(60));
        self.saves.save_on_exit(value, LONG).unwrap();
        drop(self.saves.poll());
    }

    fn autosaves(&mut self, scores: Range<u32>) {
        scores.for_each(|score| self.exit_with(&game(score)));
    }

    /// A launch that continues, and gives the value unless that fails.
    fn relaunch<T: FromSave>(&mut self) -> Option<T> {
        self.restart();
        self.saves.lend(Arc::new(60_u32));
        match self.result(|it| it.continue_game::<T>()) {
            savegame::manager::Event::Finished(_, Output::Loaded(save)) => {
                self.saves.build(&save).ok()
            }
            _ => None,
        }
    }

    fn scores(&self) -> Vec<u32> {
        let mut scores: Vec<_> = slots(&self.store)
            .iter()
            .map(|it| score(&self.store, it))
            .collect();
        scores.sort_unstable();
        scores
    }

    fn branches(&self) -> Vec<u32> {
        let mut scores: Vec<_> = slots(&self.store)
            .iter()
            .flat_map(|it| branches(&self.store, it))
            .collect();
        scores.sort_unstable();
        scores
    }

    fn earlier(&mut self, slot: &str) -> Vec<EarlierSave> {
        match self.finish(|it| it.earlier_saves::<Game>(slot)).1 {
            Output::EarlierSaves(saves) => saves,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn ordinary_play_keeps_nothing_extra() {
    let mut rig = Rig::new();
    rig.autosaves(0..1);
    for launch in 1..6 {
        rig.relaunch::<Game>().unwrap();
        rig.finish(|it| it.checkpoint(&game(launch)));
        rig.autosaves(10..12);
        rig.play(|it| it.retry::<Game>());
        rig.finish(|it| it.save("Slot 1", &game(launch)));
        rig.finish(|it| it.write(Save::update("Slot 1", Document::of(&game(9))?)));
        rig.finish(|it| it.quick_save(&game(launch)));
        rig.play(|it| it.quick_load::<Game>());
        rig.autosaves(20..22);
    }
    assert_eq!((slots(&rig.store).len(), rig.branches()), (6, vec![]));
}

#[test]
fn a_load_that_is_applied_without_the_manager_still_counts() {
    let mut rig = Rig::new();
    rig.autosaves(0..3);
    for expected in [2, 12] {
        rig.restart();
        assert_eq!(
            loaded_score(&rig.result(|it| it.continue_game::<Game>())),
            expected
        );
        rig.autosaves(10..13);
    }
    assert_eq!((rig.scores(), rig.branches()), (vec![10, 11, 12], vec![]));
}

#[test]
fn going_back_to_an_old_save_keeps_the_later_ones() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("Slot 1", &game(1)));
    rig.autosaves(10..16);
    rig.play(|it| it.load::<Game>("Slot 1"));
    rig.autosaves(20..29);
    assert!(rig.branches().ends_with(&[13, 14, 15]));
}

#[test]
fn a_snapshot_of_another_run_does_not_continue_this_one() {
    let mut rig = Rig::new();
    let stale = rig.saves.snapshot(&game(1)).unwrap();
    rig.saves.new_game();
    rig.finish(|it| it.save("Slot 1", &game(50)));
    rig.saves.build::<Game>(&stale).unwrap();
    for score in 2..5 {
        rig.finish(|it| it.save("Slot 1", &game(score)));
    }
    assert_eq!(rig.branches(), [50]);
}

#[test]
fn the_waiting_save_of_another_run_is_written_too() {
    let mut rig = Rig::new();
    rig.saves.save("Slot 1", &game(1)).unwrap();
    rig.saves.new_game();
    rig.finish(|it| it.save("Slot 1", &game(2)));
    assert_eq!((rig.scores(), rig.branches()), (vec![2], vec![1]));
}

#[test]
fn the_longest_and_the_latest_playthroughs_keep_a_slot() {
    let mut rig = Rig::new();
    rig.saves.options_mut().other_playthroughs = 3;
    rig.autosaves(0..9);
    for first in [10, 20, 30, 40, 50] {
        rig.saves.new_game();
        rig.autosaves(first..first + 6);
    }
    assert_eq!(rig.scores(), [8, 35, 45, 53, 54, 55]);
    assert!([15, 25].iter().all(|it| rig.branches().contains(it)));

    let Output::Slots(listed) = rig.finish(Manager::list).1 else {
        panic!("that is not a listing");
    };
    let screen = SlotScreen::new(&rig.saves, Purpose::Load, &listed);
    let groups = screen.playthroughs();
    let sizes: Vec<_> = groups.iter().map(|(_, rows)| rows.len()).collect();
    assert_eq!(sizes, [3, 1, 1, 1]);
    assert_eq!(groups[0].0, rig.saves.session().playthrough());
}

#[test]
fn an_older_build_s_blank_game_ranks_below_the_save_that_failed() {
    let mut rig = Rig::new();
    rig.exit_with(&patch::Save { ticks: 777 });
    assert_eq!(rig.relaunch::<launch::Save>(), None);
    (0..20).for_each(|seconds| rig.exit_with(&launch::Save { seconds }));
    rig.finish(|it| it.quick_save(&launch::Save { seconds: 20 }));
    let quick = rig.snapshot(|it| it.quick_load::<launch::Save>());
    rig.saves.resume(&quick).unwrap();
    rig.exit_with(&launch::Save { seconds: 21 });
    assert_eq!(rig.relaunch(), Some(patch::Save { ticks: 777 }));
    assert_eq!(rig.relaunch(), Some(launch::Save { seconds: 21 }));
}

#[test]
fn so_does_one_after_a_listing_that_failed_or_a_load_that_was_not_applied() {
    for does_fail in [true, false] {
        let mut rig = Rig::new();
        rig.autosaves(7..8);
        rig.restart();
        (rig.faults)
            .inject(move |it| (does_fail && it.operation == Operation::List).then_some(Fault::Io));
        rig.result(|it| it.continue_game::<Game>());
        rig.faults.heal();
        rig.autosaves(0..5);
        assert_eq!(rig.relaunch(), Some(game(7)));
    }
}

#[test]
fn a_new_game_after_a_failed_continue_is_the_newest() {
    let mut rig = Rig::new();
    rig.exit_with(&patch::Save { ticks: 777 });
    assert_eq!(rig.relaunch::<launch::Save>(), None);
    rig.saves.new_game();
    rig.exit_with(&launch::Save { seconds: 1 });
    assert_eq!(rig.relaunch(), Some(patch::Save { ticks: 60 }));
}

#[test]
fn an_older_save_that_stands_in_is_the_newest_once_it_has_been_played_longer() {
    for (minutes, expected) in [(2, 777), (10, 9 * 60)] {
        let mut rig = Rig::new();
        rig.finish(|it| it.save("Slot 1", &launch::Save { seconds: 1 }));
        rig.relaunch::<patch::Save>().unwrap();
        rig.exit_with(&patch::Save { ticks: 777 });
        for seconds in 0..minutes {
            rig.relaunch::<launch::Save>().unwrap();
            rig.exit_with(&launch::Save { seconds });
        }
        let seconds = minutes - 1;
        assert_eq!(rig.relaunch(), Some(launch::Save { seconds }));
        assert_eq!(rig.relaunch(), Some(patch::Save { ticks: expected }));
    }
}

#[test]
fn a_ring_full_of_a_beta_s_saves_takes_other_slots() {
    let mut rig = Rig::new();
    (0..3).for_each(|ticks| rig.exit_with(&patch::Save { ticks }));
    rig.restart();
    (0..9).for_each(|seconds| rig.exit_with(&launch::Save { seconds }));
    let listed = rig.store.list_as::<launch::Save>().unwrap();
    let too_new = listed.iter().filter(|it| it.problem().is_some());
    assert_eq!((listed.len(), too_new.count()), (6, 3));
}

fn below(limit: u32) -> Load {
    let check = move |document: &mut Document, _: &savegame::LoadOptions<'_>| match document
        .get::<Game>(Document::MAIN)?
        .value
        .score
        < limit
    {
        true => Ok(Report::default()),
        false => Err(Error::new(ErrorKind::Invalid, "a death loop")),
    };
    Load::retry().main::<Game>().check(check)
}

#[test]
fn a_retry_passes_over_refused_checkpoints_and_never_leaves_the_run() {
    let mut rig = Rig::new();
    rig.finish(|it| it.checkpoint(&game(0)));
    rig.saves.new_game();
    rig.finish(|it| it.save("Slot 1", &game(1)));
    rig.play(|it| it.load::<Game>("Slot 1"));
    for score in [2, 3] {
        rig.finish(|it| it.checkpoint(&game(score)));
    }
    let (receipt, _) = rig.finish(|it| it.read(below(3)));
    assert_eq!(warnings(&receipt), ["passed over a death loop"]);
    assert_eq!(rig.play(|it| it.read(below(3))), 2);
    assert_eq!(rig.play(|it| it.read(below(2))), 1);
    assert_eq!(rig.fail(|it| it.read(below(1))), ErrorKind::Invalid);
}

#[test]
fn a_deleted_ironman_run_is_not_saved_again() {
    let mut rig = Rig::new();
    rig.saves.bind_ironman("Run").unwrap();
    rig.autosaves(1..2);
    (rig.faults).inject(|it| (it.operation == Operation::Delete).then_some(Fault::Io));
    assert_eq!(rig.fail(|it| it.delete("Run")), ErrorKind::Io);
    rig.faults.heal();
    rig.autosaves(2..3);
    assert_eq!(rig.scores(), [2]);

    rig.saves.delete("Run").unwrap();
    assert_eq!(kind(rig.saves.quick_save(&game(3))), ErrorKind::Blocked);
    rig.clock.advance(seconds(600));
    assert!(!rig.saves.autosave_due());
    rig.autosaves(3..4);
    assert_eq!(rig.scores(), [0_u32; 0]);
    rig.saves.new_game();
    rig.autosaves(4..5);
    assert_eq!(rig.scores(), [4]);
}

#[test]
fn its_end_leaves_the_campaign_whose_slot_it_took() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("Slot 1", &game(50)));
    rig.saves.new_game();
    rig.saves.bind_ironman("Slot 1").unwrap();
    rig.autosaves(1..4);
    rig.finish(|it| it.delete("Slot 1"));
    assert_eq!(rig.earlier("Slot 1").len(), 1);
    assert_eq!(branches(&rig.store, "Slot 1"), [50]);
}

#[test]
fn a_failed_load_offers_only_an_earlier_save_that_passes_its_checks() {
    let mut rig = Rig::new();
    let is_offered = |rig: &mut Rig| match rig.result(|it| it.load::<launch::Save>("a")) {
        savegame::manager::Event::Failed(_, error) => error.has_earlier_save(),
        other => panic!("{other:?}"),
    };
    rig.store.save("a", &launch::Save { seconds: 1 }).unwrap();
    (0..2).for_each(|ticks| rig.store.save("a", &patch::Save { ticks }).unwrap());
    assert!(is_offered(&mut rig));
    rig.store.delete("a").unwrap();
    (0..2).for_each(|ticks| rig.store.save("a", &patch::Save { ticks }).unwrap());
    assert!(!is_offered(&mut rig));
}

#[test]
fn a_save_that_is_put_back_is_the_one_to_continue() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("Slot 1", &game(50)));
    rig.saves.new_game();
    rig.finish(|it| it.save("Slot 1", &game(1)));
    rig.autosaves(2..4);

    let Output::Slots(listed) = rig.finish(|it| it.list_as::<Game>()).1 else {
        panic!("that is not a listing");
    };
    let screen = SlotScreen::new(&rig.saves, Purpose::Load, &listed);
    let rows: Vec<_> = screen
        .rows()
        .iter()
        .filter(|it| it.has_earlier_saves())
        .collect();
    let [row] = rows[..] else { panic!("{rows:?}") };
    let earlier = row.earlier(&rig.earlier(&row.slot)).remove(0);
    assert_eq!(earlier.actions, [Action::PutBack]);
    assert_eq!(row.confirmation(Action::PutBack), Some(Confirm::PutBack));
    rig.finish(|it| it.put_back(&earlier.save));
    assert_eq!(rig.play(|it| it.continue_game::<Game>()), 50);
    rig.autosaves(51..52);
    assert_eq!(rig.relaunch(), Some(game(51)));
}

#[test]
fn an_ironman_run_cannot_be_taken_back() {
    let mut rig = Rig::new();
    rig.saves.bind_ironman("Run").unwrap();
    rig.autosaves(1..3);
    let backup = rig.earlier("Run").remove(0);
    assert_eq!(rig.fail(|it| it.put_back(&backup)), ErrorKind::Blocked);
}

#[test]
fn a_carried_section_that_does_not_load_costs_no_playthrough() {
    let mut rig = Rig::new();
    let mut document = Document::of(&game(1)).unwrap();
    document.insert_section("mod", Section::of(&patch::Save { ticks: 1 }).unwrap());
    rig.finish(|it| it.write(Save::auto(document)));
    rig.relaunch::<Game>().unwrap();
    let (_, section) = rig.saves.session().carried().next().unwrap();
    assert_eq!(kind(section.get::<launch::Save>()), ErrorKind::TooNew);
    rig.autosaves(2..8);
    assert_eq!((rig.scores(), rig.branches()), (vec![5, 6, 7], vec![]));
}
