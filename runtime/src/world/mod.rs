//! Whole worlds: actors by stable id, references, levels and mods. Needs the feature `world`.
//!
//! Start at [`World`]. The manual's page is `docs/world.md`.

mod actor;
mod batch;
mod capture;
mod carry;
mod census;
mod condition;
mod container;
mod contributor;
pub mod engine;
mod format;
mod front;
mod hooks;
mod id;
mod kind;
mod level;
mod link;
mod reference;
mod registry;
mod reset;
mod resource;
mod restore;
mod scope;
mod state;
mod travel;
mod types;
mod upgrade;

pub use actor::{Actor, Home};
pub use container::Container;
pub use contributor::Contributor;
pub use front::World;
pub use hooks::Hooks;
pub use id::ActorId;
pub use link::Link;
pub use reference::{Asset, Ref};
pub use reset::Reset;
pub use restore::{Restore, RestorePhase};
pub use travel::{NeededLevels, OtherMap};

use foldhash::{HashMap, HashSet};
#[cfg(feature = "manager")]
pub(crate) use format::INDEX as SECTION;
#[cfg(feature = "testing")]
pub(crate) use format::is_batch_section;
#[cfg(feature = "testing")]
pub(crate) use scope::without_world;
