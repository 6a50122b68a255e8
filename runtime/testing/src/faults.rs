//! A backend that fails when told to.

use savegame_core::backend::Attendance;
use savegame_core::{Error, ErrorKind, Result};
use savegame_core::{backend::Backend, backend::BackendFuture, backend::Chunk, backend::Condition};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

type Plan = dyn FnMut(&Call) -> Option<Fault> + Send;

/// Wraps a backend, records its calls and injects faults, to test how a game takes them.
///
/// Clones share all of that, so keep one and give another to the store.
///
/// ```
/// # #[derive(savegame::SaveGame)] struct Game { score: u32 }
/// use savegame::testing::{Fault, FaultyBackend, Operation};
/// use savegame::backend::MemoryBackend;
/// use savegame::{ErrorKind, Store};
///
/// let backend = FaultyBackend::new(MemoryBackend::new());
/// let store = Store::new(backend.clone());
/// backend.inject(|call| (call.operation == Operation::Write).then_some(Fault::StorageFull));
/// let error = store.save("Slot 1", &Game { score: 1 }).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::StorageFull);
/// ```
#[derive(Clone)]
pub struct FaultyBackend {
    inner: Arc<dyn Backend>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    plan: Option<Box<Plan>>,
    calls: Vec<Call>,
}

/// One call of a [`FaultyBackend`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// Which of the four it is.
    pub operation: Operation,
    /// The key, or the folder of a listing.
    pub key: String,
    /// The bytes asked for or written. It is empty for a listing, a link and a delete.
    pub range: Range<u64>,
}

/// The operations of a [`Backend`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// [`Backend::read`].
    Read,
    /// [`Backend::write`], or [`Backend::link`] with the new name as its key.
    Write,
    /// [`Backend::list`].
    List,
    /// [`Backend::delete`].
    Delete,
}

/// What goes wrong with a [`Call`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// It does nothing, and fails with [`ErrorKind::Io`].
    Io,
    /// It does nothing, and fails with [`ErrorKind::StorageFull`].
    StorageFull,
    /// It does its work, and then fails with [`ErrorKind::Io`].
    LostReply,
    /// It is made twice and gives the second result, as when a client retries after a lost reply.
    Resent,
    /// It succeeds, with this bit of the bytes read or written flipped. The count wraps around.
    FlipBit(usize),
    /// It blocks its thread for this long, and then succeeds.
    Stall(Duration),
}

impl FaultyBackend {
    /// Wraps `inner`, with no faults yet.
    pub fn new(inner: impl Backend) -> Self {
        Self {
            inner: Arc::new(inner),
            state: Arc::default(),
        }
    }

    /// Asks `plan` before each call from now on, in place of any earlier plan.
    ///
    /// The plan must not call this backend or its clones.
    pub fn inject(&self, plan: impl FnMut(&Call) -> Option<Fault> + Send + 'static) {
        self.state().plan = Some(Box::new(plan));
    }

    /// Stops injecting faults.
    pub fn heal(&self) {
        self.state().plan = None;
    }

    /// The calls since this was last asked, oldest first.
    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.state().calls)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fault(&self, operation: Operation, key: &str, range: Range<u64>) -> Option<Fault> {
        let call = Call {
            operation,
            key: key.to_owned(),
            range,
        };
        let mut state = self.state();
        let fault = state.plan.as_mut().and_then(|plan| plan(&call));
        state.calls.push(call);
        fault
    }
}

async fn suffer<'a, T>(fault: Option<Fault>, call: impl Fn() -> BackendFuture<'a, T>) -> Result<T> {
    match fault {
        Some(Fault::Io) => return Err(Error::new(ErrorKind::Io, "injected fault")),
        Some(Fault::StorageFull) => {
            return Err(Error::new(ErrorKind::StorageFull, "injected full storage"));
        }
        Some(Fault::LostReply) => {
            drop(call().await);
            return Err(Error::new(ErrorKind::Io, "injected lost reply"));
        }
        Some(Fault::Resent) => drop(call().await),
        Some(Fault::Stall(duration)) => std::thread::sleep(duration),
        Some(Fault::FlipBit(_)) | None => {}
    }
    call().await
}

fn flip(fault: Option<Fault>, bytes: &mut [u8]) {
    if let Some(Fault::FlipBit(bit)) = fault
        && let Some(at) = (bit / 8).checked_rem(bytes.len())
    {
        bytes[at] ^= 1 << (bit % 8);
    }
}

impl Backend for FaultyBackend {
    fn read<'a>(&'a self, key: &'a str, range: Range<u64>) -> BackendFuture<'a, Option<Chunk>> {
        Box::pin(async move {
            let fault = self.fault(Operation::Read, key, range.clone());
            let mut chunk = suffer(fault, || self.inner.read(key, range.clone())).await?;
            chunk.iter_mut().for_each(|it| flip(fault, &mut it.bytes));
            Ok(chunk)
        })
    }

    fn write<'a>(
        &'a self,
        key: &'a str,
        bytes: &'a [u8],
        condition: Condition<'a>,
    ) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            let fault = self.fault(Operation::Write, key, 0..bytes.len() as u64);
            let mut bytes = bytes.to_vec();
            flip(fault, &mut bytes);
            suffer(fault, || self.inner.write(key, &bytes, condition)).await
        })
    }

    fn list<'a>(&'a self, folder: &'a str) -> BackendFuture<'a, Vec<String>> {
        Box::pin(async move {
            let fault = self.fault(Operation::List, folder, 0..0);
            suffer(fault, || self.inner.list(folder)).await
        })
    }

    fn delete<'a>(&'a self, key: &'a str, condition: Condition<'a>) -> BackendFuture<'a, ()> {
        Box::pin(async move {
            let fault = self.fault(Operation::Delete, key, 0..0);
            suffer(fault, || self.inner.delete(key, condition)).await
        })
    }

    fn link<'a>(&'a self, from: &'a str, to: &'a str) -> BackendFuture<'a, bool> {
        Box::pin(async move {
            let fault = self.fault(Operation::Write, to, 0..0);
            suffer(fault, || self.inner.link(from, to)).await
        })
    }

    fn has_exactly<'a>(&'a self, key: &'a str) -> BackendFuture<'a, bool> {
        self.inner.has_exactly(key)
    }

    fn attend(&self, folder: &str) -> Option<Box<dyn Attendance>> {
        self.inner.attend(folder)
    }

    fn free_space(&self) -> BackendFuture<'_, Option<u64>> {
        self.inner.free_space()
    }
}

impl fmt::Debug for FaultyBackend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FaultyBackend").finish_non_exhaustive()
    }
}
