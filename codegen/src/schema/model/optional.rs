//! The fields and variants that some builds lack.

use std::collections::BTreeSet;

use super::{Crossing, Deed, Effect, Expr, FieldName, Graph, Schema, StepBody, TypeId, Version};
use crate::schema::error::Span;

/// A member of the last version that a build can do without.
#[derive(Clone, Debug)]
pub struct Optional {
    /// The type that has it.
    pub owner: TypeId,
    /// A field's path in each version from which it is made of nothing but its former self, the
    /// latest first. It is empty where the version did not have the field.
    pub former: Vec<(u32, String)>,
}

/// Why no build can do without a member.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    /// The last version does not have it.
    Unknown,
    /// The fields after it would get other numbers.
    Positional,
    /// A build that has it could not load the saves of one that lacks it.
    NoDefault,
    /// This `expr` of an unreleased version fills it from other data, so a build that lacks it
    /// would refuse its own earlier saves.
    Computed(Span),
}

/// A field of a struct or a variant.
type Place = (Option<String>, FieldName);

impl Schema {
    /// Whether a build can lack the field or variant at `path`.
    pub fn as_optional(&self, path: &str) -> Result<Optional, Obstacle> {
        let last = &self.versions[self.versions.len() - 1];
        let (owner, variant, field) = last.types.member(path).ok_or(Obstacle::Unknown)?;
        let mut former = Vec::new();
        let Some(name) = field.map(FieldName::new) else {
            return Ok(Optional { owner, former });
        };
        if matches!(name, FieldName::Position(_)) {
            return Err(Obstacle::Positional);
        }
        let record = last.types[owner].body.record(variant);
        let has_default = record.is_some_and(|it| it[&name].default.is_some());
        let mut place = Some((variant.map(str::to_owned), name));
        let mut is_traced = true;
        for version in self.versions.iter().rev() {
            place = place.filter(|_| version.types.contains(owner));
            let path = place.as_ref().map(|(variant, name)| {
                format!("{}.{name}", version.types.path(owner, variant.as_deref()))
            });
            former.extend(is_traced.then(|| (version.number, path.unwrap_or_default())));
            let mut moves = version.crossings.iter().filter_map(Crossing::as_move);
            let is_moved = (place.as_ref())
                .is_some_and(|(_, name)| moves.any(|it| it.to == owner && it.to_field == *name));
            is_traced &= !is_moved && !version.can_write_from_outside(owner);
            match place.map_or(Ok(None), |it| version.former_place(owner, it)) {
                Ok(earlier) => place = earlier,
                Err(_) if version.seal.is_some() => break,
                Err(expr) => return Err(Obstacle::Computed(expr.span.clone())),
            }
        }
        let optional = has_default.then_some(Optional { owner, former });
        optional.ok_or(Obstacle::NoDefault)
    }
}

impl Version {
    /// Whether code can make or edit a value of the type, other than in that type's own step.
    fn can_write_from_outside(&self, owner: TypeId) -> bool {
        let holders = Graph::holding(&self.types).reversed().distances([owner]);
        let (mut harmless, mut harmful) = (BTreeSet::new(), BTreeSet::new());
        for (id, step) in &self.steps {
            let stages = step.pipelines().flat_map(|(.., it)| &it.stages);
            let stages = stages.map(|it| {
                (
                    it.change,
                    it.ty.declared().any(|id| holders.contains_key(&id)),
                )
            });
            let is_holder = holders.contains_key(id);
            let fixups = step
                .fixups
                .iter()
                .map(|it| (it.0, is_holder && *id != owner));
            let fates = step.fates().map(|it| (it.0, is_holder));
            for (change, reaches) in stages.chain(fixups).chain(fates) {
                if reaches { &mut harmful } else { &mut harmless }.insert(change.0);
            }
        }
        for crossing in &self.crossings {
            let reaches = match &crossing.deed {
                Deed::Move(it) => it.ty.declared().any(|id| holders.contains_key(&id)),
                Deed::Give(to, _) | Deed::Turn(to, _) => holders.contains_key(to),
                Deed::Drop => false,
            };
            if reaches {
                return true;
            }
            harmless.insert(crossing.change.0);
        }
        let mut changes = self.changes.iter().enumerate();
        changes.any(|(at, it)| {
            let computes = it.code.is_some() || it.effect == Effect::Computes;
            computes && (harmful.contains(&at) || !harmless.contains(&at))
        })
    }

    /// Where a field was before this version, or the code that can fill it from other data.
    fn former_place(&self, owner: TypeId, place: Place) -> Result<Option<Place>, &Expr> {
        let Some(step) = self.steps.get(&owner) else {
            return Ok(Some(place));
        };
        let (variant, name) = place;
        let (former_variant, pipeline) = match (&step.body, &variant) {
            (StepBody::Struct(fields), _) => (None, &fields[&name]),
            (StepBody::Enum { variants, .. }, Some(variant)) => match &variants[variant] {
                it if it.former.is_none() => return Ok(None),
                it => (it.former.clone(), &it.fields[&name]),
            },
            (StepBody::Enum { .. }, None) => return Ok(None),
        };
        let can_write = |expr: &&Expr| {
            let reach = Expr::reach([*expr], "new");
            reach.whole || !reach.methods.is_empty() || reach.fields.contains(&name.to_string())
        };
        let exprs = pipeline.stages.iter().filter_map(|it| it.action.expr());
        let fixups = step.fixups.iter().map(|it| &it.1).filter(can_write);
        match exprs.filter(|it| it.mentions("old")).chain(fixups).next() {
            Some(expr) => Err(expr),
            None => Ok((pipeline.former.as_ref()).map(|it| (former_variant, it.0.clone()))),
        }
    }
}
