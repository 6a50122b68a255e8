//! The rows of the manual's table, inside a serde value.

use super::{FORMER, Holder, STATS, Stats, held};
use crate::support::{refusal, reload, round_trip};
use savegame::{ErrorKind, FromSave, LoadOptions, SaveGame};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use slotmap::{DefaultKey, SlotMap};
use std::collections::{BTreeMap, BTreeSet};

/// The value and the report.
fn load<T: Serialize + DeserializeOwned>(old: impl Serialize + DeserializeOwned) -> (T, String) {
    let loaded = reload::<Holder<T>>(&held(old)).unwrap();
    (loaded.value.inner, loaded.report.to_string())
}

fn refused<T: Serialize + DeserializeOwned>(old: impl Serialize + DeserializeOwned) -> String {
    let error = refusal::<Holder<T>>(&held(old));
    assert_eq!(error.kind(), ErrorKind::Mismatch, "{error}");
    error.without_hints().to_string()
}

macro_rules! stats {
    ($($fields:tt)*) => {
        #[derive(Serialize, Deserialize, Debug, PartialEq)]
        struct Stats { $($fields)* }
    };
}

#[test]
fn fields_go_by_name_inside_another_crates_container() {
    let mut units = SlotMap::new();
    let (dead, key) = (units.insert(FORMER), units.insert(FORMER));
    units.remove(dead);
    let (units, report) = load::<SlotMap<DefaultKey, Stats>>(units);
    assert_eq!((units.get(dead), &units[key]), (None, &STATS));
    assert_eq!(report, "loaded as saved");
}

#[test]
fn variants_go_by_name_and_one_that_is_gone_is_refused_where_the_save_holds_it() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename = "Class")]
    enum Former {
        Bard,
        Knight(u8, u8),
        Mage { mana: u8, level: u8 },
        Thief,
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    enum Class {
        Archer,
        Mage {
            level: u8,
            mana: u8,
        },
        #[serde(alias = "Thief")]
        Rogue,
        Knight(u8, u8),
    }

    let mage = Former::Mage { mana: 1, level: 2 };
    let party = load::<Vec<Class>>(vec![mage, Former::Knight(3, 4), Former::Thief]).0;
    let mage = Class::Mage { level: 2, mana: 1 };
    assert_eq!(party, [mage, Class::Knight(3, 4), Class::Rogue]);
    assert_eq!(
        refused::<Vec<Class>>(vec![Former::Thief, Former::Bard]),
        "Holder.inner[1]: the save holds `Class.Bard`, which the code no longer has"
    );
}

#[test]
fn a_new_field_is_reported_with_a_default_and_refused_without() {
    {
        stats!(#[serde(default)] mana: u8, hp: u32, gold: u32, pet: Option<u8>);
        let (stats, report) = load::<Stats>(FORMER);
        assert_eq!((stats.mana, stats.hp, stats.gold), (0, 10, 999));
        assert_eq!(
            report,
            "Stats.mana is not in the save: got its default\n\
             Stats.pet is not in the save: got its default"
        );
    }
    stats!(hp: u32, gold: u32, mana: u8);
    assert_eq!(
        refused::<[Stats; 1]>([FORMER]),
        "Holder.inner[0]: `mana` is not in the save and has no default"
    );
}

type Junk = (Option<char>, Result<(), Vec<f32>>);

#[test]
fn a_field_that_is_gone_is_dropped_whatever_it_held() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename = "Stats")]
    struct Former {
        junk: BTreeMap<String, Junk>,
        gold: u32,
    }
    stats!(gold: u32);

    let junk = [
        ("a".into(), (Some('é'), Err(vec![1.0]))),
        ("b".into(), (None, Ok(()))),
    ]
    .into();
    let (stats, report) = load::<Stats>(Former { junk, gold: 7 });
    assert_eq!(stats.gold, 7);
    assert_eq!(report, "Stats.junk is no longer saved: dropped");
}

