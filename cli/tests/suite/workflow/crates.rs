//! The ways that a game's code is laid out.

use super::{Project, WORKSPACE, package};

const ENGINE: &str = r#"#![deny(warnings)]
sg::schema!(pub mod save = "saves/world.toml", crate = ::sg);
sg::schema!(pub mod prefs = "saves/prefs.toml", crate = ::sg);

pub mod world {
    type Health = u16;

    #[derive(sg::SaveGame)]
    #[save(schema = crate::save, crate = sg)]
    pub struct World { pub hp: Health, pub held: Slot<u8>, #[cfg(feature = "pets")] pub pets: Vec<u8> }

    #[derive(sg::SaveGame)]
    #[save(crate = sg)]
    pub struct Slot<T>(pub Option<T>);
}

macro_rules! prefs {
    ($name:ident) => {
        #[derive(sg::SaveGame)]
        #[save(schema = prefs, crate = sg, in_place)]
        pub struct $name { pub volume: u8 }
    };
}
prefs!(Prefs);

#[cfg(test)]
mod tests {
    #[derive(sg::SaveGame)]
    #[save(schema = crate::save, crate = sg)]
    struct OnlyInTests;

    #[test]
    fn the_games_own() { panic!("{}", size_of_val(&OnlyInTests)) }
}
"#;

const LAUNCHER: &str = r#"#[derive(sg::SaveGame)]
#[save(schema = realm::save, crate = sg)]
struct Session { world: realm::world::World }

fn main() { let _ = sg::from_bytes::<Session>(&[]); }
"#;

#[test]
fn a_library_and_a_binary_in_a_workspace_with_two_schemas() {
    let project = Project::new("realm");
    project.write(
        "Cargo.toml",
        &format!("{WORKSPACE}members = ['realm', 'tool']\nresolver = '3'"),
    );
    project.write(
        "tool/Cargo.toml",
        "[package]\nname = 'tool'\nedition = '2024'",
    );
    project.write(
        "tool/src/lib.rs",
        "compile_error!(\"has nothing to do with saves\");",
    );
    project.write(
        "realm/Cargo.toml",
        &(package("realm", "sg") + "[features]\npets = []"),
    );
    project.write("realm/src/lib.rs", ENGINE);
    project.write("realm/src/main.rs", LAUNCHER);
    project
        .savegame("init -p tool")
        .exits(2)
        .says("no selected package depends on savegame");
    project
        .savegame("init")
        .exits(0)
        .says("3 types under `Session`, `World`")
        .says("`World.pets` is optional");
    let world = "realm/saves/world.toml";
    assert!(project.read(world).starts_with("name = \"realm-world\""));
    assert!(
        project
            .read(world)
            .contains("[version.struct.\"Slot<u8>\"]\n0 = \"Option<u8>\"")
    );
    assert!(!project.read(world).contains("OnlyInTests"));

    project.edit("realm/src/lib.rs", "Health = u16", "Health = u32");
    project
        .savegame("release --manifest-path realm/Cargo.toml --features pets")
        .exits(0)
        .says("{ change = \"World.hp\", type = \"u32\" }")
        .says("prefs.toml: version 1 is up to date")
        .says("of `Prefs`")
        .says("of `Session`");
    assert_eq!(project.read(world).matches("[[version]]").count(), 2);

    project.edit(
        "realm/src/lib.rs",
        "#[save(schema = crate::save, crate = sg)]\n    struct",
        "#[save(crate = sg)] struct",
    );
    let own = project
        .cargo("test -p realm --features pets --lib -- --list")
        .exits(0);
    assert_eq!(
        own.stdout,
        "tests::the_games_own: test\n\n1 test, 0 benchmarks\n"
    );
    assert!(!own.stderr.contains("@savegame"), "{}", own.stderr);

    project.edit(
        "realm/src/lib.rs",
        "pub volume: u8",
        "pub volume: u8, #[cfg(test)] pub spy: u8",
    );
    project
        .savegame("record -p realm -F pets")
        .exits(2)
        .says("`Prefs` is saved differently under `cfg(test)`");
}

#[test]
fn flags_choose_the_binary_and_the_root() {
    let project = Project::game("chosen");
    let types = "#[derive(savegame::SaveGame)] pub struct Game(Bag);
                 #[derive(savegame::SaveGame)] pub struct Bag(u8);
                 #[derive(savegame::SaveGame)] pub struct Replay(u8);
                 fn main() {}";
    project.write("src/bin/play.rs", types);
    project.write("src/bin/editor.rs", "compile_error!(\"unfinished\");");
    project
        .savegame("init --bin play --root Gaem")
        .exits(2)
        .says("`Gaem`");
    project
        .savegame("init --workspace --bin play --root Game")
        .exits(0)
        .says("2 types under `Game`");
    assert!(!project.read("schemas/chosen.toml").contains("Replay"));
}

const DEFAULTS: &str = r#"use savegame::SaveGame;
use std::{collections::*, sync::atomic::*, time::Duration};

#[derive(SaveGame)]
#[save(schema = save)]
pub struct Game {
    #[save(default = (u128::MAX, -1, 0.1, f64::NAN, '"'))] a: (u128, i8, f32, f64, char),
    #[save(default = "tab\there".into())] b: String,
    #[save(default = [Some(None), None, Some(Some("None".into()))])] c: [Option<Option<String>>; 3],
    #[save(default = [("y".into(), 2), ("x".into(), 1)].into())] d: HashMap<String, u8>,
    #[save(default = [(1, Err(()))].into())] e: BTreeMap<u8, Result<u8, ()>>,
    #[save(default = vec![Kind::Coin, Kind::Key(1), Kind::Gem { größe: 2 }])] f: Vec<Kind>,
    #[save(default = Duration::from_millis(1500))] g: Duration,
    #[save(default = NEXT.fetch_add(1, Ordering::Relaxed))] seed: u32,
}

static NEXT: AtomicU32 = AtomicU32::new(0);

#[derive(SaveGame)]
pub enum Kind { Coin, Key(u8), Gem { größe: u8 } }
"#;

#[test]
fn init_records_defaults_before_there_is_a_schema_macro() {
    let project = Project::game("defaults");
    project.write("src/lib.rs", DEFAULTS);
    let run = project
        .savegame("init --draft --name Mine")
        .exits(0)
        .says("savegame::schema!");
    assert!(!run.stdout.contains("#[save("), "{}", run.stdout);
    let text = project.read("schemas/defaults.toml");
    for expected in [
        "name = \"Mine\"",
        "number = 1\ndraft = true\n",
        r#"  "340282366920938463463374607431768211455", -1, 0.1, nan, "\"","#,
        r#"default = "tab\u0009here" }"#,
        r#"default = [{ Some = "None" }, "None", { Some = { Some = "None" } }] }"#,
        r#"default = { "x" = 1, "y" = 2 } }"#,
        "default = [[1, { Err = [] }]] }",
        r#"default = ["Coin", { Key = [1] }, { Gem = { "größe" = 2 } }] }"#,
        "default = 1.5 }",
        "seed = \"u32\"\n",
    ] {
        assert!(text.contains(expected), "{expected} is not in:\n{text}");
    }

    let invocation = "savegame::schema!(pub mod save = \"schemas/defaults.toml\");";
    project.write("src/lib.rs", &format!("{DEFAULTS}{invocation}"));
    project
        .savegame("init")
        .exits(2)
        .says("there is a schema already");
    assert_eq!(project.read("schemas/defaults.toml"), text);

    let hidden = "pub fn f() { #[derive(SaveGame)] #[save(schema = save)] struct Inner; }";
    project.write("src/lib.rs", &format!("{DEFAULTS}{invocation}{hidden}"));
    project
        .savegame("record")
        .exits(2)
        .says("the root `Inner` is out of a test's reach");
}

#[test]
fn a_runtime_of_another_protocol_is_named() {
    let project = Project::new("future");
    let manifest =
        "[package]\nname = 'future'\nedition = '2024'\n[dependencies]\nsavegame.path = 'next'\n";
    project.write("Cargo.toml", &format!("{manifest}{WORKSPACE}"));
    project.write("src/lib.rs", "savegame::schema!();");
    project.write(
        "next/Cargo.toml",
        "package = { name = 'savegame', edition = '2024' }\nlib.proc-macro = true",
    );
    for (protocol, message) in [
        (999, "is too new for cargo-savegame"),
        (0, "is too old for"),
    ] {
        let code = format!(
            "use proc_macro::TokenStream;
             #[proc_macro]
             pub fn schema(input: TokenStream) -> TokenStream {{
                 eprintln!(\"@savegame\\t{protocol}\\tanything\");
                 input
             }}"
        );
        project.write("next/src/lib.rs", &code);
        project.savegame("record").exits(2).says(message);
    }
}

#[test]
fn a_game_without_a_test_harness_is_not_started() {
    let project = Project::game("bare");
    let target = "[[bin]]\nname = 'bare'\nharness = false\n";
    project.write("Cargo.toml", &(project.read("Cargo.toml") + target));
    project.write("src/main.rs", "fn main() {}");
    project
        .savegame("init")
        .exits(2)
        .says("`bare` has `harness = false`");
}

#[test]
fn a_game_whose_cargo_configuration_builds_for_another_system() {
    let project = Project::game("pocket");
    let game = "savegame::schema!(pub mod save = \"schema.toml\");\n\
        #[derive(savegame::SaveGame)] #[save(schema = save)] pub struct Game { pub score: u32 }";
    project.write("src/lib.rs", game);
    let configure = |text| project.write(".cargo/config.toml", text);
    configure("[build]\ntarget = 'wasm32-unknown-unknown'");
    project.savegame("init").exits(0);
    assert!(project.read("schema.toml").contains("score"));
    configure("build.target = ['aarch64-linux-android', 'armv7-linux-androideabi']");
    project.edit("src/lib.rs", "score", "points");
    project.savegame("check").exits(1).says("points");
    project.write("src/lib.rs", "use std::os::android;");
    project
        .savegame("check")
        .exits(2)
        .says("was for this machine");
}
