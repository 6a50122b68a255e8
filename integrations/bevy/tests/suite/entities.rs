//! Components, resources and the entities in their fields.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use savegame::adapter::Same;
use savegame::world::ActorId;
use savegame::{ErrorKind, Limits, ReportEntry, SaveGame};
use savegame_bevy::SaveAction;
use savegame_bevy::prelude::*;
use std::collections::HashMap;

#[test]
fn a_load_restores_in_place_respawns_and_removes() {
    let mut app = app(&store());
    let hero = app.place("hero", (Health(10), Sprite));
    let bystander = app.world_mut().spawn(Health(99)).id();
    let imp = app.world_mut().spawn((Saved::spawned(), Health(3))).id();
    app.insert_resource(Score(5)).save();

    let world = app.world_mut();
    world
        .entity_mut(hero)
        .insert((Health(1), Target(bystander)));
    world.despawn(imp);
    world.spawn((Saved::spawned(), Health(4)));
    world.insert_resource(Score(0));
    assert!(app.load().is_clean());
    assert_eq!(app.healths(), [3, 10, 99]);
    assert_eq!(app.find("hero"), Some(hero));
    assert_eq!(app.world().get_resource(), Some(&Score(5)));
    assert!(app.get::<Sprite>("hero").is_some() && app.get::<Target>("hero").is_none());
}

#[test]
fn a_destroyed_entity_stays_gone_and_one_from_a_patch_stays() {
    let store = store();
    let mut old = app(&store);
    old.place("hero", Health(10));
    let rat = old.place("rat", Health(1));
    old.world_mut().despawn(rat);
    old.save();

    let mut new = app(&store);
    new.place("rat", Health(1));
    new.place("ogre", Health(30));
    new.insert_resource(Score(7)).load();
    assert_eq!(new.healths(), [10, 30]);
    assert!(!new.world().contains_resource::<Score>());
}

#[test]
fn links_survive_overlapping_entities_and_any_order_of_spawning_and_registration() {
    const COUNT: u32 = 20;
    let name = |number: u32| (number % COUNT).to_string();
    let shuffled = |seed, store: &savegame::Store, present: u32| {
        let (mut random, mut app) = (fastrand::Rng::with_seed(seed), App::new());
        let mut steps: [&dyn Fn(&mut App) -> &mut App; 4] = [
            &|app| app.add_plugins(SavePlugin::new(store.clone())),
            &|app| app.save_component::<Health>(),
            &|app| app.save_component::<Target>(),
            &|app| app.save_resource::<Score>("score"),
        ];
        random.shuffle(&mut steps);
        steps.iter().for_each(|step| _ = step(&mut app));
        let mut numbers: Vec<_> = (0..COUNT).collect();
        random.shuffle(&mut numbers);
        let spawn = |number| match number < present {
            true => app.place(&name(number), Health(number)),
            false => app.world_mut().spawn(Sprite).id(),
        };
        let entities: Vec<_> = numbers.into_iter().map(spawn).collect();
        (app, entities)
    };
    let mut payloads = Vec::new();
    for seed in 0..8 {
        let store = store();
        let (mut old, old_entities) = shuffled(seed, &store, COUNT);
        for number in 0..COUNT {
            let [from, to] = [number, number + 1].map(|it| old.find(&name(it)).unwrap());
            old.world_mut().entity_mut(from).insert(Target(to));
        }
        old.insert_resource(Score(5)).save();

        let (mut new, new_entities) = shuffled(seed + 100, &store, COUNT / 2);
        assert!(new_entities.iter().any(|it| old_entities.contains(it)));
        assert!(new.load().is_clean());
        for number in 0..COUNT {
            let next = Target(new.find(&name(number + 1)).unwrap());
            assert_eq!(new.get(&name(number)), Some(&next));
            assert_eq!(new.get(&name(number)), Some(&Health(number)));
        }
        let document = store.read("Slot").unwrap().value;
        let targets = document.section("world/actors/main/Target").unwrap();
        payloads.push(targets.value(&Limits::default()).unwrap());
    }
    // No entity's bits are in the file: they differ from seed to seed, and it does not.
    assert!((payloads.iter()).all(|it| it.root().diff(payloads[0].root()).count() == 0));
}

