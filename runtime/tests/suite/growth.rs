//! Costs that must not grow faster than their job, in calls and bytes.

use crate::support::*;
use peak_alloc::PeakAlloc;
use savegame::backend::{FileBackend, MemoryBackend};
use savegame::manager::Manager;
use savegame::testing::{FaultyBackend, Operation};
use savegame::{Document, ErrorKind, Header, Limits, SaveGame, Section, Store, to_bytes};
use std::time::Duration;

fn watched(folder: &Folder) -> (Store, impl Fn() -> usize + use<>) {
    let backend = FaultyBackend::new(FileBackend::open(folder.root()).unwrap());
    let store = Store::new(backend.clone());
    let listings = move || {
        let calls = backend.take_calls().into_iter();
        calls.filter(|it| it.operation == Operation::List).count()
    };
    (store, listings)
}

#[test]
fn reading_a_sound_slot_lists_nothing() {
    let folder = Folder::with_saves(&[1, 2]);
    let (store, listings) = watched(&folder);
    assert_eq!(score(&store, "a"), 2);
    assert!(store.read("a").unwrap().report.is_clean());
    assert_eq!(store.export("a").unwrap(), folder.read("a.sav"));
    assert_eq!(store.thumbnail("a").unwrap(), None);
    assert!(store.info("a").unwrap().has_earlier_saves);
    assert_eq!(listings(), 0);
}

#[test]
fn any_number_of_profiles_takes_as_many_listings() {
    let listings_for = |profiles: usize| {
        let backend = FaultyBackend::new(MemoryBackend::new());
        let mut saves = Manager::new(Store::new(backend.clone()));
        for number in 0..profiles {
            saves.create_profile(&number.to_string()).unwrap();
            saves.flush(Duration::from_secs(120)).unwrap();
        }
        backend.take_calls();
        saves.list_profiles().unwrap();
        saves.flush(Duration::from_secs(120)).unwrap();
        let calls = backend.take_calls().into_iter();
        calls.filter(|it| it.operation == Operation::List).count()
    };
    assert_eq!(listings_for(12), listings_for(2));
}

#[test]
fn continue_lists_as_often_past_any_number_of_saves_that_do_not_load() {
    #[derive(SaveGame)]
    struct Other(u32);

    let listings_past = |slots: usize| {
        let (folder, file) = (Folder::new(), to_bytes(&Other(1)).unwrap());
        (0..slots).for_each(|slot| folder.write(&format!("{slot}.sav"), &file));
        let (store, listings) = watched(&folder);
        let mut saves = Manager::new(store);
        let _ticket = saves.continue_game::<Game>();
        drop(saves.flush(Duration::from_secs(120)));
        listings()
    };
    assert_eq!((listings_past(2), listings_past(20)), (1, 1));
}

/// A section from a schema of 200 versions, which `branch` tells from others.
fn with_long_history(branch: u32) -> Section {
    let marks = Vec::from_iter((2..202).map(|version| [version, version + branch]));
    let document = Document::of(&game(1)).unwrap();
    let json = document.to_json().unwrap().to_string();
    let json = json.replace("\"marks\": []", &format!("\"marks\": {marks:?}"));
    let document = Document::from_json(&json, &Limits::default()).unwrap();
    document.section(Document::MAIN).unwrap().clone()
}

fn file_with_long_histories(sections: usize) -> (Document, Vec<u8>) {
    let kinds = [
        Section::opaque(1, vec![1]),
        with_long_history(1),
        with_long_history(2),
        with_long_history(1),
    ];
    let mut document = Document::new();
    for (index, section) in kinds.iter().cycle().take(sections).enumerate() {
        document.insert_section(&index.to_string(), section.clone());
    }
    let file = document.to_bytes().unwrap();
    (document, file)
}

#[test]
fn many_sections_share_the_marks_of_a_long_history() {
    let (document, file) = file_with_long_histories(1000);
    assert!(file.len() < 1000 * 100, "{} bytes", file.len());
    let header = Header::from_bytes(&file).unwrap();
    for (name, section) in document.sections() {
        assert_eq!(header.section(name).unwrap().stamp(), section.stamp());
    }
}

