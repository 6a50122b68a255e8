//! Whether cargo is set up to build for a target of its own, such as wasm or Android.

use std::path::{Path, PathBuf};
use std::{env, fs};
use toml_edit::DocumentMut;

/// Cargo has no stable command that tells, so this reads the places that it does.
pub fn names_a_target() -> bool {
    let here = env::current_dir().unwrap_or_default();
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let mut folders = here.ancestors().map(|it| it.join(".cargo")).chain(home);
    env::var_os("CARGO_BUILD_TARGET").is_some()
        || folders.any(|it| {
            ["config.toml", "config"]
                .iter()
                .any(|file| may_name_one(&it.join(file)))
        })
}

/// Cargo itself reports a file that cannot be read.
fn may_name_one(file: &Path) -> bool {
    let config = fs::read_to_string(file).ok();
    let config = config.and_then(|it| it.parse::<DocumentMut>().ok());
    config.is_some_and(|it| {
        it.contains_key("include") || it.get("build").is_some_and(|it| it.get("target").is_some())
    })
}
