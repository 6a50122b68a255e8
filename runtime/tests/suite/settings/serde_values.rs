//! Serde fields whose types change between the build that writes the file and the one that reads it.

use super::{File, problems};
use savegame::SaveGame;
use savegame::adapter::Serde;
use savegame::settings::Settings;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(SaveGame)]
struct Bindings<K: Serialize + DeserializeOwned> {
    #[save(serde)]
    jump: K,
    #[save(with = Vec<Serde>)]
    slots: Vec<K>,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(rename = "Key")]
enum FormerKey {
    Enter,
    Space,
    Tab,
}

/// As after an upgrade of the engine.
#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
enum Key {
    Alt,
    Enter,
    Space,
}

fn open<K: Serialize + DeserializeOwned + 'static>(file: &File, jump: K) -> Settings<Bindings<K>> {
    let slots = Vec::new();
    Settings::open(file.path(), Bindings { jump, slots }).unwrap()
}

fn written(jump: FormerKey) -> File {
    let file = File::missing();
    let mut settings = open(&file, jump);
    settings.value.slots = vec![FormerKey::Space, FormerKey::Enter];
    settings.save().unwrap();
    file
}

#[test]
fn variants_go_by_name() {
    let file = written(FormerKey::Space);
    for _ in 0..2 {
        let mut settings = open(&file, Key::Alt);
        assert_eq!(problems(&settings), [""; 0]);
        assert_eq!(settings.value.jump, Key::Space);
        assert_eq!(settings.value.slots, [Key::Space, Key::Enter]);
        settings.save().unwrap();
    }
}

#[test]
fn a_change_to_the_variant_that_has_the_former_bytes_is_saved() {
    let file = written(FormerKey::Space);
    let mut settings = open(&file, Key::Alt);
    settings.value.jump = Key::Enter;
    settings.save().unwrap();
    assert_eq!(open(&file, Key::Alt).value.jump, Key::Enter);
}

#[test]
fn a_variant_that_is_gone_costs_only_its_setting() {
    let settings = open(&written(FormerKey::Tab), Key::Alt);
    assert_eq!(settings.value.jump, Key::Alt);
    assert_eq!(settings.value.slots, [Key::Space, Key::Enter]);
    let [problem] = settings.problems() else {
        panic!("{:?}", problems(&settings));
    };
    assert!(problem.key == "jump" && problem.message.contains("Tab"));
}

#[test]
fn bare_digits_go_by_position_and_get_their_names_at_the_next_save() {
    let file = File::with("jump = '01'\n");
    let mut settings = open(&file, FormerKey::Enter);
    assert_eq!(settings.value.jump, FormerKey::Space);
    settings.save().unwrap();
    assert_eq!(open(&file, Key::Alt).value.jump, Key::Space);
}

#[test]
fn a_structure_that_was_cut_short_is_a_bad_value() {
    let text = written(FormerKey::Space).text();
    let end = text.find("\"\nslots").unwrap();
    let file = File::with([&text[..end - 6], &text[end..]].concat());
    let settings = open(&file, Key::Alt);
    assert_eq!(settings.value.jump, Key::Alt);
    assert_eq!(settings.problems()[0].key, "jump");
}
