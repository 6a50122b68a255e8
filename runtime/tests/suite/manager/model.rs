//! Random requests and faults, against a model of what each slot may hold.

use super::rig::*;
use crate::dice::{Dice, seeds};
use crate::support::{Game, game};
use savegame::manager::{Admission, Clock, Event, Manager, Output, Receipt, RequestId};
use savegame::testing::Fault;
use savegame::{ErrorKind, Store};
use std::collections::{BTreeMap, BTreeSet};

const SLOTS: [&str; 3] = ["a", "b", "c"];
const STEPS: u32 = 150;

#[derive(Clone, Copy, Debug)]
enum Asked {
    Save(&'static str, u32),
    Quick(u32),
    Load(&'static str),
    Delete(&'static str),
}

/// For each slot, the scores that it may hold, with `None` for no save. A request that failed may
/// have got through, so it adds one. A request that succeeded leaves only one.
#[derive(Default)]
struct Model {
    slots: BTreeMap<&'static str, BTreeSet<Option<u32>>>,
    last_quick: Option<u32>,
}

/// What the runs came across, which shows that they test something.
#[derive(Debug, Default)]
struct Seen {
    merged: u32,
    refused: u32,
    failed: u32,
    loaded: u32,
}

impl Model {
    fn slot(&mut self, slot: &'static str) -> &mut BTreeSet<Option<u32>> {
        self.slots.entry(slot).or_insert([None].into())
    }

    fn replay(&mut self, asked: Asked, result: &Event, seen: &mut Seen) {
        let succeeded = matches!(result, Event::Finished(..));
        seen.failed += u32::from(!succeeded);
        match (asked, result) {
            (Asked::Load(slot), Event::Finished(_, Output::Loaded(_))) => {
                assert!(
                    self.slot(slot).contains(&Some(loaded_score(result))),
                    "{result:?}"
                );
                seen.loaded += 1;
            }
            (Asked::Load(slot), _) if failure(result) == ErrorKind::Missing => {
                assert!(self.slot(slot).contains(&None), "{result:?}");
            }
            (Asked::Load(_), _) => {}
            (Asked::Quick(score), _) if succeeded => self.last_quick = Some(score),
            (Asked::Quick(_), _) => {}
            (Asked::Save(slot, score), _) => self.change(slot, Some(score), succeeded),
            (Asked::Delete(slot), _) => self.change(slot, None, succeeded),
        }
    }

    fn change(&mut self, slot: &'static str, to: Option<u32>, succeeded: bool) {
        let possible = self.slot(slot);
        possible.retain(|_| !succeeded);
        possible.insert(to);
    }

    fn check(&mut self, store: &Store) {
        let held = |slot: &str| match store.load::<Game>(slot) {
            Ok(loaded) => Some(loaded.value.score),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Missing);
                None
            }
        };
        for slot in SLOTS {
            assert!(
                self.slot(slot).contains(&held(slot)),
                "{slot} holds {:?}",
                held(slot)
            );
        }
        // A ring takes another slot when one cannot be read.
        let quick = (1..=6).filter_map(|number| held(&format!("Quicksave {number}")));
        let newest_quick = quick.max();
        assert!(newest_quick >= self.last_quick);
        // Scores rise with each request, so the newest save has the highest.
        let mut saves = Manager::polled(store.clone());
        let ticket = saves.continue_game::<Game>().unwrap();
        if let Some(newest) = SLOTS
            .map(held)
            .into_iter()
            .max()
            .flatten()
            .max(newest_quick)
        {
            assert_eq!(loaded_score(result_of(&saves.poll(), ticket)), newest);
        }
    }
}

fn run(seed: u64, is_threaded: bool, seen: &mut Seen) {
    let mut rig = Rig::new();
    if is_threaded {
        rig.saves = Manager::new(Store::new(rig.turnstile.clone())).with_clock(rig.clock.clone());
    }
    let options = rig.saves.options_mut();
    (options.queue_length, options.quick_slots) = (4, 2);
    let (mut dice, mut faults) = (Dice(seed), Dice(!seed));
    rig.faults.inject(move |_| match faults.below(120) {
        0 => Some(Fault::Io),
        1 => Some(Fault::StorageFull),
        2 => Some(Fault::LostReply),
        3 => Some(Fault::Resent),
        // Unlike `panic!`, this prints nothing.
        4 => std::panic::resume_unwind(Box::new("injected panic")),
        _ => None,
    });

    let mut asked = BTreeMap::<RequestId, Asked>::new();
    let mut events = Vec::new();
    for score in 1..=STEPS {
        let slot = SLOTS[dice.below(3) as usize];
        let (what, ticket) = match dice.below(12) {
            0..6 => (Asked::Save(slot, score), rig.saves.save(slot, &game(score))),
            6..8 => (Asked::Quick(score), rig.saves.quick_save(&game(score))),
            8..11 => (Asked::Load(slot), rig.saves.load::<Game>(slot)),
            _ => (Asked::Delete(slot), rig.saves.delete(slot)),
        };
        match ticket {
            Ok(ticket) => {
                seen.merged += u32::from(matches!(ticket.admission, Admission::Merged(_)));
                asked.insert(ticket.id, what);
            }
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::QueueFull);
                seen.refused += 1;
            }
        }
        rig.clock
            .set_now(rig.clock.now() + seconds(dice.below(9)) - seconds(4));
        rig.turnstile.allow(Some(dice.below(10) as usize));
        std::thread::yield_now();
        events.extend(rig.saves.poll());
    }
    rig.turnstile.open();
    if let Err(error) = rig.saves.flush(LONG) {
        assert_ne!(error.kind(), ErrorKind::TimedOut);
    }
    events.extend(rig.saves.poll());

    let id = |event: &Event| event.receipt().map(|it: &Receipt| it.request.id);
    events.retain(|event| id(event).is_some());
    events.sort_by_key(id);
    assert!(
        events.iter().filter_map(id).eq(asked.keys().copied()),
        "a result is lost or doubled"
    );
    let mut model = Model::default();
    for (what, result) in asked.values().zip(&events) {
        model.replay(*what, result, seen);
    }
    model.check(&rig.store);
}

#[test]
fn random_requests_and_faults_lose_no_result_and_no_save() {
    let mut seen = Seen::default();
    for seed in seeds(20) {
        println!("seed {seed}");
        run(seed, false, &mut seen);
        run(seed, true, &mut seen);
    }
    println!("{seen:?}");
    assert!(
        seen.merged
            .min(seen.refused)
            .min(seen.failed)
            .min(seen.loaded)
            > 0
    );
}
