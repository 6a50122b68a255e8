//! A world from version 1 of the schema: levels, references, a pending reset and contributors.

use super::quest::Monster;
use super::{Score, bytes};
use savegame::world::{Actor, ActorId, Asset, Contributor, Home, Link, Ref, World};
use savegame::{Document, Report, ReportEntry, SaveGame};
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(SaveGame, Debug, PartialEq)]
struct Door {
    #[save(with = Link)]
    leads_to: Option<ActorId>,
}

#[derive(Default)]
struct Game {
    monsters: Vec<Actor<Monster>>,
    doors: BTreeMap<ActorId, Actor<Door>>,
    points: u32,
    mod_data: (u32, Vec<u8>),
}

fn monster(health: u32, skin: &str, target: Option<ActorId>) -> Monster {
    let (skin, target) = (Asset::new(skin), target.map(Ref::from));
    Monster {
        health,
        skin,
        target,
    }
}

/// Each map has a rat and a bat, as they are before the player meets them.
fn build(game: &mut Game, map: &str) -> savegame::Result<()> {
    for name in ["rat", "bat"] {
        let new = Actor::placed(&format!("{map}/{name}"), monster(1, "new.png", None));
        game.monsters.push(new);
    }
    Ok(())
}

fn restored() -> (World<Game>, Game, Report) {
    let (mut world, mut game) = (World::new(), Game::default());
    world.class(|game: &mut Game| &mut game.monsters).unwrap();
    world.class(|game: &mut Game| &mut game.doors).unwrap();
    world.set_map_builder(build);
    let score = Contributor::new(
        "score",
        |game: &mut Game| {
            Ok(Score {
                points: game.points,
            })
        },
        |game, score| game.points = score.points,
    );
    let some_mod = Contributor::opaque(
        "some-mod",
        3,
        |game: &mut Game| Ok(game.mod_data.1.clone()),
        |game, version, bytes| game.mod_data = (version, bytes),
    );
    world.contribute(score, &mut game).unwrap();
    world.contribute(some_mod, &mut game).unwrap();

    let document = Document::from_bytes(&bytes("world.sav")).unwrap().value;
    let needs = world.needed_levels(&document).unwrap();
    assert_eq!(needs.map.as_deref(), Some("cave"));
    assert_eq!(needs.streamed, ["cave/pit"]);
    let report = world.restore(&document, &mut game).unwrap();
    (world, game, report)
}

fn find(game: &Game, id: ActorId) -> Option<&Actor<Monster>> {
    game.monsters.iter().find(|it| it.id() == id)
}

#[test]
fn ids_are_made_as_they_were() {
    assert_eq!(ActorId::placed("cave/rat").to_bits(), 0xfa06_5d13_e994_9d48);
    assert_eq!(ActorId::numbered(7).to_bits(), 0x4000_0000_0000_0007);
}

#[test]
fn the_loaded_level_its_references_and_the_contributors() {
    let (_, game, report) = restored();
    let [hero, rat, bat, far] = ["hero", "cave/rat", "cave/bat", "town/rat"].map(ActorId::placed);
    let imp = ActorId::numbered(7);

    assert_eq!(game.monsters.len(), 3);
    let expected = Actor::new(hero, monster(200, "hero.png", Some(far)));
    assert_eq!(
        find(&game, hero),
        Some(&expected.with_home(Home::Persistent))
    );
    let expected = Actor::new(rat, monster(30, "rat.png", Some(imp)));
    assert_eq!(find(&game, rat), Some(&expected));
    // The imp was after the bat, which is dead.
    assert_eq!(find(&game, bat), None);
    assert!(find(&game, imp).unwrap().target.unwrap().is_dead());
    let death = |entry: &ReportEntry| match entry {
        ReportEntry::DeadReference { actor, target, .. } => Some((*actor, *target)),
        _ => None,
    };
    let deaths: Vec<_> = report.entries().iter().filter_map(death).collect();
    assert_eq!(deaths, [(Some(imp), Some(bat))]);

    let [east, west] = [1, 2].map(ActorId::numbered);
    let doors: Vec<_> = game
        .doors
        .iter()
        .map(|(id, it)| (*id, it.leads_to))
        .collect();
    assert_eq!(doors, [(east, Some(west)), (west, None)]);
    assert_eq!((game.points, game.mod_data), (99, (2, vec![1, 2, 3])));
}

#[test]
fn a_patch_moves_the_towns_rat_and_its_dead_bat_into_the_swamp() {
    let (mut world, mut game, _) = restored();
    world.set_map_builder(|game, _| build(game, "town"));
    let report = world.travel("swamp", &mut game).unwrap();
    let health = |name| find(&game, ActorId::placed(name)).map(|it| it.health);
    assert_eq!((health("town/rat"), health("town/bat")), (Some(50), None));
    let is_move = |it: &ReportEntry| matches!(it, ReportEntry::ActorMoved { .. });
    assert_eq!(report.entries().iter().filter(|it| is_move(it)).count(), 2);
}

#[test]
fn a_streamed_level() {
    let (mut world, mut game, _) = restored();
    world.stream_in("cave/pit", &mut game).unwrap();
    let worm = Actor::new(ActorId::numbered(8), monster(40, "worm.png", None));
    let worm = worm.with_home(Home::Streamed("cave/pit".into()));
    assert_eq!(find(&game, worm.id()), Some(&worm));
}

#[test]
fn a_level_that_was_left_and_its_reset() {
    let [rat, bat] = ["town/rat", "town/bat"].map(ActorId::placed);
    // The bat is dead, and due to come back after 70 seconds of play.
    for (seconds, expected_bat) in [(69, None), (70, Some(1))] {
        let (mut world, mut game, _) = restored();
        world.set_play_time(Duration::from_secs(seconds));
        world.travel("town", &mut game).unwrap();
        let health = |id| find(&game, id).map(|it| it.health);
        assert_eq!((health(rat), health(bat)), (Some(50), expected_bat));
    }
}
