//! Where each platform keeps a game's files.

use super::names::escape_within_limit as escape;
use crate::{Error, ErrorKind, Result};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use std::path::PathBuf;

pub(super) fn saves_folder(studio: &str, game: &str) -> Result<PathBuf> {
    let data = choose_native_strategy().map(|platform| platform.data_dir());
    let advice = "cannot find the folder for saves; name one with `Store::open`";
    Ok(game_folder(data, studio, game, advice)?.join("saves"))
}

#[doc(hidden)]
pub fn settings_folder(studio: &str, game: &str) -> Result<PathBuf> {
    let config = choose_native_strategy().map(|platform| platform.config_dir());
    let advice = "cannot find the folder for settings; name a file with `Settings::open`";
    game_folder(config, studio, game, advice)
}

fn game_folder(
    base: Result<PathBuf, etcetera::HomeDirError>,
    studio: &str,
    game: &str,
    advice: &'static str,
) -> Result<PathBuf> {
    let base = base.map_err(|error| Error::new(ErrorKind::Io, advice).with_source(error))?;
    Ok(base.join(escape(studio)?).join(escape(game)?))
}
