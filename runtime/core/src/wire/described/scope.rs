//! The payload that this thread is reading, with its descriptions.
//!
//! A blob's reader finds its structure here by the blob's address, and leaves here what it has for
//! the report. This is not a part of the `Reader`, because hand-written conversions, which get none,
//! decode copies of their values in the middle of a load.

use super::{Descriptions, Structure};
use crate::wire::matching::Loss;
use crate::wire::{Limits, Writer};
use crate::{Report, ReportEntry};
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

thread_local! {
    static SCOPE: RefCell<Option<Scope>> = const { RefCell::new(None) };
}

struct Scope {
    addresses: Range<usize>,
    descriptions: Descriptions,
    is_lossy: bool,
    findings: Findings,
}

/// How the serde values that were read differ from today's types.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) report: Report,
    /// The values that differ, as today's types write them.
    rewritten: Option<Box<Writer>>,
    /// Where each is in the payload, and in `rewritten`.
    places: Vec<[Range<usize>; 2]>,
    /// Whether a value differs that is not among them.
    pub(crate) is_incomplete: bool,
}

/// Puts the outer scope back, also after a panic.
struct Outer(Option<Scope>);

impl Drop for Outer {
    fn drop(&mut self) {
        SCOPE.set(self.0.take());
    }
}

/// Lets `read` read `payload`.
pub(crate) fn reading<T>(
    payload: &[u8],
    descriptions: &Descriptions,
    is_lossy: bool,
    read: impl FnOnce() -> T,
) -> (T, Findings) {
    let outer = enter(payload, descriptions, is_lossy);
    (read(), leave(outer))
}

fn enter(payload: &[u8], descriptions: &Descriptions, is_lossy: bool) -> Outer {
    let start = payload.as_ptr().addr();
    Outer(SCOPE.replace(Some(Scope {
        addresses: start..start + payload.len(),
        descriptions: descriptions.clone(),
        is_lossy,
        findings: Findings::default(),
    })))
}

fn leave(_outer: Outer) -> Findings {
    SCOPE.take().map(|it| it.findings).unwrap_or_default()
}

/// Lets `read` read what `copy` holds, as a part of whatever load is under way.
pub(crate) fn reading_copy<T>(mut copy: Writer, read: impl FnOnce(&[u8]) -> T) -> T {
    let descriptions = copy.take_descriptions();
    let outer =
        (descriptions.has_serde_values()).then(|| enter(&copy.bytes, &descriptions, is_lossy()));
    let value = read(&copy.bytes);
    if let Some(outer) = outer {
        hand_up(leave(outer));
    }
    value
}

fn hand_up(inner: Findings) {
    with_scope(|outer| {
        outer.findings.is_incomplete |= inner.is_incomplete || !inner.places.is_empty();
        outer.findings.report.append(inner.report);
    });
}

fn with_scope<T>(work: impl FnOnce(&mut Scope) -> T) -> Option<T> {
    SCOPE.with_borrow_mut(|scope| scope.as_mut().map(work))
}

pub(crate) fn is_lossy() -> bool {
    with_scope(|scope| scope.is_lossy) == Some(true)
}

/// Shows the descriptions and the offset of `slice`, if it is in the payload.
pub(crate) fn locate<T>(slice: &[u8], show: impl FnOnce(&Descriptions, usize) -> T) -> Option<T> {
    with_scope(|scope| {
        let address = slice.as_ptr().addr();
        let is_inside = scope.addresses.contains(&address);
        is_inside.then(|| show(&scope.descriptions, address - scope.addresses.start))
    })?
}

/// The structure of the blob that `rest` starts with.
pub(crate) fn structure_at(rest: &[u8]) -> Option<Arc<Structure>> {
    locate(rest, |descriptions, at| descriptions.at(at).cloned())?
}

/// Notes that the value in `saved` differs from today's type, and lets `write` write it anew.
#[cfg(feature = "serde")]
pub(crate) fn note_difference(
    saved: &[u8],
    entries: Vec<ReportEntry>,
    write: impl FnOnce(&mut Writer) -> crate::Result<()>,
) {
    let start = locate(saved, |_, start| start);
    // The writer leaves the scope meanwhile, since `write` runs the game's code.
    let Some(out) = with_scope(|scope| scope.findings.rewritten.take()) else {
        return;
    };
    let mut out = out.unwrap_or_else(|| Box::new(Writer::new(&Limits::NONE)));
    let before = out.bytes.len();
    let start = start.filter(|_| write(&mut out).is_ok());
    with_scope(|Scope { findings, .. }| {
        match start {
            Some(at) => (findings.places).push([at..at + saved.len(), before..out.bytes.len()]),
            None => findings.is_incomplete = true,
        }
        findings.rewritten = Some(out);
        let mut report = Report::default();
        report.extend(entries);
        findings.report.append(report);
    });
}

impl Findings {
    pub(crate) fn loss(&self) -> Loss {
        let losses = self.report.entries().iter().map(|entry| match entry {
            ReportEntry::Lossy { .. } => Loss::Forced,
            ReportEntry::Dropped { .. } => Loss::Dropped,
            _ => Loss::None,
        });
        losses.max().unwrap_or(Loss::None)
    }

    /// The payload with the values that differ in today's form, unless none does.
    pub(crate) fn rewrite(
        &mut self,
        payload: &[u8],
        descriptions: &Descriptions,
    ) -> Option<(Vec<u8>, Descriptions)> {
        let mut new = self.rewritten.take().filter(|_| !self.places.is_empty())?;
        let new_descriptions = new.take_descriptions();
        let (mut out, mut copied) = (Writer::new(&Limits::NONE), 0);
        self.places.sort_by_key(|[old, _]| old.start);
        self.places.dedup_by_key(|[old, _]| old.start);
        for [old, rewritten] in self.places.drain(..) {
            out.copy_from(payload, descriptions, copied..old.start);
            out.copy_from(&new.bytes, &new_descriptions, rewritten);
            copied = old.end;
        }
        out.copy_from(payload, descriptions, copied..payload.len());
        let descriptions = out.take_descriptions();
        Some((out.bytes, descriptions))
    }
}
