//! Payloads made from nothing but a shape. The same shape and seed always give the same bytes.

mod aim;
mod coverage;
mod leaves;

pub(super) use aim::{Aim, Condition};
pub(super) use leaves::{Plausible, Retries};

use coverage::Coverage;
use leaves::Random;
use savegame_core::Result;
use savegame_core::seam::Builder;
use savegame_core::seam::methods::*;
use savegame_core::value::shape::{Body, Field, Shape, Type};
use std::collections::HashSet;

/// After this many values, or this far down, a payload is ended by the shortest way.
const FUEL: usize = 2000;
const MAX_DEPTH: usize = 40;

/// How often a recursive type may hold itself.
const MAX_RECURSION: usize = 2;

/// How long a collection may grow to hold variants that no sample has yet.
const MAX_LENGTH: usize = 32;

/// The choices that a shape leaves open.
pub(super) trait Style {
    /// One of `count` alternatives.
    fn pick(&mut self, count: usize) -> usize;
    /// The length of a collection. An `Option` is empty if it is 0.
    fn length(&mut self) -> usize;
    /// Writes a value that holds no other, for the field at the end of `path`.
    fn leaf(&mut self, ty: &Type, path: &[&str], out: &mut Builder) -> Result<()>;
}

/// Makes payloads of one shape, and keeps track of the variants that none of them has.
#[derive(Clone)]
pub(super) struct Generator<'s> {
    shape: &'s Shape,
    coverage: Coverage<'s>,
}

impl<'s> Generator<'s> {
    pub(super) fn new(shape: &'s Shape) -> Self {
        let coverage = Coverage::new(shape);
        Self { shape, coverage }
    }

    pub(super) fn variants_left(&self) -> usize {
        self.coverage.left()
    }

    pub(super) fn random(&self, seed: u64) -> Result<Vec<u8>> {
        self.clone()
            .with_any_variants()
            .next(&mut Random::new(seed))
    }

    /// Leaves the choice of variants to the style.
    pub(super) fn with_any_variants(mut self) -> Self {
        self.coverage.give_up();
        self
    }

    /// Makes a payload with as many of the missing variants as fit.
    pub(super) fn next(&mut self, style: &mut dyn Style) -> Result<Vec<u8>> {
        let mut generation = Generation {
            shape: self.shape,
            coverage: &mut self.coverage,
            style,
            open: Vec::new(),
            path: Vec::new(),
            fuel: FUEL,
            out: Builder::new(&savegame_core::seam::NO_LIMITS),
        };
        generation.value(&self.shape.root)?;
        generation.out.finish()
    }
}

/// One payload while it is generated.
struct Generation<'r, 's> {
    shape: &'s Shape,
    coverage: &'r mut Coverage<'s>,
    style: &'r mut dyn Style,
    /// The definitions that are being written, outermost first.
    open: Vec<usize>,
    /// The names of the variants and fields on the way here.
    path: Vec<&'s str>,
    fuel: usize,
    out: Builder,
}

