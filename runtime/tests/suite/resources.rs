//! Loads with little stack or memory. A failure aborts the process.

use savegame::{FromSave, SaveGame, Store, from_bytes, to_bytes};
use slotmap::{DefaultKey, DenseSlotMap, SecondaryMap, SlotMap, SparseSecondaryMap};
use std::collections::BTreeMap;
use std::thread;

type Tiles = [u32; 2048];

#[derive(SaveGame)]
enum SlotMaps<V: serde::Serialize + serde::de::DeserializeOwned> {
    None,
    Plain(SlotMap<DefaultKey, V>),
    Dense(DenseSlotMap<DefaultKey, V>),
    Secondary(SecondaryMap<DefaultKey, V>),
    Sparse(SparseSecondaryMap<DefaultKey, V>),
}

impl<V: serde::Serialize + serde::de::DeserializeOwned> SlotMaps<V> {
    fn with(kind: u8, value: V) -> Self {
        let (mut plain, mut dense) = (SlotMap::new(), DenseSlotMap::new());
        let key = SlotMap::new().insert(());
        match kind {
            0 => (plain.insert(value), Self::Plain(plain)).1,
            1 => (dense.insert(value), Self::Dense(dense)).1,
            2 => Self::Secondary(SecondaryMap::from_iter([(key, value)])),
            _ => Self::Sparse(SparseSecondaryMap::from_iter([(key, value)])),
        }
    }
}

/// Saves, loads and restores on the stack of a main thread on Windows.
fn round_trip<T: FromSave + Send>(deepest: impl Fn() -> T, around: impl Fn(T) -> T) {
    let mut value = Box::new((0..60).fold(deepest(), |inner, _| around(inner)));
    let work = move || {
        let file = to_bytes(&*value).unwrap();
        let loaded = from_bytes::<T>(&file).unwrap().value;
        assert!(to_bytes(&loaded).unwrap() == file);
        let store = Store::new(savegame::backend::MemoryBackend::new());
        store.save("a", &*value).unwrap();
        assert!(to_bytes(&store.load::<T>("a").unwrap().value).unwrap() == file);
        let document = savegame::Document::of(&loaded).unwrap();
        document.restore("main", &mut *value).unwrap();
    };
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(1 << 20);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap();
    });
}

#[test]
fn large_values_nest_in_boxes_vecs_and_maps() {
    #[derive(SaveGame)]
    struct Room {
        tiles: Tiles,
        next: Option<Box<Room>>,
        rooms: Vec<Option<Room>>,
        named: BTreeMap<u8, (u8, Room)>,
    }

    let room = || Room {
        tiles: [1; 2048],
        next: None,
        rooms: Vec::new(),
        named: BTreeMap::new(),
    };
    round_trip(room, |it| Room {
        next: Some(Box::new(it)),
        ..room()
    });
    round_trip(room, |it| Room {
        rooms: vec![None, Some(it)],
        ..room()
    });
    round_trip(room, |it| Room {
        named: [(1, (2, it))].into(),
        ..room()
    });
}

#[test]
fn large_values_nest_in_slot_maps() {
    #[derive(SaveGame)]
    #[save(slot_value)]
    struct Room {
        tiles: Tiles,
        inner: SlotMaps<Room>,
    }

    let room = |inner| Room {
        tiles: [1; 2048],
        inner,
    };
    for kind in 0..4 {
        let around = |it| room(SlotMaps::with(kind, it));
        round_trip(|| room(SlotMaps::None), around);
    }
}

#[test]
fn a_slot_map_holds_values_of_16_kib() {
    #[derive(SaveGame)]
    #[save(slot_value)]
    struct Chunk([u32; 4096]);

    for kind in 0..4 {
        round_trip(|| SlotMaps::with(kind, Chunk([1; 4096])), |it| it);
    }
}

#[test]
fn a_large_enum_nests_and_runs_its_hooks() {
    #[derive(SaveGame)]
    #[save(validate = check, after_load = mark)]
    #[expect(clippy::large_enum_variant)]
    enum Cave {
        End,
        Hall {
            tiles: Tiles,
            next: Box<Cave>,
            #[save(skip)]
            is_loaded: bool,
        },
    }

    fn check(cave: &CaveSave) -> Result<(), &'static str> {
        matches!(cave, CaveSave::End | CaveSave::Hall { tiles: [1, ..], .. })
            .then_some(())
            .ok_or("no floor")
    }

    fn mark(cave: &mut Cave) {
        if let Cave::Hall { is_loaded, .. } = cave {
            *is_loaded = true;
        }
    }

    let hall = |floor, next| Cave::Hall {
        tiles: [floor; 2048],
        next: Box::new(next),
        is_loaded: false,
    };
    round_trip(|| Cave::End, |next| hall(1, next));
    let loaded = from_bytes::<Cave>(&to_bytes(&hall(1, hall(1, Cave::End))).unwrap()).unwrap();
    let Cave::Hall { next, .. } = loaded.value else {
        panic!("the hall is gone")
    };
    assert!(matches!(
        *next,
        Cave::Hall {
            is_loaded: true,
            ..
        }
    ));
    let refused = to_bytes(&hall(1, hall(0, Cave::End))).unwrap_err();
    assert_eq!(refused.path(), Some("Cave.Hall.next"));
}

/// `ulimit -v` has no effect on macOS.
#[cfg(target_os = "linux")]
#[test]
fn what_does_not_fit_in_memory_is_an_error() {
    use crate::support::Folder;
    use savegame::ErrorKind;

    const FOLDER: &str = "SAVEGAME_TEST_SMALL_MEMORY";

    #[derive(SaveGame)]
    #[save(name = "Game")]
    struct Numbers(Vec<u64>);

    #[derive(SaveGame)]
    #[save(name = "Game")]
    struct Chunks(Vec<Option<Tiles>>);

    #[derive(SaveGame)]
    #[save(name = "Game")]
    struct Bytes(Vec<u8>);

    if let Some(folder) = std::env::var_os(FOLDER) {
        let store = Store::open(folder).unwrap();
        let loads = [
            store.load::<Bytes>("bytes").map(drop),
            store.load::<Numbers>("numbers").map(drop),
            store.load::<Chunks>("chunks").map(drop),
        ];
        for error in loads.map(Result::unwrap_err) {
            assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
        }
        return;
    }

    /// Has the shape of `Chunks`, and takes far less memory.
    #[derive(SaveGame)]
    #[save(name = "Game")]
    struct BoxedChunks(Vec<Option<Box<Tiles>>>);

    let folder = Folder::new();
    let store = &folder.store;
    store.save("bytes", &Bytes(vec![0; 260 << 20])).unwrap();
    store.save("numbers", &Numbers(vec![0; 33 << 20])).unwrap();
    store
        .save("chunks", &BoxedChunks(vec![None; 100_000]))
        .unwrap();
    let mut child = std::process::Command::new("sh");
    child.args(["-c", r#"ulimit -v 260000; exec "$0" --exact "$1""#]);
    child
        .arg(std::env::current_exe().unwrap())
        .arg("resources::what_does_not_fit_in_memory_is_an_error");
    let output = child.env(FOLDER, folder.root()).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("1 passed"), "{output:?}");
}
