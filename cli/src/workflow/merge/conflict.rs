//! Which entries need the developer's word before the other side's saves get them.

use super::entry::{Entry, Form, Side};
use crate::workflow::answers::{Answer, Answers, Question};
use crate::workflow::edit::Operation;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use toml_edit::{InlineTable, Value};

/// For each entry of a side, the place of its cherry-pick on the other.
pub type Twins = Vec<Option<usize>>;

/// The answers so far, by label. An entry without one runs as it is.
pub type Decisions = BTreeMap<String, Answer>;

pub fn twins(ours: &Side, theirs: &Side) -> [Twins; 2] {
    let signatures: Vec<_> = theirs.entries.iter().map(Entry::signature).collect();
    let mut twins = [ours, theirs].map(|side| vec![None; side.entries.len()]);
    for (at, signature) in ours.entries.iter().map(Entry::signature).enumerate() {
        let is_twin = |it: &usize| twins[1][*it].is_none() && signatures[*it] == signature;
        if let Some(twin) = (0..signatures.len()).find(is_twin) {
            (twins[0][at], twins[1][twin]) = (Some(twin), Some(at));
        }
    }
    twins
}

/// How an entry is affected by one of the other side. The gravest is last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clash {
    Reads,
    Writes,
    NameTaken,
    Gone,
}

fn clash(entry: &Entry, other: &Entry) -> Option<Clash> {
    let is =
        |it: &Entry, operation| it.form == Form::Change(operation) && !it.is_about_an_instance();
    let is_same_item = entry.item == other.item;
    let is_gone = is(other, Operation::Remove)
        && (other.item.contains(&entry.item) || entry.types.values().any(|it| *it == other.item));
    let takes_name = entry
        .new_name()
        .is_some_and(|it| Some(it) == other.new_name());
    let names_it_too = is_same_item
        && is(other, Operation::Rename)
        && (is(entry, Operation::Rename) || is(entry, Operation::Remove));
    let writes = |it: &_| {
        other
            .footprint
            .writes
            .iter()
            .any(|other| other.overlaps(it))
    };
    let removes_new_member = is(entry, Operation::Remove)
        && matches!(other.form, Form::Change(Operation::Add))
        && entry.item.contains(&other.item.parent());
    if is_gone {
        Some(Clash::Gone)
    } else if takes_name {
        Some(Clash::NameTaken)
    } else if names_it_too || removes_new_member || entry.footprint.writes.iter().any(writes) {
        Some(Clash::Writes)
    } else {
        reads(entry, other).then_some(Clash::Reads)
    }
}

fn reads(entry: &Entry, other: &Entry) -> bool {
    let (own, item) = (&entry.footprint, &other.item);
    let mut parts = other.target.rsplit('.').map(str::trim);
    let is_affected = match other.form {
        // Targets and types follow a rename, but code and values are not rewritten.
        Form::Change(Operation::Rename) => {
            let is_spelt = parts.next().is_some_and(|name| own.words.contains(name));
            is_spelt && own.reads.iter().any(|it| it.overlaps(item))
        }
        Form::Change(Operation::Move) => (other.destination.iter())
            .any(|(to, _)| own.lists.iter().any(|it| it.contains(&to.parent()))),
        Form::Change(Operation::Add) if own.lists.iter().any(|it| it.contains(&item.parent())) => {
            let is_field = other.body.contains_key("value") || other.code.is_some();
            match (is_field, item.parent().is_type()) {
                (true, true) => true,
                (true, false) => parts
                    .nth(1)
                    .is_some_and(|variant| own.words.contains(variant)),
                (false, _) => own.words.contains("match"),
            }
        }
        // Any root's actors may have the sources.
        Form::Change(Operation::Drop) => {
            entry.body.get("all").and_then(Value::as_bool) == Some(true)
        }
        _ => false,
    };
    let changes_holders = matches!(other.form, Form::Change(it) if it.is_crossing())
        && own
            .holders
            .iter()
            .any(|it| other.footprint.writes.contains(it));
    let mut written = other.footprint.writes.iter();
    is_affected
        || changes_holders
        || written.any(|written| own.reads.iter().any(|it| it.overlaps(written)))
}

/// One side's entries on their way to the saves of the other.
pub struct Transfer<'a> {
    pub from: &'a Side,
    pub to: &'a Side,
    /// Those of `from`, and then those of `to`.
    pub twins: [&'a Twins; 2],
    /// Whose saves `to` has, for messages.
    pub whose: &'a str,
    /// The renames that `--rename` asks for. Only an entry of theirs can be given one.
    pub renames: Option<&'a [Entry]>,
}

