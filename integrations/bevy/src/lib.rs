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

mod address;
#[cfg(feature = "animation")]
mod animation;
mod arrivals;
mod assets;
mod baseline;
mod chore;
mod clearing;
mod clock;
mod column;
mod commands;
mod conversion;
mod copies;
mod defeat;
mod delivery;
mod entities;
mod explain;
mod form;
mod held;
mod hierarchy;
mod homes;
mod idle;
mod lineup;
mod link;
mod lookup;
mod marker;
mod message;
mod newcomers;
mod order;
mod pace;
mod platform;
mod plugin;
mod raw;
mod record;
mod register;
mod removal;
mod repair;
mod resources;
mod restore;
mod rules;
mod save;
#[cfg(feature = "settings")]
mod settings;
mod shelf;
mod staging;
mod starting;
mod states;
#[cfg(feature = "thumbnail")]
mod thumbnail;
mod tools;
mod version;
mod watchers;

mod sealed {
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
