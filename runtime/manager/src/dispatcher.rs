//! Requests on their way to the worker and results on their way back. It knows nothing of games.

use super::driver::Driver;
use super::history::Journal;
use super::queue::{Caller, Job, Queue};
use super::worker::Work;
use super::{Clock, Event, HistoryEntry, ManagerOptions, Outcome, Receipt, Request, RequestId};
use super::{RequestKind, Ticket, Timings};
use savegame_core::seam::methods::*;
use savegame_core::{Error, ErrorKind, Result};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

pub(super) struct Dispatcher {
    queue: Arc<Queue>,
    driver: Driver,
    pub(super) journal: Journal,
    /// The requests whose results the game has not polled yet.
    pending: BTreeMap<RequestId, Request>,
    /// Each request asks about these, and merged saves leave `pending` without a bound.
    pending_by_kind: HashMap<RequestKind, usize>,
    /// The events that are in the journal, but that the game has not polled yet.
    inbox: Vec<Event>,
    last_id: RequestId,
}

/// A request on its way to the queue.
pub(super) struct Draft {
    kind: RequestKind,
    slot: Option<String>,
    pub(super) capture: Duration,
    pub(super) urgency: Urgency,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Urgency {
    Usual,
    /// The game is quitting, so the request goes in even if the queue is full.
    LastChance,
}

/// The manager's settings, which the game may change between any two calls.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub(super) options: &'a ManagerOptions,
    pub(super) clock: &'a Arc<dyn Clock>,
}

impl Dispatcher {
    pub(super) fn new(queue: Arc<Queue>, driver: Driver) -> Self {
        Self {
            queue,
            driver,
            journal: Journal::default(),
            pending: BTreeMap::new(),
            pending_by_kind: HashMap::new(),
            inbox: Vec::new(),
            last_id: RequestId(0),
        }
    }

    /// Every request comes through here, so each is either pending or in the journal as refused.
    pub(super) fn submit(
        &mut self,
        draft: Draft,
        work: Result<Work>,
        terms: Terms<'_>,
    ) -> Result<Ticket> {
        self.last_id.0 += 1;
        let (id, capture) = (self.last_id, draft.capture);
        let request = Request {
            id,
            kind: draft.kind,
            slot: draft.slot,
        };
        let caller = Caller {
            request: request.clone(),
            asked_at: terms.clock.elapsed(),
            capture,
        };
        let length = match draft.urgency {
            Urgency::LastChance => usize::MAX,
            Urgency::Usual => terms.options.waiting_limit(),
        };
        let clock = Arc::clone(terms.clock);
        let error = match work.and_then(|work| {
            self.queue.push(
                Job {
                    caller,
                    work,
                    clock,
                },
                length,
            )
        }) {
            Ok(admission) => {
                *self.pending_by_kind.entry(request.kind).or_default() += 1;
                self.pending.insert(id, request);
                return Ok(Ticket { id, admission });
            }
            Err(error) => request
                .slot
                .iter()
                .fold(error, |error, slot| error.in_slot(slot)),
        };
        let receipt = Receipt {
            request,
            merged_into: None,
            warnings: Vec::new(),
            timings: Timings {
                capture,
                ..Timings::default()
            },
        };
        let (kind, reason) = (error.kind(), error.to_string());
        self.record(receipt, Outcome::Refused { kind, reason }, terms);
        Err(error)
    }

    #[cfg(feature = "table")]
    pub(super) fn send(&self, errand: super::queue::Errand) {
        self.queue.send(errand);
    }

    pub(super) fn poll(&mut self, terms: Terms<'_>) -> Vec<Event> {
        self.driver.drive(&self.queue);
        self.collect(terms);
        for receipt in self.inbox.iter().filter_map(Event::receipt) {
            if let Some(request) = self.pending.remove(&receipt.request.id) {
                (self.pending_by_kind.entry(request.kind)).and_modify(|count| *count -= 1);
            }
        }
        std::mem::take(&mut self.inbox)
    }

    pub(super) fn flush(&mut self, limit: Duration, terms: Terms<'_>) -> Result<()> {
        self.driver.drain(&self.queue, limit);
        let left = self.queue.jobs();
        self.collect(terms);
        if left > 0 {
            let message = format!("the storage is still busy, with {left} of its requests left");
            return Err(Error::new(ErrorKind::TimedOut, message));
        }
        self.unmended_failure().map_or(Ok(()), |error| {
            Err(Error::new(error.kind(), "a save failed").with_source(Arc::clone(error)))
        })
    }

    /// A process that ends takes the worker with it, so the last saves get their time first.
    pub(super) fn close(&mut self, terms: Terms<'_>) {
        let seconds = match self.driver {
            Driver::Executor => 0,
            _ => terms.options.drop_wait_seconds,
        };
        if let Err(error) = self.flush(Duration::from_secs(seconds.into()), terms)
            && error.kind() == ErrorKind::TimedOut
            && seconds > 0
        {
            super::history::log_error(&error);
        }
        self.queue.close();
    }

    pub(super) fn pending(&self) -> impl ExactSizeIterator<Item = &Request> {
        self.pending.values()
    }

    pub(super) fn is_pending(&self, kind: RequestKind) -> bool {
        self.pending_by_kind
            .get(&kind)
            .is_some_and(|count| *count > 0)
    }

    pub(super) fn has_room(&self, options: &ManagerOptions) -> bool {
        self.queue.jobs() <= options.waiting_limit()
    }

    fn record(&mut self, receipt: Receipt, outcome: Outcome, terms: Terms<'_>) {
        let entry = HistoryEntry {
            time: terms.clock.now(),
            receipt,
            outcome,
        };
        self.journal.add(entry, terms.options.history_length.into());
    }

    fn collect(&mut self, terms: Terms<'_>) {
        for event in self.queue.take_events() {
            match &event {
                Event::Finished(receipt, _) => {
                    self.record(receipt.clone(), Outcome::Finished, terms)
                }
                Event::Failed(receipt, error) => {
                    let (kind, reason) = (error.kind(), error.to_string());
                    self.record(receipt.clone(), Outcome::Failed { kind, reason }, terms);
                }
                _ => {}
            }
            self.inbox.push(event);
        }
    }

    /// The error of the last save that failed, unless a later save to the same place succeeded.
    fn unmended_failure(&self) -> Option<&Arc<Error>> {
        let mut written = HashSet::new();
        self.inbox.iter().rev().find_map(|event| {
            let request = self.pending.get(&event.receipt()?.request.id);
            let request = request.filter(|it| it.kind.is_save())?;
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

impl Draft {
    pub(super) fn new(kind: RequestKind, slot: Option<&str>) -> Self {
        Self {
            kind,
            slot: slot.map(str::to_owned),
            capture: Duration::ZERO,
            urgency: Urgency::Usual,
        }
    }
}