impl Transfer<'_> {
    /// Adds an answer for each entry that needs or has one. It stops at a new name, and gives that
    /// entry's label with it, since the entries must then be read again.
    pub fn decide(
        &self,
        decisions: &mut Decisions,
        answers: &mut Answers,
    ) -> Result<Option<(String, String)>> {
        for (at, entry) in self.from.entries.iter().enumerate() {
            if self.twins[0][at].is_some() || decisions.contains_key(&entry.label) {
                continue;
            }
            let fits = |it: &Answer| match it {
                Answer::Expr(_) => takes_code(entry),
                Answer::Value(text) if is_table(entry) => sets_defaults(entry, text),
                Answer::Value(_) => takes_value(entry),
                other => matches!(other, Answer::Run | Answer::Skip),
            };
            let mut answer = answers.flag(std::slice::from_ref(&entry.label), fits);
            if let (None, Some((clash, other))) = (&answer, self.gravest_clash(at)) {
                answer = answers.ask(self.question(entry, clash, other), |answer| {
                    ensure!(
                        !is_table(entry) || fits(answer),
                        "write `{{ field = value }}` for fields that have a default"
                    );
                    Ok(())
                })?;
            }
            match answer {
                Some(Answer::Rename(name)) => return Ok(Some((entry.label.clone(), name))),
                answer => decisions.extend(answer.map(|it| (entry.label.clone(), it))),
            }
        }
        Ok(None)
    }

    fn gravest_clash(&self, at: usize) -> Option<(Clash, &Entry)> {
        let entry = &self.from.entries[at];
        let others = self.to.entries.iter().zip(self.twins[1]);
        let clashes = others.filter_map(|(other, twin)| {
            let clash = match twin.map(|twin| (twin, self.from.entries[twin].step)) {
                // The entry was written for values that had been through this one.
                Some((_, step)) if step < entry.step => None,
                // Its `old` was not, and a fixup is the last to run.
                Some((twin, step)) if step == entry.step && twin < at => {
                    (entry.footprint.words.contains("old") && reads(entry, other))
                        .then_some(Clash::Reads)
                }
                _ => clash(entry, other),
            };
            Some((clash?, other))
        });
        let renames = self.renames.into_iter().flatten();
        let stale = renames
            .filter(|it| reads(entry, it))
            .map(|it| (Clash::Reads, it));
        clashes.chain(stale).max_by_key(|(clash, _)| *clash)
    }

    fn question(&self, entry: &Entry, clash: Clash, other: &Entry) -> Question {
        let (own, other, whose) = (describe(entry), describe(other), self.whose);
        let cause = match clash {
            Clash::Reads => "depends on what is changed by",
            Clash::Writes => "changes the same as",
            Clash::NameTaken => "gives the same name as",
            Clash::Gone => "needs what is taken away by",
        };
        let can_run = clash < Clash::NameTaken;
        let options = [
            (can_run, Answer::Run, "they get it as it is written"),
            (true, Answer::Skip, "they do not need it"),
            (
                can_run && takes_code(entry),
                Answer::Expr(None),
                "they get it with other code",
            ),
            (
                can_run && (takes_value(entry) || is_table(entry)),
                Answer::Value(String::new()),
                match is_table(entry) {
                    true => "they get other defaults, as `{ field = value }`",
                    false => "they get another value",
                },
            ),
            (
                clash == Clash::NameTaken && self.renames.is_some() && entry.given.is_some(),
                Answer::Rename(String::new()),
                "it is something else, and gets another name",
            ),
        ];
        let options = options.into_iter().filter(|(is_offered, ..)| *is_offered);
        Question {
            target: entry.label.clone(),
            text: format!("{own} {cause} {other}; what do {whose} saves get?"),
            options: options
                .map(|(_, answer, text)| (answer, text.to_owned()))
                .collect(),
        }
    }
}

fn is_table(entry: &Entry) -> bool {
    matches!(entry.form, Form::Table(_))
}

/// An answer for a table, by field.
pub fn new_defaults(text: &str) -> Option<InlineTable> {
    text.parse::<Value>().ok()?.as_inline_table().cloned()
}

fn sets_defaults(table: &Entry, text: &str) -> bool {
    let has_default = |name: &str| {
        let field = table.body.get(name).and_then(Value::as_inline_table);
        field.is_some_and(|it| it.contains_key("default"))
    };
    new_defaults(text).is_some_and(|new| new.iter().all(|it| has_default(it.0)))
}

fn takes_value(entry: &Entry) -> bool {
    let has_supply = ["value", "expr", "discard"]
        .iter()
        .any(|it| entry.body.contains_key(it));
    has_supply && matches!(entry.form, Form::Change(Operation::Add | Operation::Remove))
}

fn takes_code(entry: &Entry) -> bool {
    takes_value(entry)
        || matches!(
            entry.form,
            Form::Change(Operation::Change | Operation::Fixup | Operation::Give | Operation::Turn)
        )
}

fn describe(entry: &Entry) -> String {
    let side = entry.label.split(':').next().unwrap_or_default();
    match entry.form {
        Form::Change(operation) => format!("`{operation} {}` ({side})", entry.target),
        Form::Table(kind) => format!("the new {} `{}` ({side})", kind.key(), entry.target),
    }
}
