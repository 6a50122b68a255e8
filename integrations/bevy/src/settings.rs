//! Settings as a resource, which is written to its file when it changes.

use crate::column::Memento;
use crate::message::fail;
use crate::version::add_exit_system;
use crate::{SaveAction, SaveMessage, SaveSystems};
use bevy_app::{App, AppExit, Last};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use savegame::SaveGame;
use savegame::settings::Settings;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

/// A write waits for the disk, so it should not follow each move of a slider.
const QUIET_TIME: Duration = Duration::from_millis(500);

/// The file behind the resource `T`, for its `problems`, `reset` and `replace_file`. A change to its
/// `value` reaches the resource by the end of the frame, unless that has changed too.
#[derive(Resource)]
pub struct SettingsFile<T: Resource> {
    file: Settings<T>,
    /// The value on which the file's and the resource last agreed.
    agreed: Option<Memento>,
    writing: Writing,
}

#[derive(Clone, Copy, PartialEq)]
enum Writing {
    Done,
    DueIn(Duration),
    /// It is tried again after the next change, and on exit.
    Failed,
}

impl<T: Resource> Deref for SettingsFile<T> {
    type Target = Settings<T>;

    fn deref(&self) -> &Settings<T> {
        &self.file
    }
}

impl<T: Resource> DerefMut for SettingsFile<T> {
    fn deref_mut(&mut self) -> &mut Settings<T> {
        &mut self.file
    }
}

pub(crate) fn add<T: Resource + SaveGame + Clone>(app: &mut App, file: Settings<T>) {
    for problem in file.problems() {
        log::warn!(target: "savegame", "{}: {problem}", file.path().display());
    }
    app.insert_resource(file.value.clone())
        .insert_resource(SettingsFile {
            agreed: Memento::of(&file.value).ok(),
            file,
            writing: Writing::Done,
        })
        .add_message::<SaveMessage>()
        .add_systems(Last, write_when_quiet::<T>.in_set(SaveSystems));
    let on_exit = write_at_once::<T>.run_if(on_message::<AppExit>);
    add_exit_system(app, on_exit.in_set(SaveSystems));
}

fn write_when_quiet<T: Resource + SaveGame + Clone>(world: &mut World) {
    if world.is_resource_changed::<T>() || world.is_resource_changed::<SettingsFile<T>>() {
        note_change::<T>(world);
    }
    // An app without a clock would wait for ever.
    let passed = (world.get_resource()).map_or(QUIET_TIME, Time::<Real>::delta);
    let mut settings = world.resource_mut::<SettingsFile<T>>();
    let settings = settings.bypass_change_detection();
    if let Writing::DueIn(delay) = settings.writing {
        settings.writing = Writing::DueIn(delay.saturating_sub(passed));
        if delay <= passed {
            write::<T>(world);
        }
    }
}

fn write_at_once<T: Resource + SaveGame + Clone>(world: &mut World) {
    note_change::<T>(world);
    write::<T>(world);
}

/// A menu may touch the resource in every frame, so the values are compared.
fn note_change<T: Resource + SaveGame + Clone>(world: &mut World) {
    let Some(value) = world.get_resource::<T>().cloned() else {
        return;
    };
    let mut settings = world.resource_mut::<SettingsFile<T>>();
    let [of_resource, of_file] = [&value, &settings.value].map(|it| Memento::of(it).ok());
    if of_resource != settings.agreed {
        (settings.value, settings.agreed) = (value, of_resource);
        settings.writing = Writing::DueIn(QUIET_TIME);
    } else if of_file != settings.agreed {
        (settings.agreed, settings.writing) = (of_file, Writing::DueIn(QUIET_TIME));
        let value = settings.value.clone();
        world.insert_resource(value);
    }
}

fn write<T: Resource + SaveGame>(world: &mut World) {
    let mut settings = world.resource_mut::<SettingsFile<T>>();
    if std::mem::replace(&mut settings.writing, Writing::Done) != Writing::Done
        && let Err(error) = settings.save()
    {
        settings.writing = Writing::Failed;
        fail(world, SaveAction::Settings, error);
    }
}
