//! The tests of `savegame-desk`.

mod browsing;
mod editing;
mod patterns;
mod salvage;
mod tables;

use savegame::{Document, SaveGame, Section};
use savegame_desk::{Access, Edit, Save};
use std::collections::{BTreeMap, BTreeSet};

#[derive(SaveGame, Clone, Debug, PartialEq)]
struct Game {
    bag: Vec<Item>,
    gold: u32,
    name: String,
    pet: Option<Option<Wrapped>>,
    scores: BTreeMap<String, Vec<u8>>,
    seen: BTreeSet<(u8, u8)>,
    #[save(serde)]
    weather: Vec<Cloud>,
    zone: [u16; 2],
}

#[derive(SaveGame, Clone, Debug, PartialEq)]
struct Wrapped(Item);

#[derive(SaveGame, Clone, Debug, PartialEq)]
struct Item {
    count: u32,
    kind: Kind,
}

#[derive(SaveGame, Clone, Debug, PartialEq)]
enum Kind {
    Box(Box<Item>),
    Coin,
    Gem { carats: f32, cut: u8 },
}

#[derive(serde::Serialize, serde::Deserialize, Clone, Debug, PartialEq)]
struct Cloud {
    rain: u32,
}

fn game(items: u32) -> Game {
    let item = |count: u32| Item {
        count,
        kind: match count % 3 {
            0 => Kind::Coin,
            1 => Kind::Gem {
                carats: 0.5,
                cut: 7,
            },
            _ => Kind::Box(Box::new(Item {
                count,
                kind: Kind::Coin,
            })),
        },
    };
    Game {
        bag: (0..items).map(item).collect(),
        gold: 50,
        name: "Zoë".into(),
        pet: Some(Some(Wrapped(item(4)))),
        scores: [("Ann".into(), vec![1, 2]), ("Bo".into(), vec![3])].into(),
        seen: [(1, 2), (3, 4)].into(),
        weather: vec![Cloud { rain: 1 }, Cloud { rain: 2 }],
        zone: [8, 9],
    }
}

fn document(game: &Game) -> Document {
    let mut document = Document::of(game).unwrap();
    document.insert_section("a-mod", Section::opaque(4, vec![1, 2, 3]));
    document.metadata_mut().title = "At the gate".into();
    document
}

fn file(game: &Game) -> Vec<u8> {
    document(game).to_bytes().unwrap()
}

fn open(file: &[u8]) -> Save {
    Save::open(file, None, &Access::default())
}

fn frozen(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/../tests/frozen/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn loaded(save: &Save) -> Game {
    savegame::from_bytes(&save.to_bytes().unwrap())
        .unwrap()
        .value
}

fn set(path: &str, json: &str) -> Edit {
    Edit::Set {
        path: path.into(),
        json: json.into(),
    }
}
