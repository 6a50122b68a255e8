//! Applies the changes that are about a field or a variant.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::mem;

use super::{Builder, Checked, PendingValue, id_map};
use crate::schema::error::choose_from;
use crate::schema::model::{
    Action, ChangeId, Fate, FieldName, Pipeline, Pipelines, Stage, StepBody, Type, TypeId, ValueId,
    VariantStep,
};
use crate::schema::seal;
use crate::schema::syntax::{self, Added, Change, Data, Operation, Supply, Text, name};

type Variants = BTreeMap<String, VariantStep>;
type Removed = BTreeMap<String, (ChangeId, Fate)>;

/// A field or variant that a change names.
struct Member<'t> {
    /// The struct, enum or variant that has it.
    owner: String,
    /// "field" or "variant".
    kind: &'static str,
    name: &'t Text,
}

impl<'a> Builder<'a> {
    pub(super) fn change_member(
        &mut self,
        id: TypeId,
        path: &[Text],
        change: &'a Change<'a>,
    ) -> Checked<()> {
        let empty = StepBody::Struct(Pipelines::new());
        let mut body = mem::replace(&mut self.step(id).body, empty);
        let result = self.change_body(id, &mut body, path, change);
        self.step(id).body = body;
        result
    }

    fn change_body(
        &mut self,
        id: TypeId,
        body: &mut StepBody,
        path: &[Text],
        Change { target, operation }: &'a Change<'a>,
    ) -> Checked<()> {
        let ty = self.scope.all.name(id);
        let member = |owner: &str, kind, name| Member {
            owner: owner.to_owned(),
            kind,
            name,
        };
        if let Operation::Fixup(_) = operation {
            return Err(Some(target.problem(format!(
                "`fixup` works on a whole type; write `fixup = \"{ty}\"`, or use `change`"
            ))));
        }
        match (body, path) {
            (StepBody::Struct(fields), [field]) => {
                self.change_field(fields, &member(&ty, "field", field), operation)
            }
            (StepBody::Enum { variants, removed }, [variant]) => {
                let variant = member(&ty, "variant", variant);
                self.change_variant(id, variants, removed, &variant, operation)
            }
            (StepBody::Enum { variants, .. }, [variant, field]) => {
                let found =
                    self.find(variants, &variant.value, &member(&ty, "variant", variant))?;
                let field = member(&format!("{ty}.{}", variant.value), "field", field);
                self.change_field(&mut found.fields, &field, operation)
            }
            _ => Err(Some(target.problem(
                "a target does not reach through a field; name the type that has the last one, \
                 as `Type.field` or `Enum.Variant.field`",
            ))),
        }
    }

    fn change_field(
        &mut self,
        fields: &mut Pipelines,
        field: &Member,
        operation: &'a Operation<'a>,
    ) -> Checked<()> {
        let key = FieldName::new(&field.name.value);
        match operation {
            Operation::Add(ty, supply) => {
                vacant(fields, &name::field_name(field.name)?, field, field.name)?;
                let pipeline = self.added_field(field.name, ty.as_ref(), supply.as_ref())?;
                fields.insert(key, pipeline);
            }
            Operation::Rename(to) => {
                self.find(fields, &key, field)?;
                let new_key = name::field_name(to)?;
                vacant(fields, &new_key, field, to)?;
                let pipeline = fields.remove(&key);
                fields.extend(pipeline.map(|pipeline| (new_key, pipeline)));
            }
            Operation::Remove(fate) => {
                self.find(fields, &key, field)?;
                fields.remove(&key);
                if fate.is_some() {
                    return Err(Some(field.name.problem(
                        "a removed field takes no `value`, `expr` or `discard`; to keep its data, \
                         read it from `old` in another change",
                    )));
                }
            }
            _ => {
                let pipeline = self.find(fields, &key, field)?;
                let stage = self.conversion(&pipeline.ty, field.name, operation)?;
                pipeline.ty = stage.ty.clone();
                pipeline.stages.push(stage);
            }
        }
        Ok(())
    }

