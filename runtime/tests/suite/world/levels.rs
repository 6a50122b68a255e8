//! Travel, streaming, renames and resets.

use super::*;
use crate::support::kind;
use savegame::ErrorKind;
use savegame::world::{OtherMap, Reset};
use std::time::Duration;

/// In town, after killing the cave's rat, wounding its bat and leaving an imp there.
fn after_the_cave() -> (World<Game>, Game) {
    let (mut world, mut game) = start("cave");
    game.kill("cave/rat");
    game.monster("cave/bat").health = 20;
    game.monsters.push(Actor::spawned(monster(7)));
    world.travel("town", &mut game).unwrap();
    (world, game)
}

fn healths_in(map: &str, world: &mut World<Game>, game: &mut Game) -> Vec<u32> {
    world.travel(map, game).unwrap();
    game.healths()
}

#[test]
fn a_level_keeps_its_state_through_travel_and_saves() {
    let (mut world, mut game) = after_the_cave();
    assert_eq!(game.healths(), [100, 1, 2]);
    for _ in 0..2 {
        let document = save(&mut world, &mut game);
        (world, game) = (super::world(), Game::default());
        world.restore(&document, &mut game).unwrap();
    }
    assert_eq!(
        (world.map(), world.stored_levels().collect()),
        (Some("town"), vec!["cave"])
    );
    assert_eq!(healths_in("cave", &mut world, &mut game), [100, 20, 7]);
}

#[test]
fn what_a_builder_spawns_stays_on_the_first_visit_and_is_not_doubled_later() {
    let (mut world, mut game) = start("town");
    world.set_map_builder(|game, _| {
        game.weather += 1;
        game.monsters.push(Actor::spawned(monster(game.weather)));
        Ok(())
    });
    assert_eq!(healths_in("cave", &mut world, &mut game), [100, 1]);
    assert_eq!(healths_in("swamp", &mut world, &mut game), [100, 2]);
    assert_eq!(healths_in("cave", &mut world, &mut game), [100, 1]);
}

#[test]
fn a_load_forgets_the_levels_visited_since() {
    let (mut world, mut game) = start("town");
    let document = save(&mut world, &mut game);
    let (mut world, mut game) = after_the_cave();
    world.restore(&document, &mut game).unwrap();
    assert_eq!(healths_in("cave", &mut world, &mut game), [100, 1, 2]);
}

#[test]
fn a_policy_decides_about_a_save_from_another_map() {
    let (mut world, mut game) = after_the_cave();
    game.monster("hero").health = 60;
    let document = save(&mut world, &mut game);
    assert_eq!(world.needed_levels(&document).unwrap().map.unwrap(), "town");

    let restore = |policy| {
        let (mut world, mut game) = start("cave");
        world.set_other_map_policy(policy);
        let result = world.restore(&document, &mut game);
        let map = world.map().unwrap().to_owned();
        (result.err().map(|it| it.kind()), map, game.healths())
    };
    assert_eq!(
        restore(OtherMap::Travel),
        (None, "town".into(), vec![60, 1, 2])
    );
    assert_eq!(
        restore(OtherMap::Stay),
        (None, "cave".into(), vec![60, 20, 7])
    );
    let refused = Some(ErrorKind::WrongLevel);
    assert_eq!(
        restore(OtherMap::Refuse),
        (refused, "cave".into(), vec![100, 1, 2])
    );

    let (mut world, mut game) = start("swamp");
    world.set_other_map_policy(OtherMap::Stay);
    let report = world.restore(&document, &mut game).unwrap();
    assert_eq!(report.to_string(), "the save has nothing for \"swamp\"");
}

#[test]
fn a_failed_travel_goes_back() {
    let (mut world, mut game) = start("cave");
    game.monster("cave/rat").health = CURSED;
    world.travel("town", &mut game).unwrap();
    game.kill("town/bat");
    let before = game.clone();
    assert_eq!(kind(world.travel("cave", &mut game)), ErrorKind::Invalid);
    assert_eq!((world.map(), &game), (Some("town"), &before));
}

#[test]
fn a_streamed_level_comes_and_goes_beside_the_map() {
    let (mut world, mut game) = start("cave");
    let stream_in = |world: &mut World<Game>, game: &mut Game| {
        for (name, health) in [("pit/eel", 5), ("pit/crab", 6)] {
            let actor = Actor::placed(name, monster(health));
            game.monsters
                .push(actor.with_home(Home::Streamed("pit".into())));
        }
        world.stream_in("pit", game).unwrap();
    };
    stream_in(&mut world, &mut game);
    game.kill("pit/eel");
    game.monster("cave/rat").home = Home::Streamed("pit".into());
    let document = save(&mut world, &mut game);
    assert_eq!(world.needed_levels(&document).unwrap().streamed, ["pit"]);
    world.stream_out("pit", &mut game).unwrap();
    assert_eq!(game.healths(), [100, 2]);

    let (mut world, mut game) = start("cave");
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game.healths(), [100, 2]);
    stream_in(&mut world, &mut game);
    assert_eq!(game.healths(), [100, 1, 2, 6]);
    assert_eq!(game.monster("cave/rat").home, Home::Streamed("pit".into()));
}

