//! Records that are set aside, because they do not load or a live actor has their id.

use super::versions::{Gob, Goblin, launch_save};
use super::*;
use crate::support::{Folder, kept, kind};
use savegame::{ErrorKind, LoadOptions, Replace};

/// A build that accepts any health, as one from before or after a bug would.
#[derive(SaveGame)]
#[save(name = "Monster")]
struct Lenient {
    health: u32,
    target: Option<Ref>,
    skin: Asset,
}

fn lenient(health: u32) -> Lenient {
    let (target, skin) = Default::default();
    Lenient {
        health,
        target,
        skin,
    }
}

/// In town. The cave has a thousand spawned monsters, whose healths count up, and a cursed bat.
fn cursed_cave() -> Document {
    let mut world = versions::world();
    let mut all =
        Vec::from_iter((0..1000).map(|it| Actor::new(ActorId::numbered(it.into()), lenient(it))));
    all.push(Actor::placed("cave/bat", lenient(CURSED)));
    world.enter("cave", &mut all).unwrap();
    world.travel("town", &mut all).unwrap();
    save(&mut world, &mut all)
}

#[test]
fn a_lossy_load_sets_bad_records_aside_until_a_build_takes_them() {
    let (mut world, mut game) = (world(), Game::default());
    world.restore(&cursed_cave(), &mut game).unwrap();
    assert_eq!(kind(world.travel("cave", &mut game)), ErrorKind::Invalid);

    let lossy = LoadOptions::new().lossy();
    let report = (world.restore_with(&cursed_cave(), &mut game, &lossy)).unwrap();
    let actor = |entry: &ReportEntry| match entry {
        ReportEntry::SetAside { actor, .. } => *actor,
        other => panic!("{other}"),
    };
    let expected = [
        ActorId::numbered(CURSED.into()),
        ActorId::placed("cave/bat"),
    ];
    assert_eq!(Vec::from_iter(report.entries().iter().map(actor)), expected);
    assert!(
        report
            .to_string()
            .ends_with(r#"Monster["cave/bat"]: refused: is cursed"#)
    );

    assert!(relaunch(&mut world, &mut game).is_clean());
    world.travel("cave", &mut game).unwrap();
    // The rat is new, and the bat starts over.
    let others = (0..1000).filter(|it| *it != CURSED);
    assert_eq!(
        game.healths(),
        Vec::from_iter([1, 2].into_iter().chain(others))
    );

    let (mut later, mut all) = (versions::world::<Lenient>(), Vec::new());
    let report = later
        .restore(&save(&mut world, &mut game), &mut all)
        .unwrap();
    assert!(report.to_string().starts_with("brought back"), "{report}");
    assert_eq!(all.iter().filter(|it| it.health == CURSED).count(), 1);

    world.prune("Monster").unwrap();
    assert!(world.carried().is_empty());
}

#[test]
fn a_record_whose_step_fails_is_kept_in_its_own_version() {
    let folder = Folder::new();
    (folder
        .store
        .write("a", &launch_save(0), Replace::Compatible))
    .unwrap();
    let (store, lossy) = (folder.launch(), LoadOptions::new().lossy());
    let (mut world, mut goblins) = (versions::world::<Goblin>(), Vec::new());
    let mut document = store.read("a").unwrap().value;
    let report = world.upgrader()(&mut document, &lossy).unwrap();
    assert!(report.to_string().contains("has no health"), "{report}");
    world.restore(&document, &mut goblins).unwrap();
    assert_eq!(goblins.len(), 2);

    for _ in 0..3 {
        let mut document = Document::new();
        world.capture(&mut goblins, &mut document).unwrap();
        store.write("a", &document, Replace::Compatible).unwrap();
    }
    assert_eq!(kept(&store, "a").len(), 1);
    let document = store.read("a").unwrap().value;
    let section = document.section("world/data/set-aside/0/class/cave/realm.Gob");
    assert_eq!(section.unwrap().version(), 1);
    assert!(world.restore(&document, &mut goblins).unwrap().is_clean());
}

#[test]
fn a_lossy_load_still_refuses_a_later_build() {
    let (mut world, mut goblins) = (versions::world::<Goblin>(), Vec::new());
    world.restore(&launch_save(3), &mut goblins).unwrap();
    let (document, lossy) = (save(&mut world, &mut goblins), LoadOptions::new().lossy());
    let loaded = versions::world::<Gob>().restore_with(&document, &mut Vec::new(), &lossy);
    assert_eq!(kind(loaded), ErrorKind::TooNew);
}

#[test]
fn a_carried_actor_is_kept_when_a_live_one_has_its_id() {
    for is_built in [true, false] {
        let (mut modded, mut game) = start("cave");
        game.chests[0].gold = 33;
        let document = save(&mut modded, &mut game);

        let (mut plain, mut game) = (World::new(), Game::default());
        plain.class(|game: &mut Game| &mut game.monsters).unwrap();
        let mimic = || Actor::placed("cave/chest", monster(40));
        game.monsters.extend(is_built.then(mimic));
        plain.restore(&document, &mut game).unwrap();
        game.monsters.extend((!is_built).then(mimic));
        let document = save(&mut plain, &mut game);
        let report = plain.restore(&document, &mut game).unwrap();
        assert_eq!(
            report.to_string(),
            "\"Chest\" is not registered: kept its data"
        );
        let document = save(&mut plain, &mut game);
        let kept = document.section("world/data/set-aside/0/class/cave/Chest");
        let kept = kept.unwrap().value(&Default::default()).unwrap();
        assert!(kept.root().to_string().ends_with(r#"{"gold": 33}]]"#));
        assert_eq!(game.monster("cave/chest").health, 40);
    }
}
