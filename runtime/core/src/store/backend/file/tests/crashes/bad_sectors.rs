//! Saving over a file that cannot be read, with hard links and without.

use super::search::{Scenario, every_file, files_of, main_file, require, user_store};
use super::{SAVE, save_3, two_saves};
use crate::inspect::FileRole;
use crate::store::backend::file::tests::Game;
use crate::store::backend::file::tests::sim::{Quirks, SimDisk};
use crate::{Document, ErrorKind, Replace, Result, Store};

const PATH: &str = "/home/saves/users/ann/a.sav";
const SECTOR: usize = 4096;

fn without_links() -> Quirks {
    Quirks {
        lacks_hard_links: true,
        ..Quirks::default()
    }
}

fn wholly_unreadable(disk: &SimDisk) {
    two_saves(disk);
    disk.state().set_bad_sector(PATH, true);
}

/// The file takes three sectors, and the middle one is bad.
fn partly_unreadable(disk: &SimDisk) {
    let store = user_store(disk);
    store.save("a", &Game { score: 1 }).unwrap();
    let mut document = Document::of(&Game { score: 2 }).unwrap();
    document.set_thumbnail(Some(&[7; 2 * SECTOR]));
    store.write("a", &document, Replace::Compatible).unwrap();
    (disk.state()).set_bad_bytes(PATH, SECTOR as u64..2 * SECTOR as u64);
}

fn overwrite_3(store: &Store) -> Result<()> {
    store.overwrite("a", &Game { score: 3 })
}

#[test]
fn save_links_the_file() {
    Scenario {
        setup: partly_unreadable,
        keeps: every_file,
        ..SAVE
    }
    .holds();
}

#[test]
fn overwrite_links_a_file_without_a_readable_header() {
    Scenario {
        setup: wholly_unreadable,
        run: overwrite_3,
        keeps: every_file,
        ..SAVE
    }
    .holds();
}

#[test]
fn save_links_a_backup_that_cannot_be_read() {
    Scenario {
        setup: |disk| {
            two_saves(disk);
            disk.state().set_bad_sector(&format!("{PATH}.bak"), true);
        },
        keeps: every_file,
        ..SAVE
    }
    .holds();
}

#[test]
fn overwrite_without_links_keeps_what_can_be_read() {
    let scenario = Scenario {
        setup: partly_unreadable,
        run: overwrite_3,
        keeps: |disk| files_of(disk, "a", Some(FileRole::Backup)),
        also: |disk, _| require(good_sectors(disk) >= 2, "a good sector is gone"),
        ..SAVE
    };
    scenario.search(without_links()).unwrap();

    let start = SimDisk::default();
    partly_unreadable(&start);
    start.state().quirks = without_links();
    assert_eq!(good_sectors(&scenario.run_on(&start, None).0), 2);
}

/// How many sectors of the partly unreadable file are left in its best copy.
fn good_sectors(disk: &SimDisk) -> usize {
    let copies = every_file(disk)
        .into_iter()
        .filter(|it| it.len() > 2 * SECTOR);
    let good = copies.map(|it| it.chunks(SECTOR).filter(|it| it.contains(&7)).count());
    good.max().unwrap_or(0)
}

#[test]
fn without_links_a_file_that_cannot_be_kept_stays() {
    let cases = [
        Scenario {
            setup: partly_unreadable,
            run: save_3,
            ..SAVE
        },
        Scenario {
            setup: wholly_unreadable,
            run: overwrite_3,
            ..SAVE
        },
    ];
    for scenario in cases {
        let start = SimDisk::default();
        (scenario.setup)(&start);
        start.state().quirks = without_links();
        let (disk, result) = scenario.run_on(&start, None);
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Io);
        for disk in [&start, &disk] {
            disk.state().mend();
        }
        assert!(main_file(&disk) == main_file(&start));
        let left = every_file(&disk);
        assert!(every_file(&start).iter().all(|it| left.contains(it)));
    }
}
