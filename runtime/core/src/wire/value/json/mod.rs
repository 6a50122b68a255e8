//! JSON into a payload, guided by the shape.

mod scalar;
mod syntax;

pub use syntax::Json;

use super::Value;
use super::part::may_be_null;
use super::path::listed;
use super::text::quoted;
use crate::path::Segment;
use crate::wire::shape::{Allowance, Builder, Content, Field, Shape, Type};
use crate::wire::{Limits, Stamp};
use crate::{Error, Result};
use std::collections::HashSet;

impl Value {
    pub(crate) fn from_json(
        stamp: &Stamp,
        shape: &[u8],
        json: Json<'_>,
        limits: &Limits,
    ) -> Result<Self> {
        let shape = Shape::from_bytes(shape)?;
        let bytes = encode(&shape, Content::Type(&shape.root), json, limits)?;
        Self::checked(stamp, shape, bytes, limits)
    }
}

pub(super) fn encode(
    shape: &Shape,
    content: Content<'_>,
    json: Json<'_>,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let mut encoder = Encoder {
        shape,
        allowance: Allowance::new(json.text().len(), limits),
        out: Builder::new(limits),
    };
    encoder.value(content, json)?;
    encoder.out.finish()
}

struct Encoder<'a> {
    shape: &'a Shape,
    allowance: Allowance,
    out: Builder,
}

impl Encoder<'_> {
    fn value(&mut self, content: Content<'_>, json: Json<'_>) -> Result<()> {
        match content {
            Content::Fields(fields) => self.fields(fields, json),
            Content::Type(ty) => {
                self.allowance.enter()?;
                self.typed(ty, json).map(|()| self.allowance.leave())
            }
        }
    }

    fn typed(&mut self, ty: &Type, json: Json<'_>) -> Result<()> {
        match ty {
            Type::Optional(item) => {
                self.out.option(!json.is_null());
                match (json.is_null(), Content::Type(item)) {
                    (true, _) => Ok(()),
                    (_, some) if may_be_null(self.shape, item) => {
                        self.variant(&[("Some", some)], json, |_, _| {})
                    }
                    (_, some) => self.value(some, json),
                }
            }
            Type::List(item) => {
                let items = json.items()?;
                self.out.collection(items.len());
                self.items(std::iter::repeat(&**item), items)
            }
            Type::Array(item, length) => {
                self.items(std::iter::repeat(&**item), json.exactly(*length)?)
            }
            Type::Tuple(types) => self.items(types.iter(), json.exactly(types.len())?),
            Type::Set(_) | Type::Map(_) => self.entries(ty.arguments(), json),
            Type::Result(_) | Type::Named(_) => match Content::Type(ty).fields(self.shape) {
                Some(fields) => self.fields(fields, json),
                None => self.variant(
                    &Content::Type(ty).variants(self.shape),
                    json,
                    Builder::variant,
                ),
            },
            leaf => scalar::encode(leaf, json, &mut self.out),
        }
    }

    fn items<'t>(
        &mut self,
        types: impl Iterator<Item = &'t Type>,
        items: Vec<Json<'_>>,
    ) -> Result<()> {
        for (index, (ty, item)) in types.zip(items).enumerate() {
            let encoded = self.value(Content::Type(ty), item);
            encoded.map_err(|error| error.at(Segment::Index(index)))?;
        }
        Ok(())
    }

    fn fields(&mut self, fields: &[Field], json: Json<'_>) -> Result<()> {
        match fields {
            [only] if only.is_positional() => self.value(Content::Type(&only.ty), json),
            [first, ..] if first.is_positional() => {
                let types = fields.iter().map(|field| &field.ty);
                self.items(types, json.exactly(fields.len())?)
            }
            _ => {
                let names: Vec<_> = fields.iter().map(|field| &*field.name).collect();
                let members = json.fields(&names)?;
                fields.iter().try_for_each(|field| {
                    members.read(&field.name, |json| {
                        self.value(Content::Type(&field.ty), json)
                    })
                })
            }
        }
    }

    /// Takes `"Name"`, or `{"Name": fields}`.
    fn variant(
        &mut self,
        variants: &[(&str, Content<'_>)],
        json: Json<'_>,
        write_index: fn(&mut Builder, usize),
    ) -> Result<()> {
        let known = || listed(variants.iter().map(|(name, _)| *name));
        let (name, fields) = match (!json.is_string()).then(|| json.members()) {
            None => (json.string()?, None),
            Some(Ok(members)) if members.len() == 1 => (members[0].0.string()?, Some(members[0].1)),
            _ => return Err(json.expected(&format!("one variant of {}", known()))),
        };
        let Some(index) = variants.iter().position(|(known, _)| *known == name) else {
            let name = name.escape_debug();
            return Err(json.refuse(format!("unknown variant `{name}`; use one of {}", known())));
        };
        write_index(&mut self.out, index);
        match (variants[index].1, fields) {
            (Content::Fields([]), None) => Ok(()),
            (_, None) => Err(json.expected(&format!("{{{}: ..}}", quoted(&name)))),
            (content, Some(fields)) => {
                let encoded = self.value(content, fields);
                encoded.map_err(|error| error.at(Segment::Field(&name)))
            }
        }
    }

    /// Writes a set, whose entries have one type, or a map, whose entries have two.
    fn entries(&mut self, types: &[Type], json: Json<'_>) -> Result<()> {
        let at_entry = |index| move |error: Error| error.at(Segment::Entry(index));
        let entries: Vec<(Json<'_>, Option<Json<'_>>)> = match types {
            [_] => json.items()?.into_iter().map(|key| (key, None)).collect(),
            [Type::String, _] => {
                let members = json.members()?.into_iter();
                members.map(|(key, value)| (key, Some(value))).collect()
            }
            _ => {
                let pairs = json.items()?.into_iter().enumerate();
                let pairs = pairs.map(|(index, pair)| pair.exactly(2).map_err(at_entry(index)));
                let pairs = pairs.map(|pair| pair.map(|pair| (pair[0], Some(pair[1]))));
                pairs.collect::<Result<_>>()?
            }
        };
        self.out.collection(entries.len());
        let mut seen = HashSet::new();
        for (index, (key, value)) in entries.into_iter().enumerate() {
            let start = self.out.written().len();
            let encoded = self.value(Content::Type(&types[0]), key);
            encoded.map_err(at_entry(index))?;
            if !seen.insert(self.out.written()[start..].to_vec()) {
                return Err(key.refuse(format!("duplicate key {}; keep one", key.excerpt())));
            }
            if let Some(value) = value {
                let encoded = self.value(Content::Type(&types[1]), value);
                encoded
                    .map_err(|error| error.at(Segment::Root(&format!("[{}]", key.excerpt()))))?;
            }
        }
        Ok(())
    }
}
