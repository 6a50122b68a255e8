//! One game, from no schema through three releases.

use super::Project;

const MAIN: &str = "src/main.rs";
const SCHEMA: &str = "schemas/quest.toml";

/// Saves under its argument if there is one, and else prints every save.
const DAY_ONE: &str = r#"#![deny(warnings)]
use savegame::{SaveGame, Store};

#[derive(Debug, SaveGame)]
struct Game { score: u16, ms: u32, bag: Vec<Kind> }

#[derive(Debug, SaveGame)]
enum Kind { Coin, Token, Gem { carats: u8 } }

fn main() -> savegame::Result<()> {
    let store = Store::open("saves")?;
    if let Some(slot) = std::env::args().nth(1) {
        let bag = vec![Kind::Coin, Kind::Token, Kind::Gem { carats: 2 }];
        return store.save(&slot, &Game { score: 50, ms: 1500, bag }).map(drop);
    }
    for slot in ["0", "1", "2", "3"] {
        println!("{:?}", store.load::<Game>(slot)?.value);
    }
    Ok(())
}
"#;

#[test]
fn a_save_of_each_release_loads_at_the_end() {
    let game = Project::game("quest");
    game.write(MAIN, DAY_ONE);
    game.cargo("run -- 0").exits(0);
    first_release(&game);
    a_move_to_a_type_that_lacks_the_schema_is_asked_about(&game);
    second_release(&game);
    third_release(&game);
    let loaded = game.cargo("run").exits(0).stdout;
    let expected = [(50, 3), (51, 4), (52, 4), (53, 4)].map(|(best, lives)| {
        let rest = "seconds: 1.5, bag: [Coin, Coin, Gem { carats: 2 }]";
        format!("Game {{ best: {best}, lives: {lives}, {rest} }}\n")
    });
    assert_eq!(loaded, expected.concat());
    deleted_samples_are_caught(&game);
    later_edits_are_caught(&game);
}

fn first_release(game: &Project) {
    game.edit(
        MAIN,
        "score: u16,",
        "score: u16, #[save(default = 3)] lives: u8,",
    );
    game.edit(MAIN, "score: 50,", "score: 51, lives: 4,");
    game.savegame("check")
        .exits(2)
        .says("run `cargo savegame init`");
    let invocation = "savegame::schema!(pub mod save = \"schemas/quest.toml\");";
    let attribute = "#[save(schema = save)]";
    game.savegame("init")
        .exits(0)
        .says(invocation)
        .says("src/main.rs:5: #[save(schema = crate::save)] on `Game`");
    game.edit(MAIN, "fn main", &format!("{invocation}\nfn main"));
    for command in ["check", "record", "release"] {
        game.savegame(command)
            .exits(1)
            .says("`Game` is saved without this schema")
            .says(attribute);
    }
    game.edit(MAIN, "struct Game", &format!("{attribute}\nstruct Game"));
    // As an editor on Windows saves it.
    let text = format!("\u{feff}# Ours\n{}", game.read(SCHEMA));
    game.write(SCHEMA, &text.replace('\n', "\r\n"));
    game.savegame("check --release")
        .exits(1)
        .says("version 1 is not sealed");
    let lock = game.read("Cargo.lock");
    game.savegame("release --locked")
        .exits(0)
        .says("sealed version 1");
    assert_eq!(game.read("Cargo.lock"), lock);
    game.cargo("run -- 1").exits(0);
}

fn a_move_to_a_type_that_lacks_the_schema_is_asked_about(game: &Project) {
    let source = game.read(MAIN);
    game.edit(MAIN, "ms: u32, ", "");
    game.edit(MAIN, "ms: 1500, ", "");
    let clock = "#[allow(dead_code)] #[derive(SaveGame)] struct Clock { ms: u32 }";
    game.edit(MAIN, "fn main", &format!("{clock}\nfn main"));
    game.savegame("record")
        .exits(1)
        .says("`Game.ms` is gone, and its data may belong to `Clock`");
    game.write(MAIN, &source);
}

