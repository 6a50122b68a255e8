//! Merging a demo's schema, and lists of what builds lack.

use super::{and, compile, merged, released};

const FIRST: &str = "[[version]]\nnumber = 1\n[version.struct.Game]\ngold = 'u32'\n\
                     maps = { type = 'u8', default = 0 }\n";
const NO_FLAGS: &[&str] = &[];

#[test]
fn a_demo_that_went_on_becomes_a_branch_under_its_own_name() {
    let start = released(&format!("name = 'demo'\n{FIRST}"), true);
    let demo = released(
        &and(
            &start,
            "changes = [{ add = 'Game.time', type = 'u8', value = 0 }]",
        ),
        true,
    );
    let renamed = start.replace("name = 'demo'", "name = 'quest'\nformerly = { demo = 1 }");
    let ours = released(
        &and(
            &renamed,
            "changes = [{ rename = 'Game.gold', to = 'coins' }]",
        ),
        true,
    );

    let schema = compile(&merged(&ours, &demo, NO_FLAGS).unwrap());
    assert!(schema.has_name("demo", 1) && !schema.has_name("demo", 2));
    assert!(schema.branches[0].line.has_name("demo", 2));
    assert!(compile(&merged(&renamed, &demo, NO_FLAGS).unwrap()).has_name("demo", 2));
}

#[test]
fn a_first_version_that_each_sealed_under_its_name_is_shared() {
    let demo = released(&format!("name = 'demo'\n{FIRST}"), true);
    let ours = released(&format!("name = 'quest'\nformerly.demo = 1\n{FIRST}"), true);
    assert_eq!(merged(&ours, &demo, NO_FLAGS).unwrap(), ours);
}

#[test]
fn both_lists_are_joined_under_the_final_names() {
    let start = released(&format!("name = 'quest'\n{FIRST}"), true);
    let side = |list: &str, changes: &str| and(&format!("optional = {list}\n{start}"), changes);
    let ours = side(
        "['Game.x']",
        "changes = [{ add = 'Game.x', type = 'u8', value = 0 }, { rename = 'Game.maps', to = 'charts' }]",
    );
    let theirs = side(
        "['Quest.maps']",
        "changes = [{ rename = 'Game', to = 'Quest' }]",
    );
    let schema =
        compile(&merged(&released(&ours, true), &released(&theirs, true), NO_FLAGS).unwrap());
    assert_eq!(
        Vec::from_iter(schema.optional.keys()),
        ["Quest.charts", "Quest.x"]
    );
    assert!(
        schema
            .optional
            .keys()
            .all(|it| schema.as_optional(it).is_ok())
    );
}

#[test]
fn a_default_for_a_released_field_crosses_over() {
    let start = released(&format!("name = 'quest'\n{FIRST}"), true);
    let ours = and(&start, "changes = [{ rename = 'Game.gold', to = 'coins' }]");
    let theirs = format!(
        "optional = ['Game.gold']\n{}",
        and(&start, "defaults = { 'Game.gold' = 5 }")
    );
    let schema = compile(&merged(&ours, &theirs, NO_FLAGS).unwrap());
    assert!(schema.as_optional("Game.coins").is_ok());
}
