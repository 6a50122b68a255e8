//! Reads the library types that serde writes in another form than their type in a schema.

use super::members::Members;
use super::named::Member;
use super::read::Value;
use crate::wire::shape::{Number, Type};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// What a game had where its type in the schema does not tell. See [`Layout::holds`](super::Layout::holds).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Original {
    /// Each `Map<(u32, u32), V>` was slotmap's `SparseSecondaryMap`.
    SparseSecondaryMap,
    /// Each `(i64, u32)` was a `SystemTime`.
    SystemTime,
    /// Each `[u8; 16]` was a `Uuid`.
    Uuid,
    /// Each tuple was one, also if it has the type of a slot map or a `SystemTime`.
    Tuple,
}

/// The fields of the structs that are pairs in a schema: a slot map's key, a range and a time.
const PAIRS: [[&str; 2]; 3] = [
    ["idx", "version"],
    ["start", "end"],
    ["secs_since_epoch", "nanos_since_epoch"],
];

const SLOT: [&str; 2] = ["value", "version"];

/// How a value is read, if not by its type alone.
pub(super) enum Foreign<'a> {
    /// With the type of the values, and whether the payload has the slots' versions.
    Slots(&'a Type, Versions),
    Time,
    /// Only text shows which. A `SystemTime` has unsigned seconds, whose varint is another.
    TimeOrTuple,
    Uuid,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Versions {
    Saved,
    Dropped,
}

impl<'a> Foreign<'a> {
    pub fn of(ty: &'a Type, originals: &[Original]) -> Option<Self> {
        let was = |original| originals.contains(&original);
        match ty {
            Type::Tuple(items) => match items[..] {
                [Type::Number(Number::I64), Type::Number(Number::U32)] => {
                    match (was(Original::SystemTime), was(Original::Tuple)) {
                        (true, false) => Some(Self::Time),
                        (false, true) => None,
                        _ => Some(Self::TimeOrTuple),
                    }
                }
                _ if was(Original::Tuple) => None,
                _ => Some(Self::Slots(ty.slot_value()?, Versions::Saved)),
            },
            Type::Map(pair) if was(Original::SparseSecondaryMap) && pair[0].is_slot_key() => {
                Some(Self::Slots(&pair[1], Versions::Dropped))
            }
            Type::Array(item, 16) if was(Original::Uuid) && **item == Type::Number(Number::U8) => {
                Some(Self::Uuid)
            }
            _ => None,
        }
    }

    /// Whether `ty` holds a value that a binary file does not tell from another.
    pub fn is_unclear(ty: &'a Type, originals: &[Original]) -> bool {
        matches!(Self::of(ty, originals), Some(Self::TimeOrTuple))
            || ty
                .arguments()
                .iter()
                .any(|it| Self::is_unclear(it, originals))
    }

    pub fn read<'de, D: Deserializer<'de>>(
        self,
        mut whole: Value<'a>,
        input: D,
    ) -> Result<(), D::Error> {
        match self {
            Self::Slots(value, versions) => input.deserialize_seq(Slots {
                item: whole.inner(value),
                versions,
            }),
            Self::TimeOrTuple => input.deserialize_any(whole),
            Self::Time => {
                let time: std::time::SystemTime = de::Deserialize::deserialize(input)?;
                whole.out.payload.value(&time).map_err(de::Error::custom)
            }
            Self::Uuid if input.is_human_readable() => input.deserialize_str(Uuid(whole)),
            Self::Uuid => input.deserialize_bytes(Uuid(whole)),
        }
    }
}

impl Value<'_> {
    /// Reads a struct that is a pair in the schema.
    pub fn pair<'de, A: MapAccess<'de>>(
        mut self,
        types: [&Type; 2],
        mut fields: A,
    ) -> Result<(), A::Error> {
        let (start, mut written) = (self.out.payload.written().len(), [0..0, 0..0]);
        let mut seen = Vec::new();
        let members = Members::fixed("a key, a range or a time", PAIRS.as_flattened());
        while let Some(index) = fields.next_key_seed(Member(&members, self.out))? {
            if seen.iter().any(|other| *other != index ^ 1) {
                return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
            }
            seen.push(index);
            let from = self.out.payload.written().len();
            fields.next_value_seed(self.inner(types[index % 2]))?;
            written[index % 2] = from..self.out.payload.written().len();
        }
        if seen.len() < 2 {
            return Err(de::Error::invalid_length(seen.len(), &self));
        }
        self.out.reorder(start, &written);
        Ok(())
    }
}

