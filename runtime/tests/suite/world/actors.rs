//! Matching, respawning and removing, and what a failure leaves.

use super::*;
use crate::support::kind;
use savegame::{Error, ErrorKind};
use std::collections::{BTreeMap, HashMap};

#[test]
fn a_restore_matches_respawns_and_removes() {
    let (mut world, mut game) = start("cave");
    game.kill("cave/bat");
    game.monsters.insert(1, Actor::spawned(monster(7)));
    let (saved, document) = (game.clone(), save(&mut world, &mut game));

    game.monsters.remove(1);
    game.monsters.push(Actor::spawned(monster(8)));
    game.monster("cave/rat").health = 50;
    game.chests.clear();
    assert!(world.restore(&document, &mut game).unwrap().is_clean());
    assert_eq!(game, saved);

    let (mut world, mut game) = start("cave");
    assert!(world.restore(&document, &mut game).unwrap().is_clean());
    assert_eq!(game, saved);
}

#[test]
fn a_matched_actor_keeps_its_unsaved_fields() {
    let (mut world, mut game) = start("cave");
    game.monsters.push(Actor::spawned(monster(7)));
    let document = save(&mut world, &mut game);
    game.monsters.iter_mut().for_each(|it| it.sprite = 5);
    game.kill("cave/bat");
    world.restore(&document, &mut game).unwrap();
    let sprites: Vec<_> = game.monsters.iter().map(|it| it.sprite).collect();
    assert_eq!(sprites, [5, 5, 0, 5]);
}

#[test]
fn an_actor_from_a_patch_is_left_alone_and_its_death_is_remembered() {
    let (mut world, mut game) = start("cave");
    game.kill("cave/rat");
    let old = save(&mut world, &mut game);
    let patched = || {
        let (mut world, mut game) = (super::world(), Game::default());
        game.monsters.push(Actor::placed("cave/ogre", monster(30)));
        world.travel("cave", &mut game).unwrap();
        (world, game)
    };

    let (mut world, mut game) = patched();
    world.restore(&old, &mut game).unwrap();
    assert_eq!(game.healths(), [30, 100, 2]);
    game.kill("cave/ogre");
    let new = save(&mut world, &mut game);

    let (mut world, mut game) = patched();
    world.restore(&new, &mut game).unwrap();
    assert_eq!(game.healths(), [100, 2]);
}

#[test]
fn an_id_that_changed_its_class_gets_the_saved_one() {
    let (mut world, mut game) = start("cave");
    let (saved, document) = (game.clone(), save(&mut world, &mut game));
    game.chests.clear();
    game.monsters.push(Actor::placed("cave/chest", monster(40)));
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game, saved);
}

#[test]
fn a_bad_record_changes_nothing() {
    let (mut world, mut game) = start("cave");
    game.monster("cave/bat").health = CURSED;
    let mut document = Document::new();
    world.capture(&mut game, &mut document).unwrap();

    for map in ["cave", "town"] {
        let (mut world, mut game) = start(map);
        game.chests.clear();
        game.monster("hero").health = 3;
        let before = game.clone();
        let error = world.restore(&document, &mut game).unwrap_err();
        assert_eq!(
            error.to_string(),
            r#"section "world/actors/cave/Monster": Monster["cave/bat"]: refused: is cursed"#
        );
        assert_eq!((&game, world.map()), (&before, Some(map)));
        save(&mut world, &mut game);
    }
}

#[test]
fn a_duplicate_id_is_refused_by_a_capture_and_a_restore() {
    let (mut world, mut game) = start("cave");
    let mut document = save(&mut world, &mut game);
    game.chests
        .push(Actor::placed("cave/rat", Chest { gold: 1 }));
    let before = game.clone();
    assert_eq!(
        kind(world.restore(&document, &mut game)),
        ErrorKind::DuplicateId
    );
    assert_eq!(
        kind(world.capture(&mut game, &mut document)),
        ErrorKind::DuplicateId
    );
    assert_eq!(game, before);

    // A file in which a chest and a monster have one id.
    game.kill("cave/rat");
    let name = "world/actors/cave/Chest";
    let chests = save(&mut world, &mut game).section(name).unwrap().clone();
    document.insert_section(name, chests);
    let before = game.clone();
    assert_eq!(
        kind(world.restore(&document, &mut game)),
        ErrorKind::DuplicateId
    );
    assert_eq!(game, before);
}

