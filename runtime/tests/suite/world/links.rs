//! References by id and by key, and assets.

use super::*;
use crate::support::kind;
use savegame::ErrorKind;
use savegame::world::{Link, RestorePhase};
use slotmap::{SlotMap, new_key_type};
use std::collections::{HashMap, HashSet};

#[test]
fn references_in_a_cycle_come_back() {
    let (mut world, mut game) = start("cave");
    let mut imp = Actor::spawned(monster(7));
    imp.target = reference("cave/rat");
    game.monster("cave/rat").target = Some(imp.to_ref());
    game.monster("hero").target = reference("hero");
    game.monster("cave/bat").target = reference("cave/chest");
    game.monsters.push(imp);
    let document = save(&mut world, &mut game);

    let mut loaded = Game::default();
    let report = super::world().restore(&document, &mut loaded).unwrap();
    assert!(report.is_clean(), "{report}");
    assert_eq!(loaded, game);
}

#[test]
fn a_reference_to_what_is_gone_is_dead_and_reported_once() {
    let (mut world, mut game) = start("cave");
    game.monster("hero").target = reference("cave/rat");
    game.kill("cave/rat");
    let document = save(&mut world, &mut game);

    // The rat is there when the restore begins.
    let (mut world, mut game) = start("cave");
    let report = world.restore(&document, &mut game).unwrap();
    let [hero, rat] = ["hero", "cave/rat"].map(ActorId::placed);
    assert_eq!(deaths(&report), [(Some(hero), Some(rat))]);
    assert!(game.monster("hero").target.unwrap().is_dead());

    let again = save(&mut world, &mut game);
    assert!(world.restore(&again, &mut game).unwrap().is_clean());
}

#[test]
fn a_reference_into_a_level_that_is_not_loaded_stays_alive() {
    let (mut world, mut game) = start("cave");
    game.monster("hero").target = reference("cave/rat");
    world.travel("town", &mut game).unwrap();
    let document = save(&mut world, &mut game);
    assert!(world.restore(&document, &mut game).unwrap().is_clean());
    assert_eq!(game.monster("hero").target, reference("cave/rat"));
}

#[test]
fn the_assets_are_listed_before_anything_changes() {
    let (mut world, mut game) = start("town");
    game.monster("town/rat").skin = Asset::new("not loaded.png");
    world.travel("cave", &mut game).unwrap();
    for (name, path) in [
        ("hero", "hero.png"),
        ("cave/rat", "fur.png"),
        ("cave/bat", "fur.png"),
    ] {
        game.monster(name).skin = Asset::new(path);
    }
    let document = save(&mut world, &mut game);

    let (mut world, mut game) = (super::world(), Game::default());
    let mut restore = (world.begin_restore(&document, &mut game, &Default::default())).unwrap();
    let phase = restore.step(&mut world, &mut game, usize::MAX).unwrap();
    assert_eq!((phase, &game), (RestorePhase::Spawning, &Game::default()));
    assert_eq!(
        restore.assets().collect::<Vec<_>>(),
        ["fur.png", "hero.png"]
    );
}

new_key_type! { struct UnitKey; }

#[derive(SaveGame, Debug, Default)]
struct Unit {
    name: char,
    #[save(with = Link)]
    target: Option<UnitKey>,
    #[save(with = Link)]
    squad: Vec<UnitKey>,
    #[save(with = Link)]
    seen: HashSet<UnitKey>,
    #[save(with = Link)]
    threat: HashMap<UnitKey, u8>,
}

type Units = SlotMap<UnitKey, Actor<Unit>>;

fn army(names: &str) -> (World<Units>, Units, Vec<UnitKey>) {
    let (mut world, mut units) = (World::new(), Units::default());
    world.class(|units: &mut Units| units).unwrap();
    world.enter("field", &mut units).unwrap();
    let unit = |name| {
        Actor::spawned(Unit {
            name,
            ..Unit::default()
        })
    };
    let keys = names.chars().map(|it| units.insert(unit(it))).collect();
    (world, units, keys)
}

