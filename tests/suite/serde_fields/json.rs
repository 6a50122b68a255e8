//! Changes inside a `Json` value.

use super::FORMER;
use crate::support::reload;
use savegame::adapter::Json;
use savegame::{ErrorKind, Result, SaveGame};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use std::collections::{BTreeSet, HashMap};

#[derive(SaveGame)]
struct Holder<T>(#[save(with = Json)] T);

fn report<T: Serialize + DeserializeOwned>(
    old: impl Serialize + DeserializeOwned,
) -> Result<String> {
    reload::<Holder<T>>(&Holder(old)).map(|it| it.report.to_string())
}

#[test]
fn a_field_that_is_gone_or_defaulted_is_reported() {
    #[derive(Serialize, Deserialize)]
    struct Less {
        hp: u32,
    }
    #[derive(Serialize, Deserialize)]
    struct More {
        hp: u32,
        gold: u32,
        #[serde(default)]
        mana: u32,
    }

    let dropped = report::<Vec<Less>>(vec![FORMER, FORMER]).unwrap();
    assert_eq!(dropped, "Vec<Less>.gold is no longer saved: dropped");
    let defaulted = report::<More>(FORMER).unwrap();
    assert_eq!(defaulted, "More.mana is not in the save: got its default");
}

#[test]
fn what_may_be_a_rename_is_refused_unless_an_alias_declares_it() {
    #[derive(Serialize, Deserialize)]
    struct Renamed {
        hp: u32,
        coins: Option<u32>,
    }
    #[derive(Serialize, Deserialize)]
    struct Aliased {
        hp: u32,
        #[serde(alias = "gold")]
        coins: Option<u32>,
    }

    let error = report::<Renamed>(FORMER).unwrap_err();
    assert_eq!(
        (error.kind(), error.path()),
        (ErrorKind::Mismatch, Some("Holder.0"))
    );
    assert_eq!(report::<Aliased>(FORMER).unwrap(), "loaded as saved");
}

#[test]
fn the_order_of_a_hash_map_is_no_change() {
    let units: HashMap<_, _> = (0..50).map(|id| (id, FORMER)).collect();
    let report = report::<HashMap<i32, super::Stats>>(units).unwrap();
    assert_eq!(report, "loaded as saved");
}

#[test]
fn an_untagged_variant_that_would_load_as_another_is_not_saved() {
    #[derive(Serialize, Deserialize)]
    struct Metres(u32);
    #[derive(Serialize, Deserialize)]
    struct Feet(u32);
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Length {
        Metric(Metres),
        Imperial(Feet),
    }

    let save = |length| savegame::to_bytes(&Holder(vec![length]));
    assert!(save(Length::Metric(Metres(3))).is_ok());
    let error = save(Length::Imperial(Feet(3))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable);
}

fn refused<T: Serialize + DeserializeOwned>(old: serde_json::Value) -> String {
    report::<T>(old).unwrap_err().to_string()
}

#[test]
fn a_rename_in_one_variant_is_seen_while_others_have_both_names() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Item {
        Sword {
            damage: Option<u8>,
        },
        Axe {
            #[serde(alias = "power")]
            damage: u8,
        },
        Bow {
            power: u8,
        },
        Dart {
            damage: u8,
        },
    }

    let items = |first| {
        json!([
            { "kind": "Axe", "power": 9 },
            { "kind": first, "power": 50 },
            { "kind": "Bow", "power": 3 },
            { "kind": "Dart", "damage": 1 },
        ])
    };
    assert!(refused::<Vec<Item>>(items("Sword")).contains("may be a rename"));
    assert_eq!(
        report::<Vec<Item>>(items("Axe")).unwrap(),
        "loaded as saved"
    );
}

#[test]
fn what_is_under_an_alias_is_compared_too() {
    #[derive(Serialize, Deserialize)]
    struct Life {
        health: Option<u8>,
    }
    #[derive(Serialize, Deserialize)]
    struct Unit {
        #[serde(alias = "stats")]
        life: Life,
    }

    assert!(refused::<Unit>(json!({ "stats": { "hp": 50 } })).contains("may be a rename"));
    let same = report::<Unit>(json!({ "stats": { "health": 50 } }));
    assert_eq!(same.unwrap(), "loaded as saved");
}

#[test]
fn variants_and_items_that_become_one_are_reported() {
    #[derive(Serialize, Deserialize, PartialEq, Eq, Hash)]
    enum Good {
        #[serde(alias = "Oak", alias = "Pine")]
        Wood,
        #[serde(other)]
        Unknown,
    }

    let goods = |old| report::<Vec<Good>>(old).unwrap();
    assert_eq!(goods(json!(["Oak", "Unknown"])), "loaded as saved");
    let swallowed = r#""Iron" in Vec<Good> is no longer saved: dropped"#;
    assert_eq!(goods(json!(["Oak", "Iron"])), swallowed);

    let stock = |old| report::<HashMap<Good, u8>>(old).unwrap();
    assert_eq!(stock(json!({ "Oak": 5 })), "loaded as saved");
    assert!(stock(json!({ "Oak": 5, "Pine": 7 })).starts_with("an item in"));
    assert!(
        report::<BTreeSet<u8>>(json!([3, 3, 1]))
            .unwrap()
            .starts_with("an item in")
    );
}

#[test]
fn another_type_is_refused_with_its_path() {
    let narrower = refused::<HashMap<String, Vec<u8>>>(json!({ "hp": [1, 300] }));
    assert!(narrower.contains("at `hp[1]`"), "{narrower}");
    assert!(
        report::<f32>(json!(123_456_789_012_u64))
            .unwrap()
            .starts_with("the precision of f32")
    );
    assert_eq!(
        report::<[f32; 2]>(json!([7, 0.1])).unwrap(),
        "loaded as saved"
    );
    assert!(refused::<super::Stats>(json!([10, 999])).contains("no names in the save"));
}

#[test]
fn a_type_that_tidies_its_values_as_it_loads_is_unchanged() {
    #[derive(Serialize, Deserialize)]
    #[serde(from = "(f64, HashMap<String, u8>, String)")]
    struct Mixer(f64, HashMap<String, u8>, String);
    impl From<(f64, HashMap<String, u8>, String)> for Mixer {
        fn from((volume, levels, _): (f64, HashMap<String, u8>, String)) -> Self {
            let levels = levels.into_iter().map(|it| (it.0.to_lowercase(), it.1));
            Self(volume.min(1.0), levels.collect(), "2001-01-02".into())
        }
    }

    let levels = (0..200).map(|it| (format!("Track{it}"), it)).collect();
    let mixer = Mixer(1.0 + f64::EPSILON, levels, "2001-01-01".into());
    assert_eq!(report::<Mixer>(mixer).unwrap(), "loaded as saved");
}
