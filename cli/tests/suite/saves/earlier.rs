use super::{Hero, Saves, document};
use crate::support::run;
use std::fs;

#[test]
fn earlier_lists_each_save_and_says_what_was_checked() {
    let saves = Saves::new();
    saves.run("earlier a.sav").exits(0).says("no earlier saves");
    let mut hostile = document();
    hostile.metadata_mut().title = "\x1b[2Jgone".into();
    saves.add("a", &hostile);
    saves.add("a", &document());
    saves.write("a.sav.\u{202e}.damaged", "junk");
    let shown = saves
        .run("earlier a.sav")
        .exits(0)
        .says("2030-03-17T17:46:40Z  1:02:05  v1, +1   not continued  At the gate")
        .says(r"\u{1b}[2Jgone")
        .says("not a save")
        .says("not checked: the game's migrations and `validate` functions, versions")
        .says("`cargo savegame put-back a.sav CODE`");
    assert!(!shown.stdout.contains(['\x1b', '\u{202e}']));

    let json = saves.json("earlier a.sav.bak --json");
    assert_eq!(json["slot"], "a");
    assert_eq!(json["checked"]["versions"], false);
    let statuses = saves
        .earlier("a.sav")
        .into_iter()
        .map(|it| it["status"].clone());
    assert_eq!(
        statuses.collect::<Vec<_>>(),
        ["sound", "sound", "not a save"]
    );
    let limited = saves.earlier("a.sav --max-bytes 2");
    assert_eq!(limited[0]["status"], "over a limit");
}

#[test]
fn a_slot_without_a_file_is_found_under_its_escaped_name() {
    let saves = Saves::new();
    for (slot, file) in [
        ("Sector:01", "Sector%3A01.sav"),
        ("../x", "%2E.%2Fx.sav"),
        ("100%", "100%25.sav"),
        ("", "%.sav"),
        ("b.sav.bak", "b.sav.bak.sav"),
    ] {
        saves.store().save(slot, &Hero { lives: 100 }).unwrap_err();
        let json = saves.json(&format!("earlier {file} --json"));
        assert_eq!(json["slot"], slot);
        assert_eq!(json["current"]["status"], "no file");
        assert_eq!(json["saves"][0]["status"], "refused");
        saves
            .run("list .")
            .exits(0)
            .says(&format!("earlier .{}{file}`", std::path::MAIN_SEPARATOR));
    }
    let json = saves.json("earlier Sector:01.sav --json");
    assert_eq!(json["file"], "Sector%3A01.sav");
    assert_eq!(saves.json("list . --json").as_array().unwrap().len(), 1);
}

#[test]
fn a_path_that_is_no_slot_is_an_error_and_creates_nothing() {
    let saves = Saves::new();
    saves
        .run("earlier b.sav")
        .exits(2)
        .says("`cargo savegame list .`");
    for path in ["a", ".", "..", "/", ".bak", "é.kept"] {
        saves
            .run(&format!("earlier {path}"))
            .exits(2)
            .says("ends in .sav");
    }
    saves
        .run("earlier nowhere/a.sav")
        .exits(2)
        .says("is not a folder");
    assert!(!saves.0.path().join("nowhere").exists());
}

#[cfg(unix)]
#[test]
fn another_file_that_spells_the_same_slot_is_not_taken_for_it() {
    let saves = Saves::new();
    saves.write("x:y.sav.bak", saves.read("a.sav"));
    saves.run("earlier x:y.sav").exits(2).says("a new name");
    fs::rename(
        saves.0.path().join("x:y.sav.bak"),
        saves.0.path().join("x:y.sav"),
    )
    .unwrap();
    saves.write("x%3Ay.sav", saves.read("a.sav"));
    saves.write("x%3Ay.sav.bak", saves.read("a.sav"));
    saves.run("earlier x:y.sav").exits(2).says("a new name");
}

#[test]
fn list_marks_the_slots_with_earlier_saves_and_headers_show_the_playthrough() {
    let saves = Saves::new();
    assert_eq!(saves.json("list . --json")[0]["has_earlier_saves"], false);
    saves.add("a", &document());
    let slot = &saves.json("list . --json")[0];
    assert_eq!(slot["has_earlier_saves"], true);
    assert_eq!(saves.run("list .").says("yes      At the gate").stderr, "");

    let header = saves.store().info("a").unwrap().header.unwrap();
    let playthrough = header.playthrough().to_string();
    assert_eq!(slot["header"]["playthrough"], playthrough);
    saves
        .run("inspect a.sav")
        .says(&format!("playthrough  {playthrough}"));
}

#[test]
fn a_suggested_command_quotes_its_path() {
    let saves = Saves::new();
    for (file, quoted) in [
        ("Slot 1.sav", r#""Slot 1.sav""#),
        ("$a's.sav", r"'$a'\''s.sav'"),
    ] {
        fs::copy(
            saves.0.path().join("a.sav"),
            saves.0.path().join(format!("{file}.bak")),
        )
        .unwrap();
        run(saves.0.path(), &["get", file])
            .exits(2)
            .says(&format!("earlier {quoted}`"));
    }
}
