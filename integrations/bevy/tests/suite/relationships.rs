//! The order of a relationship's sources, and what an owner takes along.

use crate::support::*;
use bevy_app::App;
use bevy_ecs::prelude::*;
use savegame::Store;
use savegame::world::Home;
use savegame_bevy::prelude::*;

fn game(store: &Store) -> App {
    let mut app = app_with(
        SavePlugin::new(store.clone()).with_map_builder(|world, map| {
            world.spawn((Saved::placed(&format!("{map}/key")), Health(9)));
            Ok(())
        }),
    );
    app.save_component::<HeldBy>().save_component::<Likes>();
    app.succeed(|commands| commands.travel("town"));
    app
}

/// The items are in several archetypes, so no query has them in the order 1, 2, 3.
fn equip_hero(app: &mut App) -> [Entity; 4] {
    let world = app.world_mut();
    let hero = world
        .spawn(Saved::placed("hero").with_home(Home::Persistent))
        .id();
    let items = [3, 2, 1].map(|it| world.spawn((Saved::spawned(), Health(it))).id());
    world.entity_mut(items[1]).insert(Target(hero));
    for item in items.iter().rev() {
        world.entity_mut(*item).insert(HeldBy(hero));
    }
    for item in items {
        world.entity_mut(item).insert(Likes(hero));
    }
    [hero, items[2], items[1], items[0]]
}

fn lists(app: &mut App) -> [Vec<u32>; 2] {
    let hero = app.find("hero").unwrap();
    [app.healths_of::<Bag>(hero), app.healths_of::<Fans>(hero)]
}

#[test]
fn each_relationship_keeps_its_order() {
    let store = store();
    let mut old = game(&store);
    let [hero, first, second, _] = equip_hero(&mut old);
    old.save();
    old.world_mut().entity_mut(first).insert(HeldBy(hero));
    old.world_mut().despawn(second);
    for mut app in [old, game(&store)] {
        assert!(app.load().is_clean());
        assert_eq!(lists(&mut app), [[1, 2, 3], [3, 2, 1]]);
    }
}

#[test]
fn children_and_held_items_travel_with_a_persistent_owner() {
    let store = store();
    let mut old = game(&store);
    let [hero, sword, ..] = equip_hero(&mut old);
    old.entity("town/key").insert(HeldBy(hero));
    let hilt = old.world_mut().spawn(ChildOf(sword)).id();
    old.place("gem", (Health(7), ChildOf(hilt)));
    old.world_mut()
        .spawn((Saved::spawned(), Health(8), ChildOf(hero)));
    old.succeed(|commands| commands.travel("cave"));
    assert_eq!(old.healths(), [1, 2, 3, 7, 8, 9, 9]);
    old.save();

    let mut new = game(&store);
    new.load();
    for mut app in [old, new] {
        app.succeed(|commands| commands.travel("town"));
        assert_eq!(app.healths(), [1, 2, 3, 7, 8, 9]);
        assert_eq!(lists(&mut app)[0], [1, 2, 3, 9]);
    }
}

#[test]
fn an_item_stays_in_the_map_where_it_is_dropped() {
    let store = store();
    let mut old = game(&store);
    let [hero, ..] = equip_hero(&mut old);
    old.entity("town/key").insert(HeldBy(hero));
    old.succeed(|commands| commands.travel("cave"));
    old.save();

    let mut new = game(&store);
    new.load();
    for mut app in [old, new] {
        app.entity("town/key").remove::<HeldBy>();
        app.succeed(|commands| commands.travel("town"));
        assert_eq!(app.find("town/key"), None);
        app.succeed(|commands| commands.travel("cave"));
        assert!(app.find("town/key").is_some());
    }
}

#[test]
fn a_relationship_into_a_level_is_back_when_the_level_is() {
    let store = store();
    let mut old = game(&store);
    let [hero, ..] = equip_hero(&mut old);
    let key = old.find("town/key").unwrap();
    old.world_mut().entity_mut(hero).insert(Likes(key));
    old.succeed(|commands| commands.travel("cave"));
    old.save();

    let mut new = game(&store);
    assert!(new.load().is_clean());
    for mut app in [old, new] {
        assert_eq!(app.get::<Likes>("hero"), None);
        app.succeed(|commands| commands.travel("town"));
        let key = app.find("town/key").unwrap();
        assert_eq!(app.get("hero"), Some(&Likes(key)));
    }
}
