//! Reads a blob by the structure that it was written with, and gives serde the parts by name.

use super::Failure;
use super::differences::{DECLARE_IT, Differences};
use super::doubts::{Doubts, Gap, Names, OtherType, Owner};
use crate::path::Segment;
use crate::wire::generated::unknown_variant;
use crate::wire::shape::{Body, Field, Number, Numeric, Shape, Type};
use crate::wire::{Reader, memory};
use crate::{Error, ErrorKind};
use serde::Serialize;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

type Result<T> = std::result::Result<T, Failure>;

/// The reading of one blob.
pub(super) struct Matcher<'s, 'de> {
    pub(super) input: Reader<'de>,
    shape: &'s Shape,
    /// A stand-in's types may have any names.
    checks_type_names: bool,
    pub(super) differences: Differences,
    /// Whether a name that both have is at another position today.
    pub(super) is_reordered: bool,
    /// How many items of lists and maps were read.
    pub(super) items: usize,
    doubts: Doubts<'s>,
}

impl<'s, 'de> Matcher<'s, 'de> {
    pub(super) fn new(
        input: Reader<'de>,
        shape: &'s Shape,
        checks_type_names: bool,
        is_lossy: bool,
    ) -> Self {
        Self {
            input,
            shape,
            checks_type_names,
            differences: Differences::new(is_lossy),
            is_reordered: false,
            items: 0,
            doubts: Doubts::default(),
        }
    }

    pub(super) fn root(&mut self) -> Saved<'_, 's, 'de> {
        Saved {
            ty: &self.shape.root,
            field: None,
            matcher: self,
        }
    }

    /// Whether the saved fields and variants are exactly the names that today's types know.
    pub(super) fn has_same_names(&self) -> bool {
        self.doubts.gaps.is_empty() && !self.is_reordered
    }

    /// Completes the differences from what the value that was read writes.
    pub(super) fn settle(&mut self, value: &impl Serialize) -> crate::Result<()> {
        (self.doubts).settle(self.shape, value, &mut self.differences)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.input.enter()?;
        let value = read(self)?;
        self.input.leave();
        Ok(value)
    }

    /// Lets `visit` take the values of `types`, and refuses to leave any.
    fn sequence<T>(
        &mut self,
        types: Types<'s>,
        field: Option<(Owner<'s>, &'s str)>,
        visit: impl FnOnce(&mut Items<'_, 's, 'de>) -> Result<T>,
    ) -> Result<T> {
        let count = match types {
            Types::Tuple(items) => items.len(),
            Types::Fields(_, fields) => fields.len(),
            Types::Repeated(_) => self.input.length()?,
        };
        let before = self.input.rest.len();
        if count > before && matches!(types, Types::Repeated(_)) {
            self.input.budget.spend_empty_items(count - before)?;
        }
        let mut items = Items {
            matcher: self,
            types,
            field,
            left: 0..count,
        };
        let value = visit(&mut items)?;
        if !items.left.is_empty() {
            let reason = "the save has more items here than today's type takes";
            return Err(mismatch(reason.to_owned(), DECLARE_IT));
        }
        if self.input.rest.len() == before && matches!(types, Types::Repeated(_)) {
            self.input.budget.spend_empty_items(count.min(before))?;
        }
        Ok(value)
    }

    fn named_fields<V: Visitor<'de>>(
        &mut self,
        owner: Owner<'s>,
        saved: &'s [Field],
        known: Names,
        visitor: V,
    ) -> Result<V::Value> {
        let types = Types::Fields(owner, saved);
        if saved.iter().map(|it| &it.name).eq(known) {
            return self.sequence(types, None, |items| visitor.visit_seq(items));
        }
        if saved.first().is_some_and(|it| it.name == "0") && !known.contains(&"0") {
            let reason = format!("the fields of `{owner}` have no names in the save");
            return Err(mismatch(reason, DECLARE_IT));
        }
        if !(self.doubts.gaps.iter()).any(|it| std::ptr::eq(it.saved, saved) && it.owner == owner) {
            self.doubts.gaps.push(Gap {
                owner,
                saved,
                known,
            });
            for (index, field) in saved.iter().enumerate() {
                match known.iter().position(|name| *name == field.name) {
                    Some(now) => self.is_reordered |= now != index,
                    None => {
                        _ = (self.differences.dropped).insert(format!("{owner}.{}", field.name))
                    }
                }
            }
        }
        self.sequence(types, None, |items| visitor.visit_map(items))
    }

    fn positional_fields(&self, owner: Owner<'s>, saved: &[Field], count: usize) -> Result<()> {
        if saved.len() == count && saved.iter().all(Field::is_positional) {
            return Ok(());
        }
        let reason = format!("`{owner}` has other fields in the save, and they go by position now");
        Err(mismatch(reason, DECLARE_IT))
    }

    /// Passes over a value that today's type has no place for.
    fn skip(&mut self, ty: &'s Type) -> Result<()> {
        let before = self.input.rest.len();
        let all = |matcher: &mut Self, types| {
            matcher.nested(|matcher| matcher.sequence(types, None, |items| items.skip()))
        };
        match ty {
            Type::Number(number) => drop(number.read(&mut self.input)?),
            Type::Bool => drop(self.input.bool()?),
            Type::Char => drop(self.input.char()?),
            Type::String => drop(self.input.str()?),
            Type::Optional(item) if self.input.bool()? => self.nested(|it| it.skip(item))?,
            Type::Optional(_) => {}
            Type::List(_) | Type::Map(_) => all(self, Types::Repeated(ty.arguments()))?,
            Type::Tuple(items) => all(self, Types::Tuple(items))?,
            Type::Named(index) => {
                let definition = &self.shape.definitions[*index];
                let fields = match &definition.body {
                    Body::Struct(fields) => fields,
                    Body::Enum(variants) => &self.variant(variants)?.1.fields,
                };
                all(self, Types::Fields(Owner(&definition.name, None), fields))?;
            }
            _ => return Err(Error::damaged("serde has no such type").into()),
        }
        if self.input.rest.len() == before {
            self.input.budget.spend_empty_items(1)?;
        }
        Ok(())
    }

    fn variant<'v, V>(&mut self, variants: &'v [V]) -> Result<(usize, &'v V)> {
        let index = self.input.variant()?;
        let variant = variants.get(index as usize);
        Ok((
            index as usize,
            variant.ok_or_else(|| unknown_variant(index))?,
        ))
    }
}

