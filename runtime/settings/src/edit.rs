//! A tree into a player's TOML, changing as little of it as it can.

use super::node::{Keys, Node, Table};
use super::toml::{Toml, key_for};
use super::{REMOVED_KEY, VERSION_ID_KEY, VERSION_KEY};
use savegame_core::inspect::Stamp;
use toml_edit::{Decor, DocumentMut, InlineTable, Item, RawString, TableLike, Value};

/// A value to write, with what is known of its place.
#[derive(Clone, Copy)]
pub(super) struct Update<'a> {
    pub(super) new: &'a Node,
    /// What the text there reads as. If that equals `new`, the text is left alone, even if it is bad.
    pub(super) old: Option<&'a Node>,
    pub(super) default: Option<&'a Node>,
}

pub(super) fn write(document: &mut DocumentMut, stamp: &Stamp, change: Update<'_>) {
    let mut editor = Editor::default();
    let version = Value::from(i64::from(stamp.version()));
    let id = stamp
        .version_id()
        .map(|id| Value::from(format!("{id:08x}")));
    for (key, value) in [(VERSION_KEY, Some(version)), (VERSION_ID_KEY, id)] {
        match (document.get_mut(key), value) {
            (Some(item), Some(value)) => editor.replace(item, value),
            (None, Some(value)) => document[key] = value.into(),
            (_, None) => drop(document.remove(key)),
        }
    }
    editor.update(document.as_item_mut(), change);
    let mut trailing = text_of(Some(document.trailing())).to_owned();
    if !(editor.orphans.is_empty() || trailing.is_empty() || trailing.ends_with('\n')) {
        trailing.push('\n');
    }
    trailing.push_str(&editor.orphans);
    document.set_trailing(trailing);
}

#[derive(Default)]
struct Editor {
    /// The comments of what was taken out, which go to the end of the file.
    orphans: String,
}

impl Editor {
    fn update(&mut self, item: &mut Item, change: Update<'_>) {
        if change.old.is_none() && Toml::from(&*item).is_removal() {
            self.replace(item, InlineTable::new().into());
        }
        let has_headers = item.is_table();
        match (change.new, item.as_table_like_mut()) {
            (Node::Table(new), Some(table)) => self.table(table, has_headers, new, change),
            _ if change.old == Some(change.new) => {}
            (Node::Option(Some(new)), _) if !new.looks_optional() => {
                self.update(item, change.inside(new));
            }
            (
                Node::Variant {
                    name,
                    fields: Some(new),
                    ..
                },
                Some(table),
            ) if table.len() == 1 && table.contains_key(name) => {
                let content = table.get_mut(name).into_iter();
                content.for_each(|item| self.update(item, change.inside(new)));
            }
            (Node::List(new) | Node::Tuple(new), None) => {
                if !self.list(item, new) {
                    self.replace(item, change.new.to_toml());
                }
            }
            (new, _) => {
                self.replace(item, new.to_toml());
                // A second pass marks the default's entries that a map lacks as `_removed`.
                if let Node::Table(_)
                | Node::Variant {
                    fields: Some(_), ..
                } = new
                {
                    self.update(item, Update::fresh(new, change.default));
                }
            }
        }
    }

