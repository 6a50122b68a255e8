//! Declares a version's new types, and works out what its changes add up to.

use std::collections::BTreeMap;
use std::mem;

use super::{Builder, PendingValue, crossing, data, discard, whole};
use crate::schema::error::Problem;
use crate::schema::model::{
    Action, Body, Field, Fields, Graph, Pipeline, Pipelines, Step, StepBody, TypeId, Types, Value,
    Version,
};
use crate::schema::seal;
use crate::schema::syntax::ty::{Arg, instance_name};
use crate::schema::syntax::{self, Table, Text, name};

/// A table that has an id and nothing more yet.
pub struct Announced<'a> {
    id: TypeId,
    name: Text,
    args: Vec<Arg>,
    table: &'a Table<'a>,
}

impl<'a> Builder<'a> {
    pub(super) fn announce_tables(&mut self) -> Vec<Announced<'a>> {
        let mut by_name = BTreeMap::new();
        for table in &self.written.tables {
            let Some((name, args)) = self.accept(name::type_name(&table.name)) else {
                self.scope.doubts.add(&table.name.value);
                continue;
            };
            let full_name = instance_name(&name.value, &args);
            if by_name
                .insert(full_name.clone(), (name, args, table))
                .is_some()
            {
                let message = format!("`{full_name}` has two tables; keep one");
                self.problems.push(table.name.problem(message));
            }
        }
        // By name, so that ids do not depend on the order of the file.
        let announced = by_name
            .into_iter()
            .map(|(full_name, (name, args, table))| Announced {
                id: self.scope.announce(full_name, &table.name),
                name,
                args,
                table,
            });
        announced.collect()
    }

    pub(super) fn finish(mut self, tables: Vec<Announced<'a>>) -> Version {
        self.steps.retain(|id, _| !self.removed.contains_key(id));
        self.admit_tables();
        for table in &tables {
            self.declare(table);
        }
        for (id, step) in &self.steps {
            self.scope.declaration_mut(*id).body = body(step, |_, _| None);
        }
        let restated = self.find_defaults();
        self.add_steps_of_holders();
        let values = self.check_values();
        for table in &tables {
            self.set_declared_defaults(table);
        }
        self.carry_defaults(&values);
        let defaults = self.set_defaults(restated);
        let written = self.written;
        let version = Version {
            number: written.number,
            span: written.span.clone(),
            note: written.note.clone(),
            draft: written.draft.is_some(),
            seal: written.seal.clone(),
            id: written.id,
            types: self.living(),
            changes: self.changes,
            steps: self.steps,
            crossings: self.crossings,
            serde_fields: String::new(),
            defaults,
            values,
        };
        // These rules are about the whole, which an earlier mistake leaves incomplete.
        if self.problems.is_empty() {
            self.problems
                .extend(whole::check(&version, &self.scope.all, &self.removed));
        }
        if self.problems.is_empty() {
            self.problems.extend(discard::check(&version, self.before));
            self.problems.extend(crossing::check(&version, self.before));
        }
        version
    }

    fn admit_tables(&mut self) {
        for (name, id) in mem::take(&mut self.scope.fresh) {
            if *self.scope.existing.entry(name.clone()).or_insert(id) != id {
                let message = format!(
                    "there is already a type `{name}`; list its edits in `changes`, or `remove` \
                     it there to declare it anew"
                );
                self.problems
                    .push(Problem::new(&self.scope.all[id].span, message));
            }
        }
    }

    fn declare(&mut self, announced: &Announced) {
        let body = match &announced.table.body {
            syntax::Body::Struct(fields) => Body::Struct(self.declare_fields(fields)),
            syntax::Body::Enum(variants) => {
                let variants = variants.iter().map(|(name, fields)| {
                    self.accept(name::check_identifier(name));
                    (name.value.clone(), self.declare_fields(fields))
                });
                Body::Enum(variants.collect())
            }
        };
        let args = self.accept(self.scope.arguments(&announced.args));
        let declaration = self.scope.declaration_mut(announced.id);
        declaration.body = body;
        if let Some(args) = args {
            (declaration.name, declaration.args) = (announced.name.value.clone(), args);
        }
    }

    fn declare_fields(&mut self, fields: &[syntax::Field]) -> Fields {
        let field = |field: &syntax::Field| {
            let name = self.accept(name::field_name(&field.name));
            let ty = self.accept(self.scope.parse(&field.ty));
            if ty.is_none() || name.is_none() {
                self.scope.doubts.add(&field.name.value);
            }
            Some((
                name?,
                Field {
                    ty: ty?,
                    default: None,
                },
            ))
        };
        fields.iter().filter_map(field).collect()
    }

    pub(super) fn living(&self) -> Types {
        let ids = self.scope.existing.values();
        Types(ids.map(|id| (*id, self.scope.all.0[id].clone())).collect())
    }

    fn add_steps_of_holders(&mut self) {
        let holders = Graph::holding(&self.living()).reversed();
        for id in holders.distances(self.steps.keys().copied()).into_keys() {
            if self.before.contains(id) {
                self.step(id);
            }
        }
    }

    fn check_values(&mut self) -> Vec<Value> {
        let pending = mem::take(&mut self.values).into_iter();
        let values = pending.map(
            |PendingValue {
                 data,
                 ty,
                 sealed_by,
             }| {
                let value = match ty.declared().find(|id| self.removed.contains_key(id)) {
                    None => data::check(data, &ty, self.scope),
                    Some(id) => {
                        let name = self.scope.all.name(id);
                        let message = format!(
                            "this version removes `{name}`; give a value of a type that stays"
                        );
                        Err(Some(Problem::new(&data.span(), message)))
                    }
                };
                // A schema with a mistake is never returned, so any value can hold the place.
                let value = self.accept(value).unwrap_or(Value::Bool(false));
                if let Some(change) = sealed_by {
                    self.changes[change.0].details.push(seal::spell(&value));
                }
                value
            },
        );
        values.collect()
    }

    fn set_declared_defaults(&mut self, Announced { id, table, .. }: &Announced) {
        let records = match &table.body {
            syntax::Body::Struct(fields) => vec![(None, fields)],
            syntax::Body::Enum(all) => all.iter().map(|(n, f)| (Some(&*n.value), f)).collect(),
        };
        let mut body = self.scope.all[*id].body.clone();
        for (variant, fields) in records {
            for written in fields {
                if let Some(data) = &written.default
                    && let Some(field) = body.field_mut(variant, &written.name.value)
                {
                    field.default = self.accept(data::check(data, &field.ty, self.scope));
                }
            }
        }
        self.scope.declaration_mut(*id).body = body;
    }

    /// Keeps a default only while nothing could have changed what it means.
    fn carry_defaults(&mut self, values: &[Value]) {
        for (id, step) in &self.steps {
            let default = |variant: Option<&str>, pipeline: &Pipeline| {
                if !step.fixups.is_empty() || !self.problems.is_empty() {
                    return None;
                }
                let inherited = pipeline.former.as_ref().and_then(|(name, ty)| {
                    let value = self.before[*id]
                        .body
                        .record(variant)?
                        .get(name)?
                        .default
                        .clone()?;
                    let outdated =
                        |id| self.steps.contains_key(&id) || self.removed.contains_key(&id);
                    (!value.holds(&outdated)).then_some((value, ty))
                });
                let last = pipeline.stages.iter().fold(inherited, |default, stage| {
                    let value = match &stage.action {
                        Action::Value(id) => values[id.0].clone(),
                        Action::Widen => default.map(|(value, ty)| value.widen(ty, &stage.ty))?,
                        Action::Expr(_) | Action::Map(..) | Action::Moved(_) => return None,
                    };
                    Some((value, &stage.ty))
                });
                last.map(|(value, _)| value)
            };
            self.scope.declaration_mut(*id).body = body(step, default);
        }
    }
}

/// What `step` leaves. `default` is given the former name of the field's variant.
fn body(step: &Step, default: impl Fn(Option<&str>, &Pipeline) -> Option<Value>) -> Body {
    let fields = |variant: Option<&str>, pipelines: &Pipelines| {
        let fields = pipelines.iter().map(|(name, pipeline)| {
            let (ty, default) = (pipeline.ty.clone(), default(variant, pipeline));
            (name.clone(), Field { ty, default })
        });
        fields.collect()
    };
    match &step.body {
        StepBody::Struct(pipelines) => Body::Struct(fields(None, pipelines)),
        StepBody::Enum { variants, .. } => {
            let variants = variants.iter();
            let variants =
                variants.map(|(name, v)| (name.clone(), fields(v.former.as_deref(), &v.fields)));
            Body::Enum(variants.collect())
        }
    }
}
