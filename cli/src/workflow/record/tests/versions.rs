//! What one `record` makes of each kind of edit.

use super::{Game, code};

#[test]
fn what_loses_nothing_needs_no_answer() {
    let mut game = Game::new(
        "struct.Game = { hp = 'u16', kind = 'Kind' }
         enum.Kind = { Gem = { carats = 'u8' } }",
    );
    let entries = game.record(
        "struct.Game = { hp = 'u32', kind = 'Kind', lives = { type = 'u8', default = 3 }, pet = 'Option<Pet>' }
         struct.Pet = { age = { type = 'u8', default = 1 } }
         enum.Kind = { Gem = { carats = 'u8', flaws = 'Set<u8>' }, Key = ['u8'] }",
        &[],
    );
    let expected = [
        "add = Game.lives, type = u8, value = 3",
        "add = Game.pet, type = Option<Pet>, value = None",
        "add = Kind.Key, type = [u8]",
        "add = Kind.Gem.flaws, type = Set<u8>, value = []",
        "change = Game.hp, type = u32",
    ];
    assert_eq!(entries, expected);
    let table = "\n[version.struct.Pet]\nage = { type = \"u8\", default = 1 }\n";
    assert!(game.text().ends_with(table), "{}", game.text());
}

#[test]
fn a_new_slot_map_is_empty() {
    let ty = "(Map<(u32, u32), u8>, Vec<u32>)";
    let new = format!("struct.Game = {{ traps = '{ty}' }}");
    let entries = Game::new("struct.Game = {}").record(&new, &[]);
    assert_eq!(
        entries,
        [format!("add = Game.traps, type = {ty}, value = [{{}}, []]")]
    );
}

#[test]
fn equal_code_changes_nothing() {
    let tables = "struct.Game = { hp = 'u16' }";
    let mut game = Game::new(tables);
    game.record(tables, &[]);
    assert_eq!(game.text(), Game::new(tables).text());
}

#[test]
fn a_value_is_never_made_up() {
    let (old, new) = ("struct.Game = {}", "struct.Game = { name = 'String' }");
    let entries = Game::new(old).record(new, &[]);
    assert!(entries[0].starts_with("add = Game.name, type = String, expr = 'compile_error!("));
    let entries = Game::new(old).record(new, &["--value Game.name=Ann Lee"]);
    assert_eq!(entries, ["add = Game.name, type = String, value = Ann Lee"]);
}

#[test]
fn an_unwritten_expr_can_be_answered_later() {
    let mut game = Game::new("struct.Game = { score = 'u8' }");
    let new = "struct.Game = { best = 'u8', lives = 'u8' }";
    game.record(new, &["--rename Game.score=best"]);
    assert_eq!(
        game.record(new, &["--value Game.lives=3"]),
        [
            "rename = Game.score, to = best",
            "add = Game.lives, type = u8, value = 3"
        ]
    );
    assert_eq!(game.text().matches("[[version]]").count(), 2);
    assert!(!game.text().contains("draft"));
}

#[test]
fn a_lost_field_beside_a_new_one_is_a_question() {
    let old = "struct.Game = { score = 'u32' }";
    let new = "struct.Game = { best_score = { type = 'u64', default = 0 } }";
    let offered = ["--rename Game.score=best_score", "--remove Game.score"];
    assert_eq!(Game::new(old).asks(new), offered);
    let renamed = [
        "rename = Game.score, to = best_score",
        "change = Game.best_score, type = u64",
    ];
    assert_eq!(Game::new(old).record(new, &offered[..1]), renamed);
    let removed = [
        "add = Game.best_score, type = u64, value = 0",
        "remove = Game.score",
    ];
    assert_eq!(Game::new(old).record(new, &offered[1..]), removed);
    assert_eq!(Game::new(old).record("struct.Game = {}", &[]), removed[1..]);
}

