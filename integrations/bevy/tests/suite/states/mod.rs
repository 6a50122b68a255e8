//! Levels that states or the game clear away, and levels that are spawned after their load.

use crate::support::*;
use bevy_app::{App, AppExit};
use bevy_ecs::prelude::*;
use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use savegame::Store;
use savegame::manager::{Manager, ManualClock};
use savegame::world::Home;
use savegame_bevy::prelude::*;
use std::time::{Duration, SystemTime};

#[derive(States, Default, Clone, Debug, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Loading,
    Playing,
}

#[derive(States, Default, Clone, Debug, PartialEq, Eq, Hash)]
enum Weather {
    #[default]
    Sun,
    Rain,
}

#[derive(Resource)]
struct Destination(&'static str);

/// How a game gets rid of its level.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Cleanup {
    ScopedEntities,
    ScopedRoot,
    SystemOnExit,
}

const CLEANUPS: [Cleanup; 3] = [
    Cleanup::ScopedEntities,
    Cleanup::ScopedRoot,
    Cleanup::SystemOnExit,
];

fn build(world: &mut World, map: &str, cleanup: Cleanup) {
    let scope = DespawnOnExit(Screen::Playing);
    let root = world.spawn((Name::new("level"), scope.clone())).id();
    for (name, health) in [("chest", 10), ("rat", 20), ("bat", 30)] {
        let mut entity = world.spawn((
            Saved::placed(&format!("{map}/{name}")),
            Health(health),
            Sprite,
        ));
        match cleanup {
            Cleanup::ScopedEntities => _ = entity.insert(scope.clone()),
            Cleanup::ScopedRoot => _ = entity.insert(ChildOf(root)),
            Cleanup::SystemOnExit => {}
        }
    }
}

fn despawn_level(level: Query<Entity, With<Sprite>>, mut commands: Commands) {
    level.iter().for_each(|it| commands.entity(it).despawn());
}

fn with_states(plugin: SavePlugin, cleanup: Cleanup) -> App {
    let mut app = app_with(plugin);
    app.add_plugins(StatesPlugin)
        .init_state::<Screen>()
        .init_state::<Weather>();
    if cleanup == Cleanup::SystemOnExit {
        app.add_systems(OnExit(Screen::Playing), despawn_level);
    }
    app
}

/// A game that travels by way of a loading screen.
fn traveller(store: &Store, cleanup: Cleanup) -> App {
    let plugin = SavePlugin::new(store.clone()).with_map_builder(move |world, map| {
        build(world, map, cleanup);
        Ok(())
    });
    let mut app = with_states(plugin, cleanup);
    app.add_systems(
        OnEnter(Screen::Loading),
        |mut commands: Commands, to: Res<Destination>| {
            commands.travel(to.0);
            commands.set_state(Screen::Playing);
        },
    );
    app
}

/// A game with one map, which it spawns whenever play begins.
fn homebody(store: &Store, cleanup: Cleanup) -> App {
    let mut app = with_states(SavePlugin::new(store.clone()), cleanup);
    app.add_systems(OnEnter(Screen::Playing), move |world: &mut World| {
        build(world, "town", cleanup)
    });
    app
}

fn show(app: &mut App, screen: Screen) {
    app.succeed(|commands| commands.set_state(screen));
    app.succeed(|_| {});
}

fn go_to(app: &mut App, map: &'static str) {
    app.insert_resource(Destination(map));
    show(app, Screen::Loading);
}

/// Leaves the town with the healths 1, 2 and 30.
fn plunder(app: &mut App) {
    app.entity("town/chest").insert(Health(1));
    app.entity("town/rat").despawn();
    app.world_mut()
        .spawn((Saved::spawned(), Health(2), DespawnOnExit(Screen::Playing)));
    app.update();
}

#[test]
fn a_trip_through_a_loading_state_destroys_nothing_and_revives_nothing() {
    for cleanup in CLEANUPS {
        let store = store();
        let mut app = traveller(&store, cleanup);
        go_to(&mut app, "town");
        plunder(&mut app);
        go_to(&mut app, "cave");
        assert_eq!(app.healths(), [10, 20, 30], "{cleanup:?}");
        app.save();

        let mut loaded = traveller(&store, cleanup);
        go_to(&mut loaded, "cave");
        assert!(loaded.load().is_clean());
        for mut app in [app, loaded] {
            go_to(&mut app, "town");
            assert_eq!(app.healths(), [1, 2, 30], "{cleanup:?}");
        }
    }
}

