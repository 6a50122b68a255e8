//! A player's settings, as a TOML file apart from the saves. Needs the feature `settings`.
//!
//! Start at [`Settings`]. The manual's page is `docs/settings.md`.

mod blame;
mod edit;
mod entries;
mod file;
mod filler;
mod gap;
mod migrate;
mod node;
mod problem;
mod read;
mod reading;
mod scalar;
mod text;
mod toml;
mod typed;

pub use file::Settings;
#[cfg(any(unix, windows))]
pub use file::folder_for_app;
pub use problem::{Problem, ProblemKind};

/// The top-level key that holds the schema's version.
const VERSION_KEY: &str = "_version";
/// Tells two branches' versions of one number apart.
const VERSION_ID_KEY: &str = "_version_id";
/// The key in `jump = { _removed = true }`, which takes an entry out of a default map.
const REMOVED_KEY: &str = "_removed";
/// TOML has no null.
const NONE: &str = "none";
/// The key in `{ Some = "none" }`.
const SOME_KEY: &str = "Some";