#[test]
fn a_placed_actor_that_follows_the_hero_is_never_doubled() {
    let (mut world, mut game) = start("cave");
    let at_home = save(&mut world, &mut game);
    game.monster("cave/rat").health = 11;
    game.monster("cave/rat").home = Home::Persistent;
    world.travel("town", &mut game).unwrap();
    assert_eq!(healths_in("cave", &mut world, &mut game), [100, 11, 2]);

    world.travel("town", &mut game).unwrap();
    game.monster("cave/rat").home = Home::Map;
    world.reset(Reset::level("cave"));
    assert_eq!(healths_in("cave", &mut world, &mut game), [100, 2]);
    assert_eq!(healths_in("town", &mut world, &mut game), [100, 11, 1, 2]);

    game.monster("cave/rat").home = Home::Persistent;
    world.restore(&at_home, &mut game).unwrap();
    assert_eq!(game.healths(), [100, 1, 2]);
    assert_eq!(game.monster("cave/rat").home, Home::Map);
}

#[test]
fn an_id_that_is_placed_in_two_levels_is_one_actor_and_is_reported() {
    let (mut world, mut game) = after_the_cave();
    world.leave(&mut game).unwrap();
    game.monsters.push(Actor::placed("cave/bat", monster(3)));
    let report = world.enter("swamp", &mut game).unwrap();
    assert!(
        matches!(report.entries(), [ReportEntry::SharedId { .. }]),
        "{report}"
    );
    assert_eq!(game.healths(), [100, 20]);
}

#[test]
fn a_renamed_level_keeps_its_state() {
    let (mut world, mut game) = after_the_cave();
    let document = save(&mut world, &mut game);

    let (mut world, mut game) = (super::world(), Game::default());
    world.set_map_builder(|game, map| build(game, if map == "grotto" { "cave" } else { "town" }));
    world.rename_level("cave", "cavern");
    world.rename_level("cavern", "grotto");
    world.rename_level("town", "city");
    world.restore(&document, &mut game).unwrap();
    assert_eq!(
        (world.map(), world.stored_levels().collect()),
        (Some("city"), vec!["grotto"])
    );
    assert_eq!(healths_in("grotto", &mut world, &mut game), [100, 20, 7]);
}

#[test]
fn a_level_is_reset_whole_or_by_actors() {
    let reset = |reset| {
        let (mut world, mut game) = after_the_cave();
        world.reset(reset);
        healths_in("cave", &mut world, &mut game)
    };
    let only = |name| Reset::level("cave").only([ActorId::placed(name)]);
    assert_eq!(reset(Reset::level("cave")), [100, 1, 2]);
    assert_eq!(reset(only("cave/rat")), [100, 1, 20, 7]);
    assert_eq!(reset(only("cave/bat")), [100, 2, 7]);
}

#[test]
fn a_reset_waits_in_a_streamed_level_that_a_load_has_yet_to_get_back() {
    let (mut world, mut game) = start("cave");
    world.stream_in("pit", &mut game).unwrap();
    (game.monsters).push(Actor::spawned(monster(7)).with_home(cell("pit")));
    world.reset(Reset::level("pit"));
    relaunch(&mut world, &mut game);
    for expected in [&[100, 1, 2, 7][..], &[100, 1, 2]] {
        world.stream_in("pit", &mut game).unwrap();
        assert_eq!(game.healths(), expected);
        world.stream_out("pit", &mut game).unwrap();
    }
}

#[test]
fn a_reset_waits_for_its_play_time_through_a_save_and_for_the_level_to_be_left() {
    let minutes = |count: u64| Duration::from_secs(60 * count);
    let (mut world, mut game) = after_the_cave();
    world.set_play_time(minutes(5));
    world.reset(Reset::level("cave").after(minutes(10)));
    let document = save(&mut world, &mut game);

    let (mut world, mut game) = start("town");
    world.restore(&document, &mut game).unwrap();
    world.set_play_time(minutes(14));
    assert_eq!(healths_in("cave", &mut world, &mut game), [100, 20, 7]);
    world.set_play_time(minutes(15));
    let inside = save(&mut world, &mut game);
    world.restore(&inside, &mut game).unwrap();
    assert_eq!(game.healths(), [100, 20, 7]);
    world.travel("town", &mut game).unwrap();
    assert_eq!(healths_in("cave", &mut world, &mut game), [100, 1, 2]);
}