fn mismatch(reason: String, fix: &'static str) -> Failure {
    Failure(Error::new(ErrorKind::Mismatch, reason).with_hint(fix))
}

/// The deserializer of one saved value.
pub(super) struct Saved<'m, 's, 'de> {
    matcher: &'m mut Matcher<'s, 'de>,
    ty: &'s Type,
    /// The nearest field that holds it.
    field: Option<(Owner<'s>, &'s str)>,
}

impl<'s, 'de> Saved<'_, 's, 'de> {
    fn field_name(&self) -> String {
        let name = |(owner, field)| format!("{owner}.{field}");
        self.field.map_or_else(|| "the serde value".into(), name)
    }

    fn difference(&self, now: &str) -> String {
        let subject =
            (self.field).map_or(self.field_name(), |_| format!("`{}`", self.field_name()));
        let saved = self.matcher.shape.display(self.ty);
        format!("{subject} holds `{saved}` in the save and `{now}` now")
    }

    fn expect(&mut self, is_right: fn(&Type) -> bool, now: &str) -> Result<()> {
        self.unwrap_for(now);
        is_right(self.ty)
            .then_some(())
            .ok_or_else(|| self.other_type(now))
    }

    fn other_type(&self, now: &str) -> Failure {
        mismatch(self.difference(now), DECLARE_IT)
    }

    fn converted(&mut self, to: &str) {
        let from = self.matcher.shape.display(self.ty).to_string();
        let entry = [self.field_name(), from, to.to_owned()];
        self.matcher.differences.converted.insert(entry);
    }

    fn number(&mut self, now: Number) -> Result<Numeric> {
        self.unwrap_for(now.name());
        let Type::Number(saved) = *self.ty else {
            return Err(self.other_type(now.name()));
        };
        let value = saved.read(&mut self.matcher.input)?;
        if saved == now {
            return Ok(value);
        } else if saved.fits_in(now) {
            self.converted(now.name());
        } else {
            let reason = self.difference(now.name());
            self.matcher.differences.force(reason, DECLARE_IT)?;
        }
        Ok(now.nearest(value))
    }

    fn doubt_type(&mut self, now: &str) {
        let is_noted = |it: &OtherType<'_>| std::ptr::eq(it.saved, self.ty);
        if self.matcher.checks_type_names && !self.matcher.doubts.other_types.iter().any(is_noted) {
            let (saved, field, reason) = (self.ty, self.field, self.difference(now));
            let others = &mut self.matcher.doubts.other_types;
            others.push(OtherType {
                saved,
                field,
                reason,
            });
        }
    }

    /// The type inside, if the saved value is a struct of one field.
    fn wrapped(&self) -> Option<&'s Type> {
        let Type::Named(index) = self.ty else {
            return None;
        };
        match &self.matcher.shape.definitions[*index].body {
            Body::Struct(fields) if fields.len() == 1 => Some(&fields[0].ty),
            _ => None,
        }
    }

    /// With `try_from`, a type that writes a wrapper asks for what is inside it.
    fn unwrap_for(&mut self, now: &str) {
        if let Some(inner) = self.wrapped() {
            self.doubt_type(now);
            self.ty = inner;
        }
    }

    /// The saved struct or enum, with its saved name.
    fn body(&mut self, now: &str) -> Result<(&'s str, &'s Body)> {
        let shape = self.matcher.shape;
        let is_now =
            |ty: &Type| matches!(ty, Type::Named(it) if shape.definitions[*it].name == now);
        if !is_now(self.ty) && self.wrapped().is_some_and(is_now) {
            self.unwrap_for(now);
        }
        let Type::Named(index) = self.ty else {
            return Err(self.other_type(now));
        };
        if !is_now(self.ty) {
            self.doubt_type(now);
        }
        let definition = &shape.definitions[*index];
        Ok((&definition.name, &definition.body))
    }

    fn fields(&mut self, now: &str) -> Result<(Owner<'s>, &'s [Field])> {
        match self.body(now)? {
            (name, Body::Struct(fields)) => Ok((Owner(name, None), fields)),
            _ => Err(self.other_type(&format!("struct {now}"))),
        }
    }

    fn sequence<T>(
        self,
        types: Types<'s>,
        visit: impl FnOnce(&mut Items<'_, 's, 'de>) -> Result<T>,
    ) -> Result<T> {
        (self.matcher).nested(|matcher| matcher.sequence(types, self.field, visit))
    }
}

