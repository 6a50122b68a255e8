//! A value that would not load is set aside, and never written over one that does.

use crate::support::*;
use savegame::manager::{Event, Manager, Output, Warning};
use savegame::{ErrorKind, KeptReason, Report, ReportEntry, SaveGame, Store};
use std::time::Duration;

/// [`Game`] in a build that refuses scores from 90 on.
#[derive(SaveGame, Debug)]
#[save(name = "Game", validate = is_in_range)]
struct Strict {
    score: u32,
    bag: Vec<String>,
}

fn is_in_range(game: &StrictSave) -> Result<(), &'static str> {
    (game.score < 90)
        .then_some(())
        .ok_or("the score is too high")
}

fn strict(score: u32) -> Strict {
    let Game { score, bag } = game(score);
    Strict { score, bag }
}

fn refused_slots(report: &Report) -> Vec<&str> {
    let slots = report.entries().iter().map(|entry| match entry {
        ReportEntry::RefusedSave { slot, .. } => slot.as_str(),
        other => panic!("{other}"),
    });
    slots.collect()
}

fn refuse(store: &Store, score: u32) {
    let error = store.save("a", &strict(score)).unwrap_err();
    assert_eq!(
        (error.kind(), error.path()),
        (ErrorKind::Unsavable, Some("Game"))
    );
    assert!(error.to_string().contains("the score is too high"));
}

#[test]
fn the_slot_stays_and_the_newest_state_is_set_aside() {
    let folder = Folder::with_saves(&[1, 2]);
    let (store, before) = (&folder.store, folder.files());
    (90..99).for_each(|score| refuse(store, score));
    for name in ["a.sav", "a.sav.bak"] {
        assert_eq!(folder.read(name), before[name]);
    }
    assert_eq!(kept(store, "a"), [(KeptReason::Refused, Some(98))]);

    let store = folder.launch();
    let loaded = store.load::<Strict>("a").unwrap();
    assert_eq!(
        (loaded.value.score, refused_slots(&loaded.report)),
        (2, vec!["a"])
    );
    store.save("a", &strict(3)).unwrap();
    assert!(store.load::<Strict>("a").unwrap().report.is_clean());
}

#[test]
fn only_a_build_that_loads_it_can_put_it_back() {
    let folder = Folder::with_saves(&[1]);
    let store = &folder.store;
    refuse(store, 90);
    for listed in [
        store.earlier_saves("a"),
        store.earlier_saves_as::<Strict>("a"),
    ] {
        assert_eq!(
            kind(store.put_back(&listed.unwrap()[0])),
            ErrorKind::Invalid
        );
    }
    store
        .put_back(&store.earlier_saves_as::<Game>("a").unwrap()[0])
        .unwrap();
    let loaded = store.load::<Game>("a").unwrap();
    assert_eq!((loaded.value.score, loaded.report.is_clean()), (90, true));
}

#[test]
fn it_outlasts_the_bound_and_a_later_launch_s_refusal() {
    let folder = Folder::with_saves(&[1]);
    for refused in [90, 91] {
        let store = folder.launch();
        score(&store, "a");
        refuse(&store, refused);
    }
    let both = [90, 91].map(|it| (KeptReason::Refused, Some(it)));
    assert_eq!(kept(&folder.store, "a"), both);
    for _ in 0..20 {
        let store = folder.launch();
        (0..3).for_each(|_| store.save("a", &game(5)).unwrap());
    }
    assert!(kept(&folder.store, "a").contains(&both[1]));
}

#[test]
fn it_is_found_where_the_slot_never_had_a_save() {
    let folder = Folder::new();
    refuse(&folder.store, 90);
    let error = folder.launch().load::<Strict>("a").unwrap_err();
    assert_eq!(
        (error.kind(), error.has_earlier_save()),
        (ErrorKind::Missing, true)
    );
    let created = folder.launch().load_or_create("a", || strict(0)).unwrap();
    assert_eq!(refused_slots(&created.report), ["a"]);
}

#[test]
fn the_manager_s_worker_refuses_it_and_continue_names_it() {
    for has_good_save in [true, false] {
        let folder = Folder::new();
        let mut saves = Manager::polled(folder.launch());
        if has_good_save {
            saves.save_on_exit(&strict(1), Duration::MAX).unwrap();
        }
        saves.quick_save(&strict(90)).unwrap();
        let Some(Event::Failed(_, error)) = saves.poll().pop() else {
            panic!("it was saved");
        };
        assert_eq!(error.kind(), ErrorKind::Unsavable);

        let mut saves = Manager::polled(folder.launch());
        saves.continue_game::<Strict>().unwrap();
        let Some(Event::Finished(receipt, output)) = saves.poll().pop() else {
            panic!("it did not continue");
        };
        assert_eq!(matches!(output, Output::Loaded(_)), has_good_save);
        let [Warning::Report(ReportEntry::RefusedSave { slot, .. })] = &receipt.warnings[..] else {
            panic!("{:?}", receipt.warnings);
        };
        assert_eq!(kept(&folder.store, slot), [(KeptReason::Refused, Some(90))]);
    }
}

#[test]
fn a_waiting_save_is_written_if_those_that_took_its_place_are_refused() {
    let folder = Folder::new();
    let mut saves = Manager::polled(folder.launch());
    for score in [1].into_iter().chain(90..99) {
        saves.save("a", &strict(score)).unwrap();
    }
    assert_eq!(kind(saves.flush(Duration::MAX)), ErrorKind::Unsavable);
    let loaded = folder.launch().load::<Strict>("a").unwrap();
    assert_eq!(
        (loaded.value.score, refused_slots(&loaded.report)),
        (1, vec!["a"])
    );
}

#[test]
fn it_is_not_named_once_any_slot_has_passed_it() {
    let folder = Folder::with_saves(&[1]);
    let store = folder.launch();
    score(&store, "a");
    refuse(&store, 90);
    store.save("b", &strict(2)).unwrap();
    assert!(store.load::<Strict>("a").unwrap().report.is_clean());
}