    fn added_field(
        &mut self,
        name: &Text,
        ty: Option<&Added>,
        supply: Option<&'a Supply<'a>>,
    ) -> Checked<Pipeline> {
        let Some(Added::Type(ty)) = ty else {
            let message = "an added field needs a type; write it as in `type = \"u32\"`";
            return Err(Some(name.problem(message)));
        };
        let ty = self.sealed_type(ty)?;
        let action = match supply {
            Some(Supply::Value(data)) => Action::Value(self.value(data, &ty)),
            Some(Supply::Expr(text)) => Action::Expr(self.expr(text)?),
            None => {
                return Err(Some(name.problem(format!(
                    "old saves have no `{}`; say what they get with `value = …` or `expr = \"…\"`",
                    name.value
                ))));
            }
        };
        Ok(self.new_field(ty, Some(action)))
    }

    pub(super) fn new_field(&self, ty: Type, action: Option<Action>) -> Pipeline {
        let stage = action.map(|action| self.stage(action, ty.clone()));
        Pipeline {
            former: None,
            stages: stage.into_iter().collect(),
            ty,
        }
    }

    fn conversion(&mut self, from: &Type, field: &Text, operation: &Operation) -> Checked<Stage> {
        let (action, ty) = match operation {
            Operation::Retype(text) => {
                let to = self.sealed_type(text)?;
                if !from.widens_to(&to) {
                    let [from, to] = [from, &to].map(|ty| self.scope.all.spell(ty));
                    let problem = text.problem(format!(
                        "not every `{from}` converts to `{to}` without loss; add an `expr` that \
                         converts `field`"
                    ));
                    return Err(self.scope.doubts.unless_about(&field.value, problem));
                }
                (Action::Widen, to)
            }
            Operation::Convert(ty, code) => {
                let ty = ty.as_ref().map(|ty| self.sealed_type(ty)).transpose()?;
                (Action::Expr(self.expr(code)?), ty.unwrap_or(from.clone()))
            }
            Operation::Map(data) => {
                let map = id_map::check(data, from, self.scope)?;
                for (old, new) in &map.ids {
                    self.seal_detail(format!("{} to {}", seal::spell(old), seal::spell(new)));
                }
                (Action::Map(map), from.clone())
            }
            _ => unreachable!("`change_field` handles the other operations"),
        };
        Ok(self.stage(action, ty))
    }

    fn change_variant(
        &mut self,
        id: TypeId,
        variants: &mut Variants,
        removed: &mut Removed,
        variant: &Member,
        operation: &'a Operation<'a>,
    ) -> Checked<()> {
        let Member { owner, name, .. } = variant;
        let key = &name.value;
        match operation {
            Operation::Add(payload, None) => {
                name::check_identifier(name)?;
                vacant(variants, key, variant, name)?;
                let (former, fields) = (None, self.payload(payload.as_ref())?);
                variants.insert(key.clone(), VariantStep { former, fields });
            }
            Operation::Add(_, Some(_)) => {
                let message = "no old save holds a new variant; take out its `value` or `expr`";
                return Err(Some(name.problem(message)));
            }
            Operation::Rename(to) => {
                self.find(variants, key, variant)?;
                name::check_identifier(to)?;
                vacant(variants, &to.value, variant, to)?;
                let step = variants.remove(key);
                variants.extend(step.map(|step| (to.value.clone(), step)));
            }
            Operation::Remove(fate) => {
                let former = self.find(variants, key, variant)?.former.take();
                variants.remove(key);
                if let Some(former) = former {
                    let fate = self.fate(id, variant, fate.as_ref())?;
                    removed.insert(former, (self.current(), fate));
                }
            }
            _ => {
                self.find(variants, key, variant)?;
                return Err(Some(name.problem(format!(
                    "`change` needs a field; write `{owner}.{key}.field`, or `remove` the variant \
                     with an `expr`"
                ))));
            }
        }
        Ok(())
    }

