//! Steps across roots on one side of a merge.

use super::{Path, SchemaFile, and, compile, merge, merged};

const LAUNCH: &str = r#"name = "quest"

[[version]]
number = 1
struct.Bank = { gold = "u32", gems = "u8" }
struct.Vault = { keys = "u8" }
struct.Pet = { age = "u8" }
"#;
const MOVE: &str = "{ move = 'Bank.gold', to = 'Vault.gold' }";

/// What our saves get and then what theirs get, or else the entries that are asked about.
#[track_caller]
fn crossed(ours: &str, theirs: &str, flags: &[&str]) -> Result<[String; 2], String> {
    let [ours, theirs] = [ours, theirs].map(|it| and(LAUNCH, &format!("changes = [{it}]")));
    let text = merged(&ours, &theirs, flags).map_err(|offered| {
        let asked = offered.iter().filter_map(|it| it.strip_prefix("--skip "));
        asked.collect::<Vec<_>>().join(" ")
    })?;
    let schema = compile(&text);
    Ok([&schema, &schema.branches[0].line].map(|line| {
        let changes = line.version(3).unwrap().changes.iter();
        changes.map(|it| &*it.label).collect::<Vec<_>>().join("; ")
    }))
}

#[test]
fn a_move_follows_the_other_side_s_renames() {
    let theirs = "{ rename = 'Vault', to = 'Safe' }, { change = 'Bank.gems', expr = 'field + 1' }";
    assert_eq!(
        crossed(MOVE, theirs, &[]).unwrap(),
        [
            "rename Vault to Safe; change Bank.gems",
            "move Bank.gold to Safe.gold"
        ]
    );
}

#[test]
fn a_change_to_a_moved_field_is_asked_about_and_follows_it() {
    let theirs = "{ change = 'Bank.gold', expr = 'field * 100' }";
    assert_eq!(
        crossed(MOVE, theirs, &[]).unwrap_err(),
        "theirs:Bank.gold ours:Bank.gold"
    );
    assert_eq!(
        crossed(
            MOVE,
            theirs,
            &["--run theirs:Bank.gold", "--run ours:Bank.gold"]
        )
        .unwrap(),
        ["change Vault.gold", "move Bank.gold to Vault.gold"]
    );
}

#[test]
fn a_cherry_picked_move_runs_once() {
    let theirs = format!("{MOVE}, {{ remove = 'Bank.gems' }}");
    assert_eq!(
        crossed(MOVE, &theirs, &[]).unwrap(),
        ["remove Bank.gems", ""]
    );
}

#[test]
fn what_a_step_across_roots_depends_on_is_asked_about() {
    let drop = "{ drop = 'Bank', if = 'old.gems == 0' }";
    let give = "{ give = 'Vault', to = 'Bank', value = { keys = 1 } }";
    let gems = "{ change = 'Bank.gems', expr = 'field + 1' }";
    let lock = "{ add = 'Vault.lock', type = 'u8', value = 0 }";
    let gold = "{ add = 'Vault.gold', type = 'u32', value = 0 }";
    for (ours, theirs) in [
        (drop, gems),
        (give, lock),
        (give, drop),
        (give, MOVE),
        (MOVE, gold),
    ] {
        let asked = crossed(ours, theirs, &[]).unwrap_err();
        assert!(asked.contains("ours:"), "{ours} {theirs}: {asked}");
    }
    assert_eq!(
        crossed(give, gems, &[]).unwrap(),
        ["change Bank.gems", "give Vault to Bank"]
    );
}

#[test]
fn a_field_that_one_side_moves_and_the_other_renames_gets_the_name_of_the_move() {
    let theirs = "{ rename = 'Bank.gold', to = 'coins' }";
    assert_eq!(
        crossed(MOVE, theirs, &[]).unwrap(),
        ["", "move Bank.coins to Vault.gold"]
    );
}

#[test]
fn a_move_from_all_actors_is_asked_about_where_the_other_side_drops_some() {
    let all = "{ move = 'Bank.gold', to = 'Vault.gold', all = true }";
    assert_eq!(
        crossed(all, "{ drop = 'Pet' }", &[]).unwrap_err(),
        "ours:Bank.gold"
    );
}

#[test]
fn the_defaults_of_a_type_that_is_split_off_are_asked_about() {
    let ours = and(
        LAUNCH,
        "changes = [{ change = 'Pet.age', expr = 'field * 12' }]",
    );
    let split = "changes = [{ move = 'Bank.gold', to = 'Safe.gold' }]\n\
                 struct.Safe = { gold = 'u32', dog = { type = 'Pet', default = { age = 2 } } }";
    let theirs = and(LAUNCH, split);
    let offered = merged(&ours, &theirs, &[""; 0]).unwrap_err();
    assert!(
        offered
            .iter()
            .any(|it| it.starts_with("--value theirs:Safe")),
        "{offered:?}"
    );
    let text = merged(
        &ours,
        &theirs,
        &["--value theirs:Safe={ dog = { age = 24 } }"],
    )
    .unwrap();
    let (main, branch) = text.split_once("[[branch]]").unwrap();
    assert!(
        main.contains("age = 24") && branch.contains("age = 2 "),
        "{text}"
    );
}

#[test]
fn a_repaired_move_is_pointed_out() {
    let side = |end| {
        let text = and(LAUNCH, &format!("changes = [{}]", MOVE.replace('}', end)));
        SchemaFile::new(Path::new("quest.toml"), &text)
    };
    let (ours, theirs) = (side("}"), side(", discard = true }"));
    let merged = merge(&ours, &theirs, None, &mut Default::default())
        .unwrap()
        .unwrap();
    assert!(
        merged.lines[0].contains("if they repaired it"),
        "{:?}",
        merged.lines
    );
}
