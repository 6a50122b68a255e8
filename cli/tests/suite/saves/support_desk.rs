//! `salvage`, and `*` in paths.

use super::{Game, Saves, game};
use savegame::Document;
use serde_json::json;

#[test]
fn a_flipped_bit_near_the_end_hides_nothing() {
    let saves = Saves::new();
    saves.add("b", &Document::of(&game()).unwrap());
    let mut file = saves.read("b.sav");
    *file.last_mut().unwrap() ^= 16;
    saves.write("b.sav", &file);
    saves
        .run("get b.sav")
        .exits(2)
        .says("`cargo savegame salvage b.sav` reads what is left");
    saves
        .run("salvage b.sav")
        .exits(1)
        .says("flipped back")
        .says("18446744073709551615");
    saves
        .run("salvage b.sav -o b.sav")
        .exits(2)
        .says("already there");
    saves.run("salvage b.sav -o c.sav").exits(1);
    assert_eq!(saves.read("b.sav"), file);
    assert_eq!(saves.store().load::<Game>("c").unwrap().value, game());
    saves.run("salvage c.sav").exits(0).says("not damaged");
}

#[test]
fn what_is_missing_is_marked_and_written_only_when_asked() {
    let saves = Saves::new();
    saves.add("b", &Document::of(&game()).unwrap());
    let file = saves.read("b.sav");
    saves.write("b.sav", &file[..file.len() - 12]);
    let section = &saves.json("salvage b.sav --json")["sections"][0];
    assert_eq!(section["value"]["name"], "Zoë");
    assert_eq!(
        section["value"]["scores"],
        json!({"Ann": 10, "<1 more missing>": null})
    );
    assert_eq!(section["value"]["seed"], "<missing>");
    assert_eq!(
        section["missing"],
        json!([{"path": "scores", "items": 1}, {"path": "seed", "items": null}])
    );

    saves.run("salvage b.sav -o c.sav").exits(2).says("--lossy");
    saves
        .run("salvage b.sav -o c.sav --lossy")
        .exits(1)
        .says("main: seed is blank");
    assert_eq!(
        saves.store().load::<Game>("c").unwrap().value.bag,
        game().bag
    );
}

#[test]
fn a_star_reads_and_changes_many_values() {
    let saves = Saves::new();
    let counts = saves.run("get a.sav bag[*].count").exits(0).stdout;
    assert_eq!(counts, "bag[0].count: 3\nbag[1].count: 1\n");
    saves
        .run("get a.sav bag[*].cuont")
        .exits(2)
        .says("no field `cuont`");
    saves
        .run("set a.sav scores.* 7")
        .exits(0)
        .says("scores[\"Bo\"]: -2 -> 7");
    saves
        .run("set a.sav bag[*].count -1")
        .exits(2)
        .says("bag[0].count");
    saves.run("set a.sav bag[*] --remove --section m*").exits(0);
    let found = saves.json("get a.sav bag --section * --json");
    assert_eq!(
        found,
        json!([{"section": "main", "path": "bag", "value": []}])
    );
}