#[test]
fn a_few_sections_repeat_their_marks_for_the_first_release() {
    let (_, file) = file_with_long_histories(40);
    assert!(file.len() > 30 * 200 * 5, "{} bytes", file.len());
}

#[test]
fn marks_are_shared_only_with_an_earlier_typed_section() {
    let empty = Document::new().to_bytes().unwrap();
    let shape = [1, 0, 0, 0, 0, 0, 0];
    let opaque = [1, b'a', 0, 1, 0, 0, 0, 0, 0, 0];
    for lender in [0, 1, 2] {
        let sharing = [1, b'b', 2, 0, 1, 0, 1, lender, 0, 0, 0, 0, 0, 0, 0];
        let table = [&shape[..], &[2], &opaque, &sharing, &[0]].concat();
        let file = crate::format::edit_fields(&empty, |fields| {
            *fields = [&[0, table.len() as u8], &table[..]].concat()
        });
        let error = Header::from_bytes(&file).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert!(error.to_string().contains("shares marks"), "{error}");
    }
}

/// Counts the heap's bytes. The system's own figure also has code, and varies with the machine's load.
#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Runs `work` in a process of its own, and checks how far that raises the peak of its heap.
fn needs_at_most<T>(bytes: usize, prepare: impl FnOnce() -> T, work: impl FnOnce(&T)) {
    const CHILD: &str = "SAVEGAME_TEST_PEAK_MEMORY";
    if std::env::var_os(CHILD).is_none() {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", std::thread::current().name().unwrap()]);
        let output = child.env(CHILD, "1").output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        return assert!(printed.contains("1 passed"), "{printed}");
    }
    let input = prepare();
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    work(&input);
    let used = HEAP.peak_usage() - before;
    assert!(used <= bytes, "{used} bytes, over {bytes}");
}

#[derive(SaveGame)]
struct Terrain {
    tiles: Vec<u8>,
}

/// Three quarters of it are noise, so its file is about that large.
fn terrain(size: usize) -> Terrain {
    let mut state = 1_u64;
    let tile = |at| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        if at % 4096 < 3072 {
            (state >> 56) as u8
        } else {
            0
        }
    };
    let tiles = (0..size).map(tile).collect();
    Terrain { tiles }
}

#[test]
fn a_document_is_saved_over_another_in_twice_its_size() {
    const SIZE: usize = 32 << 20;
    let prepare = || (Folder::new(), terrain(SIZE));
    needs_at_most(2 * SIZE, prepare, |(folder, terrain)| {
        let document = Document::of(terrain).unwrap();
        // No launch continues the one before, so the third also has to look at the backup.
        for _ in 0..3 {
            let replace = savegame::Replace::Compatible;
            folder.launch().write("a", &document, replace).unwrap();
        }
    });
}

#[test]
fn a_byte_vector_is_imported_in_a_few_times_its_size() {
    const SIZE: usize = 1 << 20;
    let prepare = || {
        let document = Document::of(&Terrain { tiles: vec![77] }).unwrap();
        let json = document.to_json().unwrap().to_string();
        let (before, after) = json.split_once("[77]").unwrap();
        let mut json = format!("{before}[");
        (1..SIZE).for_each(|_| json.push_str("7,"));
        json + "7]" + after
    };
    // A buffer that doubles counts with its old and its new size.
    needs_at_most(4 * SIZE, prepare, |json| {
        let document = Document::from_json(json, &Limits::default()).unwrap();
        assert_eq!(document.section(Document::MAIN).unwrap().size(), SIZE + 5);
    });
}

#[test]
fn a_payload_that_outgrew_its_buffer_is_like_any_other() {
    #[derive(SaveGame)]
    struct Unseen(Terrain);

    let value = Unseen(terrain(1_100_000));
    let [first, second] = [(); 2].map(|()| Document::of(&value).unwrap());
    let file = to_bytes(&value).unwrap();
    for mut document in [first, second] {
        let loaded = document.get::<Unseen>(Document::MAIN).unwrap().value;
        assert!(loaded.0.tiles == value.0.tiles);
        assert!(document.to_bytes().unwrap() == file);
        document.compress(savegame::Compression::Lz4);
        assert!(document.to_bytes().unwrap() == file);
    }
}
