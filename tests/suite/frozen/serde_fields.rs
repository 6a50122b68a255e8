//! A save that describes its serde values, in a section and in the header.

use savegame::adapter::Serde;
use savegame::{Document, SaveGame};
use serde::{Deserialize, Serialize};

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
