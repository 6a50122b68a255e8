//! A player's years with one game, against a model of what must never be lost.
//!
//! Each saved value names itself and the save that it continues. The model works from those marks
//! and from the manual, and only compares the store's ancestry with what it has worked out.

mod bounds;
mod builds;
mod folder;
mod game;
mod ledger;
mod loading;
mod player;
mod recovery;
mod run;
mod states;

use crate::dice::seeds;
use folder::Flaw;
use game::Api;
use player::Player;
use std::collections::BTreeMap;

const STEPS: u32 = 500;
const ORDINARY_STEPS: u32 = 120;

/// How often the seeds came to each case, which shows that they test something.
#[derive(Debug, Default)]
struct Reached(BTreeMap<String, u32>);

impl Reached {
    fn note(&mut self, case: &str) {
        *self.0.entry(case.to_owned()).or_default() += 1;
    }

    #[track_caller]
    fn require(&self, cases: &[&str]) {
        println!("{:#?}", self.0);
        let missed: Vec<_> = (cases.iter().filter(|it| !self.0.contains_key(**it))).collect();
        assert!(missed.is_empty(), "no seed came to {missed:?}");
    }
}

const TROUBLES: &[&str] = &[
    "a failed save",
    "a killed process",
    "a save in the middle of another",
    "a sync in the middle of a save",
    "a sync or damage destroyed a line",
    "a failed load",
    "a later build's save was not replaced",
    "a line was put back",
    "the player put a save back",
    "pruned a continued file",
    "pruned the shortest line",
    "pruned an outdated refusal",
    "a slot at its bound",
    "listed as Backup",
    "listed as Damaged",
    "listed as NotContinued",
    "listed as OtherBuild",
    "listed as OtherVersion",
    "listed as Refused",
    "reported BeforeMigration",
    "reported Migrated",
    "reported Recovered",
    "reported RefusedSave",
    "reported ReplacedElsewhere",
];

fn troubled_years(api: Api, flaw: Option<Flaw>) -> Reached {
    let mut reached = Reached::default();
    for seed in seeds(8) {
        let mut player = Player::new(seed, api, flaw, &mut reached);
        (0..STEPS).for_each(|step| player.troubled_step(step < STEPS / 4));
        player.check_every_line_again();
    }
    reached
}

#[test]
fn a_game_on_a_store_loses_no_line_of_play() {
    let reached = troubled_years(Api::Store, None);
    reached.require(TROUBLES);
    reached.require(&["a load left a section behind", "a save under another name"]);
}

#[test]
fn a_game_on_a_manager_loses_no_line_of_play() {
    let reached = troubled_years(Api::Manager, None);
    reached.require(TROUBLES);
    reached.require(&[
        "listed as LostSections",
        "a ring spared a playthrough",
        "a ring evicted a playthrough",
        "a blank run was saved",
        "continue fell back",
        "continue passed over a stand-in",
    ]);
}

#[test]
fn ordinary_play_keeps_nothing_extra_and_never_diverges() {
    for api in [Api::Store, Api::Manager] {
        let mut reached = Reached::default();
        for seed in seeds(8) {
            let mut player = Player::new(seed, api, None, &mut reached);
            (0..ORDINARY_STEPS).for_each(|_| player.ordinary_step());
        }
        reached.require(&["a save", "a load", "a sync"]);
    }
}

#[test]
#[should_panic(expected = "is in no file")]
fn without_the_rule_a_store_loses_a_line() {
    troubled_years(Api::Store, Some(Flaw::DropsWrites("-branch-")));
}

#[test]
#[should_panic(expected = "is in no file")]
fn without_the_rule_a_manager_loses_a_line() {
    troubled_years(Api::Manager, Some(Flaw::DropsWrites("-branch-")));
}

#[test]
#[should_panic(expected = "is over its bound")]
fn without_pruning_kept_files_pile_up() {
    troubled_years(Api::Store, Some(Flaw::DropsDeletes(".kept")));
}
