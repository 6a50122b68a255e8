//! Writes one side's versions anew, under the names that the other side has.

use super::conflict::{Decisions, Transfer, new_defaults};
use super::entry::{Entry, Form};
use super::names::{Names, map_words};
use crate::workflow::answers::Answer;
use crate::workflow::edit::Operation;
use savegame_codegen::probe::UNWRITTEN;
use toml_edit::{Array, InlineTable, Item, Table, Value};

impl Transfer<'_> {
    /// The `changes` and tables of `steps` versions. `first` goes before the side's own entries.
    pub fn replay(&self, steps: usize, first: &[Entry], decisions: &Decisions) -> Vec<Table> {
        let own = self.from.entries.iter().zip(self.twins[0]);
        let own = own.filter_map(|(entry, twin)| twin.is_none().then_some(entry));
        let mut entries: Vec<_> = first.iter().chain(own).collect();
        entries.retain(|it| decisions.get(&it.label) != Some(&Answer::Skip));
        let mut names = self.to.names.clone();
        let version = |step| {
            let entries = entries.iter().copied().filter(|it| it.step == step);
            let mut version = version(&entries.collect::<Vec<_>>(), &mut names, decisions);
            let defaults = self.defaults(step, &names);
            if !defaults.is_empty() {
                version.insert("defaults", toml_edit::value(defaults));
            }
            version
        };
        (0..steps).map(version).collect()
    }

    /// Those of one version that the other side has not given too.
    fn defaults(&self, step: usize, names: &Names) -> InlineTable {
        let is_given = |field| self.to.defaults.iter().any(|it| &it.field == field);
        let own = self
            .from
            .defaults
            .iter()
            .filter(|it| it.step == step && !is_given(&it.field));
        let named = own.filter_map(|it| Some((names.path(&it.field)?.join("."), it.value.clone())));
        let mut defaults = InlineTable::from_iter(named);
        defaults.fmt();
        defaults
    }
}

fn version(entries: &[&Entry], names: &mut Names, decisions: &Decisions) -> Table {
    let (mut version, mut changes) = (Table::new(), Array::new());
    for entry in entries {
        match entry.form {
            Form::Change(operation) => {
                let Some(mut body) = change(entry, operation, names) else {
                    continue;
                };
                supply(&mut body, entry, decisions.get(&entry.label));
                body.fmt();
                changes.push_formatted(Value::from(body).decorated("\n  ", ""));
            }
            Form::Table(_) if entry.given.is_some() => {
                names.set(&entry.item, entry.given.as_deref())
            }
            Form::Table(_) => {}
        }
    }
    if !changes.is_empty() {
        changes.set_trailing_comma(true);
        changes.set_trailing("\n");
        version.insert("changes", toml_edit::value(changes));
    }
    for entry in entries {
        if let (Form::Table(kind), Some(name)) = (entry.form, names.name(&entry.item)) {
            let key = name + &map_words(entry.arguments(), renamer(entry, names));
            let mut body = entry.body_with(&mut renamer(entry, names));
            supply_defaults(&mut body, decisions.get(&entry.label));
            let mut table = body.into_table();
            table.fmt();
            let mut empty = Table::new();
            empty.set_implicit(true);
            version.entry(kind.key()).or_insert(empty.into())[&key] = Item::Table(table);
        }
    }
    version
}

/// Gives `None` if the target is not there, because the entry that makes it was skipped.
fn change(entry: &Entry, operation: Operation, names: &mut Names) -> Option<InlineTable> {
    let mut body = entry.body_with(&mut renamer(entry, names));
    let arguments = map_words(entry.arguments(), renamer(entry, names));
    if let (Operation::Add, Some(name)) = (operation, &entry.given) {
        names.set(&entry.item, Some(name));
    }
    // The move has given the field the name that both sides end with.
    if operation == Operation::Rename && names.has_moved(&entry.item) {
        return None;
    }
    let mut path = names.path(&entry.item)?;
    path[0] += &arguments;
    body.insert(operation.to_string(), path.join(".").into());
    match (operation, &entry.given) {
        (Operation::Rename, Some(name)) => {
            body.insert("to", name.into());
            names.set(&entry.item, Some(name));
        }
        (Operation::Move, _) => {
            let (to, name) = entry.destination.as_ref()?;
            names.relocate(&entry.item, to, name);
        }
        (Operation::Remove, _) if !entry.is_about_an_instance() => names.set(&entry.item, None),
        _ => {}
    }
    Some(body)
}

fn renamer(entry: &Entry, names: &Names) -> impl FnMut(&str) -> String {
    |word| {
        let name = entry.types.get(word).and_then(|it| names.name(it));
        name.unwrap_or_else(|| word.to_owned())
    }
}

/// Puts the developer's values in the place of a struct's defaults.
fn supply_defaults(fields: &mut InlineTable, decision: Option<&Answer>) {
    let Some(Answer::Value(text)) = decision else {
        return;
    };
    for (name, value) in new_defaults(text).into_iter().flatten() {
        if let Some(field) = fields.get_mut(&name).and_then(Value::as_inline_table_mut) {
            field.insert("default", value);
        }
    }
}

/// Puts the developer's code or value in the place of the entry's own.
fn supply(body: &mut InlineTable, entry: &Entry, decision: Option<&Answer>) {
    let (key, value): (_, Value) = match decision {
        Some(Answer::Value(text)) => ("value", text.parse().unwrap_or_else(|_| text.into())),
        Some(Answer::Expr(Some(code))) => ("expr", code.into()),
        Some(Answer::Expr(None)) => {
            let task = format!(
                "in the schema, write this for the other side's {}",
                entry.target
            );
            let former = body
                .get("expr")
                .and_then(Value::as_str)
                .map(|it| format!("; {it}"));
            (
                "expr",
                format!("{UNWRITTEN}{task:?}){}", former.unwrap_or_default()).into(),
            )
        }
        _ => return,
    };
    body.retain(|key, _| !["value", "expr", "discard", "map"].contains(&key));
    body.insert(key, value);
}
