//! Serde fields without the game's types: paths, edits, diffs and JSON.

use super::{FORMER, FormerStats, STATS, Stats, held};
use savegame::adapter::Serde;
use savegame::data::Blob;
use savegame::value::Value;
use savegame::{Document, Limits, SaveGame, Section};
use std::collections::BTreeMap;

#[derive(SaveGame, Debug, PartialEq)]
struct Game<T> {
    #[save(with = Vec<Serde>)]
    party: Vec<T>,
    #[save(with = Option<Serde>)]
    quest: Option<Option<u8>>,
    raw: Vec<Blob>,
    #[save(serde)]
    scores: BTreeMap<String, Result<u8, String>>,
}

fn game<T: Clone>(stats: T) -> Game<T> {
    Game {
        party: vec![stats; 2],
        quest: Some(None),
        raw: vec![Blob(vec![255]), Blob::from_serde(&"ff".to_owned()).unwrap()],
        scores: [("Ann".into(), Ok(3))].into(),
    }
}

#[test]
fn a_value_shows_the_names_inside() {
    assert_eq!(
        Value::of(&game(FORMER)).unwrap().root().to_string(),
        r#"{"party": [{"hp": 10, "gold": 999}, {"hp": 10, "gold": 999}], "quest": {"Some": null}, "raw": ["ff", "ff"], "scores": {"Ann": {"Ok": 3}}}"#
    );
}

#[test]
fn edits_reach_inside_and_keep_every_structure() {
    let saved = Value::of(&game(FORMER)).unwrap();
    let mut value = saved.clone();
    let long_name = "B".repeat(300);
    value.set("party[0].hp", &70_000_u32).unwrap();
    value
        .set_json("party[2]", r#"{"gold": 1, "hp": 2}"#)
        .unwrap();
    value
        .set_json(&format!("scores.{long_name}"), r#"{"Ok": 4}"#)
        .unwrap();
    value.remove("scores.Ann").unwrap();
    assert!(value.set("party[1].hp", &true).is_err());
    assert!(value.set_json("party[1]", r#"{"hp": 1}"#).is_err());

    let first = saved.root().diff(value.root()).next().unwrap();
    assert_eq!(first.to_string(), "party[0].hp: 10 -> 70000");
    let mut expected = game(STATS);
    expected.party[0].hp = 70_000;
    expected.party.push(Stats { gold: 1, hp: 2 });
    expected.scores = [(long_name, Ok(4))].into();
    assert_eq!(
        Section::from(value).get::<Game<Stats>>().unwrap().value,
        expected
    );
}

#[test]
fn a_diff_goes_by_name_and_not_by_bytes() {
    let swapped = Stats { gold: 10, hp: 999 };
    let old = Value::of(&held(FORMER)).unwrap();
    let count = |new| {
        old.root()
            .diff(Value::of(&held(new)).unwrap().root())
            .count()
    };
    assert_eq!((count(STATS), count(swapped)), (0, 2));
}

#[test]
fn json_takes_names_out_and_back() {
    let document = Document::of(&game(FORMER)).unwrap();
    let json = document.to_json().unwrap().to_string();
    let again = Document::from_json(&json, &Limits::default()).unwrap();
    assert_eq!(
        again.get::<Game<FormerStats>>("main").unwrap().value,
        game(FORMER)
    );
    assert_eq!(again.to_json().unwrap().to_string(), json);

    let edited = Document::from_json(&json.replace("999", "5"), &Limits::default()).unwrap();
    let loaded = edited.get::<Game<Stats>>("main").unwrap().value;
    assert_eq!(loaded, game(Stats { gold: 5, hp: 10 }));
}
