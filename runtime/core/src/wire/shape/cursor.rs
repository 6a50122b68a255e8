//! Reads a payload by its shape. Both may come from a file, so every walk is bounded.

use super::{Body, Content, Field, Number, Numeric, RESULT_VARIANTS, Shape, Type};
use crate::wire::generated::unknown_variant;
use crate::wire::limits::Budget;
use crate::wire::{Limits, Reader};
use crate::{Error, ErrorKind, FromSave, Hint, Result};
use std::time::Duration;

/// A shape can describe any number of values that take no bytes, so a walk may visit only this many
/// values for each byte of input.
const VISITS_PER_BYTE: usize = 64;

/// Collections and options take stack too, although `max_depth` counts only structs and enums.
const FRAMES_PER_LEVEL: usize = 4;

/// A value that holds no other.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Scalar<'a> {
    Number(Numeric),
    Bool(bool),
    Char(char),
    String(&'a str),
    Blob(&'a [u8]),
    Duration(Duration),
}

/// The start of a value, with the types of the values that follow as its children.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Head<'a> {
    Scalar(&'a Type, Scalar<'a>),
    Optional(Option<&'a Type>),
    /// Of an enum or a `Result`: its index, its name and what it holds.
    Variant(usize, &'a str, Content<'a>),
    Fields(&'a [Field]),
    Tuple(&'a [Type]),
    Array(&'a Type, usize),
    List(&'a Type, usize),
    Set(&'a Type, usize),
    Map(&'a [Type; 2], usize),
}

impl<'a> Head<'a> {
    /// The values that follow, in order. A map's keys and values take turns.
    pub(crate) fn children(self) -> impl ExactSizeIterator<Item = Content<'a>> {
        let count = match self {
            Self::Scalar(..) | Self::Optional(None) | Self::Variant(.., Content::Fields([])) => 0,
            Self::Optional(Some(_)) | Self::Variant(..) => 1,
            Self::Fields(fields) => fields.len(),
            Self::Tuple(items) => items.len(),
            Self::Array(_, length) | Self::List(_, length) | Self::Set(_, length) => length,
            Self::Map(_, length) => length.saturating_mul(2),
        };
        (0..count).map(move |index| match self {
            Self::Variant(.., content) => content,
            Self::Optional(Some(ty))
            | Self::Array(ty, _)
            | Self::List(ty, _)
            | Self::Set(ty, _) => ty.into(),
            Self::Fields(fields) => Content::Type(&fields[index].ty),
            Self::Tuple(items) => Content::Type(&items[index]),
            Self::Map(pair, _) => Content::Type(&pair[index % 2]),
            Self::Scalar(..) | Self::Optional(None) => unreachable!("it has no children"),
        })
    }
}

/// A position in a payload.
#[doc(hidden)]
pub struct Cursor<'a> {
    shape: &'a Shape,
    input: Reader<'a>,
    allowance: Allowance,
}

impl<'a> Cursor<'a> {
    pub fn new(shape: &'a Shape, payload: &'a [u8], limits: &Limits) -> Self {
        Self {
            shape,
            input: Reader::new(payload, limits),
            allowance: Allowance::new(payload.len(), limits),
        }
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.input.rest
    }

    /// Fails if bytes are left.
    pub(crate) fn finish(self) -> Result<()> {
        self.input.finish()
    }

    /// Reads up to a value's first child. This applies no limits, so the payload must be this
    /// build's own, or have passed [`skip`](Self::skip).
    #[inline]
    pub(crate) fn head(&mut self, content: Content<'a>) -> Result<Head<'a>> {
        let ty = match content {
            Content::Type(ty) => ty,
            Content::Fields(fields) => return Ok(Head::Fields(fields)),
        };
        Ok(match ty {
            Type::Optional(item) => Head::Optional(self.is_some()?.then_some(item)),
            Type::Result(both) => {
                let (index, ty) = self.variant(&both[..])?;
                Head::Variant(index, RESULT_VARIANTS[index], ty.into())
            }
            Type::List(item) => Head::List(item, self.input.length()?),
            Type::Set(item) => Head::Set(item, self.input.length()?),
            Type::Map(pair) => Head::Map(pair, self.input.length()?),
            Type::Array(item, length) => Head::Array(item, *length),
            Type::Tuple(items) => Head::Tuple(items),
            Type::Named(index) => match &self.shape.definitions[*index].body {
                Body::Struct(fields) => Head::Fields(fields),
                Body::Enum(variants) => {
                    let (index, variant) = self.variant(variants)?;
                    Head::Variant(index, &variant.name, Content::Fields(&variant.fields))
                }
            },
            scalar => Head::Scalar(scalar, self.scalar(scalar)?),
        })
    }

    /// Reads a whole value, and lets `join` make a `T` of each head and its children's `T`s. Like
    /// [`head`](Self::head), it applies no limits.
    pub fn fold<T>(
        &mut self,
        content: Content<'a>,
        join: &impl Fn(Head<'a>, Vec<T>) -> Result<T>,
    ) -> Result<T> {
        let head = self.head(content)?;
        let children = head.children().map(|child| self.fold(child, join));
        join(head, children.collect::<Result<_>>()?)
    }

    #[inline(always)]
    pub(crate) fn scalar(&mut self, ty: &Type) -> Result<Scalar<'a>> {
        let input = &mut self.input;
        Ok(match ty {
            Type::Number(number) => Scalar::Number(number.read(input)?),
            Type::Packed(number) => Scalar::Number(number.read_packed(input)?),
            Type::Bool => Scalar::Bool(input.bool()?),
            Type::Char => Scalar::Char(input.char()?),
            Type::String => Scalar::String(input.str()?),
            Type::Duration => Scalar::Duration(Duration::decode(input)?),
            _ => Scalar::Blob(input.bytes()?),
        })
    }

    pub(crate) fn is_some(&mut self) -> Result<bool> {
        self.input.bool()
    }

    /// Reads which of `variants` follows.
    pub(crate) fn variant<'v, V>(&mut self, variants: &'v [V]) -> Result<(usize, &'v V)> {
        let index = self.input.variant()?;
        let variant = variants.get(index as usize);
        let variant = variant.ok_or_else(|| unknown_variant(index))?;
        Ok((index as usize, variant))
    }

    /// Lets `read` take one value. Every recursion over unchecked bytes goes through here.
    pub(crate) fn visit<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.allowance.enter()?;
        let value = read(self);
        self.allowance.leave();
        value
    }

    /// Lets `read` take a struct or an enum, which counts towards `Limits::max_depth`.
    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.input.enter()?;
        let value = read(self);
        self.input.leave();
        value
    }

    /// Reads a collection's length, then lets `items` read that many.
    pub(crate) fn collection<T>(
        &mut self,
        items: impl FnOnce(&mut Self, usize) -> Result<T>,
    ) -> Result<T> {
        let start = self.input.start_collection()?;
        let value = items(self, start.to_read)?;
        self.input.end_collection(start).map(|()| value)
    }

    /// Checks one value and returns its bytes.
    pub(crate) fn skip(&mut self, ty: &Type) -> Result<&'a [u8]> {
        let start = self.rest();
        self.skip_all([ty])?;
        Ok(&start[..start.len() - self.rest().len()])
    }

    /// Checks a blob against its structure. All blobs of a payload share this cursor's limits.
    pub(crate) fn check_blob(&mut self, structure: &'a Shape, bytes: &'a [u8]) -> Result<()> {
        (self.shape, self.input.rest) = (structure, bytes);
        self.skip(&structure.root)?;
        self.input.clone().finish()
    }

    pub(crate) fn skip_fields(&mut self, fields: &[Field]) -> Result<()> {
        self.skip_all(fields.iter().map(|field| &field.ty))
    }

    fn skip_all<'t>(&mut self, types: impl IntoIterator<Item = &'t Type>) -> Result<()> {
        let skip = |ty| self.visit(|cursor| cursor.skip_inside(ty));
        types.into_iter().try_for_each(skip)
    }

    fn skip_inside(&mut self, ty: &Type) -> Result<()> {
        match ty {
            Type::Optional(item) if self.is_some()? => self.skip_all([&**item]),
            Type::Optional(_) => Ok(()),
            Type::Result(both) => self.variant(&both[..]).and_then(|it| self.skip_all([it.1])),
            Type::List(_) | Type::Set(_) | Type::Map(_) => {
                self.collection(|cursor, length| cursor.skip_items(ty.arguments(), length))
            }
            Type::Array(_, length) => self.skip_items(ty.arguments(), *length),
            Type::Tuple(items) => self.skip_all(items),
            Type::Named(index) => self.nested(|cursor| {
                let fields = match &cursor.shape.definitions[*index].body {
                    Body::Struct(fields) => fields,
                    Body::Enum(variants) => &cursor.variant(variants)?.1.fields,
                };
                cursor.skip_fields(fields)
            }),
            scalar => self.scalar(scalar).map(drop),
        }
    }

    fn skip_items(&mut self, item: &[Type], length: usize) -> Result<()> {
        if let [Type::Number(Number::U8)] = item {
            return self.input.raw(length).map(drop);
        }
        (0..length).try_for_each(|_| self.skip_all(item))
    }
}

/// Keeps the time and stack of one walk over a shape in proportion to its input.
pub(crate) struct Allowance {
    visits: usize,
    frames: usize,
    limits: Limits,
}

impl Allowance {
    pub(crate) fn new(input_bytes: usize, limits: &Limits) -> Self {
        let visits = input_bytes.saturating_mul(VISITS_PER_BYTE);
        let levels = limits.max_depth.saturating_add(8);
        Self {
            visits: visits.saturating_add(limits.max_empty_items.saturating_mul(4)),
            frames: levels.saturating_mul(FRAMES_PER_LEVEL),
            limits: *limits,
        }
    }

    #[inline]
    pub(crate) fn enter(&mut self) -> Result<()> {
        if self.visits == 0 {
            let error = Error::new(ErrorKind::Limit, "too many values take no bytes");
            return Err(error.with_hint(Hint::RaiseLimit("max_empty_items")));
        }
        if self.frames == 0 {
            return Err(Budget::new(&self.limits).too_deep());
        }
        self.visits -= 1;
        self.frames -= 1;
        Ok(())
    }

    pub(crate) fn leave(&mut self) {
        self.frames += 1;
    }
}
