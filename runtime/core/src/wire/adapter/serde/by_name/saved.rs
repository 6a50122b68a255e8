//! Gives one saved value to serde as the type that it asks for, or refuses that type.

use super::parts::{Items, SavedVariant, Types};
use super::{DECLARE_IT, Failure, Matcher, Names, Owner, Result, mismatch};
use crate::wire::adapter::serde::doubts::OtherType;
use crate::wire::shape::{Body, Field, Number, Numeric, Type};
use serde::de::{self, Deserializer, Visitor};

/// The deserializer of one saved value.
pub(super) struct Saved<'m, 's, 'de> {
    pub(super) matcher: &'m mut Matcher<'s, 'de>,
    pub(super) ty: &'s Type,
    /// The nearest field that holds it.
    pub(super) field: Option<(Owner<'s>, &'s str)>,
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
