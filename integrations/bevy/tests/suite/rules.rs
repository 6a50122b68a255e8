//! Rules that say which entities are saved, and explanations.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::world::Home;
use savegame::{SaveGame, Store};
use savegame_bevy::prelude::*;
use savegame_bevy::{ComponentStatus, EntityStatus, explain};

#[derive(Component, SaveGame)]
struct Monster;

#[derive(Component, SaveGame)]
struct Summoned;

fn with_rule(mut app: App) -> App {
    app.save_entities(SaveRule::all_with::<Monster>().except::<Summoned>());
    app
}

fn healths_in(store: &Store) -> Vec<u32> {
    let mut app = with_rule(app(store));
    app.load();
    app.healths()
}

#[test]
fn a_rule_follows_the_components_that_an_entity_has() {
    let store = store();
    let mut early = app(&store);
    early.world_mut().spawn((Monster, Health(1)));
    let mut app = with_rule(early);
    let world = app.world_mut();
    world.spawn((Monster, Health(2)));
    world.spawn((Monster, Summoned, Health(90)));
    world.spawn((Monster, Health(91))).insert(Summoned);
    world.spawn(Health(92));
    world
        .spawn((Monster, Summoned, Health(3)))
        .remove::<Summoned>();
    world.spawn((Monster, Health(4))).remove::<Monster>();
    world.spawn((Monster, Summoned)).despawn();
    app.place("boss", (Monster, Summoned, Health(5)));
    app.save();
    assert_eq!(healths_in(&store), [1, 2, 3, 4, 5]);

    // The rule has registered its component, and a restored entity obeys it like any other.
    app.load();
    assert_eq!(app.healths(), [1, 2, 3, 4, 5, 90, 91, 92]);
    let mut new = with_rule(self::app(&store));
    new.load();
    let mut monsters = new.world_mut().query_filtered::<Entity, With<Monster>>();
    for monster in Vec::from_iter(monsters.iter(new.world())) {
        new.world_mut().entity_mut(monster).insert(Summoned);
    }
    new.save();
    assert_eq!(healths_in(&store), [4, 5]);
}

#[test]
fn an_exception_that_ends_gives_back_the_home_and_the_id() {
    let plugin = SavePlugin::new(store()).with_map_builder(|_, _| Ok(()));
    let mut app = with_rule(app_with(plugin));
    app.succeed(|commands| commands.travel("cave"));
    let saved = Saved::spawned().with_home(Home::Persistent);
    let id = saved.id();
    let pet = app.world_mut().spawn((saved, Monster, Health(1))).id();
    app.world_mut().entity_mut(pet).insert(Summoned);
    app.update();
    app.world_mut().entity_mut(pet).remove::<Summoned>();
    app.succeed(|commands| commands.travel("town"));
    assert_eq!(app.world().resource::<SavedEntities>().get(id), Some(pet));

    // A load gives the id to another entity.
    app.save();
    app.world_mut().entity_mut(pet).insert(Summoned);
    app.load();
    app.world_mut().entity_mut(pet).remove::<Summoned>();
    app.save();
    app.succeed(|commands| commands.travel("cave"));
    assert_eq!(app.healths(), [1, 1]);
}

#[test]
fn a_builders_monsters_are_not_doubled_by_a_return() {
    let plugin = SavePlugin::new(store()).with_map_builder(|world, map| {
        if map == "cave" {
            world.commands().spawn((Monster, Health(9)));
        }
        Ok(())
    });
    let mut app = with_rule(app_with(plugin));
    for map in ["cave", "town", "cave"] {
        app.succeed(|commands| commands.travel(map));
        assert_eq!(app.count::<Monster>(), usize::from(map == "cave"));
    }
}

#[test]
fn an_exception_that_a_patch_adds_applies_after_the_load() {
    let store = store();
    let mut old = app(&store);
    old.save_components::<(Monster, Summoned)>();
    (old.world_mut()).spawn((Saved::spawned(), Monster, Summoned, Health(7)));
    old.save();

    let mut new = with_rule(app(&store));
    new.save_components::<(Monster, Summoned)>();
    new.load();
    assert_eq!((new.healths(), new.count::<Saved>()), (vec![7], 0));
}

#[test]
fn an_explanation_names_the_reason() {
    #[derive(Component, SaveGame)]
    #[save(validate = never)]
    struct Cursed;

    fn never(_: &CursedSave) -> Result<(), &'static str> {
        Err("cursed")
    }

    let mut app = with_rule(app(&store()));
    app.save_component::<Cursed>();
    let hero = app.place("hero", (Health(1), Sprite, Cursed));
    let world = app.world_mut();
    let imp = world.spawn((Monster, Summoned, ChildOf(hero))).id();
    let [rat, rock] = [world.spawn(Monster).id(), world.spawn(Health(1)).id()];

    let of_hero = explain(world, hero);
    assert_eq!(of_hero.component::<Health>(), Some(ComponentStatus::Saved));
    assert_eq!(
        of_hero.component::<Sprite>(),
        Some(ComponentStatus::Unregistered)
    );
    assert_eq!(
        of_hero.component::<Cursed>(),
        Some(ComponentStatus::Unsavable)
    );
    assert_eq!(
        of_hero.component::<Children>(),
        Some(ComponentStatus::Rebuilt)
    );
    assert_eq!(of_hero.component::<Monster>(), None);
    assert!(matches!(
        explain(world, rat).entity(),
        EntityStatus::Saved { rule: Some(_), .. }
    ));
    assert_eq!(
        explain(world, imp).entity().to_string(),
        "is not saved: the rule for `suite::rules::Monster` excepts `suite::rules::Summoned`"
    );
    assert_eq!(
        explain(world, rock).to_string(),
        format!(
            "{rock} is not saved: give it `Saved`, or add a `SaveRule`\n  \
             Health would be saved if its entity were"
        )
    );
    world.despawn(rock);
    assert_eq!(*explain(world, rock).entity(), EntityStatus::Gone);
}
