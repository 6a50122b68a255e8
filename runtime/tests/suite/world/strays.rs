//! Actors that walk into a level which is not loaded.

use super::*;
use crate::support::kind;
use savegame::{ErrorKind, Limits};

/// The pit has an eel with 5 health, and spawns a leech with 6.
fn build_pit(game: &mut Game) {
    let built = [
        Actor::placed("pit/eel", monster(5)),
        Actor::spawned(monster(6)),
    ];
    game.monsters
        .extend(built.map(|it| it.with_home(cell("pit"))));
}

fn healths_with_pit(world: &mut World<Game>, game: &mut Game) -> Vec<u32> {
    build_pit(game);
    assert!(world.stream_in("pit", game).unwrap().is_clean());
    game.healths()
}

#[test]
fn they_are_there_when_the_level_comes_and_its_own_spawns_are_not_doubled() {
    let (mut world, mut game) = start("cave");
    healths_with_pit(&mut world, &mut game);
    world.stream_out("pit", &mut game).unwrap();
    game.monsters.push(Actor::spawned(monster(7)));
    game.monsters[3].home = cell("pit");
    game.monster("cave/rat").home = cell("pit");
    assert_eq!(
        healths_with_pit(&mut world, &mut game),
        [100, 1, 2, 5, 6, 7]
    );
}

#[test]
fn they_are_live_after_a_load_and_stay_behind_when_the_map_is_left() {
    let (mut world, mut game) = start("cave");
    game.monster("cave/rat").home = cell("pit");
    let before = game.clone();
    assert!(relaunch(&mut world, &mut game).is_clean());
    assert_eq!(game, before);

    world.travel("town", &mut game).unwrap();
    relaunch(&mut world, &mut game);
    assert_eq!(game.healths(), [100, 1, 2]);
    // It is the first visit, so the leech stays.
    assert_eq!(
        healths_with_pit(&mut world, &mut game),
        [100, 1, 1, 2, 5, 6]
    );
    assert_eq!(game.monster("cave/rat").home, cell("pit"));
}

#[test]
fn only_a_level_that_was_never_entered_needs_the_second_format() {
    let format = |world: &mut World<Game>, game: &mut Game| {
        let index = save(world, game)
            .section("world")
            .unwrap()
            .value(&Limits::default());
        index.unwrap().root().to_string().contains(r#""format": 2"#)
    };
    let (mut world, mut game) = start("cave");
    game.monster("cave/rat").home = cell("pit");
    assert!(format(&mut world, &mut game));
    healths_with_pit(&mut world, &mut game);
    world.stream_out("pit", &mut game).unwrap();
    game.monster("cave/bat").home = cell("pit");
    assert!(!format(&mut world, &mut game));
}

#[test]
fn a_level_that_is_built_and_not_entered_is_not_saved() {
    let (mut world, mut game) = start("cave");
    build_pit(&mut game);
    assert_eq!(
        kind(world.capture(&mut game, &mut Document::new())),
        ErrorKind::WrongLevel
    );
}

#[test]
fn the_map_is_no_streamed_level_to_walk_into() {
    let (mut world, mut game) = start("cave");
    game.monster("hero").home = cell("cave");
    assert_eq!(
        kind(world.capture(&mut game, &mut Document::new())),
        ErrorKind::WrongLevel
    );
}

#[test]
fn a_load_takes_them_back_to_the_level_where_the_save_has_them() {
    let (mut world, mut game) = start("cave");
    let (document, before) = (save(&mut world, &mut game), game.clone());
    game.monster("cave/rat").home = cell("pit");
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game, before);
}
