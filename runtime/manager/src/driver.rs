//! Who runs the worker.

use super::queue::Queue;
use savegame_core::backend::BackendFuture;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Waker};
use std::time::{Duration, Instant};

/// Several times a main thread's, since a check moves what the game built once. Only the pages
/// that are used take memory.
#[cfg(not(target_family = "wasm"))]
const WORKER_STACK: usize = if usize::BITS > 32 { 64 << 20 } else { 16 << 20 };

pub(super) enum Driver {
    #[cfg(not(target_family = "wasm"))]
    Thread,
    /// The mutex is never locked. It makes the manager `Sync`, as an engine's resources have to be.
    Polled(Mutex<Option<BackendFuture<'static, ()>>>),
    /// The game's executor, which may need the game's thread.
    Executor,
}

impl Driver {
    /// Gives `None` where there are no threads to be had.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn spawn(worker: BackendFuture<'static, ()>) -> Option<Self> {
        let thread = std::thread::Builder::new().name("savegame".to_owned());
        let thread = thread.stack_size(WORKER_STACK);
        let spawned = thread.spawn(|| savegame_core::seam::block_on(worker));
        spawned.ok().map(|_| Self::Thread)
    }

    #[cfg(target_family = "wasm")]
    pub(super) fn spawn(_: BackendFuture<'static, ()>) -> Option<Self> {
        None
    }

    /// Lets a polled worker go on until it has to wait.
    pub(super) fn drive(&mut self, queue: &Arc<Queue>) {
        let Self::Polled(worker) = self else { return };
        let worker = worker.get_mut().unwrap_or_else(PoisonError::into_inner);
        let waker = Waker::from(Arc::clone(queue));
        let mut cx = Context::from_waker(&waker);
        worker.take_if(|future| future.as_mut().poll(&mut cx).is_ready());
    }

    /// Waits for the queue to empty. The limit is real time, whatever clock the manager has.
    pub(super) fn drain(&mut self, queue: &Arc<Queue>, limit: Duration) {
        if cfg!(target_family = "wasm") {
            return self.drive(queue);
        }
        let start = Instant::now();
        loop {
            self.drive(queue);
            let left = limit.saturating_sub(start.elapsed());
            if queue.jobs() == 0 || left.is_zero() {
                return;
            }
            queue.wait(left);
        }
    }
}
