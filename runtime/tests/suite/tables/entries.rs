//! Get, insert, remove and list, and what they cost.

use super::*;
use crate::support::kind;
use savegame::ErrorKind;
use savegame::backend::MemoryBackend;
use savegame::testing::{FaultyBackend, Operation};

#[test]
fn a_table_is_a_map_through_saves_captures_and_launches() {
    for seed in crate::dice::seeds(3) {
        let (mut dice, backend) = (Dice(seed), MemoryBackend::new());
        let mut store = Store::new(backend.clone());
        let (mut chunks, mut model) = (Chunks::new("chunks"), Seeds::new());
        let mut captures = Vec::new();
        for round in 0..120 {
            let keys = *dice.pick(&[10, 300, 4000]);
            for _ in 0..*dice.pick(&[0, 1, 1, 1, 5, 40, 40, 1500]) {
                let (key, new) = (dice.below(keys) as u32, dice.below(1000) as u32);
                if dice.one_in(if round % 40 > 32 { 1 } else { 4 }) {
                    chunks.remove(&key);
                    model.remove(&key);
                } else {
                    chunks.insert(&key, &chunk(new)).unwrap();
                    model.insert(key, new);
                }
            }
            if dice.one_in(4) {
                let mut document = Document::new();
                chunks.capture(&mut document).unwrap();
                captures.push((document, model.clone()));
                captures.drain(..captures.len().saturating_sub(2));
            } else {
                save(&store, "a", &mut chunks);
                if dice.one_in(8) {
                    captures.clear();
                    store = Store::new(backend.clone());
                    chunks = open(&store, "a");
                }
            }
            let (start, end) = (dice.below(keys) as u32, dice.below(keys) as u32);
            let expected = model.keys().filter(|it| (start..=end).contains(it));
            assert_eq!(
                chunks.keys(start..=end).unwrap(),
                Vec::from_iter(expected.copied())
            );
            let found = chunks.get(&start).unwrap().map(|it| it.value.seed);
            assert_eq!(found, model.get(&start).copied());
        }
        assert_eq!(seeds(&chunks), model);
        for (mut document, model) in captures {
            let then = Chunks::open(&mut document, "chunks").unwrap().value;
            assert_eq!(seeds(&then), model);
        }
    }
}

#[test]
fn keys_are_listed_in_their_own_order() {
    let texts = ["", "\0", "\0\0", "a", "a\0", "a,b", "ab", "é"];
    let numbers = [i128::MIN, -257, -256, -255, -1, 0, 1, 255, 256, i128::MAX];
    let keys = texts.map(|text| numbers.map(|number| (text.to_owned(), [number, 0])));
    let (keys, mut table) = (keys.concat(), Table::<(String, [i128; 2]), _>::new("t"));
    for key in keys.iter().rev() {
        table.insert(key, &chunk(0)).unwrap();
    }
    assert_eq!(table.keys(..).unwrap(), keys);
    let range = (
        std::ops::Bound::Excluded(&keys[9]),
        std::ops::Bound::Included(&keys[30]),
    );
    assert_eq!(table.keys(range).unwrap(), keys[10..=30]);
}

#[test]
fn a_key_may_widen_and_may_not_change_its_parts() {
    let folder = Folder::new();
    save(&folder.store, "a", &mut filled(300));
    let mut document = folder.store.read("a").unwrap().value;
    let wide = Table::<i64, Chunk>::open(&mut document, "chunks").unwrap();
    assert_eq!(wide.value.get(&299).unwrap().unwrap().value, chunk(299));
    let narrow = Table::<u8, Chunk>::open(&mut document, "chunks").unwrap();
    assert_eq!(kind(narrow.value.keys(..)), ErrorKind::Mismatch);
    let error = Table::<(u32, u32), Chunk>::open(&mut document, "chunks").unwrap_err();
    assert!(
        error
            .to_string()
            .contains("keys are (number), and not (number, number)")
    );
    assert_eq!(
        kind(Chunks::open(&mut document, "other")),
        ErrorKind::Missing
    );
}

