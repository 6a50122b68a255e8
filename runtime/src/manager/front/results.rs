//! Polling, flushing and the history.

use super::Manager;
use crate::manager::driver::Driver;
use crate::manager::{
    Event, HistoryEntry, Outcome, Output, Receipt, Request, RequestKind, SlotKind, history,
};
use crate::{Error, ErrorKind, Result};
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

impl Manager {
    /// Gives what has happened since the last call, oldest first. Call it once a frame.
    #[must_use = "a failed save is only told of here"]
    pub fn poll(&mut self) -> Vec<Event> {
        self.driver.drive(&self.queue);
        self.collect();
        let events = std::mem::take(&mut self.inbox);
        for event in &events {
            let Some(receipt) = event.receipt() else {
                continue;
            };
            self.pending.remove(&receipt.request.id);
            match (event, receipt.request.kind) {
                (Event::Failed(..), RequestKind::Save(SlotKind::Auto)) => self.timer.request(),
                (Event::Failed(_, error), RequestKind::Load) if !is_empty(error, receipt) => {
                    self.session.descent.note_load(None);
                }
                (Event::Finished(_, Output::Loaded(snapshot)), _) => {
                    self.session.descent.note_load(Some(snapshot));
                }
                (Event::Failed(..), RequestKind::Delete) => {
                    (self.session.ended_by).take_if(|id| *id == receipt.request.id);
                }
                (Event::Finished(_, output), _) => self.follow_profiles(&receipt.request, output),
                _ => {}
            }
        }
        events
    }

    /// The requests whose results [`poll`](Self::poll) has not given yet, oldest first.
    pub fn pending(&self) -> impl ExactSizeIterator<Item = &Request> {
        self.pending.values()
    }

    /// Whether a save is pending, for a "do not turn off" indicator.
    pub fn is_saving(&self) -> bool {
        self.pending().any(is_save)
    }

    /// Waits until every request is done, for at most `limit`. Their events are left for
    /// [`poll`](Self::poll). Wasm cannot wait, so there it only does what it can at once.
    ///
    /// # Errors
    ///
    /// - [`TimedOut`](ErrorKind::TimedOut) if requests are left. They go on.
    /// - The error of a save whose failure has not been polled, unless a later one made up for it.
    pub fn flush(&mut self, limit: Duration) -> Result<()> {
        self.driver.drain(&self.queue, limit);
        let left = self.queue.jobs();
        self.collect();
        if left > 0 {
            let message = format!("the storage is still busy, with {left} of its requests left");
            return Err(Error::new(ErrorKind::TimedOut, message));
        }
        self.unmended_failure().map_or(Ok(()), |error| {
            Err(Error::new(error.kind(), "a save failed").with_source(Arc::clone(error)))
        })
    }

    /// The last requests with their outcomes and warnings, oldest first, for a debug overlay.
    ///
    /// Each also goes to the `log` crate, under the target `savegame`.
    pub fn history(&self) -> impl ExactSizeIterator<Item = &HistoryEntry> + DoubleEndedIterator {
        self.history.0.iter()
    }

    /// Empties the [`history`](Self::history).
    pub fn clear_history(&mut self) {
        self.history.0.clear();
    }

    pub(super) fn record(&mut self, receipt: Receipt, outcome: Outcome) {
        let record = HistoryEntry {
            time: self.session.clock.now(),
            receipt,
            outcome,
        };
        self.history.add(record, self.options.history_length.into());
    }

    fn collect(&mut self) {
        for event in self.queue.take_events() {
            match &event {
                Event::Finished(receipt, _) => self.record(receipt.clone(), Outcome::Finished),
                Event::Failed(receipt, error) => {
                    let outcome = Outcome::Failed {
                        kind: error.kind(),
                        reason: error.to_string(),
                    };
                    self.record(receipt.clone(), outcome);
                }
                _ => {}
            }
            self.inbox.push(event);
        }
    }

    fn unmended_failure(&self) -> Option<&Arc<Error>> {
        let mut written = HashSet::new();
        self.inbox.iter().rev().find_map(|event| {
            let request = self.pending.get(&event.receipt()?.request.id);
            let request = request.filter(|it| is_save(it))?;
            let place = (request.kind, &request.slot);
            match event {
                Event::Failed(_, error) if !written.contains(&place) => return Some(error),
                // An update of some sections does not make up for a whole save.
                Event::Finished(..) if request.kind != RequestKind::Update => {
                    written.insert(place);
                }
                _ => {}
            }
            None
        })
    }
}

/// A process that ends takes the worker with it, so the last saves get their time.
impl Drop for Manager {
    fn drop(&mut self) {
        let seconds = match self.driver {
            Driver::Executor => 0,
            _ => self.options.drop_wait_seconds,
        };
        let flushed = self.flush(Duration::from_secs(seconds.into()));
        if let Err(error) = flushed
            && error.kind() == ErrorKind::TimedOut
            && seconds > 0
        {
            history::log_error(&error);
        }
        self.queue.close();
    }
}

/// Whether a load failed only because there was no save. A slot that the worker picked has one.
fn is_empty(error: &Error, receipt: &Receipt) -> bool {
    error.kind() == ErrorKind::Missing && error.slot() == receipt.request.slot.as_deref()
}

fn is_save(request: &Request) -> bool {
    use RequestKind::{Save, SaveProfileData, Update};
    matches!(request.kind, Save(_) | Update | SaveProfileData)
}
