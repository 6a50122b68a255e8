//! Reads any serde format by a shape, as the derive of the old structs did, into a payload.

use super::Layout;
use super::foreign::Foreign;
use super::members::{Declared, Holder, Members, Record};
use super::named::Member;
use crate::wire::shape::{Builder, Scalar, Shape, Type};
use crate::wire::{Budget, Limits};
use crate::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess};
use serde::de::{SeqAccess, VariantAccess, Visitor};
use std::fmt;

/// Reads a file in one [`Layout`]. Give it to the format's deserializer.
pub struct Seed<'a>(Value<'a>);

/// Proof that a [`Seed`] has read a value.
#[derive(Debug)]
pub struct Parsed(());

impl fmt::Debug for Seed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seed").finish_non_exhaustive()
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Parsed;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Parsed, D::Error> {
        if !input.is_human_readable()
            && let Some(place) = self.0.types.unclear()
        {
            return Err(self.0.out.fail(
                format!("the file does not show whether the `(i64, u32)` in `{place}` was a `SystemTime`"),
                "give `Layout::holds` that field, and `Original::SystemTime` or `Original::Tuple`",
            ));
        }
        self.0.deserialize(input).map(Parsed)
    }
}

/// One attempt at a file.
pub(super) struct Reading {
    types: Types,
    output: Output,
}

pub(super) struct Types {
    pub shape: &'static Shape,
    /// One for each of the shape's definitions.
    pub declared: Vec<Declared>,
    /// For the root, which is in no field.
    top: Holder,
}

pub(super) struct Output {
    pub payload: Builder,
    pub budget: Budget,
    /// The paths whose order the layout lacks.
    pub unordered: Vec<String>,
    /// What is wrong with the layout and not with the file, so that no other may be taken for it.
    mistake: Option<Error>,
}

impl Reading {
    pub fn new(layout: &Layout, shape: &'static Shape, limits: &Limits) -> Self {
        let declared = Vec::from_iter(shape.definitions.iter().map(|it| layout.declared(it)));
        let unordered = declared.iter().flat_map(Declared::unordered);
        let unordered = unordered.map(String::from).collect();
        Self {
            types: Types {
                shape,
                declared,
                top: Holder::default(),
            },
            output: Output {
                payload: Builder::new(limits),
                budget: Budget::new(limits),
                unordered,
                mistake: None,
            },
        }
    }

    pub fn seed(&mut self) -> Seed<'_> {
        Seed(Value {
            types: &self.types,
            ty: &self.types.shape.root,
            holder: &self.types.top,
            out: &mut self.output,
        })
    }

    pub fn finish(self) -> Result<Builder> {
        self.output.mistake.map_or(Ok(self.output.payload), Err)
    }
}

impl Types {
    /// The first field that a binary file cannot be read into, whether or not this one has it.
    fn unclear(&self) -> Option<&str> {
        let records = self.declared.iter().flat_map(Declared::records);
        let fields = records.flat_map(|it| it.fields.iter().map(|it| &it.ty).zip(&it.holders));
        let mut all = fields.chain([(&self.shape.root, &self.top)]);
        let found = all.find(|(ty, holder)| Foreign::is_unclear(ty, &holder.originals));
        found.map(|(_, holder)| &*holder.path)
    }

    pub fn field<'a>(&'a self, record: &'a Record, place: usize, out: &'a mut Output) -> Value<'a> {
        Value {
            types: self,
            ty: &record.fields[place].ty,
            holder: &record.holders[place],
            out,
        }
    }
}

impl Output {
    pub fn fail<E: de::Error>(&mut self, message: String, hint: &'static str) -> E {
        let error = E::custom(&message);
        self.mistake = Some(Error::new(ErrorKind::Mismatch, message).with_hint(hint));
        error
    }
}

