//! Hands serde the parts of a saved value: a variant, items, entries or fields.

use super::{Failure, Matcher, Names, Owner, Result, Saved};
use crate::path::Segment;
use crate::wire::memory;
use crate::wire::shape::{Field, Type};
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Visitor};

pub(super) struct SavedVariant<'m, 's, 'de> {
    pub(super) matcher: &'m mut Matcher<'s, 'de>,
    pub(super) owner: Owner<'s>,
    pub(super) fields: &'s [Field],
}

impl<'de> de::EnumAccess<'de> for SavedVariant<'_, '_, 'de> {
    type Error = Failure;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let name = StrDeserializer::<Failure>::new(self.owner.1.unwrap_or_default());
        Ok((seed.deserialize(name)?, self))
    }
}

impl<'de> de::VariantAccess<'de> for SavedVariant<'_, '_, 'de> {
    type Error = Failure;

    fn unit_variant(self) -> Result<()> {
        self.matcher.positional_fields(self.owner, self.fields, 0)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.matcher.positional_fields(self.owner, self.fields, 1)?;
        let value = seed.deserialize(Saved {
            matcher: self.matcher,
            ty: &self.fields[0].ty,
            field: Some((self.owner, "0")),
        });
        value.map_err(|it| it.at(Segment::Field(self.owner.1.unwrap_or_default())))
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value> {
        (self.matcher).positional_fields(self.owner, self.fields, count)?;
        let types = Types::Fields(self.owner, self.fields);
        (self.matcher).sequence(types, None, |items| visitor.visit_seq(items))
    }

    fn struct_variant<V: Visitor<'de>>(self, known: Names, visitor: V) -> Result<V::Value> {
        (self.matcher).named_fields(self.owner, self.fields, known, visitor)
    }
}

/// The types of a value's children.
#[derive(Clone, Copy)]
pub(super) enum Types<'s> {
    /// Of a list's item, or of a map's key and value. A length comes first.
    Repeated(&'s [Type]),
    Tuple(&'s [Type]),
    Fields(Owner<'s>, &'s [Field]),
}

pub(super) struct Items<'m, 's, 'de> {
    pub(super) matcher: &'m mut Matcher<'s, 'de>,
    pub(super) types: Types<'s>,
    pub(super) field: Option<(Owner<'s>, &'s str)>,
    pub(super) left: std::ops::Range<usize>,
}

impl<'s, 'de> Items<'_, 's, 'de> {
    /// Reads the item at `index`. In a map, `part` 0 is its key and 1 its value.
    fn read<S: DeserializeSeed<'de>>(
        &mut self,
        index: usize,
        part: usize,
        seed: S,
    ) -> Result<S::Value> {
        let (ty, field, segment) = match self.types {
            Types::Repeated([item]) => (item, self.field, Segment::Index(index)),
            Types::Repeated(pair) => (&pair[part], self.field, Segment::Entry(index)),
            Types::Tuple(items) => (&items[index], self.field, Segment::Index(index)),
            Types::Fields(owner, fields) => {
                let Field { name, ty, .. } = &fields[index];
                (ty, Some((owner, &**name)), Segment::Field(name))
            }
        };
        if matches!(self.types, Types::Repeated(_)) && part == 0 {
            self.matcher.items += 1;
            if index == 0 {
                // Serde's collections grow by doubling, and abort if they cannot.
                let count = self.left.end.min(self.matcher.input.rest.len());
                memory::check::<S::Value>(count.next_power_of_two())?;
            }
        }
        let matcher = &mut *self.matcher;
        let value = seed.deserialize(Saved { matcher, ty, field });
        value.map_err(|failure| failure.at(segment))
    }

    pub(super) fn skip(&mut self) -> Result<()> {
        self.left.try_for_each(|index| match self.types {
            Types::Repeated(parts) => parts.iter().try_for_each(|ty| self.matcher.skip(ty)),
            Types::Tuple(items) => self.matcher.skip(&items[index]),
            Types::Fields(_, fields) => self.matcher.skip(&fields[index].ty),
        })
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_, 'de> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let index = self.left.next();
        index.map(|index| self.read(index, 0, seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left.len().min(self.matcher.input.rest.len()))
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, '_, 'de> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(index) = self.left.clone().next() else {
            return Ok(None);
        };
        let key = match self.types {
            Types::Fields(_, fields) => seed.deserialize(StrDeserializer::new(&fields[index].name)),
            _ => self.read(index, 0, seed),
        };
        key.map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        match self.left.next() {
            Some(index) => self.read(index, 1, seed),
            None => Err(de::Error::custom("a value was asked for without its key")),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        de::SeqAccess::size_hint(self)
    }
}
