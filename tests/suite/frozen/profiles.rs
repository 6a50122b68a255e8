//! Profiles with random numbers and cards, as a sync client delivers them: without backups.
//!
//! "Gone" was deleted. The rename of "An" to "Ann" reached the index and not the card.

use super::{Score, copy_of};
use savegame::Store;
use savegame::manager::{Event, Manager, Output, Receipt, Ticket};
use std::fs;
use std::path::Path;

fn ask(
    saves: &mut Manager,
    request: impl FnOnce(&mut Manager) -> savegame::Result<Ticket>,
) -> (Receipt, Output) {
    request(saves).unwrap();
    match saves.poll().pop() {
        Some(Event::Finished(receipt, output)) => (receipt, output),
        other => panic!("{other:?}"),
    }
}

/// Expects these profiles with these points, and gives the last choice and the count of warnings.
#[track_caller]
fn open(folder: &Path, expected: [(&str, u32); 2]) -> (Option<String>, usize) {
    let mut saves = Manager::polled(Store::open(folder).unwrap());
    let (receipt, Output::Profiles(list)) = ask(&mut saves, Manager::list_profiles) else {
        panic!("that is not a list of profiles");
    };
    assert_eq!(list.names, expected.map(|it| it.0));
    for (name, points) in expected {
        ask(&mut saves, |it| it.choose_profile(Some(name)));
        let (_, Output::Loaded(save)) = ask(&mut saves, Manager::continue_game::<Score>) else {
            panic!("that is not a load");
        };
        assert_eq!(saves.build::<Score>(&save).unwrap(), Score { points });
    }
    (list.last_chosen, receipt.warnings.len())
}

#[test]
fn an_index_overrules_the_cards_that_it_follows() {
    let folder = copy_of("profiles");
    let found = open(folder.path(), [("Zoë: 一", 40), ("Ann", 41)]);
    assert_eq!(found, (Some("Ann".into()), 0));
}

#[test]
fn the_cards_alone_list_the_profiles() {
    let folder = copy_of("profiles");
    fs::remove_file(folder.path().join("profiles/index.sav")).unwrap();
    let found = open(folder.path(), [("Zoë: 一", 40), ("An", 41)]);
    assert_eq!(found, (None, 1));
}
