//! Works out a schema's last version from the one before it and the code.
//!
//! A new version starts as an empty draft, so there is one way to record: pair what the draft has
//! with what the code has ([`types`], [`members`]), and list the changes from the version before
//! straight to the code ([`changes`], [`order`]). That is why many edits end as one net list.
//! Entries that still hold are carried over with their code, values and comments.

mod changes;
mod crossings;
mod likeness;
mod lookup;
mod members;
mod moves;
mod order;
mod questions;
#[cfg(test)]
mod tests;
mod types;

use super::answers::Answers;
use super::edit::{Change, Editor, Operation};
use super::file::{SchemaFile, last};
use super::live::{Kind, Live};
use anyhow::{Context, Result, bail, ensure};
use members::Member;
use savegame_codegen::probe::UNWRITTEN;
use savegame_codegen::schema::Source;
use savegame_codegen::schema::model::{Schema, TypeId, Types, Version};
use std::collections::{BTreeMap, BTreeSet};
use toml_edit::InlineTable;

/// What a version that is added will be.
#[derive(Clone, Copy, PartialEq)]
pub enum NewVersion {
    Final,
    Draft,
}

/// Stages in `file` what brings it up to date, unless a question goes unanswered. Returns the lines
/// that say what was done.
pub fn record(
    file: &mut SchemaFile,
    live: &Live,
    new_version: NewVersion,
    answers: &mut Answers,
) -> Result<Vec<String>> {
    let schema = file.compile()?;
    let (number, is_draft) = (last(&schema).number, last(&schema).draft);
    let opens_draft = new_version == NewVersion::Draft && !is_draft;
    let mut text = file.source.text().to_owned();
    // No build has a version that does not compile, so no save has it either.
    let is_unfinished = last(&schema).seal.is_none() && !file.unwritten(last(&schema)).is_empty();
    // A branch that joins a version would no longer end in its types.
    let amends = is_draft || is_unfinished && !schema.is_joined_at(number);
    let mut heading = match is_draft {
        true => format!("amended the draft of version {number}"),
        false => format!("amended version {number}"),
    };
    if !amends {
        let next = number.checked_add(1).context("no version number is left")?;
        text = Editor::new(&text)?.text_with_version(next);
        heading = format!("added version {next}");
    }
    let mut editor = Editor::new(&text)?;
    if opens_draft {
        editor.begin_draft();
        heading += ", as a draft";
    }
    let source = Source::new(file.name(), &text);
    let draft = Schema::compile(&source)?;
    let nothing = Types::default();
    let before = draft.versions.iter().rev().nth(1);
    let base = before.map_or(&nothing, |version| &version.types);
    let mut plan = Plan::new(base, last(&draft), editor.entries(), live);
    plan.pair(answers)?;
    // A list that needs no edit stays as its author wrote it.
    let has_drift = !live.differences(&last(&schema).types).is_empty();
    if has_drift || answers.has_flags() || plan.has_unwritten() {
        let changes = plan.changes(answers)?;
        if !answers.is_complete() {
            return Ok(Vec::new());
        }
        // The same flags a second time would convert old saves twice.
        let sets_values = |it: &Change| matches!(it.operation, Operation::Add | Operation::Change);
        ensure!(
            amends
                || opens_draft
                || has_drift
                || !changes.iter().any(sets_values)
                || super::serde_fields::have_changed(file, &schema, live)?,
            "version {number} equals the code already; leave the flags out, or add `--draft` to \
             change old values again"
        );
        let is_repeated = |it: &&Change| {
            let label = format!("{} {}", it.operation, it.target);
            let mut labels = last(&schema)
                .changes
                .iter()
                .map(|it| it.label.split(" to ").next());
            it.operation.is_crossing() && it.origin.is_none() && labels.any(|it| it == Some(&label))
        };
        if let Some(it) = changes
            .iter()
            .find(is_repeated)
            .filter(|_| !has_drift && !opens_draft)
        {
            bail!(
                "version {number} has a `{} {}` already; leave the flag out, or write another by hand",
                it.operation,
                it.target
            );
        }
        editor.set_changes(&changes);
        plan.write_tables(&source, &mut editor);
    }
    let mut lines = vec![format!("{}: {heading}", file.name())];
    if editor.log.is_empty() && !opens_draft {
        let unchanged = file.source.clone();
        file.stage(unchanged.text(), live)?;
        lines = vec![format!("{}: version {number} is up to date", file.name())];
    } else {
        file.stage(&editor.text(), live)?;
        lines.extend(editor.log.iter().map(|line| format!("  {line}")));
    }
    lines.extend(plan.absent_roots().into_iter().map(|id| {
        let name = plan.recorded_name(id);
        format!("  `{name}` is not in this build, and stays; if it is gone, add `--remove {name}`")
    }));
    Ok(lines)
}