/// Reads a map of slotmap's, which serde writes as a sequence of `{ value, version }`.
struct Slots<'a> {
    item: Value<'a>,
    versions: Versions,
}

impl<'de> Visitor<'de> for Slots<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the slots of a slot map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut slots: A) -> Result<(), A::Error> {
        let Self { mut item, .. } = self;
        let optional = Type::Optional(Box::new(item.ty.clone()));
        let (prefix, mut length) = (item.out.payload.collection(0), 0);
        let mut versions = Vec::new();
        loop {
            let start = item.out.payload.written().len();
            let Some(version) = slots.next_element_seed(Slot(item.inner(&optional)))? else {
                break;
            };
            let payload = &mut item.out.payload;
            let option = payload.written()[start..].to_vec();
            payload.truncate(start);
            let index = u32::try_from(versions.len()).map_err(de::Error::custom)?;
            match (&option[..], version % 2 == 1) {
                ([0], false) => {}
                ([1, value @ ..], true) if index > 0 => {
                    payload
                        .value(&(index, version))
                        .map_err(de::Error::custom)?;
                    payload.copy(value);
                    length += 1;
                }
                _ => return Err(de::Error::custom("a slot does not agree with its version")),
            }
            versions.push(version);
        }
        if versions.is_empty() {
            return Err(de::Error::custom("a slot map has no slots"));
        }
        item.out.payload.set_length(prefix, length);
        if self.versions == Versions::Saved {
            (item.out.payload.value(&versions)).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

/// Writes one slot's optional value, and gives its version.
struct Slot<'a>(Value<'a>);

impl<'de> DeserializeSeed<'de> for Slot<'_> {
    type Value = u32;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<u32, D::Error> {
        input.deserialize_struct("SerdeSlot", &SLOT, self)
    }
}

impl<'de> Visitor<'de> for Slot<'_> {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a slot with one `value` and one `version`")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut fields: A) -> Result<u32, A::Error> {
        let version = match fields.next_element_seed(self.0.inner(self.0.ty))? {
            Some(()) => fields.next_element()?,
            None => None,
        };
        version.ok_or_else(|| de::Error::invalid_type(de::Unexpected::Seq, &self))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<u32, A::Error> {
        let members = Members::fixed("a slot", &SLOT);
        let (mut value, mut version) = (None, None);
        while let Some(index) = fields.next_key_seed(Member(&members, self.0.out))? {
            let is_repeated = match index {
                0 => (value.replace(fields.next_value_seed(self.0.inner(self.0.ty))?)).is_some(),
                _ => version.replace(fields.next_value()?).is_some(),
            };
            if is_repeated {
                return Err(de::Error::duplicate_field(SLOT[index]));
            }
        }
        (value.and(version)).ok_or_else(|| de::Error::invalid_type(de::Unexpected::Map, &self))
    }
}

struct Uuid<'a>(Value<'a>);

impl Visitor<'_> for Uuid<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a `Uuid`")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<(), E> {
        let bytes =
            <[u8; 16]>::try_from(bytes).map_err(|_| E::invalid_length(bytes.len(), &self))?;
        self.0.out.payload.value(&bytes).map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        let digits = text.replace('-', "");
        let is_hex = digits.len() == 32 && digits.bytes().all(|it| it.is_ascii_hexdigit());
        match u128::from_str_radix(&digits, 16) {
            Ok(number) if is_hex => self.visit_bytes(&number.to_be_bytes()),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}
