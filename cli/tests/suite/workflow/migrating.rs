//! `migrate` and `diff --migrate`, on a world beside a plain section.

use super::{Project, WORKSPACE, package};

const GAME: &str = r#"
use savegame::world::{Actor, Contributor, World};
use savegame::{Document, Replace, SaveGame, Store};
savegame::schema!(pub mod save = "schemas/sky.toml");

#[derive(SaveGame)] #[save(schema = save)] struct Hero { score: u32 }
#[derive(SaveGame)] #[save(schema = save)] struct Orc { hp: u8 }
#[derive(SaveGame)] #[save(schema = save)] struct Weather { rain: u8, wind: u8 }

fn main() -> savegame::Result<()> {
    let (mut world, mut orcs) = (World::new(), vec![Actor::placed("guard", Orc { hp: 9 })]);
    world.class(|orcs: &mut Vec<Actor<Orc>>| orcs)?;
    world.contribute(Contributor::new("sky", |_| Ok(Weather { rain: 1, wind: 2 }), |_, _| ()), &mut orcs)?;
    world.enter("cave", &mut orcs)?;
    let mut document = Document::new();
    document.insert("hero", &Hero { score: 50 })?;
    world.capture(&mut orcs, &mut document)?;
    Store::open(".")?.write("old", &document, Replace::Anything).map(drop)
}
"#;

const FIRST: &str = r#"name = "sky"
[[version]]
number = 1
struct.Hero = { score = "u32" }
struct.Orc = { hp = "u8" }
struct.Weather = { rain = "u8", wind = "u8" }
"#;

const SECOND: &str = r#"[[version]]
number = 2
changes = [
  { rename = "Hero.score", to = "best" },
  { rename = "Orc.hp", to = "health" },
  { rename = "Orc", to = "Troll" },
  { move = "Weather.wind", to = "Hero.wind" },
]
"#;

#[test]
fn a_diff_across_a_release_shows_progress_and_no_renames() {
    let game = Project::new("migrating");
    let manifest =
        package("migrating", "savegame").replace("false }", "false, features = ['world'] }");
    game.write("Cargo.toml", &(manifest + WORKSPACE));
    game.write("src/main.rs", GAME);
    game.write("schemas/sky.toml", FIRST);
    game.cargo("run").exits(0);

    let later = (GAME
        .replace("Orc", "Troll")
        .replace("hp", "health")
        .replace("\"old\"", "\"new\""))
    .replace("score: u32", "best: u32, wind: u8")
    .replace("score: 50", "best: 60, wind: 2")
    .replace("rain: u8, wind: u8", "rain: u8")
    .replace("rain: 1, wind: 2", "rain: 1");
    game.write("src/main.rs", &later);
    game.write("schemas/sky.toml", &[FIRST, SECOND].concat());
    game.cargo("run").exits(0);
    game.savegame("diff old.sav new.sav")
        .exits(1)
        .says("- score");

    let before = game.files();
    let diff = game
        .savegame("diff old.sav new.sav --migrate")
        .exits(1)
        .stdout;
    assert!(
        diff.starts_with("section hero\n~ best: 50 -> 60\n"),
        "{diff}"
    );
    assert!(
        !diff.contains("section world/actors") && !diff.contains("wind"),
        "{diff}"
    );
    assert_eq!(game.files(), before);

    game.savegame("migrate old.sav")
        .exits(0)
        .says("version 2")
        .says("old.sav.edit-1.kept");
    assert_eq!(
        game.files()[&game.0.join("old.sav.edit-1.kept")],
        before[&game.0.join("old.sav")]
    );
    assert_eq!(game.savegame("diff old.sav new.sav").exits(1).stdout, diff);
    game.savegame("migrate old.sav").exits(0).says("already");

    game.write("src/main.rs", GAME);
    game.write("schemas/sky.toml", FIRST);
    game.savegame("migrate new.sav").exits(2).says("version 2");
}
