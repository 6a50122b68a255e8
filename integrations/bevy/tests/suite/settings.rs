//! Settings as a resource.

use crate::support::*;
use bevy_app::{App, AppExit};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use savegame::SaveGame;
use savegame::settings::Settings;
use savegame_bevy::prelude::*;
use savegame_bevy::{SaveAction, SettingsFile};
use std::fs;
use std::path::Path;
use std::time::Duration;

#[derive(Resource, SaveGame, Clone, Default)]
struct Prefs {
    volume: u8,
}

fn launch(path: &Path) -> App {
    let mut app = app(&store());
    let frame = TimeUpdateStrategy::ManualDuration(Duration::from_millis(200));
    app.add_plugins(TimePlugin)
        .insert_resource(frame)
        .add_settings(Settings::open(path, Prefs::default()).unwrap());
    app
}

fn hold_slider_at(app: &mut App, volume: u8) -> Vec<SaveMessage> {
    app.world_mut().resource_mut::<Prefs>().volume = volume;
    app.play(|_| {})
}

fn volume_in(path: &Path) -> u8 {
    launch(path).world().resource::<Prefs>().volume
}

#[test]
fn settings_are_written_when_they_have_come_to_rest_and_on_exit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let mut app = launch(&path);
    (0..5).for_each(|_| app.update());
    (1..9).for_each(|it| _ = hold_slider_at(&mut app, it));
    assert!(!path.exists());
    (0..4).for_each(|_| _ = hold_slider_at(&mut app, 9));
    assert_eq!(volume_in(&path), 9);

    app.world_mut().write_message(AppExit::Success);
    hold_slider_at(&mut app, 3);
    assert_eq!(volume_in(&path), 3);
}

#[test]
fn a_file_with_a_mistake_is_reported_and_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    fs::write(&path, "volume = = 4").unwrap();
    let mut app = launch(&path);
    assert_eq!(
        app.world()
            .resource::<SettingsFile<Prefs>>()
            .problems()
            .len(),
        1
    );
    let messages = Vec::from_iter((0..9).flat_map(|_| hold_slider_at(&mut app, 9)));
    assert!(
        matches!(
            messages[..],
            [SaveMessage::Failed {
                action: SaveAction::Settings,
                ..
            }]
        ),
        "{messages:?}"
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), "volume = = 4");
}

#[test]
fn a_change_whose_write_failed_is_written_on_exit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let mut app = launch(&path);
    fs::create_dir(&path).unwrap();
    let messages = Vec::from_iter((0..9).flat_map(|_| hold_slider_at(&mut app, 9)));
    assert_eq!(messages.len(), 1, "{messages:?}");
    fs::remove_dir(&path).unwrap();
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert_eq!(volume_in(&path), 9);
}

#[test]
fn a_reset_to_the_defaults_reaches_the_resource_and_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let mut app = launch(&path);
    (0..9).for_each(|_| _ = hold_slider_at(&mut app, 9));
    (app.world_mut()
        .resource_mut::<SettingsFile<Prefs>>()
        .reset())
    .unwrap();
    (0..9).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Prefs>().volume, 0);
    assert_eq!(volume_in(&path), 0);
}