#[test]
fn a_move_waits_for_code_where_both_ends_are_in_reach() {
    let flat = "struct.Game = { hp = 'u8', stats = 'Stats' }\nstruct.Stats = {}";
    let nested =
        "struct.Game = { stats = 'Stats' }\nstruct.Stats = { hp = { type = 'u8', default = 0 } }";
    assert_eq!(
        Game::new(flat).asks(nested),
        ["--move Game.hp=Stats.hp", "--remove Game.hp"]
    );
    let down = Game::new(flat).record(nested, &["--move Game.hp=Stats.hp"]);
    assert!(
        down[2].starts_with("fixup = Game, expr = 'compile_error!("),
        "{down:?}"
    );
    let up = Game::new(nested).record(flat, &["--rename Stats.hp=Game.hp"]);
    assert!(up[0].contains("make Game.hp from Stats.hp"), "{up:?}");
    let into_new =
        Game::new("struct.Game = { hp = 'u8' }").record(nested, &["--move Game.hp=Stats.hp"]);
    assert!(
        into_new[0].contains("make Game.stats from Game.hp"),
        "{into_new:?}"
    );
}

#[test]
fn a_lossy_change_is_a_question() {
    let (old, new) = (
        "struct.Game = { hp = 'u32' }",
        "struct.Game = { hp = 'u8' }",
    );
    assert_eq!(
        Game::new(old).asks(new),
        ["--expr Game.hp", "--remove Game.hp"]
    );
    let later = Game::new(old).record(new, &["--expr Game.hp"]);
    assert!(later[0].starts_with("change = Game.hp, type = u8, expr = 'compile_error!("));
    let now = Game::new(old).record(new, &["--expr Game.hp=field.try_into()?"]);
    assert_eq!(
        now,
        ["change = Game.hp, type = u8, expr = field.try_into()?"]
    );
    let anew = Game::new(old).record(new, &["--remove Game.hp", "--value Game.hp=9"]);
    assert_eq!(
        anew,
        ["remove = Game.hp", "add = Game.hp, type = u8, value = 9"]
    );
}

#[test]
fn a_lost_variant_needs_a_fate() {
    let holders = "struct.Game = { bag = 'Vec<Item>' }\nstruct.Item = { kind = 'Kind' }\n";
    let old = format!("{holders}enum.Kind = {{ Coin = [], Token = ['u8'] }}");
    let new = format!("{holders}enum.Kind = {{ Coin = [] }}");
    assert_eq!(Game::new(&old).asks(&new).len(), 3);
    for (flag, entry) in [
        (
            "--value Kind.Token=Coin",
            "remove = Kind.Token, value = Coin",
        ),
        (
            "--discard Kind.Token=Item",
            "remove = Kind.Token, discard = Item",
        ),
        (
            "--expr Kind.Token=Kind::Coin",
            "remove = Kind.Token, expr = Kind::Coin",
        ),
    ] {
        assert_eq!(Game::new(&old).record(&new, &[flag]), [entry]);
    }
    let renamed = old.replace("Token = ['u8']", "Chip = ['u16']");
    assert_eq!(
        Game::new(&old).record(&renamed, &["--rename Kind.Token=Chip"]),
        [
            "rename = Kind.Token, to = Chip",
            "change = Kind.Chip.0, type = u16"
        ]
    );
}

#[test]
fn a_renamed_type_takes_its_instances_along() {
    let old = "struct.Game = { a = 'Slot<Item>', b = 'Slot<u8>' }
               struct.'Slot<Item>' = { it = 'Item' }
               struct.'Slot<u8>' = { it = 'u8' }
               struct.Item = {}";
    let new = old.replace("Item", "Gear").replace("u8", "u16");
    assert_eq!(
        Game::new(old).asks(&new),
        ["--rename Item=Gear", "--remove Item"]
    );
    let expected = [
        "rename = Item, to = Gear",
        "rename = Slot<u8>, to = Slot<u16>",
        "change = Slot<u16>.it, type = u16",
    ];
    assert_eq!(
        Game::new(old).record(&new, &["--rename Item=Gear"]),
        expected
    );
}

