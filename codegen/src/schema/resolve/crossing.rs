//! Applies and checks the changes that reach from one root to another.

use super::{Builder, Checked, PendingValue};
use crate::schema::error::{Problem, choose_from};
use crate::schema::model::{
    Action, Container, Crossing, Deed, Expr, FieldName, Making, Move, Pipelines, StepBody, Type,
    TypeId, Types, ValueId, Version,
};
use crate::schema::syntax::ty::TypeExpr;
use crate::schema::syntax::{self, Data, Supply, Text, name};

impl<'a> Builder<'a> {
    pub(super) fn cross(
        &mut self,
        target: &Text,
        written: &'a syntax::Crossing<'a>,
    ) -> Checked<()> {
        let change = self.current();
        if let Some(code) = &written.condition {
            self.changes[change.0].condition = Some(Expr::parse(code)?);
            // A `move` may gain a condition after its release, to repair a step that refuses saves.
            if !matches!(written.deed, syntax::Deed::Move { .. }) {
                self.seal_detail("if".to_owned());
            }
        }
        let (subject, deed) = match &written.deed {
            syntax::Deed::Move {
                to,
                fallback,
                takes_all,
                may_discard,
            } => {
                let (subject, mut it) = self.moved(target, to, fallback.as_ref(), *takes_all)?;
                it.may_discard = *may_discard;
                (subject, Deed::Move(it))
            }
            syntax::Deed::Give(to, supply) => {
                let (subject, gift) = (self.subject(to)?, self.object(target)?);
                (subject, Deed::Give(gift, self.making(gift, supply)?))
            }
            syntax::Deed::Turn(to, supply) => {
                let (subject, to) = (self.subject(target)?, self.object(to)?);
                (subject, Deed::Turn(to, self.making(to, supply)?))
            }
            syntax::Deed::Drop => (self.subject(target)?, Deed::Drop),
        };
        let crossing = Crossing {
            change,
            subject,
            deed,
        };
        if crossing.object() == Some(subject) {
            let message = "this names one type twice; within a type, use `rename` or `fixup`";
            return Err(Some(target.problem(message)));
        }
        // Each gets a struct of this version, so that no save of it passes for one from before.
        for id in crossing.object().into_iter().chain([subject]) {
            if self.before.contains(id) {
                self.step(id);
            }
        }
        self.crossings.push(crossing);
        Ok(())
    }

    fn moved(
        &mut self,
        from: &Text,
        to: &Text,
        fallback: Option<&'a Data<'a>>,
        takes_all: bool,
    ) -> Checked<(TypeId, Move)> {
        let ([owner, field], [new_owner, new_field]) = (field_path(from)?, field_path(to)?);
        let (subject, to) = (self.subject(&owner)?, self.object(&new_owner)?);
        let (field, ty) = self.take_field(subject, &owner, &field)?;
        let to_field = name::field_name(&new_field)?;
        let mut arrives_as = ty.clone();
        if takes_all {
            self.seal_detail("all".to_owned());
            arrives_as = Type::Container(Container::Vec, vec![arrives_as]);
        }
        if self.before.contains(to) {
            let action = Action::Moved(self.crossings.len());
            let pipeline = self.new_field(arrives_as.clone(), Some(action));
            let fields = self.fields_of(to, &new_owner)?;
            if fields.insert(to_field.clone(), pipeline).is_some() {
                return Err(Some(new_field.problem(format!(
                    "`{}` already has a field `{to_field}`; rename or remove it first",
                    new_owner.value
                ))));
            }
        }
        let fallback = fallback.map(|data| {
            let (ty, sealed_by) = (arrives_as.clone(), None);
            self.values.push(PendingValue {
                data,
                ty,
                sealed_by,
            });
            ValueId(self.values.len() - 1)
        });
        let moved = Move {
            field,
            ty,
            to,
            to_field,
            arrives_as,
            fallback,
            takes_all,
            may_discard: false,
        };
        Ok((subject, moved))
    }

    /// Removes a field, and gives its name and type in the previous version.
    fn take_field(&mut self, id: TypeId, owner: &Text, field: &Text) -> Checked<(FieldName, Type)> {
        let (fields, name) = (self.fields_of(id, owner)?, &field.value);
        match fields.remove(&FieldName::new(name)) {
            Some(pipeline) => {
                (pipeline.former.filter(|_| pipeline.stages.is_empty())).ok_or_else(|| {
                    Some(field.problem(format!(
                        "this version has already added or changed `{name}`; move it first, and \
                         change it where it arrives"
                    )))
                })
            }
            None => {
                let (owner, fix) = (&owner.value, choose_from(name, fields.keys()));
                let message = format!("`{owner}` has no field `{name}` at this point; {fix}");
                Err(self.scope.doubts.unless_about(name, field.problem(message)))
            }
        }
    }

    fn fields_of(&mut self, id: TypeId, name: &Text) -> Checked<&mut Pipelines> {
        match &mut self.step(id).body {
            StepBody::Struct(fields) => Ok(fields),
            StepBody::Enum { .. } => Err(Some(name.problem(only_structs(&name.value)))),
        }
    }