impl<'s> Generation<'_, 's> {
    fn value(&mut self, ty: &'s Type) -> Result<()> {
        self.fuel = self.fuel.saturating_sub(1);
        if let Some(value) = ty.slot_value() {
            return self.slot_map(value);
        }
        match ty {
            Type::Optional(_) => {
                let is_some = self.length(ty.arguments()) > 0;
                self.out.option(is_some);
                self.values(ty.arguments().iter().filter(|_| is_some))
            }
            Type::Result(both) => {
                let index = self.choose(both.iter().map(|ty| vec![ty]).collect());
                self.out.variant(index);
                self.value(&both[index])
            }
            Type::List(_) | Type::Set(_) | Type::Map(_) => self.collection(ty),
            Type::Array(item, length) => self.values(std::iter::repeat_n(&**item, *length)),
            Type::Tuple(items) => self.values(items),
            Type::Named(index) => {
                self.open.push(*index);
                self.named(*index)?;
                self.open.pop();
                Ok(())
            }
            leaf => self.style.leaf(leaf, &self.path, &mut self.out),
        }
    }

    fn values(&mut self, types: impl IntoIterator<Item = &'s Type>) -> Result<()> {
        types.into_iter().try_for_each(|ty| self.value(ty))
    }

    fn named(&mut self, definition: usize) -> Result<()> {
        let variants = match &self.shape.definitions[definition].body {
            Body::Struct(fields) => return self.fields(fields),
            Body::Enum(variants) => variants,
        };
        let index = self.coverage.take(definition).unwrap_or_else(|| {
            let types = |fields: &'s [Field]| fields.iter().map(|field| &field.ty).collect();
            self.choose(variants.iter().map(|it| types(&it.fields)).collect())
        });
        self.out.variant(index);
        self.path.push(&variants[index].name);
        self.fields(&variants[index].fields)?;
        self.path.pop();
        Ok(())
    }

    fn fields(&mut self, fields: &'s [Field]) -> Result<()> {
        for field in fields {
            self.path.push(&field.name);
            self.value(&field.ty)?;
            self.path.pop();
        }
        Ok(())
    }

    fn collection(&mut self, ty: &'s Type) -> Result<()> {
        let (types, mut keys) = (ty.arguments(), HashSet::new());
        self.items(types, |this| {
            let key = this.out.written().len();
            this.value(&types[0])?;
            let is_new =
                matches!(ty, Type::List(_)) || keys.insert(this.out.written()[key..].to_vec());
            match is_new {
                true => this.values(&types[1..])?,
                false => this.out.truncate(key),
            }
            Ok(is_new)
        })
    }

    /// A slot map loads only if its keys agree with its versions, which no style would hit on.
    fn slot_map(&mut self, value: &'s Type) -> Result<()> {
        // No map uses its first slot.
        let mut versions = vec![0_u32];
        self.items(std::slice::from_ref(value), |this| {
            let index = versions.len() as u32;
            let version = 2 * index - 1;
            versions.push(version);
            this.out.value(&(index, version))?;
            this.value(value).map(|()| true)
        })?;
        self.out.value(&versions)
    }

    /// Writes a collection of `types`. `item` says whether it has added one.
    fn items(
        &mut self,
        types: &'s [Type],
        mut item: impl FnMut(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let (prefix, least) = (self.out.collection(0), self.length(types));
        let (mut length, mut left) = (0, usize::MAX);
        // Past `least`, the collection grows only while each item adds a missing variant.
        for attempt in 0..MAX_LENGTH {
            let left_before = std::mem::replace(&mut left, self.coverage.left());
            if attempt >= least && !(left < left_before && self.is_wanted(types)) {
                break;
            }
            length += usize::from(item(self)?);
        }
        self.out.set_length(prefix, length);
        Ok(())
    }

    fn length(&mut self, item: &'s [Type]) -> usize {
        let usual = match self.coverage.height(item) {
            Some(_) if !self.must_end() => self.style.length(),
            _ => 0,
        };
        usual.max(self.is_wanted(item).into())
    }

    /// Picks among alternatives, each given as the types that it holds.
    fn choose(&mut self, alternatives: Vec<Vec<&'s Type>>) -> usize {
        let height = |types: &Vec<_>| self.coverage.height(types.iter().copied());
        let heights = alternatives.iter().map(height).zip(0..);
        let possible: Vec<(usize, usize)> = heights
            .filter_map(|(height, index)| Some((height?, index)))
            .collect();
        let is_wanted = |(_, index): &&(_, usize)| self.is_wanted(alternatives[*index].clone());
        let chosen = match possible.iter().find(is_wanted) {
            Some(wanted) => Some(wanted),
            None if self.must_end() => possible.iter().min(),
            None => possible.get(self.style.pick(possible.len())),
        };
        chosen.expect("only types that have a value are written").1
    }

    fn is_wanted(&self, types: impl IntoIterator<Item = &'s Type> + Clone) -> bool {
        self.open.len() < MAX_DEPTH && self.coverage.leads_to_missing(types, &self.open)
    }

    fn must_end(&self) -> bool {
        let repeats = |last| self.open.iter().filter(|open| *open == last).count();
        self.fuel == 0
            || self.open.len() >= MAX_DEPTH
            || self.open.last().map_or(0, repeats) > MAX_RECURSION
    }
}
