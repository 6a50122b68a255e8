//! Signed and encrypted tables.

use super::*;
use crate::support::{KEY, every_option, kind};
use savegame::protection::{Key, Protection};
use savegame::{ErrorKind, SaveOptions};

fn protected(folder: &Folder, protection: Protection) -> Store {
    (folder.launch()).with_options(SaveOptions::new().protection(protection))
}

#[test]
fn a_table_comes_back_under_every_option_and_through_an_export() {
    for (saving, loading) in every_option() {
        let folder = Folder::new();
        let store = folder.launch().with_options(saving);
        save(&store, "a", &mut filled(300));
        let read = Document::from_bytes_with(&store.export("a").unwrap(), &loading);
        let chunks = Chunks::open(&mut read.unwrap().value, "chunks").unwrap();
        assert_eq!(seeds(&chunks.value), untouched(300));
    }
}

#[test]
fn new_protection_reaches_the_entries_that_did_not_change() {
    let (folder, later) = (Folder::new(), Key::new([8; 32]));
    save(&folder.store, "a", &mut filled(20));
    for (keys, from, to) in [(vec![KEY], "a", "b"), (vec![later.clone(), KEY], "b", "c")] {
        let store = protected(&folder, Protection::encrypted(keys).accept_unsigned());
        let chunks = Chunks::open(&mut store.read(from).unwrap().value, "chunks");
        save(&store, to, &mut chunks.unwrap().value);
        store.delete(from).unwrap();
    }
    assert_eq!(spoil(&folder, &chunk(3).blocks[..16]), 0);
    let store = protected(&folder, Protection::encrypted(later));
    assert_eq!(seeds(&open(&store, "c")), untouched(20));
}

#[test]
fn an_edit_that_keeps_the_checksum_shows_in_a_signed_table() {
    let folder = Folder::new();
    let store = protected(&folder, Protection::signed(KEY));
    save(&store, "a", &mut filled(2));
    folder.edit(&packs(&folder).pop_first().unwrap().0, |pack| {
        // Adding the CRC's own polynomial does not change it.
        let polynomial = [0x41, 0x06, 0x71, 0xdb, 0x01];
        (pack[50..].iter_mut().zip(polynomial)).for_each(|(byte, mask)| *byte ^= mask);
    });
    let chunks = open(&store, "a");
    assert_eq!(kind(chunks.get(&0)), ErrorKind::Tampered);
    assert_eq!(chunks.get(&1).unwrap().unwrap().value, chunk(1));
}
