//! What an engine needs when the game builds a level that is loaded already.

use super::engine::{ActorKey, Mark};
use super::mark::Past;
use super::{ActorId, Home, World};

impl<G: 'static> World<G> {
    /// Whether a loaded level counts this placed actor as its own, be it there, destroyed or away.
    pub fn knows_placed(&self, id: ActorId) -> bool {
        self.open.iter().any(|it| it.placed.contains_key(&id))
    }

    /// Whether the game has built this placed actor since its level was last entered or loaded into.
    pub fn has_built(&self, id: ActorId) -> bool {
        self.open.iter().any(|it| it.built.contains_key(&id))
    }

    /// Whether the actor with this mark has a past, rather than being just made in `home`.
    pub fn has_past(&self, mark: &Mark, home: &Home) -> bool {
        mark.past(home, self.stamp) != Past::Made
    }

    /// Says that links to `key` mean the actor `id`, until the next restore that has that actor.
    /// It is for an engine's second copy of an actor, which its class does not list yet.
    pub fn note_key<K: ActorKey>(&mut self, id: ActorId, key: K) {
        self.away.with(|table| table.insert(id, key));
    }
}
