//! A type or a variant's fields, which paths, JSON and TOML treat alike.

use super::{Body, Field, Shape, Type};

pub(super) const RESULT_VARIANTS: [&str; 2] = ["Ok", "Err"];

/// What a stretch of a payload holds.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub enum Content<'a> {
    Type(&'a Type),
    /// The fields of a variant.
    Fields(&'a [Field]),
}

impl<'a> From<&'a Type> for Content<'a> {
    fn from(ty: &'a Type) -> Self {
        Self::Type(ty)
    }
}

impl<'a> Content<'a> {
    /// The fields of a struct or a variant.
    pub fn fields(self, shape: &'a Shape) -> Option<&'a [Field]> {
        match self {
            Self::Fields(fields) => Some(fields),
            Self::Type(Type::Named(index)) => match &shape.definitions[*index].body {
                Body::Struct(fields) => Some(fields),
                Body::Enum(_) => None,
            },
            Self::Type(_) => None,
        }
    }

    /// The type inside a one-field tuple struct or variant.
    pub(crate) fn only_field(self, shape: &'a Shape) -> Option<&'a Type> {
        match self.fields(shape)? {
            [field] if field.is_positional() => Some(&field.ty),
            _ => None,
        }
    }

    /// The variants of an enum or a `Result`, in the order of their indices.
    pub fn variants(self, shape: &'a Shape) -> Vec<(&'a str, Self)> {
        match self {
            Self::Type(Type::Result(both)) => {
                let types = both.iter().map(Self::Type);
                RESULT_VARIANTS.into_iter().zip(types).collect()
            }
            Self::Type(Type::Named(at)) if let Body::Enum(all) = &shape.definitions[*at].body => {
                let variants = all.iter().map(|it| (&*it.name, Self::Fields(&it.fields)));
                variants.collect()
            }
            _ => Vec::new(),
        }
    }

    pub(crate) fn name(self, shape: &Shape) -> String {
        match self {
            Self::Type(ty) => shape.display(ty).to_string(),
            Self::Fields([only]) if only.is_positional() => shape.display(&only.ty).to_string(),
            Self::Fields(_) => "variant".to_owned(),
        }
    }
}
