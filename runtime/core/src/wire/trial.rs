//! Trial loads, which keep a value that would not load from being saved.
//!
//! While it encodes, a [`Writer`] notes whether anything went by that a load could refuse. Only
//! such a payload gets a [`Trial`], which needs nothing but the bytes and so runs on any thread.

use super::root::{in_root, read};
use super::{Limits, Reader, SaveGame, Writer};
use crate::{Result, unwind};
use std::cell::Cell;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Decodes a payload as the type that wrote it, and drops the result.
#[doc(hidden)]
pub type TrialLoad = fn(&[u8], &Limits) -> Result<()>;

/// The check that one payload loads. Clones share the verdict, so a payload passes only once.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Trial {
    load: TrialLoad,
    has_passed: Arc<AtomicBool>,
}

impl Trial {
    fn new(load: TrialLoad) -> Self {
        let has_passed = Arc::default();
        Self { load, has_passed }
    }

    pub(crate) fn has_passed(&self) -> bool {
        self.has_passed.load(Ordering::Relaxed)
    }

    /// The trial of another payload that is made of this one's records, unless those have passed.
    pub fn inherited(&self) -> Option<Self> {
        (!self.has_passed()).then(|| Self::new(self.load))
    }

    pub(crate) fn run(&self, payload: &[u8], limits: &Limits) -> Result<()> {
        (self.load)(payload, limits)?;
        self.has_passed.store(true, Ordering::Relaxed);
        Ok(())
    }
}

/// The [`TrialLoad`] of a root. It stages a restore, which an `in_place` type allows too, and
/// which builds no unsaved field of the root.
#[doc(hidden)]
pub fn try_root<T: SaveGame>(payload: &[u8], limits: &Limits) -> Result<()> {
    try_payload(payload, limits, try_value::<T>).map_err(in_root::<T>)
}

#[doc(hidden)]
pub fn try_value<T: SaveGame>(input: &mut Reader<'_>) -> Result<()> {
    T::stage(input).map(drop)
}

/// Lets `load` read a whole payload without `after_load` hooks. A panic becomes an error.
#[doc(hidden)]
pub fn try_payload(
    payload: &[u8],
    limits: &Limits,
    load: fn(&mut Reader<'_>) -> Result<()>,
) -> Result<()> {
    read(payload, limits, |input| {
        input.runs_hooks = false;
        rehearse(|| unwind::guard(|| load(input)))
    })
}

thread_local! {
    static IS_REHEARSAL: Cell<bool> = const { Cell::new(false) };
}

/// Lets `work` load values that no game will get, so that they need nothing of a running game.
pub fn rehearse<R>(work: impl FnOnce() -> R) -> R {
    struct End(bool);

    impl Drop for End {
        fn drop(&mut self) {
            IS_REHEARSAL.set(self.0);
        }
    }

    let _also_on_a_panic = End(IS_REHEARSAL.replace(true));
    work()
}

#[cfg(feature = "bevy")]
pub(super) fn is_rehearsal() -> bool {
    IS_REHEARSAL.get()
}

impl Writer {
    /// Notes a value that the game's own code may refuse when it is loaded.
    #[inline(always)]
    pub fn note_refusable(&mut self) {
        self.is_refusable = true;
    }

    /// Notes a value that may load as another. Two such keys may load equal, which is refused.
    #[inline(always)]
    pub fn note_inexact(&mut self) {
        self.inexact = self.inexact.wrapping_add(1);
    }

    /// Lets `write` write what a collection compares when it is loaded. For a plain key this
    /// stores nothing, where a flag that is set and reset would slow the encoding of a map.
    #[inline(always)]
    pub(super) fn key<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.inexact;
        let result = write(self);
        if self.inexact != before {
            self.note_refusable();
        }
        result
    }

    /// The trial of what was written, unless nothing in it can be refused.
    pub fn trial(&self, load: TrialLoad) -> Option<Trial> {
        self.is_refusable.then(|| Trial::new(load))
    }
}

impl Reader<'_> {
    /// Lets `read` read a value that is compared or converted next. A trial runs the hooks of such
    /// a value too, because they decide the outcome.
    #[inline(always)]
    pub(super) fn with_hooks<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.runs_hooks, true);
        let result = read(self);
        self.runs_hooks = outer;
        result
    }
}
