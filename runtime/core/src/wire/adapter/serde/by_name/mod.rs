//! Reads a blob by the structure that it was written with, and gives serde the parts by name.

mod parts;
mod saved;

use super::Failure;
use super::differences::{DECLARE_IT, Differences};
use super::doubts::{Doubts, Gap, Names, Owner};
use crate::wire::Reader;
use crate::wire::generated::unknown_variant;
use crate::wire::shape::{Body, Field, Shape, Type};
use crate::{Error, ErrorKind};
use parts::{Items, Types};
use saved::Saved;
use serde::Serialize;
use serde::de::{Deserializer, Visitor};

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

    pub(super) fn root(&mut self) -> impl Deserializer<'de, Error = Failure> {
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
