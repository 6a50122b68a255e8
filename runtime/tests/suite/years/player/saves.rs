//! Saves: calm ones, those that meet a fault, and those that another writer cuts into.

use super::{Launch, Player};
use crate::years::builds::Mark;
use crate::years::folder::Mishap;
use crate::years::game::{Api, Place};
use crate::years::ledger::{Occasion, is_main};
use crate::years::loading::Reader;
use crate::years::run::Run;
use savegame::{ErrorKind, Replace, Result};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A save that the model knows of, and the game is about to make.
#[derive(Clone, Copy, Debug)]
struct Plan {
    place: Place,
    mark: Mark,
    replace: Replace,
    /// Whether the slot holds a later build's progress, which the save must not replace.
    is_barred: bool,
}

impl Player<'_> {
    pub(super) fn save_calmly(&mut self, mut launch: Launch) {
        let place = self.any_place(&mut launch);
        self.save(&mut launch, place, None);
        self.launches.push(launch);
    }

    pub(super) fn save_in_trouble(&mut self, mut launch: Launch) {
        let place = self.any_place(&mut launch);
        let mishap = self.dice.one_in(4).then(|| self.any_mishap(launch.device));
        self.save(&mut launch, place, mishap.as_ref());
        match mishap {
            Some(Mishap::KilledAt(_)) => self.reached.note("a killed process"),
            _ => self.launches.push(launch),
        }
    }

    pub(super) fn quit(&mut self, mut launch: Launch) {
        let place = match self.api {
            Api::Store => Place::Slot(launch.slot),
            Api::Manager => Place::Exit,
        };
        if !self.dice.one_in(3) {
            self.save(&mut launch, place, None);
        }
        self.story.push("quit".to_owned());
    }

    /// The other game makes a whole save between two of this one's calls.
    pub(super) fn race_a_save(&mut self, mut launch: Launch) {
        let mut rival = self.launches.pop().unwrap();
        if rival.device != launch.device {
            self.launches.push(rival);
            return self.save_in_trouble(launch);
        }
        let place = self.any_place(&mut rival);
        let rival_plan = self.plan(&mut rival, place);
        let place = match self.api {
            Api::Store => self.any_place(&mut launch),
            Api::Manager => place,
        };
        let plan = self.plan(&mut launch, place);
        let rival = Arc::new(Mutex::new(rival));
        let shared = Arc::clone(&rival);
        let folder = self.devices[launch.device].folder.clone();
        self.now += 1_000_000;
        let later = self.now;
        // A manager ranks a save above those that it finds, so the one that lands last is later.
        let cut_in = move || {
            let rival = &mut shared.lock().unwrap();
            let is_later = folder.has_new_save();
            if is_later {
                rival.game.set_time(later);
            }
            (rival_plan.carry_out(rival), is_later)
        };
        let case = "a save in the middle of another";
        let (result, (rival_result, is_later)) = self.interrupt(&mut launch, plan, case, cut_in);
        if is_later {
            self.states.set_rank(rival_plan.mark.id, later);
        }
        let mut rival = Arc::into_inner(rival).unwrap().into_inner().unwrap();
        let occasion = race();
        self.settle(&mut rival, rival_plan, rival_result, occasion);
        self.settle(&mut launch, plan, result, occasion);
        self.launches.extend([rival, launch]);
    }

    /// A sync client brings the other device's `*.sav` between two of a save's calls.
    pub(super) fn race_a_sync(&mut self, mut launch: Launch) {
        let place = self.any_place(&mut launch);
        let plan = self.plan(&mut launch, place);
        let folder = self.devices[launch.device].folder.clone();
        let files = self.devices[1 - launch.device]
            .files
            .iter()
            .filter(|it| is_main(it.0));
        let files: Vec<_> = files
            .map(|(key, it)| (key.clone(), it.bytes.clone()))
            .collect();
        let cut_in = move || files.iter().for_each(|(key, bytes)| folder.put(key, bytes));
        let case = "a sync in the middle of a save";
        let (result, ()) = self.interrupt(&mut launch, plan, case, cut_in);
        self.settle(&mut launch, plan, result, race());
        self.launches.push(launch);
    }

    /// Runs `cut_in` before one of the save's calls, or after the save if that makes too few.
    fn interrupt<R: Send + 'static>(
        &mut self,
        launch: &mut Launch,
        plan: Plan,
        case: &str,
        cut_in: impl Fn() -> R + Clone + Send + 'static,
    ) -> (Result<usize>, R) {
        let (at, mut calls) = (self.any_call(), 0..);
        self.story.push(format!("{case}, at call {at}"));
        let (sender, outcome) = std::sync::mpsc::channel();
        let during = cut_in.clone();
        launch.game.backend.inject(move |_| {
            if calls.next() == Some(at) {
                sender.send(during()).unwrap();
            }
            None
        });
        let result = plan.carry_out(launch);
        launch.game.backend.heal();
        let outcome = outcome.try_recv().inspect(|_| self.reached.note(case));
        (result, outcome.unwrap_or_else(|_| cut_in()))
    }

    fn save(&mut self, launch: &mut Launch, place: Place, mishap: Option<&Mishap>) {
        let plan = self.plan(launch, place);
        if let Some(mishap) = mishap {
            self.story.push(format!("{mishap:?}"));
            mishap.inject(&launch.game.backend);
        }
        let result = plan.carry_out(launch);
        launch.game.backend.heal();
        let is_ring = !matches!(place, Place::Slot(_));
        if is_ring && !plan.mark.is_broken && matches!(mishap, Some(Mishap::Unreadable(_))) {
            assert!(result.is_ok(), "the ring took no other slot: {result:?}");
        }
        let occasion = Occasion {
            is_disturbed: mishap.is_some(),
            is_ring,
            ..Occasion::default()
        };
        self.settle(launch, plan, result, occasion);
    }

    /// Plays for a while, and tells the model of the state that this comes to.
    fn plan(&mut self, launch: &mut Launch, place: Place) -> Plan {
        let seconds = 1 + self.dice.below(400);
        self.now += seconds * 1_000_000;
        let game = &mut launch.game;
        game.clock.advance(Duration::from_secs(seconds));
        game.set_time(self.now);
        let played = match self.api {
            Api::Store => Duration::ZERO,
            Api::Manager => game.manager().session().play_time(),
        };
        let mark = Mark {
            id: self.states.next_id(),
            parent: None,
            is_broken: self.is_troubled && self.dice.one_in(12),
        };
        let replace = match self.is_troubled && self.dice.one_in(6) {
            true => Replace::Anything,
            false => Replace::Compatible,
        };
        if replace == Replace::Anything && game.saves_plain_values() {
            launch.run = Run::default();
        }
        let state = launch.run.next_state(mark, game.has_mod, self.now, played);
        if state.order.standing == Some(0) {
            self.reached.note("a blank run was saved");
        }

        let reader = Reader {
            ledger: &self.devices[launch.device],
            version: game.version,
            knows_type: true,
            unreadable: None,
        };
        let is_barred = replace == Replace::Compatible
            && matches!(place, Place::Slot(slot) if reader.is_barred(slot));
        let mark = state.mark;
        self.states.add(state);
        Plan {
            place,
            mark,
            replace,
            is_barred,
        }
    }

    /// Checks what a save did and answered, and moves its run on.
    fn settle(
        &mut self,
        launch: &mut Launch,
        plan: Plan,
        result: Result<usize>,
        occasion: Occasion,
    ) {
        let (device, version) = (launch.device, launch.game.version);
        let outcome = result.as_ref().map_err(ToString::to_string);
        self.story
            .push(format!("v{version} on {device}: {plan:?}: {outcome:?}"));
        self.follow(device, occasion);
        let is_acknowledged = match result {
            Ok(warnings) => {
                assert!(
                    !plan.mark.is_broken,
                    "a value that would not load was saved"
                );
                assert!(
                    !plan.is_barred || occasion.is_race,
                    "a later build's save was replaced"
                );
                assert!(self.is_troubled || warnings == 0);
                self.reached.note("a save");
                true
            }
            Err(error) if error.kind() == ErrorKind::Unsavable => {
                let is_set_aside = error.to_string().contains("lists this state");
                assert!(plan.mark.is_broken && (is_set_aside || occasion.is_disturbed));
                is_set_aside
            }
            Err(error) if error.kind() == ErrorKind::TooNew => {
                assert!(
                    plan.is_barred || occasion.is_disturbed,
                    "saving has stopped"
                );
                self.reached.note("a later build's save was not replaced");
                false
            }
            Err(error) => {
                assert!(occasion.is_disturbed && !occasion.is_race, "{error}");
                self.reached.note("a failed save");
                false
            }
        };
        if is_acknowledged {
            let id = plan.mark.id;
            assert!(
                self.devices[device].has_written(id),
                "{id} is acknowledged, and was not written"
            );
            launch.run.note_saved(id);
        }
    }
}

fn race() -> Occasion {
    Occasion {
        is_disturbed: true,
        is_race: true,
        ..Occasion::default()
    }
}

impl Plan {
    fn carry_out(self, launch: &mut Launch) -> Result<usize> {
        launch.game.save(self.place, self.mark, self.replace)
    }
}
