//! Views into a checked value.

use crate::wire::described::{Descriptions, Structure, offset_in};
use crate::wire::shape::{Content, Cursor, Head, Numeric, Scalar, Shape, Type};
use crate::wire::{Limits, Reader};
use std::sync::Arc;
use std::time::Duration;

const CHECKED: &str = "a value's bytes are checked against its shape";

/// How many one-field tuple structs are searched for an `Option`. A shape may have a cycle of them.
const MAX_WRAPPERS: usize = 16;

/// A [`Value`](super::Value), or anything inside it.
///
/// It displays as JSON: `{}` on one line, `{:#}` indented, and `{:.60}` cut after 60 characters.
/// The text holds no control codes.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub(super) shape: &'a Shape,
    pub(super) content: Content<'a>,
    pub(super) bytes: &'a [u8],
    pub(super) within: Within<'a>,
}

/// What a [`Part`]'s shape belongs to.
#[derive(Clone, Copy)]
pub(super) enum Within<'a> {
    Payload(&'a [u8], &'a Descriptions),
    /// A blob, from its length on.
    Blob(&'a [u8]),
}

/// What a [`Part`] is. `Some`, one-field tuple structs and serde fields count as what they hold.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PartKind<'a> {
    /// An empty `Option`.
    None,
    /// A `bool`.
    Bool(bool),
    /// An unsigned integer of any width.
    Unsigned(u128),
    /// A signed integer of any width.
    Signed(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A `char`.
    Char(char),
    /// Any string.
    String(&'a str),
    /// Bytes that no shape describes, such as a serde field in a save of the first release.
    Blob(&'a [u8]),
    /// A `Duration`.
    Duration(Duration),
    /// A struct with named fields, or with none.
    Struct,
    /// A variant of an enum or a `Result`, or the `Some` around another `Option`.
    /// If it has fields, they are its one child.
    Variant(&'a str),
    /// A tuple or a tuple struct.
    Tuple,
    /// A `Vec` or an array of this length.
    List(usize),
    /// A set of this length.
    Set(usize),
    /// A map of this length.
    Map(usize),
}

/// The way from a [`Part`] to one of its children. It displays as it is written in a path.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum PathSegment<'a> {
    /// To a field, or to what a variant holds.
    Field(&'a str),
    /// To an item of a list or a tuple.
    Index(usize),
    /// To a map's value or a set's item.
    #[non_exhaustive]
    Key {
        /// Its position in saved order.
        index: usize,
        /// Its key, which in a set is the item.
        key: Part<'a>,
    },
}

impl<'a> Part<'a> {
    pub(super) fn root(shape: &'a Shape, bytes: &'a [u8], descriptions: &'a Descriptions) -> Self {
        let content = Content::Type(&shape.root);
        Self {
            shape,
            content,
            bytes,
            within: Within::Payload(bytes, descriptions),
        }
    }

    /// What it is, with its value if it has no children.
    pub fn kind(self) -> PartKind<'a> {
        kind_of(self.open().0)
    }

    /// Its type as a schema writes it, such as `Vec<Item>`.
    pub fn type_name(self) -> String {
        self.content.name(self.shape)
    }

    /// How many bytes it takes, before compression.
    pub fn size(self) -> usize {
        self.bytes.len()
    }

    /// Its fields, items or entries, in saved order.
    pub fn children(self) -> impl Iterator<Item = (PathSegment<'a>, Part<'a>)> + use<'a> {
        let parent = self.innermost();
        let (head, mut cursor) = parent.open();
        let mut contents = head.children();
        let mut next = move || {
            let content = contents.next()?;
            let bytes = match content {
                Content::Type(ty) if contents.len() > 0 => cursor.skip(ty).expect(CHECKED),
                // The last child ends where its parent does, so a long chain is read only once.
                _ => cursor.rest(),
            };
            Some(parent.child(content, bytes))
        };
        (0..).map_while(move |index| {
            let part = next()?;
            let step = match head {
                Head::Map(..) => return Some((PathSegment::Key { index, key: part }, next()?)),
                Head::Set(..) => PathSegment::Key { index, key: part },
                Head::Fields(all) if !all[index].is_positional() => {
                    PathSegment::Field(&all[index].name)
                }
                Head::Optional(_) => PathSegment::Field("Some"),
                Head::Variant(_, name, _) => PathSegment::Field(name),
                _ => PathSegment::Index(index),
            };
            Some((step, part))
        })
    }

    fn child(mut self, content: Content<'a>, bytes: &'a [u8]) -> Self {
        (self.content, self.bytes) = (content, bytes);
        self
    }

    pub(super) fn descriptions(self) -> &'a Descriptions {
        match self.within {
            Within::Payload(_, descriptions) => descriptions,
            Within::Blob(_) => Descriptions::NONE,
        }
    }

    /// The bytes of the blob that it is or wraps, whether or not they are described.
    pub(super) fn blob(mut self) -> Option<&'a [u8]> {
        while self.content != Content::Type(&Type::Blob) {
            self = self.unwrapped()?;
        }
        Reader::new(self.bytes, &Limits::NONE).bytes().ok()
    }

    /// What a `Some`, a one-field tuple struct or a described blob holds.
    pub(super) fn unwrapped(self) -> Option<Self> {
        if let (Content::Type(Type::Blob), Within::Payload(payload, descriptions)) =
            (self.content, self.within)
        {
            let shape = &descriptions.at(offset_in(payload, self.bytes))?.shape;
            return Some(Self {
                shape,
                content: Content::Type(&shape.root),
                bytes: self.blob()?,
                within: Within::Blob(self.bytes),
            });
        }
        if let Content::Type(Type::Optional(item)) = self.content
            && !may_be_null(self.shape, item, self.descriptions().structures())
        {
            let mut cursor = Cursor::new(self.shape, self.bytes, &Limits::NONE);
            let is_some = cursor.is_some().expect(CHECKED);
            return is_some.then(|| self.child(Content::Type(item), cursor.rest()));
        }
        Some(self.child(self.content.only_field(self.shape)?.into(), self.bytes))
    }

    pub(super) fn innermost(mut self) -> Self {
        while let Some(inner) = self.unwrapped() {
            self = inner;
        }
        self
    }

    /// Reads up to the first child.
    pub(super) fn open(self) -> (Head<'a>, Cursor<'a>) {
        let part = self.innermost();
        let mut cursor = Cursor::new(part.shape, part.bytes, &Limits::NONE);
        (cursor.head(part.content).expect(CHECKED), cursor)
    }
}

