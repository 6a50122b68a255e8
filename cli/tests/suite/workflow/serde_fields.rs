//! Changes inside serde fields, which only the command line can see.

use super::{Project, branches::copy};
use savegame::{Document, Limits, Section};
use std::fs;

const MAIN: &str = "src/main.rs";
const SCHEMA: &str = "schemas/heroes.toml";

/// Saves if it has an argument, and else prints the save.
const GAME: &str = r#"
use savegame::{SaveGame, adapter::Serde};
use serde::{Deserialize, Serialize};

savegame::schema!(pub mod save = "schemas/heroes.toml");

#[derive(SaveGame)]
#[save(schema = save)]
struct Game { best: Stats, #[save(with = Vec<Serde>)] party: Vec<Hero> }

#[derive(Serialize, Deserialize)]
enum Hero { Ghost, Alive(Stats) }

#[derive(SaveGame, Serialize, Deserialize)]
struct Stats { hp: u32, gold: u32 }

fn main() -> savegame::Result<()> {
    if std::env::args().len() > 1 {
        let stats = || Stats { hp: 10, gold: 999 };
        let game = Game { best: stats(), party: vec![Hero::Alive(stats())] };
        return Ok(std::fs::write("a.sav", savegame::to_bytes(&game)?).unwrap());
    }
    let game = savegame::from_bytes::<Game>(&std::fs::read("a.sav").unwrap())?.value;
    if let [Hero::Alive(stats)] = &game.party[..] {
        println!("hp {} gold {}", stats.hp, stats.gold);
    }
    Ok(())
}
"#;

const FIRST_VERSION: &str = r#"name = "heroes"

[[version]]
number = 1

[version.struct.Game]
best = "Stats"
party = "Vec<Blob>"

[version.struct.Stats]
gold = "u32"
hp = "u32"
"#;

/// Leaves the save as the first release would have written it.
fn strip_descriptions(game: &Project) {
    let path = game.0.join("a.sav");
    let mut document = Document::from_bytes(&fs::read(&path).unwrap())
        .unwrap()
        .value;
    let old = document.section(Document::MAIN).unwrap();
    let payload = old.payload(&Limits::default()).unwrap().into_owned();
    let new = Section::from_parts(old.stamp().unwrap().clone(), old.shape().unwrap(), payload);
    document.insert_section(Document::MAIN, new);
    fs::write(path, document.to_bytes().unwrap()).unwrap();
}

fn with_serde(name: &str) -> Project {
    let game = Project::game(name);
    let dependencies = "features = ['json'] }\nserde = { version = '1', features = ['derive'] }";
    game.edit("Cargo.toml", "default-features = false }", dependencies);
    game
}

/// A game with a save, as the first release left it.
fn adopted(name: &str) -> Project {
    let game = with_serde(name);
    game.write(MAIN, GAME);
    game.write(SCHEMA, FIRST_VERSION);
    game.cargo("run -- save").exits(0);
    game.savegame("get a.sav party[0].hp").exits(0).says("10");
    strip_descriptions(&game);
    game
}

#[test]
fn a_blob_without_names_takes_those_of_the_first_recorded_version_on_its_way() {
    let game = adopted("heroes_by_position");
    let step = r#"[[version]]
number = 2
changes = [{ change = "Game.party", expr = """
  let (alive, hp, gold): (u32, u32, u32) = field[0].to_serde()?;
  vec![Blob::from_serde(&(alive, hp + 1, gold))?]
""" }]"#;
    game.write(SCHEMA, &format!("{FIRST_VERSION}\n{step}\n"));
    game.savegame("record").exits(0);
    game.edit(MAIN, "hp: u32, gold: u32", "gold: u32, hp: u32");
    game.savegame("record").exits(0).says(r#"expr = "field""#);
    assert_eq!(game.cargo("run").exits(0).stdout, "hp 11 gold 999\n");
}

#[test]
fn a_change_inside_a_serde_field_is_caught_declared_and_loaded() {
    let game = adopted("heroes");
    game.savegame("record")
        .exits(0)
        .says("recorded the serde fields");

    game.edit(MAIN, "hp: u32, gold: u32", "gold: u32, hp: u32");
    assert_eq!(game.cargo("run").exits(0).stdout, "hp 10 gold 999\n");
    game.edit(MAIN, "{ Ghost,", "{ Ghost, Asleep,");
    let check = game.savegame("check").exits(1);
    check.says("the serde field `Game.party` has changed since version 1");
    game.savegame("record")
        .exits(0)
        .says("`Hero.Asleep` is only in the code");
    assert!(
        game.read(SCHEMA)
            .contains(r#"{ change = "Game.party", expr = "field" }"#)
    );
    game.savegame("check").exits(0);
    assert_eq!(game.cargo("run").exits(0).stdout, "hp 10 gold 999\n");

    game.cargo("run -- save").exits(0);
    let step = "[[version]]\nnumber = 3\nchanges = [{ change = 'Stats.gold', expr = 'field * 2' }]";
    game.write(SCHEMA, &format!("{}\n{step}\n", game.read(SCHEMA)));
    let refusal = "does not reach inside the serde field `Game.party`";
    game.savegame("check").exits(1).says(refusal);
    game.cargo("run").exits(1).says(refusal);
}

#[test]
fn a_merged_branch_s_blobs_are_read_by_that_branch_s_record() {
    let game = adopted("heroes_merged");
    game.savegame("release").exits(0);
    copy(&game, "schemas", "launch");

    game.edit(MAIN, "hp: u32, gold: u32", "gold: u32, hp: u32");
    game.savegame("record").exits(0);
    game.savegame("release").exits(0);
    game.cargo("run -- save").exits(0);
    strip_descriptions(&game);
    copy(&game, "schemas", "hotfix");

    copy(&game, "launch", "schemas");
    game.edit(MAIN, "gold: u32, hp: u32", "hp: u32, gold: u32");
    game.edit(MAIN, "{ Ghost,", "{ Ghost, Asleep,");
    game.savegame("record").exits(0);
    game.savegame("release").exits(0);
    game.savegame("merge hotfix/heroes.toml --name hotfix")
        .exits(0);
    assert_eq!(game.cargo("run").exits(0).stdout, "hp 10 gold 999\n");
}

#[test]
fn a_step_does_not_read_by_position_a_blob_that_an_earlier_version_laid_out() {
    let game = adopted("heroes_reordered");
    game.savegame("record").exits(0);
    game.edit(MAIN, "hp: u32, gold: u32", "gold: u32, hp: u32");
    game.savegame("record --expr Game.party=field").exits(0);
    let step = r#"[[version]]
number = 3
changes = [{ change = "Game.party", expr = """
  let (alive, gold, hp): (u32, u32, u32) = field[0].to_serde()?;
  vec![Blob::from_serde(&(alive, gold * 100, hp))?]
""" }]"#;
    game.write(SCHEMA, &format!("{}\n{step}\n", game.read(SCHEMA)));
    game.savegame("record").exits(0);
    (game.cargo("run").exits(1)).says("still laid out as in an earlier version");
}

/// Serde shows neither the name of `Gems` nor the variants of `Reward`.
const HIDDEN: &str = r#"
use savegame::{SaveGame, adapter::Json};
use serde::{Deserialize, Serialize};

#[derive(SaveGame)]
struct Game { gems: Gems, #[save(serde)] purse: Purse, #[save(with = Json)] rewards: Rewards }

#[derive(SaveGame, Serialize, Deserialize)]
#[serde(transparent)]
struct Gems(u32);

#[derive(Serialize, Deserialize)]
struct Purse { gems: Gems, coins: u32 }

type Rewards = Vec<Reward>;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Reward { Loot { gems: Gems }, Xp { amount: u32 } }

fn main() {}
"#;

#[test]
fn what_serde_does_not_show_is_found_in_the_source() {
    let game = with_serde("hidden");
    game.write(MAIN, HIDDEN);
    (game.savegame("init --edit").exits(0)).says("recorded the serde fields");

    game.edit(MAIN, "amount", "points");
    let check = game.savegame("check").exits(1);
    check.says("the serde field `Game.rewards` has changed");

    game.edit(MAIN, "points", "amount");
    let schema = "schemas/hidden.toml";
    let step = "[[version]]\nnumber = 2\nchanges = [{ change = 'Gems.0', expr = 'field * 100' }, \
                { change = 'Game.purse', expr = 'field' }]";
    game.write(schema, &format!("{}\n{step}\n", game.read(schema)));
    let check = game.savegame("check").exits(1);
    let check = check.says("`Game.rewards`, which holds the type too; give that field");
    check.says("`Game.purse`, which holds the type too; convert it");
}

#[test]
fn a_draft_s_field_does_not_cover_a_later_change_that_locks_out_old_saves() {
    let game = adopted("heroes_drafted");
    game.savegame("release").exits(0);
    game.edit(MAIN, "{ Ghost,", "{ Ghost, Asleep,");
    game.savegame("record --draft").exits(0);
    game.edit(MAIN, "Alive(Stats)", "Alive(Stats, u8)");
    game.edit(MAIN, "Alive(stats())", "Alive(stats(), 1)");
    game.edit(MAIN, "[Hero::Alive(stats)]", "[Hero::Alive(stats, _)]");
    (game.savegame("release").exits(1)).says("`Hero.Alive.1: u8` is only in the code");
    (game.savegame("release --expr Game.party=field").exits(1)).says("do not load as they should");
}
