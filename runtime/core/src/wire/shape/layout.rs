//! The shape of a compiled type, built once from its nodes.

use super::table::write_type;
use super::{At, Body, BodyNode, Builtin, Definition, Field, FieldNode, NamedNode, Node, node};
use super::{Shape, Type, Variant};
use crate::wire::Data;
use crate::{Error, ErrorKind, Result};
use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{PoisonError, RwLock};

/// A value for each Rust type, made on first use and kept for good.
pub(crate) struct PerType<V: 'static>(RwLock<BTreeMap<TypeId, &'static V>>);

impl<V> PerType<V> {
    pub(crate) const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub(crate) fn get(&self, id: TypeId, make: &dyn Fn() -> Result<V>) -> Result<&'static V> {
        if let Some(known) = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id)
        {
            return Ok(known);
        }
        let value = make()?;
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        Ok(all.entry(id).or_insert_with(|| Box::leak(Box::new(value))))
    }
}

/// A compiled type's shape, in both forms.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(crate) shape: Shape,
    pub(crate) bytes: Vec<u8>,
    /// The root type as a schema writes it.
    pub(crate) name: String,
    /// Each root of a schema that the type is or holds, and the name of that schema.
    pub(crate) roots: Vec<(&'static str, &'static str)>,
    /// Each struct and enum that the type is or holds, with its name in a schema.
    pub(crate) named: Vec<(TypeId, String)>,
}

impl Layout {
    pub(crate) fn of<T: Data>() -> Result<&'static Self> {
        static LAYOUTS: PerType<Layout> = PerType::new();
        LAYOUTS.get(typeid::of::<T>(), &|| Self::new(node::<T, At<0>>()))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.named.iter().any(|(_, it)| it == name)
    }

    fn new(root: &'static Node) -> Result<Self> {
        let types = NamedTypes::under(root);
        let mut definitions: Vec<Definition> = Vec::new();
        let mut previous = None;
        for (name, named) in &types.sorted {
            let definition = types.definition(name, named);
            match (definitions.last(), previous.replace(named)) {
                (Some(last), Some(twin)) if last.name == *name => {
                    check_twins((last, twin), (&definition, named))?;
                }
                _ => definitions.push(definition),
            }
        }
        let root = types.ty(root);
        let shape = Shape { root, definitions };
        let bytes = shape.to_bytes();
        // Whatever saves also loads.
        Shape::from_bytes(&bytes).map_err(|error| error.with_kind(ErrorKind::Unsavable))?;
        let name = shape.display(&shape.root).to_string();
        let named = types.sorted.iter().map(|(_, named)| named);
        let roots = named
            .filter_map(|named| Some((named.name, named.schema?)))
            .collect();
        let named = types.sorted.into_iter();
        Ok(Self {
            named: named.map(|(name, node)| ((node.id)(), name)).collect(),
            shape,
            bytes,
            name,
            roots,
        })
    }
}

/// Two Rust types may share a name only if no load could tell them apart.
fn check_twins(a: (&Definition, &NamedNode), b: (&Definition, &NamedNode)) -> Result<()> {
    let has_defaults = |definition: &Definition| {
        let lists = definition.field_lists();
        lists
            .iter()
            .flat_map(|list| list.1)
            .any(|field| field.default.is_some())
    };
    if a.0 == b.0 && (a.1.origin == b.1.origin || !(has_defaults(a.0) || has_defaults(b.0))) {
        return Ok(());
    }
    let message = format!(
        "two different types are saved as `{}`: `{}` and `{}`; give one of them \
         `#[save(name = \"..\")]`",
        a.0.name, a.1.origin, b.1.origin
    );
    Err(Error::new(ErrorKind::Mismatch, message))
}

