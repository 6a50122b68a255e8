//! Every message, with its place.

use std::fs;

use insta::assert_snapshot;
use quote::quote;
use savegame_codegen::{schema, schema_code};

use super::{compile, first, then};

const TABLES: &str = r#"[version.struct.Game]
score = "u32"
bag = "Vec<Item>"
names = "Map<String, String>"
levels = "Vec<u8>"
at = "Pos"
slot = "Slot<Item>"
[version.struct.Item]
id = "String"
kind = "Kind"
[version.struct.Pos]
0 = "f32"
1 = "f32"
[version.struct."Slot<Item>"]
content = "Option<Item>"
[version.struct."Slot<u8>"]
content = "Option<u8>"
[version.enum.Kind]
Coin = []
Gem = { carats = "u8" }"#;

/// The messages of schemas that each have one mistake, which must give one message.
fn messages(schemas: impl IntoIterator<Item = String>) -> String {
    let message = |text: String| match compile(&text) {
        Err(error) if error.problems().len() == 1 => error.to_string(),
        other => panic!("{text}\ngave {:?}", other.map(drop)),
    };
    let messages: Vec<_> = schemas.into_iter().map(message).collect();
    messages.join("\n\n")
}

fn of_changes(changes: &[&str]) -> String {
    messages(changes.iter().map(|change| then(&first(TABLES), change)))
}

#[test]
fn files() {
    let second = |lines: &str| format!("{}[[version]]\n{lines}", first(""));
    assert_snapshot!(messages([
        "name = \"game\nversion = []".to_owned(),
        "name = \"game\"".to_owned(),
        "[[version]]\nnumber = 1".to_owned(),
        "name = \"\"\n[[version]]\nnumber = 1".to_owned(),
        "name = 7\n[[version]]\nnumber = 1".to_owned(),
        "name = \"game\"\n[[versions]]\nnumber = 1".to_owned(),
        "name = \"game\"\n[version]\nnumber = 1".to_owned(),
        first("[version.struct.Game]\nscore = \"u8\"\nscore = \"u8\""),
        first("changes = [{ remove = \"Game\" }]"),
        first("draft = true\n[[version]]\nnumber = 2"),
        first("draft = \"yes\""),
        first("draft = true\nseal = \"0123456789abcdef\""),
        first("seal = \"0123\""),
        first("[version.structs.Game]"),
        first("[version.struct]\nscore = \"u8\""),
        second("note = \"Patch\""),
        second("nubmer = 2"),
        second("number = 0"),
        second("number = \"2\""),
        second("number = 1"),
        second("number = 3"),
        second("number\u{a0}= 2"),
        second("note = “Patch”"),
        second("<<<<<<< HEAD\nnumber = 2\n=======\nnumber = 2\n>>>>>>> hotfix"),
    ]));
}

#[test]
fn tables() {
    let tables = [
        "[version.struct.Game]\nscore = 5",
        "[version.enum.Kind]\nchanges = [{ remove = \"Game\" }]",
        "[version.struct.Game]\ndraft = true",
        "[version.struct.Game]\nscore = { default = 5 }",
        "[version.struct.Game]\nscore = { type = \"u8\", defualt = 5 }",
        "[version.struct.Game]\nbest-score = \"u8\"",
        "[version.struct.Game]\nself = \"u8\"",
        "[version.struct.Game]\n\"r#type\" = \"u8\"",
        "[version.struct.Pos]\n0 = \"u8\"\n2 = \"u8\"",
        "[version.struct.Pos]\n0 = \"u8\"\ny = \"u8\"",
        "[version.enum.Kind]\nGem = \"u8\"",
        "[version.enum.Kind]\n2nd = []",
        "[version.struct.Duration]",
        "[version.struct.\"Vec<u8>\"]",
        "[version.struct.prev]",
        "[version.struct.Kind]\n[version.enum.Kind]",
        "[version.struct.\"Id<u64>\"]\n[version.struct.\"Id<usize>\"]",
        "[version.struct.\"Id<Itme>\"]\n[version.struct.Item]",
        "[version.struct.\"Id<u8>\"]\n[version.struct.IdOfU8]",
    ];
    assert_snapshot!(messages(tables.map(first)));
}

#[test]
fn types() {
    let deep = format!("{}u8{}", "(".repeat(33), ",)".repeat(33));
    let types = [
        "Vec<Itme>",
        "string",
        "u23",
        "Monster",
        "Pool<u8>",
        "HashMap<String, u8>",
        "VecDeque<u8>",
        "Vec3",
        "std::time::Duration",
        "Vec",
        "Map<u8>",
        "Packed<bool>",
        "u8<u8>",
        "Slot<Kind>",
        "Slot<Itme>",
        "Vec<u8",
        "[u8]",
        "[u8; N]",
        "&str",
        "u8 u8",
        "",
        "(u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8)",
        &deep,
    ];
    let schema = |ty| first(&format!("{TABLES}\n[version.struct.New]\nx = \"{ty}\""));
    assert_snapshot!(messages(types.map(schema)));
}