#[test]
fn a_level_that_a_state_has_cleared_is_still_saved_and_comes_back_when_it_is_spawned_again() {
    for cleanup in CLEANUPS {
        let store = store();
        let mut app = homebody(&store, cleanup);
        show(&mut app, Screen::Playing);
        plunder(&mut app);
        show(&mut app, Screen::Menu);
        assert!(app.healths().is_empty());
        app.save();

        let mut loaded = homebody(&store, cleanup);
        loaded.load();
        for mut app in [app, loaded] {
            show(&mut app, Screen::Playing);
            assert_eq!(app.healths(), [1, 2, 30], "{cleanup:?}");
            assert_eq!(app.count::<Sprite>(), 2, "{cleanup:?}");
        }
    }
}

#[test]
fn a_new_game_forgets_a_cleared_level() {
    let mut app = homebody(&store(), Cleanup::ScopedEntities);
    show(&mut app, Screen::Playing);
    plunder(&mut app);
    show(&mut app, Screen::Menu);
    app.succeed(|commands| commands.new_game());
    show(&mut app, Screen::Playing);
    assert_eq!(app.healths(), [10, 20, 30]);
}

#[test]
fn the_children_of_a_scoped_root_keep_their_order() {
    let mut app = traveller(&store(), Cleanup::ScopedRoot);
    go_to(&mut app, "town");
    let root = app.get::<ChildOf>("town/rat").unwrap().parent();
    let coin = app.world_mut().spawn((Saved::spawned(), Health(1))).id();
    let bat = app.find("town/bat").unwrap();
    app.world_mut()
        .entity_mut(root)
        .insert_children(0, &[bat, coin]);
    go_to(&mut app, "cave");
    go_to(&mut app, "town");
    let root = app.get::<ChildOf>("town/rat").unwrap().parent();
    assert_eq!(app.healths_of::<Children>(root), [30, 1, 10, 20]);
}

#[test]
fn a_scoped_hero_comes_along() {
    let mut app = traveller(&store(), Cleanup::ScopedEntities);
    go_to(&mut app, "town");
    let hero = Saved::placed("hero").with_home(Home::Persistent);
    app.world_mut()
        .spawn((hero, Health(99), DespawnOnExit(Screen::Playing)));
    go_to(&mut app, "cave");
    assert_eq!(app.healths(), [10, 20, 30, 99]);
}

#[test]
fn a_level_that_is_swept_just_before_it_is_left_is_kept() {
    let mut app = traveller(&store(), Cleanup::ScopedEntities);
    go_to(&mut app, "town");
    plunder(&mut app);
    app.succeed(|commands| {
        commands.despawn_all::<With<Saved>>();
        commands.travel("cave");
    });
    app.succeed(|commands| commands.travel("town"));
    assert_eq!(app.healths(), [1, 2, 30]);
}

#[test]
fn the_last_entity_of_a_level_is_kept_if_it_goes_with_the_root_and_is_destroyed_if_it_goes_alone() {
    for (is_with_root, healths) in [(true, &[30][..]), (false, &[])] {
        let mut app = traveller(&store(), Cleanup::ScopedRoot);
        go_to(&mut app, "town");
        app.entity("town/chest").despawn();
        app.entity("town/rat").despawn();
        app.update();
        let (bat, root) = (
            app.find("town/bat").unwrap(),
            app.get::<ChildOf>("town/bat").unwrap().parent(),
        );
        app.succeed(|commands| {
            commands
                .entity(if is_with_root { root } else { bat })
                .despawn();
            commands.travel("cave");
        });
        app.succeed(|commands| commands.travel("town"));
        assert_eq!(app.healths(), healths);
    }
}

#[test]
fn what_a_change_of_state_kills_stays_dead() {
    let store = store();
    let mut app = homebody(&store, Cleanup::SystemOnExit);
    app.place("boss", Health(5));
    app.place("hero", Health(9));
    app.update();
    app.add_systems(OnEnter(Screen::Loading), |world: &mut World| {
        let boss = world
            .resource::<SavedEntities>()
            .get(savegame::world::ActorId::placed("boss"));
        world.despawn(boss.unwrap());
    });
    show(&mut app, Screen::Loading);
    app.save();
    app.load();
    assert_eq!(app.healths(), [9]);
}

