//! A level whose actors are live.

use super::batch::Batch;
use super::format::PERSISTENT;
use super::level::Placements;
use super::{ActorId, Home};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The placed actors that this run of the game has built a level with, and the index of each
/// one's class. That is `None` for an actor which arrived after the level was entered.
pub(super) type Built = Arc<BTreeMap<ActorId, Option<u32>>>;

#[derive(Clone, Debug)]
pub(super) struct Open {
    pub name: String,
    pub home: Home,
    /// The actors that any build has placed in it, whether or not they are still there.
    pub placed: Placements,
    pub built: Built,
    /// Whether it is as it was built, so that `built` has yet to be learned from its actors.
    pub is_fresh: bool,
    /// Whether the game has built it at all. A restore may also fill an empty game.
    pub is_built: bool,
    /// The records that no live actor took, because their type is absent.
    pub held: Vec<Batch>,
    /// The components that its save listed.
    pub components: Vec<String>,
}

impl Open {
    /// A level that the game has just built, or is about to.
    pub fn fresh(name: &str, home: Home) -> Self {
        Self {
            name: name.to_owned(),
            home,
            placed: Placements::new(),
            built: Built::default(),
            is_fresh: true,
            is_built: true,
            held: Vec::new(),
            components: Vec::new(),
        }
    }

    /// A level that has only the actors that happen to be there.
    pub fn unbuilt(name: &str, home: Home) -> Self {
        Self {
            is_built: false,
            ..Self::fresh(name, home)
        }
    }

    pub fn persistent() -> Self {
        Self::unbuilt(PERSISTENT, Home::Persistent)
    }
}
