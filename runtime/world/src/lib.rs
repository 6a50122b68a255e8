//! Whole worlds: actors by stable id, references, levels and mods. Needs the feature `world`.
//!
//! Start at [`World`]. The manual's page is `docs/world.md`.

mod actor;
mod aside;
mod away;
mod batch;
mod capture;
mod carry;
mod census;
mod condition;
mod container;
mod contributor;
mod crossing;
pub mod engine;
mod format;
mod former_ids;
mod front;
mod hooks;
mod kind;
mod level;
mod levels;
mod link;
mod mark;
mod memento;
mod open;
mod order;
mod patch;
mod rebuilt;
mod reference;
mod registry;
mod reset;
mod resource;
mod restore;
mod root_alone;
mod schemas;
mod scope;
mod split_off;
mod state;
mod tabled;
mod travel;
mod types;
mod upgrade;

pub use actor::{Actor, Home};
pub use container::Container;
pub use contributor::Contributor;
pub use front::World;
pub use hooks::Hooks;
pub use link::Link;
pub use reference::{Asset, Ref};
pub use reset::Reset;
pub use restore::{Restore, RestorePhase};
#[doc(inline)]
pub use savegame_core::ActorId;
pub use travel::{NeededLevels, OtherMap};

use foldhash::{HashMap, HashSet};

/// What `savegame-manager` and `savegame-testing` need. None of it is a stable interface.
#[doc(hidden)]
pub mod seam {
    pub use crate::format::INDEX as SECTION;
    pub use crate::root_alone::migrate_root;
    pub use crate::scope::without_world;
}
