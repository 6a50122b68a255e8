//! Files of earlier and later builds.

use super::{File, problems};
use savegame::settings::{ProblemKind, Settings};
use savegame::{ErrorKind, LoadOptions, MigrationContext, SaveGame};
use std::collections::BTreeMap;

savegame::schema!(mod save = "tests/suite/schemas/prefs.toml");

#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(schema = save)]
struct Prefs {
    volume: f32,
    fullscreen: bool,
    hints: bool,
    name: String,
    keys: BTreeMap<String, String>,
}

pub fn rename(name: String, cx: &MigrationContext<'_>) -> savegame::Result<String> {
    match &*name {
        "panic" => panic!("a bug in a step"),
        "lent" => cx.data().cloned(),
        _ => Ok(name),
    }
}

fn defaults() -> Prefs {
    Prefs {
        volume: 0.8,
        fullscreen: false,
        hints: true,
        name: "Player".into(),
        keys: keys(&[("fire", "F"), ("jump", "Space"), ("map", "M")]),
    }
}

fn keys(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs
        .iter()
        .map(|&(act, key)| (act.into(), key.into()))
        .collect()
}

fn open(file: &File) -> Settings<Prefs> {
    Settings::open(file.path(), defaults()).unwrap()
}

pub fn lost(key: &str) -> String {
    format!("{key}: this cannot be worked out from the earlier version's file; set it again")
}

const FIRST: &str = r#"_version = 1
# Quiet, for the baby
volume_percent = 25
windowed = false # on the TV
name = "Ann"
mine = 1

[modem]
baud = 9600

[keys]
jump = "W" # habit
fire = { _removed = true }
"#;

#[test]
fn an_earlier_file_goes_through_the_steps_and_is_kept_at_the_first_save() {
    let file = File::with(FIRST);
    let mut settings = open(&file);
    let expected = Prefs {
        volume: 0.25,
        fullscreen: true,
        hints: false,
        name: "Ann".into(),
        keys: keys(&[("jump", "W"), ("map", "M")]),
    };
    assert_eq!(settings.value, expected);
    assert_eq!(settings.report().entries().len(), 2);
    assert_eq!(file.text(), FIRST);

    settings.save().unwrap();
    let text = file.text();
    for part in [
        "_version = 3\n# Quiet, for the baby\n# volume_percent = 25\n# windowed = false # on the TV\n",
        "\nmine = 1\n",
        "\nvolume = 0.25\n",
        "\n# [modem]\n# baud = 9600\n",
        "\njump = \"W\" # habit\n",
    ] {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
    assert_eq!(file.kept(), [FIRST.as_bytes()]);
    let again = open(&file);
    assert_eq!((&again.value, again.problems().len()), (&expected, 1));
    assert!(again.report().is_clean());
}

#[test]
fn what_an_earlier_file_lacks_or_has_wrong_gets_todays_default() {
    let settings = open(&File::with(
        "_version = 1\nname = 'Ann'\nvolume_percent = 'loud'",
    ));
    let expected = Prefs {
        name: "Ann".into(),
        hints: false,
        ..defaults()
    };
    assert_eq!(settings.value, expected);
    let bad = "line 3: volume_percent: expected a whole number from 0 to 255, not \"loud\"";
    assert_eq!(problems(&settings), [&lost("volume"), bad]);

    let settings = open(&File::with(
        "_version = 1\nvolume_percent = 0\nwindowed = false",
    ));
    let expected = Prefs {
        volume: 0.0,
        fullscreen: true,
        hints: false,
        ..defaults()
    };
    assert_eq!(settings.value, expected);
}

#[test]
fn a_file_without_a_version_is_todays_and_is_noticed() {
    let file = File::with("fullscreen = true");
    let mut settings = open(&file);
    assert_eq!(
        settings.value,
        Prefs {
            fullscreen: true,
            ..defaults()
        }
    );
    assert!(settings.report().is_clean());
    assert_eq!(settings.problems()[0].kind, ProblemKind::NoVersion);
    assert_eq!(settings.problems()[0].hints.len(), 1);
    settings.save().unwrap();
    assert!(open(&file).problems().is_empty());
    assert!(open(&File::with("# nothing yet")).problems().is_empty());
}

#[test]
fn a_later_builds_file_is_read_by_name_and_not_written() {
    let text = "_version = 4\nname = 'Ann'\nhdr = true\n";
    let file = File::with(text);
    let mut settings = open(&file);
    assert_eq!(settings.value.name, "Ann");
    assert_eq!(settings.problems()[0].kind, ProblemKind::TooNew);
    settings.value.volume = 0.1;
    assert_eq!(settings.save().unwrap_err().kind(), ErrorKind::TooNew);
    assert_eq!(file.text(), text);
}

#[test]
fn a_file_that_cannot_migrate_gives_the_defaults_and_is_not_written() {
    for text in [
        "_version = 0\nname = 'Ann'",
        "_version = 'one'\nname = 'Ann'",
        "_version = one\nname = 'Ann'",
        "_version = 2\nname = 'panic'",
        "_version = 2\nname = 'lent'",
    ] {
        let file = File::with(text);
        let mut settings = open(&file);
        assert_eq!(settings.value, defaults());
        assert!(
            settings
                .problems()
                .iter()
                .any(|it| it.kind == ProblemKind::Migration)
        );
        settings.save().unwrap_err();
        assert_eq!(file.text(), text);
    }
}

#[test]
fn steps_get_lent_data() {
    let file = File::with("_version = 2\nname = 'lent'");
    let account = "Ann".to_owned();
    let options = LoadOptions::new().lend(&account);
    Settings::open_with(file.path(), defaults(), &options)
        .unwrap()
        .save()
        .unwrap();
    assert_eq!(open(&file).value.name, "Ann");
}
