use super::{Game, Item, Kind, Saves, game};
use savegame::Header;
use savegame::ancestry::Relation;

#[test]
fn set_changes_one_value_and_keeps_every_previous_file() {
    let saves = Saves::new();
    let original = saves.read("a.sav");
    saves
        .run("set a.sav bag[0].count 99")
        .exits(0)
        .says("bag[0].count: 3 -> 99");
    for edit in [
        "scores.Cy -5",
        "scores.Ann --remove",
        "name 007",
        "bag[1].kind Coin",
        r#"bag[2] {"kind":"Coin","count":2.0}"#,
    ] {
        saves.run(&format!("set a.sav {edit}")).exits(0);
    }
    let expected = Game {
        bag: [99, 1, 2]
            .map(|count| Item {
                count,
                kind: Kind::Coin,
            })
            .into(),
        name: "007".into(),
        scores: [("Bo".into(), -2), ("Cy".into(), -5)].into(),
        ..game()
    };
    assert_eq!(saves.store().load::<Game>("a").unwrap().value, expected);
    assert_eq!(saves.read("a.sav.edit-1.kept"), original);
    assert_eq!(saves.store().diagnose("a").unwrap().len(), 7);
    saves.run("diff a.sav a.sav.edit-1.kept -s mod").exits(0);
    let [old, new] = [original, saves.read("a.sav")].map(|it| Header::from_bytes(&it).unwrap());
    assert_eq!(new.ancestry().relation_to(old.ancestry()), Relation::Newer);
}

#[test]
fn a_refused_or_needless_set_writes_nothing() {
    let saves = Saves::new();
    let original = saves.read("a.sav");
    saves
        .run("set a.sav bag[0].count -1")
        .exits(2)
        .says("bag[0].count: expected a whole number");
    saves
        .run("set a.sav bag[0].count many")
        .exits(2)
        .says("found \"many\"");
    saves
        .run("set a.sav bag[0].kind Con")
        .exits(2)
        .says("use one of `Coin`, `Gem`");
    saves.run("set a.sav name --remvoe").exits(2);
    saves
        .run("set a.sav bag[0].count 3")
        .exits(0)
        .says("already");
    assert_eq!(saves.read("a.sav"), original);
    assert_eq!(saves.store().diagnose("a").unwrap().len(), 1);
}

#[test]
fn import_takes_an_export_as_editors_save_it() {
    let saves = Saves::new();
    let json = saves.run("export a.sav").exits(0).stdout;
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(unit).collect::<Vec<_>>()
    };
    let marked = format!("\u{feff}{}", json.replace('\n', "\r\n"));
    let sorted = serde_json::from_str::<serde_json::Value>(&json)
        .unwrap()
        .to_string();
    let forms = [
        json.clone().into_bytes(),
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&json, u16::to_le_bytes),
        sorted.replace("\"count\":3", "\"count\":3.0").into_bytes(),
    ];
    for (index, form) in forms.iter().enumerate() {
        saves.write("a.json", form);
        saves.run(&format!("import a.json -o {index}.sav")).exits(0);
        assert_eq!(
            saves.read(&format!("{index}.sav")),
            saves.read("a.sav"),
            "{index}"
        );
    }
}

#[test]
fn import_replaces_a_file_only_with_a_sound_one_and_keeps_it() {
    let saves = Saves::new();
    let (original, json) = (saves.read("a.sav"), saves.run("export a.sav").stdout);
    saves.write("a.json", json.replace("\"count\": 3", "\"count\": \"3\""));
    saves
        .run("import a.json -o a.sav")
        .exits(2)
        .says("a.json: sections.main.value.bag[0].count: line ");
    saves.write(
        "a.json",
        json.chars().map(|it| it as u8).collect::<Vec<_>>(),
    );
    saves
        .run("import a.json -o a.sav")
        .exits(2)
        .says("is not UTF-8");
    assert_eq!(saves.read("a.sav"), original);

    saves.write("a.json", json.replace("\"count\": 3", "\"count\": 4"));
    saves
        .run("import a.json -o a.sav")
        .exits(0)
        .says("a.sav.edit-1.kept");
    assert_eq!(
        saves.store().load::<Game>("a").unwrap().value.bag[0].count,
        4
    );
    assert_eq!(saves.read("a.sav.edit-1.kept"), original);
}

#[test]
fn an_edit_waits_for_a_game_that_is_saving_and_leaves_its_save() {
    for command in [
        "set a.sav name Bo",
        "import a.json -o a.sav",
        "import a.json -o new.sav",
    ] {
        let saves = Saves::new();
        saves.write("a.json", saves.run("export a.sav").stdout);
        let file = command.split(' ').find(|it| it.ends_with(".sav")).unwrap();
        std::thread::scope(|scope| {
            let lock = std::fs::File::create(saves.0.path().join(".savegame.lock")).unwrap();
            lock.lock().unwrap();
            let edit = scope.spawn(|| saves.run(command));
            std::thread::sleep(std::time::Duration::from_millis(500));
            assert!(!edit.is_finished(), "`{command}` did not wait");
            saves.write(file, "the game's save");
            drop(lock);
            edit.join().unwrap();
        });
        // A command that was slow to start has seen the game's save, and then keeps it.
        let kept = std::fs::read(saves.0.path().join(format!("{file}.edit-1.kept")));
        let files = [saves.read(file), kept.unwrap_or_default()];
        assert!(files.contains(&b"the game's save".to_vec()), "{command}");
    }
}

#[cfg(unix)]
#[test]
fn an_edit_goes_through_a_link_but_not_over_a_dangling_one() {
    let saves = Saves::new();
    let original = saves.read("a.sav");
    saves.write("a.json", saves.run("export a.sav").stdout);
    for (link, target) in [("b.sav", "a.sav"), ("c.sav", "nowhere")] {
        std::os::unix::fs::symlink(target, saves.0.path().join(link)).unwrap();
    }
    saves.run("set b.sav name Bo").exits(0);
    assert_eq!(saves.store().load::<Game>("a").unwrap().value.name, "Bo");
    assert_eq!(saves.read("b.sav.edit-1.kept"), original);
    saves
        .run("import a.json -o c.sav")
        .exits(2)
        .says("is a link to nowhere");
    saves
        .run("set c.sav name Bo")
        .exits(2)
        .says("c.sav is a link to nowhere, which is not there");
}
