//! How many threads work on a payload's blocks.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

/// With less work than this, a thread costs more than it saves.
const MIN_BLOCKS_PER_THREAD: usize = 2;
const MAX_THREADS: usize = 8;

/// How many threads are worth starting, beside the caller's, for that many blocks.
pub(super) fn helpers_for(blocks: usize) -> usize {
    match blocks / MIN_BLOCKS_PER_THREAD {
        ..2 => 0,
        wanted => wanted.min(cores()) - 1,
    }
}

/// Runs `work` on each job, with a scratch buffer, on as many threads as are worth starting.
pub(super) fn share<J>(
    jobs: impl ExactSizeIterator<Item = J> + Send,
    work: impl Fn(J, &mut Vec<u8>) + Sync,
) {
    share_with(helpers_for(jobs.len()), jobs, work);
}

pub(super) fn share_with<J>(
    helpers: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J, &mut Vec<u8>) + Sync,
) {
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || {
        let mut scratch = Vec::new();
        while let Some(job) = next() {
            work(job, &mut scratch);
        }
    };
    if helpers == 0 {
        return drain();
    }
    thread::scope(|scope| {
        for _ in 0..helpers {
            // If a thread does not start, the others do its share.
            drop(thread::Builder::new().spawn_scoped(scope, drain));
        }
        drain();
    });
}

/// One where there are no threads, as on wasm.
fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, |n| n.get().min(MAX_THREADS)))
}