#[test]
fn loading_first_and_spawning_the_level_afterwards_gives_one_hero() {
    fn spawn_level(commands: &mut Commands) {
        let hero = commands
            .spawn((Saved::placed("hero"), Health(100), Sprite))
            .id();
        commands.spawn((Saved::placed("rat"), Health(3)));
        commands.spawn((Saved::spawned(), Health(50), ChildOf(hero)));
    }

    let store = store();
    let mut old = app(&store);
    old.succeed(spawn_level);
    let hero = old.entity("hero").insert(Health(7)).id();
    old.entity("rat").despawn();
    old.place("dog", Target(hero));
    old.save();

    let mut new = app(&store);
    new.load();
    new.succeed(spawn_level);
    for _ in ["as spawned", "as saved again"] {
        assert_eq!(new.healths(), [7, 50]);
        let hero = new.find("hero").unwrap();
        assert_eq!((new.count::<Sprite>(), new.get("hero")), (1, Some(&Sprite)));
        assert_eq!(new.get("dog"), Some(&Target(hero)));
        assert_eq!(new.healths_of::<Children>(hero), [50]);
        new.save();
        new.load();
    }
}

#[test]
fn play_may_spawn_a_placed_entity_again_that_it_has_destroyed() {
    let mut app = app(&store());
    app.place("hero", Health(1));
    app.save();
    app.load();
    app.entity("hero").despawn();
    app.place("hero", Health(100));
    app.succeed(|_| {});
    assert_eq!(app.healths(), [100]);
}

#[test]
fn a_change_of_state_gives_a_hero_another_life_but_does_not_refill_a_level() {
    let mut app = homebody(&store(), Cleanup::ScopedEntities);
    app.add_systems(OnEnter(Screen::Loading), |mut commands: Commands| {
        commands.spawn((Saved::placed("hero"), Health(99)));
    });
    show(&mut app, Screen::Playing);
    app.place("hero", Health(1));
    app.update();
    app.succeed(|commands| commands.despawn_all::<With<Saved>>());
    show(&mut app, Screen::Menu);
    show(&mut app, Screen::Playing);
    assert!(app.healths().is_empty());
    show(&mut app, Screen::Loading);
    assert_eq!(app.healths(), [99]);
}

fn exit(mut app: App) {
    app.succeed(|commands| _ = commands.write_message(AppExit::Success));
}

fn score(app: &App) -> Option<u32> {
    app.world().get_resource().map(|it: &Score| it.0)
}

/// A homebody that has a score only while it is played.
fn scorer(store: &Store, cleanup: Cleanup) -> App {
    let mut app = homebody(store, cleanup);
    app.add_systems(OnEnter(Screen::Playing), |mut commands: Commands| {
        commands.insert_resource(Score(0))
    });
    app.add_systems(OnExit(Screen::Playing), |mut commands: Commands| {
        commands.remove_resource::<Score>()
    });
    app
}

#[test]
fn an_exit_saves_a_cleared_level_with_the_resources_that_went_with_it() {
    for cleanup in CLEANUPS {
        let store = store();
        let mut app = scorer(&store, cleanup);
        show(&mut app, Screen::Playing);
        plunder(app.insert_resource(Score(50)));
        app.update();
        show(&mut app, Screen::Menu);
        app.succeed(|commands| _ = commands.write_message(AppExit::Success));
        assert_eq!(score(&app), None);

        let mut next = scorer(&store, cleanup);
        next.succeed(|commands| commands.continue_game());
        assert_eq!(next.healths(), [1, 2, 30], "{cleanup:?}");
        assert_eq!(score(&next), Some(50), "{cleanup:?}");
    }
}

#[test]
fn a_resource_that_a_state_removes_while_the_level_stays_or_is_away_already_is_not_saved() {
    for screen in [Screen::Playing, Screen::Menu] {
        let mut app = homebody(&store(), Cleanup::ScopedEntities);
        app.add_systems(OnEnter(Weather::Rain), |mut commands: Commands| {
            commands.remove_resource::<Score>()
        });
        show(app.insert_resource(Score(50)), Screen::Playing);
        if screen == Screen::Menu {
            show(&mut app, Screen::Menu);
        }
        app.succeed(|commands| commands.set_state(Weather::Rain));
        show(&mut app, Screen::Loading);
        app.save();
        app.load();
        assert_eq!(score(&app), None, "{screen:?}");
    }
}

