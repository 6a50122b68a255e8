//! What Windows and macOS do differently.

use super::sim::{Quirks, SimDisk};
use super::{Game, store_on};
use crate::{ErrorKind, Result};
use std::time::Duration;

/// Saves a score of 2 over one of 1.
fn save_with(quirks: Quirks) -> (SimDisk, Result<()>) {
    let disk = SimDisk::default();
    let store = store_on(&disk);
    store.save("a", &Game { score: 1 }).unwrap();
    disk.state().quirks = quirks;
    disk.state().calls.clear();
    let saved = store.save("a", &Game { score: 2 });
    (disk, saved)
}

fn score(disk: &SimDisk) -> u32 {
    store_on(disk).load::<Game>("a").unwrap().value.score
}

fn denying(renames: usize, code: i32) -> Quirks {
    Quirks {
        is_windows: true,
        denied_renames: (renames, code),
        ..Quirks::default()
    }
}

#[test]
fn a_rename_that_windows_denies_is_retried_without_deleting_first() {
    for code in [5, 32] {
        let (disk, saved) = save_with(denying(20, code));
        saved.unwrap();
        assert_eq!(score(&disk), 2);
        assert!(!disk.state().calls.contains(&"remove"));
    }
}

#[test]
fn retries_end_after_two_seconds_with_the_old_save() {
    let (disk, saved) = save_with(denying(usize::MAX, 32));
    assert_eq!(saved.unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(disk.state().paused, Duration::from_secs(2));
    assert_eq!(disk.state().file_names(), ["a.sav"]);
    assert_eq!(score(&disk), 1);
}

#[test]
fn other_errors_and_other_systems_get_no_retry() {
    let elsewhere = Quirks {
        is_windows: false,
        ..denying(1, 5)
    };
    for quirks in [elsewhere, denying(1, 21)] {
        let (disk, saved) = save_with(quirks);
        assert_eq!(saved.unwrap_err().kind(), ErrorKind::Io);
        assert_eq!(disk.state().paused, Duration::ZERO);
    }
}

#[test]
fn a_plain_sync_stands_in_for_an_unsupported_full_one() {
    let (disk, saved) = save_with(Quirks {
        lacks_full_sync: true,
        ..Quirks::default()
    });
    saved.unwrap();
    let scores: Vec<_> = disk.after_power_cut().iter().map(score).collect();
    assert_eq!(scores, [2]);
}

#[test]
fn names_stay_exact_where_the_disk_ignores_case() {
    let (disk, saved) = save_with(Quirks {
        ignores_case: true,
        ..Quirks::default()
    });
    saved.unwrap();
    let store = store_on(&disk);
    let loaded = store.load::<Game>("A").map(drop);
    assert_eq!(loaded.unwrap_err().kind(), ErrorKind::Missing);
    let saved = store.save("A", &Game { score: 9 });
    assert_eq!(saved.unwrap_err().kind(), ErrorKind::NameTaken);
    assert!(!store.delete("A").unwrap());

    store.rename("a", "A").unwrap();
    assert_eq!(disk.state().file_names(), ["A.sav", "A.sav.bak"]);
    assert_eq!(store.load::<Game>("A").unwrap().value.score, 2);
}
