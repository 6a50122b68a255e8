//! Loads of many entities: over frames, and with or without code that watches them.

use crate::support::*;
use bevy_app::{App, AppExit};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;
use savegame::{SaveGame, Store};
use savegame_bevy::prelude::*;
use std::time::Duration;

#[derive(Component, SaveGame, Clone, Debug, PartialEq)]
#[component(storage = "SparseSet")]
struct Title(String);

#[derive(Component, SaveGame, Clone, Copy, Debug, PartialEq)]
struct Mana(u32);

fn game(plugin: SavePlugin) -> App {
    let mut app = app_with(plugin);
    app.save_component::<Title>().save_component::<Mana>();
    app
}

/// It has no time to spare, so each frame does the least that it can.
fn hurried(store: &Store) -> App {
    game(SavePlugin::new(store.clone()).with_time_per_frame(Duration::ZERO))
}

/// Entities with different components, so that few neighbours are alike.
fn populate(app: &mut App, count: u32) {
    let mut random = fastrand::Rng::with_seed(count.into());
    for health in 0..count {
        let mut entity = app.world_mut().spawn((Saved::spawned(), Health(health)));
        if random.bool() {
            entity.insert(Mana(health * 2));
        }
        if random.bool() {
            entity.insert(Title("Sir ".repeat(health as usize % 12)));
        }
    }
}

fn contents(app: &mut App) -> Vec<(u32, Option<Mana>, Option<Title>)> {
    let mut query = (app.world_mut()).query::<(&Saved, &Health, Option<&Mana>, Option<&Title>)>();
    let entities = app.world().resource::<SavedEntities>();
    let mut rows = Vec::from_iter(query.iter(app.world()).map(|(saved, health, mana, title)| {
        let found = entities.get(saved.id()).unwrap();
        assert_eq!(app.world().get(found), Some(health));
        (health.0, mana.copied(), title.cloned())
    }));
    rows.sort_by_key(|it| it.0);
    rows
}

/// Loads, and shows the app after each frame but the last.
fn load_over_frames(app: &mut App, mut look: impl FnMut(&mut App)) {
    let mut messages = app.play(|commands| commands.load_game("Slot"));
    while messages.is_empty() {
        look(app);
        messages = app.play(|_| {});
    }
    assert!(
        matches!(&messages[..], [SaveMessage::Loaded { .. }]),
        "{messages:?}"
    );
}

#[test]
fn newcomers_of_mixed_kinds_get_their_own_components() {
    let store = store();
    let mut old = game(SavePlugin::new(store.clone()));
    populate(&mut old, 300);
    old.save();
    for mut new in [game(SavePlugin::new(store.clone())), hurried(&store)] {
        for _ in ["spawned", "in place"] {
            load_over_frames(&mut new, |_| {});
            assert_eq!(contents(&mut new), contents(&mut old));
        }
    }
}

#[test]
fn a_frame_spawns_and_despawns_few_entities_and_shows_only_whole_ones() {
    let store = store();
    let mut old = game(SavePlugin::new(store.clone()));
    populate(&mut old, 300);
    old.save();
    let mut new = hurried(&store);
    populate(&mut new, 200);
    let mut counts = vec![200];
    load_over_frames(&mut new, |app| {
        assert!(!world_is_ready(app.world()));
        assert_eq!(app.count::<Saved>(), app.count::<Health>());
        counts.push(app.count::<Saved>());
    });
    counts.push(new.count::<Saved>());
    assert!(
        counts.windows(2).all(|it| it[0].abs_diff(it[1]) <= 32),
        "{counts:?}"
    );
    assert_eq!(contents(&mut new), contents(&mut old));
}

