//! Map builders and factories that fail in the middle of a map change.

use super::*;
use crate::support::kind;
use savegame::{Error, ErrorKind};

/// While `weather` is above 0, a build counts it down and fails after the map's first monster.
fn flaky(game: &mut Game, map: &str) -> savegame::Result<()> {
    if game.weather == 0 {
        game.log.push(format!("built {map}"));
        return build(game, map);
    }
    game.weather -= 1;
    (game.monsters).push(Actor::placed(&format!("{map}/rat"), monster(1)));
    Err(Error::new(ErrorKind::Limit, "out of textures"))
}

fn refusal(world: &mut World<Game>, game: &mut Game) -> ErrorKind {
    assert!(!world.is_ready());
    kind(world.capture(game, &mut Document::new()))
}

fn saved_in(map: &str) -> Document {
    let (mut world, mut game) = start(map);
    save(&mut world, &mut game)
}

#[test]
fn a_failed_travel_takes_back_what_the_builder_added_to_any_level() {
    let (mut world, mut game) = start("cave");
    world.set_map_builder(|game, map| {
        if map == "town" {
            let pet = Actor::spawned(monster(50)).with_home(Home::Persistent);
            game.monsters.push(pet);
        }
        flaky(game, map)
    });
    game.weather = 1;
    assert_eq!(kind(world.travel("town", &mut game)), ErrorKind::Limit);
    assert_eq!(game.healths(), [100, 1, 2]);
    assert_eq!((world.map(), world.is_ready()), (Some("cave"), true));
}

#[test]
fn a_travel_that_cannot_go_back_is_not_saved_until_a_map_is_entered() {
    let (mut world, mut game) = start("cave");
    game.monster("cave/bat").health = 20;
    world.set_map_builder(flaky);
    game.weather = 2;
    assert_eq!(kind(world.travel("town", &mut game)), ErrorKind::Limit);
    assert_eq!((world.map(), game.healths()), (None, vec![100]));
    assert_eq!(refusal(&mut world, &mut game), ErrorKind::Conflict);

    world.travel("cave", &mut game).unwrap();
    assert_eq!((world.is_ready(), game.healths()), (true, vec![100, 1, 20]));
}

#[test]
fn a_builder_that_panics_leaves_a_world_that_is_not_saved() {
    let (mut world, mut game) = start("cave");
    world.set_map_builder(|_, _| panic!("no such map"));
    let travel = std::panic::AssertUnwindSafe(|| world.travel("town", &mut game));
    assert!(std::panic::catch_unwind(travel).is_err());
    assert_eq!(refusal(&mut world, &mut game), ErrorKind::Conflict);
}

#[test]
fn a_load_whose_map_fails_to_build_leaves_the_game_as_it_was() {
    let (mut world, mut game) = start("cave");
    world.stream_in("pit", &mut game).unwrap();
    (game.monsters).insert(0, Actor::spawned(monster(7)).with_home(cell("pit")));
    game.kill("cave/rat");
    game.monster("cave/bat").home = cell("far away");
    game.chests[0].gold = 500;
    world.reset(savegame::world::Reset::level("cave"));
    world.set_map_builder(flaky);
    let before = game.clone();
    game.weather = 1;
    assert_eq!(
        kind(world.restore(&saved_in("town"), &mut game)),
        ErrorKind::Limit
    );
    assert_eq!(
        (&game.monsters, &game.chests),
        (&before.monsters, &before.chests)
    );
    assert_eq!(
        (world.map(), world.streamed_levels().collect()),
        (Some("cave"), vec!["pit"])
    );
    save(&mut world, &mut game);
}

#[test]
fn a_load_that_cannot_go_back_keeps_the_level_that_it_left() {
    let (mut world, mut game) = start("cave");
    game.chests[0].gold = 500;
    world.set_map_builder(flaky);
    game.weather = 2;
    assert_eq!(
        kind(world.restore(&saved_in("town"), &mut game)),
        ErrorKind::Limit
    );
    assert_eq!(refusal(&mut world, &mut game), ErrorKind::Conflict);
    world.travel("cave", &mut game).unwrap();
    assert_eq!(game.chests[0].gold, 500);
}

