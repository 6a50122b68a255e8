//! Damage in a pack.

use super::*;
use crate::support::kind;
use savegame::ErrorKind;
use savegame::backend::MemoryBackend;
use savegame::testing::{Fault, FaultyBackend, Operation};

#[test]
fn a_flipped_bit_anywhere_costs_at_most_one_entry_and_is_never_a_value() {
    let (folder, mut chunks) = (Folder::new(), filled(6));
    save(&folder.store, "a", &mut chunks);
    chunks.insert(&1, &chunk(9)).unwrap();
    save(&folder.store, "a", &mut chunks);
    let (model, export) = (seeds(&chunks), folder.store.export("a").unwrap());
    let mut lost = 0;
    for at in folder.read("a.sav").len()..export.len() {
        let mut spoilt = export.clone();
        spoilt[at] ^= 1 << (at % 8);
        let mut document = Document::from_bytes(&spoilt).unwrap().value;
        let chunks = Chunks::open(&mut document, "chunks").unwrap().value;
        assert!(chunks.keys(..).unwrap().iter().eq(model.keys()));
        let is_lost = |(key, seed): &(&u32, &u32)| match chunks.get(key) {
            Ok(entry) => {
                assert_eq!(entry.unwrap().value, chunk(**seed));
                false
            }
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Damaged);
                assert!(error.to_string().contains(&format!("chunks/{key}")));
                true
            }
        };
        let count = model.iter().filter(is_lost).count();
        assert!(count <= 1, "byte {at} costs {count}");
        lost += count;
    }
    assert!(lost > 6 * 200);
}

#[test]
fn a_damaged_entry_stays_an_error_through_reclaiming_until_it_is_replaced() {
    let (folder, mut chunks) = (Folder::new(), filled(40));
    save(&folder.store, "a", &mut chunks);
    let (first, _) = packs(&folder).pop_first().unwrap();
    assert_eq!(spoil(&folder, &chunk(0).blocks), 1);
    for round in 0..3 {
        (1..40).for_each(|key| chunks.insert(&key, &chunk(100 + round)).unwrap());
        save(&folder.store, "a", &mut chunks);
    }
    assert!(!folder.path(&first).exists());
    assert_eq!(kind(chunks.get(&0)), ErrorKind::Damaged);
    chunks.insert(&0, &chunk(5)).unwrap();
    save(&folder.store, "a", &mut chunks);
    assert_eq!(seeds(&open(&folder.launch(), "a"))[&0], 5);
}

/// A table whose index is too large for the slot's file, and the two packs that have it.
fn indexed() -> (Folder, Vec<String>) {
    let folder = Folder::new();
    save(&folder.store, "a", &mut filled(4000));
    let twins = packs(&folder).into_iter().filter(|it| it.1 < 200_000);
    let twins = Vec::from_iter(twins.map(|it| it.0));
    assert_eq!(twins.len(), 2);
    (folder, twins)
}

#[test]
fn either_copy_of_the_index_may_be_destroyed() {
    let (folder, twins) = indexed();
    for twin in twins {
        let sound = folder.read(&twin);
        folder.write(&twin, b"");
        assert_eq!(seeds(&open(&folder.launch(), "a")), untouched(4000));
        folder.write(&twin, &sound);
    }
}

#[test]
fn an_index_that_is_destroyed_gives_no_wrong_answer_and_does_not_stop_saving() {
    let (folder, twins) = indexed();
    (twins.iter()).for_each(|twin| _ = folder.edit(twin, |it| it.fill(0)));
    let mut chunks = open(&folder.store, "a");
    (1..2000).for_each(|key| chunks.insert(&key, &chunk(7)).unwrap());
    save(&folder.store, "a", &mut chunks);
    let chunks = open(&folder.launch(), "a");
    assert_eq!(kind(chunks.get(&0)), ErrorKind::Damaged);
    assert!((1..2000).all(|it| chunks.get(&it).unwrap().unwrap().value == chunk(7)));
}

#[test]
fn a_cut_pack_gives_way_to_a_backup_without_it_and_otherwise_costs_its_entries() {
    let (folder, mut chunks) = (Folder::new(), filled(40));
    save(&folder.store, "a", &mut chunks);
    let before = packs(&folder);
    chunks.insert(&0, &chunk(100)).unwrap();
    save(&folder.store, "a", &mut chunks);
    let new = packs(&folder)
        .into_keys()
        .find(|it| !before.contains_key(it));
    folder.edit(&new.unwrap(), |it| it.truncate(20));
    let report = folder.store.read("a").unwrap().report.to_string();
    assert!(
        report.starts_with("recovered") && report.contains("is cut"),
        "{report}"
    );

    save(&folder.store, "a", &mut chunks);
    let chunks = open(&folder.launch(), "a");
    assert_eq!(kind(chunks.get(&0)), ErrorKind::Damaged);
    assert_eq!(chunks.get(&1).unwrap().unwrap().value, chunk(1));
}

#[test]
fn an_entry_whose_damage_passes_is_still_there_after_it_was_replaced_and_its_pack_emptied() {
    let (folder, mut chunks) = (Folder::new(), filled(40));
    save(&folder.store, "a", &mut chunks);
    let (pack, _) = packs(&folder).pop_first().unwrap();
    let sound = folder.read(&pack);
    folder.write(&pack, &sound[..300]);
    assert_eq!(kind(chunks.get(&5)), ErrorKind::Damaged);
    for round in 0..6 {
        if round == 3 {
            folder.write(&pack, &sound);
        }
        (0..40).for_each(|key| chunks.insert(&key, &chunk(100 + round)).unwrap());
        save(&folder.store, "a", &mut chunks);
    }
    assert!(!folder.path(&pack).exists());
    let (key, entry) = chunks.set_aside().unwrap().remove(0);
    assert_eq!((key, entry.get::<Chunk>().unwrap().value), (5, chunk(5)));
}

#[test]
fn an_entry_that_the_storage_did_not_give_is_set_aside_when_the_game_replaces_it() {
    let backend = FaultyBackend::new(MemoryBackend::new());
    let (store, mut chunks) = (Store::new(backend.clone()), filled(3));
    save(&store, "a", &mut chunks);
    backend.inject(|it| (it.operation == Operation::Read).then_some(Fault::Io));
    assert_eq!(kind(chunks.get(&1)), ErrorKind::Io);
    assert_eq!(kind(chunks.get(&2)), ErrorKind::Io);
    backend.heal();
    chunks.get(&2).unwrap();
    [1, 2]
        .iter()
        .for_each(|key| chunks.insert(key, &chunk(50)).unwrap());
    save(&store, "a", &mut chunks);

    let mut chunks = open(&store, "a");
    assert_eq!(seeds(&chunks), Seeds::from([(0, 0), (1, 50), (2, 50)]));
    let [(key, entry)] = &chunks.set_aside().unwrap()[..] else {
        panic!("one entry is set aside");
    };
    assert_eq!((*key, entry.get::<Chunk>().unwrap().value), (1, chunk(1)));
    chunks.clear_set_aside().unwrap();
    assert!(chunks.set_aside().unwrap().is_empty());
}
