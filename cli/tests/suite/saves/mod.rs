//! The commands that open any save.

mod earlier;
mod editing;
mod protected;
mod put_back;
mod reading;
mod support_desk;
mod tables;
mod versions;

use savegame::{Document, Replace, SaveGame, Section, Store};
use std::collections::BTreeMap;
use std::fs;
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

#[derive(SaveGame, Clone, Debug, PartialEq)]
struct Game {
    bag: Vec<Item>,
    name: String,
    scores: BTreeMap<String, i32>,
    seed: u64,
}

#[derive(SaveGame, Clone, Debug, PartialEq)]
struct Item {
    count: u32,
    kind: Kind,
}

#[derive(SaveGame, Clone, Debug, PartialEq)]
enum Kind {
    Coin,
    Gem { carats: f32 },
}

fn game() -> Game {
    let item = |count, kind| Item { count, kind };
    Game {
        bag: vec![item(3, Kind::Coin), item(1, Kind::Gem { carats: 0.1 })],
        name: "Zoë".into(),
        scores: [("Ann".into(), 10), ("Bo".into(), -2)].into(),
        seed: u64::MAX,
    }
}

fn document() -> Document {
    let mut document = Document::of(&game()).unwrap();
    document.insert_section("mod", Section::opaque(4, vec![1, 2, 3]));
    document.set_thumbnail(Some(b"a picture"));
    document.metadata_mut().title = "At the gate".into();
    document.metadata_mut().play_time = Duration::from_secs(3725);
    document
}

/// A game that refuses to save more than 99 lives.
#[derive(SaveGame, Debug)]
#[save(validate = at_most_99)]
struct Hero {
    lives: u32,
}

fn at_most_99(hero: &HeroSave) -> Result<(), String> {
    match hero.lives {
        ..100 => Ok(()),
        _ => Err("too many lives".into()),
    }
}

/// A folder with the slot `a`.
struct Saves(TempDir);

impl Saves {
    fn new() -> Self {
        let saves = Self(TempDir::new().unwrap());
        saves.add("a", &document());
        saves
    }

    fn store(&self) -> Store {
        let store = Store::open(&self.0).unwrap();
        store.with_clock(|| SystemTime::UNIX_EPOCH + Duration::from_secs(1_900_000_000))
    }

    fn add(&self, slot: &str, document: &Document) {
        self.store()
            .write(slot, document, Replace::Anything)
            .unwrap();
    }

    fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.0.path().join(file)).unwrap()
    }

    fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(file), bytes).unwrap();
    }

    /// The arguments are split at spaces.
    fn run(&self, arguments: &str) -> crate::support::Run {
        crate::support::run(self.0.path(), &arguments.split(' ').collect::<Vec<_>>())
    }

    /// The earlier saves of `file`, as JSON.
    fn earlier(&self, file: &str) -> Vec<serde_json::Value> {
        let listing = self.json(&format!("earlier {file} --json"));
        listing["saves"].as_array().unwrap().clone()
    }

    /// One field of the newest earlier save that was kept for `reason`.
    fn kept(&self, file: &str, reason: &str, field: &str) -> String {
        let saves = self.earlier(file);
        let save = saves.iter().find(|it| it["reason"] == reason);
        save.expect(reason)[field].as_str().unwrap().to_owned()
    }

    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments).stdout).unwrap()
    }
}
