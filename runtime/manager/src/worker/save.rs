//! Writing a save: to a slot, into a ring, or into what a slot holds.

use super::ring::is_unknown;
use super::{Folder, Notes, Ring};
use crate::{Event, RequestPhase, SlotKind, Warning};
use savegame_core::seam::methods::*;
use savegame_core::seam::{Line, Rank};
use savegame_core::{AsyncStore, Document, ErrorKind, Header, Replace, Result, SaveId};
use std::time::SystemTime;

/// How often an update starts again because another process saved in between.
const UPDATE_ATTEMPTS: usize = 8;

/// How many superseded saves a job holds on to. Each takes the memory of a whole save.
const MAX_SUPERSEDED: usize = 3;

pub(crate) struct SaveJob {
    pub place: Destination,
    pub document: Document,
    /// When the game asked, which is what the save shows and is ordered by.
    pub time: SystemTime,
    pub rank: Rank,
    /// Where "continue" ranks it, unless that is by its age.
    pub standing: Option<Rank>,
    /// The run that it is from.
    pub line: Line,
    pub low_storage: u64,
    /// The waiting saves whose place it took, newest first, in case it is refused.
    pub superseded: Vec<SaveJob>,
}

#[derive(PartialEq)]
pub(crate) enum Destination {
    Slot(String, Replace),
    Sections(String),
    Ring(Ring, Replace),
    ProfileData(String),
}

impl Destination {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        use Destination::{ProfileData, Ring, Sections, Slot};
        match (self, other) {
            (Slot(a, _) | Sections(a), Slot(b, _) | Sections(b)) => a == b,
            (Ring(ring, _), Slot(slot, _) | Sections(slot))
            | (Slot(slot, _) | Sections(slot), Ring(ring, _)) => SlotKind::of(slot) == ring.kind,
            (Ring(a, _), Ring(b, _)) => a.kind == b.kind,
            (ProfileData(a), ProfileData(b)) => a == b,
            (ProfileData(_), _) | (_, ProfileData(_)) => false,
        }
    }
}

impl SaveJob {
    /// A conditional or partial save depends on what the one before it leaves, and the save of
    /// another run does not continue it.
    pub(super) fn supersedes(&self, earlier: &Self) -> bool {
        let stands_alone = match &self.place {
            Destination::Slot(_, replace) | Destination::Ring(_, replace) => {
                matches!(replace, Replace::Compatible | Replace::Anything)
                    && self.line.is(&earlier.line)
            }
            Destination::Sections(_) => false,
            Destination::ProfileData(_) => true,
        };
        stands_alone && self.place == earlier.place
    }

    pub(super) fn take_place_of(&mut self, mut earlier: Self) {
        if self
            .document
            .sections()
            .any(|(_, section)| section.trial().is_some())
        {
            self.superseded = std::mem::take(&mut earlier.superseded);
            self.superseded.insert(0, earlier);
            // The oldest stays, since a fault that sets in affects all the later ones.
            if self.superseded.len() > MAX_SUPERSEDED {
                self.superseded.remove(MAX_SUPERSEDED - 1);
            }
        }
    }

    pub(super) async fn run(mut self, folder: &mut Folder, notes: &mut Notes) -> Result<SaveId> {
        let superseded = std::mem::take(&mut self.superseded);
        if !superseded.is_empty() && self.document.check_loads().is_err() {
            let mut sound = superseded
                .into_iter()
                .filter(|it| it.document.check_loads().is_ok());
            if let Some(earlier) = sound.next()
                && let Err(error) = earlier.write(folder, notes).await
            {
                notes.skip(error);
            }
        } else {
            drop(superseded);
        }
        self.write(folder, notes).await
    }

    async fn write(mut self, folder: &mut Folder, notes: &mut Notes) -> Result<SaveId> {
        let store = match self.place {
            Destination::ProfileData(_) => folder.data(),
            _ => {
                // The id keeps saves in the order of their requests, which merging does not.
                self.rank = self.rank.max(folder.top_rank().await?.plus(notes.id.0));
                self.rank
                    .write_to(self.document.metadata_mut(), self.standing);
                folder.slots.clone()
            }
        };
        let time = self.time;
        let store = store.with_clock(move || time);
        self.check_room(&store, notes).await;
        notes.reach(RequestPhase::Compressing);
        self.document.compress(store.compression());
        notes.reach(RequestPhase::Writing);
        match &self.place {
            Destination::Slot(slot, replace) => store.write(slot, &self.document, *replace).await,
            Destination::ProfileData(name) => {
                store.write(name, &self.document, Replace::Compatible).await
            }
            Destination::Sections(slot) => self.update(&store, slot, notes).await,
            Destination::Ring(ring, replace) => {
                ring.write(&store, &self.document, *replace, notes).await
            }
        }
    }

    async fn check_room(&self, store: &AsyncStore, notes: &mut Notes) {
        let size: u64 = (self.document.sections().map(|(_, it)| it.size() as u64)).sum();
        // Not knowing is no reason to give up the save.
        if let Ok(Some(free)) = store.free_space().await
            && free < size.saturating_add(self.low_storage)
        {
            notes.queue.emit(Event::LowStorage { free_bytes: free });
            notes
                .warnings
                .push(Warning::LowStorage { free_bytes: free });
        }
    }

    async fn update(&self, store: &AsyncStore, slot: &str, notes: &mut Notes) -> Result<SaveId> {
        let mut attempts = 0;
        loop {
            let held = store.read(slot).await?;
            let seen = held.header().map(Header::id);
            let mut document = held.value;
            document.overlay(&self.document);
            let standing = Rank::of_stand_in(document.header());
            self.rank.write_to(document.metadata_mut(), standing);
            // The result continues the slot's save, and not the running game.
            document.set_line(&Line::default());
            attempts += 1;
            let replace = seen.map_or(Replace::Nothing, Replace::Only);
            match store.write_header(slot, &document, replace).await {
                Err(error) if error.kind() == ErrorKind::Conflict && attempts < UPDATE_ATTEMPTS => {
                }
                written => {
                    notes.report(slot, &held.report);
                    let written = written?;
                    if seen.is_some_and(|id| self.line.continues(id)) {
                        self.line.advance(&written);
                    }
                    return Ok(written.id());
                }
            }
        }
    }
}

impl Folder {
    async fn top_rank(&mut self) -> Result<Rank> {
        if let Some(known) = self.top_rank {
            return Ok(known);
        }
        let listed = self.slots.list().await?;
        let top = listed.iter().map(Rank::of_slot).max().unwrap_or_default();
        self.top_rank = (!listed.iter().any(is_unknown)).then_some(top);
        Ok(top)
    }
}
