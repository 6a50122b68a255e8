//! Tables through the manager.

use super::*;
use crate::support::kind;
use savegame::ErrorKind;
use savegame::backend::MemoryBackend;
use savegame::manager::{Event, Load, Manager, Output, Save, Snapshot};
use savegame::testing::FaultyBackend;

pub fn load(saves: &mut Manager, load: Load) -> Result<Snapshot, ErrorKind> {
    saves
        .read(load.table::<u32, Chunk>("chunks"))
        .map_err(|it| it.kind())?;
    match saves.poll().pop() {
        Some(Event::Finished(_, Output::Loaded(save))) => Ok(save),
        Some(Event::Failed(_, error)) => Err(error.kind()),
        _ => Err(ErrorKind::Missing),
    }
}

fn resumed(saves: &mut Manager, wanted: Load) -> Chunks {
    let save = load(saves, wanted).unwrap();
    saves.resume(&save).unwrap();
    saves.open_table(&save, "chunks").unwrap()
}

fn write(saves: &mut Manager, chunks: &mut Chunks, save: fn(Document) -> Save) {
    let mut document = saves.new_document();
    chunks.capture(&mut document).unwrap();
    saves.write(save(document)).unwrap();
}

#[test]
fn the_game_s_thread_never_touches_the_storage() {
    let backend = FaultyBackend::new(MemoryBackend::new());
    save(&Store::new(backend.clone()), "a", &mut filled(200));
    let mut saves = Manager::polled(Store::new(backend.clone()));
    let save = load(&mut saves, Load::newest()).unwrap();
    backend.take_calls();
    let mut chunks: Chunks = saves.open_table(&save, "chunks").unwrap();
    chunks.insert(&0, &chunk(9)).unwrap();
    saves.fetch(&mut chunks, 0..150);
    saves.fetch(&mut chunks, 100..201);
    saves.fetch_keys(&mut chunks, 197..);
    write(&mut saves, &mut chunks, Save::auto);
    assert!(chunks.fetched().is_empty() && chunks.fetched_keys().is_none());
    assert_eq!((backend.take_calls(), chunks.fetching()), (Vec::new(), 201));

    _ = saves.poll();
    let seeds = chunks.fetched().into_iter();
    let seeds = Vec::from_iter(seeds.map(|it| (it.0, it.1.unwrap().map(|it| it.value.seed))));
    assert_eq!((seeds.len(), chunks.fetching()), (201, 0));
    assert_eq!(
        [seeds[0], seeds[120], seeds[200]],
        [(0, Some(9)), (120, Some(120)), (200, None)]
    );
    assert_eq!(chunks.fetched_keys().unwrap().unwrap(), [197, 198, 199]);
}

#[test]
fn a_fetch_never_brings_a_value_that_the_game_has_changed_since() {
    let (folder, mut chunks) = (Folder::new(), filled(3));
    save(&folder.store, "a", &mut chunks);
    let mut saves = Manager::polled(folder.store.clone());
    saves.fetch(&mut chunks, 0..4);
    saves.fetch_keys(&mut chunks, ..);
    _ = saves.poll();
    chunks.remove(&0);
    [1, 3]
        .iter()
        .for_each(|key| chunks.insert(key, &chunk(7)).unwrap());
    save(&folder.store, "a", &mut chunks);
    let seeds = chunks
        .fetched()
        .into_iter()
        .map(|it| it.1.unwrap().map(|it| it.value.seed));
    assert_eq!(Vec::from_iter(seeds), [None, Some(7), Some(2), Some(7)]);
    assert_eq!(chunks.fetched_keys().unwrap().unwrap(), [1, 2, 3]);
}

#[test]
fn a_fetch_that_no_worker_does_is_answered() {
    let (saves, worker) = Manager::for_executor(Store::new(MemoryBackend::new()));
    let mut chunks = filled(1);
    saves.fetch(&mut chunks, [0]);
    drop(worker);
    saves.fetch_keys(&mut chunks, ..);
    assert_eq!(kind(chunks.fetched().remove(0).1), ErrorKind::Aborted);
    assert_eq!(kind(chunks.fetched_keys().unwrap()), ErrorKind::Aborted);
}

#[test]
fn rings_share_packs_and_a_retry_goes_back() {
    let folder = Folder::new();
    let (mut saves, mut chunks) = (Manager::new(folder.launch()), filled(500));
    saves.new_game();
    write(&mut saves, &mut chunks, Save::checkpoint);
    for key in 0..30 {
        chunks.insert(&key, &chunk(1000)).unwrap();
        write(&mut saves, &mut chunks, Save::auto);
    }
    saves.flush(std::time::Duration::from_secs(60)).unwrap();
    drop(saves);
    assert!(packs(&folder).values().sum::<u64>() < 2 * 500 * 200);
    assert!(folder.names().iter().all(|it| !it.ends_with(".kept")));

    let mut saves = Manager::polled(folder.launch());
    let mut chunks = resumed(&mut saves, Load::newest());
    let loaded = seeds(&chunks);
    assert_eq!((loaded[&29], loaded[&30]), (1000, 30));
    for round in 0..12 {
        (0..500).for_each(|key| chunks.insert(&key, &chunk(round)).unwrap());
        write(&mut saves, &mut chunks, Save::auto);
        _ = saves.poll();
    }
    assert_eq!(seeds(&resumed(&mut saves, Load::retry())), loaded);
}

#[test]
fn a_rewind_counts_what_a_table_holds() {
    let saves = Manager::polled(Store::new(MemoryBackend::new()));
    let (mut rewind, mut chunks) = (
        savegame::manager::Rewind::new(99).with_max_bytes(5000),
        filled(0),
    );
    for round in 0..9 {
        (0..10).for_each(|key| chunks.insert(&key, &chunk(round)).unwrap());
        let mut document = Document::new();
        chunks.capture(&mut document).unwrap();
        rewind.push(saves.snapshot_of(document));
    }
    assert_eq!(rewind.points().len(), 2);
}

#[test]
fn a_deleted_profile_takes_its_packs_along() {
    let backend = FaultyBackend::new(MemoryBackend::new());
    let (mut saves, mut chunks) = (Manager::polled(Store::new(backend.clone())), filled(5));
    for name in ["Ann", "Bob"] {
        saves.create_profile(name).unwrap();
        saves.choose_profile(Some(name)).unwrap();
        _ = saves.poll();
        if name == "Ann" {
            write(&mut saves, &mut chunks, Save::auto);
        }
    }
    saves.delete_profile("Ann").unwrap();
    assert!(matches!(saves.poll().pop(), Some(Event::Finished(..))));
    assert_eq!(kind(chunks.get(&0)), ErrorKind::Io);
}
