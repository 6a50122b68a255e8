//! A request that stops at any call of the backend, for good or while another process works.

use super::device::{listed, result};
use crate::manager::rig::*;
use crate::support::{Game, game};
use savegame::manager::{Event, Manager, Ticket};
use savegame::testing::{Fault, Operation};
use savegame::{ErrorKind, Result, Store};

type Ask = fn(&mut Manager) -> Result<Ticket>;

fn rig_with_ann() -> Rig {
    let mut rig = Rig::new();
    rig.profiles(|it| it.create_profile("Ann"));
    rig.profiles(|it| it.choose_profile(Some("Ann")));
    rig.finish(|it| it.save("a", &game(1)));
    rig.restart();
    rig
}

/// Runs `second` in another process between each two calls that `first` makes.
fn race(first: Ask, second: impl Fn(&mut Manager) -> Event, check: impl Fn(Rig, [Event; 2])) {
    for calls in 0.. {
        let mut rig = rig_with_ann();
        rig.turnstile.allow(Some(calls));
        let ticket = first(&mut rig.saves).unwrap();
        if rig.saves.poll().iter().any(|it| it.receipt().is_some()) {
            return;
        }
        let other = second(&mut Manager::polled(Store::new(rig.memory.clone())));
        rig.turnstile.open();
        let ours = result_of(&rig.saves.poll(), ticket).clone();
        check(rig, [ours, other]);
    }
}

#[test]
fn a_crash_at_any_write_leaves_the_profiles_old_or_new() {
    let changes: [(Ask, &[&str]); 3] = [
        (|it| it.create_profile("Bea"), &["Ann", "Bea"]),
        (|it| it.rename_profile("Ann", "Anna"), &["Anna"]),
        (|it| it.delete_profile("Ann"), &[]),
    ];
    for (change, after) in changes {
        for writes in 0.. {
            assert!(writes < 20, "the change never ends cleanly");
            let (mut rig, mut seen) = (rig_with_ann(), 0);
            rig.faults.inject(move |call| {
                seen += u32::from(matches!(
                    call.operation,
                    Operation::Write | Operation::Delete
                ));
                (seen > writes).then_some(Fault::Io)
            });
            let ended = rig.result(change);
            rig.faults.heal();
            rig.restart();
            let names = rig.profiles(Manager::list_profiles).names;
            if names != after {
                assert_eq!(names, ["Ann"]);
                assert_eq!(failure(&ended), ErrorKind::Io);
                assert_eq!(rig.profiles(change).names, after);
            }
            if let Some(name) = after.first() {
                rig.profiles(|it| it.choose_profile(Some(name)));
                assert_eq!(rig.play(|it| it.continue_game::<Game>()), 1);
            }
            if matches!(&ended, Event::Finished(it, _) if it.warnings.is_empty()) {
                break;
            }
        }
    }
}

#[test]
fn of_two_processes_only_one_gets_a_name() {
    let create: Ask = |it| it.create_profile("Bea");
    let second = |saves: &mut Manager| result(saves, create);
    race(create, second, |mut rig, results| {
        let failed = results.iter().filter(|it| matches!(it, Event::Failed(..)));
        let kinds: Vec<_> = failed.map(failure).collect();
        assert_eq!(kinds, [ErrorKind::NameTaken]);
        assert_eq!(rig.profiles(Manager::list_profiles).names, ["Ann", "Bea"]);
    });
}

#[test]
fn no_process_undoes_anothers_change() {
    let firsts: [(Ask, &[&str]); 3] = [
        (Manager::list_profiles, &["Anna"]),
        (|it| it.choose_profile(None), &["Anna"]),
        (|it| it.create_profile("Bea"), &["Anna", "Bea"]),
    ];
    for (first, after) in firsts {
        let second = |saves: &mut Manager| result(saves, |it| it.rename_profile("Ann", "Anna"));
        race(first, second, |mut rig, results| {
            _ = results.map(listed);
            assert_eq!(rig.profiles(Manager::list_profiles).names, after);
        });
    }
}

#[test]
fn a_delete_that_has_begun_does_not_move_on_to_a_new_holder_of_the_name() {
    let second = |saves: &mut Manager| {
        result(saves, |it| it.rename_profile("Ann", "Anna"));
        result(saves, |it| it.create_profile("Ann"))
    };
    let delete: Ask = |it| it.delete_profile("Ann");
    race(delete, second, |mut rig, _| {
        if rig.profiles(Manager::list_profiles).names == ["Anna"] {
            rig.profiles(|it| it.choose_profile(Some("Anna")));
            assert_eq!(rig.play(|it| it.continue_game::<Game>()), 1);
        }
    });
}

#[test]
fn a_profile_in_use_stays_listed_when_another_process_deletes_it() {
    let mut rig = rig_with_ann();
    rig.profiles(|it| it.choose_profile(Some("Ann")));
    let mut other = Manager::polled(Store::new(rig.memory.clone()));
    listed(result(&mut other, |it| it.delete_profile("Ann")));
    assert_eq!(rig.profiles(Manager::list_profiles).names, ["Ann"]);
    assert_eq!(rig.saves.profile(), Some("Ann"));
}
