//! Makes values of a serde type out of nothing, to learn the type's whole structure from them, and
//! for sample saves.

use super::Failure;
use super::draft::Draft;
use crate::wire::limits::Budget;
use crate::{Limits, unwind};
use serde::Serialize;
use serde::de::value::U32Deserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};
use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};

type Result<T> = std::result::Result<T, Failure>;

/// A type may refuse most values, as a slot map does, so each attempt makes other choices.
const MAX_ATTEMPTS: u64 = 4000;
/// Fewer, because a sample that fails is made again with other seeds.
const SAMPLE_ATTEMPTS: u64 = 200;
const COUNTING_ATTEMPTS: u64 = 8;
const MAX_DEPTH: usize = 48;
/// After this many choices in one attempt, options and collections are empty.
const FUEL: usize = 400;

/// What an attempt offers to a type that parses a string.
const TEXTS: [&str; 10] = [
    "a",
    "1",
    "",
    "1.0.0",
    "a:a",
    "2000-01-01T00:00:00Z",
    "2000-01-01T00:00:00",
    "2000-01-01",
    "00:00:00",
    "UTC",
];

/// A type's structure, as far as it could be learnt.
pub(crate) struct Trace {
    pub(crate) draft: Draft,
    /// Whether every variant, and something in every option and collection, was seen.
    pub(crate) is_complete: bool,
    /// Whether the type reads its blobs by these names.
    pub(crate) goes_by_name: bool,
}

/// Also gives one of the values, if the type took any. The same type always gives the same trace.
pub(super) fn trace<T: Serialize + DeserializeOwned>() -> (Trace, Option<T>) {
    let (mut draft, mut sample) = (Draft::default(), None);
    let (mut maker, mut is_complete) = (Maker::default(), false);
    let mut goes_by_name = true;
    for attempt in 0..MAX_ATTEMPTS {
        (maker.random, maker.fuel, maker.depth) = (attempt, FUEL, 0);
        maker.chosen.clear();
        let make = || T::deserialize(&mut maker).map_err(|Failure(error)| error);
        let Ok(value) = unwind::guard(make) else {
            continue;
        };
        if draft.add(&value).is_ok() {
            while let Some((name, index)) = maker.chosen.pop() {
                maker.settle(name, index);
            }
            let bytes = bincode::serde::encode_to_vec(&value, bincode::config::standard());
            let budget = Budget::new(&Limits::default());
            let read = |bytes: Vec<u8>| Ok(super::goes_by_name::<T>(&bytes, &draft.shape, &budget));
            goes_by_name &= bytes.is_ok_and(|it| unwind::guard(|| read(it)).unwrap_or(false));
            is_complete = draft.is_complete() && maker.open.values().all(Vec::is_empty);
        }
        sample = Some(value);
        if is_complete {
            break;
        }
    }
    (
        Trace {
            draft,
            is_complete,
            goes_by_name,
        },
        sample,
    )
}

/// A value for a sample save. The same type and seed always give the same one.
pub(crate) fn make<T: DeserializeOwned>(seed: u64) -> crate::Result<T> {
    let mut refused = BTreeSet::new();
    let mut attempt = |attempt: u64| {
        let mut maker = Maker {
            random: seed.wrapping_mul(MAX_ATTEMPTS).wrapping_add(attempt),
            fuel: FUEL,
            count: (attempt < COUNTING_ATTEMPTS).then_some(seed),
            refused: std::mem::take(&mut refused),
            ..Maker::default()
        };
        let made = unwind::guard(|| T::deserialize(&mut maker).map_err(|Failure(error)| error));
        refused = maker.refused;
        made
    };
    let first = attempt(0);
    (1..SAMPLE_ATTEMPTS).fold(first, |made, next| made.or_else(|_| attempt(next)))
}

