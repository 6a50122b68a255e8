//! Two devices, and a client that copies `*.sav` over whatever the other side has.

use super::device::*;
use crate::manager::rig::seconds;
use savegame::manager::Manager;

/// Each set of files that a sync may have copied when it stops.
fn partial_syncs(from: &Device) -> Vec<Vec<String>> {
    let mut sets = vec![Vec::new()];
    for file in from.synced_files() {
        let with_file = |set: &Vec<String>| [&set[..], std::slice::from_ref(&file)].concat();
        sets.extend(sets.iter().map(with_file).collect::<Vec<_>>());
    }
    sets
}

#[test]
fn two_devices_players_stay_apart_wherever_the_sync_stops() {
    let laptop = Device::new();
    laptop.clock.advance(seconds(1));
    laptop.ask(|it| it.create_profile("Bea"));
    laptop.save("Bea", 2);
    for files in partial_syncs(&laptop) {
        let (desk, laptop) = (Device::with(&[("Ann", 1)]), laptop.twin());
        laptop.send(&desk, &files);
        assert_eq!(desk.score("Ann"), 1, "{files:?}");
        laptop.sync(&desk);
        desk.sync(&laptop);
        for device in [desk, laptop] {
            assert_eq!(device.names(), ["Ann", "Bea"], "{files:?}");
            assert_eq!([device.score("Ann"), device.score("Bea")], [1, 2]);
        }
    }
}

#[test]
fn an_index_from_elsewhere_is_told_of_and_brings_its_choice() {
    let desk = Device::with(&[("Ann", 1)]);
    let laptop = Device::new();
    laptop.clock.advance(seconds(1));
    laptop.ask(|it| it.create_profile("Bea"));
    laptop.choose("Bea");
    laptop.sync(&desk);
    let list = desk.recovers(&["Ann", "Bea"], "out of date for [\"Ann\"]");
    assert_eq!(list.last_chosen.as_deref(), Some("Bea"));
}

#[test]
fn profiles_of_one_name_get_the_same_two_names_on_both_devices() {
    let (desk, laptop) = (Device::with(&[("Ann", 1)]), Device::with(&[("Ann", 2)]));
    let desk_before = desk.twin();
    laptop.sync(&desk);
    desk_before.sync(&laptop);
    let (list, warnings) = desk.ask(Manager::list_profiles);
    assert!(warnings.contains("a second profile's name"), "{warnings}");
    let [first, second] = &list.names[..] else {
        panic!("{list:?}");
    };
    assert!(first == "Ann" && second.starts_with("Ann ("), "{list:?}");
    assert_eq!(laptop.names(), list.names);

    let scores = |device: &Device| [device.score(first), device.score(second)];
    let [first_score, second_score] = scores(&desk);
    assert_eq!(first_score + second_score, 3);
    assert_eq!(scores(&laptop), [first_score, second_score]);
    desk.ask(|it| it.delete_profile(first));
    assert_eq!(desk.score(second), second_score);
}

#[test]
fn a_rename_arrives_with_either_file() {
    let desk = Device::with(&[("Ann", 1)]);
    let before = desk.twin();
    desk.ask(|it| it.rename_profile("Ann", "Anna"));
    for file in [INDEX, &desk.card_of(1)] {
        let laptop = before.twin();
        desk.send(&laptop, &[file]);
        assert_eq!(laptop.names(), ["Anna"], "{file}");

        let outdated = desk.twin();
        before.send(&outdated, &[file]);
        assert_eq!(outdated.score("Anna"), 1, "{file}");
    }
}

#[test]
fn a_delete_arrives_but_hides_no_saves() {
    let desk = Device::with(&[("Ann", 1)]);
    desk.ask(|it| it.create_profile("Bea"));
    let before = desk.twin();
    desk.ask(|it| it.delete_profile("Ann"));
    desk.ask(|it| it.delete_profile("Bea"));
    for files in partial_syncs(&desk) {
        let laptop = before.twin();
        desk.send(&laptop, &files);
        assert_eq!(laptop.score("Ann"), 1, "{files:?}");
    }
    let laptop = before.twin();
    desk.sync(&laptop);
    laptop.recovers(&["Ann"], "the deletion of the profile \"Ann\"");

    before.send(&desk, &[INDEX]);
    desk.recovers(&[], "out of date");
}

#[test]
fn a_save_that_arrives_after_its_profile_was_deleted_is_found() {
    let desk = Device::with(&[("Ann", 1)]);
    let laptop = desk.twin();
    desk.ask(|it| it.delete_profile("Ann"));
    desk.ask(|it| it.create_profile("Bea"));
    laptop.send(&desk, &[laptop.card_of(1).replace(".sav", "/a.sav")]);
    desk.recovers(&["Ann", "Bea"], "the deletion of the profile \"Ann\"");
    assert_eq!(desk.score("Ann"), 1);
}

#[test]
fn a_clients_conflicted_copy_is_no_profile() {
    let desk = Device::with(&[("Ann", 1)]);
    let card = desk.card_of(1);
    let copy = card.replace(".sav", " (conflicted copy).sav");
    desk.folder.write(&copy, &desk.folder.read(&card));
    desk.folder.write("profiles/07.sav", b"not a card");
    let (list, warnings) = desk.ask(Manager::list_profiles);
    assert_eq!((list.names, warnings), (vec!["Ann".into()], "".into()));
}
