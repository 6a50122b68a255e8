//! A value as a tree, which becomes a payload or TOML without its type.

use super::entries::Entries;
use super::{NONE, SOME_KEY};
use savegame_core::Limits;
use savegame_core::seam::{BlobStructure, Builder, Described};
use toml_edit::{InlineTable, Value};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Scalar(Leaf),
    Option(Option<Box<Node>>),
    /// A `Vec`, a set, or the pairs of a map whose keys are not text.
    List(Vec<Node>),
    /// A tuple or an array, whose length is not in the payload.
    Tuple(Vec<Node>),
    Table(Table),
    Variant {
        index: usize,
        name: String,
        fields: Option<Box<Node>>,
    },
}

/// A scalar, both encoded and as TOML.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    pub(super) bytes: Vec<u8>,
    /// What a serde value's bytes mean.
    pub(super) structure: Option<BlobStructure>,
    pub(super) toml: Value,
}

/// A struct or a map. Each of its entries falls back, merges and is written by itself.
#[derive(Clone, Debug)]
pub(super) struct Table {
    pub(super) keys: Keys,
    pub(super) entries: Entries,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Keys {
    Fields,
    /// A map's keys are variants, so `jump` finds `Jump`.
    Variants,
    /// A map's keys are text or numbers, so case matters.
    Text,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) name: String,
    /// The encoded key of a map, and nothing for a field.
    pub(super) key: Vec<u8>,
    pub(super) value: Node,
}

/// The names that lead through tables to a value.
pub(super) type Path = Vec<String>;

impl PartialEq for Leaf {
    fn eq(&self, other: &Self) -> bool {
        (&self.bytes, &self.structure) == (&other.bytes, &other.structure)
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = |entry: &Entry| other.get(&entry.name) == Some(&entry.value);
        *self.entries == *other.entries
            || self.entries.len() == other.entries.len() && self.entries.iter().all(is_shared)
    }
}

impl Table {
    pub(super) fn get(&self, name: &str) -> Option<&Node> {
        self.entry(name).map(|entry| &entry.value)
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.named(name)
    }

    pub(super) fn put(&mut self, entry: Entry) {
        self.entries.put(entry);
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.entries.remove(name);
    }
}

impl Node {
    pub(super) fn as_table(&self) -> Option<&Table> {
        match self {
            Self::Table(table) => Some(table),
            _ => None,
        }
    }

    pub(super) fn to_payload(&self) -> Described {
        let mut out = Builder::new(&Limits::default());
        self.encode(&mut out);
        out.into_described()
    }

    fn encode(&self, out: &mut Builder) {
        match self {
            Self::Scalar(scalar) => out.copy_scalar(&scalar.bytes, scalar.structure.as_ref()),
            Self::Option(item) => {
                out.option(item.is_some());
                item.iter().for_each(|item| item.encode(out));
            }
            Self::List(items) | Self::Tuple(items) => {
                if let Self::List(_) = self {
                    out.collection(items.len());
                }
                items.iter().for_each(|item| item.encode(out));
            }
            Self::Table(table) => {
                if table.keys != Keys::Fields {
                    out.collection(table.entries.len());
                }
                for entry in table.entries.iter() {
                    out.copy(&entry.key);
                    entry.value.encode(out);
                }
            }
            Self::Variant { index, fields, .. } => {
                out.variant(*index);
                fields.iter().for_each(|fields| fields.encode(out));
            }
        }
    }

    pub(super) fn to_toml(&self) -> Value {
        let tagged = |name: &str, value| InlineTable::from_iter([(name, value)]).into();
        match self {
            Self::Scalar(scalar) => scalar.toml.clone(),
            Self::Option(None) => NONE.into(),
            Self::Option(Some(item)) if item.looks_optional() => tagged(SOME_KEY, item.to_toml()),
            Self::Option(Some(item)) => item.to_toml(),
            Self::List(items) | Self::Tuple(items) => items.iter().map(Self::to_toml).collect(),
            Self::Table(table) => {
                let entries = table.entries.iter();
                entries.map(|it| (&it.name, it.value.to_toml())).collect()
            }
            Self::Variant { name, fields, .. } => match fields {
                Some(fields) => tagged(name, fields.to_toml()),
                None => name.into(),
            },
        }
    }

