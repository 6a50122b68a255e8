//! `import-unreal`, on files built here and on real ones where they are at hand.

use crate::support::{Run, run};
use savegame::{FromSave, SaveGame};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::path::Path;

const SUFFIX: &str = "_12_0123456789ABCDEF0123456789ABCDEF";

fn int(value: i32) -> Vec<u8> {
    value.to_le_bytes().into()
}

fn string(text: &str) -> Vec<u8> {
    [&int(text.len() as i32 + 1), text.as_bytes(), &[0]].concat()
}

/// `tag` is what the type adds to the property's tag.
fn property(name: &str, ty: &str, tag: &[u8], value: &[u8]) -> Vec<u8> {
    let size = int(value.len() as i32);
    [&string(name), &string(ty), &size, &int(0), tag, &[0], value].concat()
}

fn structure(name: &str, fields: &[u8]) -> Vec<u8> {
    let tag = [string("Thing"), vec![0; 16]].concat();
    property(
        name,
        "StructProperty",
        &tag,
        &[fields, &string("None")].concat(),
    )
}

fn map(name: &str, key: &str, value: &str, count: i32, entries: &[u8]) -> Vec<u8> {
    let entries = [&int(0), &int(count), entries].concat();
    property(
        name,
        "MapProperty",
        &[string(key), string(value)].concat(),
        &entries,
    )
}

/// A save of Unreal 4.27.2.
fn gvas(properties: &[u8]) -> Vec<u8> {
    let version = [
        &int(2)[..],
        &int(522),
        &[4, 0, 27, 0, 2, 0],
        &int(0),
        &string("UE4"),
    ]
    .concat();
    let class = string("/Script/Coins.CoinSave");
    [
        b"GVAS",
        &version[..],
        &int(3),
        &int(0),
        &class,
        properties,
        &string("None"),
        &int(0),
    ]
    .concat()
}

fn import(file: &[u8], hints: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("u.sav"), file).unwrap();
    run(
        folder.path(),
        &[&["import-unreal", "u.sav"], hints].concat(),
    )
}

fn properties(run: Run) -> Json {
    serde_json::from_str::<Json>(&run.exits(0).stdout).unwrap()["properties"].take()
}

/// The recipe of `docs/unreal.md`.
#[test]
fn the_json_becomes_a_save() {
    #[derive(serde::Deserialize, SaveGame, Default, Debug, PartialEq)]
    #[serde(rename_all = "PascalCase", default, deny_unknown_fields)]
    struct Game {
        best_score: i32,
        coins_by_level: BTreeMap<i32, i32>,
        player: Player,
        unsaved: bool,
    }
    #[derive(serde::Deserialize, SaveGame, Default, Debug, PartialEq)]
    #[serde(rename_all = "PascalCase", default, deny_unknown_fields)]
    struct Player {
        health: f32,
    }
    let health = property(
        &format!("Health{SUFFIX}"),
        "FloatProperty",
        &[],
        &0.1_f32.to_le_bytes(),
    );
    let file = gvas(
        &[
            property("BestScore", "IntProperty", &[], &int(50)),
            map(
                "CoinsByLevel",
                "IntProperty",
                "IntProperty",
                1,
                &[int(2), int(7)].concat(),
            ),
            structure("Player", &health),
        ]
        .concat(),
    );
    let json = properties(import(&file, &[]));
    assert_eq!(json["Player"], json!({"Health": 0.1}));

    let game: Game = serde_json::from_value(json).unwrap();
    let loaded = savegame::from_bytes::<Game>(&savegame::to_bytes(&game).unwrap()).unwrap();
    let expected = Game {
        best_score: 50,
        coins_by_level: [(2, 7)].into(),
        player: Player { health: 0.1 },
        unsaved: false,
    };
    assert_eq!(loaded.value, expected);
}

#[test]
fn a_map_of_structs_takes_hints_by_its_plain_name() {
    let entry = [int(4), int(-2), int(9)].concat();
    let places = map(
        &format!("Places{SUFFIX}"),
        "StructProperty",
        "IntProperty",
        1,
        &entry,
    );
    let ids = map("Ids", "StructProperty", "IntProperty", 1, &[1; 20]);
    let file = gvas(&[&ids[..], &structure("World", &places), &ids].concat());
    let unhinted = import(&file, &[]).exits(2);
    unhinted.says("give --hint World.Places.Key=TYPE;");
    let file = gvas(&structure("World", &places));
    let hinted = import(
        &file,
        &["--hint", "World.Places.Key=IntPoint", "--hint", "Typo=Guid"],
    );
    let hinted = hinted.says("the hint Typo=Guid fits no map");
    assert_eq!(
        properties(hinted),
        json!({"World": {"Places": [[{"x": 4, "y": -2}, 9]]}})
    );

    let guessed = gvas(&map("Ids", "StructProperty", "IntProperty", 1, &[1; 20]));
    import(&guessed, &[])
        .exits(0)
        .says("Ids.Key was read as a Guid");
}

