//! Steps across roots that reach into tables.

use super::land::{v1, v3};
use super::*;
use crate::support::kind;
use savegame::manager::{Event, Load, Manager, Output};
use savegame::{ErrorKind, FromSave, ReportEntry};

/// Each table of plots has heights from `first` on, and lights 100 above those.
fn launch(plots: &[(&str, u8)]) -> Folder {
    let (folder, mut document) = (Folder::new(), Document::new());
    for &(name, first) in plots {
        let mut plots = Table::<u32, _>::new(name);
        for (key, height) in (0..3).zip(first..) {
            let light = height + 100;
            plots.insert(&key, &v1::Plot { height, light }).unwrap();
        }
        plots.capture(&mut document).unwrap();
    }
    let mut crops = Table::<String, _>::new("crops");
    crops.insert("rye", &v1::Crop { kind: 4 }).unwrap();
    crops.insert("oat", &v1::Crop { kind: 5 }).unwrap();
    crops.capture(&mut document).unwrap();
    document.insert("rules", &v1::Rules { gravity: 9 }).unwrap();
    folder
        .store
        .write("a", &document, Replace::Nothing)
        .unwrap();
    folder
}

fn values<V: FromSave, T>(document: &mut Document, name: &str, field: fn(V) -> T) -> Vec<(u32, T)> {
    let table = Table::<u32, V>::open(document, name).unwrap().value;
    let value = |key| (key, field(table.get(&key).unwrap().unwrap().value));
    table.keys(..).unwrap().into_iter().map(value).collect()
}

#[track_caller]
fn check(document: &mut Document) {
    assert_eq!(
        values(document, "glow", |it: v3::Glow| it.level),
        [(0, 100), (1, 101), (2, 102)]
    );
    assert_eq!(
        values(document, "plots", |it: v3::Plot| it.height),
        [(1, 10), (2, 20)]
    );
    let crops = Table::<String, v3::Crop>::open(document, "crops").unwrap();
    assert_eq!(crops.value.get("oat").unwrap().unwrap().value.gravity, 9);
    assert_eq!(
        document.get::<v3::Rules>("rules").unwrap().value.kinds,
        [5, 4]
    );
}

#[test]
fn all_that_a_step_touches_migrates_at_once_and_is_written_back_in_one_commit() {
    let folder = launch(&[("plots", 0)]);
    let mut document = folder.store.read("a").unwrap().value;
    check(&mut document);
    folder.store.write_back("a", &document).unwrap();
    let mut document = folder.launch().read("a").unwrap().value;
    let plots = Table::<u32, v3::Plot>::open(&mut document, "plots").unwrap();
    assert!(plots.report.is_clean() && plots.value.outdated() == 0);
    check(&mut document);
    assert!(folder.store.earlier_saves("a").unwrap()[0].loads());
}

#[test]
fn a_section_is_not_read_before_the_table_that_its_step_needs() {
    let document = launch(&[]).store.export("a").unwrap();
    let mut document = Document::from_bytes(&document).unwrap().value;
    let error = document.get::<v3::Rules>("rules").unwrap_err();
    assert!(
        error.to_string().contains("open the table first"),
        "{error}"
    );
    Table::<String, v3::Crop>::open(&mut document, "crops").unwrap();
    assert_eq!(
        document
            .get::<v3::Rules>("rules")
            .unwrap()
            .value
            .kinds
            .len(),
        2
    );
}

#[test]
fn two_tables_of_one_type_do_not_mix() {
    let folder = launch(&[("surface", 1), ("nether", 50)]);
    let document = &mut folder.store.read("a").unwrap().value;
    assert_eq!(
        kind(Table::<u32, v3::Glow>::open(document, "glow")),
        ErrorKind::Missing
    );
    assert_eq!(
        values(document, "nether.glow", |it: v3::Glow| it.level)[0],
        (0, 150)
    );
    assert_eq!(
        values(document, "surface.glow", |it: v3::Glow| it.level)[0],
        (0, 101)
    );
    assert_eq!(
        values(document, "nether", |it: v3::Plot| it.height)[0],
        (0, 500)
    );
}

