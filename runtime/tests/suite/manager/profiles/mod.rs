//! Named profiles, and data apart from the slots.

pub mod device;
mod first_release;
mod interruptions;
mod recovery;
mod sync;

use super::rig::*;
use crate::support::{Game, game, kind, slots};
use savegame::manager::{BlockScope, Manager, Output, ProfileData, ProfileList, Ticket};
use savegame::testing::{Fault, Operation};
use savegame::{ErrorKind, Result, SaveGame, Store};

#[derive(SaveGame, Debug, Default)]
struct Stats {
    wins: u32,
    #[save(skip)]
    hooks: Vec<&'static str>,
}

fn stats() -> ProfileData<Stats> {
    ProfileData::new("stats", Stats::default)
        .before_save(|it| {
            it.wins += 100;
            it.hooks.push("before save");
        })
        .after_load(|it| it.hooks.push("after load"))
        .after_save(|it| it.hooks.push("after save"))
}

impl Rig {
    #[track_caller]
    fn profiles(&mut self, ask: impl FnOnce(&mut Manager) -> Result<Ticket>) -> ProfileList {
        match self.finish(ask).1 {
            Output::Profiles(list) => list,
            other => panic!("{other:?}"),
        }
    }

    fn settle(&mut self, stats: &mut ProfileData<Stats>) {
        for event in self.saves.poll() {
            stats.handle(&event).unwrap();
        }
    }

    fn wins(&mut self) -> u32 {
        let mut stats = stats();
        stats.load(&mut self.saves).unwrap();
        self.settle(&mut stats);
        assert!(stats.is_loaded(&self.saves));
        stats.value.wins
    }
}

#[test]
fn data_is_loaded_or_created_and_runs_its_hooks() {
    let (mut rig, mut stats) = (Rig::new(), stats());
    assert_eq!(kind(stats.save(&mut rig.saves)), ErrorKind::Blocked);
    stats.load(&mut rig.saves).unwrap();
    rig.settle(&mut stats);
    stats.value.wins = 1;
    rig.saves.block("cutscene", BlockScope::AllSaves);
    stats.save(&mut rig.saves).unwrap();
    assert_eq!(stats.value.hooks, ["after load", "before save"]);
    rig.settle(&mut stats);

    rig.faults
        .inject(|call| (call.operation == Operation::Write).then_some(Fault::Io));
    stats.save(&mut rig.saves).unwrap();
    rig.settle(&mut stats);
    assert_eq!(stats.value.hooks[2..], ["after save", "before save"]);
    rig.faults.heal();
    rig.restart();
    assert_eq!(rig.wins(), 101);
    assert_eq!(slots(&rig.store), [""; 0]);
}

#[test]
fn data_that_cannot_be_read_is_never_replaced() {
    let (mut rig, mut stats) = (Rig::new(), stats());
    rig.put("data/stats.sav", b"not a save");
    stats.load(&mut rig.saves).unwrap();
    rig.settle(&mut stats);
    assert_eq!(kind(stats.save(&mut rig.saves)), ErrorKind::Blocked);
    let calls = rig.faults.take_calls();
    assert!(calls.iter().all(|call| call.operation != Operation::Write));
}

#[test]
fn each_profile_has_its_own_slots_and_data_under_any_name() {
    let (mut rig, mut stats) = (Rig::new(), stats());
    rig.finish(|it| it.save("a", &game(1)));
    for (name, score) in [("Ann", 2), ("../Bea: 一", 3)] {
        rig.profiles(|it| it.create_profile(name));
        rig.profiles(|it| it.choose_profile(Some(name)));
        assert_eq!(kind(stats.save(&mut rig.saves)), ErrorKind::Blocked);
        stats.load(&mut rig.saves).unwrap();
        rig.settle(&mut stats);
        stats.value.wins += score;
        stats.save(&mut rig.saves).unwrap();
        rig.finish(|it| it.save("a", &game(score)));
    }
    rig.profiles(|it| it.rename_profile("../Bea: 一", "Bea"));
    assert_eq!(rig.saves.profile(), Some("Bea"));

    rig.restart();
    let list = rig.profiles(Manager::list_profiles);
    assert_eq!(
        (list.names, list.last_chosen),
        (vec!["Ann".into(), "Bea".into()], Some("Bea".into()))
    );
    for (name, score, wins) in [(Some("Ann"), 2, 102), (Some("Bea"), 3, 103), (None, 1, 0)] {
        rig.profiles(|it| it.choose_profile(name));
        assert_eq!(
            (rig.play(|it| it.continue_game::<Game>()), rig.wins()),
            (score, wins)
        );
    }
}

