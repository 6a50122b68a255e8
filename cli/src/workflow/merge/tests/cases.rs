use super::{and, compile, merged, released};

const LAUNCH: &str = r#"name = "quest"

[[version]]
number = 1
struct.Game = { gold = "u32", weapon = "String", bag = "Vec<Item>", mode = "Mode" }
struct.Item = { id = "String", count = "u8" }
enum.Mode = { Easy = [], Hard = [] }
"#;
const NO_FLAGS: [&str; 0] = [];

fn with(changes: &str) -> String {
    let (changes, tables) = changes.split_once('\n').unwrap_or((changes, ""));
    and(LAUNCH, &format!("changes = [{changes}]\n{tables}"))
}

/// What our saves get, and then what theirs get.
#[track_caller]
fn crossed(ours: &str, theirs: &str, flags: &[&str]) -> [String; 2] {
    let schema = compile(&merged(&with(ours), &with(theirs), flags).unwrap());
    [&schema, &schema.branches[0].line].map(|line| {
        let changes = line.version(3).unwrap().changes.iter().map(|change| {
            let code = change
                .code
                .as_ref()
                .map(|it| format!(" = {}", it.spelling()));
            format!("{}{}", change.label, code.unwrap_or_default())
        });
        changes.collect::<Vec<_>>().join("; ")
    })
}

/// The entries that are asked about.
#[track_caller]
fn asked(ours: &str, theirs: &str) -> String {
    let flags = merged(&with(ours), &with(theirs), &NO_FLAGS)
        .err()
        .unwrap_or_default();
    let entries = flags.iter().filter_map(|it| it.strip_prefix("--skip "));
    entries.collect::<Vec<_>>().join(" ")
}

const HUNDRED: &str = "{ change = 'Game.gold', expr = 'field * 100' }";
const THOUSAND: &str = "{ change = 'Game.gold', expr = 'field * 1000' }";
const OWNED: &str =
    "{ add = 'Game.owned', type = 'Vec<String>', expr = 'vec![old.weapon.clone()]' }";

#[test]
fn each_side_gets_what_it_lacks_under_its_own_names() {
    let renames = "{ rename = 'Game.gold', to = 'coins' }, { rename = 'Item', to = 'Gear' }";
    let theirs = format!(
        "{HUNDRED}, {{ add = 'Game.chest', type = 'Option<Chest>', value = 'None' }}\n\
         struct.Chest = {{ items = 'Vec<Item>' }}"
    );
    let expected = [
        "change Game.coins = field * 100; add Game.chest",
        "rename Game.gold to coins; rename Item to Gear",
    ];
    assert_eq!(crossed(renames, &theirs, &[]), expected);
}

#[test]
fn a_change_that_only_repeats_its_type_keeps_the_other_sides_type() {
    let recorded = "{ change = 'Game.gold', type = 'u32', expr = 'field * 100' }";
    let widened = "{ change = 'Game.gold', type = 'u64' }";
    let flags = ["--run theirs:Game.gold", "--run ours:Game.gold"];
    let expected = ["change Game.gold = field * 100", "change Game.gold"];
    assert_eq!(crossed(widened, recorded, &flags), expected);
    assert_eq!(asked(HUNDRED, recorded), "");
}

#[test]
fn a_cherry_pick_runs_once() {
    let ours =
        "{ rename = 'Game.gold', to = 'coins' }, { change = 'Game.coins', expr = 'field*100' }";
    let theirs = format!("{HUNDRED}, {{ add = 'Mode.Story' }}");
    assert_eq!(
        crossed(ours, &theirs, &[]),
        ["add Mode.Story", "rename Game.gold to coins"]
    );
}

