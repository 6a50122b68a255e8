//! Autosaves, the last save, new games, and loads over frames.

use crate::support::*;
use bevy_app::{AppExit, Update};
use bevy_ecs::prelude::*;
use savegame::manager::ManualClock;
use savegame::world::Asset;
use savegame::{ErrorKind, SaveGame, Store};
use savegame_bevy::SaveAction;
use savegame_bevy::prelude::*;
use std::time::{Duration, SystemTime};

fn continued(store: &Store) -> Vec<u32> {
    let mut app = app(store);
    app.play(|commands| commands.continue_game());
    app.healths()
}

#[test]
fn the_last_save_is_on_disk_when_the_app_has_exited() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = app(&Store::open(&folder).unwrap());
    game.place("hero", Health(10));
    game.add_systems(
        Update,
        |mut hero: Single<&mut Health>, mut exit: MessageWriter<AppExit>| {
            hero.0 = 9;
            exit.write(AppExit::Success);
        },
    );
    game.update();
    // The app is still there, so it was not dropping the manager that waited.
    assert_eq!(continued(&Store::open(&folder).unwrap()), [9]);
}

#[test]
fn the_last_save_can_be_turned_off() {
    let store = store();
    let mut game = app_with(SavePlugin::new(store.clone()).with_exit_save(None));
    game.place("hero", Health(10));
    game.update();
    game.entity("hero").insert(Health(9));
    game.play(|commands| _ = commands.write_message(AppExit::Success));
    game.play(|_| {});
    assert!(store.list().unwrap().is_empty());
}

#[test]
fn a_menu_or_a_world_that_is_about_to_be_replaced_is_not_saved_on_exit() {
    let store = store();
    let mut menu = app(&store);
    menu.play(|commands| _ = commands.write_message(AppExit::Success));
    assert!(store.list().unwrap().is_empty());

    let mut game = app(&store);
    game.place("hero", Health(10));
    game.save();
    let mut starting = app(&store);
    starting.place("hero", Health(1));
    starting.add_systems(Update, |mut commands: Commands| {
        commands.continue_game();
        commands.write_message(AppExit::Success);
    });
    starting.update();
    assert_eq!(store.list().unwrap().len(), 1);
}

#[test]
fn an_autosave_is_made_when_its_time_has_come() {
    let (store, clock) = (store(), ManualClock::new(SystemTime::now()));
    let mut game = app(&store);
    let manager = savegame::manager::Manager::new(store.clone()).with_clock(clock.clone());
    game.insert_resource(Saves::from(manager))
        .place("hero", Health(10));
    game.update();
    assert!(game.play(|_| {}).is_empty());
    game.entity("hero").insert(Health(9));
    clock.advance(Duration::from_secs(301));
    game.update();
    assert!(matches!(game.play(|_| {})[..], [SaveMessage::Saved { .. }]));
    assert_eq!(continued(&store), [9]);
}

#[test]
fn an_autosave_that_the_game_asks_for_is_made_before_any_play() {
    let store = store();
    let mut game = app(&store);
    game.place("hero", Health(10));
    game.world_mut().resource_mut::<Saves>().request_autosave();
    game.update();
    game.play(|_| {});
    assert_eq!(continued(&store), [10]);
}

#[test]
fn quick_saves_load_and_a_missing_slot_is_a_message() {
    let mut app = app(&store());
    let messages = app.play(|commands| commands.continue_game());
    assert!(matches!(messages[..], [SaveMessage::NoSave]));
    let messages = app.play(|commands| commands.quick_load());
    let [
        SaveMessage::Failed {
            action: SaveAction::Load,
            error,
            ..
        },
    ] = &messages[..]
    else {
        panic!("{messages:?}");
    };
    assert_eq!(error.kind(), ErrorKind::Missing);
    app.play(|commands| {
        commands.spawn((Saved::placed("hero"), Health(10)));
        commands.quick_save();
        commands.new_game();
    });
    assert!(app.healths().is_empty());
    app.play(|commands| commands.quick_load());
    assert_eq!(app.healths(), [10]);
}

