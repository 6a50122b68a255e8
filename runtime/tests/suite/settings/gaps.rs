//! Earlier files that lack some of their keys.

use super::versions::lost;
use super::{File, problems};
use savegame::SaveGame;
use savegame::settings::Settings;
use std::collections::BTreeMap;

savegame::schema!(mod save = "tests/suite/schemas/moved.toml");

#[derive(SaveGame, Debug, PartialEq)]
#[save(schema = save)]
struct Moved {
    bindings: BTreeMap<String, u8>,
    size: Option<Size>,
    width: u32,
    hd: bool,
    frame_ms: u32,
    music: u8,
    sound: u8,
    mode: Mode,
}

#[derive(SaveGame, Clone, Copy, Debug, PartialEq)]
struct Size {
    rows: u16,
    width: u16,
}

#[derive(SaveGame, Debug, PartialEq)]
enum Mode {
    Full,
    Window(Size),
}

const SIZE: Size = Size {
    rows: 600,
    width: 800,
};
/// All that the steps compute from.
const INPUTS: &str = "width = 640\nmusic = 9\nsound = 5\n";

fn defaults() -> Moved {
    Moved {
        bindings: [("jump".into(), 1), ("run".into(), 2)].into(),
        size: Some(SIZE),
        width: 1920,
        hd: true,
        frame_ms: 16,
        music: 70,
        sound: 80,
        mode: Mode::Window(SIZE),
    }
}

fn open(text: &str, defaults: Moved) -> Settings<Moved> {
    let file = File::with(format!("_version = 1\n{text}"));
    Settings::open(file.path(), defaults).unwrap()
}

#[test]
fn a_setting_that_depends_on_a_missing_key_gets_its_default_and_a_problem() {
    let settings = open("music = 9\nfps = 50", defaults());
    assert_eq!(
        settings.value,
        Moved {
            frame_ms: 20,
            ..defaults()
        }
    );
    assert_eq!(
        problems(&settings),
        [lost("hd"), format!("line 2: {}", lost("music"))]
    );
}

#[test]
fn a_setting_that_is_only_missing_gets_its_default() {
    let settings = open(INPUTS, defaults());
    let expected = Moved {
        width: 640,
        hd: false,
        music: 5,
        sound: 5,
        ..defaults()
    };
    assert_eq!((&settings.value, settings.problems()), (&expected, &[][..]));
}

#[test]
fn a_partly_typed_option_or_variant_keeps_what_was_typed() {
    let text = format!("{INPUTS}size.width = 100\nmode.Window.height = 50");
    let settings = open(&text, defaults());
    assert_eq!(settings.value.size, Some(Size { width: 200, ..SIZE }));
    assert_eq!(settings.value.mode, Mode::Window(Size { rows: 50, ..SIZE }));
    assert_eq!(settings.problems(), []);

    let settings = open(
        &text,
        Moved {
            size: None,
            ..defaults()
        },
    );
    assert_eq!(settings.value.size, None);
    assert_eq!(problems(&settings), ["line 5: size: `rows` is missing"]);
}

#[test]
fn a_partly_typed_option_that_cannot_be_completed_is_in_the_kept_file() {
    let text = format!("_version = 1\n{INPUTS}size.width = 100");
    let (file, size) = (File::with(&text), None);
    let mut settings = Settings::open(file.path(), Moved { size, ..defaults() }).unwrap();
    settings.save().unwrap();
    assert_eq!(file.kept(), [text.as_bytes()]);
}

#[test]
fn a_removed_entry_stays_out_of_a_renamed_map() {
    let settings = open(
        &format!("{INPUTS}keys.jump = {{ _removed = true }}"),
        defaults(),
    );
    assert_eq!(settings.value.bindings, [("run".into(), 2)].into());
    assert_eq!(settings.problems(), []);
}