#[derive(Default)]
struct Maker {
    /// If present, numbers differ from each other, so that a mix-up of two shows. Otherwise they are
    /// 0 and 1, which more types take.
    count: Option<u64>,
    random: u64,
    fuel: usize,
    depth: usize,
    /// The variants that no value has had yet, by their enum's Rust name.
    open: BTreeMap<&'static str, Vec<u32>>,
    /// The texts that a visitor has refused, by its Rust name.
    refused: BTreeSet<(&'static str, &'static str)>,
    /// The variants of this attempt.
    chosen: Vec<(&'static str, u32)>,
}

impl Maker {
    /// SplitMix64.
    fn pick(&mut self, count: usize) -> usize {
        self.fuel = self.fuel.saturating_sub(1);
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ (self.random >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % count as u64) as usize
    }

    fn number(&mut self) -> u8 {
        let Some(count) = &mut self.count else {
            return [0, 1, 1, 1][self.pick(4)];
        };
        *count = count.wrapping_add(1);
        1 + (*count % 99) as u8
    }

    fn length(&mut self) -> usize {
        match self.fuel > 0 && self.depth < MAX_DEPTH / 2 {
            true if self.count.is_some() && self.depth < 4 => 1 + self.pick(2),
            true => self.pick(3),
            false => 0,
        }
    }

    fn settle(&mut self, name: &'static str, index: u32) {
        self.open.entry(name).or_default().retain(|it| *it != index);
    }

    fn nested<T>(&mut self, make: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(Failure::custom("the value does not end"));
        }
        self.depth += 1;
        let value = make(self)?;
        self.depth -= 1;
        Ok(value)
    }

    fn items<'de, V: Visitor<'de>>(&mut self, left: usize, visitor: V) -> Result<V::Value> {
        self.nested(|maker| visitor.visit_seq(Items { maker, left }))
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.number() as _)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Maker {
    type Error = Failure;

    numbers! {
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32,
        deserialize_u64 visit_u64, deserialize_u128 visit_u128,
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32,
        deserialize_i64 visit_i64, deserialize_i128 visit_i128,
        deserialize_f32 visit_f32, deserialize_f64 visit_f64,
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Failure::custom("the type does not say what it takes"))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.pick(2) == 1)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_char('a')
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (name, first) = (type_name::<V>(), self.pick(TEXTS.len()));
        let mut texts = TEXTS.iter().cycle().skip(first).take(TEXTS.len());
        let text = texts.find(|it| !self.refused.contains(&(name, it)));
        let text = text.unwrap_or(&TEXTS[first]);
        let value = visitor.visit_borrowed_str(text);
        value.inspect_err(|_| _ = self.refused.insert((name, text)))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_bytes(&[1; 32][..[16, 16, 32, 0][self.pick(4)]])
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.length() {
            0 => visitor.visit_none(),
            _ => self.nested(|maker| visitor.visit_some(maker)),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.nested(|maker| visitor.visit_newtype_struct(maker))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let length = self.length();
        self.items(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let left = self.length().min(1);
        self.nested(|maker| visitor.visit_map(Items { maker, left }))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.items(length, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.items(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.items(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        let name = type_name::<V::Value>();
        let all = || (0..).take(variants.len()).collect();
        let open = self.open.entry(name).or_insert_with(all).clone();
        let index = match open.is_empty() || self.pick(3) == 0 {
            true => self.pick(variants.len().max(1)) as u32,
            false => open[self.pick(open.len())],
        };
        self.chosen.push((name, index));
        self.nested(|maker| visitor.visit_enum(Choice { maker, name, index }))
    }
}

struct Choice<'m> {
    maker: &'m mut Maker,
    name: &'static str,
    index: u32,
}

impl<'de> de::EnumAccess<'de> for Choice<'_> {
    type Error = Failure;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let variant = seed.deserialize(U32Deserializer::<Failure>::new(self.index));
        // An enum's names include its aliases, so the last indices may stand for no variant.
        let variant = variant.inspect_err(|_| self.maker.settle(self.name, self.index))?;
        Ok((variant, self))
    }
}

impl<'de> de::VariantAccess<'de> for Choice<'_> {
    type Error = Failure;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.maker)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        self.maker.items(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &[&str], visitor: V) -> Result<V::Value> {
        self.maker.items(fields.len(), visitor)
    }
}

struct Items<'m> {
    maker: &'m mut Maker,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Failure;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else {
            return Ok(None);
        };
        self.left = left;
        seed.deserialize(&mut *self.maker).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_> {
    type Error = Failure;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.maker)
    }
}