#[test]
fn a_load_over_frames_names_its_assets_and_pauses_the_game_until_it_is_ready() {
    #[derive(Component, SaveGame)]
    struct Skin(Asset);

    let store = store();
    let mut old = app(&store);
    let imp = |health| {
        (
            Saved::spawned(),
            Health(health),
            Skin(Asset::new("imp.png")),
        )
    };
    old.world_mut().spawn_batch((0..30).map(imp)).count();
    old.save_component::<Skin>().save();

    let mut new = app_with(SavePlugin::new(store).with_records_per_frame(10));
    let whole = |all: Query<&Saved>, healthy: Query<&Health>| {
        assert!([(0, 0), (30, 30)].contains(&(all.iter().len(), healthy.iter().len())));
    };
    new.save_component::<Skin>()
        .add_systems(Update, whole.run_if(world_is_ready));
    let (mut messages, mut frames) = (new.play(|commands| commands.load_game("Slot")), 1);
    while !matches!(messages.last(), Some(SaveMessage::Loaded { .. })) && frames < 100 {
        messages.extend(new.play(|_| {}));
        frames += 1;
    }
    assert!((9..100).contains(&frames), "{frames}");
    assert!(
        matches!(&messages[0], SaveMessage::AssetsNeeded { paths, .. } if *paths == ["imp.png"])
    );
    assert_eq!(new.healths(), old.healths());
}

#[test]
fn a_command_from_an_observer_waits_for_the_restore() {
    let store = store();
    let mut old = app(&store);
    old.place("hero", Health(10));
    old.save();
    let mut new = app(&store);
    new.add_observer(|_: on!(Add, Health), mut commands: Commands| commands.save_game("Copy"));
    new.play(|commands| commands.load_game("Slot"));
    new.play(|_| {});
    let mut copy = app(&store);
    copy.play(|commands| commands.load_game("Copy"));
    assert_eq!(copy.healths(), [10]);
}

#[test]
fn a_resource_that_would_not_load_is_not_saved() {
    #[derive(Resource, savegame::SaveGame)]
    #[save(validate = is_finite)]
    struct Wind(f32);

    fn is_finite(wind: &WindSave) -> Result<(), &'static str> {
        wind.0.is_finite().then_some(()).ok_or("it is no number")
    }

    let mut app = app(&store());
    app.save_resource::<Wind>("wind");
    app.insert_resource(Wind(1.0)).save();
    app.insert_resource(Wind(f32::NAN));
    let messages = app.play(|commands| commands.save_game("Slot"));
    assert!(matches!(messages[..], [SaveMessage::Failed { .. }]));
    app.load();
    assert_eq!(app.world().resource::<Wind>().0, 1.0);
}

#[test]
fn continuing_tells_of_a_newer_save_that_does_not_load() {
    #[derive(Component, SaveGame)]
    #[save(name = "Health")]
    struct LaterHealth(String);

    let store = store();
    let mut game = app(&store);
    game.place("hero", Health(10));
    game.save();
    let mut later = bevy_app::App::new();
    later
        .add_plugins(SavePlugin::new(store.clone()))
        .save_component::<LaterHealth>();
    later.place("hero", LaterHealth("fine".into()));
    later.succeed(|commands| commands.save_game("Later"));

    let mut game = app(&store);
    let mut reasons = |load: fn(&mut Commands)| match &game.play(load)[..] {
        [SaveMessage::Loaded { passed_over, .. }] => {
            Vec::from_iter(passed_over.iter().map(|it| it.to_string()))
        }
        other => panic!("{other:?}"),
    };
    let found = reasons(|commands| commands.continue_game());
    assert!(
        matches!(&found[..], [it] if it.contains("\"Later\"")),
        "{found:?}"
    );
    assert_eq!(reasons(|commands| commands.load_game("Slot")), [""; 0]);
    assert_eq!(game.healths(), [10]);
}
