//! Slot maps with live, reused and vacant slots.

use super::load;
use savegame::{LoadOptions, SaveGame};
use slotmap::{DefaultKey, DenseSlotMap, Key, SecondaryMap, SlotMap, SparseSecondaryMap};

#[derive(SaveGame)]
struct Slots {
    basic: SlotMap<DefaultKey, char>,
    dense: DenseSlotMap<DefaultKey, char>,
    secondary: SecondaryMap<DefaultKey, u8>,
    sparse: SparseSecondaryMap<DefaultKey, u8>,
    keys: [DefaultKey; 5],
    null: DefaultKey,
}

#[test]
fn slot_maps() {
    let mut slots: Slots = load("types/slot_maps.sav", &LoadOptions::new());
    let [removed, also_removed, c, d, e] = slots.keys;
    assert!(slots.basic.iter().eq([(d, &'d'), (c, &'c'), (e, &'e')]));
    assert!(slots.dense.iter().eq([(c, &'c'), (e, &'e'), (d, &'d')]));
    assert!(slots.secondary.iter().eq([(c, &3)]));
    assert!(slots.sparse.iter().eq([(d, &4)]));
    assert!(slots.null.is_null());

    for new in [slots.basic.insert('f'), slots.dense.insert('f')] {
        assert_eq!(new.capture().unwrap(), (2, 3));
    }
    for key in [removed, also_removed] {
        assert!(!slots.basic.contains_key(key) && !slots.dense.contains_key(key));
    }
}