#[test]
fn an_exit_between_maps_saves_the_game_as_it_left_the_last_one() {
    let store = store();
    let mut app = traveller(&store, Cleanup::ScopedEntities);
    go_to(&mut app, "town");
    plunder(&mut app);
    show(&mut app, Screen::Menu);
    app.succeed(|commands| commands.leave_map());
    exit(app);

    let mut next = traveller(&store, Cleanup::ScopedEntities);
    next.succeed(|commands| commands.continue_game());
    assert_eq!(next.world().resource::<SavedWorld>().map(), Some("town"));
    assert_eq!(next.healths(), [1, 2, 30]);
}

#[test]
fn a_run_that_new_game_has_ended_is_not_saved_on_exit() {
    for leaves_map in [false, true] {
        let store = store();
        let mut app = traveller(&store, Cleanup::ScopedEntities);
        go_to(&mut app, "town");
        show(&mut app, Screen::Menu);
        if leaves_map {
            app.succeed(|commands| commands.leave_map());
        }
        app.succeed(|commands| commands.new_game());
        exit(app);
        assert!(store.list().unwrap().is_empty());
    }
}

#[test]
fn setting_up_a_level_after_its_load_keeps_the_loaded_resources() {
    let store = store();
    let mut old = scorer(&store, Cleanup::ScopedEntities);
    show(&mut old, Screen::Playing);
    old.insert_resource(Score(50)).save();

    let mut new = scorer(&store, Cleanup::ScopedEntities);
    new.load();
    new.world_mut().resource_mut::<Score>().0 += 1;
    show(&mut new, Screen::Playing);
    assert_eq!(score(&new), Some(51));

    // Without a load, the resource is the game's to set.
    show(&mut new, Screen::Menu);
    show(&mut new, Screen::Playing);
    assert_eq!(score(&new), Some(0));
}

#[test]
fn a_spawned_entity_that_a_cleanup_misses_does_not_cost_the_level() {
    let store = store();
    let mut app = homebody(&store, Cleanup::SystemOnExit);
    show(&mut app, Screen::Playing);
    plunder(&mut app);
    app.world_mut().spawn((Saved::spawned(), Health(4)));
    show(&mut app, Screen::Menu);
    app.save();

    let mut loaded = homebody(&store, Cleanup::SystemOnExit);
    loaded.load();
    for mut app in [app, loaded] {
        show(&mut app, Screen::Playing);
        assert_eq!(app.healths(), [1, 2, 4, 30]);
    }
}

#[test]
fn a_spawned_entity_whose_state_ends_while_the_level_goes_on_stays_gone() {
    let mut app = homebody(&store(), Cleanup::ScopedEntities);
    show(&mut app, Screen::Playing);
    app.succeed(|commands| commands.set_state(Weather::Rain));
    let puddle = (Saved::spawned(), Health(1), DespawnOnExit(Weather::Rain));
    app.world_mut().spawn(puddle);
    app.succeed(|commands| commands.set_state(Weather::Sun));
    app.save();
    app.load();
    assert_eq!(app.healths(), [10, 20, 30]);
}

#[test]
fn a_level_that_a_state_clears_drops_no_loot() {
    let mut app = homebody(&store(), Cleanup::ScopedEntities);
    app.add_observer(|_: On<Despawn<Sprite>>, mut commands: Commands| {
        commands.spawn((Saved::spawned(), Health(1)));
    });
    show(&mut app, Screen::Playing);
    show(&mut app, Screen::Menu);
    show(&mut app, Screen::Playing);
    assert_eq!(app.healths(), [10, 20, 30]);
}

#[test]
fn what_is_spawned_before_the_level_is_spawned_again_stays() {
    let mut app = homebody(&store(), Cleanup::ScopedEntities);
    show(&mut app, Screen::Playing);
    show(&mut app, Screen::Menu);
    app.add_systems(OnExit(Screen::Menu), |mut commands: Commands| {
        commands.spawn((Saved::spawned(), Health(1)));
    });
    show(&mut app, Screen::Playing);
    assert_eq!(app.healths(), [1, 10, 20, 30]);
}

