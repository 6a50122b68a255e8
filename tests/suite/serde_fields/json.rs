//! Changes inside a `Json` value.

use super::FORMER;
use crate::support::reload;
use savegame::adapter::Json;
use savegame::{ErrorKind, Result, SaveGame};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::HashMap;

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
