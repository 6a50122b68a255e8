//! A game's `schemas` folder after a merge and a component split: ids, a branch, records of serde
//! fields, and samples of all roots, among them a save of each build.

use super::{bytes, copy_of, files_under, path};
use savegame::testing::check_samples;
use savegame::world::{Actor, World};
use savegame::{Document, LoadOptions, SaveGame};
use std::fs;

savegame::schema!(mod saga = "tests/frozen/histories/saga.toml");

use saga::v5::{Health, Hero};

#[derive(SaveGame)]
#[save(schema = saga)]
struct Armor {
    rating: u32,
    #[save(serde)]
    dice: Dice,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Dice {
    high: u8,
    low: u8,
}

#[test]
fn a_save_of_each_build_and_branch_loads() {
    for (slot, coins, ships) in [
        ("launch", 100, 1),
        ("demo", 200, 0),
        ("hotfix", 300, 3),
        ("next", 400, 4),
    ] {
        let save = Document::from_bytes(&bytes(&format!("histories/saga.samples/{slot}.sav")));
        let (mut world, mut heroes) = (World::new(), Vec::new());
        world.class(|heroes: &mut Vec<Actor<Hero>>| heroes).unwrap();
        world.set_map_builder(|_, _| Ok(()));
        world.restore(&save.unwrap().value, &mut heroes).unwrap();
        assert_eq!(*heroes[0], Hero { coins, ships }, "{slot}");
    }
}

#[test]
fn the_samples_give_their_expected_values() {
    let (folder, options) = ("histories/saga.samples", LoadOptions::new());
    let copy = copy_of(folder);
    let check = || {
        check_samples::<Hero>(&copy, &options)?;
        check_samples::<Health>(&copy, &options)?;
        check_samples::<Armor>(&copy, &options)
    };
    assert!(check().unwrap().loaded > 8);

    for name in files_under(&path(folder))
        .iter()
        .filter(|it| it.ends_with(".json"))
    {
        let file = copy.path().join(name);
        let sound = fs::read_to_string(&file).unwrap();
        let edited = ["rating", "points", "coins"]
            .iter()
            .fold(sound.clone(), |text, field| {
                text.replace(&format!("\"{field}\": "), &format!("\"{field}\": 1"))
            });
        fs::write(&file, edited).unwrap();
        assert!(check().is_err(), "{name} is no longer read");
        fs::write(&file, sound).unwrap();
    }
}
