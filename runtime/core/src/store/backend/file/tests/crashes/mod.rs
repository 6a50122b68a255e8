//! Stops the process, cuts the power, fills the disk and fails a call, at every call of every
//! operation.

mod bad_sectors;
mod kept;
mod laps;
mod search;
mod tables;

use super::sim::{Quirks, SimDisk};
use super::{Game, OldGame, files_on};
use crate::backend::{Backend, Condition};
use crate::inspect::FileRole;
use crate::store::executor::block_on;
use crate::{ReportEntry, Result, Store};
use search::{Scenario, every_file, files_of, main_file, require, user_store};

/// The second continues the first, so no file is kept.
fn two_saves(disk: &SimDisk) {
    let store = user_store(disk);
    for score in [1, 2] {
        store.save("a", &Game { score }).unwrap();
    }
}

fn old_save(disk: &SimDisk) {
    user_store(disk).save("a", &OldGame { score: 2 }).unwrap();
}

fn damaged_save(disk: &SimDisk) {
    two_saves(disk);
    put(disk, "a.sav", &[0; 100]);
}

/// Writes a file behind the store's back.
fn put(disk: &SimDisk, name: &str, bytes: &[u8]) {
    let (files, key) = (files_on(disk).unwrap(), format!("users/ann/{name}"));
    block_on(files.write(&key, bytes, Condition::Any)).unwrap();
}

fn save_3(store: &Store) -> Result<()> {
    store.save("a", &Game { score: 3 })
}

const FIRST_SAVE: Scenario = Scenario {
    setup: |_| (),
    run: save_3,
    outcomes: &[[None, None], [Some(3), None]],
    keeps: |_| Vec::new(),
    also: |_, _| Ok(()),
};

/// The game has not loaded the slot, so its save does not continue the old one.
const SAVE: Scenario = Scenario {
    setup: two_saves,
    run: save_3,
    outcomes: &[[Some(2), None], [Some(3), None]],
    keeps: main_file,
    also: |_, _| Ok(()),
};

#[test]
fn first_save() {
    FIRST_SAVE.holds();
}

#[test]
fn save_that_continues() {
    let scenario = Scenario {
        run: |store| {
            let score = store.load::<Game>("a")?.value.score + 1;
            store.save("a", &Game { score })
        },
        also: |disk, has_succeeded| {
            let kept = files_of(disk, "a", Some(FileRole::Kept));
            require(kept.is_empty(), "a file is kept for no reason")?;
            let backup = files_of(disk, "a", Some(FileRole::Backup)).concat();
            let score = crate::from_bytes::<Game>(&backup).map(|it| it.value.score);
            let is_right = matches!((score, has_succeeded), (Ok(2), _) | (Ok(1), false));
            require(is_right, "the backup is not the save before")
        },
        ..SAVE
    };
    scenario.holds();
    let quirks = Quirks {
        lacks_hard_links: true,
        ..Quirks::default()
    };
    scenario.search(quirks).unwrap();
}

#[test]
fn save_over_another_shape() {
    let setup = old_save;
    Scenario { setup, ..SAVE }.holds();
}

#[test]
fn save_over_damage() {
    Scenario {
        setup: damaged_save,
        outcomes: &[[Some(1), None], [Some(3), None]],
        keeps: every_file,
        ..SAVE
    }
    .holds();
}

#[test]
fn write_back() {
    Scenario {
        setup: old_save,
        run: |store| {
            let loaded = store.load::<Game>("a")?;
            assert_eq!(loaded.value.score, 2);
            match loaded.report.entries().last() {
                Some(ReportEntry::WriteBackFailed { kind, .. }) => {
                    Err(crate::Error::new(*kind, ""))
                }
                _ => Ok(()),
            }
        },
        outcomes: &[[Some(2), None]],
        keeps: main_file,
        ..SAVE
    }
    .holds();
}

#[test]
fn copy() {
    Scenario {
        run: |store| store.copy("a", "b"),
        outcomes: &[[Some(2), None], [Some(2), Some(2)]],
        ..SAVE
    }
    .holds();
}

#[test]
fn rename() {
    Scenario {
        run: |store| store.rename("a", "b"),
        outcomes: &[[Some(2), None], [Some(2), Some(2)], [None, Some(2)]],
        keeps: |_| Vec::new(),
        ..SAVE
    }
    .holds();
}

#[test]
fn rename_of_a_damaged_slot() {
    Scenario {
        setup: damaged_save,
        run: |store| store.rename("a", "b"),
        outcomes: &[[Some(1), None], [Some(1), Some(1)], [None, Some(1)]],
        keeps: |_| Vec::new(),
        ..SAVE
    }
    .holds();
}

#[test]
fn delete() {
    Scenario {
        run: |store| store.delete("a").map(drop),
        outcomes: &[[Some(2), None], [None, None]],
        keeps: |_| Vec::new(),
        ..SAVE
    }
    .holds();
}

#[test]
fn without_the_sync_of_the_file_saves_are_lost() {
    let quirks = Quirks {
        skips_file_syncs: true,
        ..Quirks::default()
    };
    for scenario in [FIRST_SAVE, SAVE] {
        let found = scenario.search(quirks).unwrap_err();
        assert!(found.contains("power cut"), "{found}");
    }
}

#[test]
fn without_the_sync_of_the_folder_saves_are_lost() {
    let quirks = Quirks {
        skips_folder_syncs: true,
        ..Quirks::default()
    };
    for scenario in [FIRST_SAVE, SAVE] {
        let found = scenario.search(quirks).unwrap_err();
        assert!(found.contains("power cut"), "{found}");
    }
}
