//! Polling, flushing and the history.

use super::Manager;
use crate::{Event, HistoryEntry, Output, Receipt, Request, RequestKind, SlotKind};
use savegame_core::{Error, ErrorKind, Result};
use std::time::Duration;

impl Manager {
    /// Gives what has happened since the last call, oldest first. Call it once a frame.
    #[must_use = "a failed save is only told of here"]
    pub fn poll(&mut self) -> Vec<Event> {
        let (dispatcher, terms) = self.dispatcher();
        let events = dispatcher.poll(terms);
        for event in &events {
            let Some(receipt) = event.receipt() else {
                continue;
            };
            self.watch.iter_mut().for_each(|it| it.follow(event));
            match (event, receipt.request.kind) {
                (Event::Failed(..), RequestKind::Save(SlotKind::Auto)) => self.timer.request(),
                (Event::Failed(_, error), RequestKind::Load) if !is_empty(error, receipt) => {
                    self.session.descent.note_load(None);
                }
                (Event::Finished(_, Output::Loaded(snapshot)), _) => {
                    self.session.descent.note_load(Some(snapshot));
                }
                (Event::Failed(..), RequestKind::Delete) => {
                    self.session.ironman.note_failure(receipt.request.id);
                }
                (Event::Finished(_, output), _) => self.follow_profiles(&receipt.request, output),
                _ => {}
            }
        }
        events
    }

    /// The requests whose results [`poll`](Self::poll) has not given yet, oldest first.
    pub fn pending(&self) -> impl ExactSizeIterator<Item = &Request> {
        self.dispatcher.pending()
    }

    /// Whether a save is pending, for a "do not turn off" indicator.
    pub fn is_saving(&self) -> bool {
        self.pending().any(|it| it.kind.is_save())
    }

    /// Waits until every request is done, for at most `limit`. Their events are left for
    /// [`poll`](Self::poll). Wasm cannot wait, so there it only does what it can at once.
    ///
    /// # Errors
    ///
    /// - [`TimedOut`](ErrorKind::TimedOut) if requests are left. They go on.
    /// - The error of a save whose failure has not been polled, unless a later one made up for it.
    pub fn flush(&mut self, limit: Duration) -> Result<()> {
        let (dispatcher, terms) = self.dispatcher();
        dispatcher.flush(limit, terms)
    }

    /// The last requests with their outcomes and warnings, oldest first, for a debug overlay.
    ///
    /// Each also goes to the `log` crate, under the target `savegame`.
    pub fn history(&self) -> impl ExactSizeIterator<Item = &HistoryEntry> + DoubleEndedIterator {
        self.dispatcher.journal.0.iter()
    }

    /// Empties the [`history`](Self::history).
    pub fn clear_history(&mut self) {
        self.dispatcher.journal.0.clear();
    }
}

/// Whether a load failed only because there was no save. A slot that the worker picked has one.
fn is_empty(error: &Error, receipt: &Receipt) -> bool {
    error.kind() == ErrorKind::Missing && error.slot() == receipt.request.slot.as_deref()
}