/// Reads one value of `ty`, and visits it unless it is a struct or an enum.
pub(super) struct Value<'a> {
    types: &'a Types,
    pub ty: &'a Type,
    holder: &'a Holder,
    pub out: &'a mut Output,
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        self.out.payload.check_size().map_err(de::Error::custom)?;
        if let Some(foreign) = Foreign::of(self.ty, &self.holder.originals) {
            return foreign.read(self, input);
        }
        match self.ty {
            // It may have been a struct, which `visit_map` then reads.
            _ if input.is_human_readable() && self.as_pair().is_some() => input.deserialize_any(self),
            Type::Number(number) | Type::Packed(number) => {
                self.scalar(Scalar::Number(number.deserialize(input)?))
            }
            Type::Bool => self.scalar(Scalar::Bool(Deserialize::deserialize(input)?)),
            Type::Char => self.scalar(Scalar::Char(Deserialize::deserialize(input)?)),
            Type::Duration => self.scalar(Scalar::Duration(Deserialize::deserialize(input)?)),
            // A borrowed string is not allocated from a length that another layout has misread.
            Type::String => input.deserialize_str(self),
            Type::Optional(_) => input.deserialize_option(self),
            Type::List(_) | Type::Set(_) => input.deserialize_seq(self),
            Type::Map(_) => input.deserialize_map(self),
            Type::Array(_, length) => input.deserialize_tuple(*length, self),
            Type::Tuple(items) if items.is_empty() => <()>::deserialize(input),
            Type::Tuple(items) => input.deserialize_tuple(items.len(), self),
            Type::Result(_) => input.deserialize_enum("Result", &["Ok", "Err"], self),
            Type::Named(index) => self.types.named(*index, self.out, input),
            Type::Blob => Err(self.out.fail(
                "a `Blob` does not say what the file has in its place".to_owned(),
                "declare its type in that version, and make the blob in a later one with `from_serde`",
            )),
        }
    }
}

impl<'a> Value<'a> {
    fn as_pair(&self) -> Option<[&'a Type; 2]> {
        match (self.ty, self.ty.arguments()) {
            (Type::Tuple(_), [first, second]) => Some([first, second]),
            (Type::Array(_, 2), [item]) => Some([item; 2]),
            _ => None,
        }
    }

    fn scalar<E: de::Error>(self, value: Scalar<'_>) -> Result<(), E> {
        self.out.payload.scalar(self.ty, value).map_err(E::custom)
    }

    pub fn inner<'b>(&'b mut self, ty: &'b Type) -> Value<'b> {
        Value {
            types: self.types,
            ty,
            holder: self.holder,
            out: self.out,
        }
    }

    /// Writes a collection, with an item for as long as `next` reads one.
    fn collection<E: de::Error>(
        mut self,
        mut next: impl FnMut(&mut Self) -> Result<bool, E>,
    ) -> Result<(), E> {
        let (prefix, mut length) = (self.out.payload.collection(0), 0);
        let mut size = self.out.payload.written().len();
        while next(&mut self)? {
            let before = std::mem::replace(&mut size, self.out.payload.written().len());
            let is_empty = usize::from(before == size);
            self.out
                .budget
                .spend_empty_items(is_empty)
                .map_err(E::custom)?;
            length += 1;
        }
        self.out.payload.set_length(prefix, length);
        Ok(())
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.types.shape.display(self.ty))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        match self.ty {
            Type::String => self.scalar(Scalar::String(text)),
            _ => Err(E::invalid_type(de::Unexpected::Str(text), &self)),
        }
    }

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        let Type::Optional(_) = self.ty else {
            return Err(E::invalid_type(de::Unexpected::Option, &self));
        };
        self.out.payload.option(false);
        Ok(())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(mut self, input: D) -> Result<(), D::Error> {
        let Type::Optional(item) = self.ty else {
            return Err(de::Error::invalid_type(de::Unexpected::Option, &self));
        };
        self.out.payload.option(true);
        self.inner(item).deserialize(input)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let mut next = |this: &mut Self, ty| Ok(items.next_element_seed(this.inner(ty))?.is_some());
        let (types, length) = match self.ty {
            Type::List(item) | Type::Set(item) => return self.collection(|it| next(it, item)),
            Type::Array(_, length) => (self.ty.arguments(), *length),
            Type::Tuple(types) => (&types[..], types.len()),
            _ => return Err(de::Error::invalid_type(de::Unexpected::Seq, &self)),
        };
        for (index, ty) in types.iter().cycle().take(length).enumerate() {
            if !next(&mut self, ty)? {
                return Err(de::Error::invalid_length(index, &self));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        if let Some(types) = self.as_pair() {
            return self.pair(types, entries);
        }
        let Type::Map(pair) = self.ty else {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        };
        self.collection(|this| match entries.next_key_seed(this.inner(&pair[0]))? {
            Some(()) => entries.next_value_seed(this.inner(&pair[1])).map(|()| true),
            None => Ok(false),
        })
    }

    fn visit_enum<A: EnumAccess<'de>>(mut self, input: A) -> Result<(), A::Error> {
        let Type::Result(both) = self.ty else {
            return Err(de::Error::invalid_type(de::Unexpected::Enum, &self));
        };
        let members = Members::fixed("Result", &["Ok", "Err"]);
        let (index, content) = input.variant_seed(Member(&members, self.out))?;
        self.out.payload.variant(index);
        content.newtype_variant_seed(self.inner(&both[index]))
    }
}