#[test]
fn a_map_that_a_panic_left_half_built_is_built_anew_by_the_next_load() {
    for next in ["town", "swamp"] {
        let (mut world, mut game) = start("cave");
        world.set_map_builder(|game, map| flaky(game, map).map_err(|it| panic!("{it}")));
        game.weather = 1;
        let load = std::panic::AssertUnwindSafe(|| world.restore(&saved_in("town"), &mut game));
        assert!(std::panic::catch_unwind(load).is_err());
        assert_eq!(refusal(&mut world, &mut game), ErrorKind::Conflict);

        world.restore(&saved_in(next), &mut game).unwrap();
        assert_eq!(game.log, [format!("built {next}")]);
        assert_eq!((world.map(), game.healths()), (Some(next), vec![100, 1, 2]));
    }
}

#[test]
fn the_map_of_a_load_whose_factory_failed_does_not_leak_into_the_next() {
    let (mut world, mut game) = (World::new(), Game::default());
    let factory = |game: &mut Game, _| match std::mem::take(&mut game.weather) {
        0 => Ok(monster(0)),
        _ => Err(Error::new(ErrorKind::Limit, "out of sprites")),
    };
    (world.class_with(|game| &mut game.monsters, factory)).unwrap();
    world.class(|game| &mut game.chests).unwrap();
    world.set_map_builder(build);
    world.travel("cave", &mut game).unwrap();
    game.weather = 1;
    let failed = world.restore(&saved_in("town"), &mut game);
    assert_eq!(kind(failed), ErrorKind::Limit);
    assert_eq!((world.map(), game.healths()), (Some("cave"), vec![1, 2]));

    world.restore(&saved_in("swamp"), &mut game).unwrap();
    assert_eq!((game.monsters.len(), game.chests.len()), (3, 1));
}

#[test]
fn a_twin_in_a_half_built_map_does_not_block_the_next_load() {
    let (mut world, mut game) = start("town");
    let document = save(&mut world, &mut game);
    game.monster("town/rat").home = Home::Persistent;
    world.travel("cave", &mut game).unwrap();
    world.set_map_builder(flaky);
    game.weather = 1;
    assert_eq!(kind(world.restore(&document, &mut game)), ErrorKind::Limit);
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game.healths(), [100, 1, 2]);
}

#[test]
fn a_failed_travel_gives_back_an_actor_that_the_builder_moved_into_the_map() {
    let (mut world, mut game) = start("cave");
    world.set_map_builder(|game, map| {
        if map == "town" {
            game.monster("hero").home = Home::Map;
        }
        flaky(game, map)
    });
    game.weather = 1;
    assert_eq!(kind(world.travel("town", &mut game)), ErrorKind::Limit);
    assert_eq!(game.healths(), [100, 1, 2]);
    assert_eq!(game.monster("hero").home, Home::Persistent);
}

#[test]
fn actors_that_a_builder_put_in_an_unloaded_level_are_taken_back() {
    let (mut world, mut game) = start("cave");
    world.set_map_builder(|game, map| {
        if map == "town" {
            let cat = Actor::placed("inn/cat", monster(50));
            (game.monsters).push(cat.with_home(Home::Streamed("inn".into())));
        }
        build(game, map)
    });
    assert_eq!(kind(world.travel("town", &mut game)), ErrorKind::WrongLevel);
    assert_eq!((world.map(), world.is_ready()), (Some("cave"), true));
    let document = save(&mut world, &mut game);

    let failed = world.restore(&saved_in("town"), &mut game);
    assert_eq!(kind(failed), ErrorKind::WrongLevel);
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game.healths(), [100, 1, 2]);
}