#[test]
fn only_a_change_that_meets_the_other_side_s_is_asked_about() {
    let both = "theirs:Game.gold ours:Game.gold";
    let item = "{ add = 'Game.hand', type = 'Item', value = { id = 'a', count = 1 } }";
    let bank = "{ add = 'Game.bank', type = 'u32', expr = 'old.gold' }";
    let count = "{ change = 'Item.count', expr = 'field * 2' }";
    let weight = "{ add = 'Item.weight', type = 'u8', value = 0 }";
    let total =
        "{ add = 'Game.total', type = 'u8', expr = 'old.bag.iter().map(|it| it.count).sum()' }";
    let rows = [
        (OWNED, "{ add = 'Mode.Story' }", ""),
        (OWNED, HUNDRED, ""),
        (total, weight, ""),
        (HUNDRED, THOUSAND, both),
        (HUNDRED, "{ remove = 'Game.gold' }", both),
        (bank, HUNDRED, "ours:Game.bank"),
        (
            bank,
            "{ rename = 'Game.gold', to = 'coins' }",
            "ours:Game.bank",
        ),
        (total, count, "ours:Game.total"),
        (item, count, "ours:Game.hand"),
        (item, weight, "ours:Game.hand"),
        (
            "{ fixup = 'Game', expr = 'new.weapon.clear()' }",
            HUNDRED,
            "",
        ),
        (
            "{ fixup = 'Game', expr = 'new.gold += 1' }",
            HUNDRED,
            "theirs:Game.gold ours:Game",
        ),
        (
            "{ fixup = 'Game', expr = 'crate::mend(new)' }",
            count,
            "theirs:Item.count ours:Game",
        ),
        (
            "{ add = 'Game.best', type = 'Mode', value = 'Hard' }",
            "{ remove = 'Mode.Hard', value = 'Easy' }",
            "ours:Game.best",
        ),
        // Their saves get it after the cherry-pick, and it was written for what came before.
        (&format!("{HUNDRED}, {bank}"), HUNDRED, "ours:Game.bank"),
    ];
    for (ours, theirs, expected) in rows {
        assert_eq!(asked(ours, theirs), expected, "{ours} with {theirs}");
    }
}

#[test]
fn the_answers_say_what_each_side_gets() {
    let flags = [
        "--expr theirs:Game.gold=field * 10",
        "--skip ours:Game.gold",
    ];
    assert_eq!(
        crossed(HUNDRED, THOUSAND, &flags),
        ["change Game.gold = field * 10", ""]
    );
    let flags = ["--run theirs:Game.gold", "--expr ours:Game.gold"];
    assert!(crossed(HUNDRED, THOUSAND, &flags)[1].contains("compile_error"));
}

#[test]
fn two_things_of_one_name_are_told_apart() {
    let ours = "{ add = 'Game.level', type = 'Level', value = [1] }\nstruct.Level = { 0 = 'u8' }";
    let theirs =
        "{ add = 'Game.level', type = 'Level', value = 'Cave' }\nenum.Level = { Cave = [] }";
    let flags = [
        "--rename theirs:Game.level=place",
        "--rename theirs:Level=Place",
    ];
    let [to_ours, to_theirs] = crossed(ours, theirs, &flags);
    assert_eq!(to_ours, "add Game.place");
    assert_eq!(
        to_theirs,
        "rename Level to Place; rename Game.level to place; add Game.level"
    );
}

#[test]
fn a_side_that_is_only_ahead_adds_no_branch() {
    let (ours, theirs) = (
        with(HUNDRED),
        released(&and(&with(HUNDRED), "note = 'x'"), true),
    );
    let schema = compile(&merged(&ours, &theirs, &NO_FLAGS).unwrap());
    let ids = |schema: &super::Schema| -> Vec<_> {
        schema
            .versions
            .iter()
            .map(|it| (it.id, it.seal.is_some()))
            .collect()
    };
    assert_eq!(
        (ids(&schema), schema.branches.len()),
        (ids(&compile(&theirs)), 0)
    );
    assert_eq!(merged(&theirs, &ours, &NO_FLAGS).unwrap(), theirs);
}

#[test]
fn a_repaired_expr_is_no_branch() {
    let ours = released(&with(HUNDRED), true);
    assert_eq!(
        merged(&ours, &ours.replace("100'", "1000'"), &NO_FLAGS).unwrap(),
        ours
    );
    let [ours, theirs] = [HUNDRED, THOUSAND].map(|it| released(&with(it), false));
    assert_eq!(
        merged(&ours, &theirs, &NO_FLAGS).unwrap_err(),
        ["--same 2", "--different 2"]
    );
    assert_eq!(merged(&ours, &theirs, &["--same 2"]).unwrap(), ours);
    let flags = [
        "--different 2",
        "--run theirs:Game.gold",
        "--run ours:Game.gold",
    ];
    let both = merged(&ours, &theirs, &flags).unwrap();
    assert_eq!(compile(&both).branches.len(), 1);
    assert_eq!(merged(&both, &theirs, &NO_FLAGS).unwrap(), both);
}

#[test]
fn a_draft_keeps_its_id_and_is_followed_by_a_new_one() {
    let theirs = with(&format!("{OWNED}\ndraft = true"));
    let schema = compile(&merged(&with(HUNDRED), &theirs, &NO_FLAGS).unwrap());
    assert_eq!(
        schema.branches[0].line.versions[1].id,
        compile(&theirs).versions[1].id
    );
    let drafts: Vec<_> = schema.versions.iter().map(|it| it.draft).collect();
    assert_eq!(drafts, [false, false, false, true]);
}
