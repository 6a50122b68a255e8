//! Recording what some builds lack.

use super::{Game, code};
use crate::workflow::builds::Scan;
use crate::workflow::builds::union::union;
use crate::workflow::edit::Editor;
use crate::workflow::live::Live;
use crate::workflow::optional;

const BARE: &str = "struct.Game = { hp = 'u8' }";

fn builds(all: &[&str]) -> Live {
    union(
        all.iter().map(|it| code(it)).collect(),
        &Scan::default(),
        None,
    )
    .unwrap()
}

fn released(tables: &str) -> Game {
    let game = Game::new(tables);
    let (schema, mut editor) = (game.0.compile().unwrap(), Editor::new(game.text()).unwrap());
    editor.seal(None, 1, schema.seal(&schema.versions[0]), None);
    Game::with_text(&editor.text())
}

fn findings(game: &Game, live: &Live) -> usize {
    optional::check(&game.0, &game.0.compile().unwrap(), live)
}

#[test]
fn a_released_field_gets_its_default_in_a_new_version() {
    let mut game = released("struct.Game = { hp = 'u8', luck = 'u8' }");
    let without_default = builds(&["struct.Game = { hp = 'u8', luck = 'u8' }", BARE]);
    let error = Game::with_text(game.text())
        .try_record(&without_default, &[])
        .unwrap_err();
    assert!(
        error.to_string().contains("give it `#[save(default)]`"),
        "{error}"
    );

    let live = builds(&[
        "struct.Game = { hp = 'u8', luck = { type = 'u8', default = 4 } }",
        BARE,
    ]);
    assert_eq!(findings(&game, &live), 1);
    for _ in 0..2 {
        game.try_record(&live, &[]).unwrap();
        assert!(
            game.text().contains("optional = [\n  \"Game.luck\",\n]"),
            "{}",
            game.text()
        );
        assert!(
            game.text()
                .ends_with("number = 2\ndefaults = { \"Game.luck\" = 4 }\n"),
            "{}",
            game.text()
        );
        assert_eq!(findings(&game, &live), 0);
    }
}

#[test]
fn a_drafts_defaults_follow_a_rename_and_keep_a_value_that_was_typed() {
    let tables =
        |name: &str| format!("struct.Game = {{ hp = 'u8', {name} = 'Vec<u8>', x = 'u8' }}");
    let mut game =
        released(&tables("maps")).and_draft("defaults = { 'Game.maps' = [], 'Game.x' = 9 }");
    let live = builds(&[&tables("charts"), BARE]);
    game.try_record(&live, &["--rename Game.maps=charts"])
        .unwrap();
    assert!(
        game.text()
            .contains(r#"defaults = { "Game.charts" = [], "Game.x" = 9 }"#),
        "{}",
        game.text()
    );
}

#[test]
fn a_field_that_an_unreleased_step_fills_from_others_cannot_be_optional() {
    let live = builds(&[
        "struct.Game = { hp = 'u8', luck = { type = 'u8', default = 0 } }",
        BARE,
    ]);
    let mut game = released(BARE);
    game.try_record(&live, &["--expr Game.luck=old.hp"])
        .unwrap();
    assert_eq!(findings(&game, &live), 1);
}

#[test]
fn a_member_of_another_platform_stays_with_what_it_holds() {
    let tables = "struct.Game = { hp = 'u8', pad = 'Option<Pad>' }\nstruct.Pad = { id = 'u8' }";
    let (game, mut scan) = (released(tables), Scan::default());
    scan.types.insert("Game".to_owned());
    let schema = game.0.compile().unwrap();
    let differences = |scan: &Scan| {
        let live = union(vec![code(BARE)], scan, Some(&schema)).unwrap();
        live.differences(&schema.versions[0].types)
    };
    assert_eq!(differences(&scan), ["`Game.pad` is only in the schema"]);
    scan.gated.insert("Game.pad".to_owned());
    assert_eq!(differences(&scan), [""; 0]);
}

#[test]
fn a_field_with_two_types_in_two_builds_is_an_error() {
    let both = vec![code(BARE), code("struct.Game = { hp = 'u16' }")];
    let error = union(both, &Scan::default(), None)
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.starts_with("`Game.hp` is `u8` in one build and `u16` in another"),
        "{error}"
    );
}
