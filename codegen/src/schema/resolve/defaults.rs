//! A version's `defaults`, which give one to a field that an earlier version declared.

use std::collections::BTreeMap;

use super::{Builder, data};
use crate::schema::model::TypeId;
use crate::schema::seal;
use crate::schema::syntax::Data;

/// An entry whose field exists.
pub struct Found<'a> {
    path: &'a str,
    owner: TypeId,
    variant: Option<&'a str>,
    field: &'a str,
    data: &'a Data<'a>,
}

impl<'a> Builder<'a> {
    /// A default is part of a generated struct, so each owner gets a step, and with it a new struct.
    pub(super) fn find_defaults(&mut self) -> Vec<Found<'a>> {
        let mut found = Vec::new();
        // After a mistake a field may be missing for that reason.
        if self.written.defaults.is_empty() || !self.problems.is_empty() {
            return found;
        }
        let types = self.living();
        for (text, data) in &self.written.defaults {
            let path = &*text.value;
            let Some((owner, variant, Some(field))) = types.member(path) else {
                self.problems.push(text.problem(format!(
                    "this version has no field `{path}`; write a field's whole path in quotes, \
                     with its names after the changes"
                )));
                continue;
            };
            if self.before.contains(owner) {
                self.step(owner);
            }
            found.push(Found {
                path,
                owner,
                variant,
                field,
                data,
            });
        }
        found
    }

    /// Returns each value as a seal spells it.
    pub(super) fn set_defaults(&mut self, found: Vec<Found<'a>>) -> BTreeMap<String, String> {
        let mut spelt = BTreeMap::new();
        for it in found {
            let mut body = self.scope.all[it.owner].body.clone();
            if let Some(field) = body.field_mut(it.variant, it.field) {
                field.default = self.accept(data::check(it.data, &field.ty, self.scope));
                let value = field.default.as_ref().map(seal::spell);
                spelt.extend(value.map(|value| (it.path.to_owned(), value)));
            }
            self.scope.declaration_mut(it.owner).body = body;
        }
        spelt
    }
}
