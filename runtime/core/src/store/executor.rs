//! The little that it takes to run futures without an async runtime.

use crate::{Error, ErrorKind, Result};
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

/// Hides a remote backend's latency without flooding it.
const READS_AT_ONCE: usize = 16;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Waits for an operation. On wasm, where waiting would hang the page, it fails instead.
#[doc(hidden)]
pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let mut future = pin!(future);
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => return result,
            Poll::Pending if cfg!(target_family = "wasm") => {
                let message = "this backend has to wait, and wasm cannot block";
                return Err(
                    Error::new(ErrorKind::Unsupported, message).with_hint("use `AsyncStore`")
                );
            }
            Poll::Pending => thread::park(),
        }
    }
}

/// Runs a few futures at once, and gives their outputs in the same order.
#[doc(hidden)]
pub async fn join_all<F: Future>(futures: Vec<F>) -> Vec<F::Output> {
    let mut running: Vec<_> = futures.into_iter().map(|it| (Box::pin(it), None)).collect();
    std::future::poll_fn(|context| {
        for (future, output) in running.iter_mut().filter(|(_, output)| output.is_none()) {
            if let Poll::Ready(ready) = future.as_mut().poll(context) {
                *output = Some(ready);
            }
        }
        match running.iter().all(|(_, output)| output.is_some()) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        }
    })
    .await;
    running.into_iter().filter_map(|(_, it)| it).collect()
}

/// Runs `read` for each index below `count`, a batch at a time, and gives the outputs in order.
#[doc(hidden)]
pub async fn read_in_batches<F: Future>(count: usize, read: impl Fn(usize) -> F) -> Vec<F::Output> {
    let mut outputs = Vec::with_capacity(count);
    for start in (0..count).step_by(READS_AT_ONCE) {
        let batch = Vec::from_iter((start..count).take(READS_AT_ONCE).map(&read));
        outputs.extend(join_all(batch).await);
    }
    outputs
}
