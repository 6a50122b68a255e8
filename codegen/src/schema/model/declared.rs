//! The structs and enums of a version.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::rc::Rc;

use super::{Container, Leaf, Type, Value};
use crate::schema::error::Span;
use crate::schema::syntax::ty::instance_name;

/// A declared type, or one instance of a generic one. It survives renames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeId(pub(in crate::schema) usize);

/// The declared types of a version.
#[derive(Clone, Debug, Default)]
pub struct Types(pub(in crate::schema) BTreeMap<TypeId, Rc<Declaration>>);

impl Types {
    /// Each type, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Declaration)> {
        self.0.iter().map(|(id, declaration)| (*id, &**declaration))
    }

    /// Whether the type exists in this version.
    pub fn contains(&self, id: TypeId) -> bool {
        self.0.contains_key(&id)
    }

    /// Each type with its full name, in byte order of those.
    pub fn by_name(&self) -> BTreeMap<String, TypeId> {
        self.0.keys().map(|id| (self.name(*id), *id)).collect()
    }

    /// The name with any arguments: `Slot<Item>`.
    pub fn name(&self, id: TypeId) -> String {
        let args = self[id].args.iter().map(|arg| match arg {
            Argument::Type(ty) => self.spell(ty),
            Argument::Const(number) => number.to_string(),
        });
        instance_name(&self[id].name, &args.collect::<Vec<_>>())
    }

    /// The name of a struct, or of an enum and one of its variants: `Kind.Gem`.
    pub fn path(&self, id: TypeId, variant: Option<&str>) -> String {
        match variant {
            Some(variant) => format!("{}.{variant}", self.name(id)),
            None => self.name(id),
        }
    }

    /// The type, the variant and the field that a path names, if they exist.
    pub fn member<'p>(&self, path: &'p str) -> Option<(TypeId, Option<&'p str>, Option<&'p str>)> {
        let (owner, rest) = path.split_once('.')?;
        let id = self.0.keys().copied().find(|id| self.name(*id) == owner)?;
        let (variant, field) = match (&self[id].body, rest.split_once('.')) {
            (Body::Struct(_), _) => (None, Some(rest)),
            (Body::Enum(_), None) => (Some(rest), None),
            (Body::Enum(_), Some((variant, field))) => (Some(variant), Some(field)),
        };
        let fields = self[id].body.record(variant)?;
        let exists = field.is_none_or(|it| fields.contains_key(&FieldName::new(it)));
        exists.then_some((id, variant, field))
    }

    /// The name of the generated type: `SlotOfItem` for `Slot<Item>`.
    pub fn identifier(&self, id: TypeId) -> String {
        let args = self[id].args.iter().map(|arg| match arg {
            Argument::Type(ty) => self.words(ty),
            Argument::Const(number) => number.to_string().replace('-', "Minus"),
        });
        of(self[id].name.clone(), args)
    }

    fn words(&self, ty: &Type) -> String {
        match ty.unboxed() {
            Type::Leaf(Leaf::Packed(number)) => format!("Packed{}", capitalized(number)),
            Type::Leaf(leaf) => capitalized(leaf),
            Type::Container(container, parts) => {
                let name = match container {
                    Container::Array(length) => format!("Array{length}"),
                    Container::Tuple => format!("Tuple{}", parts.len()),
                    _ => container.name().to_owned(),
                };
                of(name, parts.iter().map(|part| self.words(part)))
            }
            Type::Declared(id) => self.identifier(*id),
        }
    }

    /// The one spelling of a type, which leaves out `Box`.
    pub fn spell(&self, ty: &Type) -> String {
        match ty {
            Type::Leaf(leaf) => leaf.to_string(),
            Type::Container(container, parts) => {
                container.spell(&parts.iter().map(|ty| self.spell(ty)).collect::<Vec<_>>())
            }
            Type::Declared(id) => self.name(*id),
        }
    }
}

fn of(name: String, args: impl Iterator<Item = String>) -> String {
    let args: Vec<_> = args.collect();
    if args.is_empty() {
        name
    } else {
        format!("{name}Of{}", args.join("And"))
    }
}

fn capitalized(built_in: &impl Display) -> String {
    let mut name = built_in.to_string();
    name[..1].make_ascii_uppercase();
    name
}

impl std::ops::Index<TypeId> for Types {
    type Output = Declaration;

    fn index(&self, id: TypeId) -> &Declaration {
        &self.0[&id]
    }
}

/// A struct or an enum.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Without arguments.
    pub name: String,
    /// The arguments of this instance of a generic type.
    pub args: Vec<Argument>,
    /// What it holds.
    pub body: Body,
    /// Where it was given its name.
    pub span: Span,
}

/// An argument of a generic type.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A type.
    Type(Type),
    /// The value of a const parameter.
    Const(i128),
}

/// The contents of a declared type.
#[derive(Clone, Debug)]
pub enum Body {
    /// A struct's fields.
    Struct(Fields),
    /// An enum's variants, in the order of the wire.
    Enum(BTreeMap<String, Fields>),
}

/// Fields in the order of the wire. All have names, or they are numbered `0..n`.
pub type Fields = BTreeMap<FieldName, Field>;

/// A field of a struct or a variant.
#[derive(Clone, Debug)]
pub struct Field {
    /// With each `Box` that the schema wrote.
    pub ty: Type,
    /// What a save that is matched by name gets if it lacks the field.
    pub default: Option<Value>,
}

/// How a field is known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FieldName {
    /// In a tuple struct or variant.
    Position(usize),
    /// Anywhere else.
    Named(String),
}

impl FieldName {
    /// A position if `text` is a plain number, or else a name.
    pub fn new(text: &str) -> Self {
        match text.parse::<usize>() {
            Ok(position) if position.to_string() == text => Self::Position(position),
            _ => Self::Named(text.to_owned()),
        }
    }
}

impl Display for FieldName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Position(position) => position.fmt(f),
            Self::Named(name) => name.fmt(f),
        }
    }
}

impl Body {
    /// The fields of the struct, or those of each variant with its name.
    pub fn records(&self) -> Vec<(Option<&str>, &Fields)> {
        match self {
            Self::Struct(fields) => vec![(None, fields)],
            Self::Enum(variants) => variants.iter().map(|(n, f)| (Some(&**n), f)).collect(),
        }
    }

    /// The fields of the struct, or of the variant with that name.
    pub fn record(&self, variant: Option<&str>) -> Option<&Fields> {
        match self {
            Self::Struct(fields) => Some(fields),
            Self::Enum(variants) => variants.get(variant?),
        }
    }

    pub(in crate::schema) fn field_mut(
        &mut self,
        variant: Option<&str>,
        name: &str,
    ) -> Option<&mut Field> {
        let fields = match self {
            Self::Struct(fields) => fields,
            Self::Enum(variants) => variants.get_mut(variant?)?,
        };
        fields.get_mut(&FieldName::new(name))
    }

    /// The type of every field.
    pub fn field_types(&self) -> impl Iterator<Item = &Type> {
        let fields = self.records().into_iter().flat_map(|(_, f)| f.values());
        fields.map(|field| &field.ty)
    }
}

impl Declaration {
    /// Its arguments that are types.
    pub fn type_args(&self) -> impl Iterator<Item = &Type> {
        self.args.iter().filter_map(|arg| match arg {
            Argument::Type(ty) => Some(ty),
            Argument::Const(_) => None,
        })
    }
}
