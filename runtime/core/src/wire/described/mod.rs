//! What the blobs of a payload hold: the names and types that serde emitted for them.
//!
//! A blob is bincode, which is also the grammar of a payload, so a [`Shape`] describes it. A section
//! keeps its [`Descriptions`] beside its payload, whose bytes stay as they would be without them.

mod apart;
#[cfg(feature = "json")]
mod by_site;
mod compare;
mod recording;
pub(crate) mod scope;
mod sites;

pub use apart::{BlobStructure, Described};
#[cfg(feature = "json")]
pub(crate) use by_site::Sites;
#[cfg(feature = "serde")]
pub(crate) use compare::agree;
pub(crate) use recording::Recording;
pub(crate) use sites::each_blob;

use super::shape::{Body, Field, Shape, Type};
use super::{Limits, Reader, Writer};
use crate::{Error, Result};
use std::collections::HashSet;
use std::sync::Arc;

/// The name of a type, a field or a variant that no saved value has shown.
pub(crate) const UNSEEN: &str = "?";

/// An enum without variants, so that no bytes can be read as it.
pub(crate) const UNSEEN_TYPE: Type = Type::Named(0);

/// The structure of one serde value.
#[derive(Debug, PartialEq)]
pub(crate) struct Structure {
    /// Its fields and variants are in serde's order.
    pub(crate) shape: Shape,
    pub(crate) origin: Origin,
    /// Both of the above, as they are saved.
    bytes: Vec<u8>,
    /// Whether a migration has taken the blob to a version that records another layout for it.
    pub(crate) is_outdated: bool,
}

/// What wrote a blob.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A field's own type, so the names are binding.
    Field = 0,
    /// `Blob::from_serde`, whose value may only stand in for the field's type, as a tuple does.
    StandIn = 1,
    /// A step, or the first release. The names are those that were recorded for a version on its way.
    Recorded = 2,
    /// A field's own type, whose value cannot be read by name. The shape only has a hash of it.
    Irregular = 3,
}

impl Structure {
    pub(crate) fn new(shape: Shape, origin: Origin) -> Self {
        let mut bytes = shape.to_bytes();
        bytes.insert(0, origin as u8);
        Self {
            shape,
            origin,
            bytes,
            is_outdated: false,
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The root type, then each type's members, in an order that depends on nothing but the types.
    #[cfg(feature = "serde")]
    pub(crate) fn lines(&self) -> Vec<String> {
        let shape = &self.shape;
        let mut lines = vec![format!("the whole is {}", shape.display(&shape.root))];
        let (mut pending, mut seen) = (vec![&shape.root], HashSet::new());
        while let Some(ty) = pending.pop() {
            pending.extend(ty.arguments().iter().rev());
            if let Type::Named(index) = *ty
                && seen.insert(index)
            {
                let definition = &shape.definitions[index];
                lines.extend(shape.lines_of(definition));
                let fields = definition.field_lists().into_iter().flat_map(|it| it.1);
                pending.extend(fields.map(|field| &field.ty).rev());
            }
        }
        lines
    }

    /// The name and the position of each named field and variant.
    pub(crate) fn members(&self) -> HashSet<(&str, usize)> {
        let mut members = HashSet::new();
        for definition in &self.shape.definitions {
            if let Body::Enum(variants) = &definition.body {
                members.extend(variants.iter().map(|it| &*it.name).zip(0..));
            }
            for (_, fields) in definition.field_lists() {
                let named = fields.iter().filter(|it| !it.is_positional());
                members.extend(named.map(|it| &*it.name).zip(0..));
            }
        }
        members.retain(|it| it.0 != UNSEEN);
        members
    }

    /// Whether a path or JSON can tell all of its members apart.
    pub(crate) fn has_distinct_names(&self) -> bool {
        let definitions = &self.shape.definitions;
        let is_unseen = |fields: &[Field]| match fields.first().map(|it| &it.ty) {
            Some(&Type::Named(index)) => definitions[index].body == Body::Enum(Vec::new()),
            _ => false,
        };
        let are_distinct = |fields: &[Field]| {
            let (mut names, is_tuple) = (HashSet::new(), fields.iter().any(Field::is_positional));
            (0_usize..)
                .zip(fields)
                .all(|(position, field)| match is_tuple {
                    true => field.name == position.to_string(),
                    false => names.insert(&field.name),
                })
        };
        definitions.iter().all(|definition| match &definition.body {
            Body::Struct(fields) => are_distinct(fields),
            Body::Enum(variants) => {
                let mut names = HashSet::new();
                variants.iter().all(|it| match &*it.name {
                    UNSEEN => is_unseen(&it.fields),
                    name => names.insert(name) && are_distinct(&it.fields),
                })
            }
        })
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (origin, shape) = match bytes {
            [0, shape @ ..] => (Origin::Field, shape),
            [1, shape @ ..] => (Origin::StandIn, shape),
            [2, shape @ ..] => (Origin::Recorded, shape),
            [3, shape @ ..] => (Origin::Irregular, shape),
            _ => return Err(Error::damaged("a serde value has an unknown origin")),
        };
        Ok(Self::new(Shape::from_bytes_in_any_order(shape)?, origin))
    }
}

/// The structure of each blob of a payload, by the offset of the blob's length. Clones share it.
///
/// The default is for a payload that has no serde value, or is from the first release.
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Descriptions(Option<Arc<Table>>);

#[derive(Debug, Default, PartialEq)]
struct Table {
    structures: Vec<Arc<Structure>>,
    /// In ascending order of their starts.
    stretches: Vec<Stretch>,
}

/// The blobs from `start` up to the next stretch, which all have one structure or none.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stretch {
    start: usize,
    structure: Option<usize>,
}

impl Descriptions {
    pub(crate) const NONE: &'static Self = &Self(None);

