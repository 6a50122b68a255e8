//! Entries of earlier versions.

use super::land::{v1, v2};
use super::*;
use crate::support::kind;
use savegame::{ErrorKind, FromSave, KeptReason};

pub fn write<V: FromSave>(store: &Store, table: &mut Table<u32, V>) -> Result<()> {
    let mut document = Document::new();
    table.capture(&mut document)?;
    store.write("a", &document, Replace::Compatible).map(drop)
}

pub fn read<V: FromSave>(store: &Store) -> Result<Table<u32, V>> {
    Ok(Table::open(&mut store.read("a")?.value, "plots")?.value)
}

fn launch() -> Folder {
    let (folder, mut plots) = (Folder::new(), Table::new("plots"));
    for height in 0..10 {
        (plots.insert(&height.into(), &v1::Plot { height, light: 1 })).unwrap();
    }
    write(&folder.store, &mut plots).unwrap();
    folder
}

#[test]
fn an_entry_migrates_when_it_is_read_and_the_old_save_is_kept() {
    let folder = launch();
    let (store, before) = (folder.launch(), packs(&folder));
    let mut plots = read::<v2::Plot>(&store).unwrap();
    let plot = plots.get(&3).unwrap().unwrap();
    assert_eq!(plot.value.height, 30);
    assert!(plot.report.to_string().contains("migrated to version 2"));
    assert_eq!((plots.outdated(), packs(&folder)), (10, before));
    plots.insert(&3, &plot.value).unwrap();
    write(&store, &mut plots).unwrap();

    let plots = read::<v2::Plot>(&folder.launch()).unwrap();
    let heights = (0..10).map(|it| plots.get(&it).unwrap().unwrap().value.height);
    assert!(heights.eq((0..100).step_by(10)));
    assert_eq!(plots.outdated(), 9);
    assert_eq!(
        store.earlier_saves("a").unwrap()[0].reason,
        KeptReason::OtherVersion
    );
}

#[test]
fn an_earlier_build_neither_opens_nor_replaces_a_later_table() {
    let folder = launch();
    let mut old = read::<v1::Plot>(&folder.store).unwrap();
    let later = folder.launch();
    write(&later, &mut read::<v2::Plot>(&later).unwrap()).unwrap();
    assert_eq!(kind(write(&folder.store, &mut old)), ErrorKind::TooNew);
    assert_eq!(kind(read::<v1::Plot>(&folder.store)), ErrorKind::TooNew);
    assert_eq!(kind(read::<v2::Crop>(&later)), ErrorKind::WrongRoot);
}

#[test]
fn saves_can_migrate_the_rest_bit_by_bit() {
    let folder = launch();
    let mut plots = read::<v2::Plot>(&folder.store).unwrap();
    plots.migrate_with_each_save(4);
    for left in [5, 1, 0] {
        (plots.insert(
            &1,
            &v2::Plot {
                height: 77,
                light: 0,
            },
        ))
        .unwrap();
        write(&folder.store, &mut plots).unwrap();
        assert_eq!(plots.outdated(), left);
    }
    let plots = read::<v2::Plot>(&folder.launch()).unwrap();
    let all = (0..10).map(|it| plots.get(&it).unwrap().unwrap());
    let all = Vec::from_iter(all.map(|it| (it.value.height, it.report.is_clean())));
    assert_eq!(all[..3], [(0, true), (77, true), (20, true)]);
}

#[test]
fn an_entry_that_a_build_refuses_survives_that_build() {
    #[derive(SaveGame, Debug)]
    #[save(name = "Chunk", validate = is_odd)]
    struct Picky {
        seed: u64,
        blocks: Vec<u8>,
    }
    fn is_odd(it: &PickySave) -> Result<(), &'static str> {
        (it.seed % 2 == 1).then_some(()).ok_or("is even")
    }
    let (folder, mut chunks) = (Folder::new(), Chunks::new("plots"));
    (0..4).for_each(|key| chunks.insert(&key, &chunk(key)).unwrap());
    write(&folder.store, &mut chunks).unwrap();
    let mut picky = read::<Picky>(&folder.store).unwrap();
    picky.migrate_with_each_save(usize::MAX);
    assert_eq!(kind(picky.get(&0)), ErrorKind::Invalid);
    picky.remove(&0);
    write(&folder.store, &mut picky).unwrap();

    let picky = read::<Picky>(&folder.launch()).unwrap();
    assert_eq!(
        (picky.keys(..).unwrap(), picky.outdated()),
        (vec![1, 2, 3], 1)
    );
    assert_eq!(
        picky.set_aside().unwrap()[0]
            .1
            .get::<Chunk>()
            .unwrap()
            .value,
        chunk(0)
    );
}

#[test]
fn a_serde_value_in_an_entry_is_matched_by_name() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Wide {
        x: u8,
        y: u8,
    }
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(rename = "Wide")]
    struct Swapped {
        y: u8,
        x: u8,
    }
    #[derive(SaveGame)]
    struct Tile(#[save(serde)] Wide);
    #[derive(SaveGame)]
    #[save(name = "Tile")]
    struct Later(#[save(serde)] Swapped);

    let (folder, mut tiles) = (Folder::new(), Table::new("plots"));
    tiles.insert(&0, &Tile(Wide { x: 1, y: 2 })).unwrap();
    write(&folder.store, &mut tiles).unwrap();
    let tile = read::<Later>(&folder.store)
        .unwrap()
        .get(&0)
        .unwrap()
        .unwrap()
        .value
        .0;
    assert_eq!((tile.x, tile.y), (1, 2));
    let mut document = folder.store.read("a").unwrap().value;
    savegame::table::unfold(&mut document).unwrap();
    assert_eq!(document.get::<Later>("plots/0").unwrap().value.0.x, 1);
}