    /// One type that the previous version has.
    fn subject(&mut self, name: &Text) -> Checked<TypeId> {
        match self.scope.targets(name)?[..] {
            [id] => Ok(id),
            ref several => Err(Some(name.problem(format!(
                "`{}` has several instances; name one, such as `{}`",
                name.value,
                self.scope.all.name(several[0])
            )))),
        }
    }

    /// One type, which may be new in this version.
    fn object(&mut self, name: &Text) -> Checked<TypeId> {
        let full_name = TypeExpr::parse(name)?.to_string();
        match self.scope.fresh.get(&full_name) {
            Some(id) if !self.scope.existing.contains_key(&full_name) => Ok(*id),
            _ => self.subject(name),
        }
    }

    fn making(&mut self, id: TypeId, supply: &'a Option<Supply<'a>>) -> Checked<Making> {
        Ok(match supply {
            Some(Supply::Value(data)) => Making::Value(self.value(data, &Type::Declared(id))),
            Some(Supply::Expr(code)) => Making::Expr(self.expr(code)?),
            None => Making::Fields,
        })
    }
}

fn field_path(path: &Text) -> Result<[Text; 2], Problem> {
    let message = "`move` goes from a struct's field to a struct's field; write `Type.field`";
    (path.segments().try_into()).map_err(|_| path.problem(message))
}

fn only_structs(name: &str) -> String {
    format!("`{name}` is an enum, and only a struct's field can move; use `give` with an `expr`")
}

/// The rules that only the finished version can be held to.
pub fn check(version: &Version, before: &Types) -> Vec<Problem> {
    let problems = version.crossings.iter().filter_map(|crossing| {
        let message = obstacle(crossing, version, before)?;
        Some(Problem::new(
            &version.changes[crossing.change.0].span,
            message,
        ))
    });
    problems.collect()
}

fn obstacle(crossing: &Crossing, version: &Version, before: &Types) -> Option<String> {
    let (object, after) = (crossing.object()?, &version.types);
    if !after.contains(object) {
        let name = before.name(object);
        return Some(format!(
            "this version removes `{name}`; name a type that stays"
        ));
    }
    match &crossing.deed {
        Deed::Move(it) => held(before, crossing.subject)
            .or_else(|| held(after, object))
            .or_else(|| held(before, object))
            .or_else(|| (!before.contains(object)).then(|| split_obstacle(it, version))?),
        Deed::Give(_, Making::Fields) | Deed::Turn(_, Making::Fields) => {
            let name = after.name(object);
            let Some(fields) = after[object].body.record(None) else {
                return Some(format!("`{name}` is an enum; add a `value` or an `expr`"));
            };
            fields.iter().find_map(|(field, it)| {
                let cause = match crossing.kept(before, field) {
                    Some(former) if former.widens_to(&it.ty) => return None,
                    Some(_) => "has another type than the field that it would be made from",
                    None if it.default.is_some() => return None,
                    None => "has no `default`",
                };
                Some(format!(
                    "`{name}.{field}` {cause}; add a `value` or an `expr`"
                ))
            })
        }
        _ => None,
    }
}

/// A value inside another belongs to no actor or section of its own, so nothing pairs with it.
fn held(types: &Types, id: TypeId) -> Option<String> {
    let holds_it = |ty: &Type| ty.declared().any(|it| it == id);
    let (holder, _) = (types.iter()).find(|(_, it)| it.body.field_types().any(holds_it))?;
    Some(format!(
        "`move` is for roots, and `{}` holds `{}`; within a root use `add`, `remove` and a `fixup`, \
         and between components `give` with an `expr`",
        types.name(holder),
        types.name(id)
    ))
}

/// A new type is made of the fields that move into it, and of its defaults.
fn split_obstacle(moved: &Move, version: &Version) -> Option<String> {
    let (name, to_field) = (version.types.name(moved.to), &moved.to_field);
    let Some(fields) = version.types[moved.to].body.record(None) else {
        return Some(only_structs(&name));
    };
    let Some(field) = fields.get(to_field) else {
        let fix = choose_from(&to_field.to_string(), fields.keys());
        return Some(format!(
            "the table of `{name}` has no field `{to_field}`; {fix}"
        ));
    };
    if !moved.arrives_as.widens_to(&field.ty) {
        return Some(format!(
            "not every value of `{}` converts to the `{}` of `{name}.{to_field}` without loss; make \
             the `{name}` by `give` with an `expr`, or convert it in a later version",
            moved.field,
            version.types.spell(&field.ty)
        ));
    }
    let moves_to = |field: &FieldName| {
        let moves = version.crossings.iter().filter_map(Crossing::as_move);
        (moves.filter(|it| it.to == moved.to && it.to_field == *field)).count()
    };
    if moves_to(to_field) > 1 {
        return Some(format!("two fields move to `{name}.{to_field}`; keep one"));
    }
    let (lacking, _) = (fields.iter()).find(|it| it.1.default.is_none() && moves_to(it.0) == 0)?;
    Some(format!(
        "old saves have nothing for `{name}.{lacking}`; move a field there, or give it a `default`"
    ))
}