#[test]
fn spawning_the_hero_again_costs_a_new_map_none_of_its_spawned_entities() {
    let mut app = traveller(&store(), Cleanup::ScopedEntities);
    app.add_systems(OnEnter(Screen::Playing), |mut commands: Commands| {
        let hero = Saved::placed("hero").with_home(Home::Persistent);
        let hero = commands.spawn((hero, Health(99))).id();
        commands.entity(hero).insert(DespawnOnExit(Screen::Playing));
        commands.spawn((Saved::spawned(), Health(50), ChildOf(hero)));
        commands.spawn((Saved::spawned(), Health(1), Target(hero)));
    });
    go_to(&mut app, "town");
    app.entity("hero").insert(Health(70));
    go_to(&mut app, "cave");
    assert_eq!(app.healths(), [1, 10, 20, 30, 50, 70]);
    let hero = app.find("hero").unwrap();
    let mut targets = app.world_mut().query::<&Target>();
    assert_eq!(targets.single(app.world()).unwrap(), &Target(hero));
}

#[test]
fn entities_that_lose_their_marker_first_are_destroyed_even_as_the_level_is_left() {
    let mut app = traveller(&store(), Cleanup::ScopedEntities);
    go_to(&mut app, "town");
    let all = ["town/chest", "town/rat", "town/bat"].map(|it| app.find(it).unwrap());
    app.succeed(|commands| {
        for entity in all {
            commands.entity(entity).remove::<Saved>().despawn();
        }
        commands.travel("cave");
    });
    app.succeed(|commands| commands.travel("town"));
    assert!(app.healths().is_empty());
}

/// A launch that has loaded a hero, a rat and a bat with the healths 7, 8 and 9, and has built none.
fn loaded_and_unbuilt() -> App {
    let store = store();
    let mut old = app(&store);
    for (name, health) in [("hero", 7), ("rat", 8), ("bat", 9)] {
        old.place(name, Health(health));
    }
    old.save();
    let mut new = app(&store);
    new.load();
    new
}

#[test]
fn what_play_spawns_beside_a_lazily_built_entity_stays_and_what_is_tied_to_that_gives_way() {
    let mut app = loaded_and_unbuilt();
    let world = app.world_mut();
    let [crafted, prey] = [1, 2].map(|it| world.spawn((Saved::spawned(), Health(it))).id());
    let bat = world.spawn((Saved::placed("bat"), Target(prey))).id();
    let claw = world.spawn(ChildOf(bat)).id();
    let ring = (world.spawn((Saved::spawned(), Health(3), ChildOf(claw)))).id();
    let fan = (world.spawn((Saved::spawned(), Health(4), Target(ring)))).id();
    let messages = app.play(|_| {});
    assert_eq!(app.healths(), [1, 7, 8, 9]);
    let [SaveMessage::SpawnedAgain { kept, dropped, .. }] = &messages[..] else {
        panic!("{messages:?}");
    };
    assert_eq!((kept, dropped), (&vec![crafted], &vec![prey, ring, fan]));
}

#[test]
fn what_gives_way_when_most_of_a_level_is_spawned_again_is_reported() {
    let mut app = loaded_and_unbuilt();
    let goblin = app.world_mut().spawn((Saved::spawned(), Health(1))).id();
    app.place("hero", Health(100));
    app.place("rat", Health(100));
    let messages = app.play(|_| {});
    assert_eq!(app.healths(), [7, 8, 9]);
    assert_eq!(messages.len(), 1);
    let SaveMessage::SpawnedAgain { kept, dropped, .. } = &messages[0] else {
        panic!("{messages:?}");
    };
    assert_eq!((kept, dropped), (&vec![], &vec![goblin]));
}

/// Saves a hero with the health 99 and wounds that to 98. Then it destroys `victim`, clears the level
/// after some frames and exits. Gives the healths that "continue" finds.
fn continued_after(homes: &[(&str, Home)], victim: &str, frames: usize) -> Vec<u32> {
    let store = store();
    let mut app = homebody(&store, Cleanup::ScopedEntities);
    show(&mut app, Screen::Playing);
    for (name, home) in homes {
        let saved = Saved::placed(name).with_home(home.clone());
        app.world_mut()
            .spawn((saved, DespawnOnExit(Screen::Playing)));
    }
    app.entity("hero").insert(Health(99));
    app.save();
    app.entity("hero").insert(Health(98));
    app.entity(victim).despawn();
    (0..frames).for_each(|_| app.update());
    show(&mut app, Screen::Menu);
    (0..5).for_each(|_| app.update());
    exit(app);
    let mut next = homebody(&store, Cleanup::ScopedEntities);
    next.succeed(|commands| commands.continue_game());
    next.healths()
}

