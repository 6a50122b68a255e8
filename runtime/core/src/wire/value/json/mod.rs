//! JSON into a payload, guided by the shape.

mod scalar;
mod syntax;

pub use syntax::Json;

use super::part::may_be_null;
use super::path::listed;
use super::text::quoted;
use super::{Encoded, Value};
use crate::path::Segment;
use crate::wire::described::{Descriptions, Recording, Sites, Structure, UNSEEN};
use crate::wire::shape::{Allowance, Builder, Content, Field, Shape, Type};
use crate::wire::{Limits, Stamp};
use crate::{Error, Result};
use std::collections::HashSet;
use std::sync::Arc;

impl Value {
    pub(crate) fn from_json(
        stamp: &Stamp,
        shape: &[u8],
        json: Json<'_>,
        limits: &Limits,
    ) -> Result<Self> {
        Self::from_described_json(stamp, shape, None, json, limits)
    }

    /// `sites` are what [`sites`](Self::sites) gave for the value that the JSON was made from.
    pub(crate) fn from_described_json(
        stamp: &Stamp,
        shape: &[u8],
        sites: Option<Vec<Descriptions>>,
        json: Json<'_>,
        limits: &Limits,
    ) -> Result<Self> {
        let (shape, has_serde_values) = (Shape::from_bytes(shape)?, sites.is_some());
        let sites = sites.map_or_else(|| Ok(Sites::default()), |it| Sites::new(&shape, it))?;
        let (bytes, mut descriptions) = encode(&shape, (&shape.root).into(), &sites, json, limits)?;
        if has_serde_values && !descriptions.has_serde_values() {
            descriptions = Recording::default().finish();
        }
        Self::checked(stamp, shape, (bytes, descriptions), limits)
    }

    /// The structures of its blobs, in the form that JSON needs.
    pub(crate) fn sites(&self) -> Result<Sites> {
        Sites::of(&self.shape, &self.bytes, &self.descriptions)
    }
}

pub(super) fn encode(
    shape: &Shape,
    content: Content<'_>,
    sites: &Sites,
    json: Json<'_>,
    limits: &Limits,
) -> Result<Encoded> {
    let mut encoder = Encoder {
        shape,
        sites,
        structures: &Vec::from_iter(sites.structures().cloned()),
        blobs_written: vec![0; sites.descriptions.len()],
        allowance: &mut Allowance::new(json.text().len(), limits),
        out: Builder::new(limits),
    };
    encoder.value(content, json)?;
    encoder.out.finish_described()
}

struct Encoder<'a> {
    shape: &'a Shape,
    sites: &'a Sites,
    /// Those of all sites.
    structures: &'a [Arc<Structure>],
    /// At each site.
    blobs_written: Vec<usize>,
    allowance: &'a mut Allowance,
    out: Builder,
}

impl Encoder<'_> {
    fn value(&mut self, content: Content<'_>, json: Json<'_>) -> Result<()> {
        match content {
            Content::Fields(fields) => self.fields(fields, json),
            Content::Type(ty) => {
                self.allowance.enter()?;
                let encoded = self.typed(ty, json);
                self.allowance.leave();
                encoded
            }
        }
    }

    fn typed(&mut self, ty: &Type, json: Json<'_>) -> Result<()> {
        match ty {
            Type::Optional(item) => {
                self.out.option(!json.is_null());
                match (json.is_null(), Content::Type(item)) {
                    (true, _) => Ok(()),
                    (_, some) if may_be_null(self.shape, item, self.structures) => {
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
                self.items(std::iter::repeat(&**item), json.items_exactly(*length)?)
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
            Type::Blob => self.blob(ty, json),
            leaf => scalar::encode(leaf, json, &mut self.out),
        }
    }

    /// Takes the structure that the blob in this position had. After an edit that may be another
    /// blob, so the site's other structures are tried next, and then hex digits.
    fn blob(&mut self, site: &Type, json: Json<'_>) -> Result<()> {
        let Some((index, known)) = self.sites.find(site) else {
            return scalar::encode(site, json, &mut self.out);
        };
        let likeliest = known.at(self.blobs_written[index]);
        self.blobs_written[index] += 1;
        let mut others = known.structures().iter().map(Some).chain([None]);
        let mut fits = |structure| self.blob_as(structure, json.unplaced()).is_ok();
        match fits(likeliest) || others.any(fits) {
            true => Ok(()),
            // The first try is made again, for an error that has its line.
            false => self.blob_as(likeliest, json),
        }
    }

    fn blob_as(&mut self, structure: Option<&Arc<Structure>>, json: Json<'_>) -> Result<()> {
        let Some(structure) = structure else {
            return scalar::encode(&Type::Blob, json, &mut self.out);
        };
        let mut inner = Encoder {
            shape: &structure.shape,
            sites: &Sites::default(),
            structures: &[],
            blobs_written: Vec::new(),
            allowance: self.allowance,
            out: Builder::new(&Limits::NONE),
        };
        inner.value((&structure.shape.root).into(), json)?;
        self.out.blob(inner.out.written(), structure);
        Ok(())
    }

    fn items<'t, 'j>(
        &mut self,
        types: impl Iterator<Item = &'t Type>,
        items: impl IntoIterator<Item = Json<'j>>,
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
        if variants.is_empty() {
            return Err(
                json.refuse("the save does not describe this type, as it has no such value")
            );
        }
        let known = || {
            listed(
                variants
                    .iter()
                    .map(|it| it.0)
                    .filter(|name| *name != UNSEEN),
            )
        };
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
            [_] => json.items()?.map(|key| (key, None)).collect(),
            [Type::String, _] => {
                let members = json.members()?.into_iter();
                members.map(|(key, value)| (key, Some(value))).collect()
            }
            _ => {
                let pairs = json.items()?.enumerate();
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
