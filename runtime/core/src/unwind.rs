//! Panics as errors. The store's writes are atomic, so one leaves it as a crash would.

use crate::{Error, ErrorKind, Result};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[doc(hidden)]
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(stopped(&*panic)))
}

#[cold]
fn stopped(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied());
    Error::new(ErrorKind::Aborted, "a panic stopped it").with_source(text.unwrap_or("no message"))
}

#[doc(hidden)]
pub async fn guard_future<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    use std::{future::poll_fn, pin::pin, task::Poll};

    let mut future = pin!(future);
    poll_fn(|cx| match guard(|| Ok(future.as_mut().poll(cx))) {
        Ok(poll) => poll,
        Err(panic) => Poll::Ready(Err(panic)),
    })
    .await
}
