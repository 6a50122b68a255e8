//! States and clocks that are part of the save.

use super::Screen;
use crate::support::*;
use bevy_app::{App, AppExit, Last};
use bevy_ecs::prelude::*;
use bevy_state::app::StatesPlugin;
use bevy_state::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use savegame::{SaveGame, Store};
use savegame_bevy::prelude::*;
use std::time::Duration;

#[derive(SubStates, SaveGame, Default, Clone, Debug, PartialEq, Eq, Hash)]
#[source(Screen = Screen::Playing)]
enum Phase {
    #[default]
    Peace,
    Fight,
}

#[derive(Resource)]
struct BattleMusic;

fn start_fight(mut commands: Commands, mut score: ResMut<Score>) {
    commands.spawn((Saved::spawned(), Health(50), DespawnOnExit(Phase::Fight)));
    commands.insert_resource(BattleMusic);
    score.0 += 1;
    commands.save_game("Start of fight");
}

fn end_fight(mut commands: Commands, mut score: ResMut<Score>) {
    commands.remove_resource::<BattleMusic>();
    score.0 += 100;
}

fn launch_unregistered(store: &Store, screen: Screen) -> App {
    let mut app = app(store);
    app.add_plugins(StatesPlugin)
        .insert_state(screen)
        .add_sub_state::<Phase>()
        .insert_resource(Score(0))
        .add_systems(OnEnter(Phase::Fight), start_fight)
        .add_systems(OnExit(Phase::Fight), end_fight);
    app.place("hero", Health(1));
    app.update();
    app
}

fn launch(store: &Store, screen: Screen) -> App {
    let mut app = launch_unregistered(store, screen);
    app.save_state::<Phase>("phase").update();
    app
}

fn enter(app: &mut App, state: impl bevy_state::state::FreelyMutableState) {
    app.succeed(|commands| commands.set_state(state));
    app.succeed(|_| {});
}

/// The phase, whether the music plays, the score and the healths.
fn scene(app: &mut App) -> (Phase, bool, u32, Vec<u32>) {
    let (healths, world) = (app.healths(), app.world());
    let phase = world.resource::<State<Phase>>().get().clone();
    let has_music = world.contains_resource::<BattleMusic>();
    (phase, has_music, world.resource::<Score>().0, healths)
}

fn saved_in_a_fight() -> Store {
    let store = store();
    let mut app = launch(&store, Screen::Playing);
    enter(&mut app, Phase::Fight);
    let mut all = app.world_mut().query::<&mut Health>();
    all.iter_mut(app.world_mut()).for_each(|mut it| it.0 += 1);
    app.save();
    store
}

#[test]
fn a_load_enters_the_state_without_repeating_what_that_did() {
    let store = saved_in_a_fight();
    let mut app = launch(&store, Screen::Playing);
    app.load();
    assert_eq!(scene(&mut app), (Phase::Fight, true, 1, vec![2, 51]));

    app.succeed(|_| {});
    let mut other = launch(&store, Screen::Playing);
    other.succeed(|commands| commands.load_game("Start of fight"));
    assert_eq!(scene(&mut other), (Phase::Fight, true, 1, vec![2, 51]));
}

#[test]
fn a_load_leaves_the_state_without_its_reward() {
    let mut app = launch(&store(), Screen::Playing);
    app.save();
    enter(&mut app, Phase::Fight);
    app.load();
    assert_eq!(scene(&mut app), (Phase::Peace, false, 0, vec![1]));
}

#[test]
fn a_sub_state_waits_for_its_parent_also_through_a_save() {
    let store = saved_in_a_fight();
    let mut first = launch(&store, Screen::Loading);
    first.load();
    first.save();
    let mut app = launch(&store, Screen::Loading);
    app.load();
    app.update();
    enter(&mut app, Screen::Playing);
    assert_eq!(scene(&mut app), (Phase::Fight, true, 1, vec![2, 51]));
}

#[test]
fn a_new_game_forgets_the_state_that_a_load_was_waiting_for() {
    let mut app = launch(&saved_in_a_fight(), Screen::Loading);
    app.load();
    app.succeed(|commands| commands.new_game());
    enter(&mut app, Screen::Playing);
    assert_eq!(scene(&mut app).0, Phase::Peace);
}

#[test]
fn a_save_from_before_the_state_does_not_keep_the_last_runs() {
    let store = store();
    launch_unregistered(&store, Screen::Playing).save();
    let mut app = launch(&store, Screen::Playing);
    enter(&mut app, Phase::Fight);
    app.load();
    assert_eq!(scene(&mut app), (Phase::Peace, false, 0, vec![1]));
}

#[test]
fn a_load_that_outruns_its_loading_screen_keeps_its_state() {
    let in_peace = store();
    launch(&in_peace, Screen::Playing).save();
    for (store, expected) in [
        (saved_in_a_fight(), (Phase::Fight, true, 1, vec![2, 51])),
        (in_peace, (Phase::Peace, false, 0, vec![1])),
    ] {
        let mut app = launch(&store, Screen::Playing);
        enter(&mut app, Phase::Fight);
        app.world_mut().commands().set_state(Screen::Loading);
        app.load();
        enter(&mut app, Screen::Playing);
        assert_eq!(scene(&mut app), expected);
    }
}

