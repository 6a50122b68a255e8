//! Finds the serde types in a field, whatever adapters and containers are around them.
//!
//! The field is decoded from a payload in which each blob and string is [`REQUEST`]. `Serde` and
//! `Json` answer that by tracing their type.

use super::sample::{Trace, trace};
use crate::wire::shape::{Builder, Field, Numeric, Scalar, Shape, Type};
use crate::wire::{Limits, Reader};
use crate::{Error, Result, unwind};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;

const REQUEST: &str = "\0savegame: trace this type";

thread_local! {
    /// Present during a survey.
    static TRACES: RefCell<Option<Vec<Trace>>> = const { RefCell::new(None) };
}

/// A value to go on with, if `saved` is the request of a survey.
pub(in crate::wire::adapter) fn answer<T: Serialize + DeserializeOwned>(
    saved: &[u8],
) -> Option<Result<T>> {
    if saved != REQUEST.as_bytes() || TRACES.with_borrow(Option::is_none) {
        return None;
    }
    let (trace, sample) = trace::<T>();
    TRACES.with_borrow_mut(|traces| traces.get_or_insert_default().push(trace));
    Some(sample.ok_or_else(|| Error::damaged("the type took no value")))
}

/// The traces of the serde types that `decode` meets outside the structs and enums of `shape`.
pub(crate) fn survey(shape: &Shape, decode: fn(&mut Reader<'_>) -> Result<()>) -> Vec<Trace> {
    let mut payloads = Vec::new();
    for result_variant in 0..2 {
        let mut out = Builder::new(&Limits::NONE);
        if request(shape, &shape.root, result_variant, &mut out).is_ok() {
            payloads.extend(out.finish());
        }
    }
    payloads.dedup();
    payloads.retain(|it| it.windows(REQUEST.len()).any(|it| it == REQUEST.as_bytes()));
    TRACES.set(Some(Vec::new()));
    for payload in payloads {
        // The traces are all that is wanted, and a field may refuse the value after them.
        unwind::guard(|| decode(&mut Reader::new(&payload, &Limits::default()))).ok();
    }
    TRACES.take().unwrap_or_default()
}

/// Writes one item into each collection and option.
fn request(shape: &Shape, ty: &Type, result_variant: usize, out: &mut Builder) -> Result<()> {
    let mut parts = ty.arguments();
    let mut repeats = 1;
    match ty {
        Type::Blob => out.scalar(ty, Scalar::Blob(REQUEST.as_bytes()))?,
        Type::String => out.scalar(ty, Scalar::String(REQUEST))?,
        Type::Number(_) => out.scalar(ty, Scalar::Number(Numeric::Unsigned(1)))?,
        Type::Optional(_) => out.option(true),
        Type::List(_) | Type::Set(_) | Type::Map(_) => _ = out.collection(1),
        Type::Array(_, length) => repeats = *length,
        Type::Tuple(_) => {}
        Type::Result(_) => {
            out.variant(result_variant);
            parts = &parts[result_variant..=result_variant];
        }
        _ => out.fill(shape, &Field::new(String::new(), ty.clone()))?,
    }
    let mut parts = (0..repeats).flat_map(|_| parts);
    parts.try_for_each(|part| request(shape, part, result_variant, out))
}