    /// Whether its TOML would be taken for that of an `Option` around it.
    pub(super) fn looks_optional(&self) -> bool {
        match self {
            Self::Scalar(scalar) => scalar.toml.as_str() == Some(NONE),
            Self::Option(item) => item.as_ref().is_none_or(|item| item.looks_optional()),
            Self::List(_) | Self::Tuple(_) => false,
            Self::Table(table) => matches!(&table.entries[..], [only] if only.name == SOME_KEY),
            Self::Variant { name, fields, .. } => {
                name == fields.as_ref().map_or(NONE, |_| SOME_KEY)
            }
        }
    }

    /// The settings that differ between the two, each as far inside as both have tables.
    pub(super) fn differences(&self, other: &Self) -> Vec<Path> {
        let (Self::Table(ours), Self::Table(theirs)) = (self, other) else {
            return Vec::from_iter((self != other).then(Path::new));
        };
        let added = theirs
            .entries
            .iter()
            .filter(|it| ours.get(&it.name).is_none());
        let mut paths = Vec::new();
        for Entry { name, .. } in ours.entries.iter().chain(added) {
            let inner = match ours.get(name).zip(theirs.get(name)) {
                Some((ours, theirs)) => ours.differences(theirs),
                None => vec![Path::new()],
            };
            paths.extend(
                inner
                    .into_iter()
                    .map(|rest| [vec![name.clone()], rest].concat()),
            );
        }
        paths
    }

    /// The value that a struct or a variant has under `name`, also from inside an `Option`.
    pub(super) fn part(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Option(item) => item.as_ref()?.part(name),
            Self::Variant {
                name: own, fields, ..
            } if own == name => fields.as_deref(),
            other => other.as_table()?.get(name),
        }
    }

    /// Takes out the field at `path`, or else the nearest one around it. Gives how many of the
    /// names lead to that field. With 0, all fields of the root are gone.
    pub(super) fn leave_out(&mut self, path: &[String]) -> usize {
        let depth = self.take_field(path);
        if let (None, Self::Table(root)) = (depth, self) {
            root.entries = Entries::default();
        }
        depth.unwrap_or(0)
    }

    fn take_field(&mut self, path: &[String]) -> Option<usize> {
        let (name, rest) = path.split_first()?;
        match self {
            Self::Option(item) => item.as_mut()?.take_field(path),
            Self::Variant {
                name: own, fields, ..
            } if own == name => Some(1 + fields.as_mut()?.take_field(rest)?),
            Self::Table(table) if table.keys == Keys::Fields => {
                let entry = table.entries.value_mut(name);
                let inner = entry.and_then(|it| it.take_field(rest));
                if inner.is_none() {
                    table.remove(name);
                }
                Some(1 + inner.unwrap_or(0))
            }
            _ => None,
        }
    }

    pub(super) fn remove_from_map(&mut self, path: &[String]) {
        match (self, path) {
            (Self::Option(Some(item)), _) => item.remove_from_map(path),
            (Self::Table(map), [name]) if map.keys != Keys::Fields => map.remove(name),
            (Self::Table(table), [name, rest @ ..]) => {
                if let Some(inner) = table.entries.value_mut(name) {
                    inner.remove_from_map(rest);
                }
            }
            _ => {}
        }
    }

    /// Makes the setting at `path` what it is in `source`, or takes it out if it is not there.
    pub(super) fn copy(&mut self, path: &[String], source: Option<&Self>) {
        let (Self::Table(table), [name, rest @ ..]) = (self, path) else {
            return;
        };
        let source = source
            .and_then(Self::as_table)
            .and_then(|it| it.entry(name));
        let own = table.entries.value_mut(name);
        match (own, source) {
            (Some(own), _) if !rest.is_empty() => own.copy(rest, source.map(|it| &it.value)),
            (_, Some(source)) => table.put(source.clone()),
            (_, None) => table.remove(name),
        }
    }
}
