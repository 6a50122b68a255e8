//! A summary of a serde value's structure, to tell whether it came back the same.

use super::Failure;
use super::raw_entity::Suspects;
use crate::{Error, ErrorKind};
use serde::ser::{self, Serialize, Serializer};

type Result<T = ()> = std::result::Result<T, Failure>;

/// A sum over the parts of a value. It leaves out the order of items, which a hash map does not keep,
/// and their contents, which a type may rightly compute anew, as with an elapsed time.
///
/// Saves hold the sum of an irregular value, so it never changes.
#[derive(Default)]
pub(in crate::wire::adapter) struct Outline {
    pub(super) sum: u64,
    /// How many items its lists and maps have, and how many bytes its buffers.
    pub(super) items: usize,
    /// That of the next field in its struct.
    position: u32,
    pub(in crate::wire::adapter) has_non_finite: bool,
    pub(in crate::wire::adapter) has_f32: bool,
    pub(in crate::wire::adapter) suspects: Suspects,
    /// The Rust type of the part that is being serialized.
    part: &'static str,
}

impl PartialEq for Outline {
    fn eq(&self, other: &Self) -> bool {
        (self.sum, self.has_non_finite) == (other.sum, other.has_non_finite)
    }
}

impl Outline {
    pub(in crate::wire::adapter) fn of(value: &impl Serialize) -> crate::Result<Self> {
        let mut outline = Self::default();
        outline.visit(value).map_err(|Failure(e)| e)?;
        Ok(outline)
    }

    /// Refuses to save a value whose type leaves out items as it loads, as it has in `again`.
    pub(in crate::wire::adapter) fn check_items(&self, again: &Self) -> crate::Result<()> {
        if again.items >= self.items {
            return Ok(());
        }
        let message = "the serde value would load with fewer items than it has";
        let hint = "remove them before saving, or filter them in `after_load`";
        Err(Error::new(ErrorKind::Unsavable, message).with_hint(hint))
    }

    #[inline]
    fn visit<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.part = std::any::type_name::<T>();
        let visited = value.serialize(&mut *self);
        self.part = "";
        visited
    }

    /// Starts a part.
    #[inline]
    fn add(&mut self, label: &str) -> &mut Self {
        self.add_at(label, 0)
    }

    /// Adds the FNV-1a hash of a part's label, times an odd number for its position.
    #[inline]
    fn add_at(&mut self, label: &str, position: u32) -> &mut Self {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = label.bytes().fold(0xcbf2_9ce4_8422_2325, mix);
        self.sum = self
            .sum
            .wrapping_add(hash.wrapping_mul(2 * u64::from(position) + 1));
        self.position = 0;
        self
    }
}

macro_rules! leaves {
    ($($method:ident($($ty:ty),*) $label:literal,)*) => {$(
        fn $method(self $(, _: $ty)*) -> Result {
            self.add($label);
            Ok(())
        }
    )*};
}

macro_rules! compounds {
    ($($method:ident($($ty:ty),*) $label:literal,)*) => {$(
        fn $method(self $(, _: $ty)*) -> Result<Self> {
            Ok(self.add($label))
        }
    )*};
}

impl Serializer for &mut Outline {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    leaves! {
        serialize_bool(bool) "bool", serialize_char(char) "char",
        serialize_i8(i8) "i8", serialize_i16(i16) "i16", serialize_i32(i32) "i32",
        serialize_i64(i64) "i64", serialize_i128(i128) "i128",
        serialize_u8(u8) "u8", serialize_u16(u16) "u16", serialize_u32(u32) "u32",
        serialize_u128(u128) "u128",
        serialize_str(&str) "str",
        serialize_none() "none", serialize_unit() "()",
    }

    compounds! {
        serialize_seq(Option<usize>) "seq", serialize_map(Option<usize>) "map",
        serialize_tuple(usize) "tuple",
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_u64(self, number: u64) -> Result {
        self.add("u64");
        self.suspects.note(self.part, number).map_err(Failure)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.add("bytes").items += bytes.len();
        Ok(())
    }

    fn serialize_f32(self, value: f32) -> Result {
        self.has_f32 = true;
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Result {
        self.add("float").has_non_finite |= !value.is_finite();
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        self.add("some").visit(value)
    }

    fn serialize_unit_struct(self, name: &str) -> Result {
        self.add(name);
        Ok(())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result {
        self.add(name).visit(value)
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Self> {
        Ok(self.add(name))
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Self> {
        Ok(self.add(name))
    }

    fn serialize_unit_variant(self, _: &str, index: u32, variant: &str) -> Result {
        self.add_at(variant, index);
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        variant: &str,
        value: &T,
    ) -> Result {
        self.add_at(variant, index).visit(value)
    }

    fn serialize_tuple_variant(self, _: &str, at: u32, variant: &str, _: usize) -> Result<Self> {
        Ok(self.add_at(variant, at))
    }

    fn serialize_struct_variant(self, _: &str, at: u32, variant: &str, _: usize) -> Result<Self> {
        Ok(self.add_at(variant, at))
    }
}

macro_rules! parts {
    ($($trait:ident { $($method:ident($($name:ident)?) $(+ $items:literal)?),* })*) => {$(
        impl ser::$trait for &mut Outline {
            type Ok = ();
            type Error = Failure;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: &str,)? value: &T) -> Result {
                let position = self.position;
                $(self.add_at($name, position);)?
                $(self.items += $items;)?
                self.visit(value)?;
                self.position = position.wrapping_add(1);
                Ok(())
            })*

            fn end(self) -> Result {
                Ok(())
            }
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element() + 1 }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() + 1, serialize_value() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
