//! Save points, areas that reset, and holding the player.

use crate::support::*;
use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use savegame::manager::{Load, Manager, ManualClock};
use savegame::world::Home;
use savegame::{SaveGame, Store};
use savegame_bevy::prelude::*;
use savegame_bevy::{Ground, Held, LevelTools, ResetArea, SavePoint, SavePointEntered, Zone};
use std::time::{Duration, SystemTime};

#[derive(Component, SaveGame)]
struct Player;

fn with_tools(plugin: SavePlugin, tools: LevelTools<Player>) -> App {
    let mut app = app_with(plugin);
    app.add_plugins(tools)
        .save_components::<(Player, Transform)>();
    app.world_mut()
        .spawn((Saved::persistent("hero"), Player, at(0.0)));
    app
}

fn at(x: f32) -> Transform {
    Transform::from_xyz(x, 0.0, 0.0)
}

/// Gives the slots that were saved to.
fn walk(app: &mut App, x: f32) -> Vec<String> {
    app.entity("hero").insert(at(x));
    let messages = [app.play(|_| {}), app.play(|_| {})].concat();
    let slot = |it| match it {
        SaveMessage::Saved { slot, .. } => slot,
        other => panic!("{other:?}"),
    };
    messages.into_iter().map(slot).collect()
}

fn with_point(point: SavePoint) -> App {
    let mut app = with_tools(SavePlugin::new(store()), LevelTools::default());
    let parent = app.world_mut().spawn(at(90.0)).id();
    let transform = Transform::from_xyz(10.0, 0.0, -7.0);
    app.world_mut().spawn((point, transform, ChildOf(parent)));
    app.update();
    app
}

#[test]
fn a_save_point_saves_once_for_each_entry() {
    let mut app = with_point(SavePoint::to_slot("Inn", Zone::Circle(2.0)));
    assert_eq!(walk(&mut app, 10.0), [""; 0]);
    assert_eq!(walk(&mut app, 99.0), ["Inn"]);
    assert_eq!(walk(&mut app, 101.0), [""; 0]);
    assert_eq!(walk(&mut app, 103.0), [""; 0]);
    assert_eq!(walk(&mut app, 100.0), ["Inn"]);
}

#[test]
fn a_flat_zone_ignores_a_scale_of_zero_in_z() {
    let mut app = with_tools(SavePlugin::new(store()), LevelTools::default());
    let transform = at(100.0).with_scale(Vec2::splat(2.0).extend(0.0));
    (app.world_mut()).spawn((SavePoint::to_slot("Inn", Zone::Circle(2.0)), transform));
    assert_eq!(walk(&mut app, 95.0), [""; 0]);
    assert_eq!(walk(&mut app, 97.0), ["Inn"]);
}

#[test]
fn a_load_onto_a_save_point_does_not_save() {
    let mut app = with_point(SavePoint::checkpoint(Zone::Cuboid(Vec3::splat(20.0))));
    assert_eq!(walk(&mut app, 100.0), ["Checkpoint 1"]);
    walk(&mut app, 0.0);
    app.succeed(|commands| commands.load_game_with(Load::retry()));
    assert_eq!(app.get("hero"), Some(&at(100.0)));
    assert_eq!(walk(&mut app, 100.0), [""; 0]);
}

#[test]
fn the_game_may_refuse_a_save_point() {
    let mut app = with_point(SavePoint::checkpoint(Zone::Sphere(8.0)));
    app.add_observer(|mut entered: On<SavePointEntered>, hurt: Query<&Health>| {
        if hurt.contains(entered.player) {
            entered.refuse();
        }
    });
    app.entity("hero").insert(Health(1));
    assert_eq!(walk(&mut app, 100.0), [""; 0]);
    app.entity("hero").remove::<Health>();
    walk(&mut app, 0.0);
    assert_eq!(walk(&mut app, 100.0), ["Checkpoint 1"]);
}

const MINUTE: Duration = Duration::from_secs(60);

