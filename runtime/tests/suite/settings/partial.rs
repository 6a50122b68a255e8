//! An `Option` whose default is `None`, and of which a player has typed only some keys.

use super::{File, problems};
use savegame::SaveGame;
use savegame::settings::Settings;

#[derive(SaveGame, Default, Debug, PartialEq)]
#[save(validate = in_order)]
struct Prefs {
    low: u8,
    high: u8,
    window: Option<Size>,
    overlay: Option<Overlay>,
    screen: Option<Screen>,
    screens: Vec<Screen>,
}

fn in_order(prefs: &PrefsSave) -> Result<(), &'static str> {
    (prefs.low <= prefs.high).then_some(()).ok_or("too high")
}

#[derive(SaveGame, Debug, PartialEq)]
struct Size {
    w: u32,
    h: u32,
}

#[derive(SaveGame, Default, Debug, PartialEq)]
struct Screen {
    hertz: u8,
    size: Option<Size>,
}

#[derive(SaveGame, Debug, PartialEq)]
struct Overlay {
    x: u8,
    #[save(default = 7)]
    y: u8,
    font: Font,
}

#[derive(SaveGame, Debug, PartialEq)]
#[save(default = Font { points: 12 })]
struct Font {
    points: u8,
}

fn open(file: &File) -> Settings<Prefs> {
    Settings::open(file.path(), Prefs::default()).unwrap()
}

#[test]
fn the_types_own_defaults_fill_the_other_keys() {
    let settings = open(&File::with("overlay.x = 3"));
    let font = Font { points: 12 };
    assert_eq!(settings.value.overlay, Some(Overlay { x: 3, y: 7, font }));
    assert_eq!(settings.problems(), []);
}

#[test]
fn without_such_defaults_the_text_stays_until_the_player_completes_it() {
    let file =
        File::with("low = 5\nscreen = { hertz = 60, size = { w = 640 } }\n[window]\nw = 800\n");
    let mut settings = open(&file);
    assert_eq!(settings.value.window, None);
    assert!(problems(&settings).contains(&"line 3: window: `h` is missing".to_owned()));
    // This makes the refused `low` valid, so that it has to be overwritten.
    settings.value.high = 9;
    settings.value.screen.as_mut().unwrap().hertz = 144;
    settings.save().unwrap();

    let text = file.text().replace("w = 800", "w = 800\nh = 600");
    file.write(text.replace("w = 640", "w = 640, h = 480"));
    let Prefs { window, screen, .. } = open(&file).value;
    assert_eq!(window, Some(Size { w: 800, h: 600 }));
    let size = Some(Size { w: 640, h: 480 });
    assert_eq!(screen, Some(Screen { hertz: 144, size }));
}

#[test]
fn a_file_is_kept_if_such_text_has_to_go() {
    let text = "screens = [{ hertz = 60, size = { w = 640 } }]\n";
    let file = File::with(text);
    let mut settings = open(&file);
    settings.value.screens.insert(0, Screen::default());
    settings.save().unwrap();
    assert_eq!(open(&file).value, settings.value);
    assert_eq!(file.kept(), [text.as_bytes()]);
}

#[test]
fn the_game_can_set_the_option() {
    let file = File::with("[window]\nw = 800\n");
    let mut settings = open(&file);
    settings.value.window = Some(Size { w: 1, h: 2 });
    settings.save().unwrap();
    assert_eq!(open(&file).value, settings.value);
    assert!(file.kept().is_empty());
}
