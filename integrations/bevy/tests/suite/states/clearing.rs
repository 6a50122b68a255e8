//! Whether a despawn clears a level or destroys its entities.

use super::*;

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
        commands.run_system_cached(despawn_saved);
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
    app.add_observer(|_: on!(Despawn, Sprite), mut commands: Commands| {
        commands.spawn((Saved::spawned(), Health(1)));
    });
    show(&mut app, Screen::Playing);
    show(&mut app, Screen::Menu);
    show(&mut app, Screen::Playing);
    assert_eq!(app.healths(), [10, 20, 30]);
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

// Like `raw_entities`, it needs Bevy's feature `serialize`.
#[cfg(not(bevy_0_19))]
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
