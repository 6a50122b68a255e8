//! Keeps a schema's `optional` list equal to the code, and gives its fields their defaults.

use super::edit::Editor;
use super::file::{SchemaFile, last};
use super::live::{Field, Live};
use annotate_snippets::Level;
use anyhow::{Context, Result, bail};
use savegame_codegen::schema::model::{Obstacle, Schema, TypeId};
use savegame_codegen::schema::{Source, Span};
use std::collections::BTreeSet;
use toml_edit::{InlineTable, Value};

/// Runs `record_changes` on the file, and then records what builds lack. The `defaults` of a
/// version that it may amend are set aside meanwhile, because their fields may be renamed or go.
pub fn record_around(
    file: &mut SchemaFile,
    live: &Live,
    record_changes: impl FnOnce(&mut SchemaFile) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    let (schema, written) = (file.compile()?, file.source.clone());
    let mut editor = Editor::new(written.text())?;
    let is_open = last(&schema).draft || !file.unwritten(last(&schema)).is_empty();
    let former = (is_open && last(&schema).seal.is_none()).then(|| editor.take_defaults());
    let former = former.unwrap_or_default();
    if !former.is_empty() {
        file.source = Source::new(file.name(), &editor.text());
    }
    let bare = file.source.clone();
    let mut lines = record_changes(file)?;
    if file.source.text() == bare.text() {
        file.source = written;
    }
    // While a question is open, nothing is staged.
    if live.differences(&last(&file.compile()?).types).is_empty() {
        lines.extend(record(file, live, &former)?);
    }
    Ok(lines)
}

/// Stages the list, and the defaults that are missing. Those of `former` come before the code's.
pub fn record(file: &mut SchemaFile, live: &Live, former: &InlineTable) -> Result<Vec<String>> {
    let (mut schema, mut lines) = (file.compile()?, Vec::new());
    let wanted = wanted(&schema, live);
    if !schema.optional.keys().eq(&wanted) {
        let new = wanted
            .iter()
            .filter(|it| !schema.optional.contains_key(*it));
        lines.extend(new.map(|it| format!("{}: `{it}` is optional", file.name())));
        let old = schema.optional.keys().filter(|it| !wanted.contains(*it));
        lines.extend(old.map(|it| format!("{}: `{it}` is no longer optional", file.name())));
        let mut editor = Editor::new(file.source.text())?;
        editor.set_optional(&wanted);
        schema = file.stage(&editor.text(), live)?;
    }
    // One at a time, since a field's new default can outdate one that holds the field's owner.
    let lacks_default =
        |schema: &Schema, path: &str| matches!(schema.as_optional(path), Err(Obstacle::NoDefault));
    while let Some(path) = wanted.iter().find(|it| lacks_default(&schema, it)) {
        let (mut editor, mut number) = (Editor::new(file.source.text())?, last(&schema).number);
        if last(&schema).seal.is_some() {
            number = number.checked_add(1).context("no version number is left")?;
            editor = Editor::new(&editor.text_with_version(number))?;
            lines.push(format!("{}: added version {number}", file.name()));
        }
        let value = default(live, path, former)?;
        lines.push(format!(
            "{}: `{path}` is {value} in the saves of a build that lacks it",
            file.name()
        ));
        editor.add_default(path, value);
        schema = file.stage(&editor.text(), live)?;
    }
    Ok(lines)
}

/// The code's list, and the schema's entries under the roots that these crates do not have.
fn wanted(schema: &Schema, live: &Live) -> BTreeSet<String> {
    let types = &last(schema).types;
    let is_elsewhere = |path: &&String| {
        (types.member(path))
            .is_some_and(|(owner, ..)| !live.declared.contains_key(&types.name(owner)))
    };
    let elsewhere = schema.optional.keys().filter(is_elsewhere);
    elsewhere.chain(&live.optional).cloned().collect()
}