macro_rules! numbers {
    ($($method:ident $visit:ident $number:ident $class:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
            match self.number(Number::$number)? {
                Numeric::$class(value) => visitor.$visit(value as _),
                _ => unreachable!("`number` gives a value of the type that it was asked for"),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Saved<'_, '_, 'de> {
    type Error = Failure;

    numbers! {
        deserialize_u8 visit_u8 U8 Unsigned,
        deserialize_u16 visit_u16 U16 Unsigned,
        deserialize_u32 visit_u32 U32 Unsigned,
        deserialize_u64 visit_u64 U64 Unsigned,
        deserialize_u128 visit_u128 U128 Unsigned,
        deserialize_i8 visit_i8 I8 Signed,
        deserialize_i16 visit_i16 I16 Signed,
        deserialize_i32 visit_i32 I32 Signed,
        deserialize_i64 visit_i64 I64 Signed,
        deserialize_i128 visit_i128 I128 Signed,
        deserialize_f32 visit_f32 F32 F32,
        deserialize_f64 visit_f64 F64 F64,
    }

    serde::forward_to_deserialize_any!(identifier);

    fn is_human_readable(&self) -> bool {
        false
    }

    /// A blob must also load without its structure, as after the first release has copied it.
    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(de::Error::custom("the type needs a self-describing format"))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.matcher.skip(self.ty)?;
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.expect(|ty| matches!(ty, Type::Bool), "bool")?;
        visitor.visit_bool(self.matcher.input.bool()?)
    }

    fn deserialize_char<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.expect(|ty| matches!(ty, Type::Char), "char")?;
        visitor.visit_char(self.matcher.input.char()?)
    }

    fn deserialize_str<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.expect(|ty| matches!(ty, Type::String), "String")?;
        visitor.visit_borrowed_str(self.matcher.input.str()?)
    }

    fn deserialize_string<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.expect(|ty| matches!(ty, Type::String), "String")?;
        visitor.visit_string(self.matcher.input.str()?.to_owned())
    }

    fn deserialize_bytes<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.expect(is_bytes, "Vec<u8>")?;
        visitor.visit_borrowed_bytes(self.matcher.input.bytes()?)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.expect(is_bytes, "Vec<u8>")?;
        visitor.visit_byte_buf(self.matcher.input.bytes()?.to_vec())
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        let ty = match self.ty {
            Type::Optional(item) if self.matcher.input.bool()? => item,
            Type::Optional(_) => return visitor.visit_none(),
            ty => {
                self.converted(&format!("Option<{}>", self.matcher.shape.display(ty)));
                ty
            }
        };
        let field = self.field;
        (self.matcher).nested(|matcher| visitor.visit_some(Saved { matcher, ty, field }))
    }

    fn deserialize_unit<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.expect(|ty| matches!(ty, Type::Tuple(it) if it.is_empty()), "()")?;
        visitor.visit_unit()
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.unwrap_for("Vec");
        let types = match self.ty {
            Type::List(_) => Types::Repeated(self.ty.arguments()),
            // Serde writes an array as a tuple.
            Type::Tuple(items) => {
                self.converted("Vec");
                Types::Tuple(items)
            }
            _ => return Err(self.other_type("Vec")),
        };
        self.sequence(types, |items| visitor.visit_seq(items))
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.expect(|ty| matches!(ty, Type::Map(_)), "Map")?;
        let types = Types::Repeated(self.ty.arguments());
        self.sequence(types, |items| visitor.visit_map(items))
    }

    fn deserialize_tuple<V: Visitor<'de>>(mut self, count: usize, visitor: V) -> Result<V::Value> {
        self.unwrap_for("a tuple");
        match self.ty {
            Type::Tuple(items) if items.len() == count => {
                self.sequence(Types::Tuple(items), |items| visitor.visit_seq(items))
            }
            _ => Err(self.other_type(&format!("[_; {count}]"))),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        let (owner, fields) = self.fields(name)?;
        self.matcher.positional_fields(owner, fields, 0)?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value> {
        let (owner, fields) = self.fields(name)?;
        self.matcher.positional_fields(owner, fields, 1)?;
        let (ty, field) = (&fields[0].ty, Some((owner, "0")));
        (self.matcher).nested(|matcher| visitor.visit_newtype_struct(Saved { matcher, ty, field }))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value> {
        let (owner, fields) = self.fields(name)?;
        self.matcher.positional_fields(owner, fields, count)?;
        let types = Types::Fields(owner, fields);
        self.sequence(types, |items| visitor.visit_seq(items))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value> {
        let (owner, saved) = self.fields(name)?;
        (self.matcher).nested(|matcher| matcher.named_fields(owner, saved, known, visitor))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value> {
        let (saved_name, Body::Enum(variants)) = self.body(name)? else {
            return Err(self.other_type(&format!("enum {name}")));
        };
        let (index, variant) = self.matcher.variant(variants)?;
        let owner = Owner(saved_name, Some(&variant.name));
        if known.get(index) != Some(&&*variant.name) {
            if !known.contains(&&*variant.name) {
                let reason = format!("the save holds `{owner}`, which the code no longer has");
                let fix = "name it in another variant's `#[serde(alias = \"..\")]`, or convert \
                           the field with a `change` in a schema";
                return Err(mismatch(reason, fix));
            }
            self.matcher.is_reordered = true;
        }
        self.matcher.nested(|matcher| {
            visitor.visit_enum(SavedVariant {
                matcher,
                owner,
                fields: &variant.fields,
            })
        })
    }
}

fn is_bytes(ty: &Type) -> bool {
    matches!(ty, Type::List(item) if **item == Type::Number(Number::U8))
}

struct SavedVariant<'m, 's, 'de> {
    matcher: &'m mut Matcher<'s, 'de>,
    owner: Owner<'s>,
    fields: &'s [Field],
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
enum Types<'s> {
    /// Of a list's item, or of a map's key and value. A length comes first.
    Repeated(&'s [Type]),
    Tuple(&'s [Type]),
    Fields(Owner<'s>, &'s [Field]),
}

struct Items<'m, 's, 'de> {
    matcher: &'m mut Matcher<'s, 'de>,
    types: Types<'s>,
    field: Option<(Owner<'s>, &'s str)>,
    left: std::ops::Range<usize>,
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

    fn skip(&mut self) -> Result<()> {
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
