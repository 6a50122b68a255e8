//! Where a save's bytes go.

use crate::tables::table_of;
use crate::{Content, Save};
use savegame::value::{Part, PartKind, PathSegment};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A field's bytes, summed over every item that has the field.
#[derive(Default)]
pub struct Size {
    /// Before compression, unless it is a part of a file.
    pub bytes: u64,
    /// How many items it has in all, if it is a collection.
    pub items: Option<usize>,
    children: BTreeMap<String, Size>,
}

impl Size {
    /// That many bytes, with no parts.
    pub fn of(bytes: u64) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }

    /// Adds a value with its fields down to `depth` levels, to those of the values before it.
    pub fn add_value(&mut self, part: Part<'_>, depth: usize) {
        self.bytes += part.size() as u64;
        self.add_children(part, depth);
    }

    /// Every section of a save. A table's entries are summed under its name.
    pub fn of_save(save: &Save, depth: usize) -> Self {
        let mut all = Self::default();
        let is_table = |name: &str| {
            save.entry(name)
                .is_some_and(|it| matches!(it.content, Content::Table))
        };
        for (name, entry) in save.entries() {
            let own = all.child(table_of(name, is_table).unwrap_or(name));
            match &entry.content {
                Content::Value(value) => own.add_value(value.root(), depth),
                Content::Opaque(size) => own.bytes += *size as u64,
                _ => {}
            }
        }
        all.bytes = all.children.values().map(|it| it.bytes).sum();
        all
    }

    /// A file's parts as they are stored.
    pub fn of_file(header: &savegame::Header) -> Self {
        let mut file = Self::of(header.file_size());
        for info in header.sections() {
            file.child(&format!("section {}", info.name())).bytes = info.stored_size();
        }
        if let Some(bytes) = header.thumbnail_size() {
            file.child("thumbnail").bytes = bytes;
        }
        if header.packs_size() > 0 {
            file.push("packs", Self::of(header.packs_size()));
        }
        let named = file.children.values().map(|it| it.bytes).sum();
        file.child("header and shapes").bytes = file.bytes.saturating_sub(named);
        file
    }

    /// Adds a part, and its bytes to the total.
    fn push(&mut self, name: &str, part: Self) {
        self.bytes += part.bytes;
        *self.child(name) = part;
    }

    /// The part of that name.
    pub fn part(&self, name: &str) -> Option<&Self> {
        self.children.get(name)
    }

    /// Its parts.
    pub fn largest_first(&self) -> Vec<(&String, &Self)> {
        let mut children: Vec<_> = self.children.iter().collect();
        children.sort_by_key(|(_, node)| Reverse(node.bytes));
        children
    }

    fn child(&mut self, name: &str) -> &mut Self {
        self.children.entry(name.to_owned()).or_default()
    }

    fn add(&mut self, name: &str, part: Part<'_>, depth: usize) {
        let child = self.child(name);
        child.bytes += part.size() as u64;
        child.add_children(part, depth - 1);
    }

    fn add_children(&mut self, part: Part<'_>, depth: usize) {
        if let PartKind::List(length) | PartKind::Set(length) | PartKind::Map(length) = part.kind()
        {
            *self.items.get_or_insert(0) += length;
        }
        if depth > 0 {
            self.add_fields(part, depth);
        }
    }

    /// The items of a collection are not a level: their fields are its children.
    fn add_fields(&mut self, part: Part<'_>, depth: usize) {
        let kind = part.kind();
        for (step, child) in part.children() {
            match (kind, step) {
                (_, PathSegment::Field(name)) => self.add(name, child, depth),
                (PartKind::Tuple, PathSegment::Index(index)) => {
                    self.add(&index.to_string(), child, depth)
                }
                (PartKind::Map(_), PathSegment::Key { key, .. }) => {
                    self.child("(keys)").bytes += key.size() as u64;
                    self.add_fields(child, depth);
                }
                // The rest of a long run of numbers has no fields either.
                _ if is_number(child) => break,
                _ => self.add_fields(child, depth),
            }
        }
    }
}

fn is_number(part: Part<'_>) -> bool {
    matches!(
        part.kind(),
        PartKind::Unsigned(_) | PartKind::Signed(_) | PartKind::F32(_) | PartKind::F64(_)
    )
}
