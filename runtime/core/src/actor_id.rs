//! The stable ids of a world's actors, which reports name.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

// The highest bit that is set says what a saved number is. Without one, it is a dead reference.
const PLACED: u64 = 1 << 63;
const SPAWNED: u64 = 1 << 62;
/// A reference whose target was not saved, and that no load has reported yet.
#[doc(hidden)]
pub const LOST: u64 = 1 << 61;

/// Counting on from a random start is less likely to repeat than drawing each id, and compresses.
static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| RandomState::new().hash_one(0).into());

/// The names behind the placed ids that this process has met. An id is the hash of its name, so an
/// entry is true of every world, and errors on any thread can use it. Only messages depend on it.
static NAMES: Mutex<BTreeMap<u64, &'static str>> = Mutex::new(BTreeMap::new());

/// What an actor is known by, in every save and every run of the game.
///
/// It displays as the number that `cargo savegame` shows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActorId(u64);

impl ActorId {
    /// The id of an actor that is part of a level, from a name that no other actor of the game has.
    pub const fn placed(name: &str) -> Self {
        // FNV-1a. Saves hold the result, so it never changes.
        let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
        while let [byte, later @ ..] = rest {
            hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            rest = later;
        }
        Self(hash | PLACED)
    }

    /// [`placed`](Self::placed), and remembers the name for messages and saves.
    pub fn named(name: &str) -> Self {
        let id = Self::placed(name);
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        names.entry(id.0).or_insert_with(|| Box::leak(name.into()));
        id
    }

    /// The name of a placed actor, if [`named`](Self::named) or a restored save has given it.
    pub fn name(self) -> Option<&'static str> {
        let names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        names.get(&self.0).copied()
    }

    /// How a message calls the actor: by its name in quotes, or else by its number.
    pub(crate) fn label(self) -> String {
        self.name()
            .map_or_else(|| self.to_string(), |name| format!("{name:?}"))
    }

    /// A new id, for an actor that is made during play.
    pub fn spawned() -> Self {
        Self::numbered(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The id of a spawned actor, from the low 62 bits of a number that the game never uses twice.
    /// It is for games that must be deterministic.
    pub const fn numbered(number: u64) -> Self {
        Self(number & (SPAWNED - 1) | SPAWNED)
    }

    /// Whether it comes from [`placed`](Self::placed).
    pub const fn is_placed(self) -> bool {
        self.0 & PLACED != 0
    }

    /// The number in a save.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id with that number, unless no actor can have it.
    pub const fn from_bits(bits: u64) -> Option<Self> {
        if bits >= SPAWNED {
            Some(Self(bits))
        } else {
            None
        }
    }

    /// Moves new ids away from those of a save. On wasm, every run starts at the same number.
    pub(crate) fn steer_clear_of(save: impl std::hash::Hash) {
        NEXT.fetch_add(RandomState::new().hash_one(save), Ordering::Relaxed);
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for ActorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = if self.is_placed() {
            "Placed"
        } else {
            "Spawned"
        };
        write!(f, "{origin}({})", self.label())
    }
}
