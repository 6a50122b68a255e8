//! Large allocations, which fail with an error where the standard library would abort.

use crate::{Error, ErrorKind, Result};
use std::hint::black_box;

/// A machine that lacks less than this cannot go on anyway.
const MIN_CHECKED: usize = 1 << 20;

/// Fails unless `count` values of `T` can be allocated now. Call it just before they are: the
/// fallible forms cannot give zeroed pages, and most collections have none.
#[inline(always)]
pub(crate) fn check<T>(count: usize) -> Result<()> {
    match count.saturating_mul(size_of::<T>()) {
        ..MIN_CHECKED => Ok(()),
        bytes => probe(bytes),
    }
}

#[cold]
fn probe(bytes: usize) -> Result<()> {
    // The optimiser may remove an allocation that nothing uses.
    let mut buffer = Vec::<u8>::new();
    let reserved = black_box(&mut buffer).try_reserve_exact(bytes);
    black_box(&buffer);
    reserved.map_err(|_| exhausted(bytes))
}

/// Makes room for one more item.
#[inline(always)]
pub(super) fn make_room<T>(items: &mut Vec<T>) -> Result<()> {
    match items.len() < items.capacity() {
        true => Ok(()),
        false => grow(items),
    }
}

#[cold]
fn grow<T>(items: &mut Vec<T>) -> Result<()> {
    let grown = items.try_reserve(1);
    grown.map_err(|_| exhausted((items.len() + 1).saturating_mul(size_of::<T>())))
}

#[cold]
fn exhausted(bytes: usize) -> Error {
    let message = format!("there is no memory for {bytes} bytes");
    Error::new(ErrorKind::Limit, message).with_hint("free some, and load again")
}