/// The cave has a rat, a bat and a sword in its area, and a chest outside.
fn with_area(store: &Store) -> (App, ManualClock) {
    let plugin = SavePlugin::new(store.clone()).with_map_builder(|world, map| {
        let place = |world: &mut World, name, health, x| {
            world.spawn((Saved::placed(name), Health(health), at(x)));
        };
        if map == "cave" {
            let area = ResetArea::new(Zone::Rectangle(Vec2::splat(10.0)), MINUTE);
            world.spawn((area, at(0.0)));
            for (name, health, x) in [
                ("rat", 1, 0.0),
                ("bat", 2, 4.0),
                ("sword", 3, 0.0),
                ("chest", 4, 6.0),
            ] {
                place(world, name, health, x);
            }
        } else {
            place(world, "mayor", 100, 0.0);
        }
        Ok(())
    });
    let (mut app, clock) = (
        with_tools(plugin, LevelTools::default()),
        ManualClock::new(SystemTime::now()),
    );
    let mut manager = Manager::new(store.clone()).with_clock(clock.clone());
    manager.options_mut().autosave_interval_seconds = 0;
    app.insert_resource(Saves::from(manager));
    (app, clock)
}

fn visit(app: &mut App, map: &str) -> Vec<u32> {
    app.succeed(|commands| commands.travel(map));
    app.healths()
}

fn plunder(app: &mut App) {
    visit(app, "cave");
    app.entity("rat").despawn();
    app.entity("bat").insert((Health(20), at(50.0)));
    app.entity("chest").insert(Health(40));
    app.world_mut()
        .spawn((Saved::spawned(), Health(5), at(0.0)));
}

#[test]
fn an_area_resets_once_the_player_has_stayed_away_also_over_launches() {
    let store = store();
    let (mut app, clock) = with_area(&store);
    plunder(&mut app);
    for _ in 0..2 {
        clock.advance(MINUTE * 2);
        visit(&mut app, "town");
        clock.advance(MINUTE * 3 / 4);
        assert_eq!(visit(&mut app, "cave"), [3, 5, 20, 40]);
    }
    visit(&mut app, "town");
    app.entity("mayor").insert(Health(101));
    clock.advance(MINUTE / 2);
    app.save();

    let (mut app, clock) = with_area(&store);
    assert!(app.load().is_clean());
    clock.advance(MINUTE / 2);
    assert_eq!(visit(&mut app, "cave"), [1, 2, 3, 5, 40]);
    clock.advance(MINUTE * 2);
    assert_eq!(visit(&mut app, "town"), [101]);
}

#[test]
fn a_reset_does_not_fetch_back_what_was_carried_off() {
    let (mut app, clock) = with_area(&store());
    plunder(&mut app);
    let hero = app.find("hero").unwrap();
    app.entity("sword").insert((Health(30), ChildOf(hero)));
    visit(&mut app, "town");
    app.entity("sword").remove::<ChildOf>();
    for _ in 0..2 {
        clock.advance(MINUTE * 2);
        assert_eq!(visit(&mut app, "cave"), [1, 2, 5, 40]);
        assert_eq!(visit(&mut app, "town"), [30, 100]);
    }
    app.entity("sword").despawn();
    clock.advance(MINUTE * 2);
    assert_eq!(visit(&mut app, "cave"), [1, 2, 5, 40]);
}

/// The player plundered the cave, took its sword to town, and saved half a minute after leaving.
#[test]
fn a_frozen_save_has_the_resets_that_are_due_and_what_was_carried_off() {
    let file = include_bytes!("../../../../tests/frozen/bevy-resets.sav");
    for (wait, cave) in [
        (MINUTE / 4, &[5, 20, 40][..]),
        (MINUTE * 3 / 4, &[1, 2, 5, 40]),
    ] {
        let (mut app, clock) = with_area(&store_with(file));
        let report = app.load();
        assert!(report.is_clean(), "{report}");
        clock.advance(wait);
        assert_eq!(visit(&mut app, "cave"), cave);
        assert_eq!(visit(&mut app, "town"), [30, 100]);
        clock.advance(MINUTE * 2);
        assert_eq!(visit(&mut app, "cave"), [1, 2, 5, 40]);
    }
}

