//! A table's entries, in their order and by name.

use super::node::{Entry, Node};
use std::collections::HashMap;
use std::ops::Deref;

#[derive(Clone, Debug, Default)]
pub(super) struct Entries {
    in_order: Vec<Entry>,
    /// The place of the first entry with each name.
    places: HashMap<String, usize>,
}

impl Entries {
    pub(super) fn named(&self, name: &str) -> Option<&Entry> {
        Some(&self.in_order[*self.places.get(name)?])
    }

    pub(super) fn value_mut(&mut self, name: &str) -> Option<&mut Node> {
        Some(&mut self.in_order[*self.places.get(name)?].value)
    }

    pub(super) fn put(&mut self, entry: Entry) {
        match self.places.get(&entry.name) {
            Some(&place) => self.in_order[place] = entry,
            None => self.push(entry),
        }
    }

    pub(super) fn remove(&mut self, name: &str) {
        let Some(first) = self.places.remove(name) else {
            return;
        };
        let later = self.in_order.split_off(first);
        for (old, entry) in (first..).zip(later).filter(|(_, it)| it.name != name) {
            if let Some(place) = self.places.get_mut(&entry.name).filter(|it| **it == old) {
                *place = self.in_order.len();
            }
            self.in_order.push(entry);
        }
    }

    fn push(&mut self, entry: Entry) {
        let place = self.in_order.len();
        self.places.entry(entry.name.clone()).or_insert(place);
        self.in_order.push(entry);
    }
}

impl Deref for Entries {
    type Target = [Entry];

    fn deref(&self) -> &[Entry] {
        &self.in_order
    }
}

impl FromIterator<Entry> for Entries {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut all = Self::default();
        entries.into_iter().for_each(|entry| all.push(entry));
        all
    }
}
