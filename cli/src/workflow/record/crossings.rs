//! The entries that reach from one root to another.

use super::Plan;
use super::changes::unwritten;
use super::members::{Group, State};
use super::order::Pending;
use super::questions::value;
use crate::workflow::answers::{Answer, Answers, Question};
use crate::workflow::edit::{Change, Operation};
use crate::workflow::live::Record;
use anyhow::{Context, Result, ensure};
use savegame_codegen::schema::model::{Action, Crossing, Deed, FieldName, Type, TypeId, Types};
use toml_edit::{Array, InlineTable, Value};

/// A field that goes from one root to another.
pub(super) struct RootMove<'a> {
    pub source: Source,
    /// As the code has it: `Tally.hired`.
    pub to: String,
    /// The destination's place in [`Plan::members`], unless its type is new.
    pub arrival: Option<usize>,
    ty: &'a Type,
    drafted: Option<&'a Crossing>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Source {
    Member(usize),
    /// The path of a field whose root is removed.
    OfRemoved(String),
}

fn is_held(types: &Types, id: TypeId) -> bool {
    let fields = types.iter().flat_map(|(_, it)| it.body.field_types());
    fields.flat_map(Type::declared).any(|it| it == id)
}

impl<'a> Plan<'a> {
    /// The draft's `move` of a field, by the name that the version before had for it.
    fn drafted_move(&self, owner: TypeId, field: &str) -> Option<&'a Crossing> {
        let field = FieldName::new(field);
        let mut all = self.draft.crossings.iter();
        all.find(|it| it.subject == owner && it.as_move().is_some_and(|it| it.field == field))
    }

    /// What is known of a field that the draft moves: `None` if the code has lost its destination.
    pub(super) fn drafted_destination(&self, owner: TypeId, field: &str) -> Option<Option<String>> {
        let it = self.drafted_move(owner, field)?.as_move()?;
        let (root, name) = (self.final_name(it.to), &it.to_field);
        let record = self.live.declared.get(&root).and_then(|it| it.record(None));
        let field = record.and_then(|it| it.field(&name.to_string()));
        Some(field.map(|_| format!("{root}.{name}")))
    }

    /// Whether a `move` entry can take a field of `owner` to this field of the code.
    pub(super) fn is_between_roots(&self, owner: TypeId, to: &str) -> bool {
        let root = to.rsplit_once('.').map_or("", |it| it.0);
        let Some(&live) = self.live_ids.get(root) else {
            return false;
        };
        let recorded = self.recorded_as(live);
        self.base.contains(owner)
            && self.base[owner].body.record(None).is_some()
            && recorded != Some(owner)
            && !is_held(self.base, owner)
            && !is_held(&self.live.types, live)
            && !recorded.is_some_and(|it| is_held(self.base, it))
    }

    pub(super) fn root_moves(&self, answers: &mut Answers) -> Result<Vec<RootMove<'a>>> {
        let mut moves = Vec::new();
        for (at, member) in self.members.iter().enumerate() {
            if let (State::Gone(answer @ Answer::Move(to)), Group::Fields(owner)) =
                (&member.state, member.group)
                && let (Some(name), Some(ty)) = (&member.former, member.former_type)
                && self.is_between_roots(owner, to)
            {
                self.check_answer(at, answer)?;
                moves.push(self.root_move(Source::Member(at), (owner, name, ty), to));
            }
        }
        for (owner, declaration) in self
            .base
            .iter()
            .filter(|it| !self.pairs.contains_key(&it.0))
        {
            for (name, field) in declaration.body.record(None).into_iter().flatten() {
                let name = name.to_string();
                let path = format!("{}.{name}", self.base.name(owner));
                if let Some(to) = self.destination_of_unpaired(owner, &name, &path, answers)? {
                    moves.push(self.root_move(
                        Source::OfRemoved(path),
                        (owner, &name, &field.ty),
                        &to,
                    ));
                }
            }
        }
        Ok(moves)
    }

    fn root_move(
        &self,
        source: Source,
        (owner, name, ty): (TypeId, &str, &'a Type),
        to: &str,
    ) -> RootMove<'a> {
        let is_it = |it: &super::Member| {
            it.live()
                .is_some_and(|name| format!("{}.{name}", self.live_path(it.group)) == to)
        };
        RootMove {
            source,
            to: to.to_owned(),
            arrival: self.members.iter().position(is_it),
            ty,
            drafted: self.drafted_move(owner, name),
        }
    }

    /// Where a field of a root that the code no longer has goes, if anywhere.
    fn destination_of_unpaired(
        &self,
        owner: TypeId,
        name: &str,
        path: &str,
        answers: &mut Answers,
    ) -> Result<Option<String>> {
        let destinations = self.destinations().into_iter().map(|it| it.path);
        let destinations: Vec<_> = destinations
            .filter(|it| self.is_between_roots(owner, it))
            .collect();
        let fits = |it: &Answer| matches!(it, Answer::Move(_) | Answer::Remove);
        let mut answer = answers.flag(&[path.to_owned()], fits);
        let drafted = self.drafted_destination(owner, name);
        if !self.is_removed(owner) {
            let root = self.base.name(owner);
            ensure!(
                answer.is_none(),
                "`{root}` is not in this build; if it is gone, add `--remove {root}`"
            );
            return Ok(None);
        }
        answer = answer.or(drafted.clone().flatten().map(Answer::Move));
        let likely = destinations
            .iter()
            .filter(|it| drafted.is_some() || it.ends_with(&format!(".{name}")));
        let mut options: Vec<_> = likely
            .map(|it| (Answer::Move(it.clone()), format!("it moves to `{it}`")))
            .collect();
        let is_turned =
            answers.has_flag(&self.base.name(owner), |it| matches!(it, Answer::Turn(_)));
        let is_news = self.draft.types.contains(owner) && !is_turned || drafted.is_some();
        if answer.is_none() && is_news && !options.is_empty() {
            options.push((Answer::Remove, "old saves lose it".to_owned()));
            let text =
                format!("`{path}` goes with its root, and its data may belong to a new field");
            let target = path.to_owned();
            answer = answers.ask(
                Question {
                    target,
                    text,
                    options,
                },
                |_| Ok(()),
            )?;
        }
        let Some(Answer::Move(to)) = answer else {
            return Ok(None);
        };
        ensure!(
            destinations.contains(&to),
            "`{path}` cannot move to `{to}`; name a field that is new in a root, as `Type.field`"
        );
        Ok(Some(to))
    }

    /// The `move`, and what converts the field where it arrives.
    pub(super) fn moving(&self, it: &RootMove<'a>, answers: &mut Answers) -> Result<Vec<Pending>> {
        let (root, name) = it.to.rsplit_once('.').unwrap_or_default();
        let field = self.live.declared[root]
            .record(None)
            .and_then(|it| it.field(name));
        let field = field.context("only a struct's field can be a move's destination")?;
        let arrives_as = it
            .drafted
            .and_then(Crossing::as_move)
            .map_or(it.ty, |it| &it.arrives_as);
        let (names, spelt) = ([it.to.clone()], self.spell(arrives_as));
        let origin = it.drafted.map(|it| it.change.0);
        let mut change = Change::new(Operation::Move, origin).with("to", &it.to);
        let default = field
            .default()
            .filter(|it| self.live.check_value(&spelt, it).is_ok());
        match (
            answers.flag(&names, |it| matches!(it, Answer::Value(_))),
            default,
        ) {
            (Some(Answer::Value(text)), _) => {
                change = change.with("value", value(self.live, &spelt, &text)?)
            }
            (_, Some(default)) if origin.is_none() && it.arrival.is_some() => {
                change = change.with("value", default)
            }
            _ => {}
        }
        let mut pending = vec![Pending::of_move(it, change)];
        let Some((at, (_, to))) = it.arrival.and_then(|at| Some((at, self.live_field(at)?))) else {
            return Ok(pending);
        };
        let is_of_a_move = self.members[at]
            .stages
            .first()
            .is_some_and(|it| matches!(it.action, Action::Moved(_)));
        let stages = self
            .settled_stages(at)
            .iter()
            .skip(1)
            .filter(|_| is_of_a_move);
        let stages: Vec<_> = stages.collect();
        let mut changes: Vec<_> = stages.iter().map(|stage| self.kept(at, stage)).collect();
        let from = stages.last().map_or(arrives_as, |it| &it.ty);
        let retype = Change::new(Operation::Change, None).with("type", &field.ty);
        match answers.flag(&names, |it| matches!(it, Answer::Expr(_))) {
            None if self.widens(from, to) => {
                changes.extend((self.spell(from) != field.ty).then_some(retype))
            }
            Some(Answer::Expr(Some(code))) => {
                // New code corrects the draft's, and does not run after it.
                changes.pop();
                changes.push(retype.with("expr", code));
            }
            _ => {
                let task = format!(
                    "convert `field` of {} from {} to {}",
                    it.to,
                    self.spell(from),
                    field.ty
                );
                changes.push(retype.with("expr", unwritten(&task)));
            }
        }
        pending.extend(
            changes
                .into_iter()
                .map(|change| Pending::of_member(at, change)),
        );
        Ok(pending)
    }

    /// The `give`, `turn` and `drop` entries: the draft's, and those that flags ask for.
    pub(super) fn changes_of_records(&self, answers: &mut Answers) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for it in &self.draft.crossings {
            let (subject, origin) = (self.final_name(it.subject), Some(it.change.0));
            let change = |operation, target| Change::new(operation, origin).on(target);
            changes.push(match it.deed {
                Deed::Move(_) => continue,
                Deed::Give(gift, _) if self.is_removed(gift) => continue,
                Deed::Give(gift, _) => {
                    change(Operation::Give, self.final_name(gift)).with("to", subject)
                }
                Deed::Turn(to, _) => {
                    change(Operation::Turn, subject).with("to", self.final_name(to))
                }
                Deed::Drop => change(Operation::Drop, subject),
            });
        }
        let is_about_records =
            |it: &Answer| matches!(it, Answer::Give(_) | Answer::Turn(_) | Answer::Drop);
        for (target, answer) in answers.all_flags(is_about_records) {
            let mut change = match &answer {
                Answer::Give(to) => self.making(Operation::Give, [&target, to], answers)?,
                Answer::Turn(to) => self.making(Operation::Turn, [&target, to], answers)?,
                _ => Change::new(Operation::Drop, None)
                    .on(self.final_name(self.former_type(&target)?)),
            };
            if let Some(Answer::If(code)) =
                answers.flag(&[target], |it| matches!(it, Answer::If(_)))
            {
                change = change.with("if", code);
            }
            changes.push(change);
        }
        Ok(changes)
    }

    /// A type of the version before, by the schema's name or the code's.
    fn former_type(&self, name: &str) -> Result<TypeId> {
        let named = |name_of: &dyn Fn(TypeId) -> String| {
            self.base
                .iter()
                .map(|it| it.0)
                .find(|id| name_of(*id) == name)
        };
        let found =
            named(&|id| self.recorded_name(id)).or_else(|| named(&|id| self.final_name(id)));
        found.with_context(|| {
            format!("old saves have no type `{name}`; name a class or a component that they have")
        })
    }

    fn making(
        &self,
        operation: Operation,
        [target, to]: [&str; 2],
        answers: &mut Answers,
    ) -> Result<Change> {
        let (subject, object) = match operation {
            Operation::Give => (self.former_type(to)?, target),
            _ => (self.former_type(target)?, to),
        };
        let declared = self.live.declared.get(object);
        let declared = declared
            .with_context(|| format!("the code has no saved type `{object}`; check the name"))?;
        let change = match operation {
            Operation::Give => Change::new(operation, None)
                .on(object.to_owned())
                .with("to", self.final_name(subject)),
            _ => Change::new(operation, None)
                .on(self.final_name(subject))
                .with("to", object),
        };
        let flag = answers.flag(&[target.to_owned()], |it| {
            matches!(it, Answer::Value(_) | Answer::Expr(_))
        });
        let record = declared.record(None).filter(|_| flag.is_none());
        let is_whole = |it: &Record| match operation {
            Operation::Give => it.fields.is_empty(),
            _ => self.keeps_or_defaults_all(subject, object),
        };
        Ok(
            match (
                flag,
                record
                    .filter(|_| operation == Operation::Give)
                    .and_then(defaults),
            ) {
                (Some(Answer::Value(text)), _) => {
                    change.with("value", value(self.live, object, &text)?)
                }
                (Some(Answer::Expr(Some(code))), _) => change.with("expr", code),
                _ if record.is_some_and(is_whole) => change,
                (_, Some(defaults)) => change.with("value", defaults),
                _ => {
                    let task = format!(
                        "make the {object} from `old`, which is a {}",
                        self.base.name(subject)
                    );
                    change.with("expr", unwritten(&task))
                }
            },
        )
    }

    /// Whether a `turn` needs no code. Only a new type is sure to have the code's defaults.
    fn keeps_or_defaults_all(&self, subject: TypeId, object: &str) -> bool {
        let (live, before) = (self.live_ids[object], self.base[subject].body.record(None));
        let is_new = self
            .recorded_as(live)
            .is_none_or(|it| !self.base.contains(it));
        let record = self.live.declared[object].record(None);
        let mut fields = self.live.types[live]
            .body
            .record(None)
            .into_iter()
            .flatten();
        fields.all(|(name, field)| match before.and_then(|it| it.get(name)) {
            Some(former) => self.widens(&former.ty, &field.ty),
            None => {
                is_new
                    && record
                        .and_then(|it| it.field(&name.to_string())?.default())
                        .is_some()
            }
        })
    }
}

/// The value of a struct all of whose fields have defaults.
fn defaults(record: &Record) -> Option<Value> {
    let fields = record
        .fields
        .iter()
        .map(|it| Some((&*it.name, it.default()?)));
    let fields = fields.collect::<Option<Vec<_>>>()?;
    Some(match record.field("0") {
        Some(_) => Array::from_iter(fields.into_iter().map(|it| it.1)).into(),
        None => InlineTable::from_iter(fields).into(),
    })
}
