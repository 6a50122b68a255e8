//! Writing, and what it leaves alone.

use super::*;
use savegame::{ErrorKind, Store};

const WRITTEN: &str = r#"_version = 1
fps_cap = 60
max_zoom = 4
min_zoom = 1
name = "Player"
window = { Sized = { height = 600, width = 800 } }

[audio]
muted = false
volume = 0.8

[keys]
Fire = "F"
Jump = "Space"
"#;

const TYPED: &str = r#"# My settings
_version = 1
Name = 'Ann'   # me
fps_cap = "fast"
max_zoom = 0x08
min_zoom = 1
from_a_mod = [1, 2]

[keys] # bindings
jump = "W" # like the old game
Fire = "F"
Fly = "?"

[window.Sized]
# ultrawide
width = 3440
height = 1440

[audio]
volume = 1
muted = false

[unknown]
x = 1
# the end
"#;

#[test]
fn a_new_file_lists_every_setting_and_makes_its_folder() {
    let file = File::missing();
    let path = file.folder.path().join("studio/game/settings.toml");
    Settings::open(&path, defaults()).unwrap().save().unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), WRITTEN);
}

#[test]
fn a_save_changes_only_the_values_that_the_game_changed() {
    for style in [
        |it: &str| it.to_owned(),
        |it: &str| format!("\u{feff}{it}").replace('\n', "\r\n"),
    ] {
        let file = File::with(style(TYPED));
        let mut settings = file.open();
        settings.save().unwrap();
        assert_eq!(file.text(), style(TYPED));

        settings.value.name = "Bea".into();
        settings.value.keys.insert(Act::Jump, "Up".into());
        settings.value.window = Window::Sized {
            width: 1920,
            height: 1440,
        };
        settings.save().unwrap();
        let expected = TYPED.replace("'Ann'", "\"Bea\"").replace("\"W\"", "\"Up\"");
        assert_eq!(file.text(), style(&expected.replace("3440", "1920")));
        assert_eq!(file.open().value, settings.value);
    }
}

#[test]
fn comments_outlive_the_values_they_were_on() {
    let file = File::with(TYPED);
    let mut settings = file.open();
    settings.value.window = Window::FullScreen;
    settings.value.keys.remove(&Act::Jump);
    settings.value.fps_cap = None;
    settings.save().unwrap();
    let text = file.text();
    for line in [
        "\nwindow = \"FullScreen\"\n",
        "\nfps_cap = \"none\"\n",
        "\njump = { _removed = true } # like the old game\n",
        "\n# the end\n# ultrawide\n",
    ] {
        assert!(text.contains(line), "{line:?} is not in:\n{text}");
    }
    assert_eq!(file.open().value, settings.value);
}

#[test]
fn edits_made_while_the_game_runs_stay() {
    let file = File::with(WRITTEN);
    let mut settings = file.open();
    file.write(
        WRITTEN
            .replace("0.8", "0.1 # shh")
            .replace("\"Player\"", "\"Ann\""),
    );
    for name in ["Bea", "Cy"] {
        settings.value.name = name.into();
        settings.save().unwrap();
        assert_eq!(
            file.text(),
            WRITTEN.replace("0.8", "0.1 # shh").replace("Player", name)
        );
    }
    fs::remove_file(file.path()).unwrap();
    settings.save().unwrap();
    assert_eq!(file.open().value, settings.value);
}

#[test]
fn a_refused_value_does_not_come_back_through_another_setting() {
    let file = File::with("min_zoom = 6");
    let mut settings = file.open();
    settings.value.max_zoom = 9;
    settings.save().unwrap();
    assert_eq!(file.open().value, but(|it| it.max_zoom = 9));
}