fn second_release(game: &Project) {
    game.edit(MAIN, "score: u16", "best: u32");
    game.edit(MAIN, "score: 51", "best: 52");
    let before = game.files();
    game.savegame("check")
        .exits(1)
        .says("`Game.best` is only in the code");
    game.savegame("record --rename score=best")
        .exits(1)
        .says("`--rename score=best` answers none of these")
        .says("--rename Game.score=best")
        .says("--remove Game.score");
    assert_eq!(game.files(), before);
    // Those builds had the comparison off, and this one must not take them for its own.
    game.cargo("build")
        .exits(101)
        .says("the saved types differ from version 1");
    game.savegame("record --draft --rename Game.score=best")
        .exits(0)
        .says("as a draft");

    game.edit(MAIN, "Coin, Token,", "Coin,");
    game.edit(MAIN, "Kind::Token", "Kind::Coin");
    game.savegame("release --value Kind.Token=Coin")
        .exits(0)
        .says("old saves get \"Coin\"");
    game.cargo("run -- 2").exits(0);
}

fn third_release(game: &Project) {
    game.edit(MAIN, "ms: u32", "seconds: f32");
    game.edit(MAIN, "ms: 1500", "seconds: 1.5");
    game.edit(MAIN, "best: 52", "best: 53");
    game.savegame("release --rename Game.ms=seconds --expr Game.ms")
        .exits(1)
        .says("until this `expr` is written")
        .says("nothing was sealed");
    game.savegame("check")
        .exits(1)
        .says("until this `expr` is written");
    let task = "in the schema, convert `field` of Game.ms from u32 to f32";
    game.cargo("build").exits(101).says(task);
    game.edit(
        SCHEMA,
        &format!("compile_error!(\"{task}\")"),
        "field as f32 / 1000.0",
    );
    game.savegame("release").exits(0).says("sealed version 3");
    game.cargo("run -- 3").exits(0);

    let text = game.read(SCHEMA);
    assert!(text.starts_with("\u{feff}# Ours\r\n"));
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert_eq!(
        (
            text.matches("seal = ").count(),
            text.matches("draft").count()
        ),
        (3, 0)
    );
}

fn deleted_samples_are_caught(game: &Project) {
    let files = game.files();
    for (ending, findings) in [
        (".expected.json", &["lacks expected values of `Game`"][..]),
        (".sav", &["no sample of `Game` at v2", "which is gone"]),
    ] {
        let is_it = |name: &str| name.starts_with("v2-") && name.ends_with(ending);
        let mut all = files.iter();
        let found = all.find(|it| is_it(&it.0.file_name().unwrap().to_string_lossy()));
        let (file, bytes) = found.unwrap();
        std::fs::remove_file(file).unwrap();
        let run = game.savegame("check --release").exits(1);
        findings.iter().fold(run, |run, it| run.says(it));
        std::fs::write(file, bytes).unwrap();
    }
}

fn later_edits_are_caught(game: &Project) {
    let before = game.files();
    game.savegame("check --release")
        .exits(0)
        .says("samples of `Game`");
    assert_eq!(game.files(), before);
    let is_sample =
        |file: &&std::path::PathBuf| file.starts_with(game.0.join("schemas/quest.samples"));
    assert_eq!(
        before.keys().filter(is_sample).count(),
        6,
        "two for each release"
    );
    let build = game.cargo("build").exits(0).stderr;
    assert!(!build.contains("Compiling"), "{build}");
    game.savegame("expand")
        .exits(0)
        .says("pub mod v3 {")
        .says("field as f32 / 1000.0");

    game.edit(SCHEMA, "/ 1000.0", "/ 10_u8.pow(2) as f32");
    game.savegame("check")
        .exits(1)
        .says("`pow` wraps around")
        .says("v1#1.Game: at version 3")
        .says("seconds");
    game.edit(
        SCHEMA,
        "value = \"Coin\"",
        "value = { Gem = { carats = 1 } }",
    );
    game.savegame("check")
        .exits(1)
        .says("version 2 is released")
        .says("quest.toml:");
}
