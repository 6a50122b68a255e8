//! An actor of a game that keeps its own collections.

use super::{ActorId, Ref};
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
#[derive(Clone, Debug, PartialEq)]
pub struct Actor<T> {
    id: ActorId,
    /// Its level, which may change at any time.
    pub home: Home,
    /// Its fields.
    pub value: T,
}

impl<T> Actor<T> {
    /// An actor of the map.
    pub fn new(id: ActorId, value: T) -> Self {
        let home = Home::Map;
        Self { id, home, value }
    }

    /// An actor that is part of the level: see [`ActorId::placed`].
    pub fn placed(name: &str, value: T) -> Self {
        Self::new(ActorId::placed(name), value)
    }

    /// An actor that is made during play, with a new id.
    pub fn spawned(value: T) -> Self {
        Self::new(ActorId::spawned(), value)
    }

    /// Sets its level.
    #[must_use]
    pub fn with_home(self, home: Home) -> Self {
        Self { home, ..self }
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