/// Ids of `base` and `draft` are the schema's, and the same in both. Those of `live` are its own.
struct Plan<'a> {
    /// The version before the draft.
    base: &'a Types,
    draft: &'a Version,
    /// The draft's `changes`, as written.
    entries: Vec<InlineTable>,
    live: &'a Live,
    live_ids: BTreeMap<String, TypeId>,
    /// For each of the schema's types that the code still has, the code's.
    pairs: BTreeMap<TypeId, TypeId>,
    /// Types that the developer gave up.
    dropped: BTreeSet<TypeId>,
    /// Types under roots that this build lacks.
    absent: BTreeSet<TypeId>,
    /// Types whose members are in `members`.
    visited: BTreeSet<TypeId>,
    members: Vec<Member<'a>>,
}

impl<'a> Plan<'a> {
    fn new(base: &'a Types, draft: &'a Version, entries: Vec<InlineTable>, live: &'a Live) -> Self {
        Self {
            base,
            draft,
            entries,
            live,
            live_ids: live.types.by_name(),
            pairs: BTreeMap::new(),
            dropped: BTreeSet::new(),
            absent: BTreeSet::new(),
            visited: BTreeSet::new(),
            members: Vec::new(),
        }
    }

    /// Each answer may pair more types, so the certain comes before each next question.
    fn pair(&mut self, answers: &mut Answers) -> Result<()> {
        self.pair_types_by_flag(answers)?;
        let mut asked_roots = BTreeSet::new();
        loop {
            self.pair_types_by_name();
            let unvisited = self.pairs.keys().find(|id| !self.visited.contains(id));
            if let Some(&id) = unvisited {
                self.visit(id, answers)?;
            } else if let Some(at) = self.members.iter().position(Member::awaits_descent) {
                self.descend(at, answers)?;
            } else if let Some(&root) = self.absent_roots().difference(&asked_roots).next() {
                asked_roots.insert(root);
                self.ask_about_root(root, answers)?;
            } else if let Some(at) = self.members.iter().position(Member::is_lost) {
                self.ask_about_member(at, answers)?;
            } else {
                break;
            }
        }
        self.absent = self.under_absent_roots();
        for id in self.absent.clone() {
            self.visit(id, answers)?;
        }
        self.add_gained_members();
        Ok(())
    }

    /// The `expr` of an entry.
    fn code(&self, entry: usize) -> Option<&str> {
        self.entries[entry].get("expr")?.as_str()
    }

    fn has_unwritten(&self) -> bool {
        (0..self.entries.len()).any(|at| self.code(at).is_some_and(|it| it.contains(UNWRITTEN)))
    }

    fn write_tables(&self, source: &Source, editor: &mut Editor) {
        let mut new: BTreeMap<_, _> = self.unpaired_live().map(|id| (id, None)).collect();
        let declared = |id| &self.live.declared[&self.live.types.name(id)];
        for (id, declaration) in self.draft.types.iter() {
            if self.base.contains(id) || self.absent.contains(&id) {
                continue;
            }
            let key = source.text()[declaration.span.clone()].trim_matches(['"', '\'']);
            match self.pairs.get(&id) {
                Some(&live) if self.final_name(id) == self.recorded_name(id) => {
                    editor.update_table(key, declared(live), self.live);
                }
                live => {
                    let table = editor.remove_table(Kind::of(&declaration.body), key);
                    new.extend(live.map(|live| (*live, table)));
                }
            }
        }
        for (live, former) in new {
            editor.add_table(declared(live), former, self.live);
        }
    }
}
