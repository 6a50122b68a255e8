//! The entries that take each member from the version before the draft to the code.

use super::Plan;
use super::crossings::Source;
use super::members::State;
use super::order::Pending;
use super::questions::value;
use crate::workflow::answers::{Answer, Answers};
use crate::workflow::edit::{Change, Operation};
use crate::workflow::live::Field;
use anyhow::Result;
use savegame_codegen::probe::UNWRITTEN;
use savegame_codegen::schema::model::{
    Action, Container, Fate, IntegerType, Leaf, Scalar, Stage, Type,
};
use toml_edit::{Array, InlineTable, Value};

/// In the message for a new field that lacks nothing but a default.
const NO_DEFAULT: &str = "has no default";

impl Plan<'_> {
    pub(super) fn changes(&self, answers: &mut Answers) -> Result<Vec<Change>> {
        let (receivers, mut fixups) = self.route_moves()?;
        let (moves, mut pending) = (self.root_moves(answers)?, Vec::new());
        for it in &moves {
            pending.extend(self.moving(it, answers)?);
        }
        pending.extend(
            self.changes_of_records(answers)?
                .into_iter()
                .map(Pending::of_type),
        );
        for (at, member) in self.members.iter().enumerate() {
            if moves
                .iter()
                .any(|it| it.arrival == Some(at) || it.source == Source::Member(at))
            {
                continue;
            }
            let mut own = match &member.state {
                State::Live(_) if member.is_variant() => Vec::from_iter(self.added_variant(at)),
                State::Live(_) => self.field(at, receivers.get(&at), answers)?,
                State::Gone(_) | State::Lost => Vec::from_iter(self.removal(at)?),
            };
            let starts_anew = own.iter().any(|it| it.operation == Operation::Remove);
            if let (Some(former), Some(live), false) = (&member.former, member.live(), starts_anew)
                && former != live
            {
                let origin = self.origin_of_member(Operation::Rename, at);
                own.insert(0, Change::new(Operation::Rename, origin).with("to", live));
            }
            pending.extend(own.into_iter().map(|change| Pending::of_member(at, change)));
        }
        for (id, step) in self.draft.steps.iter().filter(|it| !self.is_removed(*it.0)) {
            let kept = |entry| Change::new(Operation::Fixup, Some(entry)).on(self.final_name(*id));
            fixups.extend(step.fixups.iter().map(|(change, _)| kept(change.0)));
        }
        pending.extend(fixups.into_iter().map(Pending::of_type));
        Ok(self.in_order(pending))
    }

    fn added_variant(&self, at: usize) -> Option<Change> {
        let origin = self.origin_of_member(Operation::Add, at);
        let change = Change::new(Operation::Add, origin);
        let written = origin.and_then(|origin| self.entries[origin].get("type"));
        match (self.live_variant(at), written) {
            _ if self.members[at].former.is_some() => None,
            (Some(live), Some(it)) if self.live.agrees_on_payload(&it.into(), live) => Some(change),
            (Some(live), _) if written.is_some() || !live.fields.is_empty() => {
                Some(change.with("type", live.payload()))
            }
            _ => Some(change),
        }
    }

    fn removal(&self, at: usize) -> Result<Option<Change>> {
        let member = &self.members[at];
        let (Some(_), State::Gone(answer)) = (&member.former, &member.state) else {
            return Ok(None);
        };
        self.check_answer(at, answer)?;
        let origin = member.fate.map(|(change, _)| change.0);
        let origin = origin.or_else(|| self.origin_of_member(Operation::Remove, at));
        let change = Change::new(Operation::Remove, origin);
        let owner = self.final_name(member.group.owner());
        Ok(Some(match (answer, member.fate) {
            _ if !member.is_variant() => change,
            (Answer::Keep, Some((_, Fate::Discard(holder)))) => {
                change.with("discard", self.final_name(*holder))
            }
            (Answer::Keep, _) => change,
            (Answer::Value(text), _) => change.with("value", value(self.live, &owner, text)?),
            (Answer::Discard(holder), _) => change.with("discard", holder),
            (Answer::Expr(Some(code)), _) => change.with("expr", code),
            _ => {
                let task = format!("say which {owner} a saved {} becomes", self.path_of(at));
                change.with("expr", unwritten(&task))
            }
        }))
    }

    /// `moved` names the fields whose data goes into this one.
    fn field(
        &self,
        at: usize,
        moved: Option<&String>,
        answers: &mut Answers,
    ) -> Result<Vec<Change>> {
        let member = &self.members[at];
        let kept = |stages: &[Stage]| stages.iter().map(|it| self.kept(at, it)).collect();
        let Some((field, to)) = self.live_field(at) else {
            return Ok(kept(member.stages));
        };
        // The field that the draft moved here is back where it was.
        if member
            .stages
            .first()
            .is_some_and(|it| matches!(it.action, Action::Moved(_)))
        {
            let change = Change::new(Operation::Add, None);
            return Ok(vec![self.supplied(at, (field, to), change, answers)?]);
        }
        let is_it = |ty: &Type| self.widens(ty, to) && self.spell(ty) == field.ty;
        let settled = self.settled_stages(at);
        if member.is_plainly_new() || (member.former.is_none() && settled.is_empty()) {
            return Ok(vec![self.addition(at, (field, to), moved, answers)?]);
        }
        let flag = answers.flag(&self.names_of(at), |it| matches!(it, Answer::Expr(_)));
        let drafted = member.stages.last().map(|it| &it.ty).or(member.former_type);
        if flag.is_none() && drafted.is_some_and(is_it) {
            return Ok(kept(member.stages));
        }
        let mut changes: Vec<_> = kept(settled);
        // New code for a step of the draft corrects it, and does not run after it.
        if let (Some(Answer::Expr(Some(code))), Some(stage)) = (&flag, settled.last())
            && self.code(stage.change.0).is_some()
            && is_it(&stage.ty)
            && let Some(last) = changes.last_mut()
        {
            *last = last.clone().with("expr", code);
            return Ok(changes);
        }
        let Some(from) = settled.last().map(|it| &it.ty).or(member.former_type) else {
            return Ok(changes);
        };
        let spare = &member.stages[settled.len()..];
        let retype = |had_code: bool| {
            let mut spare = spare.iter().map(|stage| stage.change.0);
            let origin = spare.find(|entry| self.code(*entry).is_some() == had_code);
            Change::new(Operation::Change, origin).with("type", &field.ty)
        };
        if flag.is_none() && self.widens(from, to) {
            changes.extend((!is_it(from)).then(|| retype(false)));
            return Ok(changes);
        }
        let (path, from) = (self.path_of(at), self.spell(from));
        let written = settled.last().and_then(|stage| self.code(stage.change.0));
        if let (None, Some(code), Some(last)) = (&flag, written, changes.last_mut()) {
            // Code that a person wrote is theirs to correct.
            let stop = unwritten(&format!(
                "make this give the {} that {path} is now",
                field.ty
            ));
            let code = code
                .split_once("\"); ")
                .filter(|it| it.0.starts_with(UNWRITTEN))
                .map_or(code, |it| it.1);
            *last = (last.clone().with("type", &field.ty)).with("expr", format!("{stop}; {code}"));
            return Ok(changes);
        }
        let answer = match flag {
            Some(answer) => answer,
            None if spare.iter().any(|it| self.code(it.change.0).is_some()) => Answer::Expr(None),
            None => self.ask_about_loss(at, [&from, &field.ty], answers)?,
        };
        let Answer::Expr(code) = answer else {
            let anew =
                self.supplied(at, (field, to), Change::new(Operation::Add, None), answers)?;
            return Ok(vec![Change::new(Operation::Remove, None), anew]);
        };
        let task = format!("convert `field` of {path} from {from} to {}", field.ty);
        changes.push(retype(true).with("expr", code.unwrap_or_else(|| unwritten(&task))));
        Ok(changes)
    }

    /// A stage's entry, with any type in it that is renamed.
    pub(super) fn kept(&self, at: usize, stage: &Stage) -> Change {
        let member = &self.members[at];
        let is_first = member.stages[0].change == stage.change;
        let operation = match member.former.is_none() && is_first {
            true => Operation::Add,
            false => Operation::Change,
        };
        let change = Change::new(operation, Some(stage.change.0));
        let is_renamed = |id| {
            let name = self.final_name(id);
            name != self.recorded_name(id) || (self.base.contains(id) && name != self.base.name(id))
        };
        match self.entries[stage.change.0].contains_key("type") {
            true if stage.ty.declared().any(is_renamed) => {
                change.with("type", self.spell(&stage.ty))
            }
            _ => change,
        }
    }

    /// The one entry for a new field that has no code yet.
    fn addition(
        &self,
        at: usize,
        (field, to): (&Field, &Type),
        moved: Option<&String>,
        answers: &mut Answers,
    ) -> Result<Change> {
        let first = self.members[at].stages.first();
        let origin = first.map(|stage| stage.change.0);
        let mut change = Change::new(Operation::Add, origin);
        let written = |key| origin.and_then(|origin| self.entries[origin].get(key));
        let bare = Field {
            default: None,
            ..field.clone()
        };
        if !written("type").is_some_and(|it| self.live.agrees(&it.into(), &bare)) {
            change = change.with("type", &field.ty);
        }
        let is_flagged = answers.flag(&self.names_of(at), is_supply).is_some();
        let is_as_before = |ty| to.declared().next().is_none() && self.spell(ty) == field.ty;
        let fits = |value| self.live.check_value(&field.ty, value).is_ok();
        let still_holds = first.is_some_and(|stage| match (&stage.action, written("value")) {
            (Action::Value(_), Some(value)) => {
                is_as_before(&stage.ty) || (self.widens(&stage.ty, to) && fits(value))
            }
            _ => !self
                .code(stage.change.0)
                .is_some_and(|it| it.contains(NO_DEFAULT)),
        });
        match moved {
            Some(from) if !is_flagged => {
                let task = format!("make {} from {from}, through `old`", self.path_of(at));
                Ok(change.with("expr", unwritten(&task)))
            }
            _ if still_holds && !is_flagged => Ok(change),
            _ => self.supplied(at, (field, to), change, answers),
        }
    }

    /// Says what old saves get. A value is never made up: only a collection or an `Option` is empty.
    fn supplied(
        &self,
        at: usize,
        (field, ty): (&Field, &Type),
        mut change: Change,
        answers: &mut Answers,
    ) -> Result<Change> {
        if change.origin.is_none() {
            change = change.with("type", &field.ty);
        }
        let answer = match (answers.flag(&self.names_of(at), is_supply), field.default()) {
            (Some(answer), _) => answer,
            (None, default) => match default.or_else(|| empty(ty)) {
                Some(value) => return Ok(change.with("value", value)),
                None => self.ask_for_value(at, field, answers)?,
            },
        };
        Ok(match answer {
            Answer::Value(text) => change.with("value", value(self.live, &field.ty, &text)?),
            Answer::Expr(Some(code)) => change.with("expr", code),
            _ if field.default.is_some() || empty(ty).is_some() => {
                let task = format!("compute {} from `old`", self.path_of(at));
                change.with("expr", unwritten(&task))
            }
            _ => {
                let path = self.path_of(at);
                let task = format!("{path} {NO_DEFAULT}; give old saves a value or an expr");
                change.with("expr", unwritten(&task))
            }
        })
    }
}

