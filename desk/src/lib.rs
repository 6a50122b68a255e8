//! What `cargo savegame`, the editor and the live inspector share: opening, salvaging, browsing,
//! editing and comparing any save, with none of the game's code and no user interface.
//!
//! It follows their needs, and is no stable interface. A game's own tools use `savegame::value`.

pub mod compare;
mod edit;
pub mod files;
mod keys;
mod open;
pub mod outline;
pub mod path;
mod salvage;
mod save;
pub mod search;
pub mod sizes;
pub mod tables;
mod take;
pub mod words;
mod world;

pub use edit::Edit;
pub use keys::{Access, parse_keys};
pub use open::Condition;
pub use salvage::marked_json;
pub use save::{Content, Entry, Save, Writing};

/// The parts of the core that only tools use.
pub use savegame_core::seam::tools;
