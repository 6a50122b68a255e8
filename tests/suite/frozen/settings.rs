//! Settings files: the TOML form of each type, an earlier version, and the manager's options.

use super::path;
use super::quest::Prefs;
use savegame::manager::ManagerOptions;
use savegame::settings::Settings;
use savegame::{FromSave, SaveGame};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::Duration;

#[derive(SaveGame, Debug, Default, PartialEq)]
struct Everything {
    numbers: (i8, u64, f32, f64),
    texts: (String, char),
    muted: bool,
    delay: Duration,
    options: Vec<Option<String>>,
    fps_cap: Option<u16>,
    windows: Vec<Window>,
    audio: Audio,
    tips: BTreeSet<u8>,
    keys: BTreeMap<String, char>,
    marks: BTreeMap<[u8; 2], bool>,
    #[save(serde)]
    blob: Vec<u16>,
}

#[derive(SaveGame, Debug, Default, PartialEq)]
struct Audio {
    volume: f32,
}

#[derive(SaveGame, Debug, PartialEq)]
enum Window {
    Full,
    Scaled(u8),
    At(i32, i32),
    Sized { width: u16 },
}

fn defaults() -> Everything {
    Everything {
        fps_cap: Some(60),
        keys: [("jump".into(), ' '), ("run".into(), 'r')].into(),
        ..Everything::default()
    }
}

fn chosen() -> Everything {
    Everything {
        numbers: (-1, u64::MAX, 0.8, f64::INFINITY),
        texts: ("Ann \"門\"\n".into(), 'é'),
        muted: true,
        delay: Duration::from_millis(1500),
        options: vec![None, Some("none".into()), Some("some".into())],
        fps_cap: None,
        windows: vec![
            Window::Full,
            Window::Scaled(2),
            Window::At(-1, 2),
            Window::Sized { width: 800 },
        ],
        audio: Audio { volume: 0.5 },
        tips: [1, 2].into(),
        keys: [("run".into(), 'x'), ("look up".into(), 'u')].into(),
        marks: [([1, 2], true)].into(),
        blob: vec![1, 300],
    }
}

/// Reading writes nothing, so it needs no copy.
fn read<T: FromSave>(name: &str, defaults: T) -> T {
    let settings = Settings::open(path(name), defaults).unwrap();
    assert!(settings.problems().is_empty(), "{:?}", settings.problems());
    settings.value
}

#[test]
fn every_type() {
    assert_eq!(read("settings/types.toml", defaults()), chosen());
}

#[test]
fn every_type_with_the_line_ends_of_windows() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings.toml");
    let text = fs::read_to_string(path("settings/types.toml")).unwrap();
    fs::write(&file, text.replace('\n', "\r\n")).unwrap();
    assert_eq!(Settings::open(file, defaults()).unwrap().value, chosen());
}

#[test]
fn an_earlier_version() {
    assert_eq!(
        read("settings/v1.toml", Prefs::default()),
        Prefs { volume: 0.25 }
    );
}

#[test]
fn the_managers_options() {
    let it = read("settings/manager.toml", ManagerOptions::default());
    let rings = [it.autosave_slots, it.quick_slots, it.checkpoint_slots];
    assert_eq!((it.manual_slots, rings), (20, [21, 22, 23]));
    assert_eq!(
        (it.autosave_interval_seconds, it.autosave_gap_seconds),
        (24, 25)
    );
    assert_eq!((it.queue_length, it.history_length), (26, 27));
    assert_eq!((it.low_storage_mib, it.drop_wait_seconds), (28, 29));
}

/// The file has these variants in the opposite order.
#[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
enum Key {
    Space,
    Tab,
    Enter,
}

#[derive(SaveGame)]
struct Bindings {
    #[save(serde)]
    jump: Key,
}

#[test]
fn a_serde_value_with_its_structure() {
    let defaults = Bindings { jump: Key::Tab };
    assert_eq!(read("settings/serde.toml", defaults).jump, Key::Space);
}