#[test]
fn a_factory_builds_what_is_missing_and_its_failure_takes_back_the_spawns() {
    let (mut world, mut game) = start("cave");
    let document = save(&mut world, &mut game);

    let (mut world, mut game) = (World::new(), Game::default());
    world.class(|game: &mut Game| &mut game.chests).unwrap();
    let factory = |game: &mut Game, _| match game.monsters.len() < game.weather as usize {
        true => Ok(Monster {
            sprite: 9,
            ..monster(0)
        }),
        false => Err(Error::new(ErrorKind::Limit, "out of sprites")),
    };
    world
        .class_with(|game| &mut game.monsters, factory)
        .unwrap();
    game.weather = 2;
    let before = game.clone();
    assert_eq!(kind(world.restore(&document, &mut game)), ErrorKind::Limit);
    assert_eq!(game, before);
    assert!(world.is_ready());

    game.weather = 3;
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game.healths(), [100, 1, 2]);
    assert!(game.monsters.iter().all(|it| it.sprite == 9));
}

#[test]
fn hooks_run_before_the_capture_and_after_everything_is_filled() {
    let (mut world, mut game) = (World::new(), Game::default());
    (world.class(|game: &mut Game| &mut game.chests).unwrap())
        .before_capture(|game, chest| game.chests[chest].gold += game.weather)
        .after_restore(|game, chest| {
            let line = format!("{} {:?}", game.chests[chest].gold, game.healths());
            game.log.push(line);
        });
    world.class(|game| &mut game.monsters).unwrap();
    build(&mut game, "cave").unwrap();
    world.enter("cave", &mut game).unwrap();
    game.weather = 5;
    let document = save(&mut world, &mut game);

    game = Game::default();
    game.chests
        .push(Actor::placed("from a patch", Chest { gold: 0 }));
    world.restore(&document, &mut game).unwrap();
    assert_eq!(game.log, ["15 [1, 2]"]);
}

#[test]
fn maps_by_id_are_containers_too() {
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Keyed {
        monsters: HashMap<ActorId, Actor<Monster>>,
        chests: BTreeMap<ActorId, Actor<Chest>>,
    }
    let (mut world, mut game) = start("cave");
    let document = save(&mut world, &mut game);

    let (mut world, mut keyed) = (World::new(), Keyed::default());
    world.class(|it: &mut Keyed| &mut it.monsters).unwrap();
    world.class(|it| &mut it.chests).unwrap();
    let extra = Actor::spawned(monster(4));
    keyed.monsters.insert(extra.id(), extra);
    world.restore(&document, &mut keyed).unwrap();
    let expected = Keyed {
        monsters: game.monsters.into_iter().map(|it| (it.id(), it)).collect(),
        chests: game.chests.into_iter().map(|it| (it.id(), it)).collect(),
    };
    assert_eq!(keyed, expected);
}

#[test]
fn mistakes_in_setting_up_are_named() {
    let (mut world, mut game) = (world(), Game::default());
    let twice = world.class(|game| &mut game.chests);
    assert_eq!(kind(twice), ErrorKind::NameTaken);
    build(&mut game, "cave").unwrap();
    let error = world.capture(&mut game, &mut Document::new()).unwrap_err();
    assert!(error.to_string().ends_with("call `enter` once it is built"));
    let no_world = world.restore(&Document::new(), &mut game);
    assert_eq!(kind(no_world), ErrorKind::Missing);
}

#[test]
fn placed_ids_are_frozen_and_no_spawned_id_equals_one() {
    // FNV-1a's published value for "a", whose highest bit is set already.
    assert_eq!(ActorId::placed("a").to_bits(), 0xaf63_dc4c_8601_ec8c);
    assert_eq!(ActorId::numbered(5).to_bits(), (1 << 62) + 5);
    assert!(!ActorId::numbered(u64::MAX).is_placed());
    assert_ne!(ActorId::spawned(), ActorId::spawned());
}
