//! Which variants are still missing, and which ways lead to them or to an end.

use savegame_core::seam::methods::*;
use savegame_core::value::shape::{Body, Definition, Field, Shape, Type};
use std::collections::BTreeSet;

#[derive(Clone)]
pub(super) struct Coverage<'s> {
    shape: &'s Shape,
    /// How deep each definition's shallowest value is. An empty enum has no value.
    heights: Vec<Option<usize>>,
    /// As definition and variant.
    missing: BTreeSet<(usize, usize)>,
}

impl<'s> Coverage<'s> {
    pub(super) fn new(shape: &'s Shape) -> Self {
        let mut coverage = Self {
            shape,
            heights: vec![None; shape.definitions.len()],
            missing: BTreeSet::new(),
        };
        loop {
            let lowest = |definition| {
                let lists = field_lists(definition).map(|fields| coverage.height(types(fields)));
                Some(lists.flatten().min()? + 1)
            };
            let heights: Vec<_> = shape.definitions.iter().map(lowest).collect();
            if heights == coverage.heights {
                break;
            }
            coverage.heights = heights;
        }
        for (index, definition) in shape.definitions.iter().enumerate() {
            for (variant, fields) in field_lists(definition).enumerate() {
                let is_enum = matches!(definition.body, Body::Enum(_));
                if is_enum && coverage.height(types(fields)).is_some() {
                    coverage.missing.insert((index, variant));
                }
            }
        }
        coverage
    }

    pub(super) fn left(&self) -> usize {
        self.missing.len()
    }

    pub(super) fn give_up(&mut self) {
        self.missing.clear();
    }

    /// A missing variant of the enum, which the caller goes on to write.
    pub(super) fn take(&mut self, definition: usize) -> Option<usize> {
        let missing = self.first_missing(definition)?;
        self.missing.remove(&(definition, missing));
        Some(missing)
    }

    fn first_missing(&self, definition: usize) -> Option<usize> {
        let mut missing = self.missing.range((definition, 0)..(definition + 1, 0));
        Some(missing.next()?.1)
    }

    /// How deep the shallowest values of all of `types` are, if each has a value.
    pub(super) fn height(&self, types: impl IntoIterator<Item = &'s Type>) -> Option<usize> {
        types.into_iter().try_fold(0, |highest, ty| {
            let height = match ty {
                Type::Named(index) => self.heights[*index],
                Type::Result(both) => both.iter().filter_map(|ty| self.height([ty])).min(),
                Type::Tuple(_) | Type::Array(_, 1..) => self.height(ty.arguments()),
                _ => Some(0),
            };
            Some(height?.max(highest))
        })
    }

    /// Whether a value of `types` can hold a missing variant without going through `open` again.
    pub(super) fn leads_to_missing(
        &self,
        types_here: impl IntoIterator<Item = &'s Type> + Clone,
        open: &[usize],
    ) -> bool {
        if self.missing.is_empty() || self.height(types_here.clone()).is_none() {
            return false;
        }
        let mut seen: BTreeSet<usize> = open.iter().copied().collect();
        let mut pending: Vec<_> = types_here.into_iter().collect();
        while let Some(ty) = pending.pop() {
            match ty {
                Type::Named(index) if self.first_missing(*index).is_some() => return true,
                Type::Named(index) if seen.insert(*index) => {
                    let lists = field_lists(&self.shape.definitions[*index]);
                    let possible = lists.filter(|fields| self.height(types(fields)).is_some());
                    pending.extend(possible.flat_map(types));
                }
                Type::Array(_, 0) => {}
                ty => pending.extend(ty.arguments()),
            }
        }
        false
    }
}

fn field_lists(definition: &Definition) -> impl Iterator<Item = &[Field]> {
    definition.field_lists().into_iter().map(|list| list.1)
}

fn types(fields: &[Field]) -> impl Iterator<Item = &Type> {
    fields.iter().map(|field| &field.ty)
}