/// Every struct and enum under a root.
struct NamedTypes {
    sorted: Vec<(String, &'static NamedNode)>,
    /// Types under one name have one index.
    indices: HashMap<TypeId, usize>,
}

impl NamedTypes {
    fn under(root: &'static Node) -> Self {
        let mut sorted = Vec::new();
        let mut indices = HashMap::new();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            match node.resolve() {
                Node::Builtin(_, arguments) => pending.extend(*arguments),
                Node::Named(named) if indices.insert((named.id)(), 0).is_none() => {
                    sorted.push((full_name(named), named));
                    pending.extend(named.arguments);
                    match named.body {
                        BodyNode::Struct(fields) => pending.extend(fields.iter().map(|f| f.ty)),
                        BodyNode::Enum(variants) => {
                            pending.extend(variants.iter().flat_map(|v| v.fields).map(|f| f.ty));
                        }
                    }
                }
                _ => {}
            }
        }
        sorted.sort_by(|a, b| (&a.0, a.1.origin).cmp(&(&b.0, b.1.origin)));
        for (index, twins) in sorted.chunk_by(|a, b| a.0 == b.0).enumerate() {
            indices.extend(twins.iter().map(|(_, named)| ((named.id)(), index)));
        }
        Self { sorted, indices }
    }

    fn definition(&self, name: &str, named: &NamedNode) -> Definition {
        let fields = |fields: &[FieldNode]| {
            let field = |field: &FieldNode| Field {
                name: field.name.to_owned(),
                ty: self.ty(field.ty),
                default: field.default,
            };
            fields.iter().map(field).collect()
        };
        let body = match named.body {
            BodyNode::Struct(list) => Body::Struct(fields(list)),
            BodyNode::Enum(variants) => Body::Enum(
                variants
                    .iter()
                    .map(|variant| Variant {
                        name: variant.name.to_owned(),
                        fields: fields(variant.fields),
                    })
                    .collect(),
            ),
        };
        let name = name.to_owned();
        Definition { name, body }
    }

    fn ty(&self, node: &'static Node) -> Type {
        to_type(node, &mut |named| self.indices[&(named.id)()])
    }
}

fn full_name(named: &NamedNode) -> String {
    if named.arguments.is_empty() {
        return named.name.to_owned();
    }
    let argument = |node: &&'static Node| match node.resolve() {
        Node::Const(value) => value.to_string(),
        node => {
            let mut names = Vec::new();
            let ty = to_type(node, &mut |named| {
                names.push(full_name(named));
                names.len() - 1
            });
            fmt::from_fn(|f| write_type(f, &ty, &|index| &names[index])).to_string()
        }
    };
    let arguments: Vec<_> = named.arguments.iter().map(argument).collect();
    format!("{}<{}>", named.name, arguments.join(", "))
}

fn to_type(node: &'static Node, index_of: &mut dyn FnMut(&NamedNode) -> usize) -> Type {
    let (builtin, arguments) = match node.resolve() {
        Node::Builtin(builtin, arguments) => (*builtin, *arguments),
        Node::Named(named) => return Type::Named(index_of(named)),
        node => unreachable!("{node:?} is not a type"),
    };
    let mut inner = |node| to_type(node, index_of);
    match (builtin, arguments) {
        (Builtin::Number(number), []) => Type::Number(number),
        (Builtin::Packed, [Node::Builtin(Builtin::Number(number), _)]) => Type::Packed(*number),
        (Builtin::Bool, []) => Type::Bool,
        (Builtin::Char, []) => Type::Char,
        (Builtin::String, []) => Type::String,
        (Builtin::Blob, []) => Type::Blob,
        (Builtin::Duration, []) => Type::Duration,
        (Builtin::Option, [item]) => Type::Optional(inner(item).into()),
        (Builtin::Result, [ok, err]) => Type::Result([inner(ok), inner(err)].into()),
        (Builtin::Vec, [item]) => Type::List(inner(item).into()),
        (Builtin::Set, [item]) => Type::Set(inner(item).into()),
        (Builtin::Map, [key, value]) => Type::Map([inner(key), inner(value)].into()),
        (Builtin::Array, [item, Node::Const(n)]) => Type::Array(inner(item).into(), *n as usize),
        (Builtin::Tuple, items) => Type::Tuple(items.iter().copied().map(inner).collect()),
        _ => unreachable!("{builtin:?} has other arguments"),
    }
}
