use super::{Game, Saves, document, game};
use crate::support::command;
use savegame::{Document, SaveGame, Section};
use serde_json::json;
use std::collections::BTreeMap;
use std::process::Stdio;

/// Flips a bit in the main section.
fn damaged(saves: &Saves) {
    let start = saves.json("inspect a.sav --json")["checksums"][2]["start"].as_u64();
    let mut file = saves.read("a.sav");
    file[start.unwrap() as usize + 8] ^= 1;
    saves.write("bad.sav", file);
}

#[test]
fn inspect_shows_a_damaged_file_and_its_thumbnail() {
    let saves = Saves::new();
    let sound = saves.run("inspect a.sav").exits(0);
    sound
        .says("At the gate")
        .says("2030-03-17T17:46:40Z")
        .says("1:02:05")
        .says("(opaque)");

    damaged(&saves);
    let run = saves.run("inspect bad.sav --thumbnail t.png").exits(1);
    run.says("At the gate")
        .says("bad: section \"main\" does not match its checksum");
    assert_eq!(saves.read("t.png"), b"a picture");
    let json = saves.json("inspect bad.sav --json");
    let sound: Vec<_> = json["checksums"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["ok"] == true)
        .collect();
    assert_eq!(sound, [true, true, false, true, true]);

    saves.write("cut.sav", &saves.read("a.sav")[..30]);
    saves.run("inspect cut.sav").exits(1);
    saves
        .run("inspect a.sav --thumbnail cut.sav")
        .exits(2)
        .says("cut.sav is a save");
}

#[test]
fn verify_tells_a_finding_from_what_it_could_not_check() {
    let saves = Saves::new();
    damaged(&saves);
    let main = Section::of(&game()).unwrap();
    let misfit = Section::from_parts(
        main.stamp().unwrap().clone(),
        main.shape().unwrap(),
        vec![9],
    );
    let mut document = Document::new();
    document.insert_section("main", misfit);
    saves.write("misfit.sav", document.to_bytes().unwrap());

    assert_eq!(saves.run("verify a.sav").exits(0).stdout, "a.sav: ok\n");
    saves
        .run("verify bad.sav a.sav")
        .exits(1)
        .says("bad.sav: bad: ")
        .says("a.sav: ok");
    saves
        .run("verify misfit.sav")
        .exits(1)
        .says("ends in the middle of a value");
    saves
        .run("verify none.sav a.sav")
        .exits(2)
        .says("a.sav: ok");
    saves
        .run("verify a.sav --max-bytes 5")
        .exits(2)
        .says("raise --max-bytes");
    assert_eq!(
        saves.json("verify a.sav bad.sav --json")[1]["status"],
        "bad"
    );
}

#[test]
fn list_shows_every_slot_with_its_status() {
    let saves = Saves::new();
    saves.add("Sector:01", &document());
    saves
        .run("list .")
        .exits(0)
        .says("Sector:01")
        .says("At the gate");
    saves.write("notes.sav", "these are not a save");
    saves.run("list .").exits(1).says("not a save");
    assert_eq!(
        saves.json("list . --json")[1]["header"]["sections"][1]["version"],
        4
    );
    saves.run("list nowhere").exits(2);
    assert!(!saves.0.path().join("nowhere").exists());
}

#[test]
fn size_sums_a_field_over_its_items() {
    let saves = Saves::new();
    let json = saves.json("size a.sav --json");
    let parts = json["file"]["children"].as_array().unwrap().iter();
    let total: u64 = parts.map(|it| it["bytes"].as_u64().unwrap()).sum();
    assert_eq!(total, saves.read("a.sav").len() as u64);
    let fields = json["sections"][0]["children"].as_array().unwrap();
    let bag = fields.iter().find(|it| it["name"] == "bag").unwrap();
    assert_eq!((&bag["bytes"], &bag["items"]), (&json!(9), &json!(2)));
    assert_eq!(
        bag["children"][1],
        json!({"name": "count", "bytes": 2, "items": null, "children": []})
    );
    saves.run("size a.sav").exits(0).says("─ bag [2]").says("█");
}

#[test]
fn get_prints_bare_values_and_json() {
    let saves = Saves::new();
    for (arguments, expected) in [
        ("bag[0].count", "3\n"),
        ("name", "Zoë\n"),
        ("name --json", "\"Zoë\"\n"),
        ("seed", "18446744073709551615\n"),
        ("bag[1].kind", "{\"Gem\": {\"carats\": 0.1}}\n"),
    ] {
        assert_eq!(
            saves.run(&format!("get a.sav {arguments}")).exits(0).stdout,
            expected
        );
    }
    saves
        .run("get a.sav nmae")
        .exits(2)
        .says("it has `bag`, `name`");
    saves.run("get a.sav . -s mod").exits(2).says("opaque");
    saves
        .run("get a.sav . -s other")
        .exits(2)
        .says("[\"main\", \"mod\"]");
}

