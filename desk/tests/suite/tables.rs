use crate::*;
use savegame::table::Table;
use savegame::world::{Actor, World};
use savegame::{Replace, Store};
use savegame_desk::Condition;
use savegame_desk::compare::{changes, take, take_missing};
use std::fs;
use std::path::Path;

fn store_in(folder: &Path) -> Store {
    let (store, mut document) = (Store::open(folder).unwrap(), document(&game(4)));
    let mut items = Table::<u8, Item>::new("items");
    (0..)
        .zip(game(3).bag)
        .for_each(|(key, item)| items.insert(&key, &item).unwrap());
    items.capture(&mut document).unwrap();
    store.write("a", &document, Replace::Nothing).unwrap();
    store
}

fn counts(mut document: Document) -> [u32; 3] {
    let items = Table::<u8, Item>::open(&mut document, "items")
        .unwrap()
        .value;
    [0, 1, 2].map(|key| items.get(&key).unwrap().unwrap().value.count)
}

#[test]
fn edits_and_their_undoing_keep_a_table_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (store, path) = (store_in(folder.path()), folder.path().join("a.sav"));
    let mut file = fs::read(&path).unwrap();
    let mut save = Save::open(&file, Some(&path), &Access::default());
    assert!(save.edit("items", &set("keys", "\"t\"")).is_err());
    for (section, count, expected) in [("items/1", "9", [0, 9, 2]), ("items/2", "8", [0, 9, 8])] {
        save.edit(section, &set("count", count)).unwrap();
        save.write_over(&path, &mut file).unwrap();
        assert_eq!(counts(store.read("a").unwrap().value), expected);
    }
    save.undo();
    save.write_over(&path, &mut file).unwrap();
    assert_eq!(counts(store.read("a").unwrap().value), [0, 9, 2]);
    assert_eq!(
        counts(
            Document::from_bytes(&save.to_bytes().unwrap())
                .unwrap()
                .value
        ),
        [0, 9, 2]
    );

    let mut alone = open(&file);
    assert_eq!(alone.condition(), Condition::TablesUnread);
    alone.edit("main", &set("gold", "1")).unwrap();
    fs::write(&path, alone.to_bytes().unwrap()).unwrap();
    assert_eq!(counts(store.read("a").unwrap().value), [0, 9, 2]);
}

#[test]
fn a_salvaged_copy_has_the_tables() {
    let folder = tempfile::tempdir().unwrap();
    let (_store, path) = (store_in(folder.path()), folder.path().join("a.sav"));
    let file = fs::read(&path).unwrap();
    let save = Save::open(&file[..file.len() - 3], Some(&path), &Access::default());
    assert!(!save.entry("main").unwrap().gaps.is_empty());
    let mut copy = save.to_bytes().unwrap();
    copy[30] ^= 1;
    assert_eq!(
        counts(
            Document::from_bytes(&open(&copy).to_bytes().unwrap())
                .unwrap()
                .value
        ),
        [0, 1, 2]
    );
}

#[test]
fn an_actor_of_a_level_in_a_table_is_edited() {
    let new_world = || {
        let mut world = World::new();
        world.class(|items: &mut Vec<Actor<Item>>| items).unwrap();
        world.keep_levels_in_table();
        (
            world,
            vec![Actor::placed(
                "coin",
                Item {
                    count: 1,
                    kind: Kind::Coin,
                },
            )],
        )
    };
    let (folder, (mut world, mut items), mut document) =
        (tempfile::tempdir().unwrap(), new_world(), Document::new());
    let (store, path) = (Store::open(&folder).unwrap(), folder.path().join("a.sav"));
    world.enter("cave", &mut items).unwrap();
    world.leave(&mut items).unwrap();
    world.enter("town", &mut items).unwrap();
    world.capture(&mut items, &mut document).unwrap();
    store.write("a", &document, Replace::Nothing).unwrap();

    let mut file = fs::read(&path).unwrap();
    let mut save = Save::open(&file, Some(&path), &Access::default());
    let place = savegame_desk::search::search(&save, "count")
        .remove(0)
        .place;
    save.edit(&place.section, &set(&place.path, "5")).unwrap();
    save.write_over(&path, &mut file).unwrap();

    let ((mut world, built), mut items) = (new_world(), Vec::new());
    world.enter("town", &mut items).unwrap();
    world
        .restore(&store.read("a").unwrap().value, &mut items)
        .unwrap();
    world.leave(&mut items).unwrap();
    items.extend(built);
    world.enter("cave", &mut items).unwrap();
    assert_eq!(items[0].count, 5);
}

#[test]
fn an_entry_is_not_taken_into_a_save_without_its_table() {
    let folder = tempfile::tempdir().unwrap();
    let (_store, path) = (store_in(folder.path()), folder.path().join("a.sav"));
    let theirs = Save::open(&fs::read(&path).unwrap(), Some(&path), &Access::default());
    let mut ours = open(&file(&game(4)));
    let change = changes(&ours, &theirs).find(|it| it.place.section == "items/1");
    assert!(take(&mut ours, &theirs, &change.unwrap()).is_err());
}

