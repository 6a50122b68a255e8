//! One game with a DLC and a demo behind features.

use super::{Project, WORKSPACE, package};

const MAIN: &str = "src/main.rs";
const SCHEMA: &str = "schemas/reef.toml";

const CODE: &str = r#"#![allow(dead_code)]
savegame::schema!(mod save = "schemas/reef.toml");

#[derive(Debug, savegame::SaveGame)]
#[save(schema = save)]
struct Game {
    bag: Vec<Item>,
    #[cfg(feature = "dlc")]
    ships: Vec<dlc::Ship>,
    #[cfg(feature = "demo")]
    #[save(default = 30)]
    minutes: u8,
    #[cfg(not(debug_assertions))]
    licence: Option<u8>,
}

#[derive(Debug, savegame::SaveGame)]
enum Item {
    Coin,
    #[cfg(feature = "dlc")]
    Katana,
    Map,
}

#[cfg(all(feature = "dlc", feature = "demo"))]
compile_error!("the demo has no DLC");

#[cfg(feature = "dlc")]
mod dlc {
    #[derive(Debug, savegame::SaveGame)]
    pub struct Ship { pub guns: u8 }

    #[derive(savegame::SaveGame)]
    #[save(schema = crate::save)]
    pub struct Port { fee: u8 }
}

fn main() -> savegame::Result<()> {
    let store = savegame::Store::open("saves")?;
    let game = Game {
        bag: vec![Item::Map, #[cfg(feature = "dlc")] Item::Katana],
        #[cfg(feature = "dlc")]
        ships: Vec::new(),
        #[cfg(feature = "demo")]
        minutes: 30,
        #[cfg(not(debug_assertions))]
        licence: None,
    };
    if let Some(slot) = std::env::args().nth(1) {
        return store.save(&slot, &game).map(drop);
    }
    for slot in ["demo", "dlc"] {
        println!("{:?}", store.load::<Game>(slot).map(|it| it.value).map_err(|it| it.to_string()));
    }
    Ok(())
}
"#;

#[test]
fn one_schema_serves_every_build_whichever_features_the_commands_get() {
    let game = Project::new("reef");
    let features = "[features]\ndemo = []\ndlc = []\n";
    game.write(
        "Cargo.toml",
        &(package("reef", "savegame") + features + WORKSPACE),
    );
    game.write(MAIN, CODE);
    game.savegame("init")
        .exits(0)
        .says("`Item.Katana` is optional")
        .says("`Game.licence` is optional")
        .says("under `Game`, `Port`");
    game.savegame("release -F demo")
        .exits(0)
        .says("sealed version 1");
    game.cargo("run -F demo demo").exits(0);
    game.cargo("run -F dlc dlc").exits(0);
    game.cargo("run")
        .exits(0)
        .says("Ok(Game { bag: [Map] })")
        .says("the save holds `Item.Katana`, which this build lacks");

    // Only a build with the feature has these edits.
    game.edit(MAIN, "guns: u8", "guns: u16");
    game.edit(MAIN, "Katana", "Sabre");
    game.savegame("check")
        .exits(1)
        .says("`Ship.guns` is `u16` in the code")
        .says("`Item.Sabre`");
    game.savegame("record -F demo --rename Item.Katana=Sabre")
        .exits(0)
        .says("added version 2");
    let recorded = game.read(SCHEMA);
    game.savegame("record -F dlc")
        .exits(0)
        .says("version 2 is up to date");
    assert_eq!(game.read(SCHEMA), recorded);
    game.savegame("check")
        .exits(0)
        .says("version 2 equals the code");
    game.cargo("run -F dlc")
        .exits(0)
        .says("Ok(Game { bag: [Map], ships: [] })")
        .says("Ok(Game { bag: [Map, Sabre], ships: [] })");

    // Neither build can load all that the samples hold.
    game.savegame("release").exits(0);
    game.savegame("check --release").exits(0);

    game.edit(MAIN, "{ fee: u8 }", "{}");
    game.edit(MAIN, "    bag: Vec<Item>,", "    fee: u8, bag: Vec<Item>,");
    game.edit(MAIN, "let game = Game {", "let game = Game { fee: 0,");
    game.savegame("record --move Port.fee=Game.fee")
        .exits(1)
        .says("some builds have `Game` and lack `Port`");
    game.edit(
        SCHEMA,
        r#"to = "Game.fee""#,
        r#"to = "Game.fee", value = 2"#,
    );
    game.savegame("check").exits(0);
    game.cargo("run")
        .exits(0)
        .says("Ok(Game { fee: 2, bag: [Map] })");

    // What is deleted, and not just left out, is still caught.
    game.edit(MAIN, "    #[cfg(feature = \"dlc\")]\n    Sabre,\n", "");
    game.edit(MAIN, ", #[cfg(feature = \"dlc\")] Item::Sabre", "");
    game.savegame("check")
        .exits(1)
        .says("`Item.Sabre` is only in the schema");
}
