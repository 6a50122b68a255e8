//! Rewrites the last version's `changes`.

use super::{Editor, bare, laid_out, set, set_position};
use std::fmt::{self, Display};
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, RawString, TableLike, Value};

/// In the order that new entries are listed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Drop,
    Turn,
    Give,
    Rename,
    Move,
    Add,
    Change,
    Remove,
    Fixup,
}

/// An entry of `changes`, as it is to be.
#[derive(Clone, Debug)]
pub struct Change {
    pub operation: Operation,
    pub target: String,
    /// The entry that it continues. Its comments and other keys stay.
    pub origin: Option<usize>,
    keys: Vec<(&'static str, Value)>,
}

/// The ways to say what old saves get. An entry has at most one.
const SUPPLIES: [&str; 3] = ["value", "expr", "discard"];

impl Change {
    pub fn new(operation: Operation, origin: Option<usize>) -> Self {
        Self {
            operation,
            target: String::new(),
            origin,
            keys: Vec::new(),
        }
    }

    pub fn on(self, target: String) -> Self {
        Self { target, ..self }
    }

    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.keys.push((key, value.into()));
        self
    }

    fn apply(&self, entry: &mut dyn TableLike) {
        let before = entry.iter().map(|(key, _)| key.to_owned());
        let before: Vec<_> = before.collect();
        set(entry, &self.operation.to_string(), (&self.target).into());
        for (key, value) in &self.keys {
            // The `value` and the `discard` of a `move` are for its two ends.
            if SUPPLIES.contains(key) && self.operation != Operation::Move {
                let others = SUPPLIES.iter().filter(|other| *other != key);
                others.for_each(|other| drop(entry.remove(other)));
            }
            set(entry, key, laid_out(value, 2));
        }
        // The spaces before a closing brace belong to whichever value was last.
        if !entry.iter().map(|(key, _)| key).eq(&before) {
            entry.fmt();
        }
    }
}

impl Operation {
    pub const ALL: [Self; 9] = [
        Self::Drop,
        Self::Turn,
        Self::Give,
        Self::Rename,
        Self::Move,
        Self::Add,
        Self::Change,
        Self::Remove,
        Self::Fixup,
    ];

    /// Whether it reaches from one root to another.
    pub fn is_crossing(self) -> bool {
        matches!(self, Self::Move | Self::Give | Self::Turn | Self::Drop)
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rename => "rename",
            Self::Add => "add",
            Self::Change => "change",
            Self::Remove => "remove",
            Self::Fixup => "fixup",
            Self::Move => "move",
            Self::Give => "give",
            Self::Turn => "turn",
            Self::Drop => "drop",
        })
    }
}

impl Editor {
    /// Appends an entry to the last version's.
    pub fn add_change(&mut self, change: Change) {
        let kept = self
            .entries()
            .into_iter()
            .enumerate()
            .filter_map(|(index, entry)| {
                Operation::ALL.into_iter().find_map(|operation| {
                    let target = entry.get(&operation.to_string())?.as_str()?;
                    Some(Change::new(operation, Some(index)).on(target.to_owned()))
                })
            });
        self.set_changes(&Vec::from_iter(kept.chain([change])));
    }

    /// The last version's entries, without their comments.
    pub fn entries(&mut self) -> Vec<InlineTable> {
        let list = self.version().get("changes").cloned();
        let list = list.and_then(|list| list.into_value().ok());
        let entries = list.iter().filter_map(Value::as_array).flatten();
        let entries = entries.filter_map(Value::as_inline_table).cloned();
        entries.collect()
    }

    pub fn set_changes(&mut self, changes: &[Change]) {
        let before = self.entries();
        let version = self.version();
        match version.get_mut("changes") {
            Some(Item::ArrayOfTables(tables)) => *tables = as_tables(tables, changes),
            Some(Item::Value(Value::Array(array))) => *array = as_array(array, changes),
            _ if changes.is_empty() => {}
            _ => set(version, "changes", as_array(&Array::new(), changes).into()),
        }
        let lines = |entries: Vec<InlineTable>| -> Vec<_> {
            entries.into_iter().map(|it| bare(&it.into())).collect()
        };
        let after = self.entries();
        let remarks: Vec<_> = after.iter().map(remark).collect();
        let (before, after) = (lines(before), lines(after));
        let gone = before.iter().filter(|line| !after.contains(line));
        self.log.extend(gone.map(|line| format!("- {line}")));
        let new = after.iter().zip(remarks);
        let new = new.filter(|(line, _)| !before.contains(line));
        self.log
            .extend(new.map(|(line, remark)| format!("+ {line}{remark}")));
    }
}

