//! A shape's types as the file sees them, and trees from payloads.

use super::node::{Entry, Keys, Node, Table};
use super::scalar;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Content, Cursor, Described, Head, Scalar};
use savegame_core::value::shape::{Field, Shape, Type};
use savegame_core::{Limits, Result};

/// A type, or what a variant holds.
#[derive(Clone, Copy)]
pub(super) enum Of<'a> {
    Type(&'a Type),
    Fields(&'a [Field]),
    /// An entry of a map whose keys are not text.
    Pair(&'a [Type; 2]),
}

/// How a type is written.
pub(super) enum Form<'a> {
    Scalar(&'a Type),
    Option(Of<'a>),
    /// A one-field tuple struct or variant, which is written as its field.
    Wrapper(Of<'a>),
    List(Of<'a>),
    Tuple(Vec<Of<'a>>),
    Struct(&'a [Field]),
    Map(Keys, Of<'a>, Of<'a>),
    Enum(Vec<(&'a str, Option<Of<'a>>)>),
}

impl<'a> Of<'a> {
    pub(super) fn form(self, shape: &'a Shape) -> Form<'a> {
        let ty = match self {
            Self::Type(ty) => ty,
            Self::Pair(pair) => return Form::Tuple(pair.iter().map(Of::Type).collect()),
            Self::Fields([only]) if only.is_positional() => {
                return Form::Wrapper(Of::Type(&only.ty));
            }
            Self::Fields(fields) if fields.iter().any(Field::is_positional) => {
                return Form::Tuple(fields.iter().map(|it| Of::Type(&it.ty)).collect());
            }
            Self::Fields(fields) => return Form::Struct(fields),
        };
        match ty {
            Type::Optional(item) => Form::Option(Of::Type(item)),
            Type::List(item) | Type::Set(item) => Form::List(Of::Type(item)),
            Type::Array(item, length) => Form::Tuple(vec![Of::Type(item); *length]),
            Type::Tuple(items) => Form::Tuple(items.iter().map(Of::Type).collect()),
            Type::Map(pair) => match Of::Type(&pair[0]).as_keys(shape) {
                Some(keys) => Form::Map(keys, Of::Type(&pair[0]), Of::Type(&pair[1])),
                None => Form::List(Of::Pair(pair)),
            },
            _ if let Some(fields) = Content::Type(ty).fields(shape) => {
                Of::Fields(fields).form(shape)
            }
            Type::Named(_) | Type::Result(_) => {
                let variant = |(name, content)| match content {
                    Content::Fields([]) => (name, None),
                    Content::Fields(fields) => (name, Some(Of::Fields(fields))),
                    Content::Type(ty) => (name, Some(Of::Type(ty))),
                };
                let variants = Content::Type(ty).variants(shape);
                Form::Enum(variants.into_iter().map(variant).collect())
            }
            scalar => Form::Scalar(scalar),
        }
    }

    fn as_keys(self, shape: &Shape) -> Option<Keys> {
        if let Self::Type(Type::Map(_)) = self {
            return None;
        }
        match self.form(shape) {
            Form::Scalar(Type::Number(number)) if number.is_float() => None,
            Form::Scalar(Type::String | Type::Char | Type::Number(_)) => Some(Keys::Text),
            Form::Wrapper(inner) => inner.as_keys(shape),
            Form::Enum(all) if all.iter().all(|it| it.1.is_none()) => Some(Keys::Variants),
            _ => None,
        }
    }
}

/// The tree of a payload that this build made.
pub(super) fn decode(shape: &Shape, ty: &Type, from: &Described) -> Result<Node> {
    let mut cursor = Cursor::new(shape, &from.payload, &Limits::default());
    cursor.fold(ty.into(), &|head, nodes| match head {
        Head::Scalar(_, Scalar::Blob(bytes)) => {
            scalar::blob(bytes, from.structure_of(bytes)).map(Node::Scalar)
        }
        head => join(shape, head, nodes),
    })
}

fn join(shape: &Shape, head: Head<'_>, mut nodes: Vec<Node>) -> Result<Node> {
    Ok(match head {
        Head::Scalar(ty, value) => Node::Scalar(scalar::leaf(ty, value)?),
        Head::Optional(_) => Node::Option(nodes.pop().map(Box::new)),
        Head::Variant(index, name, _) => variant_of(index, name, nodes.pop()),
        Head::Fields([only]) if only.is_positional() => nodes.remove(0),
        Head::Fields(fields) if !fields.iter().any(Field::is_positional) => {
            struct_of(fields, nodes)
        }
        Head::Fields(_) | Head::Tuple(_) | Head::Array(..) => Node::Tuple(nodes),
        Head::List(..) | Head::Set(..) => Node::List(nodes),
        Head::Map([key, _], _) => {
            let mut nodes = nodes.into_iter();
            let pairs = std::iter::from_fn(|| nodes.next().zip(nodes.next()));
            match Of::Type(key).as_keys(shape) {
                Some(keys) => {
                    let entries = pairs.map(|(key, value)| map_entry(&key, value)).collect();
                    Node::Table(Table { keys, entries })
                }
                None => Node::List(pairs.map(|(k, v)| Node::Tuple(vec![k, v])).collect()),
            }
        }
    })
}

pub(super) fn struct_of(fields: &[Field], values: Vec<Node>) -> Node {
    let entry = |(field, value): (&Field, Node)| Entry {
        name: field.name.clone(),
        key: Vec::new(),
        value,
    };
    Node::Table(Table {
        keys: Keys::Fields,
        entries: fields.iter().zip(values).map(entry).collect(),
    })
}

pub(super) fn variant_of(index: usize, name: &str, fields: Option<Node>) -> Node {
    Node::Variant {
        index,
        name: name.to_owned(),
        fields: fields.map(Box::new),
    }
}

pub(super) fn map_entry(key: &Node, value: Node) -> Entry {
    let (toml, key) = (key.to_toml(), key.to_payload().payload);
    let name = toml.as_str().map_or_else(|| toml.to_string(), Into::into);
    Entry { name, key, value }
}