#[test]
fn a_file_that_does_not_parse_is_never_overwritten() {
    let broken: [&[u8]; 4] = [b"name = Bob", b"[audio", b"\xff\xfe\x00", b"name = '\xeb'"];
    for bytes in broken {
        for breaks_later in [false, true] {
            let file = File::with(if breaks_later { b"" } else { bytes });
            let mut settings = file.open();
            file.write(bytes);
            settings.value.max_zoom = 7;
            assert_eq!(settings.save().unwrap_err().kind(), ErrorKind::Damaged);
            assert_eq!(fs::read(file.path()).unwrap(), bytes);

            settings.replace_file().unwrap();
            assert_eq!(file.kept(), [bytes]);
            assert_eq!(file.open().value, but(|it| it.max_zoom = 7));
        }
    }
}

#[test]
fn a_value_that_would_not_load_is_not_saved() {
    let file = File::with(WRITTEN);
    let mut settings = file.open();
    settings.value.audio.volume = 2.0;
    assert_eq!(settings.save().unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(file.text(), WRITTEN);
    settings.reset().unwrap();
    assert_eq!(settings.value, defaults());
}

#[test]
fn deleting_every_save_leaves_the_settings() {
    let file = File::with(TYPED);
    let store = Store::open(&file.folder).unwrap();
    store.save("settings", &1_u8).unwrap();
    assert_eq!(crate::support::slots(&store), ["settings"]);
    store.delete("settings").unwrap();
    assert_eq!(file.text(), TYPED);
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked() {
    let (real, link) = (File::with(WRITTEN), File::missing());
    std::os::unix::fs::symlink(real.path(), link.path()).unwrap();
    let mut settings = link.open();
    settings.value.max_zoom = 7;
    settings.save().unwrap();
    assert_eq!(real.open().value.max_zoom, 7);
    assert_eq!(fs::read_dir(&real.folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_a_problem_and_stays() {
    let (real, link) = (File::missing(), File::missing());
    std::os::unix::fs::symlink(real.path(), link.path()).unwrap();
    let mut settings = link.open();
    assert!(problems(&settings)[0].contains("delete the link"));
    for result in [settings.save(), settings.replace_file()] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Io);
    }
    assert!(link.path().is_symlink());
}

#[test]
fn an_edit_between_the_read_and_the_write_is_merged() {
    let file = File::missing();
    let mut settings = file.open();
    settings.save().unwrap();
    settings.value.max_zoom = 7;
    let lock = file.folder.path().join(".savegame.lock");
    let edit = || file.write(WRITTEN.replace("Player", "Ann"));
    crate::processes::waits_for(&lock, || settings.save().unwrap(), edit);
    let saved = file.open().value;
    assert_eq!((saved.max_zoom, &*saved.name), (7, "Ann"));
}

#[test]
fn settings_and_saves_are_written_to_one_folder_at_once() {
    let file = File::missing();
    let (store, mut settings) = (Store::open(&file.folder).unwrap(), file.open());
    std::thread::scope(|scope| {
        scope.spawn(|| (0..100_u8).for_each(|it| store.save("a", &it).unwrap()));
        for round in 0..100 {
            settings.value.name = format!("Player {round}");
            settings.save().unwrap();
        }
    });
}

/// No edit of a file makes a panic, and whatever then saves reads back the same.
#[test]
fn any_one_character_edit_loads_and_saves_soundly() {
    let file = File::missing();
    let mut saved = 0;
    for (at, _) in TYPED.char_indices() {
        let edit = ["", "\n", "\"", "[", "é", "=", ".", "#"][at % 8];
        let text = [&TYPED[..at], edit, &TYPED[at + 1..]].concat();
        file.write(&text);
        let mut settings = file.open();
        settings.value.keys = [(Act::Crouch, "C".into())].into();
        (settings.value.window, settings.value.audio.muted) = (Window::FullScreen, true);
        match settings.save() {
            Ok(()) => {
                assert_eq!(file.open().value, settings.value, "{text}");
                saved += 1;
            }
            Err(error) => {
                assert_ne!(error.kind(), ErrorKind::Unsavable, "{text}");
                assert_eq!(file.text(), text);
            }
        }
    }
    assert!(saved > 50, "{saved}");
}