#[test]
fn names_are_checked() {
    let mut rig = Rig::new();
    rig.profiles(|it| it.create_profile("Ann"));
    rig.profiles(|it| it.create_profile("Bea"));
    assert_eq!(
        rig.fail(|it| it.create_profile("ANN")),
        ErrorKind::NameTaken
    );
    assert_eq!(rig.fail(|it| it.create_profile(" ")), ErrorKind::BadName);
    assert_eq!(
        rig.fail(|it| it.rename_profile("Bea", "ann")),
        ErrorKind::NameTaken
    );
    assert_eq!(rig.fail(|it| it.delete_profile("Cy")), ErrorKind::Missing);
    assert_eq!(
        rig.profiles(|it| it.rename_profile("Ann", "ANN")).names,
        ["ANN", "Bea"]
    );
}

#[test]
fn deleting_a_profile_takes_its_saves_and_no_others() {
    let mut rig = Rig::new();
    rig.finish(|it| it.save("a", &game(1)));
    rig.profiles(|it| it.create_profile("Ann"));
    rig.profiles(|it| it.choose_profile(Some("Ann")));
    rig.finish(|it| it.save("a", &game(2)));
    rig.wins();
    assert_eq!(rig.fail(|it| it.delete_profile("Ann")), ErrorKind::Blocked);

    rig.restart();
    rig.faults.take_calls();
    assert_eq!(
        rig.profiles(|it| it.delete_profile("Ann")),
        ProfileList::default()
    );
    let calls = rig.faults.take_calls().into_iter();
    let deleted: Vec<_> = calls
        .filter(|it| it.operation == Operation::Delete)
        .map(|it| it.key)
        .collect();
    let number = deleted[0].split('/').nth(1).unwrap();
    let expected = ["a.sav", "data/stats.sav"].map(|it| format!("profiles/{number}/{it}"));
    assert_eq!(deleted, expected);
}

#[test]
fn no_save_reaches_the_wrong_player_while_a_profile_is_chosen() {
    let mut rig = Rig::new();
    rig.saves.session_mut().title = "A guest's run".into();
    rig.saves.save("a", &game(1)).unwrap();
    let choice = rig.saves.choose_profile(Some("Nobody")).unwrap();
    assert_eq!(kind(rig.saves.save("a", &game(2))), ErrorKind::Blocked);
    assert_eq!(kind(rig.saves.delete("a")), ErrorKind::Blocked);
    assert_eq!(
        failure(result_of(&rig.saves.poll(), choice)),
        ErrorKind::Missing
    );
    assert_eq!(rig.saves.session().title, "A guest's run");

    rig.profiles(|it| it.create_profile("Ann"));
    rig.profiles(|it| it.choose_profile(Some("Ann")));
    assert_eq!(rig.saves.session().title, "");
    assert_eq!(crate::support::score(&rig.store, "a"), 1);
}

#[test]
fn a_users_profiles_are_inside_that_users_folder() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder).unwrap();
    let mut saves = Manager::polled(store.for_user("ann").unwrap());
    saves.create_profile("Hard mode").unwrap();
    saves.choose_profile(Some("Hard mode")).unwrap();
    _ = saves.poll();
    saves.save_on_exit(&game(1), LONG).unwrap();
    let files = device::files_under(folder.path());
    let is_inside = |file: &String| file.starts_with("users/ann/profiles/");
    assert!(files.iter().all(is_inside), "{files:?}");
    assert!(files.iter().any(|it| it.ends_with("/Autosave 1.sav")));
}
