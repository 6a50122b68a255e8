//! What a game is told of the mistakes that are easy to make.

use crate::support::*;
use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use bevy_transform::prelude::*;
use savegame::world::Contributor;
use savegame::{ErrorKind, SaveGame};
use savegame_bevy::LevelTools;
use savegame_bevy::prelude::*;
use std::cell::RefCell;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target() == "savegame"
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            WARNINGS.with_borrow_mut(|all| all.push(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

/// The warnings and errors that `work` logs on this thread.
fn warnings<T>(work: impl FnOnce() -> T) -> Vec<String> {
    // Another test may have set it.
    _ = log::set_logger(&Logger);
    log::set_max_level(log::LevelFilter::Warn);
    WARNINGS.take();
    work();
    WARNINGS.take()
}

#[track_caller]
fn assert_one(warnings: &[String], part: &str) {
    assert!(
        matches!(warnings, [it] if it.contains(part)),
        "{warnings:?}"
    );
}

#[derive(Component, SaveGame)]
struct Hero;

#[derive(States, SaveGame, Default, Clone, Debug, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Playing,
}

fn is_refused(app: &mut App) -> bool {
    match &app.play(|commands| commands.save_game("Slot"))[..] {
        [SaveMessage::Failed { error, .. }] if error.kind() == ErrorKind::Blocked => true,
        [SaveMessage::Saved { .. }] => false,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_save_on_the_title_screen_does_not_take_the_place_of_the_game() {
    let store = store();
    let launch = || {
        let mut app = app(&store);
        app.insert_resource(Score(0))
            .add_plugins(LevelTools::<Hero>::default())
            .save_virtual_time()
            .update();
        app
    };
    let mut game = launch();
    game.place("hero", Health(10));
    game.insert_resource(Score(5)).save();
    game.succeed(|commands| commands.new_game());

    for mut title in [game, launch()] {
        assert!(is_refused(&mut title));
        title.succeed(|commands| commands.continue_game());
        assert_eq!(title.healths(), [10]);
    }
}

#[test]
fn a_game_without_entities_is_saved_if_anything_else_may_have_changed() {
    let changes: [fn(&mut App); 4] = [
        |app| _ = app.insert_resource(Score(1)),
        |app| app.succeed(|commands| commands.set_state(Screen::Playing)),
        |app| app.succeed(|commands| commands.enter_map("desert")),
        |app| _ = app.save_contributor(Contributor::new("own", |_| Ok(1_u8), |_, _| {})),
    ];
    for change in changes {
        let mut app = app_with(SavePlugin::new(store()).with_maps());
        app.add_plugins(StatesPlugin)
            .init_state::<Screen>()
            .save_state::<Screen>("screen")
            .insert_resource(Score(0))
            .update();
        assert!(is_refused(&mut app));
        change(&mut app);
        assert!(!is_refused(&mut app));
    }
}

#[test]
fn a_game_of_resources_alone_is_always_saved() {
    let mut app = App::new();
    app.add_plugins(SavePlugin::new(store()))
        .save_resource::<Score>("score")
        .insert_resource(Score(0))
        .update();
    assert!(!is_refused(&mut app));
}

#[test]
fn a_component_that_only_unsaved_entities_have_is_named_once() {
    let mut app = app(&store());
    app.save_components::<(Hero, Transform)>()
        .place("rat", Health(1));
    app.world_mut().spawn((Health(2), Transform::default()));
    assert_eq!(warnings(|| app.save()), [""; 0]);

    app.world_mut().spawn((Hero, Health(10)));
    assert_one(&warnings(|| app.save()), "`Hero`");
    assert_eq!(warnings(|| app.save()), [""; 0]);
}

#[test]
fn the_exception_to_a_rule_has_not_forgotten_its_marker() {
    let mut app = app(&store());
    app.save_entities(SaveRule::all_with::<Hero>().except::<Sprite>());
    app.world_mut().spawn((Hero, Sprite));
    assert_eq!(warnings(|| app.save()), [""; 0]);
}

#[test]
fn a_component_that_a_load_cannot_place_is_logged() {
    let store = store();
    let mut old = app(&store);
    old.save_component::<Hero>().place("hero", Hero);
    old.save();
    assert_eq!(warnings(|| old.load()), [""; 0]);
    assert_one(
        &warnings(|| app(&store).load()),
        "\"Hero\" is not registered",
    );
}

#[test]
fn a_name_that_two_maps_share_is_logged() {
    let mut app = app_with(SavePlugin::new(store()).with_map_builder(|world, _| {
        world.spawn((Saved::placed("guard"), Health(1)));
        Ok(())
    }));
    let mut travel = |map| warnings(|| app.succeed(|commands| commands.travel(map)));
    assert_eq!(travel("cave"), [""; 0]);
    assert_one(&travel("town"), "\"guard\"");
}

/// What a quick load logs in a game that answers it with `answer`.
fn quick_load(answer: fn(&mut NextState<Screen>), set_up: fn(&mut Commands)) -> Vec<String> {
    let mut app = app(&store());
    app.add_plugins(StatesPlugin)
        .insert_state(Screen::Playing)
        .update();
    spawn_level(&mut app.world_mut().commands());
    app.save();
    app.add_systems(OnEnter(Screen::Playing), move |mut commands: Commands| {
        set_up(&mut commands)
    });
    app.add_systems(
        Update,
        move |mut messages: MessageReader<SaveMessage>, mut next: ResMut<NextState<Screen>>| {
            if messages
                .read()
                .any(|it| matches!(it, SaveMessage::Loaded { .. }))
            {
                answer(&mut next);
            }
        },
    );
    warnings(|| {
        app.load();
        (0..3).for_each(|_| app.update());
        app.succeed(|commands| commands.set_state(Screen::Menu));
        app.update();
    })
}

fn spawn_level(commands: &mut Commands) {
    for name in ["hero", "rat"] {
        commands.spawn((Saved::placed(name), DespawnOnExit(Screen::Playing)));
    }
}

#[test]
fn a_state_that_clears_the_level_right_after_its_load_is_logged() {
    assert_one(
        &quick_load(|next| next.set(Screen::Playing), |_| {}),
        "`DespawnOnExit`",
    );
    assert_eq!(
        quick_load(|next| next.set(Screen::Playing), spawn_level),
        [""; 0]
    );
    assert_eq!(quick_load(|_| {}, |_| {}), [""; 0]);
}
