//! Builds that lack some fields and variants.

use super::{captured, world};
use crate::support::{refusal, reload};
use savegame::settings::Settings;
use savegame::world::{Actor, Home};
use savegame::{ErrorKind, LoadOptions, Store};

savegame::schema!(mod save = "tests/suite/builds/isles.toml");

mod full {
    #[derive(savegame::SaveGame, Clone, Debug, PartialEq)]
    #[save(schema = super::save)]
    pub struct Game {
        pub bag: Vec<Item>,
        pub cheats: u8,
        pub fleet: Fleet,
        pub gold: u32,
        pub tolls: u32,
    }

    #[derive(savegame::SaveGame, Clone, Debug, PartialEq)]
    pub struct Fleet {
        pub flag: Item,
        pub ships: u8,
    }

    #[derive(savegame::SaveGame, Clone, Debug, PartialEq)]
    pub enum Item {
        Coin,
        Gem { carats: u8, cut: bool },
        Katana(u8),
        Map,
    }
}

mod base {
    #[derive(savegame::SaveGame, Clone, Debug, PartialEq)]
    #[save(schema = super::save)]
    pub struct Game {
        pub bag: Vec<Item>,
        pub gold: u32,
    }

    #[derive(savegame::SaveGame, Clone, Debug, PartialEq)]
    pub enum Item {
        Coin,
        Gem { carats: u8 },
        Map,
    }
}

/// It has a field that `debug` lacks, and lacks one that `debug` has.
mod naval {
    #[derive(savegame::SaveGame, Debug)]
    #[save(schema = super::save)]
    pub struct Game {
        pub bag: Vec<super::base::Item>,
        pub fleet: Fleet,
        pub gold: u32,
    }

    #[derive(savegame::SaveGame, Debug)]
    pub struct Fleet {
        pub flag: super::base::Item,
        pub ships: u8,
    }
}

mod debug {
    #[derive(savegame::SaveGame, Debug)]
    #[save(schema = super::save)]
    pub struct Game {
        pub bag: Vec<super::base::Item>,
        pub cheats: u8,
        pub gold: u32,
    }
}

fn base() -> base::Game {
    let bag = vec![base::Item::Map, base::Item::Gem { carats: 2 }];
    base::Game { bag, gold: 5 }
}

/// The same progress as [`base`].
fn full() -> full::Game {
    let gem = full::Item::Gem {
        carats: 2,
        cut: false,
    };
    full::Game {
        bag: vec![full::Item::Map, gem],
        cheats: 0,
        fleet: full::Fleet {
            flag: full::Item::Coin,
            ships: 1,
        },
        gold: 5,
        tolls: 7,
    }
}

fn armed() -> full::Game {
    let mut game = full();
    game.bag.push(full::Item::Katana(3));
    game
}

#[test]
fn saves_pass_both_ways_while_they_hold_nothing_that_a_build_lacks() {
    assert_eq!(reload::<full::Game>(&base()).unwrap().value, full());
    let loaded = reload::<base::Game>(&full()).unwrap();
    assert_eq!(loaded.value, base());
    assert!(loaded.report.is_clean(), "{}", loaded.report);
}

#[test]
fn two_builds_that_each_lack_a_field_are_not_taken_for_a_rename() {
    let game = debug::Game {
        bag: Vec::new(),
        cheats: 0,
        gold: 5,
    };
    let loaded = reload::<naval::Game>(&game).unwrap();
    let naval::Game { bag, fleet, gold } = loaded.value;
    assert_eq!(
        (bag.len(), fleet.flag, fleet.ships, gold),
        (0, base::Item::Coin, 1, 5)
    );
    assert_eq!(
        loaded.report.to_string(),
        "Game.fleet is not in the save: got its default"
    );
}

#[test]
fn a_save_that_holds_what_a_build_lacks_is_refused_by_name() {
    let edits: [(fn(&mut full::Game), _, _); 4] = [
        (
            |it| it.bag.push(full::Item::Katana(3)),
            "Item.Katana",
            "Game.bag[2]",
        ),
        (
            |it| {
                it.bag[0] = full::Item::Gem {
                    carats: 1,
                    cut: true,
                }
            },
            "Item.Gem.cut",
            "Game.bag[0].cut",
        ),
        (|it| it.cheats = 1, "Game.cheats", "Game.cheats"),
        (|it| it.fleet.ships = 2, "Game.fleet", "Game.fleet"),
    ];
    for (edit, name, path) in edits {
        let mut game = full();
        edit(&mut game);
        let error = refusal::<base::Game>(&game);
        assert_eq!(
            (error.kind(), error.path()),
            (ErrorKind::Unsupported, Some(path))
        );
        let cause = format!("the save holds `{name}`, which this build lacks");
        assert!(error.to_string().contains(&cause), "{error}");
    }
}

