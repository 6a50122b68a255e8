//! A save through a link into another folder, cut off at every call.

use super::sim::{Fault, SimDisk};
use super::{Game, store_on};
use crate::Store;
use crate::store::backend::file::files::Files;
use std::path::Path;

fn synced_store(disk: &SimDisk) -> Store {
    Store::new(Files::open(disk.clone(), Path::new("/synced")).unwrap())
}

#[test]
fn a_power_cut_leaves_the_target_whole_and_linked() {
    let start = SimDisk::default();
    synced_store(&start).save("b", &Game { score: 1 }).unwrap();
    store_on(&start).save("other", &Game { score: 0 }).unwrap();
    start.state().add_link("/home/saves/a.sav", "/synced/b.sav");
    for at in 0.. {
        let disk = start.after_restart();
        let store = store_on(&disk);
        disk.state().fault = Some((at, Fault::Stop));
        let is_saved = store.save("a", &Game { score: 2 }).is_ok();
        for survivor in disk.after_power_cut() {
            let target = || synced_store(&survivor).load::<Game>("b").unwrap().value;
            let score = target().score;
            assert!(score == 2 || score == 1 && !is_saved, "{score} at {at}");
            store_on(&survivor).save("a", &Game { score: 3 }).unwrap();
            assert_eq!(target().score, 3);
            let names = survivor.state().file_names();
            assert!(!names.iter().any(|it| it.ends_with(".tmp")), "{names:?}");
        }
        if is_saved {
            return;
        }
    }
}
