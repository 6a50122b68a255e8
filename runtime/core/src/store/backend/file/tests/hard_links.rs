//! A second name for a file that cannot be read.

use super::files_on;
use super::sim::SimDisk;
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
