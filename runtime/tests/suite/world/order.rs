//! The order of a `Vec`, across levels.

use super::*;

/// Six monsters whose healths count up, in the map, two streamed levels and none.
fn mixed() -> (World<Game>, Game) {
    let (mut world, mut game) = (world(), Game::default());
    world.set_map_builder(|_, _| Ok(()));
    world.travel("land", &mut game).unwrap();
    world.stream_in("east", &mut game).unwrap();
    world.stream_in("west", &mut game).unwrap();
    let homes = [cell("west"), cell("east"), Home::Map, Home::Persistent];
    for (health, home) in (0..6).zip(homes.iter().cycle()) {
        (game.monsters).push(Actor::spawned(monster(health)).with_home(home.clone()));
    }
    (world, game)
}

#[test]
fn levels_come_back_in_their_places_in_whatever_order_they_return() {
    for returning in [["east", "west"], ["west", "east"]] {
        let (mut world, mut game) = mixed();
        world.stream_out("west", &mut game).unwrap();
        world.stream_out("east", &mut game).unwrap();
        world.travel("sea", &mut game).unwrap();
        game.monsters
            .push(Actor::spawned(monster(6)).with_home(Home::Persistent));
        for name in returning {
            world.stream_in(name, &mut game).unwrap();
        }
        world.travel("land", &mut game).unwrap();
        assert_eq!(game.healths(), [0, 1, 2, 3, 4, 5, 6]);
    }
}

#[test]
fn an_order_that_the_game_has_chosen_holds_when_levels_stream_in_after_a_load() {
    let (mut world, mut game) = mixed();
    world.travel("land", &mut game).unwrap();
    game.monsters.reverse();
    let document = save(&mut world, &mut game);

    let (mut world, mut game) = (versions::world::<Monster>(), Vec::new());
    world.restore(&document, &mut game).unwrap();
    world.stream_in("east", &mut game).unwrap();
    world.stream_in("west", &mut game).unwrap();
    assert_eq!(
        Vec::from_iter(game.iter().map(|it| it.health)),
        [5, 4, 3, 2, 1, 0]
    );
}