#[test]
fn diff_compares_across_versions() {
    #[derive(SaveGame)]
    struct Later {
        bag: Vec<super::Item>,
        lives: u8,
        name: Option<String>,
        scores: BTreeMap<String, i64>,
    }
    let saves = Saves::new();
    saves.add("same", &document());
    assert_eq!(
        saves.run("diff a.sav same.sav").exits(0).stdout,
        "no differences\n"
    );
    assert_eq!(saves.json("diff a.sav same.sav --json"), json!([]));

    let mut later = document();
    let Game { bag, name, .. } = game();
    let scores = [("Al".into(), 1), ("Ann".into(), 10), ("Bo".into(), 5)].into();
    later
        .insert(
            "main",
            &Later {
                bag,
                lives: 3,
                name: Some(name),
                scores,
            },
        )
        .unwrap();
    later.remove("mod");
    later.metadata_mut().title = "Inside".into();
    saves.add("b", &later);
    let expected = r#"header
~ title: "At the gate" -> "Inside"
section main
~ scores["Bo"]: -2 -> 5
+ scores["Al"]: 1
- seed: "18446744073709551615"
+ lives: 3
section mod
- .: {"bytes": "010203"}
"#;
    assert_eq!(saves.run("diff a.sav b.sav").exits(1).stdout, expected);
    let first = json!({"section": "main", "path": "scores[\"Bo\"]", "old": -2, "new": 5});
    assert_eq!(saves.json("diff a.sav b.sav --json -s main")[0], first);
    damaged(&saves);
    saves.run("diff a.sav bad.sav").exits(2);
}

#[test]
fn no_text_of_a_save_is_printed_as_control_codes() {
    #[derive(SaveGame)]
    struct Named {
        text: String,
        keys: BTreeMap<String, u8>,
    }
    // With colour forced on, the stream strips nothing, as on a terminal.
    let text = "\u{1b}]0;x\u{7}\u{9b}2J\r\u{7f}\u{202e}";
    let mut document = Document::new();
    let value = Named {
        text: text.into(),
        keys: [(text.into(), 1)].into(),
    };
    document.insert(text, &value).unwrap();
    document.insert("main", &value).unwrap();
    let metadata = document.metadata_mut();
    (metadata.title, metadata.location, metadata.build) = (text.into(), text.into(), text.into());
    metadata.fields = Some(Section::of(&value).unwrap());
    let saves = Saves::new();
    saves.add(text, &document);
    saves.add("b", &document);
    for arguments in [
        "inspect b.sav",
        "list .",
        "size b.sav",
        "export b.sav",
        "get b.sav text",
        "get b.sav .",
        "get b.sav . -s x",
        "diff a.sav b.sav",
    ] {
        for json in [None, Some("--json")] {
            let mut command = command(saves.0.path());
            command
                .env_remove("NO_COLOR")
                .env("CLICOLOR_FORCE", "1")
                .args(arguments.split(' '))
                .args(json);
            let run = crate::support::Run::of(&mut command);
            let all = (run.stdout + &run.stderr).replace("\u{1b}[", "");
            assert!(all.contains("]0;x"), "{arguments}: {all}");
            assert!(
                !all.contains(['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{7f}', '\u{202e}']),
                "{arguments}: {all:?}"
            );
        }
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_errors() {
    let saves = Saves::new();
    damaged(&saves);
    for (arguments, status) in [(["export", "a.sav"], 0), (["verify", "bad.sav"], 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = command(saves.0.path());
        let run = crate::support::Run::of(command.args(arguments).stdout(Stdio::from(writer)));
        assert_eq!(run.exits(status).stderr, "");
    }
}

#[test]
fn a_file_that_does_not_open_points_to_one_that_does() {
    let saves = Saves::new();
    saves.run("get a").exits(2).says("that slot is a.sav");
    saves.run("get .").exits(2).says(". is a folder");
    saves.add("a", &document());
    let hint = "the slot has an earlier save, which `cargo savegame earlier a.sav` lists";
    assert_eq!(saves.run("verify a.sav").exits(0).stderr, "");
    saves.write("a.sav", "");
    let commands = [
        "get",
        "export",
        "size",
        "inspect",
        "verify",
        "diff a.sav.bak",
    ];
    for _ in ["damaged", "gone"] {
        for command in commands {
            saves.run(&format!("{command} a.sav")).says(hint);
        }
        saves.run("set a.sav name Bo").exits(2).says(hint);
        let _ = std::fs::remove_file(saves.0.path().join("a.sav"));
    }
    let other = saves.run("get a.sav.9.kept").exits(2);
    assert!(!other.stderr.contains("earlier"));
    for save in saves.store().diagnose("a").unwrap() {
        saves.write(&save.key, "");
    }
    assert!(!saves.run("get a.sav").exits(2).stderr.contains("earlier"));
}

#[test]
#[cfg(not(feature = "zstd"))]
fn a_save_that_needs_a_feature_names_the_command_to_install_it() {
    let saves = Saves::new();
    saves.write("z.sav", include_bytes!("../../../../tests/frozen/zstd.sav"));
    let run = saves.run("export z.sav").exits(2);
    run.says("run `cargo install cargo-savegame --features zstd`");
}