    /// Whether the payload is known to hold a `Serde` or a `Json` value.
    pub(crate) fn has_serde_values(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn structures(&self) -> &[Arc<Structure>] {
        self.0.as_ref().map_or(&[], |table| &table.structures)
    }

    fn stretches(&self) -> &[Stretch] {
        self.0.as_ref().map_or(&[], |table| &table.stretches)
    }

    /// How many stretches start at or before `offset`.
    fn started_by(&self, offset: usize) -> usize {
        self.stretches().partition_point(|it| it.start <= offset)
    }

    pub(crate) fn at(&self, offset: usize) -> Option<&Arc<Structure>> {
        let stretch = self.stretches()[..self.started_by(offset)].last()?;
        Some(&self.structures()[stretch.structure?])
    }

    /// The saved form, as `docs/payload.md` specifies it.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::new(&Limits::NONE);
        out.length(self.structures().len());
        self.structures().iter().for_each(|it| out.bytes(&it.bytes));
        out.length(self.stretches().len());
        let mut previous = 0;
        for stretch in self.stretches() {
            out.length(stretch.start - previous);
            out.length(stretch.structure.map_or(0, |index| index + 1));
            previous = stretch.start;
        }
        out.bytes
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let table = read_table(Reader::new(bytes, &Limits::default())).map_err(|error| {
            let message = "the description of the serde values cannot be read";
            Error::new(error.kind(), message).with_source(error)
        })?;
        Ok(Self(Some(Arc::new(table))))
    }
}

fn read_table(mut input: Reader<'_>) -> Result<Table> {
    let mut table = Table::default();
    for _ in 0..input.length()? {
        let structure = Structure::from_bytes(input.bytes()?)?;
        table.structures.push(Arc::new(structure));
    }
    let mut start = 0_usize;
    for _ in 0..input.length()? {
        start = start.saturating_add(input.length()?);
        let structure = input.length()?.checked_sub(1);
        if let Some(index) = structure.filter(|index| *index >= table.structures.len()) {
            return Err(Error::damaged(format!("it has no structure {index}")));
        }
        table.stretches.push(Stretch { start, structure });
    }
    input.finish().map(|()| table)
}

/// Where a slice of `payload` starts in it.
pub(crate) fn offset_in(payload: &[u8], slice: &[u8]) -> usize {
    slice.as_ptr().addr() - payload.as_ptr().addr()
}
