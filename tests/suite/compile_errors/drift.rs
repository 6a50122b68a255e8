//! Code that differs from the last version of its schema.

use crate::project::Project;
use insta::assert_snapshot;

const SCHEMA: &str = r#"
name = "coins"

[[version]]
number = 1

[version.struct.Game]
bag = "Vec<Item>"
grid = "Grid<u8, 2>"
score = "u32"
spare = "Grid<u8, 2>"

[version.struct."Grid<u8, 2>"]
0 = "[u8; 2]"

[version.struct.Item]
kind = "Kind"

[version.enum.Kind]
Chest = ["Map<String, Option<(u8, Lock)>>"]
Coin = []

[version.struct.Lock]
inside = "Vec<Item>"
pins = "u8"
"#;

const CODE: &str = r#"use savegame::SaveGame;
use std::collections::HashMap;
savegame::schema!(pub mod save = "coins.toml");

#[derive(SaveGame)]
#[save(schema = save)]
pub struct Game { score: u32, bag: Vec<Item>, grid: Grid<u8, 2>, spare: Grid<u8, 2> }
#[derive(SaveGame)]
pub struct Grid<T, const N: usize>([T; N]);
#[derive(SaveGame)]
pub struct Item { kind: Kind }
#[derive(SaveGame)]
pub enum Kind { Coin, Chest(HashMap<String, Option<(u8, Box<Lock>)>>) }
#[derive(SaveGame)]
pub struct Lock { pins: u8, inside: Vec<Item> }
"#;

/// The one error that `cargo check` prints after these edits of the code.
fn error(name: &str, edits: &[(&str, &str)]) -> String {
    let code = edits.iter().fold(CODE.to_owned(), |code, (from, to)| {
        assert!(code.contains(from), "{from}");
        code.replace(from, to)
    });
    let printed = Project::new(name, &code).check_schema(SCHEMA);
    assert!(printed.contains("due to 1 previous error"), "{printed}");
    let lines = printed.lines().take_while(|line| !line.contains("-->"));
    Vec::from_iter(lines.map(str::trim)).join("\n")
}

#[test]
fn equal_code_compiles_in_any_order_and_container() {
    assert_eq!(Project::new("equal", CODE).check_schema(SCHEMA), "");
}

#[test]
fn a_change_at_the_greatest_depth_is_found() {
    assert_snapshot!(error("deep", &[("pins: u8", "pins: u16")]), @r#"
    error[E0080]: evaluation panicked: the saved types differ from version 1 of the schema "coins":
    `Lock.pins` is `u16` in the code and `u8` in the schema
    run `cargo savegame record`, or add a version with these changes to the schema
    "#);
}

#[test]
fn all_differences_come_in_one_error() {
    let edits = [
        ("score: u32", "best_score: u32"),
        ("spare: Grid<u8, 2>", "spare: Grid<u8, 3>"),
        ("Coin,", "Gem { carats: u8 },"),
        (
            "struct Lock { pins: u8, inside: Vec<Item> }",
            "enum Lock { Open }",
        ),
    ];
    assert_snapshot!(error("many", &edits), @r#"
    error[E0080]: evaluation panicked: the saved types differ from version 1 of the schema "coins":
    `Game.best_score` is only in the code
    `Game.spare` is `Grid<u8, 3>` in the code and `Grid<u8, 2>` in the schema
    `Game.score` is only in the schema
    `Kind.Gem` is only in the code
    `Kind.Coin` is only in the schema
    `Lock` is an enum in the code and a struct in the schema
    run `cargo savegame record`, or add a version with these changes to the schema
    "#);
}

#[test]
fn a_long_list_of_differences_is_cut() {
    let fields = "kind: Kind, a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8, j: u8";
    assert!(
        error("long", &[("kind: Kind", fields)])
            .contains("`Item.h` is only in the code\nand 2 more")
    );
}

#[test]
fn a_change_inside_containers_shows_both_types() {
    assert_snapshot!(error("inside", &[("(u8, Box<Lock>)", "([u8; 1], Box<Lock>)")]), @r#"
    error[E0080]: evaluation panicked: the saved types differ from version 1 of the schema "coins":
    `Kind.Chest.0` is `Map<String, Option<([u8; 1], Lock)>>` in the code and `Map<String, Option<(u8, Lock)>>` in the schema
    run `cargo savegame record`, or add a version with these changes to the schema
    "#);
}

#[test]
fn a_second_type_under_one_name_is_found() {
    let twin = "inside: Vec<other::Item> }\nmod other { #[derive(savegame::SaveGame)] pub struct Item { id: u8 } }";
    assert_snapshot!(error("twins", &[("inside: Vec<Item> }", twin)]), @r#"
    error[E0080]: evaluation panicked: the saved types differ from version 1 of the schema "coins":
    `Item.id` is only in the code
    `Item.kind` is only in the schema
    `twins::Item` and `twins::other::Item` are both saved as `Item`: if they differ, give one `#[save(name = "..")]`
    run `cargo savegame record`, or add a version with these changes to the schema
    "#);
}

#[test]
fn a_root_that_the_schema_lacks_is_found() {
    assert_snapshot!(error("root", &[("struct Game", "struct World")]), @r#"
    error[E0080]: evaluation panicked: the saved types differ from version 1 of the schema "coins":
    `World` is only in the code
    run `cargo savegame record`, or add a version with these changes to the schema
    "#);
}

#[test]
fn a_mistake_in_a_derive_is_not_also_a_difference() {
    let error = error("mistake", &[("pins: u8", "#[save(skp)] pins: u8")]);
    assert_eq!(
        error,
        "error: unknown attribute `skp`; did you mean `skip`?"
    );
}

#[test]
fn a_build_may_lack_only_what_the_schema_lets_it() {
    let schema = format!("optional = ['Kind.Coin', 'Game.score']\n{SCHEMA}");
    let code = CODE.replace("Coin, ", "").replace("score: u32, ", "");
    let printed = Project::new("optional", &code.replace("pins: u8, ", "")).check_schema(&schema);
    let lines = printed.lines().map(str::trim);
    let differences = Vec::from_iter(lines.filter(|it| it.starts_with('`')));
    // `Game.score` has no default.
    let expected = ["`Game.score`", "`Lock.pins`"].map(|it| format!("{it} is only in the schema"));
    assert_eq!(differences, expected, "{printed}");
}
