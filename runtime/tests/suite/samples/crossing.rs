//! Samples cover the steps across roots, though they were written before those were.

use savegame::testing::{check_samples, write_samples};
use savegame::world::{Actor, ActorId, World};
use savegame::{Document, LoadOptions, Result};
use std::fs;
use tempfile::{TempDir, tempdir};

savegame::schema!(mod first = "tests/suite/samples/uncrossed.toml");
savegame::schema!(mod keep = "tests/suite/samples/crossing.toml");

use first::v1;

macro_rules! roots {
    ($($name:ident { $($field:ident),* })*) => {$(
        #[derive(savegame::SaveGame)]
        #[save(schema = keep)]
        struct $name { $($field: u32),* }
    )*};
}

roots!(Armor { rating } Health { points, weight } Monster { level } Ghost { chill } Rules {});

/// Lets a test edit the steps, as a later commit would.
#[derive(Clone, Copy)]
pub(crate) struct Steps {
    pub(crate) weight: fn(u32) -> u32,
    pub(crate) ghosts_above: u32,
    pub(crate) chill: fn(u32) -> Option<u32>,
}

const AS_RELEASED: Steps = Steps {
    weight: |gravity| gravity * 2,
    ghosts_above: 500,
    chill: |level| Some(level + 1),
};

fn write_first_release(folder: &TempDir) -> Result<()> {
    let options = &LoadOptions::new();
    write_samples::<v1::Health>(folder, options)?;
    write_samples::<v1::Monster>(folder, options)?;
    write_samples::<v1::Ghost>(folder, options)?;
    write_samples::<v1::Rules>(folder, options).map(drop)
}

fn write_second_release(folder: &TempDir) -> Result<()> {
    let options = &LoadOptions::new().lend(&AS_RELEASED);
    write_samples::<Armor>(folder, options)?;
    write_samples::<Health>(folder, options)?;
    write_samples::<Monster>(folder, options)?;
    write_samples::<Ghost>(folder, options)?;
    write_samples::<Rules>(folder, options).map(drop)
}

/// Every root's failures and notes.
fn findings(folder: &TempDir, steps: Steps) -> String {
    let options = &LoadOptions::new().lend(&steps);
    let results = [
        check_samples::<Armor>(folder, options),
        check_samples::<Health>(folder, options),
        check_samples::<Monster>(folder, options),
        check_samples::<Ghost>(folder, options),
        check_samples::<Rules>(folder, options),
    ];
    let text = |result: Result<savegame::testing::Summary>| match result {
        Ok(summary) => summary.notes.concat(),
        Err(error) => format!("error: {error}\n"),
    };
    results.map(text).concat()
}

#[test]
fn a_broken_step_fails_the_generated_samples() {
    let folder = tempdir().unwrap();
    write_first_release(&folder).unwrap();
    write_second_release(&folder).unwrap();
    assert_eq!(findings(&folder, AS_RELEASED), "");

    for (steps, expected) in [
        (
            Steps {
                weight: |it| it * 3,
                ..AS_RELEASED
            },
            "v1#1.Health.1: at version 2, expected -> now\n  weight: ",
        ),
        (
            Steps {
                chill: Some,
                ..AS_RELEASED
            },
            "v1#2.Ghost.2: at version 3, expected -> now\n  chill: ",
        ),
        (
            Steps {
                ghosts_above: 0,
                ..AS_RELEASED
            },
            "Ghost at v3 in v1#1: `Ghost[2]` is new",
        ),
        (
            Steps {
                ghosts_above: 0,
                ..AS_RELEASED
            },
            "Monster at v3 in v1#1: `Monster[1]` is gone",
        ),
        (
            Steps {
                chill: |_| None,
                ..AS_RELEASED
            },
            "`Ghost[2]` is gone (",
        ),
        (
            Steps {
                chill: |_| panic!("oops"),
                ..AS_RELEASED
            },
            "panicked: oops",
        ),
    ] {
        let found = findings(&folder, steps);
        assert!(found.contains(expected), "{expected} is not in:\n{found}");
    }
}

#[test]
fn a_real_world_goes_through_the_steps_as_it_is() {
    let monster = |level: u32| Actor::new(ActorId::numbered(level.into()), v1::Monster { level });
    let mut monsters = vec![monster(7), monster(777_777)];
    let (mut world, mut document) = (World::<Vec<_>>::new(), Document::new());
    world.class(|monsters| monsters).unwrap();
    world.enter("cave", &mut monsters).unwrap();
    world.capture(&mut monsters, &mut document).unwrap();
    document
        .insert(
            "hero",
            &v1::Health {
                armor: 4,
                points: 5,
            },
        )
        .unwrap();
    document.insert("rules", &v1::Rules { gravity: 9 }).unwrap();
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("ann.sav"), document.to_bytes().unwrap()).unwrap();
    write_first_release(&folder).unwrap();
    write_second_release(&folder).unwrap();

    let expected = fs::read_to_string(folder.path().join("ann.v3.expected.json")).unwrap();
    for value in [
        r#"{"rating": 4}"#,
        r#""weight": 18}"#,
        r#"{"chill": 777778}"#,
        r#"{"level": 7}"#,
    ] {
        assert!(expected.contains(value), "{value} is not in:\n{expected}");
    }
    assert_eq!(findings(&folder, AS_RELEASED), "");
    let chill = |level| Some(if level == 777_777 { 0 } else { level + 1 });
    let found = findings(
        &folder,
        Steps {
            chill,
            ..AS_RELEASED
        },
    );
    assert!(found.contains("chill: 777778 -> 0"), "{found}");
}

#[test]
fn values_that_are_generated_late_are_pinned_once_every_root_has_its_own() {
    let folder = tempdir().unwrap();
    for _ in 0..2 {
        write_second_release(&folder).unwrap();
        assert_eq!(findings(&folder, AS_RELEASED), "");
    }
    let found = findings(
        &folder,
        Steps {
            chill: Some,
            ..AS_RELEASED
        },
    );
    assert!(found.contains("v3/v1#2.Ghost.2: at version 3"), "{found}");
}
