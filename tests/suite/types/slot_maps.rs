//! Slot maps, secondary maps and keys, saved without serde.

use crate::support::{load_payload, payload, refusal, reload, round_trip};
use savegame::adapter::As;
use savegame::data::Map;
use savegame::{ErrorKind, FromSave, SaveGame};
use slotmap::{DefaultKey, DenseSlotMap, Key, KeyData, SecondaryMap, SlotMap, SparseSecondaryMap};
use std::net::Ipv4Addr;

slotmap::new_key_type! {
    #[derive(SaveGame)]
    #[save(transparent)]
    struct MonsterKey;
}

/// It has no `Clone`, `Default` or `Debug`, and does not derive serde's traits.
#[derive(SaveGame)]
#[save(slot_value)]
struct Monster {
    hp: u32,
}

type Saved = (Map<(u32, u32), u8>, Vec<u32>);

fn saved(entries: &[(u32, u32)], versions: &[u32]) -> Saved {
    let entries = entries.iter().map(|&key| (key, 7));
    (entries.collect(), versions.to_vec())
}

macro_rules! plays_like_one_that_was_never_saved {
    ($($test:ident: $map:ident),*) => {$(
        #[test]
        fn $test() {
            let mut dice = fastrand::Rng::with_seed(1);
            let mut map = $map::<MonsterKey, Monster>::with_key();
            let (mut live, mut dead) = (Vec::new(), Vec::new());
            let listed = |map: &$map<MonsterKey, Monster>| {
                Vec::from_iter(map.iter().map(|(key, monster)| (key, monster.hp)))
            };
            let mut empty_saves = 0;
            for hp in 0..3000 {
                match dice.u8(..20) {
                    0..9 => live.push((map.insert(Monster { hp }), hp)),
                    9..18 if !live.is_empty() => {
                        let (key, _) = live.swap_remove(dice.usize(..live.len()));
                        map.remove(key).unwrap();
                        dead.push(key);
                    }
                    _ => {
                        let loaded: $map<_, _> = reload(&map).unwrap().value;
                        assert_eq!(listed(&loaded), listed(&map));
                        assert_eq!(payload(&loaded), payload(&map));
                        empty_saves += usize::from(map.is_empty() && !dead.is_empty());
                        map = loaded;
                    }
                }
                assert_eq!(map.len(), live.len());
                assert!(live.iter().all(|&(key, hp)| map[key].hp == hp));
                assert!(!dead.iter().any(|&key| map.contains_key(key)));
            }
            assert!(empty_saves > 0);
        }
    )*};
}
plays_like_one_that_was_never_saved!(
    keys_of_a_slot_map_stay_live_or_dead: SlotMap,
    keys_of_a_dense_slot_map_stay_live_or_dead: DenseSlotMap
);

#[test]
fn vacant_slots_are_used_before_the_map_grows_whatever_their_versions() {
    let old = saved(&[(2, u32::MAX)], &[0, 4_000_000_000, u32::MAX, 0]);
    let mut map: SlotMap<DefaultKey, u8> = reload(&old).unwrap().value;
    assert_eq!(map.capture().unwrap(), old);
    let keys = [0; 3].map(|value| map.insert(value).capture().unwrap());
    assert_eq!(keys, [(1, 4_000_000_001), (3, 1), (4, 1)]);
}

mod samples {
    use super::*;
    use savegame::LoadOptions;
    use savegame::testing::{check_samples, write_samples};

    savegame::schema!(mod save = "tests/suite/types/slot_samples.toml");

    #[derive(SaveGame)]
    #[save(slot_value)]
    enum Beast {
        Bat,
        Hunter {
            prey: MonsterKey,
            pack: Vec<MonsterKey>,
        },
        Rat {
            health: u32,
        },
    }

    #[derive(SaveGame)]
    #[save(schema = save)]
    struct Cave {
        beasts: SlotMap<MonsterKey, Beast>,
        dense: DenseSlotMap<MonsterKey, Monster>,
        names: SecondaryMap<MonsterKey, String>,
        burning: SparseSecondaryMap<MonsterKey, f32>,
        boss: MonsterKey,
    }

    #[test]
    fn generated_samples_have_slot_maps_that_load() {
        let (folder, options) = (tempfile::tempdir().unwrap(), LoadOptions::new());
        write_samples::<Cave>(&folder, &options).unwrap();
        let summary = check_samples::<Cave>(&folder, &options).unwrap();
        assert_eq!(summary.notes, [""; 0]);
        let expected = std::fs::read_to_string(folder.path().join("v2.expected.json")).unwrap();
        for part in ["Bat", "prey", "health", "names_"] {
            assert!(expected.contains(part), "{expected}");
        }
    }
}

#[test]
fn a_save_from_before_a_slot_map_gets_an_empty_one() {
    #[derive(SaveGame)]
    #[save(name = "Level")]
    struct Before {}

    #[derive(SaveGame)]
    struct Level {
        traps: SlotMap<MonsterKey, u8>,
    }

    let level: Level = reload(&Before {}).unwrap().value;
    assert!(level.traps.is_empty());
}

