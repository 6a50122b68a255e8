//! One view of TOML's ways to write a table or a list, and finding keys as people spell them.

use super::REMOVED_KEY;
use super::node::Keys;
use std::ops::Range;
use toml_edit::{Item, Table, TableLike, Value};

const EXCERPT_WIDTH: usize = 40;

#[derive(Clone, Copy)]
pub(super) enum Toml<'a> {
    Value(&'a Value),
    Table(&'a Table),
    Other(&'a Item),
}

impl<'a> From<&'a Item> for Toml<'a> {
    fn from(item: &'a Item) -> Self {
        match item {
            Item::Value(value) => Self::Value(value),
            Item::Table(table) => Self::Table(table),
            other => Self::Other(other),
        }
    }
}

impl<'a> Toml<'a> {
    pub(super) fn value(self) -> Option<&'a Value> {
        match self {
            Self::Value(value) => Some(value),
            _ => None,
        }
    }

    pub(super) fn text(self) -> Option<&'a str> {
        self.value()?.as_str()
    }

    pub(super) fn table(self) -> Option<&'a dyn TableLike> {
        match self {
            Self::Value(Value::InlineTable(table)) => Some(table),
            Self::Table(table) => Some(table),
            _ => None,
        }
    }

    pub(super) fn only_entry(self) -> Option<(&'a str, Self)> {
        let table = self.table().filter(|table| table.len() == 1)?;
        table.iter().next().map(|(key, item)| (key, item.into()))
    }

    pub(super) fn items(self) -> Option<Vec<Self>> {
        match self {
            Self::Value(Value::Array(array)) => Some(array.iter().map(Self::Value).collect()),
            Self::Other(Item::ArrayOfTables(all)) => Some(all.iter().map(Self::Table).collect()),
            _ => None,
        }
    }

    pub(super) fn is_removal(self) -> bool {
        let is_true = |it: Self| it.value().and_then(Value::as_bool) == Some(true);
        (self.only_entry()).is_some_and(|(key, value)| key == REMOVED_KEY && is_true(value))
    }

    /// A table that only dotted keys or deeper headers make is where its first entry is.
    pub(super) fn start(self) -> Option<usize> {
        let first_entry = || self.table()?.iter().find_map(|it| Self::from(it.1).start());
        self.span().map(|span| span.start).or_else(first_entry)
    }

    fn span(self) -> Option<Range<usize>> {
        match self {
            Self::Value(value) => value.span(),
            Self::Table(table) => table.span(),
            Self::Other(item) => item.span(),
        }
    }

    /// Says what it is, for a message.
    pub(super) fn describe(self) -> String {
        match (self.items(), self.value()) {
            (Some(items), _) => format!("a list of {}", items.len()),
            (_, Some(Value::String(text))) => {
                let start: String = text.value().chars().take(EXCERPT_WIDTH).collect();
                let rest = if start.len() < text.value().len() {
                    "…"
                } else {
                    ""
                };
                format!("{start:?}{rest}")
            }
            (_, Some(Value::Float(it))) => format!("{:?}", it.value()),
            (_, Some(Value::Integer(it))) => it.value().to_string(),
            (_, Some(Value::Boolean(it))) => it.value().to_string(),
            (_, Some(Value::Datetime(it))) => it.value().to_string(),
            _ => "a table".to_owned(),
        }
    }
}

/// The one of `names` that `typed` means: the same, or else the only one that differs just by
/// case, spaces, `-` and `_`.
pub(super) fn meant<'n>(typed: &str, names: &[&'n str]) -> Option<(usize, &'n str)> {
    let fold = |name: &str| name.replace([' ', '-', '_'], "").to_lowercase();
    let all = || names.iter().copied().enumerate();
    all().find(|(_, name)| *name == typed).or_else(|| {
        let typed = fold(typed);
        let mut alike = all().filter(|(_, name)| fold(name) == typed);
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// The key under which `table` has `name`, which is one of `names`.
pub(super) fn key_for<'t>(
    table: &'t dyn TableLike,
    name: &str,
    names: &[&str],
    keys: Keys,
) -> Option<&'t str> {
    let exact = table.key(name).filter(|_| table.contains_key(name));
    let means_it = |key: &&str| {
        ![super::VERSION_KEY, super::VERSION_ID_KEY, REMOVED_KEY].contains(key)
            && meant(key, names).is_some_and(|(_, meant)| meant == name)
    };
    match (exact, keys) {
        (Some(key), _) => Some(key.get()),
        (None, Keys::Text) => None,
        (None, _) => table.iter().map(|(key, _)| key).find(means_it),
    }
}