pub(super) fn kind_of(head: Head<'_>) -> PartKind<'_> {
    match head {
        Head::Scalar(_, Scalar::Number(Numeric::Unsigned(value))) => PartKind::Unsigned(value),
        Head::Scalar(_, Scalar::Number(Numeric::Signed(value))) => PartKind::Signed(value),
        Head::Scalar(_, Scalar::Number(Numeric::F32(value))) => PartKind::F32(value),
        Head::Scalar(_, Scalar::Number(Numeric::F64(value))) => PartKind::F64(value),
        Head::Scalar(_, Scalar::Bool(value)) => PartKind::Bool(value),
        Head::Scalar(_, Scalar::Char(value)) => PartKind::Char(value),
        Head::Scalar(_, Scalar::String(text)) => PartKind::String(text),
        Head::Scalar(_, Scalar::Blob(bytes)) => PartKind::Blob(bytes),
        Head::Scalar(_, Scalar::Duration(value)) => PartKind::Duration(value),
        Head::Optional(None) => PartKind::None,
        Head::Optional(Some(_)) => PartKind::Variant("Some"),
        Head::Variant(_, name, _) => PartKind::Variant(name),
        Head::Fields([first, ..]) if first.is_positional() => PartKind::Tuple,
        Head::Fields(_) => PartKind::Struct,
        Head::Tuple(_) => PartKind::Tuple,
        Head::Array(_, length) | Head::List(_, length) => PartKind::List(length),
        Head::Set(_, length) => PartKind::Set(length),
        Head::Map(_, length) => PartKind::Map(length),
    }
}

/// Whether a value of `ty` can be `null`, so that a `Some` around it has to be spelt out. A blob
/// may have any of the structures in `blobs`.
pub(super) fn may_be_null<'a>(
    shape: &'a Shape,
    mut ty: &'a Type,
    blobs: &[Arc<Structure>],
) -> bool {
    for _ in 0..MAX_WRAPPERS {
        match Content::Type(ty).only_field(shape) {
            Some(inner) => ty = inner,
            None if *ty == Type::Blob => {
                return (blobs.iter()).any(|it| may_be_null(&it.shape, &it.shape.root, &[]));
            }
            None => return matches!(ty, Type::Optional(_)),
        }
    }
    true
}
