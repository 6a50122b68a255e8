//! `optional`, `defaults` and `formerly`.

use savegame_codegen::schema::model::Obstacle;

use super::{compile, first, then};

const TABLES: &str = r#"[version.struct.Game]
gold = "u32"
hero = "Hero"
[version.struct.Hero]
hp = "u8"
luck = { type = "u8", default = 0 }
[version.struct.Pos]
0 = "u8""#;

fn message(text: &str) -> String {
    compile(text).unwrap_err().problems()[0].message.clone()
}

/// The versions whose saves hold nothing of `Hero.luck` if they lack it.
fn traced(changes: &str) -> Result<Vec<u32>, Obstacle> {
    let text = then(&first(TABLES), changes) + "defaults = { 'Hero.luck' = 1 }";
    let optional = compile(&text).unwrap().as_optional("Hero.luck")?;
    Ok(optional.former.iter().map(|it| it.0).collect())
}

#[test]
fn a_field_is_traced_only_while_no_other_data_can_get_into_it() {
    for harmless in [
        "{ change = 'Hero.luck', expr = 'field + 1' }",
        "{ change = 'Game.gold', expr = 'old.hero.luck.into()' }",
        "{ fixup = 'Hero', expr = 'new.hp = 1' }",
    ] {
        assert_eq!(traced(harmless), Ok(vec![2, 1]), "{harmless}");
    }
    for from_outside in [
        "{ change = 'Game.hero', expr = 'Hero { luck: old.hero.hp, ..field }' }",
        "{ fixup = 'Game', expr = 'new.hero.luck = old.hero.hp' }",
    ] {
        assert_eq!(traced(from_outside), Ok(vec![2]), "{from_outside}");
    }
    for computed in [
        "{ change = 'Hero.luck', expr = 'old.hp' }",
        "{ fixup = 'Hero', expr = 'new.luck = new.hp' }",
    ] {
        assert!(
            matches!(traced(computed), Err(Obstacle::Computed(_))),
            "{computed}"
        );
    }
}

#[test]
fn only_a_named_field_with_a_default_can_be_optional() {
    let schema = compile(&first(TABLES)).unwrap();
    let obstacles =
        ["Hero.hp", "Pos.0", "Hero.mana", "Hero"].map(|it| schema.as_optional(it).unwrap_err());
    let expected = [
        Obstacle::NoDefault,
        Obstacle::Positional,
        Obstacle::Unknown,
        Obstacle::Unknown,
    ];
    assert_eq!(obstacles, expected);
}

#[test]
fn a_seal_covers_defaults_and_the_name_that_it_was_made_under() {
    let text = then(&first(TABLES), "") + "defaults = { 'Hero.hp' = 1 }\n";
    let schema = compile(&text).unwrap();
    let sealed = format!("{text}seal = '{}'", schema.seal(&schema.versions[1]));
    let renamed = |last| {
        sealed.replace(
            "name = \"game\"",
            &format!("name = 'x'\nformerly.game = {last}"),
        )
    };
    compile(&renamed(2)).unwrap();
    assert!(message(&renamed(1)).contains("the schema's name"));
    assert!(message(&renamed(3)).starts_with("there is no version 3"));
    assert!(message(&sealed.replace("hp' = 1", "hp' = 2")).contains("values or defaults"));
    assert!(
        message(&text.replace("'Hero.hp'", "Hero.hp"))
            .starts_with("this version has no field `Hero`")
    );
}
