use crate::*;
use savegame::value::Value;
use savegame_desk::path::section_fits;
use savegame_desk::tools::{matches, remove_each, set_each};

fn game_of(value: Value) -> Game {
    Section::from(value).get().unwrap().value
}

#[test]
fn a_star_leads_to_every_child_that_has_the_rest() {
    let value = Value::of(&game(5)).unwrap();
    let paths = |pattern| {
        Vec::from_iter(
            matches(value.root(), pattern)
                .unwrap()
                .into_iter()
                .map(|it| it.path),
        )
    };
    assert_eq!(
        paths("Game.bag[*].kind.cut"),
        ["bag[1].kind.Gem.cut", "bag[4].kind.Gem.cut"]
    );
    assert_eq!(paths("scores.*[1]"), [r#"scores["Ann"][1]"#]);
    let error = matches(value.root(), "bag[*].cuont").err().unwrap();
    assert!(
        error.to_string().contains("it has `count`, `kind`"),
        "{error}"
    );
}

#[test]
fn one_edit_reaches_every_match_also_in_serde_values() {
    let value = Value::of(&game(5)).unwrap();
    let at = |pattern| matches(value.root(), pattern).unwrap();
    let rainy = game_of(set_each(&value, &at("weather[*].rain"), "70000").unwrap());
    assert_eq!(
        rainy,
        Game {
            weather: vec![Cloud { rain: 70_000 }; 2],
            ..game(5)
        }
    );
    let scores = game_of(remove_each(&value, &at("scores[*][0]")).unwrap()).scores;
    assert_eq!(Vec::from_iter(scores.into_values()), [vec![2], vec![]]);
    assert_eq!(
        game_of(remove_each(&value, &at("bag[*]")).unwrap()),
        game(0)
    );
    assert!(set_each(&value, &at("seen[*]"), "[0, 0]").is_err());
    assert!(remove_each(&value, &at("bag[*].count")).is_err());
}

#[test]
fn a_star_in_a_sections_name_is_any_text() {
    assert!(section_fits("world/actors/cave/Orc", "*/actors/*/Orc"));
    assert!(!section_fits("aba", "ab*ba") && !section_fits("main2", "main"));
}