/// What an entry means for old saves, where a reader might miss it.
fn remark(entry: &InlineTable) -> String {
    let removed = entry.get("remove").and_then(Value::as_str);
    match entry.get("value") {
        Some(value) if entry.contains_key("move") => {
            format!(
                "  # where there is no source, old saves get {}",
                bare(value)
            )
        }
        None if entry.contains_key("move") => {
            "  # a load fails where only one end is there; see `value` and `discard`".to_owned()
        }
        Some(value) if bare(value).contains('\n') => "  # old saves get this value".to_owned(),
        Some(value) => format!("  # old saves get {}", bare(value)),
        None if entry.len() == 1 && removed.is_some_and(|target| target.contains('.')) => {
            "  # old saves lose it, unless an expr reads it".to_owned()
        }
        None => String::new(),
    }
}

/// For `[[version.changes]]`.
fn as_tables(former: &ArrayOfTables, changes: &[Change]) -> ArrayOfTables {
    let tables = changes.iter().map(|change| {
        let origin = change.origin.and_then(|index| former.get(index));
        let mut table = origin.cloned().unwrap_or_default();
        set_position(&mut table, None);
        change.apply(&mut table);
        table
    });
    tables.collect()
}

/// The text around one entry of an array, or before its closing bracket.
#[derive(Default)]
struct Surroundings {
    /// Whole lines.
    above: String,
    indent: Option<String>,
    /// What follows its comma on the line.
    beside: String,
}

/// TOML gives the comment beside an entry to the entry after it. This gives it back. The first item
/// is for the opening bracket, and the last for the closing one.
fn surroundings(array: &Array) -> Vec<Surroundings> {
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or("").to_owned();
    let mut all = vec![Surroundings::default()];
    let mut gap = String::new();
    for value in array.iter().map(Some).chain([None]) {
        gap += &text(value.map_or(Some(array.trailing()), |it| it.decor().prefix()));
        let mut own = Surroundings::default();
        if let (Some((beside, rest)), Some(previous)) = (gap.split_once('\n'), all.last_mut()) {
            previous.beside = beside.trim_end().to_owned();
            let (above, indent) = rest.split_at(rest.rfind('\n').map_or(0, |at| at + 1));
            (own.above, own.indent) = (above.to_owned(), Some(indent.to_owned()));
        }
        all.push(own);
        gap = text(value.and_then(|it| it.decor().suffix()));
    }
    all
}

fn as_array(former: &Array, changes: &[Change]) -> Array {
    let mut around = surroundings(former);
    let mut closing = around.pop().unwrap_or_default();
    let mut beside = around.remove(0).beside;
    let indent = around.iter().find_map(|it| it.indent.clone());
    let indent = indent.unwrap_or("  ".to_owned());
    // Lines above an entry that goes may be about those after it too.
    let mut orphaned = String::new();
    for (index, own) in around.iter_mut().enumerate() {
        orphaned += &std::mem::take(&mut own.above);
        if changes.iter().any(|change| change.origin == Some(index)) {
            own.above = std::mem::take(&mut orphaned);
        }
    }
    if !orphaned.trim().is_empty() {
        closing.above.insert_str(0, &orphaned);
    }
    let mut array = Array::new();
    for change in changes {
        let origin = change.origin.and_then(|index| former.get(index));
        let origin = origin.and_then(Value::as_inline_table);
        let mut entry = origin.cloned().unwrap_or_default();
        change.apply(&mut entry);
        let own = change.origin.and_then(|index| around.get_mut(index));
        let own = own.map(std::mem::take).unwrap_or_default();
        let indent = own.indent.as_ref().unwrap_or(&indent);
        let prefix = format!("{beside}\n{}{indent}", own.above);
        array.push_formatted(Value::from(entry).decorated(prefix, ""));
        beside = own.beside;
    }
    let trailing = format!("{beside}\n{}", closing.above) + &closing.indent.unwrap_or_default();
    if !changes.is_empty() || !trailing.trim().is_empty() {
        array.set_trailing(trailing);
    }
    array.set_trailing_comma(true);
    array.decor_mut().clone_from(former.decor());
    array
}
