//! Serde types, as bincode blobs and as JSON.

use crate::support::{refusal, reload, round_trip};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};
use savegame::adapter::{Json, Serde};
use savegame::data::Blob;
use savegame::{ErrorKind, SaveGame};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use slotmap::{DefaultKey, SlotMap};
use std::collections::HashMap;

#[derive(SaveGame, Debug, PartialEq)]
struct Holder<T> {
    #[save(serde)]
    inner: T,
}

#[derive(SaveGame, Debug, PartialEq)]
struct JsonHolder<T> {
    #[save(with = Json)]
    inner: T,
}

#[test]
fn a_seeded_rng_goes_on_where_it_was() {
    let mut rng = Pcg64::seed_from_u64(7);
    rng.next_u64();
    let mut loaded: Holder<Pcg64> = reload(&Holder { inner: rng.clone() }).unwrap().value;
    assert_eq!(
        [(); 4].map(|()| loaded.inner.next_u64()),
        [(); 4].map(|()| rng.next_u64())
    );
}

#[test]
fn bitflags_keep_their_bits() {
    bitflags::bitflags! {
        #[derive(Serialize, Deserialize, Debug, PartialEq)]
        struct Status: u16 {
            const BURNING = 1;
            const FROZEN = 1 << 9;
        }
    }

    round_trip(Holder {
        inner: Status::BURNING | Status::FROZEN,
    });
}

#[test]
fn a_slot_maps_keys_stay_valid() {
    #[derive(SaveGame)]
    struct Arena {
        #[save(serde)]
        monsters: SlotMap<DefaultKey, String>,
        #[save(with = Vec<Serde>)]
        targets: Vec<DefaultKey>,
    }

    let mut monsters = SlotMap::new();
    let dead = monsters.insert("rat".to_owned());
    monsters.remove(dead);
    let targets = vec![dead, monsters.insert("bat".to_owned())];
    let arena: Arena = reload(&Arena { monsters, targets }).unwrap().value;
    assert_eq!(arena.monsters.get(arena.targets[0]), None);
    assert_eq!(arena.monsters[arena.targets[1]], "bat");
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Everything {
    Unit,
    Newtype(Wrapper),
    Tuple(i128, char, Option<f64>),
    Struct {
        map: HashMap<u8, Vec<Self>>,
        text: String,
        unit: (),
    },
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Wrapper(std::ffi::CString);

#[test]
fn a_blob_is_what_the_bincode_crate_writes() {
    let leaves = || {
        vec![
            Everything::Unit,
            Everything::Newtype(Wrapper(c"x".into())),
            Everything::Tuple(-1 << 100, '洞', Some(0.5)),
        ]
    };
    let map = (0..20).map(|key| (key, leaves())).collect();
    let inner = Everything::Struct {
        map,
        text: "é".into(),
        unit: (),
    };
    let expected = bincode::serde::encode_to_vec(&inner, bincode::config::standard()).unwrap();
    assert_eq!(
        Blob(expected.clone()).to_serde::<Everything>().unwrap(),
        inner
    );
    let holder = Holder { inner };
    assert_eq!(holder.capture().unwrap().inner, Blob(expected));
    round_trip(holder);
}

#[track_caller]
fn needs_json<T: Serialize + DeserializeOwned + Clone + PartialEq + std::fmt::Debug>(
    inner: T,
) -> String {
    round_trip(JsonHolder {
        inner: inner.clone(),
    });
    let error = savegame::to_bytes(&Holder { inner }).unwrap_err();
    assert_eq!(
        (error.kind(), error.path()),
        (ErrorKind::Unsavable, Some("Holder.inner"))
    );
    error.to_string()
}

#[test]
fn what_bincode_could_not_read_back_fails_when_saving() {
    #[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
    #[serde(untagged)]
    enum Loose {
        Number(u8),
    }

    #[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
    struct Sparse {
        #[serde(default, skip_serializing_if = "is_zero")]
        level: u8,
        items: Vec<u8>,
    }

    fn is_zero(level: &u8) -> bool {
        *level == 0
    }

    insta::assert_snapshot!(needs_json(Loose::Number(1)), @"Holder.inner: bincode cannot read this serde value back (the type needs a self-describing format); for `untagged`, `tag`, `flatten` and `skip_serializing_if`, use `#[save(with = savegame::adapter::Json)]`");
    needs_json(Sparse {
        level: 0,
        items: vec![],
    });
    // These bytes, 2 1 7, would load as level 2 and the one item 7.
    insta::assert_snapshot!(needs_json(Sparse { level: 0, items: vec![1, 7] }), @"Holder.inner: bincode cannot read this serde value back (it comes back with other fields); for `untagged`, `tag`, `flatten` and `skip_serializing_if`, use `#[save(with = savegame::adapter::Json)]`");
}

#[test]
fn json_keeps_floats_exactly_and_refuses_those_it_has_no_form_for() {
    round_trip(JsonHolder {
        inner: [0.1 + 0.2, 1.2345678901234567e-300, f64::MAX],
    });
    let error = savegame::to_bytes(&JsonHolder {
        inner: Some(f32::INFINITY),
    })
    .unwrap_err();
    insta::assert_snapshot!(error, @"JsonHolder.inner: JSON has no NaN or infinity; use `#[save(serde)]` or derive `SaveGame`");
}

#[test]
fn a_blob_of_another_type_is_an_error_that_names_the_fix() {
    let error = refusal::<Holder<u8>>(&Holder { inner: (1u8, 2u8) });
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    insta::assert_snapshot!(error, @"Holder.inner: the serde value holds `(u8, u8)` in the save and `u8` now; convert the field with a `change` in a schema");
}

#[test]
fn a_blobs_lengths_and_depth_are_bounded() {
    let huge = || Blob(vec![253, 0, 0, 0, 0, 0, 0, 0, 0x40]);
    assert_eq!(
        huge().to_serde::<String>().unwrap_err().kind(),
        ErrorKind::Invalid
    );
    assert_eq!(
        huge().to_serde::<Vec<u64>>().unwrap_err().kind(),
        ErrorKind::Invalid
    );
    assert_eq!(
        huge().to_serde::<Vec<()>>().unwrap_err().kind(),
        ErrorKind::Limit
    );

    #[derive(Deserialize, Debug)]
    struct Chain(#[expect(dead_code)] Option<Box<Chain>>);

    let endless = Blob(vec![1; 1_000_000]);
    assert_eq!(
        endless.to_serde::<Chain>().unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn json_that_would_load_as_another_value_fails_when_saving() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Gold(u8),
        Gems(u8),
        Flat { x: u8 },
        Deep { x: u8, z: u8 },
    }

    fn saves<T: Serialize + DeserializeOwned>(inner: T) -> bool {
        savegame::to_bytes(&JsonHolder { inner }).is_ok()
    }

    assert!(saves(Loose::Gold(5)) && saves([Loose::Flat { x: 1 }]));
    assert!(!saves(Loose::Gems(5)));
    assert!(!saves([Loose::Deep { x: 1, z: 2 }]));
    assert!(!saves([Some(None::<u8>)]));
}