#[test]
fn a_loading_screen_may_clear_the_level_of_a_load_over_frames() {
    let plugin = SavePlugin::new(store()).with_time_per_frame(Duration::ZERO);
    let mut app = app_with(plugin);
    app.add_plugins(StatesPlugin).insert_state(Screen::Playing);
    for (name, health) in [("hero", 1), ("rat", 2)] {
        app.place(name, (Health(health), DespawnOnExit(Screen::Playing)));
    }
    app.save();
    app.entity("hero").insert(Health(9));
    app.succeed(|commands| {
        commands.set_state(Screen::Loading);
        commands.load_game("Slot");
    });
    while !world_is_ready(app.world()) {
        app.succeed(|_| {});
    }
    assert_eq!(app.healths(), [1, 2]);
}

#[test]
fn a_load_drops_the_state_that_the_former_run_had_asked_for() {
    let mut app = launch(&store(), Screen::Playing);
    app.save();
    app.world_mut().commands().set_state(Phase::Fight);
    app.succeed(|commands| commands.load_game("Slot"));
    assert_eq!(scene(&mut app), (Phase::Peace, false, 0, vec![1]));
}

#[test]
fn a_save_has_the_state_that_the_game_had_asked_for() {
    let store = store();
    let mut old = launch(&store, Screen::Playing);
    old.succeed(|commands| {
        commands.set_state(Phase::Fight);
        commands.save_game("Slot");
    });
    old.succeed(|_| {});
    let mut from_menu = launch(&store, Screen::Loading);
    from_menu.load();
    from_menu.save();
    for mut app in [old, launch(&store, Screen::Playing), from_menu] {
        app.load();
        if *app.world().resource::<State<Screen>>() == Screen::Loading {
            enter(&mut app, Screen::Playing);
        }
        app.succeed(|_| {});
        assert_eq!(scene(&mut app), (Phase::Fight, true, 1, vec![1, 50]));
    }
}

#[test]
fn a_frozen_save_has_the_state_that_the_game_had_asked_for() {
    let store = store_with(include_bytes!(
        "../../../../../tests/frozen/bevy-next-state.sav"
    ));
    let mut app = launch(&store, Screen::Playing);
    let report = app.load();
    assert!(report.is_clean(), "{report}");
    app.succeed(|_| {});
    // The save is from before the fight, so its monster and its point show that the state was entered.
    assert_eq!(scene(&mut app), (Phase::Fight, true, 1, vec![1, 50]));
}

#[test]
fn a_sub_state_that_the_save_lacks_does_not_undo_later_play() {
    #[derive(States, SaveGame, Default, Clone, Debug, PartialEq, Eq, Hash)]
    enum Place {
        #[default]
        Town,
        Dungeon,
    }

    #[derive(SubStates, SaveGame, Default, Clone, Debug, PartialEq, Eq, Hash)]
    #[source(Place = Place::Dungeon)]
    enum Alarm {
        #[default]
        Off,
        On,
    }

    let mut app = app(&store());
    let spawn_guard = |mut commands: Commands| _ = commands.spawn((Saved::spawned(), Health(50)));
    app.add_plugins(StatesPlugin)
        .init_state::<Place>()
        .add_sub_state::<Alarm>()
        .save_state::<Place>("place")
        .save_state::<Alarm>("alarm")
        .add_systems(OnEnter(Place::Dungeon), spawn_guard);
    app.place("hero", Health(1));
    app.save();
    enter(&mut app, Place::Dungeon);
    enter(&mut app, Alarm::On);
    app.load();
    assert_eq!(app.healths(), [1]);
    enter(&mut app, Place::Dungeon);
    assert_eq!(app.healths(), [1, 50]);
}

fn with_clock(store: &Store) -> App {
    let mut app = app(store);
    let frame = TimeUpdateStrategy::ManualDuration(Duration::from_millis(100));
    app.add_plugins(TimePlugin)
        .insert_resource(frame)
        .save_virtual_time();
    app.place("hero", Health(1));
    app
}

fn clocks(app: &App) -> [Duration; 2] {
    let world = app.world();
    let fixed = world.resource::<Time<Fixed>>().elapsed();
    [world.resource::<Time>().elapsed(), fixed]
}

#[test]
fn time_goes_back_to_that_of_the_save_and_runs_on() {
    let mut app = with_clock(&store());
    (app.world_mut().resource_mut::<Time<Virtual>>()).set_relative_speed(2.0);
    (0..11).for_each(|_| app.update());
    let saved = clocks(&app);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.save();
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    (app.world_mut().resource_mut::<Time<Virtual>>()).set_relative_speed(1.0);
    (0..50).for_each(|_| app.update());

    app.load();
    assert_eq!(clocks(&app)[0], Duration::from_secs(2));
    // The frame of the load has its fixed steps.
    assert!(clocks(&app)[1].abs_diff(saved[1]) < Duration::from_millis(120));
    app.update();
    assert_eq!(clocks(&app)[0], Duration::from_millis(2200));
}

#[test]
fn time_alone_is_no_progress() {
    let store = store();
    let mut app = with_clock(&store);
    (0..5).for_each(|_| app.update());
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert!(store.list().unwrap().is_empty());
}

#[test]
fn closing_the_window_saves() {
    let store = store();
    let mut app = app(&store);
    app.place("hero", Health(1));
    app.update();
    app.entity("hero").insert(Health(2));
    // Each version's window plugin may exit this late.
    let close =
        (|mut exits: MessageWriter<AppExit>| _ = exits.write(AppExit::Success)).into_configs();
    #[cfg(bevy_0_19)]
    app.add_systems(Last, close.after(savegame_bevy::SaveSystems));
    #[cfg(not(bevy_0_19))]
    app.add_systems(Last, close.before(bevy_app::OnAppExitSystems));
    app.update();
    assert_eq!(store.list().unwrap().len(), 1);
}