#[test]
fn a_type_that_the_parser_lacks_is_unsupported_and_not_damage() {
    // From Unreal 5.4, a type is a name with the types inside it.
    let mut recent = gvas(&[]);
    recent.truncate(recent.len() - string("None").len() - 4);
    recent.splice(
        4..18,
        [&int(3)[..], &int(522), &int(1012), &[5, 0, 4, 0, 0, 0]].concat(),
    );
    let optional = [
        string("OptionalProperty"),
        int(1),
        string("IntProperty"),
        int(0),
    ]
    .concat();
    recent.extend([&[0][..], &string("Best"), &optional, &int(4), &[0], &int(0)].concat());
    let old = |ty| gvas(&property("Name", ty, &[], &string("Ann")));
    for (file, ty) in [
        (old("Utf8StrProperty"), "Utf8StrProperty"),
        (old("OptionalProperty"), "OptionalProperty"),
        (recent, "OptionalProperty"),
    ] {
        let run = import(&file, &[]).exits(2);
        let run = run.says(&format!("has {ty}, which is unsupported"));
        assert!(!run.stderr.contains("damaged"), "{}", run.stderr);
    }
}

#[test]
fn names_that_differ_only_in_their_suffixes_keep_them() {
    let names = [
        format!("A{SUFFIX}"),
        format!("A{}", SUFFIX.replace("_12", "_13")),
    ];
    let file = gvas(
        &names
            .each_ref()
            .map(|it| property(it, "IntProperty", &[], &int(1)))
            .concat(),
    );
    assert_eq!(
        properties(import(&file, &[])),
        json!({&names[0]: 1, &names[1]: 1})
    );
}

#[test]
fn what_would_crash_the_parser_is_a_plain_error() {
    let text = |value: &[u8]| gvas(&property("Text", "StrProperty", &[], value));
    let sound = text(&string("hi"));
    let opening = property(
        "A",
        "StructProperty",
        &[string("Thing"), vec![0; 16]].concat(),
        &[],
    );
    let nested = |depth| gvas(&[opening.repeat(depth), string("None").repeat(depth)].concat());
    for (file, cause) in [
        ([b"GVAX", &sound[4..]].concat(), "does not start with GVAS"),
        (text(&[&int(-2)[..], &[0, 0xd8, 0, 0]].concat()), "Utf16"),
        (text(&int(i32::MAX)), "damaged"),
        (text(&int(i32::MIN)), "damaged"),
        (nested(100), "nests too deeply"),
        (nested(100_000), "nests too deeply"),
        (sound[..sound.len() - 2].to_vec(), "cut short"),
        (sound[..40].to_vec(), "damaged"),
    ] {
        let run = import(&file, &[]).exits(2).says(cause);
        assert!(run.stderr.starts_with("error: u.sav: "), "{}", run.stderr);
        assert_eq!((run.stderr.lines().count(), &*run.stdout), (1, ""));
    }
}

#[test]
fn real_saves() {
    #[derive(SaveGame)]
    #[save(derive(serde::Deserialize))]
    struct Slot {
        u8_test: u8,
        i8_test: i8,
        ulong_test: u64,
        long_test: i64,
        str_property: String,
        array_of_ints: Vec<i32>,
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/unreal-saves");
    if !folder.is_dir() {
        eprintln!("skipped: the real Unreal saves are not at ../shared/unreal-saves");
        return;
    }
    let import = |file| properties(run(&folder, &["import-unreal", file]));
    let json = import("Slot1.sav");
    assert_eq!(json["struct_property"]["test_field"], 12345);
    let slot = Slot::from_save(serde_json::from_value::<SlotSave>(json).unwrap()).unwrap();
    assert_eq!(
        (slot.u8_test, slot.i8_test, slot.ulong_test, slot.long_test),
        (129, -123, u64::MAX - 1, -i64::MAX)
    );
    assert_eq!(
        (&*slot.str_property, slot.array_of_ints),
        ("Hello world", vec![12; 5])
    );

    for (file, pointer, expected) in [
        ("Options.sav", "/Slider1", json!(0.16610672)),
        (
            "Profile_0.sav",
            "/dbStrings/preferedEngine",
            json!("DieselEngine"),
        ),
        (
            "vector2d.sav",
            "/GameSettings/CameraAngle/y",
            json!(60.42525175213814),
        ),
        (
            "blueprint_names.sav",
            "/BrambleGameSettings/Language",
            json!("en"),
        ),
    ] {
        assert_eq!(import(file).pointer(pointer), Some(&expected), "{file}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn endless_items_that_take_no_bytes_are_a_plain_error() {
    let set = property(
        "Keys",
        "SetProperty",
        &string("StructProperty"),
        &[int(0), int(-1)].concat(),
    );
    let run = import(&gvas(&set), &["--hint", "Keys=KeyHandleMap"]);
    run.exits(2).says("too much memory");
}