#[test]
fn change_keys() {
    assert_snapshot!(of_changes(&[
        r#""rename Game.score""#,
        r#"{ renmae = "Game.score", to = "best" }"#,
        r#"{ to = "best" }"#,
        r#"{ add = "Game.a", remove = "Game.b" }"#,
        r#"{ rename = "Game.score" }"#,
        r#"{ add = "Game.a", type = "u8", default = 1 }"#,
        r#"{ add = "Game.a", type = "u8", value = 1, expr = "1" }"#,
        r#"{ change = "Game.score" }"#,
        r#"{ change = "Item.id", type = "String", map = { a = "b" } }"#,
        r#"{ fixup = "Game" }"#,
        r#"{ fixup = "Game", expr = 1 }"#,
    ]));
}

#[test]
fn targets() {
    assert_snapshot!(of_changes(&[
        r#"{ remove = "Gmae.score" }"#,
        r#"{ remove = "Game.scor" }"#,
        r#"{ remove = "Game.health" }"#,
        r#"{ remove = "Kind.Gme.carats" }"#,
        r#"{ remove = "Slot<Item>.contents" }"#,
        r#"{ remove = "Game.at.0" }"#,
        r#"{ rename = "Game.score", to = "best" }, { remove = "Game.score" }"#,
        r#"{ add = "Monster" }"#,
        r#"{ add = "Game" }"#,
        r#"{ change = "Game", expr = "1" }"#,
        r#"{ change = "Kind.Gem", expr = "1" }"#,
        r#"{ fixup = "Game.score", expr = "()" }"#,
    ]));
}

#[test]
fn fields_and_variants() {
    assert_snapshot!(of_changes(&[
        r#"{ add = "Game.lives", value = 3 }"#,
        r#"{ add = "Game.lives", type = "u8" }"#,
        r#"{ add = "Game.score", type = "u8", value = 3 }"#,
        r#"{ rename = "Game.score", to = "bag" }"#,
        r#"{ rename = "Game.score", to = "Game.best" }"#,
        r#"{ remove = "Game.score", value = 0 }"#,
        r#"{ remove = "Pos.0" }"#,
        r#"{ change = "Game.score", type = "f32" }"#,
        r#"{ change = "Game.levels", type = "Set<u8>" }"#,
        r#"{ add = "Kind.Coin" }"#,
        r#"{ add = "Kind.Key", type = "u8" }"#,
        r#"{ add = "Kind.Key", value = "Coin" }"#,
        r#"{ remove = "Kind.Coin" }"#,
        r#"{ change = "Item.id", map = {} }"#,
        r#"{ change = "Game.bag", map = { a = "b" } }"#,
        r#"{ change = "Game.names", map = { a = "b" } }"#,
        r#"{ change = "Game.levels", map = { 1 = 256 } }"#,
        r#"{ change = "Game.levels", map = { 01 = 2, 1 = 3 } }"#,
    ]));
}

