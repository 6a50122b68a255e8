//! The structures inside serde fields, which are recorded for each version beside the schema.

mod files;
mod steps;

pub use files::{bring_along, released_id, rename_files, unsealed_files, write};
pub use steps::report_missed_steps;

use super::builds::Scan;
use super::edit::{Change, Editor, Operation};
use super::file::{SchemaFile, last};
use super::live::Live;
use annotate_snippets::Level;
use anyhow::{Context, Result};
use files::{read, read_file};
use savegame_codegen::probe::UNWRITTEN;
use savegame_codegen::schema::model::{Schema, Version};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// In place of a structure's bytes, for a blob that cannot be given these names.
const UNNAMED: &str = "unnamed";
/// Starts a line that is from the source, not from a trace.
const WRITTEN: &str = "written ";

/// By the field's path, such as `Game.rng`.
pub type SerdeFields = BTreeMap<String, Structure>;

#[derive(Clone, Default, PartialEq)]
pub struct Structure {
    /// In hex digits for the runtime, or a word that says why there are none.
    pub bytes: String,
    /// Each type, variant and field in serde's order: `Stats.hp: u32`.
    pub lines: Vec<String>,
    /// The saved types that the source puts inside it, which serde may not name: `struct Gems`.
    holds: BTreeSet<String>,
    /// Whether the trace missed a part. The record does not keep this.
    pub is_partial: bool,
}

/// Adds to the traced `fields` what only the source shows.
pub fn with_source(mut fields: SerdeFields, scan: &Scan) -> SerdeFields {
    for (path, structure) in &mut fields {
        let Some(source) = scan.serde_fields.get(path) else {
            continue;
        };
        structure.holds = source.saved_types.clone();
        if structure.is_partial {
            let lines = source.lines.iter().map(|it| format!("{WRITTEN}{it}"));
            structure.lines.extend(lines);
        }
    }
    fields
}

/// A serde field that differs from the recorded one, without a `change` that says so.
struct Undeclared<'a> {
    path: String,
    old: Structure,
    new: &'a Structure,
}

/// Whether `record` may still amend it.
fn is_open(file: &SchemaFile, version: &Version) -> bool {
    version.seal.is_none() && (version.draft || !file.unwritten(version).is_empty())
}

fn changes_field(versions: &[Version], path: &str) -> bool {
    let mut changes = versions.iter().flat_map(|it| &it.changes);
    changes.any(|it| it.label.strip_prefix("change ") == Some(path))
}

/// A field's path after the renames and moves of `versions`.
pub fn renamed(mut path: String, versions: &[Version]) -> String {
    for change in versions.iter().flat_map(|it| &it.changes) {
        let rename = change.label.strip_prefix("rename ");
        if let Some((from, to)) = rename.and_then(|it| it.split_once(" to "))
            && let Some(rest) = path.strip_prefix(from)
            && (rest.is_empty() || rest.starts_with('.'))
        {
            let owner = &from[..from.rfind('.').map_or(0, |dot| dot + 1)];
            path = format!("{owner}{to}{rest}");
        }
        if let Some(to) = change.label.strip_prefix(&format!("move {path} to ")) {
            path = to.to_owned();
        }
    }
    path
}

/// Compares with the newest version that is recorded and closed, and gives that version's number.
fn undeclared<'a>(
    file: &SchemaFile,
    schema: &Schema,
    live: &'a Live,
) -> Result<(u32, Vec<Undeclared<'a>>)> {
    let closed = schema.versions.len() - usize::from(is_open(file, last(schema)));
    for index in (0..closed).rev() {
        let (version, later) = (&schema.versions[index], &schema.versions[index + 1..]);
        let Some(recorded) = read(file, schema, version)? else {
            continue;
        };
        let changed = recorded.into_iter().filter_map(|(path, old)| {
            let path = renamed(path, later);
            let new = live.serde_fields.get(&path)?;
            let is_undeclared = old.lines != new.lines && !changes_field(later, &path);
            is_undeclared.then_some(Undeclared { path, old, new })
        });
        return Ok((version.number, changed.collect()));
    }
    Ok((0, Vec::new()))
}

/// The fields that a draft keeps with `field`, and that have since changed in a way that needs a word.
fn outgrown<'a>(
    file: &SchemaFile,
    schema: &Schema,
    live: &'a Live,
    unsealed: &BTreeMap<u32, PathBuf>,
) -> Result<Vec<Undeclared<'a>>> {
    let version = last(schema);
    let record = unsealed
        .get(&version.number)
        .filter(|_| is_open(file, version));
    let recorded = record.map(|it| read_file(it)).transpose()?.flatten();
    let changed = recorded.into_iter().flatten().filter_map(|(path, old)| {
        let own = steps::own_changes(&path, std::slice::from_ref(version));
        let is_kept = !own.is_empty() && own.into_iter().all(steps::keeps_the_value);
        let new = live
            .serde_fields
            .get(&path)
            .filter(|new| is_kept && new.lines != old.lines)?;
        Some(Undeclared { path, old, new }).filter(|it| !it.keeps_old_values())
    });
    Ok(changed.collect())
}

