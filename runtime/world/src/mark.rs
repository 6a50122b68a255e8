//! How the world tells what a level was just built with from what has walked into it.

use super::Home;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU32, Ordering};

/// What the world notes on a live actor. An engine keeps one with each, for
/// [`Class::mark`](super::engine::Class::mark). It is never saved, and all marks are equal.
// The lowest bit says whether the rest is a `Stamp`, or the hash of the level it was made in.
#[derive(Debug)]
pub struct Mark(AtomicU32);

/// What a mark says of its actor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Past {
    /// It was made in the level that it is in, and the world has not met it.
    Made,
    /// It was made in another level, and the world has not met it.
    Moved,
    Met,
}

/// Stands for one world's playthrough, so that a mark from another counts for nothing.
#[derive(Clone, Copy)]
pub(super) struct Stamp(u32);

impl Stamp {
    pub fn new() -> Self {
        Self(RandomState::new().hash_one(0) as u32 | 1)
    }
}

impl Mark {
    /// The mark of an actor that is being made in that level.
    pub fn new(home: &Home) -> Self {
        Self(made_in(home).into())
    }

    pub(super) fn past(&self, home: &Home, stamp: Stamp) -> Past {
        match self.0.load(Ordering::Relaxed) {
            bits if bits == stamp.0 => Past::Met,
            bits if bits & 1 == 1 || bits == made_in(home) => Past::Made,
            _ => Past::Moved,
        }
    }

    pub(super) fn meet(&self, stamp: Stamp) {
        self.0.store(stamp.0, Ordering::Relaxed);
    }
}

fn made_in(home: &Home) -> u32 {
    match home {
        Home::Map => 0,
        Home::Persistent => 2,
        Home::Streamed(name) => (foldhash::fast::FixedState::default().hash_one(name) as u32) << 1,
    }
}

impl Clone for Mark {
    fn clone(&self) -> Self {
        Self(self.0.load(Ordering::Relaxed).into())
    }
}

impl PartialEq for Mark {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