fn is_supply(answer: &Answer) -> bool {
    matches!(answer, Answer::Value(_) | Answer::Expr(_))
}

fn empty(ty: &Type) -> Option<Value> {
    match ty {
        Type::Container(Container::Option, _) => Some("None".into()),
        Type::Container(Container::Vec | Container::Set, _) => Some(Array::new().into()),
        Type::Container(Container::Tuple, parts) if parts.is_empty() => Some(Array::new().into()),
        Type::Container(Container::Map, _) => Some(InlineTable::new().into()),
        Type::Container(Container::Tuple, parts) if is_slot_map(parts) => parts
            .iter()
            .map(empty)
            .collect::<Option<Array>>()
            .map(Value::from),
        _ => None,
    }
}

/// Whether a tuple of these is `(Map<(u32, u32), V>, Vec<u32>)`.
fn is_slot_map(parts: &[Type]) -> bool {
    let number = Type::Leaf(Leaf::Scalar(Scalar::Integer(IntegerType {
        signed: false,
        bits: 32,
    })));
    let key = Type::Container(Container::Tuple, vec![number.clone(); 2]);
    match parts {
        [
            Type::Container(Container::Map, entry),
            Type::Container(Container::Vec, version),
        ] => entry[0] == key && version[0] == number,
        _ => false,
    }
}

/// An `expr` that does not compile, and says what to write in its place.
pub(super) fn unwritten(task: &str) -> String {
    format!("{UNWRITTEN}\"in the schema, {task}\")")
}
