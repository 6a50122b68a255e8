//! Saved types in several packages.

use super::{Project, WORKSPACE, package};

const DERIVE: &str = "#[derive(savegame::SaveGame)]";

/// Each member is a name, the lines of its other dependencies, and its one source file.
fn workspace(name: &str, members: &[(&str, &str, &str, String)]) -> Project {
    let project = Project::new(name);
    project.write(
        "Cargo.toml",
        &format!("{WORKSPACE}members = ['crates/*']\nresolver = '3'"),
    );
    for (name, dependencies, file, code) in members {
        let manifest = package(name, "savegame") + dependencies;
        project.write(&format!("crates/{name}/Cargo.toml"), &manifest);
        project.write(&format!("crates/{name}/src/{file}"), code);
    }
    project
}

#[test]
fn one_schema_serves_every_crate_that_depends_on_its_own() {
    let base = format!("pub mod save {{}}\n{DERIVE}\npub struct Item {{ pub count: u8 }}");
    let monsters = format!(
        "pub mod bats {{\r\n    {DERIVE}\r\n    pub struct Bat {{ pub loot: base::Item, pub hp: u8 }}\r\n}}\r\n"
    );
    let game = format!(
        "{DERIVE} struct Hero {{ bag: Vec<keep_base::Item> }}
         macro_rules! marker {{ ($name:ident) => {{ {DERIVE} struct $name; }} }}
         marker!(Boss);
         fn main() {{ _ = (Hero {{ bag: vec![] }}, Boss); }}\n"
    );
    let renamed = "base = { package = 'keep-base', path = '../keep-base' }";
    let both = "keep-base.path = '../keep-base'\nkeep-monsters.path = '../keep-monsters'";
    let project = workspace(
        "keep",
        &[
            ("keep-base", "", "lib.rs", base),
            ("keep-monsters", renamed, "lib.rs", monsters),
            ("keep", both, "main.rs", game),
        ],
    );
    let (bats, main) = ("crates/keep-monsters/src/lib.rs", "crates/keep/src/main.rs");
    let before = project.read(bats);
    project
        .savegame("init --workspace --name keep")
        .exits(0)
        .says("keep-base.toml: wrote version 1, with 4 types under `Bat`, `Boss`, `Hero`")
        .says("lib.rs:3: #[save(schema = base::save_schema)] on `Bat`")
        .says("run this again with `--edit`");
    assert_eq!(project.read(bats), before);
    project
        .savegame("init --workspace --edit")
        .exits(0)
        .says("added 3 lines")
        .says("on `Boss`, which a macro declares");
    let marked = "    #[save(schema = base::save_schema)]\r\n    pub struct";
    assert_eq!(project.read(bats), before.replace("    pub struct", marked));
    project.edit(
        main,
        "struct $name",
        "#[save(schema = keep_base::save_schema)] struct $name",
    );

    // The game's package brings the members that it is built with.
    project
        .savegame("release -p keep")
        .exits(0)
        .says("of `Bat`")
        .says("of `Hero`");
    project.edit(bats, "pub hp: u8", "pub health: u8");
    project
        .savegame("check -p keep")
        .exits(1)
        .says("`Bat.health` is only in the code");
    (project.savegame("check -p keep-base").exits(1))
        .says("no root of this schema is in these crates");
    project.savegame("release --rename Bat.hp=health").exits(0);
    project.savegame("check --release -p keep").exits(0);
    project.cargo("check").exits(0);
}

#[test]
fn crates_with_nothing_in_common_get_a_schema_each() {
    let member = |name, ty| {
        (
            name,
            "",
            "lib.rs",
            format!("{DERIVE}\npub struct {ty}(pub u8);\n"),
        )
    };
    let project = workspace("apart", &[member("farm", "Farm"), member("mine", "Mine")]);
    project
        .savegame("init --workspace --edit")
        .exits(0)
        .says("farm.toml: wrote version 1")
        .says("mine.toml: wrote version 1")
        .says("so there are several schemas");
    project
        .savegame("check")
        .exits(0)
        .says("mine.toml: version 1 equals the code");
}

#[test]
fn merge_finds_the_schema_in_a_member() {
    let project = workspace("moat", &[("moat", "", "lib.rs", String::new())]);
    let first = "name = 'moat'\n[[version]]\nnumber = 1\nstruct.Game = { hp = 'u8' }\n";
    let second = "[[version]]\nnumber = 2\nchanges = [{ remove = 'Game.hp' }]\n";
    project.write("crates/moat/schemas/moat.toml", first);
    project.write("theirs.toml", &format!("{first}{second}"));
    project
        .savegame("merge hotfix")
        .exits(2)
        .says("git worktree add");
    project.savegame("merge theirs.toml").exits(0);
    assert!(
        project
            .read("crates/moat/schemas/moat.toml")
            .contains("remove")
    );
}
