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
    let file = saves.read("t.sav");
    let without_packs = savegame::Header::from_bytes(&file).unwrap().file_size();
    assert_eq!(file.len() as u64, without_packs);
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

#[test]
fn a_table_itself_is_not_edited() {
    let saves = saves();
    let before = saves.read("t.sav");
    saves
        .run("set t.sav keys t --section items")
        .exits(2)
        .says("is a table");
    assert_eq!(saves.read("t.sav"), before);
}

#[test]
fn salvage_finds_damage_anywhere_in_a_pack() {
    let saves = saves();
    let mut files = fs::read_dir(saves.0.path().join("packs"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let pack = files
        .find(|it| it.extension().is_some_and(|it| it == "pack"))
        .unwrap();
    let (sound, mut lost_entries) = (fs::read(&pack).unwrap(), 0);
    for at in [sound.len() / 16, sound.len() / 4, sound.len() - 1] {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x55;
        fs::write(&pack, bytes).unwrap();
        let report = saves.run("salvage t.sav").exits(1).stdout;
        let lost = report.matches("(lost)").count();
        let has_entries = report.contains("section items/");
        if lost > 0 || !has_entries {
            saves.run("salvage t.sav -o u.sav").exits(2).says("--lossy");
        }
        if has_entries {
            saves
                .run(&format!("salvage t.sav -o {at}.sav --lossy"))
                .exits(1);
            saves.run(&format!("verify {at}.sav")).exits(0);
            let mut copy = saves.store().read(&at.to_string()).unwrap().value;
            let left = Table::<u32, Item>::open(&mut copy, "items").unwrap().value;
            let is_right = |key: &u32| left.get(key).unwrap().map(|it| it.value.count == *key);
            assert_eq!(
                Vec::from_iter((0..200).filter_map(|it| is_right(&it))),
                vec![true; 200 - lost]
            );
        }
        lost_entries += lost;
    }
    assert!(lost_entries > 0);
}

#[test]
fn an_export_that_is_cut_in_its_tables_is_not_salvaged_as_whole() {
    let saves = saves();
    let export = saves.store().export("t").unwrap();
    fs::remove_dir_all(saves.0.path().join("packs")).unwrap();
    saves.write("e.sav", &export[..export.len() - 9]);
    saves
        .run("salvage e.sav -o u.sav")
        .exits(2)
        .says("--lossy")
        .says("cut short");
}
