//! Which saves a save descends from.
//!
//! A *writer* is a random number that one store gives to an unbroken run of saves, in any of its
//! slots. Runs never fork, so the last save of a run stands for all of it, and an ancestry grows
//! with each launch of the game instead of each save.

use crate::wire::{Reader, Writer};
use crate::{Error, ErrorKind, Result};
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, Hash, RandomState};
use std::str::FromStr;

const MAX_RUNS: usize = 256;

/// Names one save among all that were ever made, on any device.
///
/// It displays and parses as `12-00c0ffee00c0ffee`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SaveId {
    pub(crate) writer: u64,
    pub(crate) sequence: u64,
}

impl SaveId {
    /// Counts the saves that led to this one, from 1. It is 0 in a file that no store wrote.
    pub fn sequence(self) -> u64 {
        self.sequence
    }
}

/// A save's [id](SaveId) and the saves that it descends from.
///
/// It displays and parses as ids between commas.
///
/// ```
/// # #[derive(savegame::SaveGame)] struct Game { score: u32 }
/// use savegame::ancestry::Relation;
/// use savegame::backend::MemoryBackend;
/// use savegame::{Header, Store};
///
/// let store = Store::new(MemoryBackend::new());
/// store.save("a", &Game { score: 1 })?;
/// let uploaded = Header::from_bytes(&store.export("a")?)?;
/// store.save("a", &Game { score: 2 })?;
/// let local = Header::from_bytes(&store.export("a")?)?;
/// assert_eq!(local.ancestry().relation_to(uploaded.ancestry()), Relation::Newer);
/// # Ok::<(), savegame::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ancestry {
    /// The last save of each earlier run, oldest first.
    earlier: Vec<SaveId>,
    id: SaveId,
}

/// How one save stands to another, whatever their clocks say.
///
/// It never gains a variant, so that a sync can decide on every case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// They hold the same progress, though one may have been migrated.
    Same,
    /// It descends from the other.
    Newer,
    /// The other descends from it.
    Older,
    /// Each has progress that the other lacks.
    Diverged,
    /// One is more than 255 launches ahead, and has forgotten that far back. Keep both.
    Unknown,
}

impl Ancestry {
    /// The save itself.
    pub fn id(&self) -> SaveId {
        self.id
    }

    /// Whether this save is newer or older than `other`, or the two diverged.
    pub fn relation_to(&self, other: &Self) -> Relation {
        if self.id == other.id {
            Relation::Same
        } else if self.includes(other.id) {
            Relation::Newer
        } else if other.includes(self.id) {
            Relation::Older
        } else if self.may_have_forgotten(other.id) || other.may_have_forgotten(self.id) {
            Relation::Unknown
        } else {
            Relation::Diverged
        }
    }

    pub(crate) fn starting_at(id: SaveId) -> Self {
        Self {
            earlier: Vec::new(),
            id,
        }
    }

    /// The ancestry of the save that `writer` makes after `parent`.
    pub(crate) fn after(parent: Option<&Self>, writer: u64) -> Self {
        let sequence = parent.map_or(1, |parent| parent.id.sequence.saturating_add(1));
        let runs = parent.into_iter().flat_map(Self::runs);
        let mut earlier: Vec<_> = runs.filter(|run| run.writer != writer).collect();
        earlier.drain(..earlier.len().saturating_sub(MAX_RUNS - 1));
        let id = SaveId { writer, sequence };
        Self { earlier, id }
    }

    /// Whether `id` is this save or one that it descends from.
    pub(crate) fn includes(&self, id: SaveId) -> bool {
        self.runs()
            .any(|run| run.writer == id.writer && run.sequence >= id.sequence)
    }

    /// All that either descends from, for a save that continues both.
    pub(crate) fn merged(&self, other: &Self) -> Self {
        let mut lasts = self.last_by_writer();
        for run in other.runs() {
            let last = lasts.entry(run.writer).or_default();
            *last = run.sequence.max(*last);
        }
        let run = |(writer, sequence)| SaveId { writer, sequence };
        let mut runs: Vec<_> = lasts.into_iter().map(run).collect();
        runs.sort_by_key(|run| run.sequence);
        Self::from_runs(runs).unwrap_or_else(|| self.clone())
    }

    /// How many saves led to this one since the last that `other` descends from too.
    pub(crate) fn saves_beyond(&self, other: &Self) -> u64 {
        if other.includes(self.id) {
            return 0;
        }
        let theirs = other.last_by_writer();
        let shared =
            (self.runs()).filter_map(|run| Some(run.sequence.min(*theirs.get(&run.writer)?)));
        let shared = shared.max().unwrap_or(0);
        self.id.sequence.saturating_sub(shared).max(1)
    }

    fn last_by_writer(&self) -> BTreeMap<u64, u64> {
        self.runs().map(|run| (run.writer, run.sequence)).collect()
    }

    fn may_have_forgotten(&self, id: SaveId) -> bool {
        self.earlier.len() >= MAX_RUNS - 1 && id.sequence < self.earlier[0].sequence
    }

    fn runs(&self) -> impl Iterator<Item = SaveId> {
        self.earlier.iter().copied().chain([self.id])
    }

    fn from_runs(mut runs: Vec<SaveId>) -> Option<Self> {
        let id = runs.pop()?;
        Some(Self { earlier: runs, id })
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        for run in self.runs() {
            writer.raw(&run.writer.to_le_bytes());
            writer.varint(run.sequence);
        }
    }

    /// Reads to the end of the input.
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let mut runs = Vec::new();
        while !reader.rest.is_empty() {
            let writer = u64::from_le_bytes(reader.array()?);
            let sequence = reader.varint()?;
            runs.push(SaveId { writer, sequence });
        }
        Self::from_runs(runs).ok_or_else(|| Error::damaged("the ancestry is empty"))
    }
}

/// A writer that no other run has. The standard hasher is not random on wasm, so `distinct` has to
/// tell saves apart there: it is their time and contents.
#[doc(hidden)]
pub fn fresh_writer(distinct: impl Hash) -> u64 {
    RandomState::new().hash_one(distinct)
}

impl fmt::Display for SaveId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:016x}", self.sequence, self.writer)
    }
}

impl FromStr for SaveId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let id = text.split_once('-').and_then(|(sequence, writer)| {
            Some(Self {
                writer: u64::from_str_radix(writer, 16).ok()?,
                sequence: sequence.parse().ok()?,
            })
        });
        id.ok_or_else(|| not_an_id(text))
    }
}

impl fmt::Display for Ancestry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.earlier.iter().try_for_each(|id| write!(f, "{id},"))?;
        write!(f, "{}", self.id)
    }
}

impl FromStr for Ancestry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let runs = text.split(',').map(|id| id.trim().parse());
        Self::from_runs(runs.collect::<Result<_>>()?).ok_or_else(|| not_an_id(text))
    }
}

fn not_an_id(text: &str) -> Error {
    let message = format!("{text:?} is not a save id");
    let hint = "write one like \"12-00c0ffee00c0ffee\"";
    Error::new(ErrorKind::Invalid, message).with_hint(hint)
}
