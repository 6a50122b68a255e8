//! An index or a card that is lost or does not load, and storage that cannot be written.

use super::device::*;
use crate::manager::rig::{failure, seconds};
use crate::support::flip_last;
use savegame::ErrorKind;
use savegame::manager::Manager;
use savegame::testing::{Fault, Operation};
use std::time::UNIX_EPOCH;

const ALL: [&str; 3] = ["Cy", "Ann", "Bea"];

/// The clock is set back on the way, which must not change the order.
fn family() -> Device {
    let device = Device::with(&[("Cy", 1), ("Ann", 2)]);
    device.clock.set_now(UNIX_EPOCH + seconds(5));
    device.ask(|it| it.create_profile("Bea"));
    device.save("Bea", 3);
    device
}

fn make_unreadable(device: &Device, file: &str) {
    let file = file.to_owned();
    let plan = move |call: &savegame::testing::Call| (call.key == file).then_some(Fault::Io);
    device.faults.inject(plan);
}

#[track_caller]
fn assert_all_play(device: &Device, warning: &str) {
    let (list, warnings) = device.ask(Manager::list_profiles);
    assert_eq!(list.names, ALL);
    assert!(warnings.contains(warning), "{warnings:?}");
    assert_eq!(ALL.map(|name| device.score(name)), [1, 2, 3]);
}

#[test]
fn a_listing_of_sound_files_or_none_neither_warns_nor_writes() {
    for device in [Device::new(), family()] {
        device.faults.take_calls();
        assert_eq!(device.ask(Manager::list_profiles).1, "");
        let calls = device.faults.take_calls();
        assert!(calls.iter().all(|it| it.operation != Operation::Write));
    }
}

#[test]
fn the_cards_outlive_the_index() {
    let device = family();
    device.remove(&[INDEX]);
    let list = device.recovers(&ALL, "is missing");
    assert_eq!(list.last_chosen.as_deref(), Some("Ann"), "from the backup");

    let device = family();
    device.remove(&[INDEX, INDEX_BACKUP]);
    assert_eq!(device.recovers(&ALL, "is missing").last_chosen, None);

    for files in [&[INDEX][..], &[INDEX, INDEX_BACKUP]] {
        let device = family();
        for file in files {
            device.folder.edit(file, flip_last);
        }
        device.recovers(&ALL, "the index of profiles, which does not load");
    }
}

#[test]
fn the_index_outlives_a_card() {
    let device = family();
    let card = device.card_of(2);
    device.folder.edit(&card, flip_last);
    device.recovers(&ALL, "the file of the profile \"Ann\"");
    device.remove(&[&card]);
    device.recovers(&ALL, "the missing file of the profile \"Ann\"");

    device.ask(|it| it.rename_profile("Ann", "Anna"));
    device.folder.edit(&card, flip_last);
    device.recovers(&["Cy", "Anna", "Bea"], "the file of the profile \"Anna\"");
}

#[test]
fn a_file_that_cannot_be_read_or_is_a_later_releases_stays_and_stops_no_one() {
    for is_index in [false, true] {
        let device = family();
        let file = if is_index { INDEX } else { &device.card_of(2) };
        make_unreadable(&device, file);
        assert_all_play(&device, "does not load");

        device.faults.heal();
        let later = device.make_too_new(file);
        assert_all_play(&device, "does not load");
        assert_eq!(device.folder.read(file), later);
    }
}

#[test]
fn a_change_replaces_a_later_releases_file_and_keeps_it() {
    let device = family();
    let later = [INDEX, &device.card_of(2)].map(|file| device.make_too_new(file));
    device.ask(|it| it.delete_profile("Ann"));
    let (list, warnings) = device.ask(Manager::list_profiles);
    assert_eq!(list.names, ["Cy", "Bea"]);
    assert_eq!(warnings, "");
    let files = files_under(device.folder.root());
    for bytes in later {
        assert!(files.iter().any(|it| device.folder.read(it) == bytes));
    }
}

#[test]
fn a_delete_removes_nothing_while_the_index_cannot_be_read() {
    let device = family();
    make_unreadable(&device, INDEX);
    let deleted = device.result(|it| it.delete_profile("Ann"));
    assert_eq!(failure(&deleted), ErrorKind::Io);
    assert_eq!(device.score("Ann"), 2);
}

#[test]
fn a_profile_whose_name_no_file_gives_is_listed_until_the_name_is_back() {
    let device = family();
    make_unreadable(&device, &device.card_of(2));
    device.remove(&[INDEX, INDEX_BACKUP]);
    let (list, warnings) = device.ask(Manager::list_profiles);
    assert!(warnings.contains("the lost name"), "{warnings}");
    assert_eq!(list.names[1..], ["Cy", "Bea"]);
    assert_eq!(device.score(&list.names[0]), 2);

    device.faults.heal();
    let list = device.recovers(&ALL, "out of date");
    assert_eq!(list.last_chosen.as_deref(), Some("Ann"));
}

#[test]
fn read_only_storage_lists_and_plays() {
    let device = family();
    device.remove(&[INDEX]);
    device.faults.inject(|call| {
        matches!(call.operation, Operation::Write | Operation::Delete).then_some(Fault::Io)
    });
    assert_all_play(&device, "an update of the index");
    let created = device.result(|it| it.create_profile("Di"));
    assert_eq!(failure(&created), ErrorKind::Io);
}

#[test]
fn a_folder_that_cannot_be_listed_stops_no_other_profile() {
    let device = family();
    make_unreadable(&device, "profiles/2/");
    assert_all_play(&device, "the folder of profile 2");
}