#[test]
fn what_would_not_load_or_is_too_large_is_not_inserted() {
    #[derive(SaveGame, Debug)]
    #[save(validate = is_lit)]
    struct Lamp(u8);
    fn is_lit(lamp: &LampSave) -> Result<(), &'static str> {
        (lamp.0 > 0).then_some(()).ok_or("is out")
    }
    let mut lamps = Table::<String, Lamp>::new("lamps");
    lamps.insert("hall", &Lamp(1)).unwrap();
    let error = lamps.insert("hall", &Lamp(0)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsavable);
    assert!(error.to_string().contains("lamps/hall"), "{error}");
    assert_eq!(lamps.get("hall").unwrap().unwrap().value.0, 1);
    assert_eq!(
        kind(lamps.insert(&"x".repeat(1024), &Lamp(1))),
        ErrorKind::Limit
    );
    let captured = Chunks::new("a/b").capture(&mut Document::new());
    assert_eq!(kind(captured), ErrorKind::BadName);
}

/// The bytes that a launch reads for one entry, and that a save of 20 changes then writes.
fn traffic(count: u32) -> [u64; 2] {
    let backend = FaultyBackend::new(MemoryBackend::new());
    save(&Store::new(backend.clone()), "a", &mut filled(count));
    let bytes = |operation| {
        let calls = backend.take_calls().into_iter();
        let calls = calls.filter(|it| it.operation == operation && it.key.ends_with(".pack"));
        calls.map(|it| it.range.end - it.range.start).sum()
    };
    bytes(Operation::Read);
    let store = Store::new(backend.clone());
    let mut chunks = open(&store, "a");
    chunks.get(&7).unwrap();
    let read = bytes(Operation::Read);
    (0..20).for_each(|it| chunks.insert(&(it * 90), &chunk(0)).unwrap());
    save(&store, "a", &mut chunks);
    [read, bytes(Operation::Write)]
}

#[test]
fn a_read_and_a_save_cost_the_same_in_ten_times_the_table() {
    let ([read, written], [more_read, more_written]) = (traffic(4_000), traffic(40_000));
    assert!(read > 200 && more_read < 2 * read, "{read} and {more_read}");
    assert!(
        written > 20 * 200 && more_written < 30 * 200,
        "{written} and {more_written}"
    );
}

#[test]
fn a_save_without_changes_writes_no_pack() {
    let (folder, mut chunks) = (Folder::new(), filled(50));
    save(&folder.store, "a", &mut chunks);
    let before = packs(&folder);
    chunks.remove(&99);
    save(&folder.store, "a", &mut chunks);
    save(&folder.store, "save as", &mut chunks);
    folder.store.copy("a", "copy").unwrap();
    assert_eq!(packs(&folder), before);
    assert_eq!(seeds(&open(&folder.launch(), "copy")), untouched(50));
}

#[test]
fn a_save_that_fails_keeps_its_changes_for_the_next() {
    let backend = FaultyBackend::new(MemoryBackend::new());
    let (store, mut chunks) = (Store::new(backend.clone()), filled(3));
    for (key, failing) in [(3, ".pack"), (4, ".sav")] {
        backend.inject(move |it| {
            let is_hit = it.operation == Operation::Write && it.key.ends_with(failing);
            is_hit.then_some(savegame::testing::Fault::StorageFull)
        });
        chunks.insert(&key, &chunk(key)).unwrap();
        assert_eq!(
            kind(try_save(&store, "a", &mut chunks)),
            ErrorKind::StorageFull
        );
    }
    backend.heal();
    save(&store, "a", &mut chunks);
    assert_eq!(seeds(&open(&Store::new(backend), "a")), untouched(5));
}

#[test]
fn a_save_that_fails_halfway_leaves_no_pack_behind() {
    let folder = Folder::new();
    let backend = FaultyBackend::new(savegame::backend::FileBackend::open(folder.root()).unwrap());
    let mut room = 2;
    backend.inject(move |it| {
        room -= i32::from(it.operation == Operation::Write);
        (room < 0 && it.operation == Operation::Write)
            .then_some(savegame::testing::Fault::StorageFull)
    });
    let saved = try_save(&Store::new(backend), "a", &mut filled(4000));
    assert_eq!(
        (kind(saved), packs(&folder).len()),
        (ErrorKind::StorageFull, 0)
    );
}

#[test]
fn very_many_captures_are_dropped_without_overflowing_the_stack() {
    let (mut chunks, mut captures) = (filled(1), Vec::new());
    for key in 1..50_000 {
        chunks.remove(&key);
        captures.push(Document::new());
        chunks.capture(captures.last_mut().unwrap()).unwrap();
    }
    drop(captures);
    assert_eq!(seeds(&chunks), untouched(1));
}