impl Undeclared<'_> {
    fn gone(&self) -> impl Iterator<Item = &String> {
        (self.old.lines.iter()).filter(|it| !self.new.lines.contains(it))
    }

    fn added(&self) -> impl Iterator<Item = &String> {
        (self.new.lines.iter()).filter(|it| !self.old.lines.contains(it))
    }

    fn notes(&self) -> Vec<String> {
        let gone = self
            .gone()
            .map(|it| format!("`{it}` is only in the recorded version"));
        let added = self.added().map(|it| format!("`{it}` is only in the code"));
        let notes: Vec<_> = gone.chain(added).collect();
        match notes.is_empty() {
            true => vec!["its fields or variants are in another order".to_owned()],
            false => notes,
        }
    }

    /// Whether it was only reordered or given new variants, so that every old value fits by name.
    fn keeps_old_values(&self) -> bool {
        let is_in_old_owner = |line: &String| {
            let owner = line.split_once(": ").and_then(|it| it.0.rsplit_once('.'));
            owner.is_some_and(|(owner, _)| self.old.lines.iter().any(|it| it == owner))
        };
        self.old.bytes != UNNAMED
            && self.gone().next().is_none()
            && !self.added().any(is_in_old_owner)
    }
}

/// Whether a serde field differs from its record, without a `change` that says so.
pub fn have_changed(file: &SchemaFile, schema: &Schema, live: &Live) -> Result<bool> {
    Ok(!undeclared(file, schema, live)?.1.is_empty())
}

/// Stages a `change` for each serde field that differs, and gives the lines that say so.
pub fn declare_changes(
    file: &mut SchemaFile,
    live: &Live,
    unsealed: &BTreeMap<u32, PathBuf>,
) -> Result<Vec<String>> {
    let schema = file.compile()?;
    let (recorded, mut changed) = undeclared(file, &schema, live)?;
    changed.extend(outgrown(file, &schema, live, unsealed)?);
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let (mut text, mut number) = (file.source.text().to_owned(), last(&schema).number);
    if recorded == number || last(&schema).seal.is_some() {
        number = number.checked_add(1).context("no version number is left")?;
        text = Editor::new(&text)?.text_with_version(number);
    }
    let mut editor = Editor::new(&text)?;
    let mut lines = vec![format!(
        "{}: version {number} changes serde fields",
        file.name()
    )];
    for field in &changed {
        let path = &field.path;
        let expr = match field.keeps_old_values() {
            true => "field".to_owned(),
            false => format!(
                "{UNWRITTEN}\"in the schema, convert {path} with `to_serde` and `from_serde`, or \
                 write `field` to match it by name\")"
            ),
        };
        editor.add_change(
            Change::new(Operation::Change, None)
                .on(path.clone())
                .with("expr", expr),
        );
        lines.extend(
            field
                .notes()
                .iter()
                .map(|note| format!("  in `{path}`, {note}")),
        );
    }
    file.stage(&editor.text(), live)?;
    lines.extend(editor.log.iter().map(|line| format!("  {line}")));
    Ok(lines)
}

/// Shows what is wrong, and counts it. Fields that were never recorded count only for a release.
pub fn check(file: &SchemaFile, schema: &Schema, live: &Live, is_release: bool) -> Result<usize> {
    let span = &last(schema).span;
    let (number, changed) = undeclared(file, schema, live)?;
    for field in &changed {
        let title = format!(
            "the serde field `{}` has changed since version {number}; run `cargo savegame record`",
            field.path
        );
        file.report(Level::ERROR, &title, span, &field.notes());
    }
    let recorded = read(file, schema, last(schema))?.unwrap_or_default();
    let paths = live.serde_fields.keys();
    let missing = Vec::from_iter(paths.filter(|it| !recorded.contains_key(*it)).cloned());
    if !missing.is_empty() {
        let level = if is_release {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let title = "these serde fields are not recorded; run `cargo savegame record`";
        file.report(level, title, span, &missing);
    }
    let untraced = untraced(live);
    if !untraced.is_empty() {
        let title =
            "not all changes inside these fields can be seen; keep a real save among the samples";
        file.report(Level::WARNING, title, span, &untraced);
    }
    let is_incomplete = is_release && !missing.is_empty();
    Ok(changed.len() + usize::from(is_incomplete) + report_missed_steps(file, schema)?)
}

fn untraced(live: &Live) -> Vec<String> {
    let partial = live.serde_fields.iter().filter(|it| it.1.is_partial);
    let mut paths = Vec::from_iter(partial.map(|it| it.0.clone()));
    for (id, declared) in live.types.iter() {
        for (variant, fields) in declared.body.records() {
            for (name, field) in fields {
                let path = format!("{}.{name}", live.types.path(id, variant));
                let ty = live.types.spell(&field.ty);
                let mut words = ty.split(|it: char| !it.is_alphanumeric() && it != '_');
                if words.any(|it| it == "Blob") && !live.serde_fields.contains_key(&path) {
                    paths.push(path);
                }
            }
        }
    }
    paths
}
