//! What a store and its clones know of each slot: one [`SlotRecord`].
//!
//! A plain value does not say where it came from. The record stands in for it, with what the game
//! last loaded from the slot or saved to it.

use crate::ancestry::Ancestry;
use crate::envelope::{Applied, Line, Uptake, fresh_writer};
use crate::{Document, Error, ErrorKind, Header, Replace, Result, SaveId};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

const MAX_DOUBTS: usize = 16;

/// The records of one folder.
#[derive(Default)]
pub(super) struct SlotRecords {
    slots: HashMap<String, SlotRecord>,
    /// Counts the reads, to tell which was the last.
    reads: u64,
    /// The last sequence number that each of this store's writers gave out.
    writers: HashMap<u64, u64>,
    /// Whether a conflict was reported, and nothing has been loaded since.
    is_in_conflict: bool,
}

#[derive(Default)]
struct SlotRecord {
    /// What a save of a plain value continues.
    line: Option<Line>,
    /// The last read, which replaces the line once the game applies it.
    read: Option<LastRead>,
    /// Whether the game has ever asked to load the slot, and does not only save to it.
    was_asked: bool,
    /// How many reads there had been at the slot's last save.
    saved_after: Option<u64>,
    seen: Seen,
    doubts: Vec<Doubt>,
}

struct LastRead {
    number: u64,
    file: Arc<Uptake>,
    is_settled: bool,
}

/// What the slot held when the store last looked on the game's behalf.
#[derive(Clone, Copy, Default, PartialEq)]
enum Seen {
    #[default]
    Unknown,
    Empty,
    Found(SaveId),
    Saved(SaveId),
}

/// A conditional save that was reported as failed, but may have got through.
#[derive(PartialEq)]
pub(super) struct Doubt {
    pub(super) written: SaveId,
    pub(super) expected: SaveId,
}

impl SlotRecords {
    /// The line that saving `document` to the slot moves on.
    pub(super) fn line_for(&mut self, slot: &str, document: &Document, replace: Replace) -> Line {
        let record = self.record(slot);
        record.settle(Some(document));
        if let Some(line) = document.line() {
            return line.clone();
        }
        if let Some((file, line)) = document.reading() {
            // A document that only carries the sections of others leaves the progress to the record.
            let is_known = record.continues(file.header.id())
                || (record.read.as_ref()).is_some_and(|it| Arc::ptr_eq(&it.file, file));
            if !is_known || line.has_saved() || file.applied(Some(document)) == Applied::Wholly {
                return line.clone();
            }
        }
        let line = self.guess(slot, document).filter(|line| {
            // Play time never runs back within a game, and an overwrite is for another game's save.
            let played = document.metadata().play_time;
            replace != Replace::Anything && (played.is_zero() || line.play_time() <= played)
        });
        self.record(slot)
            .line
            .insert(line.unwrap_or_default())
            .clone()
    }

    /// The line that a value is most likely from: the slot's own, or that of a load since.
    fn guess(&mut self, slot: &str, document: &Document) -> Option<Line> {
        let record = self.record(slot);
        let (was_asked, saved_after) = (record.was_asked, record.saved_after);
        let Some(own) = record.line.clone() else {
            return Some(self.last_load(document, 0)?.0);
        };
        // Slots that a game loads side by side, such as its characters, say nothing of each other.
        let later = saved_after.and_then(|reads| self.last_load(document, reads));
        let gone_back = later.filter(|(_, loaded)| !was_asked || own.continues(*loaded));
        Some(gone_back.map_or(own, |(line, _)| line))
    }

    /// The line and the id of the last load of the same kind of save, after so many reads.
    fn last_load(&mut self, document: &Document, reads: u64) -> Option<(Line, SaveId)> {
        if reads == self.reads {
            return None;
        }
        let load = |record: &SlotRecord| {
            let read = record.read.as_ref().filter(|it| it.number > reads)?;
            let is_loaded = read.file.applied(Some(document)) == Applied::Wholly;
            let header = &read.file.header;
            (is_loaded && shares_a_root(header, document)).then(|| (read.number, header.id()))
        };
        let loads = (self.slots.values_mut()).filter_map(|it| Some((load(it)?, it)));
        let ((_, id), record) = loads.max_by_key(|((number, _), _)| *number)?;
        record.settle(Some(document));
        Some((record.line.clone()?, id))
    }

    /// The ancestry of a new save.
    ///
    /// A writer goes on only from the very id that it last gave out, so no id is given twice.
    pub(super) fn issue(&mut self, parent: Option<&Ancestry>, distinct: impl Hash) -> Ancestry {
        let writer = match parent.map(Ancestry::id) {
            Some(id)
                if self.writers.get(&id.writer) == Some(&id.sequence) && id.sequence < u64::MAX =>
            {
                id.writer
            }
            _ => fresh_writer((distinct, self.writers.len())),
        };
        let ancestry = Ancestry::after(parent, writer);
        self.writers.insert(writer, ancestry.id().sequence);
        ancestry
    }

