//! Shapes at run time: a root type, and a table of the structs and enums that it holds.

use super::{Number, WriteDefault};
use std::fmt;

/// The structure of one section's payload.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// The type of the whole payload.
    pub root: Type,
    /// Its structs and enums, in byte order of their names so that equal shapes have equal tables.
    pub definitions: Vec<Definition>,
}

/// A type as it is saved.
// A public variant named `Vec` or `Option` would make rustc spell out the standard type's path in
// every error message of a game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    /// An integer or a float.
    Number(Number),
    /// A number that is saved at its full width.
    Packed(Number),
    /// A `bool`.
    Bool,
    /// A `char`.
    Char,
    /// Any string.
    String,
    /// Bytes that no shape describes.
    Blob,
    /// A `Duration`.
    Duration,
    /// An `Option`.
    Optional(Box<Type>),
    /// A `Result`: the types in `Ok` and in `Err`.
    Result(Box<[Type; 2]>),
    /// Any list.
    List(Box<Type>),
    /// Any set.
    Set(Box<Type>),
    /// Any map: the types of its keys and of its values.
    Map(Box<[Type; 2]>),
    /// An array, and its length.
    Array(Box<Type>, usize),
    /// A tuple.
    Tuple(Vec<Type>),
    /// A struct or an enum, as an index into [`Shape::definitions`].
    Named(usize),
}

/// A struct or an enum.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Definition {
    /// Its saved name, with any generic arguments: `Slot<Item>`.
    pub name: String,
    /// Its fields or variants.
    pub body: Body,
}

/// The members of a [`Definition`], in saved order.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// A struct's fields.
    Struct(Vec<Field>),
    /// An enum's variants.
    Enum(Vec<Variant>),
}

/// A variant of an enum.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    /// Its saved name.
    pub name: String,
    /// Its fields, in saved order.
    pub fields: Vec<Field>,
}

/// A field of a struct or a variant.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its saved name, which is `0`, `1`, … in a tuple struct or a tuple variant.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Only the shape of compiled code has defaults, and they do not count in a comparison.
    pub(crate) default: Option<WriteDefault>,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.ty == other.ty
    }
}

impl Field {
    pub(crate) fn new(name: String, ty: Type) -> Self {
        let default = None;
        Self { name, ty, default }
    }

    /// Whether this is a field of a tuple struct or a tuple variant.
    pub fn is_positional(&self) -> bool {
        self.name.starts_with(|first: char| first.is_ascii_digit())
    }
}

impl Type {
    /// The types directly inside, not counting the fields of a named one.
    pub fn arguments(&self) -> &[Type] {
        match self {
            Self::Optional(item) | Self::List(item) | Self::Set(item) | Self::Array(item, _) => {
                std::slice::from_ref(item)
            }
            Self::Result(pair) | Self::Map(pair) => &pair[..],
            Self::Tuple(items) => items,
            _ => &[],
        }
    }

    pub(crate) fn can_be_empty(&self) -> bool {
        matches!(
            self,
            Self::Optional(_) | Self::List(_) | Self::Set(_) | Self::Map(_)
        ) || self.slot_value().is_some()
    }

    /// Whether a slot map's key has this type.
    pub(crate) fn is_slot_key(&self) -> bool {
        const PART: Type = Type::Number(Number::U32);
        matches!(self, Self::Tuple(parts) if *parts == [PART, PART])
    }

    /// The type of the values, if a slot map has this type.
    pub(crate) fn slot_value(&self) -> Option<&Self> {
        let (Self::Tuple(_), [Self::Map(entry), Self::List(version)]) = (self, self.arguments())
        else {
            return None;
        };
        (entry[0].is_slot_key() && **version == Self::Number(Number::U32)).then_some(&entry[1])
    }

    pub(crate) fn holds_named(&self) -> bool {
        matches!(self, Self::Named(_)) || self.arguments().iter().any(Self::holds_named)
    }
}

impl Definition {
    /// The name without generic arguments.
    pub(crate) fn base_name(&self) -> &str {
        self.name.split('<').next().unwrap_or_default()
    }

    /// Each list of fields, under the path that leads to it: `Item`, or `Kind.Gem`.
    pub(crate) fn field_lists(&self) -> Vec<(String, &[Field])> {
        match &self.body {
            Body::Struct(fields) => vec![(self.name.clone(), fields)],
            Body::Enum(variants) => variants
                .iter()
                .map(|variant| (format!("{}.{}", self.name, variant.name), &*variant.fields))
                .collect(),
        }
    }
}

impl Shape {
    /// Writes one of this shape's types as a schema does, such as `Vec<Item>`.
    pub fn display<'a>(&'a self, ty: &'a Type) -> impl fmt::Display + 'a {
        let name_of = |index: usize| self.definitions.get(index).map_or("?", |it| &it.name);
        fmt::from_fn(move |f| write_type(f, ty, &name_of))
    }

    /// Every type, variant and field as a line, for saying how two shapes differ.
    pub(crate) fn lines(&self) -> Vec<String> {
        let all = self.definitions.iter();
        all.flat_map(|it| self.lines_of(it)).collect()
    }

    pub(crate) fn lines_of(&self, definition: &Definition) -> Vec<String> {
        let mut lines = Vec::new();
        for (owner, fields) in definition.field_lists() {
            let line =
                |field: &Field| format!("{owner}.{}: {}", field.name, self.display(&field.ty));
            lines.extend(fields.iter().map(line));
            lines.push(owner);
        }
        lines
    }
}

pub(super) fn write_type<'n>(
    f: &mut fmt::Formatter<'_>,
    ty: &Type,
    name_of: &dyn Fn(usize) -> &'n str,
) -> fmt::Result {
    let (open, close) = match ty {
        Type::Number(number) => return f.write_str(number.name()),
        Type::Packed(number) => return write!(f, "Packed<{}>", number.name()),
        Type::Named(index) => return f.write_str(name_of(*index)),
        Type::Bool => ("bool", ""),
        Type::Char => ("char", ""),
        Type::String => ("String", ""),
        Type::Blob => ("Blob", ""),
        Type::Duration => ("Duration", ""),
        Type::Optional(_) => ("Option<", ">"),
        Type::Result(_) => ("Result<", ">"),
        Type::List(_) => ("Vec<", ">"),
        Type::Set(_) => ("Set<", ">"),
        Type::Map(_) => ("Map<", ">"),
        Type::Array(..) => ("[", "]"),
        Type::Tuple(items) if items.len() == 1 => ("(", ",)"),
        Type::Tuple(_) => ("(", ")"),
    };
    f.write_str(open)?;
    for (index, argument) in ty.arguments().iter().enumerate() {
        f.write_str(if index > 0 { ", " } else { "" })?;
        write_type(f, argument, name_of)?;
    }
    if let Type::Array(_, length) = ty {
        write!(f, "; {length}")?;
    }
    f.write_str(close)
}
