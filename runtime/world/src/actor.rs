//! An actor of a game that keeps its own collections.

use super::mark::Mark;
use super::{ActorId, Ref};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// The level that an actor is saved with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Home {
    /// The map that is [entered](super::World::enter).
    #[default]
    Map,
    /// None: it comes along from map to map, as a player does.
    Persistent,
    /// The level of that name, which is [streamed in](super::World::stream_in) beside the map.
    Streamed(Arc<str>),
}

/// A value of the class `T` with its stable id. It dereferences to the value.
#[derive(Clone, PartialEq)]
pub struct Actor<T> {
    id: ActorId,
    pub(super) mark: Mark,
    /// Its level, which may change at any time, also to one that is not loaded.
    pub home: Home,
    /// Its fields.
    pub value: T,
}

impl<T> Actor<T> {
    /// An actor of the map.
    pub fn new(id: ActorId, value: T) -> Self {
        let home = Home::Map;
        let mark = Mark::new(&home);
        Self {
            id,
            mark,
            home,
            value,
        }
    }

    /// An actor that is part of the level: see [`ActorId::placed`].
    pub fn placed(name: &str, value: T) -> Self {
        Self::new(ActorId::named(name), value)
    }

    /// An actor that is made during play, with a new id.
    pub fn spawned(value: T) -> Self {
        Self::new(ActorId::spawned(), value)
    }

    /// Sets the level that it is made in.
    #[must_use]
    pub fn with_home(self, home: Home) -> Self {
        let mark = Mark::new(&home);
        Self { mark, home, ..self }
    }

    /// Its id.
    pub fn id(&self) -> ActorId {
        self.id
    }

    /// A reference to it.
    pub fn to_ref(&self) -> Ref {
        self.id.into()
    }

    /// Whether the reference leads to it.
    pub fn is(&self, reference: Ref) -> bool {
        reference == self.to_ref()
    }
}

impl<T: fmt::Debug> fmt::Debug for Actor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Actor")
            .field("id", &self.id)
            .field("home", &self.home)
            .field("value", &self.value)
            .finish()
    }
}

impl<T> Deref for Actor<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Actor<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