#[test]
fn an_exit_from_a_game_over_screen_leaves_the_last_save_the_newest() {
    let (placed, persistent) = (("hero", Home::Map), ("hero", Home::Persistent));
    let party = [persistent.clone(), ("dog", Home::Persistent)];
    for (homes, frames) in [
        (&[placed.clone()][..], 0),
        (&[placed], 1),
        (&party, 1),
        (&[persistent], 100),
    ] {
        let healths = continued_after(homes, "hero", frames);
        assert_eq!(healths, [10, 20, 30, 99], "{homes:?} {frames}");
    }
}

#[test]
fn an_exit_from_a_pause_or_a_victory_saves_what_was_destroyed_before() {
    let party = [("hero", Home::Persistent), ("dog", Home::Persistent)];
    let placed = [("hero", Home::Map)];
    assert_eq!(continued_after(&placed, "town/rat", 2), [10, 30, 98]);
    assert_eq!(continued_after(&party, "town/rat", 0), [10, 30, 98]);
    assert_eq!(continued_after(&party, "dog", 2), [10, 20, 30, 98]);
}

#[test]
fn a_map_that_is_left_at_game_over_is_not_saved_on_exit_unless_the_hero_is_back() {
    for has_another_life in [false, true] {
        let store = store();
        let mut app = traveller(&store, Cleanup::ScopedEntities);
        let hero = || Saved::placed("hero").with_home(Home::Persistent);
        app.world_mut().spawn(hero());
        go_to(&mut app, "town");
        plunder(&mut app);
        app.entity("hero").despawn();
        if has_another_life {
            app.world_mut().spawn(hero());
        }
        app.succeed(|commands| commands.leave_map());
        exit(app);
        assert_eq!(store.list().unwrap().len(), usize::from(has_another_life));
    }
}

#[test]
fn a_title_screen_or_what_a_game_over_has_left_is_autosaved_only_once_it_has_changed() {
    for is_game_over in [false, true] {
        let (store, clock) = (store(), ManualClock::new(SystemTime::now()));
        let mut app = homebody(&store, Cleanup::ScopedEntities);
        app.insert_resource(Saves::from(Manager::new(store).with_clock(clock.clone())));
        let stray = app.world_mut().spawn(Saved::spawned()).id();
        app.update();
        if is_game_over {
            show(&mut app, Screen::Playing);
            app.entity("town/rat").despawn();
            show(&mut app, Screen::Menu);
        }
        for saves in [0, 1] {
            clock.advance(Duration::from_secs(301));
            app.update();
            assert_eq!(app.play(|_| {}).len(), saves, "{is_game_over}");
            app.world_mut().entity_mut(stray).insert(Health(1));
        }
    }
}

#[test]
fn a_level_behind_the_title_screen_is_saved_on_exit_only_once_it_has_changed() {
    let changes: [fn(&mut App); 5] = [
        |_| {},
        |app| _ = app.entity("town/rat").insert(Health(1)),
        |app| app.entity("town/rat").despawn(),
        |app| _ = app.world_mut().spawn(Saved::spawned()),
        |app| _ = app.insert_resource(Score(1)),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        for is_second_run in [false, true] {
            let store = store();
            let mut app = app(&store);
            if is_second_run {
                app.place("hero", Health(1));
                app.save();
                app.succeed(|commands| commands.new_game());
            }
            build(app.world_mut(), "town", Cleanup::ScopedRoot);
            app.world_mut().spawn((Saved::spawned(), Health(5)));
            app.update();
            app.entity("town/chest").remove::<Sprite>();
            change(&mut app);
            exit(app);
            let exit_saves = store.list().unwrap().len() - usize::from(is_second_run);
            assert_eq!(exit_saves, index.min(1), "{index} {is_second_run}");
        }
    }
}

