//! An earlier version's file through the schema's steps.
//!
//! A step needs a whole value, and the defaults of the earlier build are not known. So what the
//! file lacks is filled with stand-ins, in several ways, and only the settings that come out the
//! same each time count as the player's. The others get today's defaults.

use super::node::{Node, Table};
use super::read::{Overlay, overlay};
use super::scalar;
use super::toml::{Toml, key_for};
use super::typed::{self, Form, Of};
use super::{Problem, ProblemKind};
use savegame_core::seam;
use savegame_core::seam::Policy;
use savegame_core::seam::Route;
use savegame_core::seam::{Contents, Migration};
use savegame_core::value::shape::{Shape, Type};
use savegame_core::{Report, Result};
use std::ops::Range;
use toml_edit::{Item, Value};

/// Small enough not to overflow in a step, and far enough apart to cross a threshold.
const STAND_INS: [u8; 3] = [0, 1, 100];
/// Below this, a stand-in is as small as can be, so that a recursive type ends.
const MAX_STAND_IN_DEPTH: usize = 8;

/// Gives the settings that follow from the file, which may be only some of today's.
pub(super) fn migrate(
    route: &Route,
    toml: Toml<'_>,
    text: &str,
    policy: &Policy<'_>,
) -> Result<(Overlay, Report)> {
    let shape = route.from.shape();
    let [first, second, mut last] = STAND_INS.map(|seed| {
        let stand_in = stand_in(shape, Of::Type(&shape.root), seed, 0);
        overlay(shape, toml, text, &stand_in.unwrap_or(Node::Option(None)))
    });
    if first.node == last.node && second.node == last.node {
        let (node, report) = run_steps(route, &last.node, policy)?;
        last.node = node;
        return Ok((last, report));
    }
    let results = [&last, &second, &first].map(|it| run_steps(route, &it.node, policy));
    // A step may refuse one stand-in, but a single result says nothing about the others.
    let has_enough = results.iter().flatten().count() >= 2;
    let results = results.into_iter().filter(|it| it.is_ok() || !has_enough);
    let mut results = results.collect::<Result<Vec<_>>>()?;
    let (node, report) = results.swap_remove(0);
    let differences = results
        .iter()
        .flat_map(|(other, _)| node.differences(other));
    last.node = node.clone();
    for path in differences {
        last.node.copy(&path, None);
        note_loss(&mut last, &path);
    }
    Ok((last, report))
}

/// Tells the player of a setting in the file that did not make it through the steps.
pub(super) fn note_loss(file: &mut Overlay, path: &[String]) {
    let key = path.join(".");
    let is_known = file.problems.iter().any(|it| it.key == key);
    let lines = file
        .lines
        .iter()
        .filter(|(typed, _)| typed.starts_with(path));
    if let (Some(&line), false) = (lines.map(|(_, line)| line).min(), is_known) {
        file.problems.push(Problem {
            kind: ProblemKind::BadValue,
            line: Some(line),
            key,
            message: "this could not be carried over from the earlier version; set it again".into(),
        });
    }
}

fn run_steps(route: &Route, node: &Node, policy: &Policy<'_>) -> Result<(Node, Report)> {
    let (Route { from, to }, mut report) = (route, Report::default());
    let migration = Migration::new(from.stamp(), to, Contents::One)?;
    let apply = || {
        migration.apply(
            from.shape_bytes(),
            node.to_bytes().into(),
            policy,
            &mut report,
        )
    };
    let (payload, _) = seam::guard(apply)?;
    let node = typed::decode(to.shape(), &to.shape().root, &payload)?;
    Ok((node, report))
}

/// Gives `None` for a type that has no value this shallow.
fn stand_in(shape: &Shape, of: Of<'_>, seed: u8, depth: usize) -> Option<Node> {
    if depth > 2 * MAX_STAND_IN_DEPTH {
        return None;
    }
    let seed = if depth < MAX_STAND_IN_DEPTH { seed } else { 0 };
    let inner = |of| stand_in(shape, of, seed, depth + 1);
    let unless_zero = |of| (seed > 0).then(|| inner(of)).flatten();
    Some(match of.form(shape) {
        Form::Scalar(ty) => {
            let toml: Value = match ty {
                Type::Bool => (seed > 0).into(),
                Type::Char => (seed % 9).to_string().into(),
                Type::Blob => format!("{seed:02x}").into(),
                _ => seed.to_string().into(),
            };
            Node::Scalar(scalar::read(ty, &toml)?)
        }
        Form::Option(item) => Node::Option(unless_zero(item).map(Box::new)),
        Form::Wrapper(of) => inner(of)?,
        Form::List(item) => Node::List(Vec::from_iter(unless_zero(item))),
        Form::Tuple(items) => Node::Tuple(items.into_iter().map(inner).collect::<Option<_>>()?),
        Form::Struct(fields) => {
            let values = fields.iter().map(|field| inner(Of::Type(&field.ty)));
            typed::struct_of(fields, values.collect::<Option<_>>()?)
        }
        // An entry that is missing gets its default anyway.
        Form::Map(keys, ..) => Node::Table(Table {
            keys,
            entries: Vec::new(),
        }),
        Form::Enum(variants) => {
            let first = usize::from(seed).min(variants.len().checked_sub(1)?);
            (first..variants.len()).chain(0..first).find_map(|index| {
                let (name, fields) = variants[index];
                let fields = fields.map_or(Some(None), |of| inner(of).map(Some))?;
                Some(typed::variant_of(index, name, fields))
            })?
        }
    })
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
