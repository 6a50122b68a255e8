//! A small game that saves. `saving.rs` is the code to copy, and `things.rs` has the saved types.

mod looks;
mod maps;
mod menus;
mod play;
mod saving;
#[cfg(test)]
mod tests;
mod things;

use bevy::prelude::*;
use savegame::Store;
use savegame::settings::Settings;
use std::path::PathBuf;
use things::Prefs;

#[derive(States, Default, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Menu,
    Slots,
    Loading,
    Playing,
}

fn main() -> savegame::Result<AppExit> {
    let (store, settings) = match std::env::args_os().nth(1).map(PathBuf::from) {
        Some(folder) => (
            Store::open(&folder)?,
            Settings::open(folder.join("settings.toml"), Prefs::default())?,
        ),
        None => (
            Store::for_app("savegame", "Lantern")?,
            Settings::for_app("savegame", "Lantern", Prefs::default())?,
        ),
    };
    let window = WindowPlugin {
        primary_window: Some(Window {
            title: "Lantern".into(),
            resolution: (960, 528).into(),
            resizable: false,
            ..default()
        }),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(window)
            .set(ImagePlugin::default_nearest()),
    )
    .add_plugins((play::plugin, looks::plugin, menus::plugin));
    saving::add(&mut app, store, settings);
    Ok(app.run())
}
