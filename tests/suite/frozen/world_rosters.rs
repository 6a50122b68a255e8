//! A world in the second format: names, built classes, ranks, a stray and a set-aside record.

use super::bytes;
use savegame::world::{Actor, ActorId, Home, World};
use savegame::{Document, SaveGame};

#[derive(SaveGame)]
struct Cow {
    milk: u32,
}

#[derive(SaveGame)]
struct Barrel;

#[derive(Default)]
struct Game {
    cows: Vec<Actor<Cow>>,
    barrels: Vec<Actor<Barrel>>,
}

fn milk(game: &Game) -> Vec<u32> {
    game.cows.iter().map(|it| it.milk).collect()
}

#[test]
fn all_that_a_roster_adds() {
    let (mut world, mut game) = (World::new(), Game::default());
    world.class(|game: &mut Game| &mut game.cows).unwrap();
    world.class(|game| &mut game.barrels).unwrap();
    // The save's farm also had a cow, and play has turned its barrel into one.
    world.set_map_builder(|game, map| {
        (game.barrels).extend((map == "farm").then(|| Actor::placed("farm/barrel", Barrel)));
        Ok(())
    });
    let document = Document::from_bytes(&bytes("world-rosters.sav"))
        .unwrap()
        .value;
    let report = world.restore(&document, &mut game).unwrap();
    assert_eq!(
        report.to_string(),
        "brought back 4611686018427387910, which was set aside\n\
         \"farm\" was built without \"farm/daisy\": spawned it as saved"
    );
    assert!(game.barrels.is_empty());

    world.stream_in("field", &mut game).unwrap();
    assert_eq!(milk(&game), [5, 4, 3, 2, 1]);
    let stray = &game.cows[0];
    assert_eq!(
        (stray.id(), &stray.home),
        (ActorId::numbered(5), &Home::Streamed("far".into()))
    );

    // The stray's level was never entered, so what it is built with stays.
    let calf = Actor::spawned(Cow { milk: 7 });
    game.cows.push(calf.with_home(Home::Streamed("far".into())));
    world.stream_in("far", &mut game).unwrap();
    assert_eq!(milk(&game), [5, 4, 3, 2, 1, 7]);
    world.stream_in("barn", &mut game).unwrap();
    assert_eq!(milk(&game), [5, 4, 3, 2, 1, 7, 666]);
}
