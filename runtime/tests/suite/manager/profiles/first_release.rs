//! Profiles that the first release made or changed. It knows the index and the folders, but no cards.

use super::device::*;
use crate::support::{flip_last, game};
use savegame::manager::Manager;
use savegame::{Document, Header, Replace, SaveGame, Store};

#[derive(SaveGame, Default)]
struct ProfileIndex {
    profiles: Vec<ProfileEntry>,
    last_chosen: Option<u64>,
    last_number: u64,
}

#[derive(SaveGame)]
struct ProfileEntry {
    number: u64,
    name: String,
}

impl Device {
    fn old_store(&self, folder: &str) -> Store {
        Store::open(self.folder.path(folder)).unwrap()
    }

    /// Changes the index as the first release does.
    fn edit_index(&self, edit: impl FnOnce(&mut ProfileIndex)) {
        let store = self.old_store("profiles");
        let loaded = store.load::<ProfileIndex>("index").ok();
        let seen = loaded.as_ref().and_then(|it| it.header()).map(Header::id);
        let mut index = loaded.map(|it| it.value).unwrap_or_default();
        edit(&mut index);
        let replace = seen.map_or(Replace::Nothing, Replace::Only);
        let document = Document::of(&index).unwrap();
        store.write("index", &document, replace).unwrap();
    }

    /// Creates and chooses a profile as the first release does. Its score is its number.
    fn add_old(&self, number: u32, name: &str) {
        let store = self.old_store(&format!("profiles/{number}"));
        store.save("a", &game(number)).unwrap();
        let (number, name) = (number.into(), name.to_owned());
        self.edit_index(|it| {
            it.profiles.push(ProfileEntry { number, name });
            it.last_number = number;
        });
        self.edit_index(|it| it.last_chosen = Some(number));
    }
}

fn old_device() -> Device {
    let device = Device::new();
    device.add_old(1, "Bea");
    device.add_old(20, "Ann");
    device
}

#[test]
fn its_profiles_get_cards_without_a_word_and_keep_their_files() {
    let device = old_device();
    let index = device.folder.read(INDEX);
    let (list, warnings) = device.ask(Manager::list_profiles);
    assert_eq!(
        (list.last_chosen, warnings),
        (Some("Ann".into()), "".into())
    );
    assert_eq!(device.folder.read(INDEX), index);

    device.remove(&[INDEX, INDEX_BACKUP]);
    device.recovers(&["Bea", "Ann"], "is missing");
    assert_eq!([device.score("Bea"), device.score("Ann")], [1, 20]);
}

#[test]
fn the_backup_names_them_once_the_index_is_lost_damaged_or_replaced() {
    let device = old_device();
    device.remove(&[INDEX, "profiles/1/a.sav"]);
    device.recovers(&["Bea", "Ann"], "is missing");

    let device = old_device();
    device.folder.edit(INDEX, flip_last);
    device.recovers(&["Bea", "Ann"], "does not load");

    let device = old_device();
    Device::with(&[("Cy", 3)]).sync(&device);
    device.recovers(&["Bea", "Ann", "Cy"], "out of date");
    assert_eq!(device.score("Ann"), 20);
}

#[test]
fn their_folders_are_found_with_no_index_at_all() {
    let device = old_device();
    device.remove(&[INDEX, INDEX_BACKUP]);
    for _ in 0..2 {
        let (list, warnings) = device.ask(Manager::list_profiles);
        assert_eq!(list.names, ["Profile 1", "Profile 20"]);
        assert!(warnings.contains("rename it"), "{warnings}");
    }
    device.ask(|it| it.rename_profile("Profile 20", "Ann"));
    device.ask(|it| it.delete_profile("Profile 1"));
    assert_eq!(device.ask(Manager::list_profiles).1, "");
    assert_eq!(device.score("Ann"), 20);
}

#[test]
fn a_number_that_two_devices_gave_out_is_told_of() {
    let (desk, laptop) = (old_device(), Device::new());
    laptop.add_old(1, "Cy");
    laptop.add_old(20, "Ann");
    laptop.names();
    laptop.sync(&desk);
    desk.recovers(&["Cy", "Ann"], "may hold saves of both");
}

#[test]
fn it_sees_new_profiles_and_its_changes_to_them_hold() {
    let device = Device::with(&[("Ann", 7), ("Bea", 8)]);
    let bea = device.card_of(8);
    device.edit_index(|index| {
        index.profiles[0].name = "Anna".into();
        let number = index.profiles.remove(1).number;
        assert_eq!(bea, format!("profiles/{number}.sav"));
        device.remove(&[&format!("profiles/{number}/a.sav")]);
    });
    device.add_old(1, "Cy");
    let (list, warnings) = device.ask(Manager::list_profiles);
    assert_eq!(list.names, ["Anna", "Cy"]);
    assert_eq!(warnings, "");

    device.remove(&[INDEX, INDEX_BACKUP]);
    device.recovers(&["Anna", "Cy"], "is missing");
    assert_eq!([device.score("Anna"), device.score("Cy")], [7, 1]);
}

#[test]
fn the_search_for_folders_ends_whatever_the_index_claims() {
    let device = old_device();
    device.edit_index(|it| it.last_number = u64::MAX);
    assert_eq!(device.names(), ["Bea", "Ann"]);
}
