//! A save that describes its serde values, in a section and in the header.

use savegame::adapter::Serde;
use savegame::{Document, LoadOptions, SaveGame};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The file has these fields and variants in the opposite order.
#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Class {
    Mage { level: u8, mana: u16 },
    Knight,
}

#[derive(SaveGame, Debug, PartialEq)]
struct Party {
    #[save(with = Vec<Serde>)]
    members: Vec<Class>,
    #[save(serde)]
    motto: (String, i32),
}

#[test]
fn described_serde_values_load_by_name() {
    let expected = Party {
        members: vec![
            Class::Knight,
            Class::Mage {
                level: 2,
                mana: 300,
            },
        ],
        motto: ("on".into(), -1),
    };
    let document = Document::from_bytes(&super::bytes("serde.sav"))
        .unwrap()
        .value;
    assert_eq!(document.get::<Party>("main").unwrap().value, expected);
    let fields = document.metadata().fields.as_ref().unwrap();
    assert_eq!(fields.get::<Party>().unwrap().value, expected);
}

/// Its impls disagree on a name, and it has each kind of part that an outline sums up.
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Odd {
    #[serde(rename(serialize = "out", deserialize = "in"))]
    classes: Vec<Class>,
    numbers: (u8, u16, u32, u64, u128, i8, i16, i32, i64, i128, f32, f64),
    others: (
        bool,
        char,
        String,
        Option<()>,
        Option<u8>,
        std::ffi::CString,
    ),
    map: BTreeMap<u8, Result<Unit, Pair>>,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Unit;

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Pair(u8, u8);

#[derive(SaveGame, Debug, PartialEq)]
struct Oddity(#[save(serde)] Odd);

#[test]
fn a_value_that_goes_by_position_still_has_its_sum() {
    let expected = Oddity(Odd {
        classes: vec![Class::Knight, Class::Mage { level: 2, mana: 3 }],
        numbers: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11.0, 12.0),
        others: (true, 'a', "b".into(), Some(()), None, c"c".into()),
        map: [(1, Ok(Unit)), (2, Err(Pair(3, 4)))].into(),
    });
    let loaded: Oddity = super::load("serde-by-position.sav", &LoadOptions::new());
    assert_eq!(loaded, expected);
}
