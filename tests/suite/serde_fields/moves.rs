//! A serde field that moves to another root.

use savegame::{Document, SaveGame};
use serde::{Deserialize, Serialize};

savegame::schema!(mod before = "tests/suite/serde_fields/before_move.toml");
savegame::schema!(mod after = "tests/suite/serde_fields/after_move.toml");

#[derive(SaveGame)]
#[save(schema = before)]
struct Weather {
    rain: u8,
    #[save(serde)]
    wind: HighFirst,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Gusts")]
struct HighFirst {
    high: u8,
    low: u8,
}

#[derive(SaveGame)]
#[save(schema = after)]
struct Wind {
    #[save(serde)]
    gusts: LowFirst,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Gusts")]
struct LowFirst {
    low: u8,
    high: u8,
}

#[test]
fn a_moved_serde_value_is_still_matched_by_name() {
    let (mut document, wind) = (Document::new(), HighFirst { high: 9, low: 3 });
    document
        .insert("weather", &Weather { rain: 1, wind })
        .unwrap();
    let document = Document::from_bytes(&document.to_bytes().unwrap()).unwrap();
    let gusts = document.value.get::<Wind>("wind").unwrap().value.gusts;
    assert_eq!((gusts.low, gusts.high), (3, 9));
}
