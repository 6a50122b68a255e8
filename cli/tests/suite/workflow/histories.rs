//! One world, through a launch, a demo, a hotfix, a release that splits a component, and their merge.

use super::branches::copy;
use super::{Project, WORKSPACE, package, workspace};

const MAIN: &str = "src/main.rs";
const SCHEMA: &str = "schemas/saga.toml";

/// With a slot and a number it saves in the town, after a visit to the cave. Without arguments it prints every save.
const CODE: &str = r#"#![allow(dead_code)]
mod ecs;
savegame::schema!(mod save = "schemas/saga.toml");

use savegame::{Document, Replace, SaveGame, Store};

#[derive(Clone, Debug, SaveGame)]
#[save(schema = save)]
struct Hero {
    gold: u32,
    #[cfg(not(feature = "demo"))]
    #[save(default)]
    ships: u8,
}

#[derive(Clone, Debug, SaveGame)]
#[save(schema = save)]
struct Health { points: u16, armor: u16, #[save(serde)] dice: Dice }

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Dice { low: u8, high: u8 }

fn through_a_file(document: &Document) -> Document {
    document.clone()
}

fn build() -> ecs::Build {
    ecs::Build::new().class::<Hero>().component::<Health>()
}

fn play(game: &mut ecs::Ecs, name: &str, n: u8) {
    game.place(name, Hero { gold: n.into(), #[cfg(not(feature = "demo"))] ships: n });
    let (armor, dice) = (u16::from(n), Dice { low: n, high: 60 });
    game.attach(name, Health { points: 9, armor, dice });
}

fn show(game: &mut ecs::Ecs, name: &str) {
    print!("{:?} ", game.actor::<Hero>(name).unwrap());
    println!("{:?}", game.component::<Health>(name).unwrap());
}

fn main() -> savegame::Result<()> {
    let store = Store::open("saves")?;
    if let [_, slot, n] = &Vec::from_iter(std::env::args())[..] {
        let (mut build, n) = (build(), n.parse().unwrap());
        for level in ["cave", "town"] {
            build.travel(level);
            play(&mut build.game, level, n);
        }
        return store.write(slot, &build.save(), Replace::Compatible).map(drop);
    }
    for slot in ["launch", "demo", "hotfix", "next"] {
        let mut build = build();
        if let Err(error) = build.restore(&store.read(slot)?.value) {
            println!("{:?}", error.kind());
            continue;
        }
        show(&mut build.game, "town");
        build.travel("cave");
        show(&mut build.game, "cave");
    }
    Ok(())
}
"#;

const HOTFIX: &str = r#"
[[version]]
number = 2
changes = [
  { change = "Hero.gold", expr = "field * 100" },
  { change = "Health.dice", expr = "let (low, high): (u8, u8) = field.to_serde()?; Blob::from_serde(&(low + 10, high))?" },
]
"#;

fn launch() -> Project {
    let game = Project::new("saga");
    let rest = "serde = { version = '1', features = ['derive'] }\n[features]\ndemo = []\n";
    game.write(
        "Cargo.toml",
        &(package("saga", "savegame") + rest + WORKSPACE),
    );
    game.edit(
        "Cargo.toml",
        "false }",
        "false, features = ['serde', 'world'] }",
    );
    let engine = workspace().join("runtime/tests/suite/crossing/ecs.rs");
    game.write("src/ecs.rs", &std::fs::read_to_string(engine).unwrap());
    game.write(MAIN, CODE);
    game.savegame("init").exits(0);
    game.savegame("release").exits(0);
    game
}

fn move_dice(game: &Project) {
    game.edit(MAIN, "#[save(serde)] dice: Dice }", "}");
    game.edit(
        MAIN,
        "rating: u32",
        "rating: u32, #[save(serde)] dice: Dice",
    );
    game.edit(MAIN, "points: 9, dice", "points: 9");
    game.edit(MAIN, "armor.into()", "armor.into(), dice");
}

fn split_health(game: &Project) {
    game.edit(MAIN, "armor: u16, ", "");
    let armor =
        "#[derive(Clone, Debug, SaveGame)]\n#[save(schema = save)]\nstruct Armor { rating: u32 }";
    game.edit(MAIN, "fn build()", &format!("{armor}\nfn build()"));
    game.edit(
        MAIN,
        ".component::<Health>()",
        ".component::<Health>().component::<Armor>()",
    );
    game.edit(
        MAIN,
        ", armor, dice }",
        ", dice }); game.attach(name, Armor { rating: armor.into() }",
    );
    let shown = r#"print!("{:?} ", game.component::<Armor>(name).unwrap());"#;
    game.edit(
        MAIN,
        r#"println!("{:?}", game"#,
        &format!(r#"{shown} println!("{{:?}}", game"#),
    );
}

#[test]
fn a_save_from_each_build_and_branch_loads_in_the_end() {
    let game = launch();
    game.cargo("run launch 1").exits(0);
    game.cargo("run -F demo demo 2").exits(0);
    copy(&game, "schemas", "launch");

    game.write(SCHEMA, &(game.read(SCHEMA) + HOTFIX));
    game.edit(MAIN, "gold: n.into()", "gold: u32::from(n) * 100");
    game.edit(MAIN, "low: n,", "low: n + 10,");
    game.savegame("release").exits(0);
    game.cargo("run hotfix 3").exits(0);
    copy(&game, "schemas", "hotfix");
    let samples = std::fs::read_dir(game.0.join("schemas/saga.samples")).unwrap();
    assert_eq!(
        samples.count(),
        4,
        "a release writes two files for all roots"
    );

    copy(&game, "launch", "schemas");
    game.write(MAIN, &CODE.replace("gold", "coins"));
    split_health(&game);
    game.savegame("release --rename Hero.gold=coins --move Health.armor=Armor.rating")
        .exits(0);
    game.cargo("run next 4").exits(0);
    game.cargo("run").exits(0).says("Diverged");

    game.savegame("merge hotfix/saga.toml --name hotfix")
        .exits(0);
    game.savegame("release").exits(0);
    // The hotfix joins at the last version, and its save has yet to be split.
    game.cargo("run")
        .exits(0)
        .says("Hero { coins: 300, ships: 3 } Armor { rating: 3 }");

    move_dice(&game);
    game.savegame("release --move Health.dice=Armor.dice")
        .exits(0);

    // The hotfix left the dice as a tuple, which must not be read by these new positions.
    game.edit(MAIN, "low: u8, high: u8", "high: u8, low: u8");
    for slot in ["launch", "demo", "hotfix", "next"] {
        let [from, to] = ["saves", "schemas/saga.samples"].map(|it| game.0.join(it).join(slot));
        std::fs::copy(from.with_extension("sav"), to.with_extension("sav")).unwrap();
    }
    game.savegame("release").exits(0);
    game.savegame("check --release").exits(0);

    let actors = |n: u8, ships: &str| {
        let dice = format!("Dice {{ high: 60, low: 1{n} }}");
        let armor = format!("Armor {{ rating: {n}, dice: {dice} }}");
        format!("Hero {{ coins: {n}00{ships} }} {armor} Health {{ points: 9 }}\n").repeat(2)
    };
    let full = [(1, 1), (2, 0), (3, 3), (4, 4)];
    let full = full.map(|(n, ships)| actors(n, &format!(", ships: {ships}")));
    assert_eq!(game.cargo("run").exits(0).stdout, full.concat());
    let demo = format!("Unsupported\n{}Unsupported\nUnsupported\n", actors(2, ""));
    assert_eq!(game.cargo("run -F demo").exits(0).stdout, demo);
}
