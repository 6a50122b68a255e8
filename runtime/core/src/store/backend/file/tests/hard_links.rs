//! Second names: for a file that cannot be read, and for the old save as the backup.

use super::sim::{Fault, SimDisk};
use super::{Game, files_on, store_on};
use crate::backend::{Backend, Condition};
use crate::store::executor::block_on;

fn disk_with_a_bad_file() -> SimDisk {
    let disk = SimDisk::default();
    block_on(files_on(&disk).unwrap().write("a", b"old", Condition::Any)).unwrap();
    disk.state().set_bad_sector("/home/saves/a", true);
    disk
}

#[test]
fn a_link_reads_nothing_and_survives_a_power_cut() {
    let disk = disk_with_a_bad_file();
    assert!(block_on(files_on(&disk).unwrap().link("a", "kept")).unwrap());
    for survivor in disk.after_power_cut() {
        let files = files_on(&survivor).unwrap();
        block_on(files.write("a", b"new", Condition::Any)).unwrap();
        survivor.state().set_bad_sector("/home/saves/kept", false);
        let kept = block_on(files.read("kept", 0..9)).unwrap();
        assert_eq!(kept.unwrap().bytes, b"old");
    }
}

#[test]
fn a_file_system_without_hard_links_gives_false() {
    let disk = disk_with_a_bad_file();
    disk.state().quirks.lacks_hard_links = true;
    assert!(!block_on(files_on(&disk).unwrap().link("a", "kept")).unwrap());
    assert_eq!(disk.state().file_names(), ["a"]);
}

/// The store has saved the scores 1 and 2.
fn played() -> (SimDisk, crate::Store) {
    let disk = SimDisk::default();
    let store = store_on(&disk);
    for score in [1, 2] {
        store.save("a", &Game { score }).unwrap();
    }
    disk.state().calls.clear();
    (disk, store)
}

fn score_in(disk: &SimDisk, key: &str) -> u32 {
    let file = block_on(files_on(disk).unwrap().read(key, 0..u64::MAX));
    let loaded = crate::from_bytes::<Game>(&file.unwrap().unwrap().bytes);
    loaded.unwrap().value.score
}

#[test]
fn a_save_writes_one_file_and_two_without_hard_links() {
    for (lacks_hard_links, files) in [(false, 1), (true, 2)] {
        let (disk, store) = played();
        disk.state().quirks.lacks_hard_links = lacks_hard_links;
        store.save("a", &Game { score: 3 }).unwrap();
        let calls = disk.state().calls.clone();
        assert_eq!(calls.iter().filter(|it| **it == "create").count(), files);
        for survivor in disk.after_power_cut() {
            let scores = ["a.sav", "a.sav.bak"].map(|key| score_in(&survivor, key));
            assert_eq!(scores, [3, 2]);
            assert_eq!(survivor.state().file_names(), ["a.sav", "a.sav.bak"]);
        }
    }
}

#[test]
fn a_save_whose_write_fails_leaves_the_backup_a_file_of_its_own() {
    let (disk, store) = played();
    store.save("a", &Game { score: 3 }).unwrap();
    let write = disk.state().calls.iter().position(|it| *it == "write");

    let (disk, store) = played();
    disk.state().fault = Some((write.unwrap(), Fault::Io));
    store.save("a", &Game { score: 3 }).unwrap_err();
    assert_eq!(score_in(&disk, "a.sav.bak"), 1);
    assert_eq!(disk.state().file_names(), ["a.sav", "a.sav.bak"]);
}

#[test]
fn an_old_file_that_was_never_synced_is_a_durable_backup() {
    let (disk, store) = played();
    disk.state().quirks.skips_file_syncs = true;
    store.save("a", &Game { score: 3 }).unwrap();
    disk.state().quirks.skips_file_syncs = false;
    store.save("a", &Game { score: 4 }).unwrap();
    for survivor in disk.after_power_cut() {
        assert_eq!(score_in(&survivor, "a.sav.bak"), 3);
    }
}
