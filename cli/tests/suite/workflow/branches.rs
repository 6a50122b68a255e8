//! One game, through a launch, two hotfixes, the next release and their merges.

use super::Project;
use std::fs;

const MAIN: &str = "src/main.rs";
const SCHEMA: &str = "schemas/rift.toml";

/// Saves under its argument if there is one, and else prints every save.
fn code(game: &Project, fields: &str, values: &str) {
    let main = format!(
        r#"#![deny(warnings)]
savegame::schema!(mod save = "schemas/rift.toml");

#[derive(Debug, savegame::SaveGame)]
#[save(schema = save)]
struct Game {{ {fields} }}

fn main() -> savegame::Result<()> {{
    let store = savegame::Store::open("saves")?;
    if let Some(slot) = std::env::args().nth(1) {{
        return store.save(&slot, &Game {{ {values} }}).map(drop);
    }}
    for slot in ["launch", "hotfix", "second", "next"] {{
        println!("{{:?}}", store.load::<Game>(slot).map(|it| it.value).map_err(|it| it.kind()));
    }}
    Ok(())
}}
"#
    );
    game.write(MAIN, &main);
}

/// Copies the schema and its samples, as a checkout does.
pub(super) fn copy(game: &Project, from: &str, to: &str) {
    let (from, to) = (game.0.join(from), game.0.join(to));
    fs::remove_dir_all(&to).ok();
    for (path, bytes) in game.files() {
        if let Ok(name) = path.strip_prefix(&from) {
            fs::create_dir_all(to.join(name).parent().unwrap()).unwrap();
            fs::write(to.join(name), bytes).unwrap();
        }
    }
}

fn release(game: &Project, changes: &str, slot: &str) {
    let text = game.read(SCHEMA);
    let number = text.matches("[[version]]").count() + 1;
    game.write(
        SCHEMA,
        &format!("{text}\n[[version]]\nnumber = {number}\nchanges = [{changes}]\n"),
    );
    game.savegame("release").exits(0);
    // The second save gives the slot an earlier one.
    for _ in 0..2 {
        game.cargo(&format!("run -- {slot}")).exits(0);
    }
    copy(game, "schemas", slot);
}

#[test]
fn a_save_of_each_branch_loads_after_the_merge() {
    let game = Project::game("rift");
    code(&game, "gold: u32, hp: u8", "gold: 1, hp: 1");
    game.savegame("init").exits(0);
    game.savegame("release").exits(0);
    game.cargo("run -- launch").exits(0);
    copy(&game, "schemas", "launch");

    code(&game, "gold: u32, hp: u8", "gold: 200, hp: 2");
    release(
        &game,
        "{ change = 'Game.gold', expr = 'field * 100' }",
        "hotfix",
    );
    code(&game, "gold: u32, hp: u8", "gold: 300, hp: 13");
    release(
        &game,
        "{ change = 'Game.hp', expr = 'field + 10' }",
        "second",
    );

    copy(&game, "launch", "schemas");
    let fields = "coins: u32, hp: u8, max_hp: u8";
    code(&game, fields, "coins: 4, hp: 4, max_hp: 4");
    let changes = "{ rename = 'Game.gold', to = 'coins' }, \
                   { add = 'Game.max_hp', type = 'u8', expr = 'old.hp' }";
    release(&game, changes, "next");
    game.cargo("run")
        .exits(0)
        .says("Err(Diverged)\nErr(TooNew)");
    let status = || {
        game.savegame("earlier saves/hotfix.sav --schema schemas/rift.toml")
            .stdout
    };
    assert!(status().contains("diverged"), "{}", status());

    // Git would merge the two folders of samples without a conflict.
    let files = game.files();
    for (path, bytes) in &files {
        if let Ok(name) = path.strip_prefix(game.0.join("second/rift.samples")) {
            let ours = files.get(&game.0.join("next/rift.samples").join(name));
            assert!(ours.is_none_or(|ours| ours == bytes), "{name:?}");
        }
    }

    // Deleting the other branch's samples would hide that its players' saves do not load.
    copy(&game, "hotfix/rift.samples", "schemas/rift.samples");
    let check = game.savegame("check").exits(1).says("keep these samples");
    assert!(!check.stderr.contains("delete"), "{}", check.stderr);
    copy(&game, "next", "schemas");

    game.savegame("merge hotfix/rift.toml --name hotfix")
        .exits(0)
        .says("added version 3");
    assert!(!status().contains("diverged"), "{}", status());
    let before = game.files();
    game.savegame("merge second/rift.toml")
        .exits(1)
        .says("--expr ours:Game.max_hp");
    assert_eq!(game.files(), before);
    game.savegame("merge second/rift.toml --expr ours:Game.max_hp=old.hp.saturating_sub(10)")
        .exits(0);
    assert!(game.read(SCHEMA).starts_with(&game.read("next/rift.toml")));
    game.savegame("release")
        .exits(0)
        .says("sealed version 3 of `hotfix`");

    let expected =
        (1..5).map(|it| format!("Ok(Game {{ coins: {it}00, hp: 1{it}, max_hp: {it} }})\n"));
    assert_eq!(
        game.cargo("run").exits(0).stdout,
        expected.collect::<String>()
    );
}
