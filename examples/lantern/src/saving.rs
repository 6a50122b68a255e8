//! All that the game does about saving.

use crate::things::*;
use crate::{Screen, maps, play};
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::common_conditions::on_timer;
use savegame::Store;
use savegame::manager::screen::{Purpose, Row, SlotScreen};
use savegame::manager::{Event, ManagerOptions, Output};
use savegame::settings::Settings;
use savegame_bevy::prelude::*;
use savegame_bevy::{LevelTools, SaveAction, SavePointEntered, decode_thumbnail, keep_thumbnail};
use std::time::Duration;

/// The load screen's rows, each with its picture once that has been read.
#[derive(Resource, Default)]
pub struct Slots(pub Vec<(Row, Option<Handle<Image>>)>);

pub fn add(app: &mut App, store: Store, settings: Settings<Prefs>) {
    let mut options = ManagerOptions::default();
    options.autosave_interval_seconds = 20;
    let plugin = SavePlugin::new(store).with_options(options);
    app.add_plugins(plugin.with_map_builder(maps::build))
        .add_plugins(LevelTools::<Hero>::default())
        .save_components::<(Transform, Hero, Health, Purse, Inventory, Slime)>()
        .save_entities(SaveRule::all_with::<Pickup>())
        .save_resource::<SkyChanged>("sky-changed")
        .save_state::<Sky>("sky")
        .save_virtual_time()
        .save_animations()
        .add_settings(settings);

    let is_picture_due = in_state(Screen::Playing).and_then(on_timer(Duration::from_secs(3)));
    app.init_resource::<Slots>()
        .add_systems(Update, (follow, fill_slots, shoot.run_if(is_picture_due)))
        .add_systems(OnEnter(Screen::Slots), list_slots)
        .add_systems(OnEnter(Screen::Playing), (shoot, count_play_time::<true>))
        .add_systems(OnExit(Screen::Playing), count_play_time::<false>)
        .add_observer(refuse_near_slimes);
}

/// Leaves the loading screen when the world is ready, and tells the player what has happened.
fn follow(
    mut messages: MessageReader<SaveMessage>,
    mut saves: ResMut<Saves>,
    mut commands: Commands,
) {
    for message in messages.read() {
        match message {
            SaveMessage::Entered { level, .. } => {
                saves.session_mut().location.clone_from(level);
                commands.set_state(Screen::Playing);
            }
            SaveMessage::Loaded { .. } => commands.set_state(Screen::Playing),
            SaveMessage::NoSave => commands.run_system_cached(play::start),
            SaveMessage::Saved { slot, .. } => play::tell(&mut commands, format!("Saved: {slot}")),
            SaveMessage::Failed { action, error, .. } => {
                play::tell(&mut commands, error.to_string());
                if matches!(action, SaveAction::Load | SaveAction::Travel) {
                    commands.set_state(Screen::Menu);
                }
            }
            _ => {}
        }
    }
}

fn list_slots(mut saves: ResMut<Saves>) {
    _ = saves.list().inspect_err(|error| warn!("{error}"));
}

fn fill_slots(
    mut messages: MessageReader<SaveMessage>,
    (mut saves, mut slots): (ResMut<Saves>, ResMut<Slots>),
    mut images: ResMut<Assets<Image>>,
) {
    for message in messages.read() {
        match message {
            SaveMessage::Manager(Event::Finished(_, Output::Slots(all))) => {
                let screen = SlotScreen::new(&saves, Purpose::Load, all);
                slots.0 = screen.rows().iter().map(|it| (it.clone(), None)).collect();
                // A row without its picture still loads.
                (screen.rows().iter()).for_each(|it| _ = saves.thumbnail(&it.slot));
            }
            SaveMessage::Manager(Event::Finished(receipt, Output::Thumbnail(Some(png)))) => {
                let slot = receipt.request.slot.as_ref();
                if let Some(row) = slots.0.iter_mut().find(|it| Some(&it.0.slot) == slot) {
                    row.1 = decode_thumbnail(png).ok().map(|it| images.add(it));
                }
            }
            _ => {}
        }
    }
}

fn shoot(mut commands: Commands) {
    (commands.spawn(Screenshot::primary_window())).observe(keep_thumbnail::<ScreenshotCaptured>);
}

fn count_play_time<const COUNTS: bool>(mut saves: ResMut<Saves>) {
    saves.session_mut().set_paused(!COUNTS);
}

fn refuse_near_slimes(
    mut entered: On<SavePointEntered>,
    danger: play::Danger,
    mut commands: Commands,
) {
    if danger.is_near() {
        entered.refuse();
        play::tell(&mut commands, "You cannot rest with slimes nearby");
    }
}