#[test]
fn a_command_or_an_exit_in_the_middle_of_a_load_sees_the_whole_save() {
    let interruptions: [fn(&mut Commands); 3] = [
        |commands| commands.save_game("Other"),
        |commands| commands.load_game("Slot"),
        |commands| _ = commands.write_message(AppExit::Success),
    ];
    for (interrupt, frames) in interruptions
        .iter()
        .flat_map(|it| [1, 6, 12].map(|n| (it, n)))
    {
        let store = store();
        let mut old = game(SavePlugin::new(store.clone()));
        populate(&mut old, 100);
        old.save();
        let mut new = hurried(&store);
        populate(&mut new, 50);
        new.succeed(|commands| commands.load_game("Slot"));
        (0..frames).for_each(|_| new.update());
        assert!(!world_is_ready(new.world()));
        new.succeed(interrupt);
        while !world_is_ready(new.world()) {
            new.succeed(|_| {});
        }
        assert_eq!(contents(&mut new), contents(&mut old));
        let mut next = game(SavePlugin::new(store.clone()));
        next.succeed(|commands| commands.continue_game());
        assert_eq!(contents(&mut next), contents(&mut old));
    }
}

#[test]
fn a_load_over_frames_keeps_owners_their_orders_and_links() {
    let store = store();
    let mut old = game(SavePlugin::new(store.clone()));
    let hero = old.save_component::<HeldBy>().place("hero", Health(0));
    for health in 1..100 {
        let ties = (HeldBy(hero), ChildOf(hero), Target(hero));
        (old.world_mut()).spawn((Saved::spawned(), Health(health), ties));
    }
    old.save();
    let mut new = hurried(&store);
    new.save_component::<HeldBy>()
        .register_required_components::<Target, Transform>();
    for _ in ["spawned", "in place"] {
        load_over_frames(&mut new, |_| {});
        let hero = new.find("hero").unwrap();
        assert_eq!(new.healths_of::<Bag>(hero), Vec::from_iter(1..100));
        assert_eq!(new.healths_of::<Children>(hero), Vec::from_iter(1..100));
        assert_eq!(new.count::<Transform>(), 99);
    }
}

fn wound_all(world: &mut DeferredWorld) {
    world.commands().queue(|world: &mut World| {
        let mut healths = world.query::<&mut Health>();
        healths.iter_mut(world).for_each(|mut it| it.0 = 0);
    });
}

#[test]
fn code_that_watches_something_else_cannot_change_a_newcomer() {
    #[derive(Component, Default)]
    #[component(on_add = curse)]
    struct Curse;

    #[derive(Component)]
    #[component(on_despawn = curse)]
    struct Bomb;

    fn curse(mut world: DeferredWorld, _: HookContext) {
        wound_all(&mut world);
    }

    let store = store();
    let mut old = app(&store);
    old.place("hero", Health(7));
    old.save();
    let watchers: [fn(&mut App); 4] = [
        |app| _ = app.register_required_components::<Health, Curse>(),
        |app| _ = app.world_mut().spawn((Saved::spawned(), Bomb)),
        |app| _ = app.world_mut().spawn(Saved::spawned()).with_child(Bomb),
        |app| _ = app.add_observer(|_: on!(Add, Saved), mut it: DeferredWorld| wound_all(&mut it)),
    ];
    for (index, watch) in watchers.iter().enumerate() {
        let mut new = app(&store);
        watch(&mut new);
        new.load();
        assert_eq!(new.healths(), [7], "{index}");
    }
}

#[test]
fn an_observer_that_comes_in_the_middle_of_a_load_cannot_change_a_newcomer() {
    let store = store();
    let mut old = game(SavePlugin::new(store.clone()));
    populate(&mut old, 100);
    old.save();
    let (mut new, mut is_observed) = (hurried(&store), false);
    load_over_frames(&mut new, |app| {
        let is_midway = (1..100).contains(&app.count::<Saved>());
        if is_midway && !std::mem::replace(&mut is_observed, true) {
            app.add_observer(|_: on!(Add, Saved), mut it: DeferredWorld| wound_all(&mut it));
        }
    });
    assert!(is_observed);
    assert_eq!(contents(&mut new), contents(&mut old));
}
