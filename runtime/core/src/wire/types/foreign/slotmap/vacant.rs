//! Reads and sets the versions of a slot map's vacant slots.
//!
//! slotmap offers them only through serde, where a map is a sequence of `{ value, version }`. That
//! is why a value must have serde's traits, although nothing here calls them.

use crate::{Error, ErrorKind, Result};
use serde::de::value::{Error as SerdeError, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde::ser::{Error as _, Impossible, SerializeSeq, SerializeStruct};
use serde::{Serialize, Serializer};
use std::iter;

/// What slotmap asks of a value, with an error message that has the fix.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved in a slot map",
    label = "slotmap shows its vacant slots only if the values have serde's traits",
    note = "for your own type, add `#[save(slot_value)]`, or derive `Serialize` and `Deserialize`",
    note = "for another crate's, turn on its `serde` feature, or wrap it in a type of your own"
)]
pub trait SlotValue: Serialize + DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> SlotValue for T {}

/// `#[save(slot_value)]`: serde's traits for a type that only slotmap's bounds need them of.
#[doc(hidden)]
#[macro_export]
macro_rules! __slot_value {
    ([$($generics:tt)*] [$($with_lifetime:tt)*] $de:lifetime [$($ty:tt)*]) => {
        const _: () = {
            use $crate::__private::{Err, serde as __serde};
            const __REFUSAL: &str = "this type has serde's traits only from `#[save(slot_value)]`; \
                                     derive them in its place";

            impl $($generics)* __serde::Serialize for $($ty)* {
                fn serialize<__S: __serde::Serializer>(
                    &self,
                    _: __S,
                ) -> ::core::result::Result<__S::Ok, __S::Error> {
                    Err(__serde::ser::Error::custom(__REFUSAL))
                }
            }

            impl $($with_lifetime)* __serde::Deserialize<$de> for $($ty)* {
                fn deserialize<__D: __serde::Deserializer<$de>>(
                    _: __D,
                ) -> ::core::result::Result<Self, __D::Error> {
                    Err(__serde::de::Error::custom(__REFUSAL))
                }
            }
        };
    };
}

/// The version of each slot of `map`, by index.
pub(super) fn versions(map: &impl Serialize) -> Result<Vec<u32>> {
    let mut versions = Versions(Vec::new());
    map.serialize(&mut versions).map_err(|cause| {
        Error::new(ErrorKind::Unsavable, "the slots cannot be read").with_source(cause)
    })?;
    Ok(versions.0)
}

/// A slot map without values, whose slots have these even `versions`.
pub(super) fn map_with<M: DeserializeOwned>(versions: impl Iterator<Item = u32>) -> Result<M> {
    // Every map has the slot 0, which it never uses.
    let slots = iter::once(0).chain(versions.skip(1)).map(Part::Slot);
    M::deserialize(SeqDeserializer::new(slots)).map_err(|cause| {
        Error::new(ErrorKind::Invalid, "the slots cannot be built").with_source(cause)
    })
}

/// A vacant slot, or one of its fields.
enum Part {
    Slot(u32),
    NoValue,
    Version(u32),
}

impl<'de> Deserializer<'de> for Part {
    type Error = SerdeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        match self {
            Self::Slot(version) => {
                let fields = [Self::NoValue, Self::Version(version)];
                visitor.visit_seq(SeqDeserializer::new(fields.into_iter()))
            }
            Self::NoValue => visitor.visit_none(),
            Self::Version(version) => visitor.visit_u32(version),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Part {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Collects the field `version` of each slot, and passes over its value.
struct Versions(Vec<u32>);

type Outcome<T = ()> = Result<T, SerdeError>;
type Never = Impossible<(), SerdeError>;

macro_rules! unexpected {
    ($($method:ident $(<$T:ident>)? ($($argument:ty),*) -> $ok:ty;)*) => {$(
        fn $method $(<$T: ?Sized + Serialize>)? (self, $(_: $argument),*) -> Outcome<$ok> {
            Err(SerdeError::custom("this version of slotmap lists them in an unknown form"))
        }
    )*};
}

impl Serializer for &mut Versions {
    type Ok = ();
    type Error = SerdeError;
    type SerializeSeq = Self;
    type SerializeStruct = Self;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStructVariant = Never;

    fn serialize_seq(self, length: Option<usize>) -> Outcome<Self> {
        self.0.reserve(length.unwrap_or(0));
        Ok(self)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Outcome<Self> {
        Ok(self)
    }

    fn serialize_u32(self, version: u32) -> Outcome {
        self.0.push(version);
        Ok(())
    }

    unexpected! {
        serialize_bool(bool) -> (); serialize_char(char) -> ();
        serialize_i8(i8) -> (); serialize_i16(i16) -> (); serialize_i32(i32) -> ();
        serialize_i64(i64) -> (); serialize_u8(u8) -> (); serialize_u16(u16) -> ();
        serialize_u64(u64) -> (); serialize_f32(f32) -> (); serialize_f64(f64) -> ();
        serialize_str(&str) -> (); serialize_bytes(&[u8]) -> ();
        serialize_none() -> (); serialize_some<T>(&T) -> ();
        serialize_unit() -> (); serialize_unit_struct(&str) -> ();
        serialize_unit_variant(&str, u32, &str) -> ();
        serialize_newtype_struct<T>(&str, &T) -> ();
        serialize_newtype_variant<T>(&str, u32, &str, &T) -> ();
        serialize_tuple(usize) -> Never; serialize_tuple_struct(&str, usize) -> Never;
        serialize_tuple_variant(&str, u32, &str, usize) -> Never;
        serialize_map(Option<usize>) -> Never;
        serialize_struct_variant(&str, u32, &str, usize) -> Never;
    }
}

impl SerializeSeq for &mut Versions {
    type Ok = ();
    type Error = SerdeError;

    fn serialize_element<T: ?Sized + Serialize>(&mut self, slot: &T) -> Outcome {
        slot.serialize(&mut **self)
    }

    fn end(self) -> Outcome {
        Ok(())
    }
}

impl SerializeStruct for &mut Versions {
    type Ok = ();
    type Error = SerdeError;

    fn serialize_field<T: ?Sized + Serialize>(&mut self, name: &str, field: &T) -> Outcome {
        match name {
            "version" => field.serialize(&mut **self),
            _ => Ok(()),
        }
    }

    fn end(self) -> Outcome {
        Ok(())
    }
}
