//! The plainest value of a type, for a new item or another variant.

use crate::wire::Limits;
use crate::wire::described::Descriptions;
use crate::wire::shape::{Allowance, Body, Builder, Content, Head, Numeric, Scalar, Shape, Type};
use crate::wire::value::Part;
use crate::wire::value::part::Within;
use crate::{Error, ErrorKind, Result};
use std::time::Duration;

/// What a part could be instead: a variant of its enum, or an `Option` that holds something.
pub struct Choice<'a> {
    /// The variant's name.
    pub name: &'a str,
    part: Part<'a>,
    index: usize,
    content: Content<'a>,
}

impl Choice<'_> {
    /// The variant with blank fields, as JSON.
    pub fn json(&self) -> Result<String> {
        json(self.part, self.part.content, |blanks| {
            blanks.out.variant(self.index);
            blanks.write(self.content)
        })
    }
}

/// The variants of an enum, or `Some` for an `Option` that is empty.
pub fn choices(part: Part<'_>) -> Vec<Choice<'_>> {
    let part = part.innermost();
    let choice = |(index, (name, content))| Choice {
        name,
        part,
        index,
        content,
    };
    match part.content {
        Content::Type(Type::Optional(item)) => vec![choice((1, ("Some", Content::Type(item))))],
        content => (0..)
            .zip(content.variants(part.shape))
            .map(choice)
            .collect(),
    }
}

/// Whether `null` can take the part's place.
pub fn is_optional(part: Part<'_>) -> bool {
    std::iter::successors(Some(part), |it| it.unwrapped())
        .any(|it| matches!(it.content, Content::Type(Type::Optional(_))))
}

/// Whether the part is, or only wraps, a struct of that name.
pub fn is_wrapped_in(part: Part<'_>, name: &str) -> bool {
    std::iter::successors(Some(part), |it| it.unwrapped()).any(|it| it.type_name() == name)
}

/// Whether items can be added to the part, which those of an array cannot.
pub fn is_resizable(part: Part<'_>) -> bool {
    matches!(
        part.open().0,
        Head::List(..) | Head::Set(..) | Head::Map(..)
    )
}

/// Whether a blob is in the part. A blank one is no value of the game's type.
pub fn holds_blob(part: Part<'_>) -> bool {
    part.blob().is_some() || part.children().any(|it| holds_blob(it.1))
}

/// A blank item as JSON, if the part is a `Vec` or a map.
pub fn blank_item(part: Part<'_>) -> Option<Result<String>> {
    let (Head::List(ty, _) | Head::Map([_, ty], _)) = part.open().0 else {
        return None;
    };
    Some(json(part.innermost(), ty.into(), |it| it.write(ty.into())))
}

/// A blank key as JSON, if the part is a set or a map.
pub fn blank_key(part: Part<'_>) -> Option<Result<String>> {
    let (Head::Set(ty, _) | Head::Map([ty, _], _)) = part.open().0 else {
        return None;
    };
    Some(json(part.innermost(), ty.into(), |it| it.write(ty.into())))
}

fn json<'a>(
    beside: Part<'a>,
    content: Content<'a>,
    write: impl FnOnce(&mut Blanks<'a>) -> Result<()>,
) -> Result<String> {
    let mut blanks = Blanks::new(beside.shape, &Limits::default());
    write(&mut blanks)?;
    let bytes = blanks.out.written();
    let part = Part {
        shape: beside.shape,
        content,
        bytes,
        within: Within::Payload(bytes, Descriptions::NONE),
    };
    Ok(part.to_string())
}

/// Writes zeros, empty collections, and the first variant that does not hold its own enum.
pub(super) struct Blanks<'a> {
    shape: &'a Shape,
    pub(super) out: Builder,
    allowance: Allowance,
    /// The definitions that are being written.
    open: Vec<usize>,
}

impl<'a> Blanks<'a> {
    pub(super) fn new(shape: &'a Shape, limits: &Limits) -> Self {
        /// The walk may cost what one over a payload of this many bytes may.
        const ROOM: usize = 1 << 18;
        Self {
            shape,
            out: Builder::new(limits),
            allowance: Allowance::new(ROOM, limits),
            open: Vec::new(),
        }
    }

    pub(super) fn write(&mut self, content: Content<'a>) -> Result<()> {
        self.allowance.enter()?;
        let written = match content {
            Content::Fields(fields) => fields.iter().try_for_each(|it| self.write((&it.ty).into())),
            Content::Type(ty) => self.typed(ty),
        };
        self.allowance.leave();
        written
    }

    fn typed(&mut self, ty: &'a Type) -> Result<()> {
        let scalar = match ty {
            Type::Number(_) | Type::Packed(_) => Scalar::Number(Numeric::Unsigned(0)),
            Type::Bool => Scalar::Bool(false),
            Type::Char => Scalar::Char(' '),
            Type::String => Scalar::String(""),
            Type::Blob => Scalar::Blob(&[]),
            Type::Duration => Scalar::Duration(Duration::ZERO),
            Type::Optional(_) => {
                self.out.option(false);
                return Ok(());
            }
            Type::List(_) | Type::Set(_) | Type::Map(_) => {
                self.out.collection(0);
                return Ok(());
            }
            Type::Array(item, length) => {
                return (0..*length).try_for_each(|_| self.write(Content::Type(item)));
            }
            Type::Tuple(items) => return items.iter().try_for_each(|it| self.write(it.into())),
            Type::Result(_) => return self.variant(ty),
            Type::Named(index) => return self.named(ty, *index),
        };
        self.out.scalar(ty, scalar)
    }

    fn named(&mut self, ty: &'a Type, index: usize) -> Result<()> {
        if self.open.contains(&index) {
            return Err(self.has_none(ty));
        }
        self.open.push(index);
        let written = match &self.shape.definitions[index].body {
            Body::Struct(fields) => self.write(Content::Fields(fields)),
            Body::Enum(_) => self.variant(ty),
        };
        self.open.pop();
        written
    }

    fn variant(&mut self, ty: &'a Type) -> Result<()> {
        let start = self.out.written().len();
        for (index, (_, content)) in (0..).zip(Content::Type(ty).variants(self.shape)) {
            self.out.variant(index);
            if self.write(content).is_ok() {
                return Ok(());
            }
            self.out.truncate(start);
        }
        Err(self.has_none(ty))
    }

    fn has_none(&self, ty: &Type) -> Error {
        let message = format!(
            "the save does not say what a `{}` holds",
            self.shape.display(ty)
        );
        Error::new(ErrorKind::Invalid, message)
    }
}
