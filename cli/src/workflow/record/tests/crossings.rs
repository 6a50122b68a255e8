//! Changes that reach from one root to another.

use super::{Game, code};

const LAUNCH: &str = "struct.Health = { points = 'u16', armor = 'u16' }
struct.Speed = { walk = 'u8' }
struct.Boots = { bonus = 'u8' }";

/// `record` where every type of the code is a root.
#[track_caller]
fn try_record(game: &mut Game, tables: &str, flags: &[&str]) -> Result<Vec<String>, String> {
    let mut live = code(tables);
    live.roots = live.declared.keys().cloned().collect();
    match game.try_record(&live, flags) {
        Ok(offered) if offered.is_empty() => Ok(game.entries()),
        Ok(offered) => Err(offered.join(" ")),
        Err(error) => Err(error.to_string()),
    }
}

#[track_caller]
fn recorded(tables: &str, flags: &[&str]) -> Vec<String> {
    try_record(&mut Game::new(LAUNCH), tables, flags).unwrap()
}

fn with_armor_in_speed(field: &str) -> String {
    let tables = LAUNCH.replace(", armor = 'u16'", "");
    tables.replace("walk = 'u8'", &format!("walk = 'u8', {field}"))
}

#[test]
fn a_field_is_not_dropped_unasked_if_a_type_outside_the_schema_is_like_it() {
    let questions = |outside: &str| {
        let mut live = code("struct.Bag = { items = 'u8' }");
        live.outside = code(outside).declared;
        let mut game = Game::new("struct.Bag = { items = 'u8', gold = 'u32' }");
        game.try_record(&live, &[]).unwrap()
    };
    for outside in [
        "struct.Purse = { gold = 'u32' }",
        "struct.Gold = { 0 = 'u32' }",
    ] {
        assert_eq!(questions(outside), ["--remove Bag.gold"]);
    }
    assert_eq!(questions("struct.Sound = { volume = 'u32' }"), [""; 0]);
}

#[test]
fn a_move_between_roots_needs_no_code() {
    let (flag, moved) = (
        ["--move Health.armor=Speed.drag"],
        "move = Health.armor, to = Speed.drag",
    );
    assert_eq!(
        recorded(&with_armor_in_speed("drag = 'u16'"), &flag),
        [moved]
    );
    assert_eq!(
        recorded(&with_armor_in_speed("drag = 'u32'"), &flag),
        [moved, "change = Speed.drag, type = u32"]
    );
    assert_eq!(
        recorded(
            &with_armor_in_speed("drag = { type = 'u16', default = 3 }"),
            &flag
        ),
        [format!("{moved}, value = 3")]
    );
    let narrowed = recorded(&with_armor_in_speed("drag = 'u8'"), &flag);
    assert!(
        narrowed[1].contains("convert `field` of Speed.drag"),
        "{narrowed:?}"
    );
}

#[test]
fn two_roots_can_swap_fields_of_one_name() {
    let mut game = Game::new("struct.A = { x = 'u8', y = 'u8' }\nstruct.B = { z = 'u8' }");
    let flags = ["--move A.x=B.x", "--move B.z=A.z"];
    let entries = try_record(
        &mut game,
        "struct.A = { y = 'u8', z = 'u8' }\nstruct.B = { x = 'u8' }",
        &flags,
    );
    assert_eq!(
        entries.unwrap(),
        ["move = A.x, to = B.x", "move = B.z, to = A.z"]
    );
}

#[test]
fn a_split_is_offered_and_written_whole() {
    let split = LAUNCH.replace(", armor = 'u16'", "") + "\nstruct.Armor = { armor = 'u32' }";
    let offered = try_record(&mut Game::new(LAUNCH), &split, &[]).unwrap_err();
    assert!(
        offered.contains("--move Health.armor=Armor.armor"),
        "{offered}"
    );
    assert_eq!(
        recorded(&split, &["--move Health.armor=Armor.armor"]),
        ["move = Health.armor, to = Armor.armor"]
    );
}

#[test]
fn a_merge_moves_the_fields_before_their_root_goes() {
    let merged = "struct.Health = { points = 'u16', armor = 'u16' }
        struct.Speed = { walk = 'u8', bonus = 'u8' }";
    let refused = |flags| try_record(&mut Game::new(LAUNCH), merged, flags).unwrap_err();
    let flags = [
        "--remove Boots",
        "--move Boots.bonus=Speed.bonus",
        "--value Speed.bonus=0",
    ];
    assert_eq!(
        refused(&flags[..1]),
        "--move Boots.bonus=Speed.bonus --remove Boots.bonus"
    );
    assert!(refused(&flags[1..]).contains("add `--remove Boots`"));
    assert_eq!(
        recorded(merged, &flags),
        [
            "move = Boots.bonus, to = Speed.bonus, value = 0",
            "remove = Boots"
        ]
    );
}

#[test]
fn flags_give_turn_and_drop() {
    let with = |table| format!("{LAUNCH}\n{table}");
    let give = ["--give Tag=Speed"];
    assert_eq!(
        recorded(&with("struct.Tag = {}"), &give),
        ["give = Tag, to = Speed"]
    );
    assert_eq!(
        recorded(
            &with("struct.Tag = { n = { type = 'u8', default = 2 } }"),
            &give
        ),
        ["give = Tag, to = Speed, value = { n = 2 }"]
    );
    let unwritten = recorded(&with("struct.Tag = { n = 'u8' }"), &give);
    assert!(
        unwritten[0].contains("make the Tag from `old`"),
        "{unwritten:?}"
    );
    assert_eq!(
        recorded(LAUNCH, &["--drop Boots", "--if Boots=old.bonus == 0"]),
        ["drop = Boots, if = old.bonus == 0"]
    );
    assert_eq!(
        recorded(&LAUNCH.replace("Boots", "Shoes"), &["--turn Boots=Shoes"]),
        ["turn = Boots, to = Shoes", "remove = Boots"]
    );
}

#[test]
fn the_same_flag_twice_is_refused() {
    let mut game = Game::new(LAUNCH);
    try_record(&mut game, LAUNCH, &["--drop Boots"]).unwrap();
    let refusal = try_record(&mut game, LAUNCH, &["--drop Boots"]).unwrap_err();
    assert!(refusal.contains("has a `drop Boots` already"), "{refusal}");
}

#[test]
fn a_draft_keeps_its_steps_across_roots() {
    let draft = || {
        Game::new(LAUNCH).and_draft(
            "changes = [
  { give = \"Boots\", to = \"Speed\", value = { bonus = 1 } },
  { move = \"Health.armor\", to = \"Speed.drag\", value = 1, discard = true },
  { change = \"Speed.drag\", expr = \"field * 2\" },
]",
        )
    };
    let renamed = with_armor_in_speed("drag = 'u16'").replace("Speed", "Pace");
    assert_eq!(
        try_record(&mut draft(), &renamed, &["--rename Speed=Pace"]).unwrap(),
        [
            "rename = Speed, to = Pace",
            "give = Boots, to = Pace, value = { bonus = 1 }",
            "move = Health.armor, to = Pace.drag, value = 1, discard = true",
            "change = Pace.drag, expr = field * 2",
        ]
    );
    let undone = try_record(&mut draft(), LAUNCH, &[]).unwrap();
    assert_eq!(undone, ["give = Boots, to = Speed, value = { bonus = 1 }"]);

    let elsewhere = with_armor_in_speed("load = 'u16'");
    let offered = try_record(&mut draft(), &elsewhere, &[]).unwrap_err();
    assert!(
        offered.contains("--move Health.armor=Speed.load"),
        "{offered}"
    );
}
