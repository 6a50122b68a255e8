//! Writes a payload whose shape is known only at run time.

use super::{Body, Field, Numeric, Scalar, Shape, Type};
use crate::path::Segment;
use crate::wire::described::{BlobStructure, Described, Descriptions};
use crate::wire::{Limits, Writer};
use crate::{Result, SaveGame};
use std::ops::Range;

/// A growing payload. The caller gives each value's start and then its children, in the order that
/// a [`Cursor`](super::Cursor) reads them.
#[doc(hidden)]
pub struct Builder(Writer);

/// The length that a collection was begun with, and where it is in the payload.
pub struct LengthPrefix(usize, Range<usize>);

impl Builder {
    pub fn new(limits: &Limits) -> Self {
        Self(Writer::new(limits))
    }

    pub fn written(&self) -> &[u8] {
        &self.0.bytes
    }

    /// Takes back all but the first `size` bytes.
    pub fn truncate(&mut self, size: usize) {
        self.0.truncate(size);
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        self.0.budget.limits.check_size(self.written().len())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.0.finish()
    }

    pub(crate) fn finish_described(mut self) -> Result<(Vec<u8>, Descriptions)> {
        let descriptions = self.0.take_descriptions();
        Ok((self.finish()?, descriptions))
    }

    pub fn into_described(mut self) -> Described {
        Described::from(&mut self.0)
    }

    #[cfg(feature = "json")]
    pub(crate) fn blob(
        &mut self,
        bytes: &[u8],
        structure: &std::sync::Arc<crate::wire::described::Structure>,
    ) {
        self.0.blob(bytes, Some(structure));
    }

    /// Adds a scalar that is already encoded, with its structure if it is a blob.
    pub fn copy_scalar(&mut self, value: &[u8], structure: Option<&BlobStructure>) {
        self.0.describe_next(structure.map(|it| &it.0));
        self.0.raw(value);
    }

    /// Adds a value that is already encoded.
    pub fn copy(&mut self, value: &[u8]) {
        self.0.copy(value);
    }

    /// Adds a value whose type is known.
    pub fn value(&mut self, value: &impl SaveGame) -> Result<()> {
        value.encode(&mut self.0)
    }

    /// Adds a scalar of type `ty`. A number becomes the nearest one that `ty` has.
    #[inline]
    pub fn scalar(&mut self, ty: &Type, value: Scalar<'_>) -> Result<()> {
        let out = &mut self.0;
        match (value, ty) {
            (Scalar::Number(value), Type::Packed(number)) => number.write_packed(value, out),
            (Scalar::Number(value), Type::Number(number)) => number.write(value, out)?,
            (Scalar::Bool(value), Type::Bool) => value.encode(out)?,
            (Scalar::Char(value), Type::Char) => value.encode(out)?,
            (Scalar::String(text), Type::String) => out.str(text),
            (Scalar::Blob(bytes), Type::Blob) => out.blob(bytes, None),
            (Scalar::Duration(value), Type::Duration) => value.encode(out)?,
            _ => unreachable!("callers make the scalar from its type"),
        }
        Ok(())
    }

    pub fn option(&mut self, is_some: bool) {
        self.0.byte(is_some.into());
    }

    /// Begins a variant of an enum or a `Result`.
    pub fn variant(&mut self, index: usize) {
        self.0.length(index);
    }

    /// Begins a `Vec`, a set or a map.
    pub fn collection(&mut self, length: usize) -> LengthPrefix {
        let start = self.written().len();
        self.0.length(length);
        LengthPrefix(length, start..self.written().len())
    }

    /// Corrects the length of a collection whose items have been added.
    pub fn set_length(&mut self, LengthPrefix(old, place): LengthPrefix, length: usize) {
        if length != old {
            self.0.replace_length(place, length);
        }
    }

    /// Adds the field's default, or else the zero of its type.
    pub(crate) fn fill(&mut self, shape: &Shape, field: &Field) -> Result<()> {
        match field.default {
            Some(default) => default(&mut self.0),
            None => self.zero(shape, &field.ty),
        }
        .map_err(|error| error.at(Segment::Field(&field.name)))
    }

    /// Adds `None`, zero or empty. An enum gets its first variant with the fewest fields.
    fn zero(&mut self, shape: &Shape, ty: &Type) -> Result<()> {
        match ty {
            Type::Number(_) | Type::Packed(_) => {
                self.scalar(ty, Scalar::Number(Numeric::Unsigned(0)))?;
            }
            Type::Blob => self.0.blob(&[], None),
            Type::Duration => self.copy(&[0, 0]),
            Type::Result(both) => {
                self.variant(0);
                self.zero(shape, &both[0])?;
            }
            Type::Array(item, length) => (0..*length).try_for_each(|_| self.zero(shape, item))?,
            Type::Tuple(items) => items.iter().try_for_each(|item| self.zero(shape, item))?,
            Type::Named(index) => {
                self.0.enter()?;
                let fields = match &shape.definitions[*index].body {
                    Body::Struct(fields) => &fields[..],
                    Body::Enum(variants) => {
                        let simplest = (0..).zip(variants).min_by_key(|(_, v)| v.fields.len());
                        self.variant(simplest.map_or(0, |(index, _)| index));
                        simplest.map_or(&[][..], |(_, variant)| &variant.fields)
                    }
                };
                fields.iter().try_for_each(|it| self.fill(shape, it))?;
                self.0.leave()?;
            }
            _ => self.0.byte(0),
        }
        Ok(())
    }
}

impl Field {
    /// The payload of the default that the code declares, if it has one that can be saved.
    pub(crate) fn default_payload(&self) -> Option<Vec<u8>> {
        let mut out = Writer::new(&Limits::default());
        (self.default?)(&mut out).and_then(|()| out.finish()).ok()
    }
}
