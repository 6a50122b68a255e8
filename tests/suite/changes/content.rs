//! Renamed content, game data, steps that fail, and serde blobs.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use savegame::data::Blob;
use savegame::{ErrorKind, LoadOptions, SaveGame, Store, from_bytes_with, to_bytes};

use super::{migrated, refusal, remarks};
use save::v1;

savegame::schema!(mod save = "tests/suite/changes/content.toml");

pub type Prices = HashMap<&'static str, u32>;

#[derive(SaveGame)]
#[save(schema = save)]
struct Loot {
    id: String,
    unlocked: BTreeSet<String>,
    tiles: Vec<Vec<u16>>,
}

#[derive(Debug, SaveGame)]
#[save(schema = save)]
struct Chest {
    items: Vec<Item>,
}

#[derive(Debug, SaveGame)]
struct Item {
    id: String,
    price: u32,
}

fn loot(id: &str, unlocked: [&str; 2]) -> v1::Loot {
    v1::Loot {
        id: id.into(),
        unlocked: unlocked.map(String::from).into(),
        tiles: vec![vec![6, 7], vec![8]],
    }
}

fn chest(ids: [&str; 2]) -> v1::Chest {
    let items = ids.map(|id| v1::Item { id: id.into() }).into();
    v1::Chest { items }
}

#[test]
fn content_ids_are_renamed_all_at_once() {
    let load = |id| migrated::<Loot>(&loot(id, ["bow", "old_sword"]));
    let ids = ["old_sword", "sword", "bow"].map(|id| load(id).id);
    assert_eq!(ids, ["sword", "long_sword", "bow"]);
    assert_eq!(Vec::from_iter(load("").unlocked), ["bow", "sword"]);
    assert_eq!(load("").tiles, [vec![6, 8], vec![7]]);
}

#[test]
fn ids_that_become_one_key_are_an_error() {
    let error = refusal::<Loot>(&loot("", ["old_sword", "sword"]));
    assert_eq!(
        (error.kind(), error.path()),
        (ErrorKind::Migration, Some("Loot.unlocked"))
    );
}

#[test]
fn asset_paths() {
    #[derive(SaveGame)]
    #[save(schema = save)]
    struct Level {
        music: String,
    }
    let moved = |music: &str| {
        migrated::<Level>(&v1::Level {
            music: music.into(),
        })
        .music
    };
    assert_eq!(moved("sfx/cave.ogg"), "audio/cave.ogg");
    assert_eq!(moved("mods/sfx/cave.ogg"), "mods/sfx/cave.ogg");
}

#[test]
fn a_step_that_needs_game_data() {
    let prices = Prices::from([("axe", 30), ("rope", 2)]);
    let options = LoadOptions::new().lend(&prices);
    let old = chest(["axe", "rope"]);
    let loaded = from_bytes_with::<Chest>(&to_bytes(&old).unwrap(), &options).unwrap();
    let items = loaded
        .value
        .items
        .iter()
        .map(|item| (&*item.id, item.price));
    assert_eq!(Vec::from_iter(items), [("axe", 30), ("rope", 2)]);
    let notes = [
        "Chest.items[0].price: priced at 30",
        "Chest.items[1].price: priced at 2",
    ];
    assert_eq!(remarks(&loaded), notes);

    let cause = refusal::<Chest>(&old).underlying().unwrap().to_string();
    assert!(
        cause.contains("lend one with `LoadOptions::lend`"),
        "{cause}"
    );
}

#[test]
fn a_step_that_fails_names_its_place_and_leaves_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let files = || {
        let paths = fs::read_dir(folder.path())
            .unwrap()
            .map(|entry| entry.unwrap().path());
        BTreeSet::from_iter(paths.map(|path| (fs::read(&path).ok(), path)))
    };
    let store = Store::open(folder.path()).unwrap();
    store.save("Slot 1", &chest(["axe", "moon"])).unwrap();
    let before = files();

    let prices = Prices::from([("axe", 30)]);
    let options = LoadOptions::new().lend(&prices);
    let loaded = store.load_with::<Chest>("Slot 1", &options);
    let error = loaded.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Migration);
    assert_eq!(error.path(), Some("Chest.items[1].price"));
    let message = error.to_string();
    assert!(
        message.contains("the step to version 2 failed at `add Item.price`"),
        "{message}"
    );
    assert_eq!(
        error.underlying().unwrap().to_string(),
        "this item is not for sale"
    );
    assert_eq!(files(), before);
}

#[test]
fn a_change_inside_a_serde_blob() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct FormerWind {
        speed: u8,
    }
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Wind {
        speed: f32,
        gusty: bool,
    }
    #[derive(SaveGame)]
    #[save(schema = save)]
    struct Sky {
        #[save(serde)]
        wind: Wind,
    }
    let wind = Blob::from_serde(&FormerWind { speed: 12 }).unwrap();
    let Sky { wind } = migrated(&v1::Sky { wind });
    assert_eq!((wind.speed, wind.gusty), (12.0, false));
}
