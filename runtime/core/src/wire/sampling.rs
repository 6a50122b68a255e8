//! Lets a game's types put values of their own into a sample that was generated from its shape.
//!
//! A shape does not show what a serde field holds, or what a type refuses. So the sample is loaded,
//! and each type that knows better leaves a [`Replacement`] for its bytes.

use super::described::scope;
use super::{FromSave, Limits, Reader, SaveGame, Writer};
use crate::{Error, ErrorKind, Result};
use std::cell::RefCell;

/// Starts a blob or a string that asks for a serde value. A seed follows, in decimal.
pub const REQUEST: &str = "\0savegame: make value ";

/// Other bytes for one value of the payload that was loaded.
pub struct Replacement {
    /// Where `old` starts, unless the value was read from a copy.
    pub offset: Option<usize>,
    /// The bytes that were read.
    pub old: Vec<u8>,
    /// The bytes for their place, with their descriptions.
    pub new: Writer,
    /// Whether it is a type's `#[save(sample = ..)]`, which ended the load.
    pub is_supplied: bool,
}

struct Sampling {
    supplied_from: Option<usize>,
    replacements: Vec<Replacement>,
}

thread_local! {
    static SAMPLING: RefCell<Option<Sampling>> = const { RefCell::new(None) };
}

/// Runs `load`, and gives the replacements that it led to, in the payload's order. Types supply their
/// samples for values that start at `supplied_from` or later.
pub fn collect(
    supplied_from: Option<usize>,
    load: impl FnOnce() -> Result<()>,
) -> (Result<()>, Vec<Replacement>) {
    SAMPLING.set(Some(Sampling {
        supplied_from,
        replacements: Vec::new(),
    }));
    let loaded = crate::unwind::guard(load);
    let replacements = SAMPLING.take().map(|it| it.replacements);
    (loaded, replacements.unwrap_or_default())
}

fn leave(
    old: &[u8],
    is_supplied: bool,
    write: impl FnOnce(&mut Writer) -> Result<()>,
) -> Result<()> {
    let (offset, mut new) = (offset_of(old), Writer::new(&Limits::default()));
    write(&mut new)?;
    let replacement = Replacement {
        offset,
        old: old.to_vec(),
        new,
        is_supplied,
    };
    SAMPLING.with_borrow_mut(|it| it.as_mut().map(|it| it.replacements.push(replacement)));
    Ok(())
}

fn offset_of(slice: &[u8]) -> Option<usize> {
    scope::locate(slice, |_, offset| offset)
}

/// A made value, if `content` is a request. `saved` is `content` with its length.
#[cfg(feature = "serde")]
pub(super) fn answer<T>(
    saved: &[u8],
    content: &[u8],
    make: fn(u64) -> Result<T>,
    encode: fn(&T, &mut Writer) -> Result<()>,
) -> Option<Result<T>> {
    let seed = content.strip_prefix(REQUEST.as_bytes())?;
    let seed = str::from_utf8(seed).ok()?.parse().ok()?;
    SAMPLING.with_borrow(Option::is_some).then(|| {
        let value = make(seed)?;
        leave(saved, false, |out| encode(&value, out)).map(|()| value)
    })
}

impl Reader<'_> {
    /// Offers a type's `#[save(sample = ..)]` for the value that comes next. If it is taken, the load
    /// ends, to begin again with those bytes.
    pub fn offer_sample<T: SaveGame>(&self, sample: impl FnOnce() -> T) -> Result<()> {
        let Some(from) = SAMPLING.with_borrow(|it| it.as_ref()?.supplied_from) else {
            return Ok(());
        };
        if offset_of(self.rest).is_none_or(|offset| offset < from) {
            return Ok(());
        }
        let mut after = self.clone();
        T::Save::decode(&mut after)?;
        let old = &self.rest[..self.rest.len() - after.rest.len()];
        leave(old, true, |out| sample().encode(out))?;
        Err(Error::new(
            ErrorKind::Invalid,
            "the type has its own sample",
        ))
    }
}
