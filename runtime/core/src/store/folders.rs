//! Where each platform keeps a game's files.

use super::names::escape_within_limit as escape;
use crate::{Error, ErrorKind, Result};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use std::path::PathBuf;

// Android has no home folder, and tells only the app's activity where the app's own is.
const ANDROID_SAVES: &str = "on Android, write \
    `Store::open(app.internal_data_path().unwrap().join(\"saves\"))`, where `app` is the `AndroidApp`";
const ANDROID_SETTINGS: &str = "on Android, give `Settings::open` the path \
    `app.internal_data_path().unwrap().join(\"settings.toml\")`, where `app` is the `AndroidApp`";

pub(super) fn saves_folder(studio: &str, game: &str) -> Result<PathBuf> {
    let data = choose_native_strategy().map(|platform| platform.data_dir());
    let hint = match cfg!(target_os = "android") {
        true => ANDROID_SAVES,
        false => "name a folder with `Store::open`",
    };
    Ok(game_folder(data, studio, game, hint)?.join("saves"))
}

#[doc(hidden)]
pub fn settings_folder(studio: &str, game: &str) -> Result<PathBuf> {
    let config = choose_native_strategy().map(|platform| platform.config_dir());
    let hint = match cfg!(target_os = "android") {
        true => ANDROID_SETTINGS,
        false => "name a file with `Settings::open`",
    };
    game_folder(config, studio, game, hint)
}

fn game_folder(
    base: Result<PathBuf, etcetera::HomeDirError>,
    studio: &str,
    game: &str,
    hint: &'static str,
) -> Result<PathBuf> {
    let unknown = Error::new(ErrorKind::Io, "cannot find the player's home folder");
    let base = base.map_err(|error| unknown.with_source(error).with_hint(hint))?;
    Ok(base.join(escape(studio)?).join(escape(game)?))
}
