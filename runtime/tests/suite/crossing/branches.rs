//! A save of every version of every branch takes the steps across roots that it lacks.

use super::ecs::Build;
use super::through_a_file;
use savegame::{Document, ErrorKind, LoadOptions};

savegame::schema!(mod joined = "tests/suite/crossing/joined.toml");

use joined::{early, late, v1, v2, v3, v4};

/// A generated type has the version that last changed it, and these have the last of all.
mod today {
    macro_rules! roots {
        ($($name:ident $fields:tt)*) => {$(
            #[derive(savegame::SaveGame, Clone, Debug, PartialEq)]
            #[save(schema = super::joined)]
            pub struct $name $fields
        )*};
    }

    roots!(Bank {} Vault { pub keys: u8, pub gold: u32 } Pouch { pub gems: u8 });
}

/// One game's state in the types of a version, as sections and as the records of an actor.
macro_rules! saves {
    ($($version:ident)::+: $bank:tt, $vault:tt $(, $pouch:tt)?) => {{
        use $($version)::+::*;
        let (mut sections, mut build) = (Document::new(), Build::new());
        build = build.class::<Bank>().component::<Vault>();
        $(let _ = Pouch $pouch; build = build.component::<Pouch>();)?
        build.travel("cave");
        build.game.place("teller", Bank $bank);
        build.game.attach("teller", Vault $vault);
        sections.insert("bank", &Bank $bank).unwrap();
        sections.insert("vault", &Vault $vault).unwrap();
        $(
            build.game.attach("teller", Pouch $pouch);
            sections.insert("pouch", &Pouch $pouch).unwrap();
        )?
        build.travel("town");
        (stringify!($($version)::+), through_a_file(&sections), build.save())
    }};
}

fn every_save() -> [(&'static str, Document, Document); 8] {
    [
        saves!(v1: { gold: 5, gems: 7 }, { keys: 1 }),
        saves!(v2: { gems: 7 }, { keys: 1, gold: 5 }),
        saves!(v3: {}, { keys: 1, gold: 5 }, { gems: 7 }),
        saves!(v4: {}, { keys: 2, gold: 5 }, { gems: 7 }),
        saves!(today: {}, { keys: 2, gold: 5 }, { gems: 7 }),
        saves!(early::v2: { gold: 5 }, { keys: 1 }, { gems: 7 }),
        saves!(late::v2: { gold: 5, gems: 7 }, { keys: 2 }),
        saves!(late::v3: { gold: 5, gems: 7 }, { keys: 2 }),
    ]
}

const VAULT: today::Vault = today::Vault { keys: 2, gold: 5 };
const POUCH: today::Pouch = today::Pouch { gems: 7 };

#[test]
fn the_sections_of_every_version_arrive_before_and_after_a_write_back() {
    for (name, stored, _) in every_save() {
        let mut upgraded = stored.clone();
        let options = LoadOptions::new();
        upgraded
            .upgrade::<today::Bank>("bank", &options)
            .expect(name);
        for document in [stored, through_a_file(&upgraded)] {
            let vault = document.get::<today::Vault>("vault").expect(name);
            let pouch = document.get::<today::Pouch>("pouch").expect(name);
            assert_eq!((vault.value, pouch.value), (VAULT, POUCH), "{name}");
        }
    }
}

#[test]
fn the_world_of_every_version_arrives() {
    for (name, _, world) in every_save() {
        let build = Build::new().class::<today::Bank>();
        let mut build = build
            .component::<today::Vault>()
            .component::<today::Pouch>();
        build.restore(&world).expect(name);
        build.travel("cave");
        assert_eq!(build.game.component("teller"), Some(VAULT), "{name}");
        assert_eq!(build.game.component("teller"), Some(POUCH), "{name}");
    }
}

#[test]
fn a_source_does_not_load_alone_while_a_move_is_due() {
    for (name, document, _) in every_save() {
        let alone = document.section("bank").unwrap().get::<today::Bank>();
        match alone {
            Ok(_) => assert!(["v3", "v4", "today"].contains(&name), "{name} lost a field"),
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Migration, "{name}: {error}");
                assert!(error.to_string().contains("has not run"), "{name}: {error}");
            }
        }
    }
}

#[test]
fn a_sample_of_a_branch_has_expected_values_where_that_joins() {
    let folder = tempfile::tempdir().unwrap();
    let [.., (_, document, _)] = every_save();
    std::fs::write(folder.path().join("ann.sav"), document.to_bytes().unwrap()).unwrap();
    savegame::testing::write_samples::<today::Pouch>(&folder, &LoadOptions::new()).unwrap();
    let expected = std::fs::read_to_string(folder.path().join("ann.v5.expected.json")).unwrap();
    assert!(expected.contains(r#"{"gems": 7}"#), "{expected}");
}
