//! Games with several maps.

use crate::support::*;
use bevy_ecs::prelude::*;
use savegame::manager::{Manager, ManualClock};
use savegame::world::{Home, Reset};
use savegame_bevy::SavedWorld;
use savegame_bevy::prelude::*;
use std::time::{Duration, SystemTime};

fn spawn_map(commands: &mut Commands, map: &str) {
    let health = if map == "cave" { 1 } else { 5 };
    commands.spawn((Saved::placed(&format!("{map}/rat")), Health(health), Sprite));
    commands.spawn((Saved::placed(&format!("{map}/bat")), Health(health + 1)));
}

fn go_to(map: &str) -> impl FnOnce(&mut Commands) {
    move |commands| {
        commands.leave_map();
        spawn_map(commands, map);
        commands.enter_map(map);
    }
}

/// A save in town, after the cave's bat was killed.
fn saved_in_town() -> savegame::Store {
    let store = store();
    let mut app = app_with(SavePlugin::new(store.clone()).with_maps());
    let hero = Saved::placed("hero").with_home(Home::Persistent);
    app.world_mut().spawn((hero, Health(100)));
    let messages = app.play(go_to("cave"));
    assert!(matches!(&messages[..], [SaveMessage::Entered { level, .. }] if level == "cave"));
    let bat = app.find("cave/bat").unwrap();
    app.world_mut().despawn(bat);
    app.play(go_to("town"));
    app.save();
    store
}

#[test]
fn a_load_asks_for_its_map_and_waits_for_it() {
    let mut app = app_with(SavePlugin::new(saved_in_town()).with_maps());
    app.play(go_to("cave"));
    let messages = app.play(|commands| commands.load_game("Slot"));
    assert!(matches!(&messages[..], [SaveMessage::MapNeeded { map, .. }] if map == "town"));
    assert!(!world_is_ready(app.world()));
    assert!(matches!(
        app.play(go_to("town"))[..],
        [SaveMessage::Loaded { .. }]
    ));
    assert_eq!(app.healths(), [5, 6, 100]);
    assert!(app.get::<Sprite>("town/rat").is_some());
    app.play(go_to("cave"));
    assert_eq!(app.healths(), [1, 100]);
}

#[test]
fn a_builder_lets_a_load_change_the_map_itself() {
    let mut app = app_with(
        SavePlugin::new(saved_in_town()).with_map_builder(|world, map| {
            spawn_map(&mut world.commands(), map);
            Ok(())
        }),
    );
    app.play(|commands| commands.travel("cave"));
    assert_eq!(app.healths(), [1, 2]);
    app.load();
    assert_eq!(app.healths(), [5, 6, 100]);
    app.play(|commands| commands.travel("cave"));
    assert_eq!(app.healths(), [1, 100]);
}

#[test]
fn a_link_into_a_map_holds_over_a_trip_and_a_load() {
    let store = store();
    let launch = || app_with(SavePlugin::new(store.clone()).with_maps());
    let mut app = launch();
    app.play(go_to("cave"));
    let rat = app.find("cave/rat").unwrap();
    let hero = Saved::placed("hero").with_home(Home::Persistent);
    app.world_mut().spawn((hero, Target(rat)));
    app.play(go_to("town"));
    app.save();

    let mut loaded = launch();
    loaded.play(go_to("town"));
    assert!(loaded.load().is_clean());
    for mut app in [app, loaded] {
        app.play(go_to("cave"));
        let rat = app.find("cave/rat").unwrap();
        assert_eq!(app.get("hero"), Some(&Target(rat)));
    }
}

#[test]
fn a_child_that_is_restored_before_its_parents_level_gets_the_parent_later() {
    let store = store();
    let mut first = app(&store);
    first.play(|commands| commands.stream_in("pit"));
    let cart = Saved::placed("cart").with_home(Home::Streamed("pit".into()));
    let cart = first.world_mut().spawn(cart).id();
    first.place("rider", ChildOf(cart));
    first.save();

    let mut app = app(&store);
    app.load();
    app.save();
    app.load();
    assert_eq!(app.get::<ChildOf>("rider"), None);
    app.play(|commands| commands.stream_in("pit"));
    let cart = app.find("cart").unwrap();
    assert_eq!(app.get("rider"), Some(&ChildOf(cart)));
}

#[test]
fn after_a_load_that_fails_its_checks_the_game_can_still_save() {
    #[derive(Component, savegame::SaveGame)]
    #[save(name = "Health", validate = refuse)]
    struct Refused(u32);

    fn refuse(_: &RefusedSave) -> Result<(), &'static str> {
        Err("no health will do")
    }

    let mut app = bevy_app::App::new();
    app.add_plugins(SavePlugin::new(saved_in_town()).with_maps())
        .save_component::<Refused>();
    app.play(|commands| commands.enter_map("menu"));
    app.play(|commands| commands.load_game("Slot"));
    let messages = app.play(|commands| {
        commands.leave_map();
        commands.enter_map("town");
    });
    assert!(
        matches!(messages[0], SaveMessage::Failed { .. }),
        "{messages:?}"
    );
    assert_eq!(app.world().resource::<SavedWorld>().map(), Some("town"));
    app.save();
}

#[test]
fn a_delayed_reset_counts_from_the_frame_in_which_a_system_asks_for_it() {
    let (store, clock) = (store(), ManualClock::new(SystemTime::now()));
    let mut app = app_with(SavePlugin::new(store.clone()).with_maps());
    app.insert_resource(Saves::from(Manager::new(store).with_clock(clock.clone())));
    app.play(go_to("cave"));
    let bat = app.find("cave/bat").unwrap();
    app.world_mut().despawn(bat);
    app.play(go_to("town"));

    // All of it is within the autosave interval, since a capture sets the clock too.
    clock.advance(Duration::from_secs(60));
    app.update();
    let reset = Reset::level("cave").after(Duration::from_secs(30));
    app.world_mut().resource_mut::<SavedWorld>().reset(reset);
    for (seconds, healths) in [(29, &[1][..]), (1, &[1, 2])] {
        clock.advance(Duration::from_secs(seconds));
        app.play(go_to("cave"));
        assert_eq!(app.healths(), healths);
        app.play(go_to("town"));
    }
}

#[test]
fn a_load_keeps_the_components_of_an_entity_that_has_left_the_map_it_builds() {
    let mut app = app_with(SavePlugin::new(store()).with_map_builder(|world, map| {
        spawn_map(&mut world.commands(), map);
        Ok(())
    }));
    app.succeed(|commands| commands.travel("cave"));
    let bat = app.find("cave/bat").unwrap();
    let mut pet = app.entity("cave/rat");
    pet.insert(Target(bat)).get_mut::<Saved>().unwrap().home = Home::Persistent;
    app.save();
    app.succeed(|commands| commands.travel("town"));
    app.load();
    let bat = app.find("cave/bat").unwrap();
    assert_eq!(app.get("cave/rat"), Some(&Target(bat)));
}
