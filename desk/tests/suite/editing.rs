use crate::*;
use savegame::{ErrorKind, Store};
use savegame_desk::compare::{changes, take};
use savegame_desk::tools;
use std::fs;

#[test]
fn an_edit_keeps_all_that_it_does_not_understand() {
    let mut document = document(&game(3));
    let stamp = document.section("main").unwrap().stamp().unwrap().clone();
    document.insert_section("later", Section::from_parts(stamp, &[99, 1, 2], vec![5, 6]));
    document.set_thumbnail(Some(b"no picture"));
    let file = document.to_bytes().unwrap();
    let mut save = open(&file);
    assert!(save.edit("later", &set("", "1")).is_err());
    save.edit("main", &set("gold", "51")).unwrap();
    assert_eq!(
        loaded(&save),
        Game {
            gold: 51,
            ..game(3)
        }
    );

    let mut save = open(&save.to_bytes().unwrap());
    save.edit("main", &set("gold", "50")).unwrap();
    assert_eq!(save.to_bytes().unwrap(), file);
}

#[test]
fn every_frozen_save_comes_back_byte_for_byte() {
    for name in [
        "bevy.sav",
        "header.sav",
        "sections.sav",
        "serde.sav",
        "world.sav",
        "zlib.sav",
    ] {
        assert_eq!(
            open(&frozen(name)).to_bytes().unwrap(),
            frozen(name),
            "{name}"
        );
    }
}

#[test]
fn saving_keeps_the_previous_file_and_yields_to_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let (store, path) = (Store::open(&folder).unwrap(), folder.path().join("a.sav"));
    store.save("a", &game(3)).unwrap();
    let (first, mut file) = (fs::read(&path).unwrap(), fs::read(&path).unwrap());
    let mut save = open(&file);
    save.edit("main", &set("gold", "51")).unwrap();
    let kept = save.write_over(&path, &mut file).unwrap().unwrap();
    assert_eq!((fs::read(kept).unwrap(), save.is_edited()), (first, false));
    assert_eq!(store.load::<Game>("a").unwrap().value.gold, 51);

    save.undo();
    assert!(save.is_edited());
    save.write_over(&path, &mut file).unwrap();
    assert_eq!(store.load::<Game>("a").unwrap().value, game(3));

    store.save("a", &game(4)).unwrap();
    save.redo();
    assert_eq!(
        save.write_over(&path, &mut file).unwrap_err().kind(),
        ErrorKind::Conflict
    );
    assert_eq!(store.load::<Game>("a").unwrap().value, game(4));
}

#[test]
fn adding_never_replaces() {
    let mut save = open(&file(&game(3)));
    let entry = Edit::AddEntry {
        path: "scores".into(),
        key: "\"Bo\"".into(),
        json: "[]".into(),
    };
    let item = Edit::Insert {
        path: "seen".into(),
        position: 2,
        json: "[1, 2]".into(),
    };
    assert!(save.edit("main", &entry).is_err() && save.edit("main", &item).is_err());
    assert!(!save.is_edited());
}

#[test]
fn a_blank_of_a_recursive_type_ends() {
    let save = open(&file(&game(3)));
    let at = |path| save.value("main").unwrap().get(path).unwrap();
    let item = tools::blank_item(at("bag")).unwrap().unwrap();
    assert_eq!(item, r#"{"count": 0, "kind": "Coin"}"#);
    let kinds = tools::choices(at("bag[0].kind"));
    assert_eq!(kinds[0].json().unwrap(), format!(r#"{{"Box": {item}}}"#));
    assert_eq!(
        kinds[2].json().unwrap(),
        r#"{"Gem": {"carats": 0.0, "cut": 0}}"#
    );
}

#[test]
fn taking_every_difference_gives_the_other_save() {
    let mut other = game(5);
    other.bag.remove(1);
    other.pet = None;
    other.scores = [("Cy".into(), vec![9]), ("Bo".into(), vec![3, 4])].into();
    other.seen = [(3, 4), (5, 6)].into();
    other.weather.insert(0, Cloud { rain: 8 });
    for (from, to) in [(game(5), other.clone()), (other, game(5))] {
        let (mut ours, theirs) = (open(&file(&from)), open(&file(&to)));
        for _ in 0..20 {
            let change = changes(&ours, &theirs).next();
            change
                .iter()
                .for_each(|it| take(&mut ours, &theirs, it).unwrap());
        }
        assert_eq!(loaded(&ours), to);
    }
}

#[test]
fn a_value_that_would_change_in_our_type_is_not_taken() {
    let of = |document: Document| open(&document.to_bytes().unwrap());
    let mut ours = of(Document::of(&vec![String::new()]).unwrap());
    let theirs = of(Document::of(&vec![savegame::data::Blob(vec![0xab])]).unwrap());
    let change = changes(&ours, &theirs).next().unwrap();
    assert!(take(&mut ours, &theirs, &change).is_err() && !ours.is_edited());
}

#[test]
fn a_value_under_a_long_key_is_taken_from_the_same_key() {
    type Notes = BTreeMap<String, BTreeMap<String, u32>>;
    let notes = |all: &[(&str, &[(&str, u32)])]| -> Notes {
        let inner = |all: &[(&str, u32)]| all.iter().map(|it| (it.0.repeat(200), it.1)).collect();
        all.iter()
            .map(|it| (it.0.repeat(200), inner(it.1)))
            .collect()
    };
    let from = notes(&[("b", &[("y", 1)])]);
    let to = notes(&[("a", &[("y", 7)]), ("b", &[("x", 3), ("y", 2)])]);
    let of = |notes: &Notes| open(&savegame::to_bytes(notes).unwrap());
    for (number, expected) in [
        notes(&[("b", &[("y", 2)])]),
        notes(&[("b", &[("x", 3), ("y", 1)])]),
        notes(&[("a", &[("y", 7)]), ("b", &[("y", 1)])]),
    ]
    .into_iter()
    .enumerate()
    {
        let (mut ours, theirs) = (of(&from), of(&to));
        let change = changes(&ours, &theirs).nth(number).unwrap();
        take(&mut ours, &theirs, &change).unwrap();
        let taken = savegame::from_bytes::<Notes>(&ours.to_bytes().unwrap());
        assert!(taken.unwrap().value == expected, "change {number}");
    }
}