#[test]
fn whole_types() {
    let base = first(TABLES);
    let with_table = |change, table| then(&base, change) + table;
    assert_snapshot!(messages([
        then(&base, r#"{ rename = "Item", to = "Kind" }"#),
        then(&base, r#"{ rename = "Item", to = "String" }"#),
        then(&base, r#"{ rename = "Item", to = "Gear<Item>" }"#),
        then(&base, r#"{ rename = "Slot", to = "Cell<u8>" }"#),
        then(&base, r#"{ remove = "Pos" }"#),
        then(&base, r#"{ remove = "Game", value = 0 }"#),
        with_table("", "[version.struct.Item]"),
        with_table(r#"{ remove = "Shop.gold" }"#, "[version.struct.Shop]"),
        then(
            &base,
            r#"{ remove = "Game.at" }, { add = "Game.to", type = "Pos", value = [0, 0] },
{ remove = "Game.to" }, { remove = "Pos" }"#
        ),
    ]));
}

#[test]
fn values() {
    let values = [
        ("u8", "256"),
        ("u8", "-1"),
        ("i8", "-129"),
        ("u8", "1.5"),
        ("u128", "340282366920938463463374607431768211456"),
        ("f32", "1e39"),
        ("bool", "1"),
        ("char", r#""ab""#),
        ("String", "2020-01-01"),
        ("Duration", "-1"),
        ("Blob", r#""text""#),
        ("Vec<u8>", "1"),
        ("[u8; 2]", "[1]"),
        ("Set<u8>", "[1, 2, 1]"),
        ("Map<u8, u8>", "[[1]]"),
        ("Result<u8, u8>", "1"),
        ("Kind", r#""Cion""#),
        ("Kind", r#""Gem""#),
        ("Kind", "0"),
        ("Kind", "{ Gem = { carat = 1 } }"),
        ("Item", r#"{ id = "a" }"#),
        ("Item", "[]"),
        ("Pos", "[1]"),
    ];
    let add = |(ty, value)| format!(r#"{{ add = "Game.x", type = "{ty}", value = {value} }}"#);
    let schemas = values.map(|value| then(&first(TABLES), &add(value)));
    let endless = first("[version.struct.Loop]\n0 = { type = \"Option<Loop>\", default = 1 }");
    assert_snapshot!(messages(schemas.into_iter().chain([endless])));
}

#[test]
fn exprs() {
    let deep = format!(r#"{{ fixup = "Game", expr = "{}1" }}"#, "-".repeat(400));
    let messages = of_changes(&[
        r#"{ fixup = "Game", expr = "new.score +" }"#,
        r#"{ fixup = "Game", expr = "f(" }"#,
        r#"{ fixup = "Game", expr = " " }"#,
        &deep,
    ]);
    assert_snapshot!(
        messages
            .replace(&"-".repeat(396), "…")
            .replace(&"^".repeat(396), "…")
    );
}

#[test]
fn discards() {
    let discard = |game: &str, changes: &str| {
        let tables = format!(
            "[version.struct.Game]\n{game}\n[version.struct.Item]\nkind = \"Kind\"\n\
             [version.struct.Pet]\n[version.struct.\"Id<u8>\"]\n[version.struct.\"Id<u16>\"]\n\
             [version.enum.Kind]\nCoin = []\nToken = []"
        );
        then(&first(&tables), changes)
    };
    let item = r#"{ remove = "Kind.Token", discard = "Item" }"#;
    assert_snapshot!(messages([
        discard("bag = \"Vec<Item>\"\nhand = \"Item\"", item),
        discard("bag = \"[Item; 4]\"", item),
        discard("bag = \"Vec<(Item, u8)>\"", item),
        discard("bag = \"Vec<Item>\"\nliked = \"Option<Kind>\"", item),
        discard("", item),
        discard("", &item.replace("Item", "Pet")),
        discard("", &item.replace("Item", "Id")),
        discard("", &item.replace("Item", "Itme")),
        discard("", &format!(r#"{item}, {{ remove = "Item" }}"#)),
    ]));
}

#[test]
fn mistakes_come_together_and_do_not_cascade() {
    let tables = TABLES.replace("Vec<Item>", "Vec<Itme>");
    let second = r#"{ rename = "Game.scor", to = "best" },
{ add = "Item.weight", type = "f23", value = 1 },
{ rename = "Pso", to = "Point" },"#;
    let third = r#"{ change = "Game.best", type = "u64" },
{ rename = "Game.bag", to = "items" },
{ remove = "Item.weight" },
{ add = "Point.2", type = "f32", value = 0 },
{ add = "Item.count", type = "u8", value = 300 },"#;
    assert_snapshot!(compile(&then(&then(&first(&tables), second), third)).unwrap_err());
}

#[test]
fn columns_count_characters_whatever_the_line_ends() {
    let text = first("[version.struct.Game]\n\"größe\" = \"Vec<Itme>\"");
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let message = compile(&windows).unwrap_err().to_string();
    assert!(message.starts_with("game.toml:5:16: "), "{message}");
    assert_eq!(message, compile(&text).unwrap_err().to_string());
}

#[test]
fn unreadable_files() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.toml");
    let message = || {
        let message = schema_code(&file).unwrap_err().to_string();
        message.replace(file.to_str().unwrap(), "game.toml")
    };
    let missing = message();
    fs::write(&file, b"\xff\xfen\0a\0").unwrap();
    assert_snapshot!(format!("{missing}\n{}", message()));
}

#[test]
fn invocations() {
    let expanded = [
        quote!("game.toml"),
        quote!(mod save = game),
        quote!(mod save = "game.toml", krate = other),
        quote!(mod save = "game.toml" extra),
        quote!(#[cfg(all())] pub(crate) mod save = "absent.toml", crate = self::renamed,),
    ];
    let expanded = expanded.map(|input| schema::expand(input).to_string());
    // The last constant holds the file's absolute path.
    let portable = expanded.iter().filter_map(|it| it.split("__FILE").next());
    assert_snapshot!(Vec::from_iter(portable).join("\n").trim_end());
}
