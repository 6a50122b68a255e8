//! Finds a change's target, and applies the changes that are about a whole type.

use std::collections::BTreeMap;

use super::{Builder, Checked};
use crate::schema::error::Problem;
use crate::schema::model::{Change, ChangeId, Effect, Expr, Fields, Graph, Step, Type, TypeId};
use crate::schema::syntax::ty::TypeExpr;
use crate::schema::syntax::{self, Operation, Text, name};

/// Renames can put instances into each other's arguments, and so double a name again and again.
const MAX_NAME: usize = 4096;

impl<'a> Builder<'a> {
    pub(super) fn apply(&mut self, change: &'a syntax::Change<'a>) {
        let syntax::Change { target, operation } = change;
        let path = target.segments();
        self.changes.push(Change {
            label: label(&path, operation),
            span: target.span.clone(),
            effect: match operation {
                Operation::Convert(..) | Operation::Fixup(_) | Operation::Cross(_) => {
                    Effect::Computes
                }
                Operation::Map(_) => Effect::RenamesIds,
                _ => Effect::Reshapes,
            },
            details: Vec::new(),
            code: None,
            condition: None,
        });
        let result = match operation {
            Operation::Cross(crossing) => self.cross(target, crossing),
            _ => self
                .scope
                .targets(&path[0])
                .and_then(|ids| match &path[1..] {
                    [] => self.change_types(&ids, target, operation),
                    members => ids.into_iter().try_for_each(|id| {
                        self.mark_reuse(id, members, operation);
                        self.change_member(id, members, change)
                    }),
                }),
        };
        if self.accept(result).is_none() {
            if let [_, .., member] = &path[..] {
                self.scope.doubts.add(&member.value);
            }
            if let Some(to) = operation.to() {
                self.scope
                    .doubts
                    .add(to.value.rsplit('.').next().unwrap_or_default());
            }
        }
    }

    /// No shape shows a field or variant that takes a name which another had in the version before.
    fn mark_reuse(&mut self, id: TypeId, members: &[Text], operation: &Operation) {
        let taken = match (operation, members.last()) {
            (Operation::Rename(name), _) | (Operation::Add(..), Some(name)) => &name.value,
            _ => return,
        };
        let had_name = |(variant, fields): &(Option<&str>, &Fields)| match (variant, members) {
            (Some(variant), [_]) => variant == taken,
            (Some(variant), [owner, _]) if *variant != owner.value => false,
            _ => fields.keys().any(|field| field.to_string() == *taken),
        };
        if self.before.contains(id) && self.before[id].body.records().iter().any(had_name) {
            let ChangeId(current) = self.current();
            self.changes[current].effect = Effect::Computes;
        }
    }

    /// The change that is being applied.
    pub(super) fn current(&self) -> ChangeId {
        ChangeId(self.changes.len() - 1)
    }

    /// Puts `detail` of the current change under the seal.
    pub(super) fn seal_detail(&mut self, detail: String) {
        let ChangeId(current) = self.current();
        self.changes[current].details.push(detail);
    }

    pub(super) fn expr(&mut self, text: &Text) -> Result<Expr, Problem> {
        self.seal_detail("expr".to_owned());
        let (expr, ChangeId(current)) = (Expr::parse(text)?, self.current());
        self.changes[current].code = Some(expr.clone());
        Ok(expr)
    }

    pub(super) fn step(&mut self, id: TypeId) -> &mut Step {
        let keeping = || Step::keeping(&self.before[id].body);
        self.steps.entry(id).or_insert_with(keeping)
    }

    fn change_types(
        &mut self,
        ids: &[TypeId],
        target: &'a Text,
        operation: &Operation,
    ) -> Checked<()> {
        let name = &target.value;
        let message = match operation {
            Operation::Rename(to) => return self.rename_types(ids, target, to),
            Operation::Fixup(text) => {
                let fixup = (self.current(), self.expr(text)?);
                for id in ids {
                    self.step(*id).fixups.push(fixup.clone());
                }
                return Ok(());
            }
            Operation::Remove(None) => {
                self.scope.existing.retain(|_, id| !ids.contains(id));
                self.removed.extend(ids.iter().map(|id| (*id, target)));
                return Ok(());
            }
            Operation::Remove(Some(_)) => "a removed type takes no `value`, `expr` or `discard`; \
                                           change or remove the fields that hold it instead"
                .to_owned(),
            Operation::Add(..) => format!(
                "`add` needs a field or a variant; write `{name}.name`, or a table for a new type"
            ),
            _ => {
                format!("`change` needs a field; write `{name}.field`, or use `fixup` on the type")
            }
        };
        Err(Some(target.problem(message)))
    }

    fn rename_types(&mut self, ids: &[TypeId], target: &Text, to: &Text) -> Checked<()> {
        let (name, args) = name::type_name(to)?;
        let every_instance = !target.value.contains('<') && !self.scope.all[ids[0]].args.is_empty();
        if every_instance && !args.is_empty() {
            return Err(Some(to.problem(format!(
                "this renames every instance, which keep their arguments; write `to = \"{}\"`",
                name.value
            ))));
        }
        let args = self.scope.arguments(&args)?;
        let unchanged = self.scope.all.clone();
        for id in ids {
            let declaration = self.scope.declaration_mut(*id);
            declaration.name.clone_from(&name.value);
            declaration.span = to.span.clone();
            if !every_instance {
                declaration.args.clone_from(&args);
            }
            self.step(*id);
        }
        match self.names_after_rename(ids[0]) {
            Ok(names) => self.scope.existing = names,
            Err(message) => {
                self.scope.all = unchanged;
                return Err(Some(to.problem(message)));
            }
        }
        Ok(())
    }

    fn names_after_rename(&self, renamed: TypeId) -> Result<BTreeMap<String, TypeId>, String> {
        let all = &self.scope.all;
        let arguments = |id| all[id].type_args().flat_map(Type::declared);
        let edges = all
            .iter()
            .flat_map(|(id, _)| arguments(id).map(move |arg| (id, arg)));
        if Graph::from_iter(edges)
            .distances(arguments(renamed))
            .contains_key(&renamed)
        {
            return Err("a type cannot be its own argument; choose another name".to_owned());
        }
        let mut names = BTreeMap::new();
        for id in self.scope.existing.values() {
            let name = all.name(*id);
            if name.len() > MAX_NAME {
                return Err(format!(
                    "a type's name grows past {MAX_NAME} bytes; shorten it"
                ));
            }
            if names.insert(name.clone(), *id).is_some() {
                return Err(format!(
                    "there is already a type `{name}`; rename or remove it first"
                ));
            }
        }
        Ok(names)
    }
}

/// How reports, seals and marks name a change, however its types are spaced or spelt.
fn label(path: &[Text], operation: &Operation) -> String {
    let spelt = |text: &Text| TypeExpr::parse(text).map_or(text.value.clone(), |ty| ty.to_string());
    let mut label = format!("{} {}", operation.keyword(), spelt(&path[0]));
    for member in &path[1..] {
        label += &format!(".{}", member.value);
    }
    match (operation, path) {
        (Operation::Rename(to), [_]) => format!("{label} to {}", spelt(to)),
        (Operation::Rename(to), _) => format!("{label} to {}", to.value),
        (Operation::Cross(_), _) => match operation.to().map(Text::segments).as_deref() {
            Some([ty, field]) => format!("{label} to {}.{}", spelt(ty), field.value),
            Some([ty, ..]) => format!("{label} to {}", spelt(ty)),
            _ => label,
        },
        _ => label,
    }
}
