//! Steps across roots in the saves of other builds and branches, and in a build that lacks some types.

use super::ecs::Build;
use super::through_a_file;
use savegame::{Document, ErrorKind, FromSave, LoadOptions, SaveGame};

savegame::schema!(mod demo = "tests/suite/crossing/isle_demo.toml");
savegame::schema!(mod isle = "tests/suite/crossing/isle.toml");
savegame::schema!(mod forked = "tests/suite/crossing/forked.toml");

use isle::{v1, v3};

/// As today's demo has it.
#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(schema = isle)]
struct Bank {}

#[derive(SaveGame, Clone, Debug, PartialEq)]
#[save(schema = isle)]
struct Vault {
    keys: u8,
    gold: u32,
}

fn sections(bank: &impl SaveGame, vault: &impl SaveGame) -> Document {
    let mut document = Document::new();
    document.insert("bank", bank).unwrap();
    document.insert("vault", vault).unwrap();
    through_a_file(&document)
}

/// A save from the town. The teller is in the cave.
fn world<B: FromSave + 'static, V: FromSave + 'static>(bank: B, vault: V) -> Document {
    let mut build = Build::new().class::<B>().component::<V>();
    build.travel("cave");
    build.game.place("teller", bank);
    build.game.attach("teller", vault);
    build.travel("town");
    build.save()
}

/// The teller's component, which must be the same if the types register only after the load.
#[track_caller]
fn teller<B: FromSave + 'static, V: FromSave + Clone + PartialEq + 'static>(save: &Document) -> V {
    let mut early = Build::new().class::<B>().component::<V>();
    early.restore(save).unwrap();
    let mut late = Build::new();
    late.restore(save).unwrap();
    let mut late = late.class::<B>().component::<V>();
    late.world.migrate_carried(&LoadOptions::new()).unwrap();
    let [early, late] = [early, late].map(|mut build| {
        build.travel("cave");
        assert!(build.world.carried().is_empty());
        build.game.component::<V>("teller").unwrap()
    });
    assert!(early == late);
    early
}

#[test]
fn a_save_under_a_former_name_takes_the_steps() {
    let (bank, vault) = (demo::v1::Bank { gold: 5 }, demo::v1::Vault { keys: 1 });
    let expected = v3::Vault {
        keys: 1,
        gold: 5,
        maps: 0,
    };
    let loaded = sections(&bank, &vault).get::<v3::Vault>("vault");
    assert_eq!(loaded.unwrap().value, expected);
    assert_eq!(teller::<v3::Bank, v3::Vault>(&world(bank, vault)), expected);
}

#[test]
fn a_demo_loads_its_own_save_though_a_step_changes_a_field_that_it_lacks() {
    let (bank, vault) = (demo::v1::Bank { gold: 5 }, demo::v1::Vault { keys: 1 });
    let document = sections(&bank, &vault);
    let report = document.get::<Bank>("bank").unwrap().report.to_string();
    assert!(!report.contains("Bank.ships is not"), "{report}");
    assert_eq!(document.get::<v3::Bank>("bank").unwrap().value.ships, 1);
    assert_eq!(
        teller::<Bank, Vault>(&world(bank, vault)),
        Vault { keys: 1, gold: 5 }
    );
}

#[test]
fn a_demo_refuses_what_it_lacks_wherever_a_step_has_moved_it() {
    let bank = v1::Bank {
        gold: 5,
        ships: 2,
        maps: 3,
    };
    let document = sections(&bank, &v1::Vault { keys: 1 });
    for (error, path) in [
        (document.get::<Bank>("bank").unwrap_err(), "`Bank.ships`"),
        (document.get::<Vault>("vault").unwrap_err(), "`Vault.maps`"),
    ] {
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        assert!(error.to_string().contains(path), "{error}");
    }
}

#[test]
fn a_demo_carries_what_the_steps_make_of_a_root_that_it_lacks() {
    let mut launch = Build::new().class::<v1::Port>();
    launch.travel("cave");
    launch.game.place("teller", v1::Port { fee: 7 });
    launch.travel("town");
    let mut demo = Build::new().class::<Bank>().component::<Vault>();
    demo.restore(&launch.save()).unwrap();
    assert_eq!(teller::<v3::Port, v3::Dock>(&demo.save()), v3::Dock(7));
}

#[test]
fn a_world_of_each_branch_takes_its_own_way_across() {
    use forked::{hotfix, v1, v2, v4};
    let vault = || v1::Vault { keys: 1 };
    for save in [
        world(v1::Bank { gold: 5, gems: 2 }, vault()),
        world(v2::Bank { gems: 2 }, v2::Vault { keys: 1, gold: 5 }),
        world(
            hotfix::v2::Bank { gold: 500, gems: 2 },
            hotfix::v2::Vault { keys: 1 },
        ),
    ] {
        let expected = v4::Vault {
            keys: 1,
            gold: 500,
            gems: 2,
        };
        assert_eq!(teller::<v4::Bank, v4::Vault>(&save), expected);
    }
}
