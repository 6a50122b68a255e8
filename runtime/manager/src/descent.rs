//! Which saves a run continues, and how "continue" ranks the saves that it makes.

use super::Snapshot;
use savegame_core::seam::methods::*;
use savegame_core::seam::{Applied, Line, Rank, Uptake};
use savegame_core::{Document, Header};
use std::sync::Arc;
use std::time::Duration;

/// A stand-in has to be played this much longer than the save that it stands in for to outrank it.
/// Opening an older build for a moment is less.
const LEAD: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(super) struct Descent {
    pub(super) line: Line,
    start: Start,
    stand_in: Option<StandIn>,
}

#[derive(Default)]
enum Start {
    /// The game has not said whether the run is loaded or new, and has not saved it.
    #[default]
    Open,
    /// The same, but this file was loaded, and the game may apply it without `resume`.
    Offered(Arc<Uptake>, Option<StandIn>),
    Decided,
}

/// A run that is played only because a later save did not load. "Continue" prefers that save.
#[derive(Clone, Copy, Debug)]
pub(super) struct StandIn {
    standing: Rank,
    /// The play time after which it is a run like any other.
    until: Duration,
}

impl StandIn {
    const BLANK: Self = Self {
        standing: Rank::LOWEST,
        until: Duration::MAX,
    };

    /// For a run from `loaded`, which keeps that save's place in the order.
    pub(super) fn after(loaded: Option<&Header>, longest_failed: Duration) -> Self {
        Self {
            standing: Rank::standing_of(loaded),
            until: longest_failed.saturating_add(LEAD),
        }
    }
}

impl Descent {
    pub(super) fn of_new_game() -> Self {
        Self {
            start: Start::Decided,
            ..Self::default()
        }
    }

    pub(super) fn of_load(snapshot: &Snapshot) -> Self {
        if let Some((file, _)) = snapshot.document.reading() {
            // The game claims some of the sections, and the session carries the others.
            file.note_rest_applied();
        }
        Self {
            line: snapshot.document.line_from_here().unwrap_or_default(),
            start: Start::Decided,
            stand_in: snapshot.stand_in,
        }
    }

    /// Until the game applies a load, what it saves is the blank game that it started with.
    pub(super) fn note_load(&mut self, loaded: Option<&Snapshot>) {
        if matches!(self.start, Start::Decided) {
            return;
        }
        self.stand_in = Some(StandIn::BLANK);
        if let Some((snapshot, (file, _))) =
            loaded.and_then(|it| Some((it, it.document.reading()?)))
        {
            self.start = Start::Offered(Arc::clone(file), snapshot.stand_in);
        }
    }

    /// Takes the word of a document or its world where the game has told the manager nothing.
    pub(super) fn note_save(&mut self, document: &Document) {
        let is_applied = |file: &Uptake| {
            matches!(
                file.applied(Some(document)),
                Applied::Wholly | Applied::Partly
            )
        };
        let (is_open, offer) = match std::mem::replace(&mut self.start, Start::Decided) {
            Start::Open => (true, None),
            Start::Offered(file, stand_in) => (true, is_applied(&file).then_some((file, stand_in))),
            Start::Decided => (false, None),
        };
        match (offer, document.line_from_here()) {
            // The world is a new one, which may be no more than the one that the game starts with.
            (_, Some(line)) if line.is_blank() => self.line = line,
            (Some((file, stand_in)), _) => {
                (self.line, self.stand_in) = (Line::starting_from(&file), stand_in);
            }
            (None, Some(line)) if is_open => (self.line, self.stand_in) = (line, None),
            _ => {}
        }
    }

    /// Where "continue" ranks a save at this play time, unless that is by its age.
    pub(super) fn standing(&self, play_time: Duration) -> Option<Rank> {
        let stand_in = self.stand_in.filter(|it| play_time <= it.until);
        stand_in.map(|it| it.standing)
    }
}