    fn table(
        &mut self,
        table: &mut dyn TableLike,
        has_headers: bool,
        new: &Table,
        change: Update<'_>,
    ) {
        let [old, default] = [change.old, change.default].map(|it| it.and_then(Node::as_table));
        let all = [Some(new), old, default].into_iter().flatten();
        let mut names: Vec<_> = all
            .flat_map(|it| it.entries.iter())
            .map(|it| &*it.name)
            .collect();
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(*name));
        let mut used = std::collections::HashSet::new();
        let keys: Vec<_> = table.iter().map(|(key, _)| key.to_owned()).collect();
        for &name in &names {
            let [old, default] = [old, default].map(|it| it.and_then(|it| it.get(name)));
            let key = key_for(table, name, &names, new.keys)
                .unwrap_or(name)
                .to_owned();
            used.insert(key.clone());
            let had_header = table.get(&key).is_some_and(|it| !it.is_value());
            match (new.get(name), table.get_mut(&key)) {
                (Some(new), Some(item)) => self.update(item, Update { new, old, default }),
                (Some(new), None) => {
                    let mut item = match new {
                        Node::Table(_) if has_headers => toml_edit::table(),
                        _ => Item::Value(false.into()),
                    };
                    self.update(&mut item, Update::fresh(new, default));
                    table.insert(&key, item);
                }
                (None, Some(item)) if default.is_some() => self.replace(item, removal()),
                (None, None) if default.is_some() => drop(table.insert(&key, removal().into())),
                (None, _) => self.remove(table, &key),
            }
            if had_header && table.get(&key).is_some_and(Item::is_value) {
                table
                    .key_mut(&key)
                    .into_iter()
                    .for_each(|mut key| key.fmt());
            }
        }
        // Without `old`, any other key may be an entry that the game removed. Drop those keys, or
        // the next read would bring them back.
        if new.keys != Keys::Fields && old.is_none() {
            let unused = keys.iter().filter(|key| !used.contains(*key));
            unused.for_each(|key| self.remove(table, key));
        }
    }

    /// Updates a list item by item, if the text has one that can hold these.
    fn list(&mut self, item: &mut Item, new: &[Node]) -> bool {
        let fresh = |new| Update::fresh(new, None);
        match item {
            Item::Value(Value::Array(array)) => {
                for (value, new) in array.iter_mut().zip(new) {
                    let mut item = Item::Value(value.clone());
                    self.update(&mut item, fresh(new));
                    *value = item.as_value().cloned().unwrap_or_else(|| new.to_toml());
                }
                while array.len() > new.len() {
                    self.adopt(&array.remove(array.len() - 1).into());
                }
                new[array.len()..]
                    .iter()
                    .for_each(|it| array.push(it.to_toml()));
            }
            Item::ArrayOfTables(tables)
                if new.first().is_some_and(|it| it.as_table().is_some()) =>
            {
                while tables.len() > new.len() {
                    self.adopt(&Item::Table(tables.remove(tables.len() - 1)));
                }
                (tables.len()..new.len()).for_each(|_| tables.push(toml_edit::Table::new()));
                for (table, new) in tables.iter_mut().zip(new) {
                    let entries = new.as_table().into_iter();
                    entries.for_each(|entries| self.table(table, false, entries, fresh(new)));
                }
            }
            _ => return false,
        }
        true
    }

    fn replace(&mut self, item: &mut Item, mut new: Value) {
        if let Item::Value(old) = item {
            let is_same = match (&*old, &new) {
                (Value::String(old), Value::String(new)) => old.value() == new.value(),
                (Value::Integer(old), Value::Integer(new)) => old.value() == new.value(),
                _ => Toml::Value(old).is_removal() && Toml::Value(&new).is_removal(),
            };
            if is_same {
                return;
            }
            *new.decor_mut() = std::mem::take(old.decor_mut());
        }
        self.adopt(&std::mem::replace(item, new.into()));
    }

    fn remove(&mut self, table: &mut dyn TableLike, key: &str) {
        self.adopt_key(table, key);
        table.remove(key).iter().for_each(|item| self.adopt(item));
    }

    fn adopt(&mut self, item: &Item) {
        match item {
            Item::Value(value) => self.adopt_decor(value.decor()),
            Item::Table(table) => self.adopt_decor(table.decor()),
            Item::ArrayOfTables(all) => all.iter().for_each(|it| self.adopt(&it.clone().into())),
            Item::None => {}
        }
        if let Some(array) = item.as_array() {
            array.iter().for_each(|it| self.adopt(&it.clone().into()));
            self.adopt_text(Some(array.trailing()));
        }
        if let Some(table) = item.as_table_like() {
            for (key, item) in table.iter() {
                self.adopt_key(table, key);
                self.adopt(item);
            }
        }
    }

    fn adopt_key(&mut self, table: &dyn TableLike, key: &str) {
        if let Some(key) = table.key(key) {
            self.adopt_decor(key.leaf_decor());
        }
    }

    fn adopt_decor(&mut self, decor: &Decor) {
        self.adopt_text(decor.prefix());
        self.adopt_text(decor.suffix());
    }

    fn adopt_text(&mut self, text: Option<&RawString>) {
        for comment in text_of(text)
            .lines()
            .map(str::trim)
            .filter(|it| it.starts_with('#'))
        {
            self.orphans.extend([comment, "\n"]);
        }
    }
}

impl<'a> Update<'a> {
    /// A change that does not know what the text there reads as.
    fn fresh(new: &'a Node, default: Option<&'a Node>) -> Self {
        let old = None;
        Self { new, old, default }
    }

    /// The change of what an option or a variant holds, which is `new`.
    fn inside(self, new: &'a Node) -> Self {
        let content = |node: &'a Node| match (node, self.new) {
            (Node::Option(item), _) => item.as_deref(),
            (Node::Variant { index, fields, .. }, Node::Variant { index: ours, .. }) => {
                fields.as_deref().filter(|_| index == ours)
            }
            _ => None,
        };
        let [old, default] = [self.old, self.default].map(|it| it.and_then(content));
        Self { new, old, default }
    }
}

fn removal() -> Value {
    InlineTable::from_iter([(REMOVED_KEY, true)]).into()
}

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}