#[test]
fn keys_are_mapped_through_ids_and_never_reach_a_stranger() {
    let (mut world, mut units, keys) = army("abxy");
    let [a, b, x, y] = keys[..] else { panic!() };
    units[a].value = Unit {
        name: 'a',
        target: Some(b),
        squad: vec![b, x, a],
        seen: [b, y].into(),
        threat: [(x, 1), (y, 2), (b, 3)].into(),
    };
    units[b].target = Some(x);
    units[b].squad = vec![a];
    units.remove(x);
    units.remove(y);
    let captured = world.capture(&mut units, &mut Document::new()).unwrap();
    assert_eq!(deaths(&captured).len(), 5);
    let document = save(&mut world, &mut units);

    // Strangers have all four of the saved keys.
    let (mut world, mut units, strangers) = army("1234");
    assert_eq!(strangers, keys);
    let report = world.restore(&document, &mut units).unwrap();
    assert_eq!(deaths(&report).len(), 5);
    let key = |name| units.iter().find(|(_, it)| it.name == name).unwrap().0;
    let (a, b) = (key('a'), key('b'));
    assert_eq!(units.len(), 2);
    assert_eq!((units[a].target, &units[a].squad), (Some(b), &vec![b, a]));
    assert_eq!(
        (&units[a].seen, &units[a].threat),
        (&[b].into(), &[(b, 3)].into())
    );
    assert_eq!((units[b].target, &units[b].squad), (None, &vec![a]));
}

#[test]
fn keys_into_a_level_hold_while_it_is_away_also_over_saves() {
    let (mut world, mut units, keys) = army("hab");
    let [hero, a, b] = keys[..] else { panic!() };
    units[hero].home = Home::Persistent;
    units[hero].target = Some(b);
    units[hero].squad = vec![b, hero, a];
    units[hero].threat = [(a, 1), (b, 2)].into();
    world.leave(&mut units).unwrap();
    world.enter("town", &mut units).unwrap();
    for _ in 0..2 {
        let document = save(&mut world, &mut units);
        (world, units) = (World::new(), Units::default());
        world.class(|units: &mut Units| units).unwrap();
        assert!(world.restore(&document, &mut units).unwrap().is_clean());
        let hero = units.values().next().unwrap();
        assert!(!units.contains_key(hero.target.unwrap()));
    }
    world.leave(&mut units).unwrap();
    assert!(world.enter("field", &mut units).unwrap().is_clean());
    let key = |name| units.iter().find(|(_, it)| it.name == name).unwrap().0;
    let [hero, a, b] = ['h', 'a', 'b'].map(key);
    assert_eq!(
        (units[hero].target, &units[hero].squad),
        (Some(b), &vec![b, hero, a])
    );
    assert_eq!(units[hero].threat, [(a, 1), (b, 2)].into());
}

#[test]
fn a_reference_into_a_level_that_was_never_built_stays_alive() {
    let (mut world, mut game) = start("town");
    game.monster("hero").target = reference("cave/rat");
    assert!(relaunch(&mut world, &mut game).is_clean());
    assert_eq!(game.monster("hero").target, reference("cave/rat"));
}

#[test]
fn a_key_is_not_saved_outside_a_world_or_when_it_is_ambiguous() {
    let (_, units, keys) = army("a");
    let unit = || Unit {
        target: Some(keys[0]),
        ..Unit::default()
    };
    assert_eq!(kind(savegame::to_bytes(&unit())), ErrorKind::Unsavable);

    type Both = (Units, SlotMap<UnitKey, Actor<Chest>>);
    let (mut world, mut both) = (World::new(), (units, SlotMap::default()));
    world.class(|it: &mut Both| &mut it.0).unwrap();
    world.class(|it| &mut it.1).unwrap();
    world.enter("field", &mut both).unwrap();
    both.0.insert(Actor::spawned(unit()));
    let error = world.capture(&mut both, &mut Document::new()).unwrap_err();
    assert!(error.to_string().contains("exactly one class"), "{error}");
}

#[test]
fn an_index_into_a_vec_is_no_link() {
    #[derive(SaveGame)]
    struct Follower(#[save(with = Link)] Option<usize>);

    let mut world = World::<Vec<Actor<Follower>>>::new();
    world.class(|all| all).unwrap();
    let mut game = vec![Actor::placed("dog", Follower(Some(0)))];
    world.enter("cave", &mut game).unwrap();
    let error = world.capture(&mut game, &mut Document::new()).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("an index is no link; use a `Ref`"),
        "{error}"
    );
}
