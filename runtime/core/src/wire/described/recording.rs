//! Gathers a payload's descriptions while it is written.

use super::{Descriptions, Stretch, Structure, Table, scope};
use crate::wire::Writer;
#[cfg(feature = "serde")]
use crate::wire::adapter::serde::Draft;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// The descriptions of what has been written so far.
#[derive(Default)]
pub(crate) struct Recording {
    entries: Vec<Entry>,
    /// Where each finished structure is among the entries, by its bytes: the current ones, and the
    /// outdated ones.
    known: [HashMap<Vec<u8>, usize>; 2],
    #[cfg(feature = "serde")]
    drafts: Vec<(std::any::TypeId, usize)>,
    /// Whether each value gets a draft of its own.
    is_apart: bool,
    stretches: Vec<Stretch>,
}

enum Entry {
    Finished(Arc<Structure>),
    /// All values of one Rust type add to one structure, since each shows only its own variants.
    #[cfg(feature = "serde")]
    Draft(Draft),
}

impl Recording {
    pub(super) fn describe_apart(&mut self) {
        self.is_apart = true;
    }

    /// Gives `structure` to the blobs from `start` on.
    pub(crate) fn describe(&mut self, start: usize, structure: Option<&Arc<Structure>>) {
        let index = structure.map(|structure| {
            let known = &mut self.known[usize::from(structure.is_outdated)];
            known.get(&structure.bytes).copied().unwrap_or_else(|| {
                known.insert(structure.bytes.clone(), self.entries.len());
                self.entries.push(Entry::Finished(Arc::clone(structure)));
                self.entries.len() - 1
            })
        });
        self.use_entry(start, index);
    }

    /// The draft for values of `T`, and its index for [`use_entry`](Self::use_entry).
    #[cfg(feature = "serde")]
    pub(crate) fn draft<T>(&mut self) -> (usize, &mut Draft) {
        let id = typeid::of::<T>();
        let known = self.drafts.iter().find(|draft| draft.0 == id);
        let index = known.map_or(self.entries.len(), |draft| draft.1);
        if known.is_none() {
            self.drafts.extend((!self.is_apart).then_some((id, index)));
            self.entries.push(Entry::Draft(Draft::default()));
        }
        match &mut self.entries[index] {
            Entry::Draft(draft) => (index, draft),
            Entry::Finished(_) => unreachable!("`drafts` lists only drafts"),
        }
    }

    pub(crate) fn use_entry(&mut self, start: usize, structure: Option<usize>) {
        self.forget_from(start);
        if self.stretches.last().and_then(|last| last.structure) != structure {
            self.stretches.push(Stretch { start, structure });
        }
    }

    fn forget_from(&mut self, start: usize) {
        while self.stretches.pop_if(|it| it.start >= start).is_some() {}
    }

    /// Leaves out the structures that no blob has.
    pub(crate) fn finish(self) -> Descriptions {
        let mut entries: Vec<_> = self.entries.into_iter().map(Some).collect();
        let mut new_indices = vec![0; entries.len()];
        let mut table = Table {
            structures: Vec::new(),
            stretches: self.stretches,
        };
        for index in table.stretches.iter_mut().flat_map(|it| &mut it.structure) {
            if let Some(entry) = entries[*index].take() {
                new_indices[*index] = table.structures.len();
                table.structures.push(match entry {
                    Entry::Finished(structure) => structure,
                    #[cfg(feature = "serde")]
                    Entry::Draft(draft) => Arc::new(draft.finish(super::Origin::Field)),
                });
            }
            *index = new_indices[*index];
        }
        Descriptions(Some(Arc::new(table)))
    }
}

impl Writer {
    /// Marks the payload as one that holds serde values.
    pub(crate) fn recording(&mut self) -> &mut Recording {
        self.recording.get_or_insert_default()
    }

    /// Writes a blob's length and bytes.
    pub(crate) fn blob(&mut self, bytes: &[u8], structure: Option<&Arc<Structure>>) {
        self.describe_next(structure);
        self.bytes(bytes);
    }

    /// Gives `structure` to the blob that is written next.
    pub(crate) fn describe_next(&mut self, structure: Option<&Arc<Structure>>) {
        if structure.is_some() || self.recording.is_some() {
            let start = self.written();
            self.recording().describe(start, structure);
        }
    }

    /// Writes a stretch of another payload, with the descriptions of the blobs in it.
    pub fn copy_from(&mut self, payload: &[u8], from: &Descriptions, range: Range<usize>) {
        self.copy_descriptions(from, range.clone());
        self.raw(&payload[range]);
    }

    /// [`copy_from`](Self::copy_from) for a slice of the payload that is [being read](scope).
    pub fn copy(&mut self, bytes: &[u8]) {
        scope::locate(bytes, |from, start| {
            self.copy_descriptions(from, start..start + bytes.len());
        });
        self.raw(bytes);
    }

    fn copy_descriptions(&mut self, from: &Descriptions, range: Range<usize>) {
        if range.is_empty() || !(from.has_serde_values() || self.recording.is_some()) {
            return;
        }
        let start = self.written();
        let recording = self.recording();
        recording.describe(start, from.at(range.start));
        let later = from.stretches()[from.started_by(range.start)..].iter();
        for stretch in later.take_while(|it| it.start < range.end) {
            let structure = stretch.structure.map(|index| &from.structures()[index]);
            recording.describe(start + stretch.start - range.start, structure);
        }
    }

    /// Takes back all but the first `size` bytes.
    pub(crate) fn truncate(&mut self, size: usize) {
        self.bytes.truncate(size);
        if let Some(recording) = &mut self.recording {
            recording.forget_from(size);
        }
    }

    /// Writes another length in the place of a collection's.
    pub fn replace_length(&mut self, place: Range<usize>, length: usize) {
        let mut prefix = Self::new(&crate::Limits::NONE);
        prefix.length(length);
        let stretches = self.recording.iter_mut().flat_map(|it| &mut it.stretches);
        for stretch in stretches.rev().take_while(|it| it.start >= place.end) {
            stretch.start = stretch.start - place.len() + prefix.bytes.len();
        }
        self.bytes.splice(place, prefix.bytes);
    }

    /// The descriptions of all that was written. Call it once, at the end.
    pub fn take_descriptions(&mut self) -> Descriptions {
        let recording = self.recording.take();
        recording.map_or_else(Descriptions::default, |it| it.finish())
    }
}
