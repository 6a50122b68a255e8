//! Where each platform keeps a game's files.

use super::names::escape_within_limit as escape;
use crate::{Error, ErrorKind, Result};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use std::path::PathBuf;

pub(super) fn saves_folder(studio: &str, game: &str) -> Result<PathBuf> {
    let data = choose_native_strategy().map(|platform| platform.data_dir());
    let hint = "name a folder with `Store::open`";
    Ok(game_folder(data, studio, game, hint)?.join("saves"))
}

#[doc(hidden)]
pub fn settings_folder(studio: &str, game: &str) -> Result<PathBuf> {
    let config = choose_native_strategy().map(|platform| platform.config_dir());
    game_folder(config, studio, game, "name a file with `Settings::open`")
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