#[test]
fn names_can_be_swapped() {
    let tables = "struct.Game = { x = 'A', y = 'B' }\nstruct.A = { n = 'u8' }\nstruct.B = {}";
    let swapped = "struct.Game = { x = 'A', y = 'B' }\nstruct.A = {}\nstruct.B = { n = 'u8' }";
    let flags = [
        "--rename Game.x=y",
        "--rename Game.y=x",
        "--rename A=B",
        "--rename B=A",
    ];
    let expected = [
        "rename = B, to = _B",
        "rename = A, to = B",
        "rename = _B, to = A",
        "rename = Game.y, to = _y",
        "rename = Game.x, to = y",
        "rename = Game._y, to = x",
    ];
    assert_eq!(Game::new(tables).record(swapped, &flags), expected);
}

#[test]
fn a_tuple_that_may_have_shifted_is_a_question() {
    let (old, new) = (
        "enum.Move = { To = ['u8', 'u8'] }",
        "enum.Move = { To = ['u8'] }",
    );
    assert!(
        Game::new(old)
            .asks(new)
            .contains(&"--rename Move.To.1=0".to_owned())
    );
    assert_eq!(
        Game::new(old).record(new, &["--rename Move.To.1=0"]),
        ["remove = Move.To.0", "rename = Move.To.1, to = 0"]
    );
    let longer = "enum.Move = { To = ['u8', 'Vec<u8>'] }";
    let added = ["add = Move.To.1, type = Vec<u8>, value = []"];
    assert_eq!(Game::new(new).record(longer, &[]), added);
}

#[test]
fn a_root_that_this_build_lacks_stays() {
    let old = "struct.Game = {}\nstruct.Replay = { at = 'Tick' }\nstruct.Tick = {}";
    let new = "struct.Game = { hp = 'Vec<u8>' }";
    let added = "add = Game.hp, type = Vec<u8>, value = []";
    assert_eq!(Game::new(old).record(new, &[]), [added]);
    let removed = [added, "remove = Replay", "remove = Tick"];
    assert_eq!(Game::new(old).record(new, &["--remove Replay"]), removed);
    let offered = ["--rename Game=World", "--remove Game", "--keep Game"];
    assert_eq!(
        Game::new("struct.Game = {}").asks("struct.World = {}"),
        offered
    );
}

#[test]
fn a_struct_that_becomes_an_enum_is_declared_anew() {
    let old = "struct.Game = { mode = 'Mode' }\nstruct.Mode = { hard = 'bool' }";
    let new = "struct.Game = { mode = 'Mode' }\nenum.Mode = { Easy = [], Hard = [] }";
    assert_eq!(
        Game::new(old).asks(new),
        ["--expr Game.mode", "--remove Game.mode"]
    );
    assert_eq!(
        Game::new(old).record(new, &["--expr Game.mode=Mode::Easy"]),
        [
            "remove = Mode",
            "change = Game.mode, type = Mode, expr = Mode::Easy"
        ]
    );
}

#[test]
fn a_wrong_flag_is_an_error() {
    let new = code("struct.Game = { best = 'u8' }");
    for (flags, cause) in [
        (&["--rename Game.score=bset"][..], "write one of `best`"),
        (
            &["--remove Game.score", "--remove Game.scor"],
            "`--remove Game.scor` fits no change",
        ),
        (
            &["--remove Game.score", "--value Game.best=300"],
            "from 0 to 255",
        ),
        (
            &["--move Game.score=Stats.best"],
            "cannot move to `Stats.best`",
        ),
        (
            &["--remove Game.score", "--expr Game.best=1 +"],
            "not valid Rust",
        ),
    ] {
        let error = Game::new("struct.Game = { score = 'u8' }").try_record(&new, flags);
        let error = error.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_same_flags_again_convert_nothing_twice() {
    let (mut game, new) = (
        Game::new("struct.Game = { time = 'u32' }"),
        "struct.Game = { time = 'f32' }",
    );
    let flags = ["--expr Game.time=field as f32 / 1000.0"];
    game.record(new, &flags);
    let recorded = game.text().to_owned();
    let error = game.try_record(&code(new), &flags).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("version 2 equals the code already"),
        "{error}"
    );
    assert_eq!(game.text(), recorded);
}
