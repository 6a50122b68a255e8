//! Each type of a layout as serde sees it: its members under the file's names, in the file's order.

use super::{Layout, Original};
use crate::wire::shape::{Body, Definition, Field};
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

/// The fields of a struct or a variant, or the variants of an enum.
pub(super) struct Members {
    pub path: String,
    /// That of what has them, in the file.
    pub name: &'static str,
    /// In the file's order, if that is known.
    pub names: &'static [&'static str],
    /// For each of `names`, its place in the shape.
    pub places: Vec<usize>,
    pub is_ordered: bool,
}

impl Members {
    /// Those of a type that no layout describes.
    pub fn fixed(name: &'static str, names: &'static [&'static str]) -> Self {
        Self {
            path: name.to_owned(),
            name,
            names,
            places: (0..names.len()).collect(),
            is_ordered: true,
        }
    }
}

/// The field that a value is in.
#[derive(Default)]
pub(super) struct Holder {
    pub path: String,
    pub originals: Vec<Original>,
}

/// A struct, or a variant.
pub(super) struct Record {
    pub members: Members,
    pub fields: &'static [Field],
    /// For each of `fields`, whether a file may lack it.
    pub omittable: Vec<bool>,
    /// One for each of `fields`.
    pub holders: Vec<Holder>,
}

pub(super) enum Declared {
    Struct(Record),
    /// With its variants in the order of the shape.
    Enum(Members, Vec<Record>),
}

impl Declared {
    pub fn records(&self) -> &[Record] {
        match self {
            Self::Struct(record) => std::slice::from_ref(record),
            Self::Enum(_, records) => records,
        }
    }

    /// The paths whose order the layout lacks.
    pub fn unordered(&self) -> impl Iterator<Item = &str> {
        let variants = match self {
            Self::Struct(_) => None,
            Self::Enum(variants, _) => Some(variants),
        };
        let all = variants
            .into_iter()
            .chain(self.records().iter().map(|it| &it.members));
        all.filter(|it| !it.is_ordered).map(|it| &*it.path)
    }
}

impl Layout {
    pub(super) fn declared(&self, definition: &'static Definition) -> Declared {
        let (path, name) = (definition.name.clone(), definition.base_name());
        match &definition.body {
            Body::Struct(fields) => Declared::Struct(self.record(path, name, fields)),
            Body::Enum(variants) => {
                let records = variants.iter();
                let records = records
                    .map(|it| self.record(format!("{path}.{}", it.name), &it.name, &it.fields));
                let (records, own) = (records.collect(), variants.iter().map(|it| &*it.name));
                Declared::Enum(self.members(path, name, own.collect()), records)
            }
        }
    }

    fn record(&self, path: String, name: &'static str, fields: &'static [Field]) -> Record {
        let holders = Vec::from_iter(fields.iter().map(|field| {
            let path = format!("{path}.{}", field.name);
            let originals = self.originals.get(&*path).cloned().unwrap_or_default();
            Holder { path, originals }
        }));
        let is_omittable = |it: &Holder| self.omittable.contains(&*it.path);
        let omittable = holders.iter().map(is_omittable).collect();
        let mut members = self.members(path, name, fields.iter().map(|it| &*it.name).collect());
        members.is_ordered |= fields.iter().all(Field::is_positional);
        Record {
            members,
            fields,
            omittable,
            holders,
        }
    }

    fn members(&self, path: String, name: &'static str, own: Vec<&'static str>) -> Members {
        let order = self.orders.get(&*path).copied();
        let ordered = order.unwrap_or(&own);
        let in_file = |path: &str, name| self.names.get(path).copied().unwrap_or(name);
        let names = ordered
            .iter()
            .map(|it| in_file(&format!("{path}.{it}"), *it));
        let place = |name| own.iter().position(|it| it == name);
        Members {
            name: in_file(&path, name),
            names: interned(names.collect()),
            places: ordered.iter().filter_map(place).collect(),
            is_ordered: order.is_some() || own.len() < 2,
            path,
        }
    }
}

/// Serde wants lists of names that live for good. A program has only as many as its layouts name.
fn interned(names: Vec<&'static str>) -> &'static [&'static str] {
    static LISTS: Mutex<BTreeSet<&[&str]>> = Mutex::new(BTreeSet::new());
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    let list = lists
        .get(&names[..])
        .copied()
        .unwrap_or_else(|| names.leak());
    lists.insert(list);
    list
}
