//! Blobs on their way through a schema's steps.

use super::{FORMER, FormerStats, STATS, Stats};
use crate::support::reload;
use savegame::SaveGame;
use savegame::adapter::Serde;
use savegame::data::Blob;
use serde::{Deserialize, Serialize};

savegame::schema!(mod save = "tests/suite/serde_fields/steps.toml");

#[derive(SaveGame)]
#[save(schema = save)]
struct Game {
    #[save(serde)]
    leader: Stats,
    #[save(with = Vec<Serde>)]
    party: Vec<Stats>,
    #[save(serde)]
    pet: Stats,
    #[save(serde)]
    wind: Stats,
}

#[test]
fn a_blob_keeps_its_names_wherever_a_step_moves_it_and_a_tuple_goes_by_position() {
    #[derive(SaveGame)]
    #[save(name = "Game")]
    struct First {
        #[save(serde)]
        hero: FormerStats,
        #[save(serde)]
        pet: Stats,
        #[save(serde)]
        wind: FormerStats,
    }

    let first = First {
        hero: FORMER,
        pet: STATS,
        wind: FORMER,
    };
    let game: Game = reload(&first).unwrap().value;
    assert_eq!([game.leader, game.pet], [STATS; 2]);
    assert_eq!(game.party, [STATS; 2]);
    assert_eq!(game.wind, Stats { gold: 1000, hp: 11 });
}

#[test]
fn to_serde_goes_by_name_where_it_can_and_refuses_names_that_contradict_positions() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Renamed {
        health: u32,
        gold: u32,
    }
    #[derive(Serialize, Deserialize, Debug)]
    struct Shifted {
        gold: u32,
        mana: u32,
    }

    let blob = Blob::from_serde(&FORMER).unwrap();
    assert_eq!(blob.to_serde::<Stats>().unwrap(), STATS);
    assert_eq!(
        blob.to_serde::<Renamed>().unwrap(),
        Renamed {
            health: 10,
            gold: 999
        }
    );
    assert!(blob.to_serde::<Shifted>().is_err());
}

#[test]
fn a_blob_whose_bytes_were_edited_forgets_its_structure() {
    let mut blob = Blob::from_serde(&FORMER).unwrap();
    blob.0 = Blob::from_serde(&STATS).unwrap().0;
    assert_eq!(blob.to_serde::<Stats>().unwrap(), STATS);
}