#[test]
fn keys_are_an_index_and_a_version() {
    let key = KeyData::from_ffi(5 << 32 | 2);
    assert_eq!(MonsterKey::from(key).capture().unwrap(), (2, 5));
    round_trip((key, DefaultKey::from(key), MonsterKey::from(key)));
    round_trip(MonsterKey::null());
    assert!(MonsterKey::from_save((0, 0)).unwrap().is_null());
    let error = refusal::<DefaultKey>(&(2_u32, 4_u32));
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

#[test]
fn secondary_maps_keep_their_keys() {
    let mut map = SlotMap::<MonsterKey, ()>::with_key();
    let dead = map.insert(());
    map.remove(dead);
    let keys = [(); 300].map(|()| map.insert(()));
    let entries = [(keys[0], 1_u8), (keys[299], 2)];
    round_trip(SecondaryMap::from_iter(entries));
    round_trip(SparseSecondaryMap::<_, _>::from_iter(entries));
    round_trip(SecondaryMap::<MonsterKey, u8>::new());
}

#[test]
fn values_go_through_adapters() {
    #[derive(SaveGame)]
    struct Lobby {
        #[save(with = SlotMap<DefaultKey, As<u32>>)]
        hosts: SlotMap<DefaultKey, Ipv4Addr>,
        #[save(with = SecondaryMap<DefaultKey, As<u32>>)]
        relays: SecondaryMap<DefaultKey, Ipv4Addr>,
    }
    let mut hosts = SlotMap::new();
    let key = hosts.insert(Ipv4Addr::new(192, 0, 2, 1));
    let relays = [(key, Ipv4Addr::new(192, 0, 2, 2))].into_iter().collect();
    let lobby: Lobby = reload(&Lobby { hosts, relays }).unwrap().value;
    assert_eq!(lobby.hosts[key].octets(), [192, 0, 2, 1]);
    assert_eq!(lobby.relays[key].octets(), [192, 0, 2, 2]);
}

#[test]
fn a_generic_slot_value_refuses_to_go_through_serde() {
    #[derive(SaveGame)]
    #[save(slot_value)]
    struct Tagged<T: Copy>(T);

    let mut map = SlotMap::new();
    let key = map.insert(Tagged(3_u8));
    let loaded: SlotMap<DefaultKey, Tagged<u8>> = reload(&map).unwrap().value;
    assert_eq!(loaded[key].0, 3);
    let error = serde_json::to_string(&map).unwrap_err();
    assert!(error.to_string().contains("slot_value"), "{error}");
}

#[test]
fn steps_reach_the_values_and_an_entry_that_one_drops_stays_dead() {
    savegame::schema!(mod save = "tests/suite/types/slot_maps.toml");

    #[derive(SaveGame)]
    #[save(schema = save)]
    struct Dungeon {
        monsters: SlotMap<MonsterKey, Monster>,
        target: MonsterKey,
        notes: SlotMap<DefaultKey, String>,
    }
    let mut notes = SlotMap::new();
    let note = notes.insert("run".to_owned());
    let monsters = [((1, 3), 0), ((2, 1), 5)].map(|(key, hp)| (key, save::v1::Monster { hp }));
    let old = save::v1::Dungeon {
        monsters: (monsters.into_iter().collect(), vec![0, 3, 1]),
        target: (1, 3),
        notes: savegame::data::Blob::from_serde(&notes).unwrap(),
    };

    let mut new: Dungeon = reload(&old).unwrap().value;
    assert_eq!(Vec::from_iter(new.monsters.values().map(|it| it.hp)), [500]);
    let spawned = new.monsters.insert(Monster { hp: 1 });
    assert_eq!(spawned.capture().unwrap(), (1, 5));
    assert!(!new.monsters.contains_key(new.target));
    assert_eq!(new.notes[note], "run");
}

#[test]
fn keys_that_do_not_fit_the_slots_are_refused() {
    for old in [
        saved(&[(4_000_000_000, 1)], &[0, 1]),
        saved(&[(u32::MAX, 1)], &[0, 1]),
        saved(&[(1, 3)], &[0, 1]),
        saved(&[(1, 2)], &[0, 2]),
    ] {
        for error in [
            refusal::<SlotMap<DefaultKey, u8>>(&old),
            refusal::<DenseSlotMap<DefaultKey, u8>>(&old),
            refusal::<SecondaryMap<DefaultKey, u8>>(&old),
        ] {
            assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
        }
    }
    let error = refusal::<SlotMap<DefaultKey, u8>>(&saved(&[(0, 1)], &[1]));
    assert!(error.to_string().contains("the index 0"), "{error}");

    for keys in [[(1, 1), (1, 3)], [(1, 1), (u32::MAX, 1)]] {
        let error = refusal::<SparseSecondaryMap<DefaultKey, u8>>(&saved(&keys, &[]).0);
        assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
    }
}

#[test]
fn any_small_payload_is_refused_or_loads_as_a_map_that_works() {
    let (model, mut dice) = (saved(&[], &[]), fastrand::Rng::with_seed(2));
    let mut filled = 0;
    for _ in 0..5000 {
        let (entries, slots) = (dice.u8(..3), dice.u8(..4));
        let mut bytes = vec![entries];
        bytes.extend((0..3 * entries).map(|_| dice.u8(..3)));
        bytes.push(slots);
        bytes.extend((0..slots).map(|_| dice.u8(..3)));
        _ = load_payload::<SecondaryMap<DefaultKey, u8>>(&model, &bytes);
        _ = load_payload::<DenseSlotMap<DefaultKey, u8>>(&model, &bytes);
        if let Ok(mut map) = load_payload::<SlotMap<DefaultKey, u8>>(&model, &bytes) {
            filled += usize::from(entries > 0);
            let key = map.insert(9);
            assert_eq!(
                (map[key], map.iter().count()),
                (9, usize::from(entries) + 1)
            );
        }
    }
    assert!(filled > 0);
}