#[test]
fn what_may_be_a_rename_is_refused_unless_an_alias_declares_it() {
    {
        stats!(hp: u32, #[serde(alias = "gold")] coins: u32);
        let (stats, report) = load::<Stats>(FORMER);
        assert_eq!((stats.coins, &*report), (999, "loaded as saved"));
        round_trip(held(stats));
    }
    stats!(hp: u32, #[serde(default)] coins: u32);
    assert_eq!(
        refused::<Stats>(FORMER),
        "Holder.inner: the save has `Stats.gold` and lacks `Stats.coins`, which may be a rename \
         or a move"
    );
}

#[test]
fn a_type_is_converted_without_loss_or_refused() {
    {
        stats!(hp: Option<u32>, gold: i64);
        let (stats, report) = load::<Stats>(FORMER);
        assert_eq!((stats.hp, stats.gold), (Some(10), 999));
        assert_eq!(
            report,
            "converted Stats.gold from u32 to i64\nconverted Stats.hp from u32 to Option<u32>"
        );
    }
    assert_eq!(load::<Vec<u8>>([2_u8, 0, 0]).0, [2, 0, 0]);
    refused::<bool>(1_u8);
    refused::<(u32, u32)>(FORMER);
    refused::<Stats>((1_u32, 2_u32));
    refused::<String>(vec![b'a']);
    stats!(hp: u32, gold: u8);
    assert_eq!(
        refused::<Stats>(FORMER),
        "Holder.inner.gold: `Stats.gold` holds `u32` in the save and `u8` now"
    );
}

#[test]
fn a_lossy_load_passes_over_a_narrower_number_and_another_name() {
    #[derive(Serialize, Deserialize)]
    struct Purse {
        hp: u32,
        gold: u8,
    }

    refused::<Purse>(FORMER);
    let bytes = savegame::to_bytes(&held(FORMER)).unwrap();
    let loaded = savegame::from_bytes_with::<Holder<Purse>>(&bytes, &LoadOptions::new().lossy());
    let loaded = loaded.unwrap();
    assert_eq!((loaded.value.inner.hp, loaded.value.inner.gold), (10, 255));
    assert_eq!(loaded.report.entries().len(), 2, "{}", loaded.report);
}

#[test]
fn recursive_and_generic_types_keep_their_parts_apart() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Tree<T> {
        left: Option<Box<Self>>,
        right: Option<Box<Self>>,
        item: T,
    }

    fn tree<T: Clone>(depth: u8, item: T) -> Tree<T> {
        let child = || depth.checked_sub(1).map(|it| tree(it, item.clone()).into());
        let (left, right) = (child(), child());
        Tree { left, right, item }
    }

    let loaded = load::<(Tree<Stats>, Tree<bool>)>((tree(5, FORMER), tree(2, true)));
    assert_eq!(loaded.0, (tree(5, STATS), tree(2, true)));
}

#[test]
fn a_save_struct_remembers_what_its_blobs_hold() {
    #[derive(SaveGame)]
    #[save(name = "Game")]
    struct Former(#[save(serde)] super::FormerStats);
    #[derive(SaveGame)]
    struct Game(#[save(serde)] Stats);

    let save: GameSave = reload(&Former(FORMER).capture().unwrap()).unwrap().value;
    assert_eq!(Game::from_save(save).unwrap().0, STATS);
}

#[test]
fn blobs_keep_their_structures_while_the_fields_around_them_are_matched() {
    #[derive(SaveGame)]
    #[save(name = "Unit")]
    struct Former {
        #[save(serde)]
        a_gone: (u8, String),
        b: u8,
        #[save(serde)]
        c: super::FormerStats,
        #[save(serde)]
        d: Stats,
    }
    #[derive(SaveGame)]
    struct Unit {
        b: f64,
        #[save(serde)]
        c: Stats,
        #[save(serde)]
        d: Stats,
    }
    #[derive(SaveGame)]
    #[save(name = "Army")]
    struct FormerArmy(Vec<Former>);
    #[derive(SaveGame)]
    struct Army(Vec<Unit>);

    let unit = |b| Former {
        a_gone: (b, "x".repeat(b.into())),
        b,
        c: FORMER,
        d: STATS,
    };
    let army: Army = reload(&FormerArmy((0..=255).map(unit).collect()))
        .unwrap()
        .value;
    assert_eq!(army.0.len(), 256);
    assert!(army.0.iter().all(|it| it.c == STATS && it.d == STATS));
}

#[test]
fn a_type_whose_impls_disagree_on_names_still_saves() {
    stats!(#[serde(rename(serialize = "out", deserialize = "in"))] hp: u32);
    round_trip(held(Stats { hp: 3 }));
}

#[test]
fn a_type_that_is_read_through_another_goes_by_name() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(from = "u8")]
    struct Level(u8);
    impl From<u8> for Level {
        fn from(level: u8) -> Self {
            Self(level)
        }
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(from = "RawPet")]
    struct Pet {
        age: u8,
    }
    #[derive(Deserialize)]
    struct RawPet {
        age: u8,
    }
    impl From<RawPet> for Pet {
        fn from(RawPet { age }: RawPet) -> Self {
            Self { age }
        }
    }

    let old = {
        stats!(hp: u32, gold: u32, level: Level, pets: Vec<Pet>);
        Stats {
            hp: 10,
            gold: 999,
            level: Level(3),
            pets: vec![Pet { age: 4 }],
        }
    };
    stats!(gold: u32, hp: u32, pets: Vec<Pet>, level: Level);
    let new = Stats {
        hp: 10,
        gold: 999,
        level: Level(3),
        pets: vec![Pet { age: 4 }],
    };
    assert_eq!(load::<Stats>(old), (new, "loaded as saved".into()));
    assert!(refused::<u8>(Level(3)).contains("holds `Level` in the save and `u8` now"));
}

#[test]
fn a_value_that_goes_by_position_is_refused_once_its_types_change() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Pet {
        #[serde(rename(serialize = "out", deserialize = "in"))]
        age: u8,
    }

    let old = {
        stats!(hp: u32, gold: u32, pet: Pet);
        let old = || Stats {
            hp: 10,
            gold: 999,
            pet: Pet { age: 4 },
        };
        round_trip(held(old()));
        old()
    };
    stats!(gold: u32, hp: u32, pet: Pet);
    assert!(refused::<Stats>(old).contains("can only be read by position"));
}

#[test]
fn items_that_become_equal_are_reported() {
    let (set, report) = load::<BTreeSet<u8>>(vec![3_u8, 3, 1]);
    assert_eq!(set, [1, 3].into());
    assert_eq!(
        report,
        "an item in BTreeSet<u8> is no longer saved: dropped"
    );
    assert_eq!(load::<BTreeSet<u8>>(vec![3_u8, 1]).1, "loaded as saved");
}

#[test]
fn a_field_that_an_alias_fills_is_not_reported_beside_a_new_one() {
    stats!(#[serde(alias = "hp")] health: u32, gold: u32, #[serde(default)] mana: u8);
    let (stats, report) = load::<Stats>(FORMER);
    assert_eq!(stats.health, 10);
    assert_eq!(report, "Stats.mana is not in the save: got its default");
}

#[test]
fn a_value_that_goes_by_position_loads_when_its_type_drops_an_expired_item() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Buff {
        #[serde(rename(serialize = "out", deserialize = "in"))]
        until: u8,
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(transparent)]
    struct Later(#[serde(deserialize_with = "unexpired")] Vec<Buff>);
    fn unexpired<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Buff>, D::Error> {
        let buffs = Vec::<Buff>::deserialize(from)?.into_iter();
        Ok(buffs.filter(|it| it.until > 5).collect())
    }

    let buffs = || vec![Buff { until: 3 }, Buff { until: 9 }];
    let (later, report) = load::<Later>(buffs());
    assert_eq!(later.0, [Buff { until: 9 }]);
    assert!(report.starts_with("an item in Later"), "{report}");
    let error = savegame::to_bytes(&held(Later(buffs()))).unwrap_err();
    assert!(error.to_string().contains("fewer items"), "{error}");
}
