//! Saves whose tables are in packs.

use super::{Item, Kind, Saves, document};
use savegame::table::Table;
use std::fs;

/// The slot `t`, with the items 0 to 199.
fn saves() -> Saves {
    let (saves, mut document, mut items) =
        (Saves::new(), document(), Table::<u32, Item>::new("items"));
    for count in 0..200_u32 {
        items
            .insert(
                &count,
                &Item {
                    count,
                    kind: Kind::Coin,
                },
            )
            .unwrap();
    }
    items.capture(&mut document).unwrap();
    saves.add("t", &document);
    saves
}

fn counts(saves: &Saves, slot: &str) -> [u32; 2] {
    let mut document = saves.store().read(slot).unwrap().value;
    let items = Table::<u32, Item>::open(&mut document, "items")
        .unwrap()
        .value;
    assert_eq!(items.keys(..).unwrap().len(), 200);
    [7, 199].map(|key| items.get(&key).unwrap().unwrap().value.count)
}

#[test]
fn entries_are_read_changed_compared_and_exported() {
    let saves = saves();
    saves.run("verify t.sav").exits(0);
    saves.run("inspect t.sav").exits(0).says("packs");
    saves.run("size t.sav").exits(0).says("items, uncompressed");
    assert_eq!(saves.run("get t.sav count --section items/7").stdout, "7\n");
    saves.run("set t.sav name Al").exits(0);
    saves.run("set t.sav count 70 --section items/7").exits(0);
    assert_eq!(counts(&saves, "t"), [70, 199]);
    assert!(saves.read("t.sav").len() < 1500);
    let diff = saves.run("diff t.sav.edit-2.kept t.sav").exits(1).stdout;
    assert_eq!(diff, "section items/7\n~ count: 7 -> 70\n");

    saves.write("t.json", saves.run("export t.sav").exits(0).stdout);
    fs::remove_dir_all(saves.0.path().join("packs")).unwrap();
    saves.run("import t.json -o u.sav").exits(0);
    saves.run("set u.sav count 9 --section items/199").exits(0);
    saves.run("verify u.sav").exits(0);
    assert_eq!(counts(&saves, "u"), [70, 9]);
}

#[test]
fn a_file_that_is_away_from_its_packs_says_so_and_keeps_its_tables() {
    let saves = saves();
    let [packs, away] = ["packs", "away"].map(|it| saves.0.path().join(it));
    fs::rename(&packs, &away).unwrap();
    saves
        .run("verify t.sav")
        .exits(1)
        .says("lacks 1 of the packs");
    saves.run("export t.sav").exits(2);
    saves.run("set t.sav name Al").exits(0).says("passed over");
    fs::rename(&away, &packs).unwrap();
    assert_eq!(counts(&saves, "t"), [7, 199]);

    let mut files = fs::read_dir(packs).unwrap().map(|it| it.unwrap().path());
    let pack = files
        .find(|it| it.extension().is_some_and(|it| it == "pack"))
        .unwrap();
    let mut bytes = fs::read(&pack).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(pack, bytes).unwrap();
    saves
        .run("verify t.sav")
        .exits(1)
        .says("does not match its checksum");
}
