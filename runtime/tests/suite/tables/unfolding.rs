//! Tables as a tool sees them.

use super::*;
use crate::support::kind;
use savegame::ErrorKind;
use savegame::table::{fold, unfold};

fn unfolded(folder: &Folder) -> Document {
    let mut document = folder.store.read("a").unwrap().value;
    unfold(&mut document).unwrap();
    document
}

#[test]
fn an_edit_of_the_sections_is_saved_as_the_table_s_changes() {
    let folder = Folder::new();
    save(&folder.store, "a", &mut filled(300));
    let (before, mut document) = (packs(&folder).values().sum::<u64>(), unfolded(&folder));
    assert_eq!(document.sections().len(), 301);
    document.remove("chunks/0");
    document.insert("chunks/300", &chunk(300)).unwrap();
    folder
        .store
        .write("a", &document, Replace::Compatible)
        .unwrap();
    assert!(packs(&folder).values().sum::<u64>() < before + 500);
    assert!(seeds(&open(&folder.launch(), "a")).into_keys().eq(1..=300));
    assert_eq!(folder.names(), ["a.sav", "a.sav.bak"]);
    for name in ["chunks/01", "chunks/x", "chunks/1,2"] {
        let mut document = document.clone();
        document.insert(name, &chunk(0)).unwrap();
        assert_eq!(kind(document.to_bytes()), ErrorKind::BadName);
    }
}

#[test]
fn a_table_goes_through_json_whole() {
    let (folder, mut document) = (Folder::new(), Document::new());
    let keys = [
        ("".to_owned(), -1),
        ("a,b%2C:/".to_owned(), 2),
        ("set-aside:".to_owned(), 0),
    ];
    let mut table = Table::<(String, i8), Chunk>::new("t");
    keys.iter()
        .for_each(|it| table.insert(it, &chunk(1)).unwrap());
    table.capture(&mut document).unwrap();
    folder
        .store
        .write("a", &document, Replace::Nothing)
        .unwrap();
    let folded = folder.store.read("a").unwrap().value;
    assert_eq!(kind(folded.to_json().map(drop)), ErrorKind::Unsupported);

    let json = unfolded(&folder).to_json().unwrap().to_string();
    for (slot, is_folded) in [("b", false), ("c", true)] {
        let mut document = Document::from_json(&json, &Default::default()).unwrap();
        if is_folded {
            fold(&mut document);
        }
        folder
            .store
            .write(slot, &document, Replace::Nothing)
            .unwrap();
        let mut read = folder.store.read(slot).unwrap().value;
        assert_eq!(read.header().unwrap().packs_size() > 0, is_folded);
        let table = Table::<(String, i8), Chunk>::open(&mut read, "t").unwrap();
        assert_eq!(table.value.keys(..).unwrap(), keys);
    }
}

#[test]
fn a_damaged_entry_fails_alone_and_stays_as_it_is() {
    let folder = Folder::new();
    save(&folder.store, "a", &mut filled(3));
    spoil(&folder, &chunk(1).blocks);
    let mut document = unfolded(&folder);
    assert_eq!(kind(document.get::<Chunk>("chunks/1")), ErrorKind::Damaged);
    document.insert("chunks/2", &chunk(9)).unwrap();
    folder
        .store
        .write("a", &document, Replace::Compatible)
        .unwrap();
    let chunks = open(&folder.launch(), "a");
    assert_eq!(kind(chunks.get(&1)), ErrorKind::Damaged);
    assert_eq!(chunks.get(&2).unwrap().unwrap().value, chunk(9));
}