    fn payload(&mut self, payload: Option<&'a Added<'a>>) -> Checked<Pipelines> {
        let fields = match payload {
            None => &[][..],
            Some(Added::Payload(fields)) => fields,
            Some(Added::Type(ty)) => {
                return Err(Some(ty.problem(format!(
                    "a variant's `type` lists its fields; write `type = [\"{}\"]`",
                    ty.value
                ))));
            }
        };
        let mut by_name = BTreeMap::new();
        for field in fields {
            by_name.insert(name::field_name(&field.name)?, field);
        }
        let pipeline = |(name, field): (FieldName, &'a syntax::Field<'a>)| {
            self.seal_detail(name.to_string());
            let ty = self.sealed_type(&field.ty)?;
            let default = field.default.as_ref().map(|data| self.value(data, &ty));
            Ok((name, self.new_field(ty, default.map(Action::Value))))
        };
        by_name.into_iter().map(pipeline).collect()
    }

    fn fate(
        &mut self,
        id: TypeId,
        Member { owner, name, .. }: &Member,
        fate: Option<&'a syntax::Fate<'a>>,
    ) -> Checked<Fate> {
        match fate {
            Some(syntax::Fate::Replace(Supply::Value(data))) => {
                Ok(Fate::Value(self.value(data, &Type::Declared(id))))
            }
            Some(syntax::Fate::Replace(Supply::Expr(text))) => Ok(Fate::Expr(self.expr(text)?)),
            Some(syntax::Fate::Discard(text)) => match self.scope.targets(text)?[..] {
                [holder] => {
                    self.seal_detail(format!("discard {}", self.scope.all.name(holder)));
                    Ok(Fate::Discard(holder))
                }
                ref several => Err(Some(text.problem(format!(
                    "`{}` has several instances; name one, such as `{}`",
                    text.value,
                    self.scope.all.name(several[0])
                )))),
            },
            None => Err(Some(name.problem(format!(
                "old saves may hold `{owner}.{}`; say what becomes of it with `value`, `expr` or \
                 `discard`",
                name.value
            )))),
        }
    }

    fn sealed_type(&mut self, text: &Text) -> Checked<Type> {
        let ty = self.scope.parse(text)?;
        self.seal_detail(self.scope.all.spell(&ty));
        Ok(ty)
    }

    pub(super) fn value(&mut self, data: &'a Data<'a>, ty: &Type) -> ValueId {
        let (ty, sealed_by) = (ty.clone(), Some(self.current()));
        self.values.push(PendingValue {
            data,
            ty,
            sealed_by,
        });
        ValueId(self.values.len() - 1)
    }

    fn stage(&self, action: Action, ty: Type) -> Stage {
        let change = self.current();
        Stage { change, action, ty }
    }

    fn find<'m, K: Ord + Display, V>(
        &self,
        members: &'m mut BTreeMap<K, V>,
        key: &K,
        Member { owner, kind, name }: &Member,
    ) -> Checked<&'m mut V> {
        if !members.contains_key(key) {
            let fix = choose_from(&name.value, members.keys());
            let problem = name.problem(format!(
                "`{owner}` has no {kind} `{key}` at this point; {fix}"
            ));
            return Err(self.scope.doubts.unless_about(&name.value, problem));
        }
        members.get_mut(key).ok_or(None)
    }
}

fn vacant<K: Ord + Display, V>(
    members: &BTreeMap<K, V>,
    key: &K,
    Member { owner, kind, .. }: &Member,
    at: &Text,
) -> Checked<()> {
    if members.contains_key(key) {
        let message = format!("`{owner}` already has a {kind} `{key}`; rename or remove it first");
        return Err(Some(at.problem(message)));
    }
    Ok(())
}
