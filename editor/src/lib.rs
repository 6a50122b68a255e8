//! The save editor. Its manual is `docs/editor.md`.
//!
//! `editor` holds the state and the commands, `views` draws them, and `host` is all that differs
//! between the desktop and the browser. What a save means is in `savegame-desk`.

mod editor;
mod file;
mod host;
mod sample;
mod theme;
mod views;

pub use editor::Editor;
pub use host::run;
pub use sample::sample_files;
