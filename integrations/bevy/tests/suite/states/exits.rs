//! What an exit or an autosave saves around a change of state.

use super::*;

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
