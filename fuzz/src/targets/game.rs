//! A game with every kind of type, and one step.

use savegame::adapter::Packed;
use savegame::data::{Blob, Set};
use savegame::{SaveGame, Section};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::super::save;

#[derive(SaveGame)]
#[save(schema = save)]
pub struct Game {
    bag: Vec<Item>,
    #[save(with = [Packed; 3])]
    grid: [i16; 3],
    marks: BTreeMap<Kind, BTreeSet<char>>,
    nothing: Vec<()>,
    numbers: (u8, i8, i32, u64, i128, f32, f64, bool),
    outcome: Result<Duration, String>,
    #[save(serde)]
    rng: Opaque,
    score: u32,
}

/// Serde sees a `Result` as an enum, and a `Range` as a struct.
type Opaque = (
    Vec<Option<String>>,
    BTreeMap<u64, Result<char, ()>>,
    std::ops::Range<i16>,
);

#[derive(SaveGame)]
struct Item {
    id: String,
    inside: Option<Box<Item>>,
    kind: Kind,
}

#[derive(SaveGame, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Coin,
    Gem { carats: u8 },
}

/// One save in each version.
pub fn sections() -> [Section; 2] {
    use save::v1;

    let item = |kind, inside| v1::Item {
        id: "old_sword".into(),
        inside,
        kind,
    };
    let gem = || v1::Kind::Gem { carats: 3 };
    let opaque: Opaque = (
        vec![None, Some("seed".into())],
        [(300, Ok('é')), (7, Err(()))].into(),
        -1..300,
    );
    let old = v1::Game {
        bag: vec![
            item(
                v1::Kind::Token("t".into()),
                Some(Box::new(item(gem(), None)))
            );
            4
        ],
        grid: [-1, 0, 300].map(Packed),
        marks: [
            (gem(), Set::from(['a', '洞'])),
            (v1::Kind::Coin, Set::new()),
        ]
        .into(),
        nothing: vec![(); 2],
        numbers: (1, -2, 70_000, u64::MAX, i128::MIN, 0.5, f64::NAN, true),
        outcome: Ok(Duration::from_millis(1500)),
        rng: Blob::from_serde(&opaque).unwrap(),
        score: 50,
    };
    let old = Section::of(&old).unwrap();
    let new = Section::of(&old.get::<Game>().unwrap().value).unwrap();
    [old, new]
}
