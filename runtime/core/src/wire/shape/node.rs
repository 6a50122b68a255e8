//! Shapes as constants.

use super::{Depth, Number, depth};
use crate::Result;
use crate::wire::{Data, Writer};
use std::any::TypeId;

/// Writes the value that a field gets when a save lacks it.
pub(crate) type WriteDefault = fn(&mut Writer) -> Result<()>;

/// A type, described to some depth.
#[derive(Debug)]
pub enum Node {
    /// A type that needs no declaration, and its arguments.
    Builtin(Builtin, &'static [&'static Node]),
    /// An array's length, or a const argument.
    Const(i128),
    /// A struct or an enum.
    Named(NamedNode),
    /// Where the depth ran out. Only run time can go on.
    Later(fn() -> &'static Node),
}

/// The types that need no declaration.
#[derive(Clone, Copy, Debug)]
pub enum Builtin {
    Number(Number),
    Bool,
    Char,
    String,
    Blob,
    Duration,
    Packed,
    Option,
    Result,
    Vec,
    Set,
    Map,
    Array,
    Tuple,
}

/// A struct or an enum.
#[derive(Debug)]
pub struct NamedNode {
    pub(crate) name: &'static str,
    /// The Rust path, which tells apart two types under one name. It is never saved.
    pub(crate) origin: &'static str,
    pub(crate) id: fn() -> TypeId,
    /// The schema that the type is a root of.
    pub(crate) schema: Option<&'static str>,
    /// For a type of a schema's last version, its place in `Schema::types`.
    pub(crate) index: Option<usize>,
    pub(crate) arguments: &'static [&'static Node],
    pub(crate) body: BodyNode,
}

#[derive(Debug)]
pub(crate) enum BodyNode {
    Struct(&'static [FieldNode]),
    Enum(&'static [VariantNode]),
}

/// A variant of an enum.
#[derive(Debug)]
pub struct VariantNode {
    pub(crate) name: &'static str,
    pub(crate) fields: &'static [FieldNode],
}

/// A field of a struct or a variant.
#[derive(Debug)]
pub struct FieldNode {
    pub(crate) name: &'static str,
    pub(crate) ty: &'static Node,
    pub(crate) default: Option<WriteDefault>,
}

impl Node {
    /// Describes the struct `T`.
    pub const fn of_struct<T: Data>(
        name: &'static str,
        origin: &'static str,
        fields: &'static [FieldNode],
    ) -> Self {
        Self::named::<T>(name, origin, BodyNode::Struct(fields))
    }

    /// Describes the enum `T`.
    pub const fn of_enum<T: Data>(
        name: &'static str,
        origin: &'static str,
        variants: &'static [VariantNode],
    ) -> Self {
        Self::named::<T>(name, origin, BodyNode::Enum(variants))
    }

    const fn named<T: Data>(name: &'static str, origin: &'static str, body: BodyNode) -> Self {
        Self::Named(NamedNode {
            name,
            origin,
            id: typeid::of::<T>,
            schema: match T::BINDING {
                Some(binding) => Some(binding.schema()),
                None => None,
            },
            index: None,
            arguments: &[],
            body,
        })
    }

    /// Adds a generic type's arguments.
    #[must_use]
    pub const fn with_arguments(mut self, arguments: &'static [&'static Node]) -> Self {
        if let Self::Named(named) = &mut self {
            named.arguments = arguments;
        }
        self
    }

    /// Adds a type's place in its schema's last version.
    #[must_use]
    pub const fn with_index(mut self, index: usize) -> Self {
        if let Self::Named(named) = &mut self {
            named.index = Some(index);
        }
        self
    }

    /// Describes a type argument of a type that is described to depth `D`.
    pub const fn argument<T: Data, D: Depth>() -> &'static Self {
        depth::child::<T, D>()
    }

    pub(crate) fn resolve(&'static self) -> &'static Self {
        match self {
            Self::Later(node) => node(),
            node => node,
        }
    }
}

impl VariantNode {
    /// Describes a variant.
    pub const fn new(name: &'static str, fields: &'static [FieldNode]) -> Self {
        Self { name, fields }
    }
}

impl FieldNode {
    /// Describes a field of a type that is described to depth `D`.
    pub const fn new<T: Data, D: Depth>(name: &'static str) -> Self {
        Self {
            name,
            ty: depth::child::<T, D>(),
            default: None,
        }
    }

    /// Adds what the field gets when a save lacks it.
    #[must_use]
    pub const fn or(mut self, default: WriteDefault) -> Self {
        self.default = Some(default);
        self
    }
}

impl Builtin {
    /// The name in a schema. Arrays and tuples are written with brackets instead.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Number(number) => number.name(),
            Self::Bool => "bool",
            Self::Char => "char",
            Self::String => "String",
            Self::Blob => "Blob",
            Self::Duration => "Duration",
            Self::Packed => "Packed",
            Self::Option => "Option",
            Self::Result => "Result",
            Self::Vec => "Vec",
            Self::Set => "Set",
            Self::Map => "Map",
            Self::Array => "[;]",
            Self::Tuple => "()",
        }
    }
}
