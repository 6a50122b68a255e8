//! Saves for Bevy games: entities by stable id, checked migrations and autosave.
//!
//! Add the [`SavePlugin`], [register](SaveApp) components and resources, mark entities as
//! [`Saved`], give [commands](SaveCommands) and read [`SaveMessage`]s. The manual's page is
//! `docs/bevy.md`.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use savegame::{SaveGame, Store};
//! use savegame_bevy::prelude::*;
//!
//! #[derive(Component, SaveGame)]
//! struct Health(u32);
//!
//! fn start(mut commands: Commands) {
//!     commands.spawn((Saved::placed("hero"), Health(10)));
//!     commands.save_game("Slot 1"); // or `load_game`, `quick_save`, `continue_game`
//! }
//!
//! # let folder = tempfile::tempdir().unwrap();
//! App::new()
//!     .add_plugins(SavePlugin::new(Store::open(&folder)?))
//!     .save_component::<Health>()
//!     .add_systems(Startup, start)
//!     .run();
//! # assert!(Store::open(&folder)?.info("Slot 1")?.exists());
//! # Ok::<(), savegame::Error>(())
//! ```
//!
//! `savegame-bevy` is for Bevy 0.20, and `savegame-bevy-0_19` is the same crate for Bevy 0.19. Each new
//! Bevy gets a new breaking version of this crate, while `savegame` and the saves stay as they are.

// A package has its own copy of the page, at another path.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
mod manual {}

// `savegame-bevy-0_19` has this file as a module, and imports these into its root.
pub(crate) mod address;
#[cfg(feature = "animation")]
pub(crate) mod animation;
pub(crate) mod arrivals;
pub(crate) mod assets;
pub(crate) mod baseline;
pub(crate) mod blank;
pub(crate) mod chore;
pub(crate) mod clearing;
pub(crate) mod clock;
pub(crate) mod column;
pub(crate) mod commands;
pub(crate) mod conversion;
pub(crate) mod copies;
pub(crate) mod defeat;
pub(crate) mod delivery;
pub(crate) mod entities;
pub(crate) mod explain;
pub(crate) mod form;
pub(crate) mod held;
pub(crate) mod hierarchy;
pub(crate) mod homes;
pub(crate) mod idle;
pub(crate) mod lineup;
pub(crate) mod link;
pub(crate) mod lookup;
pub(crate) mod marker;
pub(crate) mod message;
pub(crate) mod mistakes;
pub(crate) mod newcomers;
pub(crate) mod order;
pub(crate) mod pace;
pub(crate) mod platform;
pub(crate) mod plugin;
pub(crate) mod raw;
pub(crate) mod record;
pub(crate) mod register;
pub(crate) mod removal;
pub(crate) mod repair;
pub(crate) mod resources;
pub(crate) mod restore;
pub(crate) mod rules;
pub(crate) mod save;
#[cfg(feature = "settings")]
pub(crate) mod settings;
pub(crate) mod shelf;
pub(crate) mod staging;
pub(crate) mod starting;
pub(crate) mod states;
#[cfg(feature = "thumbnail")]
pub(crate) mod thumbnail;
pub(crate) mod tools;
pub(crate) mod version;
pub(crate) mod watchers;

pub(crate) mod sealed {
    /// Lets the extension traits gain methods.
    pub trait Sealed {}
}

pub use commands::SaveCommands;
pub use conversion::Conversion;
pub use explain::{ComponentStatus, EntityStatus, Explanation, explain};
pub use link::Link;
pub use lookup::SavedEntities;
pub use marker::Saved;
pub use message::{Restored, SaveAction, SaveMessage};
pub use plugin::{SavePlugin, SaveSystems};
pub use register::{SaveApp, SavedComponents};
pub use resources::{SavedWorld, Saves};
pub use restore::world_is_ready;
pub use rules::SaveRule;
#[cfg(feature = "settings")]
pub use settings::SettingsFile;
#[cfg(feature = "thumbnail")]
pub use thumbnail::{decode_thumbnail, encode_thumbnail, keep_thumbnail};
pub use tools::{Ground, Held, LevelTools, ResetArea, SavePoint, SavePointEntered, Zone};

/// What most games need.
pub mod prelude {
    pub use crate::{Link, SaveApp, SaveCommands, SaveMessage, SavePlugin, SaveRule, Saved};
    pub use crate::{Restored, SavedEntities, SavedWorld, Saves, world_is_ready};
}
