//! Which of the code's names a question offers. A flag may name any other.

use super::Plan;
use crate::workflow::answers::without_arguments;
use crate::workflow::live::{Declared, Record};
use savegame_codegen::schema::model::{
    Body, Container, FieldName, Leaf, Scalar, Type, TypeId, Types,
};

impl Plan<'_> {
    /// Whether the member's data may well be in `name`, a field or a variant of the code's `owner`.
    pub(super) fn may_become(
        &self,
        at: usize,
        owner: TypeId,
        variant: Option<&str>,
        name: &str,
    ) -> bool {
        let member = &self.members[at];
        let body = &self.live.types[owner].body;
        if member.is_variant() {
            let former = member.former.as_deref();
            let former =
                former.and_then(|it| self.base[member.group.owner()].body.record(Some(it)));
            let counts = former.zip(body.record(Some(name)));
            return counts.is_none_or(|(old, new)| old.len() == new.len())
                || are_alike(member.name(), name);
        }
        let new = body
            .record(variant)
            .and_then(|it| it.get(&FieldName::new(name)));
        let old = member.stages.last().map(|it| &it.ty).or(member.former_type);
        let types = old.zip(new);
        types.is_none_or(|(old, new)| self.may_convert(old, &new.ty))
            || are_alike(member.name(), name)
    }

    /// A type outside the schema that may well have the member's data now, by its name or a field's.
    pub(super) fn likely_outsider(&self, at: usize) -> Option<&str> {
        let is_alike = |name: &str| are_alike(self.members[at].name(), name);
        let is_likely = |it: &&Declared| {
            let mut fields = it.records.iter().flat_map(|it| &it.fields);
            is_alike(&it.name) || fields.any(|it| is_alike(&it.name))
        };
        let mut outside = self.live.outside.values();
        outside.find(is_likely).map(|it| it.name.as_str())
    }

    /// Whether a root may well be the code's `name`.
    pub(super) fn root_may_become(&self, id: TypeId, name: &str) -> bool {
        let old = member_names(self.home(id), id);
        let names = |record: &Record| match &record.variant {
            Some(variant) => vec![variant.clone()],
            None => record.fields.iter().map(|it| it.name.clone()).collect(),
        };
        let mut new = self.live.declared[name]
            .records
            .iter()
            .flat_map(names)
            .peekable();
        old.is_empty() && new.peek().is_none()
            || new.any(|it| old.contains(&it))
            || are_alike(&self.recorded_name(id), name)
    }

    /// Whether the schema's `from` and the code's `to` hold the same kind of thing.
    fn may_convert(&self, from: &Type, to: &Type) -> bool {
        use Container::{Array, Set, Vec};
        match (inner(from), inner(to)) {
            (Type::Leaf(from), Type::Leaf(to)) => from == to || is_amount(*from) && is_amount(*to),
            (Type::Declared(id), Type::Declared(live)) => {
                self.pairs.get(id) == Some(live) || self.can_pair(*id, *live)
            }
            (Type::Container(a, from), Type::Container(b, to)) => {
                (a == b || matches!((a, b), (Array(_) | Set | Vec, Array(_) | Set | Vec)))
                    && from.len() == to.len()
                    && from
                        .iter()
                        .zip(to)
                        .all(|(from, to)| self.may_convert(from, to))
            }
            _ => false,
        }
    }
}

fn member_names(types: &Types, id: TypeId) -> Vec<String> {
    match &types[id].body {
        Body::Struct(fields) => fields.keys().map(ToString::to_string).collect(),
        Body::Enum(variants) => variants.keys().cloned().collect(),
    }
}

/// The type without any `Option` or `Box` around it.
fn inner(ty: &Type) -> &Type {
    match ty.unboxed() {
        Type::Container(Container::Option, parts) => inner(&parts[0]),
        other => other,
    }
}

fn is_amount(leaf: Leaf) -> bool {
    leaf == Leaf::Duration
        || leaf
            .scalar()
            .is_some_and(|it| !matches!(it, Scalar::Bool | Scalar::Char))
}

/// Whether two names share a word, as `score` and `best_score` do, or differ by a slip.
fn are_alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| words(&without_arguments(name)));
    a.iter().any(|word| b.contains(word))
        || !a.is_empty() && strsim::normalized_damerau_levenshtein(&a.concat(), &b.concat()) >= 0.75
}

fn words(name: &str) -> Vec<String> {
    let spaced = name.chars().flat_map(|it| {
        it.is_uppercase()
            .then_some('_')
            .into_iter()
            .chain(it.to_lowercase())
    });
    let spaced: String = spaced.collect();
    // A position says nothing of a field, and neither does the `is` of `is_open`.
    let is_telling =
        |word: &&str| !["", "is", "has"].contains(word) && word.parse::<u32>().is_err();
    spaced
        .split('_')
        .filter(is_telling)
        .map(str::to_owned)
        .collect()
}