#[test]
fn a_cleared_value_that_cannot_be_saved_fails_each_save_until_it_is_back_as_it_was_built() {
    #[derive(Component, savegame::SaveGame, Debug, PartialEq)]
    struct Prey(#[save(serde)] Option<Entity>);

    #[derive(Component, savegame::SaveGame, Debug, PartialEq)]
    #[save(validate = is_finite)]
    struct Speed(f32);

    fn is_finite(speed: &SpeedSave) -> Result<(), &'static str> {
        speed.0.is_finite().then_some(()).ok_or("it is no number")
    }

    for name in ["`Prey`", "`Speed`"] {
        let mut app = homebody(&store(), Cleanup::ScopedEntities);
        app.save_component::<Prey>().save_component::<Speed>();
        app.add_systems(OnEnter(Screen::Playing), |mut commands: Commands| {
            let scope = DespawnOnExit(Screen::Playing);
            commands.spawn((Saved::placed("wolf"), Prey(None), Speed(1.0), scope));
        });
        show(&mut app, Screen::Playing);
        match name {
            "`Prey`" => app.entity("wolf").insert(Prey(Some(Entity::PLACEHOLDER))),
            _ => app.entity("wolf").insert(Speed(f32::NAN)),
        };
        let clearing = app.play(|commands| commands.set_state(Screen::Menu));
        for messages in [clearing, app.play(|commands| commands.save_game("Slot"))] {
            let [SaveMessage::Failed { error, .. }] = &messages[..] else {
                panic!("{name} {messages:?}");
            };
            assert!(error.to_string().contains(name), "{error}");
        }
        show(&mut app, Screen::Playing);
        assert_eq!(app.get("wolf"), Some(&Prey(None)));
        assert_eq!(app.get("wolf"), Some(&Speed(1.0)));
        app.save();
    }
}

#[test]
fn a_level_that_a_state_has_cleared_may_be_entered_again() {
    let mut app = with_states(
        SavePlugin::new(store()).with_maps(),
        Cleanup::ScopedEntities,
    );
    app.add_systems(OnEnter(Screen::Playing), |world: &mut World| {
        build(world, "town", Cleanup::ScopedEntities);
        let cat = Saved::placed("cat").with_home(Home::Streamed("inn".into()));
        let mut commands = world.commands();
        commands.enter_map("town");
        commands.spawn((cat, Health(9), DespawnOnExit(Screen::Playing)));
        commands.stream_in("inn");
        commands.stream_in("cellar");
    });
    show(&mut app, Screen::Playing);
    plunder(&mut app);
    app.entity("cat").insert(Health(8));
    let wine = Saved::spawned().with_home(Home::Streamed("cellar".into()));
    app.world_mut()
        .spawn((wine, Health(7), DespawnOnExit(Screen::Playing)));
    show(&mut app, Screen::Menu);
    let messages = app.play(|commands| commands.set_state(Screen::Playing));
    let is_entered = |it: &SaveMessage| matches!(it, SaveMessage::Entered { .. });
    assert!(
        messages.len() == 3 && messages.iter().all(is_entered),
        "{messages:?}"
    );
    assert_eq!(app.healths(), [1, 2, 7, 8, 30]);

    let messages = app.play(|commands| commands.stream_in("inn"));
    assert!(matches!(messages[..], [SaveMessage::Failed { .. }]));
    let keg = Saved::spawned().with_home(Home::Streamed("cellar".into()));
    app.world_mut()
        .spawn((keg, Health(6), DespawnOnExit(Screen::Playing)));
    show(&mut app, Screen::Menu);
    assert!(!app.healths().contains(&6));
    app.succeed(|commands| commands.stream_in("cellar"));
    assert!(app.healths().contains(&6));
}

#[test]
fn a_destroyed_entity_that_answers_a_load_in_mid_game_stays_dead_and_a_later_one_is_new() {
    for (frames, by_state, healths) in [(0, false, &[1][..]), (5, true, &[1]), (5, false, &[1, 3])]
    {
        let mut app = with_states(SavePlugin::new(store()), Cleanup::ScopedEntities);
        let rat = || (Saved::placed("rat"), Health(3));
        app.add_systems(OnEnter(Screen::Playing), move |mut commands: Commands| {
            commands.spawn(rat());
        });
        app.place("hero", Health(1));
        app.world_mut().spawn(rat());
        app.update();
        app.entity("rat").despawn();
        app.save();
        app.load();
        (0..frames).for_each(|_| app.update());
        app.succeed(|commands| match by_state {
            true => commands.set_state(Screen::Playing),
            false => _ = commands.spawn(rat()),
        });
        assert_eq!(app.healths(), healths, "{frames} {by_state}");
    }
}
