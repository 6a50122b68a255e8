//! Levels and placed entities that are spawned after their load.

use super::*;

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
    app.succeed(|commands| commands.run_system_cached(despawn_saved));
    show(&mut app, Screen::Menu);
    show(&mut app, Screen::Playing);
    assert!(app.healths().is_empty());
    show(&mut app, Screen::Loading);
    assert_eq!(app.healths(), [99]);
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