#[test]
fn a_step_on_a_field_locks_out_only_the_saves_that_had_it() {
    let (stamp, mut old) = {
        let fleet = save::v1::Fleet {
            flag: save::v1::Item::Coin,
            ships: 1,
        };
        let old = save::v1::Game {
            bag: Vec::new(),
            cheats: 0,
            fleet,
            gold: 5,
            toll: 3,
        };
        (
            savegame::Section::of(&old)
                .unwrap()
                .stamp()
                .unwrap()
                .clone(),
            old,
        )
    };
    assert_eq!(refusal::<base::Game>(&old).path(), Some("Game.tolls"));
    old.toll = 6;
    assert_eq!(reload::<base::Game>(&old).unwrap().value.gold, 50);

    let own = savegame::Section::of(&base()).unwrap();
    let payload = own.payload(&Default::default()).unwrap().into_owned();
    let own = savegame::Section::from_parts(stamp, own.shape().unwrap(), payload);
    let loaded = own.get::<base::Game>().unwrap();
    assert_eq!(loaded.value, base::Game { gold: 50, ..base() });
    assert!(
        !loaded.report.to_string().contains("default"),
        "{}",
        loaded.report
    );
    assert_eq!(own.get::<full::Game>().unwrap().value.tolls, 1);
}

#[test]
fn a_refused_or_lossy_load_costs_the_fuller_build_nothing() {
    for (options, loads) in [
        (LoadOptions::new(), false),
        (LoadOptions::new().lossy(), true),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let launch = || Store::open(folder.path()).unwrap();
        launch().save("Slot", &armed()).unwrap();
        let store = launch();
        let loaded = store.load_with::<base::Game>("Slot", &options);
        assert_eq!(loaded.is_ok(), loads);
        if let Ok(loaded) = loaded {
            assert_eq!(loaded.value, base());
            assert!(
                loaded.report.to_string().contains("`Item.Katana`"),
                "{}",
                loaded.report
            );
        }
        assert_eq!(launch().load::<full::Game>("Slot").unwrap().value, armed());
        for _ in 0..5 {
            store.save("Slot", &base()).unwrap();
        }
        let store = launch();
        let earlier = store.earlier_saves("Slot").unwrap();
        store.put_back(earlier.last().unwrap()).unwrap();
        assert_eq!(store.load::<full::Game>("Slot").unwrap().value, armed());
    }
}

#[test]
fn a_worlds_records_follow_the_same_rule() {
    let saved = |game: full::Game| {
        let actor = Actor::placed("hero", game).with_home(Home::Persistent);
        captured(&mut world::<full::Game>(), &mut vec![actor])
    };
    let (mut world, mut actors) = (world::<base::Game>(), Vec::new());
    let error = world.restore(&saved(armed()), &mut actors).unwrap_err();
    assert!(error.to_string().contains("`Item.Katana`"), "{error}");
    world.restore(&saved(full()), &mut actors).unwrap();
    assert_eq!(*actors[0], base());
    let document = captured(&mut world, &mut actors);
    let mut actors = Vec::<Actor<full::Game>>::new();
    super::world().restore(&document, &mut actors).unwrap();
    assert_eq!(*actors[0], full());
}

#[test]
fn settings_keep_what_a_build_lacks_also_through_its_steps() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let today = "_version = 2\nbag = [{ Katana = 3 }]\ngold = 50\ntolls = 4\n";
    for text in [
        today,
        "_version = 1\nbag = [{ Katana = 3 }]\ngold = 5\ntoll = 3\n",
    ] {
        std::fs::write(&path, text).unwrap();
        let mut settings = Settings::open(&path, base()).unwrap();
        settings.value.gold += 1;
        settings.save().unwrap();
        let bag = vec![full::Item::Katana(3)];
        let expected = full::Game {
            bag,
            gold: 51,
            tolls: 4,
            ..full()
        };
        assert_eq!(Settings::open(&path, full()).unwrap().value, expected);
    }
}
