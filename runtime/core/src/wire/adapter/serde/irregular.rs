//! Serde values that cannot be read by name, such as a list whose items differ in type.
//!
//! They are read by position, and only while their types write what they wrote at the save.

use super::differences::{DECLARE_IT, lost_items, short_name};
use super::outline::Outline;
use crate::wire::described::{Origin, Structure};
use crate::wire::shape::{Body, Definition, Number, Shape, Type};
use crate::{Error, ErrorKind, ReportEntry, Result};
use serde::Serialize;

/// The blob as plain bytes, beside a definition that is named after the value's outline.
pub(super) fn structure(outline: &Outline, size: usize) -> Structure {
    let shape = Shape {
        root: Type::Array(Type::Number(Number::U8).into(), size),
        definitions: vec![Definition {
            name: format!("{:016x}", outline.sum),
            body: Body::Enum(Vec::new()),
        }],
    };
    Structure::new(shape, Origin::Irregular)
}

/// Refuses a value that was read under other names or positions than it was saved with. Gives
/// the report's entry for one that has lost items as it loaded, which hides any other change.
pub(super) fn check<T: Serialize>(
    value: &T,
    size: usize,
    saved: &Structure,
) -> Result<Option<ReportEntry>> {
    if structure(&Outline::of(value)?, size).shape == saved.shape {
        return Ok(None);
    }
    if super::is_smaller(value, size) {
        return Ok(Some(lost_items(&short_name::<T>())));
    }
    let message = "the serde value's types have changed, and it can only be read by position";
    Err(Error::new(ErrorKind::Mismatch, message).with_hint(DECLARE_IT))
}
