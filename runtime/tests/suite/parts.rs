//! A part of a root that is also saved alone.

use crate::support::Folder;
use savegame::{ReportEntry, SaveGame, from_bytes, to_bytes};

savegame::schema!(mod save = "tests/suite/schemas/parts.toml");

/// Each test has types of its own, so that no other test can have used its root.
macro_rules! types {
    ($(#[$on_bag:meta])?) => {
        #[derive(SaveGame, Default)]
        #[save(schema = save)]
        #[allow(dead_code, reason = "one test never uses its root")]
        struct Game {
            bag: Bag,
            hat: Hat,
        }

        #[derive(SaveGame, Default)]
        $(#[$on_bag])?
        struct Bag {
            gold: u32,
            gems: u8,
        }

        #[derive(SaveGame, Default)]
        struct Hat {
            size: u8,
        }
    };
}

fn report_of<T: savegame::FromSave>(value: &T) -> String {
    let loaded = from_bytes::<T>(&to_bytes(value).unwrap());
    loaded.unwrap().report.to_string()
}

const CLEAN: &str = "loaded as saved";
const SKIPPED: &str = "`Bag` was loaded without its steps in the schema \"parts\", because the \
                       type that was saved has no `#[save(schema = ..)]`";

#[test]
fn a_part_that_is_loaded_without_its_steps_is_reported() {
    types!();
    assert_eq!(report_of(&Game::default()), CLEAN);
    assert_eq!(report_of(&Bag::default()), SKIPPED);
    assert_eq!(report_of(&vec![Some(Bag::default())]), SKIPPED);
    assert_eq!(report_of(&Hat::default()), CLEAN);
    assert_eq!(report_of(&Game::default()), CLEAN);
}

#[test]
fn a_part_is_reported_though_its_root_is_never_used() {
    types!();
    assert_eq!(report_of(&Bag::default()), SKIPPED);
    assert_eq!(report_of(&Hat::default()), CLEAN);
}

#[test]
fn a_part_that_joins_the_schema_is_dated_by_its_shape() {
    types!(#[save(schema = save)]);
    #[derive(SaveGame)]
    #[save(name = "Bag")]
    struct Third {
        gold: u32,
        gems: u8,
    }

    let file = to_bytes(&Third { gold: 500, gems: 2 }).unwrap();
    let bag = from_bytes::<Bag>(&file).unwrap().value;
    assert_eq!((bag.gold, bag.gems), (500, 2));
    assert_eq!(report_of(&Game::default()), CLEAN);
}

#[test]
fn a_guess_at_a_parts_age_is_reported_and_its_file_is_kept() {
    types!(#[save(schema = save)]);
    #[derive(SaveGame)]
    #[save(name = "Bag")]
    struct FirstOrSecond {
        gold: u32,
    }

    let folder = Folder::new();
    let store = &folder.store;
    store.save("a", &FirstOrSecond { gold: 5 }).unwrap();
    let file = folder.read("a.sav");
    let loaded = store.load::<Bag>("a").unwrap();
    assert_eq!(loaded.value.gold, 500);
    let entry = &loaded.report.entries()[0];
    assert!(matches!(
        entry,
        ReportEntry::VersionGuessed { version: 1, .. }
    ));
    assert_eq!(folder.read("a.sav"), file);

    for _ in 0..5 {
        store.save("a", &loaded.value).unwrap();
    }
    let earlier = store.earlier_saves("a").unwrap();
    assert!(earlier.iter().any(|it| folder.read(&it.key) == file));
    assert_eq!(report_of(&Game::default()), CLEAN);
}