    /// Tells whether the file lacks the last save that this store made in the slot.
    pub(super) fn note_read(&mut self, slot: &str, file: &Arc<Uptake>) -> bool {
        // The game was told and has caught up. Its other slots, such as the rest of an autosave
        // ring, must not go on refusing it.
        if std::mem::take(&mut self.is_in_conflict) {
            let others = self.slots.iter_mut().filter(|(name, _)| *name != slot);
            others.for_each(|(_, record)| record.seen = Seen::Unknown);
        }
        self.reads += 1;
        let read = LastRead {
            number: self.reads,
            file: Arc::clone(file),
            is_settled: false,
        };
        let record = self.record(slot);
        record.settle(None);
        (record.read, record.was_asked) = (Some(read), true);
        let before = std::mem::replace(&mut record.seen, Seen::Found(file.header.id()));
        matches!(before, Seen::Saved(id) if !file.header.ancestry().includes(id))
    }

    /// A game that cannot load a slot may start anew, so its next save there continues nothing.
    pub(super) fn note_failed_read(&mut self, slot: &str, error: &Error) {
        let record = self.record(slot);
        (record.line, record.read) = (Some(Line::default()), None);
        record.was_asked = true;
        if error.kind() == ErrorKind::Missing {
            record.seen = Seen::Empty;
        }
    }

    pub(super) fn note_saved(
        &mut self,
        slot: &str,
        document: &Document,
        line: &Line,
        new: &Header,
    ) {
        let reads = self.reads;
        let record = self.record(slot);
        (record.seen, record.saved_after) = (Seen::Saved(new.id()), Some(reads));
        let edited = document.reading().filter(|(file, _)| {
            let read = record.read.as_ref();
            let is_from_slot = read.is_some_and(|it| it.file.header.id() == file.header.id());
            is_from_slot && document.line().is_none() && file.applied(None) == Applied::Nothing
        });
        match (edited, &record.line) {
            (_, Some(own)) if own.is(line) => {}
            // The game has not seen the values of a file that it only edited.
            (Some((file, _)), Some(own)) if own.continues(file.header.id()) => own.advance(new),
            (Some(_), _) => {}
            (None, _) => record.line = Some(line.fork()),
        }
        if let Some(read) = &mut record.read {
            read.is_settled = true;
        }
    }

    pub(super) fn note_new_game(&mut self) {
        for record in self.slots.values_mut() {
            (record.line, record.read) = (None, None);
        }
    }

    /// For a file that the game did not write, such as an import.
    pub(super) fn note_placed(&mut self, slot: &str, id: SaveId) {
        self.record(slot).seen = Seen::Found(id);
    }

    pub(super) fn note_renamed(&mut self, from: &str, to: &str) {
        let record = std::mem::take(self.record(from));
        self.slots.insert(to.to_owned(), record);
        self.record(from).seen = Seen::Empty;
    }

    pub(super) fn note_deleted(&mut self, slot: &str) {
        let record = self.record(slot);
        (record.line, record.read) = (Some(Line::default()), None);
        record.doubts.clear();
        if let Seen::Saved(id) = record.seen {
            record.seen = Seen::Found(id);
        }
    }

    pub(super) fn note_doubt(&mut self, slot: &str, doubt: Doubt) {
        let doubts = &mut self.record(slot).doubts;
        doubts.insert(0, doubt);
        doubts.truncate(MAX_DOUBTS);
    }

    pub(super) fn is_in_doubt(&mut self, slot: &str, doubt: &Doubt) -> bool {
        self.record(slot).doubts.contains(doubt)
    }

    /// Fails if `held` came to the slot behind this store's back.
    pub(super) fn check_seen(&mut self, slot: &str, held: SaveId) -> Result<()> {
        let is_seen = match self.record(slot).seen {
            Seen::Unknown => true,
            Seen::Empty => false,
            Seen::Found(id) | Seen::Saved(id) => id == held,
        };
        // A save of one of our writers is our own, even if its write seemed to fail.
        if is_seen || self.writers.contains_key(&held.writer) {
            return Ok(());
        }
        self.is_in_conflict = true;
        let message = "another tab, process or device has saved to the slot";
        let hint = "load it again, or use `overwrite` or `Replace::Anything`";
        Err(Error::new(ErrorKind::Conflict, message).with_hint(hint))
    }

    fn record(&mut self, slot: &str) -> &mut SlotRecord {
        self.slots.entry(slot.to_owned()).or_default()
    }
}

impl SlotRecord {
    /// Starts a line from the last read, if the game has loaded it or has failed to.
    fn settle(&mut self, next_save: Option<&Document>) {
        let Some(read) = self.read.as_ref().filter(|it| !it.is_settled) else {
            return;
        };
        let is_new_start = match (read.file.applied(None), read.file.applied(next_save)) {
            (Applied::Nothing, _) => return,
            // A game that looks at one section of its own save goes on as it was.
            (_, Applied::Partly) => !self.continues(read.file.header.id()),
            _ => true,
        };
        if is_new_start {
            self.line = Some(Line::starting_from(&read.file));
        }
        if let Some(read) = &mut self.read {
            read.is_settled = is_new_start;
        }
    }

    fn continues(&self, id: SaveId) -> bool {
        self.line.as_ref().is_some_and(|line| line.continues(id))
    }
}

fn shares_a_root(file: &Header, document: &Document) -> bool {
    document.sections().any(|(name, section)| {
        let theirs = file.section(name).and_then(|it| it.stamp());
        (theirs.zip(section.stamp())).is_some_and(|(theirs, ours)| theirs.root() == ours.root())
    })
}
