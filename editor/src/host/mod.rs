//! All that differs between the desktop and the browser.

#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(target_family = "wasm")]
mod web;

#[cfg(not(target_family = "wasm"))]
pub use desktop::*;
#[cfg(target_family = "wasm")]
pub use web::*;

/// What the user chooses in a file dialog.
#[derive(Clone, Copy, PartialEq)]
pub enum Pick {
    File,
    /// In a browser, that is all the files of one.
    Folder,
    OtherSave,
}
