//! A Bevy app without a window. Each launch continues, moves the hero a step, saves and ends.

use bevy_app::{ScheduleRunnerPlugin, prelude::*};
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use savegame::Store;
use savegame_bevy::prelude::*;

fn start(mut commands: Commands) {
    commands.continue_game();
}

fn play(
    mut messages: MessageReader<SaveMessage>,
    mut heroes: Query<(&Name, &mut Transform)>,
    mut commands: Commands,
) {
    for message in messages.read() {
        match message {
            SaveMessage::NoSave => {
                let place = Transform::from_xyz(1.0, 0.0, 0.0);
                commands.spawn((Saved::spawned(), Name::new("Ann"), place));
                commands.save_game("Slot 1");
            }
            SaveMessage::Loaded { .. } => {
                heroes.single_mut().unwrap().1.translation.x += 1.0;
                commands.save_game("Slot 1");
            }
            SaveMessage::Saved { .. } => {
                let (name, place) = heroes.single().unwrap();
                println!("{name} is at {}", place.translation.x);
                commands.write_message(AppExit::Success);
            }
            SaveMessage::Failed { error, .. } => panic!("{error}"),
            _ => {}
        }
    }
}

fn main() -> savegame::Result<()> {
    App::new()
        .add_plugins(ScheduleRunnerPlugin::default())
        .add_plugins(SavePlugin::new(Store::open("saves")?))
        .save_components::<(Name, Transform)>()
        .add_systems(Startup, start)
        .add_systems(Update, play)
        .run();
    Ok(())
}