fn default(live: &Live, path: &str, former: &InlineTable) -> Result<Value> {
    let value = live_field(live, path).and_then(|field| {
        let empty = || {
            let (container, _) = field.ty.split_once('<')?;
            let empties = [
                ("Option", "\"None\""),
                ("Vec", "[]"),
                ("Set", "[]"),
                ("Map", "{}"),
            ];
            empties.iter().find(|it| it.0 == container)?.1.parse().ok()
        };
        let mut values = [former.get(path).cloned(), field.default(), empty()]
            .into_iter()
            .flatten();
        values.find(|it| live.check_value(&field.ty, it).is_ok())
    });
    let Some(mut value) = value else {
        bail!(
            "some builds lack `{path}`, so the others need a value for those builds' saves; give \
             it `#[save(default)]`, or one in a new version's `defaults`"
        );
    };
    value.decor_mut().clear();
    Ok(value)
}

fn live_field<'a>(live: &'a Live, path: &str) -> Option<&'a Field> {
    let (owner, variant, name) = live.types.member(path)?;
    live.declared[&live.types.name(owner)]
        .record(variant)?
        .field(name?)
}

/// Shows what keeps a build from doing without a member, and counts that.
pub fn check(file: &SchemaFile, schema: &Schema, live: &Live) -> usize {
    let (wanted, mut findings) = (wanted(schema, live), Vec::new());
    let (record, at_version) = ("run `cargo savegame record`", &last(schema).span);
    for (path, span) in schema.optional.iter().filter(|it| !wanted.contains(it.0)) {
        findings.push((
            format!("`{path}` is listed as optional, and is behind no `cfg` in the code; {record}"),
            span.clone(),
        ));
    }
    for path in &wanted {
        let (listed, obstacle) = (schema.optional.get(path), schema.as_optional(path).err());
        let message = match &obstacle {
            Some(Obstacle::Positional) => "it has no name; give its type named fields".to_owned(),
            Some(Obstacle::Computed(_)) => {
                "this `expr` can fill it from other data, so they would \
                 refuse their own earlier saves; give it a `value`, and work it out in `after_load`"
                    .to_owned()
            }
            Some(Obstacle::NoDefault) => format!("the schema has no default for it; {record}"),
            None if listed.is_none() => {
                format!("the schema does not list it as optional; {record}")
            }
            // The comparison of the types reports a member that the schema does not have.
            Some(Obstacle::Unknown) | None => continue,
        };
        let span = match obstacle {
            Some(Obstacle::Computed(span)) => span,
            _ => listed.unwrap_or(at_version).clone(),
        };
        findings.push((format!("some builds lack `{path}`, and {message}"), span));
    }
    for (path, field) in &live.gated_in_serde {
        let message = format!(
            "some builds lack `{path}`, and would drop it from the serde field `{field}`; derive \
             `SaveGame` on its type, or take the `cfg` off"
        );
        findings.push((message, at_version.clone()));
    }
    findings.extend(one_ended_moves(schema, live));
    for (title, span) in &findings {
        file.report(Level::ERROR, title, span, &[]);
    }
    findings.len()
}

/// The unreleased moves that would refuse every save of a build which has only one of their ends.
fn one_ended_moves(schema: &Schema, live: &Live) -> Vec<(String, Span)> {
    let (types, mut findings) = (&last(schema).types, Vec::new());
    let can_be_without = |lacked: TypeId, other: TypeId| {
        let gate = |id| live.gated_types.get(&types.name(id));
        let are_kept = types.contains(lacked) && types.contains(other);
        are_kept && gate(lacked).is_some() && gate(lacked) != gate(other)
    };
    let steps = schema.versions.iter().zip(&schema.versions[1..]);
    for (before, version) in steps.filter(|it| it.1.seal.is_none()) {
        for crossing in &version.crossings {
            // A new root is made only where there is a source.
            let Some(it) = crossing.as_move().filter(|it| before.types.contains(it.to)) else {
                continue;
            };
            let (from, to) = (crossing.subject, it.to);
            let needs_source = it.fallback.is_none() && !it.takes_all;
            let ends = [
                (needs_source, from, to, "say what they get with `value`"),
                (
                    !it.may_discard,
                    to,
                    from,
                    "let the field go there with `discard = true`",
                ),
            ];
            for (is_needed, lacked, other, fix) in ends {
                if is_needed && can_be_without(lacked, other) {
                    let (lacked, other) = (types.name(lacked), types.name(other));
                    let message = format!(
                        "some builds have `{other}` and lack `{lacked}`, so this `move` would \
                         refuse their saves; {fix}"
                    );
                    findings.push((message, version.changes[crossing.change.0].span.clone()));
                }
            }
        }
    }
    findings
}
