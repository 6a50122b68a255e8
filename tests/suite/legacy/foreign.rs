//! Library types that serde writes in another form than their type in a schema.

use savegame::legacy::{Layout, Original, convert};
use savegame::{ErrorKind, FromSave, LoadOptions, Result, SaveGame};
use serde::de::DeserializeSeed;
use serde::{Deserialize, Serialize};
use slotmap::{DefaultKey, DenseSlotMap, Key, SecondaryMap, SlotMap, SparseSecondaryMap};
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, SystemTime};
use uuid::Uuid;

#[derive(Serialize, Deserialize, SaveGame)]
struct Monster {
    target: DefaultKey,
    bag: DenseSlotMap<DefaultKey, Option<u8>>,
}

#[derive(Serialize, SaveGame)]
struct Dungeon {
    monsters: SlotMap<DefaultKey, Monster>,
    names: SecondaryMap<DefaultKey, String>,
    burning: SparseSecondaryMap<DefaultKey, u16>,
    visits: Vec<(Uuid, SystemTime)>,
    depths: (Range<i8>, RangeInclusive<u16>),
}

fn dungeon() -> Dungeon {
    let monster = |target| {
        let mut bag = DenseSlotMap::new();
        bag.insert(Some(3));
        Monster { target, bag }
    };
    let mut monsters = SlotMap::new();
    let [first, dead] = [(); 2].map(|()| monsters.insert(monster(DefaultKey::null())));
    monsters.remove(first);
    let bat = monsters.insert(monster(dead));
    let dragon = monsters.insert(monster(bat));
    monsters.remove(dead);
    let time = SystemTime::UNIX_EPOCH + Duration::new(1_700_000_000, 5);
    Dungeon {
        monsters,
        names: [(dragon, "Smaug".to_owned())].into_iter().collect(),
        burning: [(bat, 300)].into_iter().collect(),
        visits: vec![(Uuid::from_u128(0xab << 112 | 7), time)],
        depths: (-1..4, 2..=300),
    }
}

fn layout() -> Layout {
    Layout::of::<Dungeon>()
        .order(
            "Dungeon",
            &["monsters", "names", "burning", "visits", "depths"],
        )
        .order("Monster", &["target", "bag"])
        .holds("Dungeon.burning", Original::SparseSecondaryMap)
        .holds("Dungeon.visits", Original::Uuid)
}

/// With varints, in which the sign of a number changes its bytes.
fn through_bincode<T: Serialize + FromSave>(value: &T, layout: Layout) -> Result<T> {
    let config = bincode::config::standard();
    let file = bincode::serde::encode_to_vec(value, config).unwrap();
    let save = convert::<T, _>(&file, &[layout], &LoadOptions::new(), |seed| {
        bincode::serde::seed_decode_from_slice(seed, &file, config)
    })?;
    Ok(savegame::from_bytes(&save)?.value)
}

fn from_json(file: &str) -> Result<Dungeon> {
    let save = convert::<Dungeon, _>(file.as_bytes(), &[layout()], &LoadOptions::new(), |seed| {
        let mut json = serde_json::Deserializer::from_str(file);
        let parsed = seed.deserialize(&mut json)?;
        json.end().map(|()| (parsed, file.len()))
    })?;
    Ok(savegame::from_bytes(&save)?.value)
}

#[test]
fn slot_maps_keys_times_ranges_and_uuids_come_along() {
    let (old, timed) = (
        dungeon(),
        layout().holds("Dungeon.visits", Original::SystemTime),
    );
    let from_text = from_json(&serde_json::to_string(&old).unwrap());
    for new in [through_bincode(&old, timed), from_text] {
        assert_eq!(new.unwrap().capture().unwrap(), old.capture().unwrap());
    }
}

#[test]
fn a_time_is_not_taken_for_a_tuple() {
    let unvisited = Dungeon {
        visits: Vec::new(),
        ..dungeon()
    };
    let error = through_bincode(&unvisited, layout()).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert!(error.to_string().contains("`Dungeon.visits`"), "{error}");
    let misspelt = layout().holds("Dungeon.visit", Original::SystemTime);
    let error = through_bincode(&dungeon(), misspelt).err().unwrap();
    assert!(
        error.to_string().contains("no field `Dungeon.visit`"),
        "{error}"
    );
}

#[test]
fn a_tuple_with_a_library_types_shape_is_read_as_a_tuple() {
    type Tiles = (BTreeMap<(u32, u32), u8>, Vec<u32>);
    #[derive(Debug, PartialEq, Serialize, SaveGame)]
    struct Board(Tiles, (i64, u32));

    let board = Board(([((2, 4), 1)].into(), vec![9]), (-6, 1));
    let layout = Layout::of::<Board>()
        .holds("Board.0", Original::Tuple)
        .holds("Board.1", Original::Tuple);
    assert_eq!(through_bincode(&board, layout).unwrap(), board);
}

#[test]
fn a_slot_or_a_pair_that_serde_would_not_write_is_refused() {
    let file = serde_json::to_string(&dungeon()).unwrap();
    for (sound, broken) in [
        (r#""value":null,"version":2"#, r#""value":null,"version":3"#),
        (r#""value":300,"version":3"#, r#""value":300,"version":2"#),
        (r#""value":300,"version":3"#, r#""value":300"#),
        (r#""value":300,"#, r#""value":300,"value":1,"#),
        (r#""start":-1,"end":4"#, r#""start":-1"#),
        (r#""start":-1,"end":4"#, r#""start":-1,"start":4"#),
        (r#""start":-1,"end":4"#, r#""start":-1,"version":4"#),
        (r#""start":-1,"end":4"#, r#""start":-1,"end":4,"end":5"#),
        ("00ab0000-", "+0ab0000-"),
    ] {
        let error = from_json(&file.replace(sound, broken)).err().expect(broken);
        assert_eq!(error.kind(), ErrorKind::NotASave, "{broken}");
    }
}