#[test]
fn an_area_resets_after_a_travel_that_failed() {
    let (mut app, clock) = with_area(&store());
    plunder(&mut app);
    let twin = app.place("chest", ());
    let messages = app.play(|commands| commands.travel("town"));
    assert!(matches!(messages[..], [SaveMessage::Failed { .. }]));
    app.world_mut().despawn(twin);
    visit(&mut app, "town");
    clock.advance(MINUTE * 2);
    assert_eq!(visit(&mut app, "cave"), [1, 2, 3, 5, 40]);
}

#[test]
fn a_load_takes_back_a_reset_that_was_due() {
    let (mut app, clock) = with_area(&store());
    plunder(&mut app);
    app.save();
    visit(&mut app, "town");
    clock.advance(MINUTE * 2);
    app.load();
    assert_eq!(app.healths(), [3, 5, 20, 40]);
    visit(&mut app, "town");
    assert_eq!(visit(&mut app, "cave"), [3, 5, 20, 40]);
}

#[test]
fn a_streamed_level_that_outlasts_a_load_does_not_reset_around_the_player() {
    fn stream_in(app: &mut App) {
        let marker = |name| Saved::placed(name).with_home(Home::Streamed("lair".into()));
        let area = ResetArea::new(Zone::Sphere(9.0), MINUTE);
        app.world_mut().spawn((marker("area"), area));
        app.world_mut().spawn((marker("wolf"), Health(1), at(0.0)));
        app.succeed(|commands| commands.stream_in("lair"));
    }

    let store = store();
    let (mut app, clock) = with_area(&store);
    visit(&mut app, "town");
    stream_in(&mut app);
    app.succeed(|commands| commands.stream_out("lair"));
    app.save();
    stream_in(&mut app);
    app.load();
    clock.advance(MINUTE * 2);
    app.entity("wolf").despawn();
    app.save();

    let (mut app, _) = with_area(&store);
    app.load();
    stream_in(&mut app);
    assert_eq!(app.healths(), [100]);
}

fn falling_after_a_load() -> App {
    let tools = LevelTools::default().with_hold(Duration::from_secs(10));
    let mut app = with_tools(SavePlugin::new(store()), tools);
    app.add_plugins(TimePlugin)
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1)));
    app.entity("hero").insert(at(100.0));
    app.save();
    app.entity("hero").insert((at(7.0), Held::at_most(MINUTE)));
    app.add_systems(Update, |mut hero: Single<&mut Transform, With<Player>>| {
        hero.translation.y -= 1.0;
    });
    app.load();
    app
}

#[test]
fn a_load_holds_the_player_until_the_ground_is_there() {
    let mut app = falling_after_a_load();
    let ground = Ground(Zone::Cuboid(Vec3::splat(10.0)));
    app.world_mut().spawn((ground, at(0.0)));
    (0..3).for_each(|_| app.update());
    assert_eq!(app.get("hero"), Some(&at(100.0)));
    app.world_mut().spawn((ground, at(98.0)));
    app.update();
    assert!(app.get::<Held>("hero").is_none());
    assert_eq!(app.get::<Transform>("hero").unwrap().translation.y, -1.0);
}

#[test]
fn a_hold_ends_at_its_limit() {
    let mut app = falling_after_a_load();
    (0..10).for_each(|_| app.update());
    assert!(app.get::<Held>("hero").is_none());
}

#[test]
fn the_end_of_a_hold_may_despawn_another_held_entity() {
    let mut app = with_tools(SavePlugin::new(store()), LevelTools::default());
    let held = (at(0.0), Held::at_most(Duration::ZERO));
    let both = [(); 2].map(|()| app.world_mut().spawn(held.clone()).id());
    app.add_observer(move |it: on!(Remove, Held), mut commands: Commands| {
        if it.entity == both[0] {
            commands.entity(both[1]).despawn();
        }
    });
    app.update();
    assert_eq!(app.count::<Held>(), 0);
}
