//! Reads structs and enums, whose members a file has in another order than a payload.

use super::members::{Declared, Members, Record};
use super::read::{Output, Types};
use crate::wire::shape::Field;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess};
use serde::de::{SeqAccess, VariantAccess, Visitor};
use std::fmt;
use std::ops::Range;

impl Types {
    pub fn named<'de, D: Deserializer<'de>>(
        &self,
        index: usize,
        out: &mut Output,
        input: D,
    ) -> Result<(), D::Error> {
        let types = self;
        out.budget.enter().map_err(de::Error::custom)?;
        match &types.declared[index] {
            Declared::Enum(members, records) => {
                let variants = Variants {
                    types,
                    members,
                    records,
                    out,
                };
                input.deserialize_enum(members.name, members.names, variants)
            }
            Declared::Struct(record) => {
                let (name, fields) = (record.members.name, Fields { types, record, out });
                match record.fields {
                    // The schema does not say whether it had braces.
                    [] if input.is_human_readable() => input.deserialize_any(fields),
                    [] => input.deserialize_unit_struct(name, fields),
                    [only] if only.is_positional() => {
                        input.deserialize_newtype_struct(name, fields)
                    }
                    all @ [first, ..] if first.is_positional() => {
                        input.deserialize_tuple_struct(name, all.len(), fields)
                    }
                    _ => input.deserialize_struct(name, record.members.names, fields),
                }
            }
        }?;
        out.budget.leave();
        Ok(())
    }
}

impl Output {
    /// Asks for every order, so that a lack shows on the developer's file and not on a player's.
    fn require_orders<E: de::Error>(&mut self) -> Result<(), E> {
        if self.unordered.is_empty() {
            return Ok(());
        }
        let message = format!(
            "the file has no names, and the order of `{}` is not known",
            self.unordered.join("`, `")
        );
        Err(self.fail(
            message,
            "give `Layout::order` the members as the old code declared them",
        ))
    }

    /// Puts fields that were written from `start` on into the shape's order.
    pub fn reorder(&mut self, start: usize, fields: &[Range<usize>]) {
        if !fields.is_sorted_by_key(|it| (it.start, it.end)) {
            let written = self.payload.written()[start..].to_vec();
            self.payload.truncate(start);
            for field in fields {
                self.payload
                    .copy(&written[field.start - start..field.end - start]);
            }
        }
    }
}

/// Reads a field's or a variant's name or number, and gives its place in the shape.
pub(super) struct Member<'a>(pub &'a Members, pub &'a mut Output);

impl<'de> DeserializeSeed<'de> for Member<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<usize, D::Error> {
        input.deserialize_identifier(self)
    }
}

impl Visitor<'_> for Member<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a member of `{}`", self.0.path)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<usize, E> {
        self.1.require_orders()?;
        let place = usize::try_from(number)
            .ok()
            .and_then(|it| self.0.places.get(it));
        place
            .copied()
            .ok_or_else(|| E::invalid_value(de::Unexpected::Unsigned(number), &self))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        let index = self.0.names.iter().position(|it| *it == name);
        index
            .map(|it| self.0.places[it])
            .ok_or_else(|| E::invalid_value(de::Unexpected::Str(name), &self))
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<usize, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }
}

struct Variants<'a> {
    types: &'a Types,
    members: &'a Members,
    records: &'a [Record],
    out: &'a mut Output,
}

impl<'de> Visitor<'de> for Variants<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.members.path)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, input: A) -> Result<(), A::Error> {
        let Self { types, out, .. } = self;
        let (index, content) = input.variant_seed(Member(self.members, out))?;
        out.payload.variant(index);
        let record = &self.records[index];
        match record.fields {
            [] => content.unit_variant(),
            [only] if only.is_positional() => {
                content.newtype_variant_seed(types.field(record, 0, out))
            }
            all @ [first, ..] if first.is_positional() => {
                content.tuple_variant(all.len(), Fields { types, record, out })
            }
            _ => content.struct_variant(record.members.names, Fields { types, record, out }),
        }
    }
}

struct Fields<'a> {
    types: &'a Types,
    record: &'a Record,
    out: &'a mut Output,
}

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.record.members.path)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        let is_unit = self.record.fields.is_empty();
        is_unit
            .then_some(())
            .ok_or_else(|| E::invalid_type(de::Unexpected::Unit, &self))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        match self.record.fields {
            [_] => self
                .types
                .field(self.record, 0, self.out)
                .deserialize(input),
            _ => Err(de::Error::invalid_type(
                de::Unexpected::NewtypeStruct,
                &self,
            )),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (
            Record {
                members, fields, ..
            },
            start,
        ) = (self.record, self.out.payload.written().len());
        if !fields.iter().all(Field::is_positional) {
            self.out.require_orders()?;
        }
        let mut written = vec![0..0; fields.len()];
        for (index, &place) in members.places.iter().enumerate() {
            let from = self.out.payload.written().len();
            if items
                .next_element_seed(self.types.field(self.record, place, self.out))?
                .is_none()
            {
                return Err(de::Error::invalid_length(index, &self));
            }
            written[place] = from..self.out.payload.written().len();
        }
        self.out.reorder(start, &written);
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (
            Record {
                members,
                fields,
                omittable,
                ..
            },
            out,
        ) = (self.record, self.out);
        let wrong = |place: usize, how: &str| {
            de::Error::custom(format!("`{}.{}` {how}", members.path, fields[place].name))
        };
        let (start, mut written) = (out.payload.written().len(), vec![None; fields.len()]);
        while let Some(place) = entries.next_key_seed(Member(members, out))? {
            let from = out.payload.written().len();
            entries.next_value_seed(self.types.field(self.record, place, out))?;
            if written[place]
                .replace(from..out.payload.written().len())
                .is_some()
            {
                return Err(wrong(place, "is there twice"));
            }
        }
        let complete = |(place, range): (usize, Option<_>)| match range {
            Some(range) => Ok(range),
            None if omittable[place] => {
                let from = out.payload.written().len();
                (out.payload.fill(self.types.shape, &fields[place])).map_err(de::Error::custom)?;
                Ok(from..out.payload.written().len())
            }
            None => Err(wrong(place, "is missing")),
        };
        let written = written.into_iter().enumerate().map(complete);
        let written = written.collect::<Result<Vec<_>, A::Error>>()?;
        out.reorder(start, &written);
        Ok(())
    }
}
