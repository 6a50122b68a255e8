//! What takes the place of a value that an earlier file lacks, because a step needs a whole one.
//!
//! Nothing that depends on a filler is kept. It only has to get through the steps.

use super::node::{Node, Table};
use super::scalar;
use super::typed::{self, Form, Of};
use savegame_core::value::shape::{Shape, Type};
use toml_edit::Value;

/// A recursive enum is tried only this deep.
const MAX_DEPTH: usize = 16;

/// The least value of a type, but for numbers, which a step may divide by.
pub(super) fn simplest(shape: &Shape, of: Of<'_>, depth: usize) -> Option<Node> {
    let inner = |of| (depth < MAX_DEPTH).then(|| simplest(shape, of, depth + 1))?;
    Some(match of.form(shape) {
        Form::Scalar(Type::Blob) => Node::Scalar(scalar::read(&Type::Blob, &Value::from(""))?),
        Form::Scalar(Type::Bool) => Node::Scalar(scalar::read(&Type::Bool, &Value::from(false))?),
        Form::Scalar(ty) => Node::Scalar(scalar::read(ty, &Value::from("1"))?),
        Form::Option(_) => Node::Option(None),
        Form::Wrapper(of) => inner(of)?,
        Form::List(_) => Node::List(Vec::new()),
        Form::Tuple(items) => Node::Tuple(items.into_iter().map(inner).collect::<Option<_>>()?),
        Form::Struct(fields) => {
            let values = fields.iter().map(|field| inner(Of::Type(&field.ty)));
            typed::struct_of(fields, values.collect::<Option<_>>()?)
        }
        Form::Map(keys, ..) => Node::Table(Table {
            keys,
            entries: Default::default(),
        }),
        Form::Enum(variants) => {
            let mut variants = Vec::from_iter(variants.into_iter().enumerate());
            variants.sort_by_key(|(_, (_, fields))| fields.is_some());
            variants.into_iter().find_map(|(index, (name, fields))| {
                let fields = fields.map_or(Some(None), |of| inner(of).map(Some))?;
                Some(typed::variant_of(index, name, fields))
            })?
        }
    })
}
