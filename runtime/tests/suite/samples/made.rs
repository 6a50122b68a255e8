//! Samples of types that take few of the values that their shapes allow.

use super::files;
use rand_pcg::{Pcg32, Pcg64};
use savegame::adapter::{Json, Serde};
use savegame::testing::{check_samples, check_samples_in_place, write_samples};
use savegame::{LoadOptions, SaveGame, data::Blob};
use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::{fs, thread};
use tempfile::tempdir;

savegame::schema!(mod made = "tests/suite/samples/made.toml");

#[derive(SaveGame)]
#[save(schema = made)]
struct Run {
    age: u8,
    #[save(serde)]
    luck: Pcg64,
    raw: Blob,
    #[save(with = Vec<Serde>)]
    rolls: Vec<(Pcg32, Ipv4Addr)>,
    #[save(with = Json)]
    rules: (bool, [u8; 2]),
    title: String,
}

#[derive(SaveGame)]
#[save(schema = made, in_place)]
struct Shop {
    stock: BTreeMap<ItemId, u32>,
    sign: Sign,
}

#[derive(SaveGame)]
enum Sign {
    Closed,
    Open,
}

#[derive(SaveGame, PartialEq, Eq, PartialOrd, Ord)]
#[save(transparent, validate = is_known, sample = Self::sword)]
struct ItemId(String);

impl ItemId {
    fn sword() -> Self {
        Self("base:sword".into())
    }
}

fn is_known(id: &String) -> Result<(), &'static str> {
    (id == "base:sword").then_some(()).ok_or("no such item")
}

#[test]
fn serde_values_are_made_from_their_structure_in_every_version() {
    let (folder, options) = (tempdir().unwrap(), LoadOptions::new());
    write_samples::<Run>(&folder, &options).unwrap();
    let summary = check_samples::<Run>(&folder, &options).unwrap();
    assert_eq!((summary.checked, summary.loaded), (6, 6), "{summary}");

    let file = &files(&folder)["v2.sav"];
    let document = savegame::Document::from_bytes(file).unwrap().value;
    for (section, field) in [("v1/Run", "dice"), ("v2/Run", "luck")] {
        let values = document.section(section).unwrap();
        let values = values.value(&Default::default()).unwrap();
        let number = |name| {
            values
                .get(&format!("[1].{field}.{name}"))
                .unwrap()
                .to_string()
        };
        assert_ne!(number("state"), number("increment"));
        assert_eq!(values.get("[1].raw").unwrap().to_string(), "\"\"");
    }
}

#[test]
fn a_type_supplies_its_own_sample() {
    let (folder, options) = (tempdir().unwrap(), LoadOptions::new());
    write_samples::<Shop>(&folder, &options).unwrap();
    let summary = check_samples_in_place::<Shop>(&folder, &options).unwrap();
    assert_eq!(summary.notes, [""; 0]);
    let expected = fs::read_to_string(folder.path().join("v2.expected.json")).unwrap();
    for part in ["{\"base:sword\": ", "\"Closed\"", "\"Open\""] {
        assert!(expected.contains(part), "{expected}");
    }
}

#[test]
fn roots_share_their_files_in_whatever_order_they_come() {
    let (in_turn, at_once) = (tempdir().unwrap(), tempdir().unwrap());
    write_samples::<Shop>(&in_turn, &LoadOptions::new()).unwrap();
    write_samples::<Run>(&in_turn, &LoadOptions::new()).unwrap();
    thread::scope(|scope| {
        scope.spawn(|| write_samples::<Run>(&at_once, &LoadOptions::new()).unwrap());
        scope.spawn(|| write_samples::<Shop>(&at_once, &LoadOptions::new()).unwrap());
    });
    assert_eq!(files(&in_turn), files(&at_once));
    assert_eq!(files(&in_turn).len(), 2);
}