#[test]
fn a_damaged_entry_does_not_hold_up_the_step() {
    let folder = launch(&[("plots", 1)]);
    assert_eq!(spoil(&folder, &[2, 0, 0, 0, 2, 102]), 1);
    let mut document = folder.store.read("a").unwrap().value;
    let plots = Table::<u32, v3::Plot>::open(&mut document, "plots").unwrap();
    let is_lost = |it: &_| matches!(it, ReportEntry::EntryLost { name, .. } if name == "plots/1");
    assert!(
        plots.report.entries().iter().any(is_lost),
        "{}",
        plots.report
    );
    assert_eq!(kind(plots.value.get(&1)), ErrorKind::Damaged);
    assert_eq!(plots.value.get(&2).unwrap().unwrap().value.height, 30);
}

#[test]
fn the_manager_takes_the_step_whatever_the_order_of_the_request() {
    let folder = launch(&[("plots", 0)]);
    let mut saves = Manager::polled(folder.launch());
    let mut load = |load| {
        saves.read(load).unwrap();
        let Some(Event::Finished(_, Output::Loaded(save))) = saves.poll().pop() else {
            panic!("it did not load");
        };
        saves.open_table::<u32, v3::Glow>(&save, "glow").map(drop)
    };
    assert_eq!(kind(load(Load::slot("a"))), ErrorKind::Migration);
    load(
        Load::slot("a")
            .section::<v3::Rules>("rules")
            .table::<u32, v3::Glow>("glow"),
    )
    .unwrap();
    check(&mut folder.launch().read("a").unwrap().value);
}

#[test]
fn a_field_moves_between_a_table_and_a_world() {
    use savegame::world::{Contributor, World};
    fn world<R: FromSave + Clone + Send + Sync + 'static>(rules: &mut R) -> World<R> {
        let mut world = World::new();
        let contributor =
            Contributor::new("rules", |it: &mut R| Ok(it.clone()), |it, new| *it = new);
        world.contribute(contributor, rules).unwrap();
        world
    }
    let folder = launch(&[]);
    let mut document = folder.store.read("a").unwrap().value;
    let mut old = document
        .remove("rules")
        .unwrap()
        .get::<v1::Rules>()
        .unwrap()
        .value;
    world(&mut old).capture(&mut old, &mut document).unwrap();
    let opened = Table::<String, v3::Crop>::open(&mut document, "crops");
    assert!(opened.unwrap_err().to_string().contains("World::upgrader"));

    let mut rules = v3::Rules { kinds: Vec::new() };
    let mut world = world(&mut rules);
    world.upgrader()(&mut document, &savegame::LoadOptions::new()).unwrap();
    world.restore(&document, &mut rules).unwrap();
    let crops = Table::<String, v3::Crop>::open(&mut document, "crops").unwrap();
    assert_eq!(crops.value.get("rye").unwrap().unwrap().value.gravity, 9);
    assert_eq!(rules.kinds, [5, 4]);
}

/// A save of the first version, with `more` tables that have no schema.
fn with_tables(more: &[&str]) -> Document {
    let mut document = launch(&[("map.plots", 1)])
        .store
        .export("a")
        .map(|it| Document::from_bytes(&it))
        .unwrap()
        .unwrap()
        .value;
    (more.iter()).for_each(|it| Chunks::new(it).capture(&mut document).unwrap());
    document
}

#[test]
fn the_names_of_other_tables_do_not_matter_to_a_step() {
    let document = &mut with_tables(&["map.meta", "fx.meta"]);
    assert_eq!(
        values(document, "fx.glow", |it: v3::Glow| it.level)[0],
        (0, 101)
    );
}

#[test]
fn a_new_game_plus_takes_a_table_with_the_steps_that_it_has_yet_to_take() {
    let (folder, earlier) = (Folder::new(), with_tables(&[]));
    let mut saves = Manager::polled(folder.launch());
    saves.new_game_plus(&earlier, &["crops", "rules"]).unwrap();
    saves.save("b", &chunk(0)).unwrap();
    _ = saves.poll();
    let mut document = folder.store.read("b").unwrap().value;
    assert_eq!(
        kind(document.get::<v3::Rules>("rules")),
        ErrorKind::Migration
    );
    let crops = Table::<String, v3::Crop>::open(&mut document, "crops").unwrap();
    assert_eq!(crops.value.get("oat").unwrap().unwrap().value.gravity, 9);
}

#[test]
fn an_end_that_was_replaced_before_its_step_is_refused_and_not_made_up() {
    let mut document = with_tables(&[]);
    (Table::<String, v3::Crop>::new("crops").capture(&mut document)).unwrap();
    assert_eq!(
        kind(document.get::<v3::Rules>("rules")),
        ErrorKind::Migration
    );
}