#[test]
fn a_link_to_an_unsaved_or_despawned_entity_is_dead_and_reported() {
    #[derive(Resource, SaveGame)]
    struct Threat {
        #[save(with = Link)]
        worst: Option<Entity>,
        #[save(with = Link)]
        pruned: EntityHashMap<u8>,
        #[save(with = HashMap<Link, Same>)]
        whole: HashMap<Entity, u8>,
    }
    let store = store();
    let mut old = app(&store);
    let (unsaved, gone) = (old.world_mut().spawn(Sprite).id(), old.place("gone", ()));
    let hero = old.place("hero", Target(unsaved));
    old.place("idler", Target(Entity::PLACEHOLDER));
    old.world_mut().despawn(gone);
    let threats = [(hero, 1), (unsaved, 2), (gone, 3)];
    old.save_resource::<Threat>("threat")
        .insert_resource(Threat {
            worst: Some(gone),
            pruned: threats.into_iter().collect(),
            whole: threats.into(),
        });
    old.save();

    let mut new = app(&store);
    new.world_mut().spawn_batch((0..5).map(|_| Sprite)).count();
    let report = new.save_resource::<Threat>("threat").load();
    let is_death = |entry: &&ReportEntry| matches!(entry, ReportEntry::DeadReference { .. });
    assert_eq!(
        report.entries().iter().filter(is_death).count(),
        6,
        "{report}"
    );
    assert_eq!(new.get("hero"), Some(&Target(Entity::PLACEHOLDER)));
    let hero = new.find("hero").unwrap();
    let threat = new.world().resource::<Threat>();
    assert_eq!(
        (threat.worst, threat.pruned.len(), threat.pruned[&hero]),
        (None, 1, 1)
    );
    let dead = threat.whole.keys().filter(|it| Link::is_dead(**it)).count();
    assert_eq!((threat.whole[&hero], dead), (1, 2));
}

#[test]
fn relationships_foreign_components_and_disabled_entities_are_saved() {
    #[derive(SaveGame)]
    struct Label(String);

    impl From<&Name> for Label {
        fn from(name: &Name) -> Self {
            Self(name.to_string())
        }
    }

    impl From<Label> for Name {
        fn from(label: Label) -> Self {
            Self::new(label.0)
        }
    }

    let store = store();
    let game = || {
        let mut app = app(&store);
        app.save_component::<Likes>()
            .save_component_as::<Name, Label>();
        app
    };
    let mut old = game();
    let star = old.place("star", Name::new("Ada"));
    old.place("fan", Likes(star));
    old.place("sleeper", (Health(8), Disabled));
    old.save();

    let mut new = game();
    let rival = new.place("rival", ());
    let fan = new.place("fan", Likes(rival));
    new.load();
    assert_eq!(new.get::<Fans>("star").unwrap().collection(), &[fan]);
    assert!(new.get::<Fans>("rival").is_none());
    assert_eq!(new.get::<Name>("star").unwrap().as_str(), "Ada");
    assert_eq!(new.healths(), [8]);
}

#[test]
fn an_absent_component_is_carried_and_a_new_one_is_left_alone() {
    let store = store();
    let mut full = app(&store);
    let hero = full.place("hero", Health(10));
    full.place("rat", (Health(1), Target(hero)));
    full.save();

    #[derive(Component, SaveGame)]
    struct Mana(u8);
    let mut other = App::new();
    other
        .add_plugins(SavePlugin::new(store.clone()))
        .save_component::<Mana>();
    other.place("hero", Mana(4));
    let report = other.load();
    assert!(
        report.to_string().contains("\"Health\" is not registered"),
        "{report}"
    );
    assert_eq!(other.get::<Mana>("hero").unwrap().0, 4);
    let rat = other.find("rat").unwrap();
    other.world_mut().despawn(rat);
    other.save();

    let mut full = app(&store);
    full.load();
    assert_eq!(full.healths(), [10]);
}

#[test]
fn a_duplicate_id_fails_the_save() {
    let mut app = app(&store());
    let id = ActorId::spawned();
    app.world_mut()
        .spawn_batch([Saved::new(id), Saved::new(id)])
        .count();
    let messages = app.play(|commands| commands.save_game("Slot"));
    let [
        SaveMessage::Failed {
            action: SaveAction::Save,
            error,
            ..
        },
    ] = &messages[..]
    else {
        panic!("{messages:?}");
    };
    assert_eq!(error.kind(), ErrorKind::DuplicateId);
}

#[test]
fn a_save_from_before_a_component_or_resource_leaves_nothing_of_this_run() {
    #[derive(Component, SaveGame, Debug, PartialEq)]
    struct Mana(u8);

    #[derive(Resource, SaveGame, Debug, PartialEq)]
    struct Fame(u8);

    #[derive(Resource, SaveGame)]
    struct Curse;

    let store = store();
    let mut old = app(&store);
    old.place("mage", Health(1));
    old.place("knight", Health(2));
    old.save();

    let mut new = app(&store);
    new.save_component::<Mana>()
        .save_resource::<Fame>("fame")
        .save_resource::<Curse>("curse");
    new.insert_resource(Fame(1));
    let mage = new.place("mage", (Health(9), Mana(5)));
    new.place("knight", Health(9));
    new.place("ogre", Health(30));
    new.update();
    new.entity("mage").insert(Mana(0));
    new.entity("knight").insert(Mana(70));
    new.entity("ogre")
        .insert((Health(4), Target(mage), ChildOf(mage)));
    new.insert_resource(Fame(80)).insert_resource(Curse).load();

    assert_eq!(new.get("mage"), Some(&Mana(5)));
    assert_eq!(new.get::<Mana>("knight"), None);
    assert_eq!(new.healths(), [1, 2, 30]);
    assert_eq!((new.count::<Target>(), new.count::<ChildOf>()), (0, 0));
    assert_eq!(new.world().get_resource(), Some(&Fame(1)));
    assert!(!new.world().contains_resource::<Curse>());
}