/// The file without the end of that section, and all after it.
fn cut_in<'a>(file: &'a [u8], section: &str) -> &'a [u8] {
    let parts = savegame::inspect::diagnose(file, &savegame::LoadOptions::new()).checksums;
    let region = savegame::inspect::Region::Section(section.into());
    let part = parts.into_iter().find(|it| it.region == region);
    &file[..part.unwrap().range.end as usize - 1]
}

#[test]
fn a_lost_table_is_taken_whole_with_or_without_its_packs() {
    let folder = tempfile::tempdir().unwrap();
    let (store, path) = (store_in(folder.path()), folder.path().join("a.sav"));
    let file = fs::read(&path).unwrap();
    let cut = cut_in(&file, "items");
    let mut altered = file.clone();
    altered[cut.len()] ^= 0xff;
    for (damaged, beside) in [cut, &altered]
        .into_iter()
        .flat_map(|it| [(it, Some(&*path)), (it, None)])
    {
        let [mut ours, theirs] =
            [damaged, &file].map(|it| Save::open(it, beside, &Access::default()));
        let change = changes(&ours, &theirs).find(|it| it.place.section == "items");
        take(&mut ours, &theirs, &change.unwrap()).unwrap();
        assert_eq!(ours.lacks_tables(), beside.is_none());
        fs::write(folder.path().join("b.sav"), ours.to_bytes().unwrap()).unwrap();
        assert_eq!(counts(store.read("b").unwrap().value), [0, 1, 2]);
    }
}

#[test]
fn a_table_that_can_be_read_lacks_nothing_without_its_declarations() {
    let (folder, mut document) = (tempfile::tempdir().unwrap(), Document::new());
    let mut items = Table::<u8, Item>::new("items");
    items.insert(&0, &game(1).bag[0]).unwrap();
    items.capture(&mut document).unwrap();
    let (store, path) = (Store::open(&folder).unwrap(), folder.path().join("a.sav"));
    store.write("a", &document, Replace::Nothing).unwrap();
    let file = fs::read(&path).unwrap();
    let save = Save::open(&file[..file.len() - 1], Some(&path), &Access::default());
    assert!(save.entries().all(|it| it.1.harm.is_none()));
}

#[test]
fn a_lost_section_is_taken_beside_a_table_without_its_packs() {
    let folder = tempfile::tempdir().unwrap();
    let (store, path) = (store_in(folder.path()), folder.path().join("a.sav"));
    let file = fs::read(&path).unwrap();
    let mut altered = file.clone();
    altered[cut_in(&file, "a-mod").len()] ^= 0xff;
    let mut save = open(&altered);
    take_missing(&mut save, &open(&file)).unwrap();
    fs::write(&path, save.to_bytes().unwrap()).unwrap();
    let document = store.read("a").unwrap().value;
    assert!(document.section("a-mod").is_some());
    assert_eq!(counts(document), [0, 1, 2]);
}

#[test]
fn a_world_that_lost_its_table_keeps_its_loaded_level_and_takes_the_others() {
    let new_world = || {
        let mut world = World::new();
        world.class(|items: &mut Vec<Actor<Item>>| items).unwrap();
        world.keep_levels_in_table();
        world.set_map_builder(|items, map| {
            items.push(Actor::placed(map, game(1).bag.remove(0)));
            Ok(())
        });
        (world, Vec::new())
    };
    let (folder, (mut world, mut items)) = (tempfile::tempdir().unwrap(), new_world());
    let store = Store::open(&folder).unwrap();
    for (map, count) in [("cave", 1), ("port", 2), ("town", 3), ("cave", 4)] {
        let mut document = Document::new();
        world.travel(map, &mut items).unwrap();
        items[0].count = count;
        world.capture(&mut items, &mut document).unwrap();
        store.write("a", &document, Replace::Compatible).unwrap();
    }
    let [path, backup] = ["a.sav", "a.sav.bak"].map(|it| folder.path().join(it));
    let (mut file, earlier) = (fs::read(&path).unwrap(), fs::read(&backup).unwrap());
    let end = cut_in(&file, "world/levels").len();
    file[end] ^= 0xff;
    let mut save = Save::open(&file, Some(&path), &Access::default());
    assert!(save.lost_tables().eq(["world/levels"]));
    assert!(take_missing(&mut save, &open(&earlier)).is_err());
    take_missing(
        &mut save,
        &Save::open(&earlier, Some(&backup), &Access::default()),
    )
    .unwrap();

    let (mut world, mut items) = new_world();
    let copy = Document::from_bytes(&save.to_bytes().unwrap())
        .unwrap()
        .value;
    world.restore(&copy, &mut items).unwrap();
    assert_eq!(items[0].count, 4);
    for (map, count) in [("port", 2), ("town", 3)] {
        world.travel(map, &mut items).unwrap();
        assert_eq!(items[0].count, count);
    }
}
