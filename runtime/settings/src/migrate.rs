//! An earlier version's file through the schema's steps.
//!
//! The defaults of the earlier build are not known. So a setting that depends on a value which the
//! file lacks cannot be worked out, and is left to today's default.

use super::gap::{Cause, Gap, Steps};
use super::node::{Node, Path};
use super::read::{Overlay, dotted, overlay, read_earlier};
use super::toml::{Toml, key_for};
use super::typed::{self, Form, Of};
use super::{Problem, ProblemKind};
use savegame_core::seam::{self, Contents, Migration, Policy, Route};
use savegame_core::value::shape::Shape;
use savegame_core::{Report, Result};
use std::ops::Range;
use toml_edit::{Document, Item};

/// Lays what follows from the file over today's `defaults`. Also returns that by itself, in the
/// schema's last version.
pub(super) fn migrate(
    route: &Route,
    document: &Document<String>,
    (today, defaults): (&Shape, &Node),
    policy: &Policy<'_>,
) -> Result<(Overlay, Node, Report)> {
    let old = read_earlier(
        route.from.shape(),
        document.as_item().into(),
        document.raw(),
        defaults,
    );
    let (mut node, report) = run_steps(route, &old.node, policy).map_err(|error| {
        let keys = Vec::from_iter(old.gaps.iter().map(|gap| dotted(&gap.keys())));
        match keys.is_empty() {
            true => error,
            false => error.with_hint(format!("the step may need a value for {}", keys.join(", "))),
        }
    })?;
    let mut derived = Vec::new();
    for gap in follow(route, old.gaps) {
        let keys = gap.keys();
        let removed = &keys[..node.leave_out(&keys)];
        if gap.cause == Cause::Derived || removed.len() < keys.len() {
            derived.push(removed.to_vec());
        }
    }
    // Match the result by name, since a draft's code may be ahead of the last step.
    let mut new = overlay(today, Toml::Value(&node.to_toml()), "", defaults);
    for (map, entry) in old.removed {
        // A removal goes where its map does, as a gap there would.
        let moved = follow(route, vec![Gap::absent(map.clone())]);
        let mut maps = moved
            .iter()
            .filter(|it| it.cause == Cause::Absent)
            .peekable();
        if maps.peek().is_none() && !moved.is_empty() {
            derived.push(Gap::absent(map).keys());
        }
        maps.for_each(|map| {
            new.node
                .remove_from_map(&[map.keys(), vec![entry.clone()]].concat())
        });
    }
    new.problems.extend(old.problems);
    new.lines = old.lines;
    derived.sort();
    derived.dedup();
    for path in derived {
        note_loss(&mut new, &path);
    }
    for problem in new.problems.iter_mut().filter(|it| it.line.is_none()) {
        let lines = new
            .lines
            .iter()
            .filter(|(path, _)| dotted(path) == problem.key);
        problem.line = lines.map(|(_, line)| *line).min();
    }
    Ok((new, node, report))
}

fn follow(route: &Route, gaps: Vec<Gap>) -> Vec<Gap> {
    (route.steps.iter()).fold(gaps, |gaps, &(shape, flows)| {
        Steps { shape, flows }.follow(Of::Type(&shape.root), gaps)
    })
}

fn note_loss(file: &mut Overlay, path: &Path) {
    let key = dotted(path);
    if !file.problems.iter().any(|it| it.key == key) {
        let message = "this cannot be worked out from the earlier version's file";
        let problem = Problem::of_file(ProblemKind::BadValue, None, message);
        file.problems
            .push(Problem { key, ..problem }.with_hint("set it again"));
    }
}

fn run_steps(route: &Route, node: &Node, policy: &Policy<'_>) -> Result<(Node, Report)> {
    let (Route { from, to, .. }, mut report) = (route, Report::default());
    let migration = Migration::new(from.stamp(), to, Contents::One)?;
    let mut value = node.to_payload();
    let (shape, old) = (from.shape_bytes(), std::mem::take(&mut value.payload));
    let descriptions = &mut value.descriptions;
    let apply = || migration.apply_described(shape, old.into(), descriptions, policy, &mut report);
    (value.payload, _) = seam::guard(apply)?;
    let node = typed::decode(to.shape(), &to.shape().root, &value)?;
    Ok((node, report))
}

/// Where the text has settings that `old` knows and `new` does not.
pub(super) fn retired(
    shape: &Shape,
    old: Of<'_>,
    item: &Item,
    new: Option<&Node>,
) -> Vec<Range<usize>> {
    let fields = match old.form(shape) {
        Form::Wrapper(inner) => return retired(shape, inner, item, new),
        Form::Struct(fields) => fields,
        _ => &[],
    };
    let Some(table) = item.as_table().filter(|_| !fields.is_empty()) else {
        return new.map_or_else(|| spans(item), |_| Vec::new());
    };
    let names: Vec<_> = fields.iter().map(|field| &*field.name).collect();
    let mut found = Vec::new();
    let mut known = 0;
    for field in fields {
        let Some(key) = key_for(table, &field.name, &names, super::node::Keys::Fields) else {
            continue;
        };
        known += 1;
        let successor = new
            .and_then(Node::as_table)
            .and_then(|it| it.get(&field.name));
        found.extend(retired(shape, Of::Type(&field.ty), &table[key], successor));
    }
    // A header stays for as long as keys of the player's own are under it.
    if new.is_none() && known == table.len() {
        found.extend(header(table));
    }
    found
}

fn spans(item: &Item) -> Vec<Range<usize>> {
    let of_table = |table: &toml_edit::Table| {
        let entries = table.iter().flat_map(|(_, item)| spans(item));
        entries.chain(header(table)).collect::<Vec<_>>()
    };
    match item {
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(of_table).collect(),
        _ => Vec::from_iter(item.span()),
    }
}

fn header(table: &toml_edit::Table) -> Option<Range<usize>> {
    let span = table
        .span()
        .filter(|_| !table.is_implicit() && !table.is_dotted())?;
    Some(span.start..span.start)
}
