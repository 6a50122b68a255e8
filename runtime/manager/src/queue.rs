//! All that the game's thread and the worker share: requests one way, and events the other.
//!
//! The lock is never held during I/O, nor while the game's code runs.

use super::worker::Work;
use super::{Admission, Clock, Event, Output, Receipt, Request, Timings, Warning};
use savegame_core::backend::BackendFuture;
use savegame_core::{Error, ErrorKind, Result};
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

pub(super) struct Job {
    pub(super) caller: Caller,
    pub(super) work: Work,
    pub(super) clock: Arc<dyn Clock>,
}

/// A request that is owed a result.
#[derive(Clone)]
pub(super) struct Caller {
    pub(super) request: Request,
    pub(super) asked_at: Duration,
    pub(super) capture: Duration,
}

/// What the worker has to say about the job that it took.
pub(super) struct Done {
    pub(super) result: Result<Output>,
    pub(super) slot: Option<String>,
    pub(super) warnings: Vec<Warning>,
    pub(super) started_at: Duration,
    pub(super) work: Duration,
}

/// Makes a read that changes nothing and answers by itself, and so needs no place in the order.
pub(super) type Errand = Box<dyn FnOnce() -> BackendFuture<'static, ()> + Send>;

/// What the worker does next.
pub(super) enum Next {
    Job(Box<Job>),
    Errands(Vec<Errand>),
}

struct Waiting {
    job: Job,
    /// The earlier saves whose place it took.
    merged: Vec<Caller>,
}

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<QueueState>,
    changed: Condvar,
}

#[derive(Default)]
struct QueueState {
    waiting: VecDeque<Waiting>,
    errands: Vec<Errand>,
    /// Errands and jobs take turns, so that neither can hold the other up for ever.
    has_run_errands: bool,
    /// The callers of the running job, with the one whose work it is last.
    running: Vec<Caller>,
    events: Vec<Event>,
    worker: Option<Waker>,
    /// Whether a worker that the game's thread drives can go on.
    is_woken: bool,
    manager_is_gone: bool,
    worker_is_gone: bool,
}

impl Queue {
    pub(super) fn push(&self, mut job: Job, length: usize) -> Result<Admission> {
        let mut state = self.state();
        if state.worker_is_gone {
            return Err(worker_gone());
        }
        if let Some(earlier) = state.superseded_by(&job.work) {
            let admission = Admission::Merged(earlier.job.caller.request.id);
            std::mem::swap(&mut earlier.job, &mut job);
            earlier.merged.push(job.caller);
            earlier.job.work.take_place_of(job.work);
            return Ok(admission);
        }
        // The first in line is as good as running, whether or not the worker has woken up yet.
        if state.jobs() > length {
            let message = format!("{length} requests are waiting");
            return Err(
                Error::new(ErrorKind::QueueFull, message).with_hint("ask again once one is done")
            );
        }
        let admission = match state.jobs() {
            0 => Admission::Accepted,
            _ => Admission::Queued,
        };
        let merged = Vec::new();
        state.waiting.push_back(Waiting { job, merged });
        wake_worker(state);
        Ok(admission)
    }

    /// An errand that no worker will run answers when it is dropped.
    #[cfg(feature = "table")]
    pub(super) fn send(&self, errand: Errand) {
        let mut state = self.state();
        if !state.worker_is_gone {
            state.errands.push(errand);
            wake_worker(state);
        }
    }

    /// The number of jobs that are running or waiting.
    pub(super) fn jobs(&self) -> usize {
        self.state().jobs()
    }

    pub(super) fn take_events(&self) -> Vec<Event> {
        std::mem::take(&mut self.state().events)
    }

    /// Sleeps until there are no jobs, the queue is woken as a [`Waker`], or the time is up.
    pub(super) fn wait(&self, limit: Duration) {
        let is_stuck =
            |state: &mut QueueState| state.jobs() > 0 && !std::mem::take(&mut state.is_woken);
        let waited = (self.changed).wait_timeout_while(self.state(), limit, is_stuck);
        drop(waited);
    }

    /// Lets the worker end once it has done what is waiting.
    pub(super) fn close(&self) {
        let mut state = self.state();
        state.manager_is_gone = true;
        wake_worker(state);
    }

    pub(super) fn poll_next(&self, cx: &Context<'_>) -> Poll<Option<Next>> {
        let mut state = self.state();
        let is_turn = !state.has_run_errands || state.waiting.is_empty();
        state.has_run_errands = is_turn && !state.errands.is_empty() && !state.manager_is_gone;
        if state.has_run_errands {
            return Poll::Ready(Some(Next::Errands(std::mem::take(&mut state.errands))));
        }
        let Some(Waiting { job, merged }) = state.waiting.pop_front() else {
            if state.manager_is_gone {
                return Poll::Ready(None);
            }
            state.worker = Some(cx.waker().clone());
            return Poll::Pending;
        };
        state.running = merged;
        state.running.push(job.caller.clone());
        state
            .events
            .push(Event::Started(job.caller.request.clone()));
        Poll::Ready(Some(Next::Job(Box::new(job))))
    }

    pub(super) fn emit(&self, event: Event) {
        self.state().events.push(event);
    }

    pub(super) fn finish(&self, done: Done) {
        let mut state = self.state();
        let callers = std::mem::take(&mut state.running);
        state.answer(callers, done);
        self.changed.notify_all();
    }

    /// Fails every request that is left, because no one will do it.
    pub(super) fn abandon(&self) {
        let mut state = self.state();
        state.worker_is_gone = true;
        let mut waiting = std::mem::take(&mut state.waiting);
        let mut callers = std::mem::take(&mut state.running);
        let (mut works, _errands) = (Vec::new(), std::mem::take(&mut state.errands));
        for Waiting { job, merged } in waiting.drain(..) {
            callers.extend(merged.into_iter().chain([job.caller]));
            works.push(job.work);
        }
        for caller in callers {
            let done = Done {
                result: Err(worker_gone()),
                slot: None,
                warnings: Vec::new(),
                started_at: caller.asked_at,
                work: Duration::ZERO,
            };
            state.answer(vec![caller], done);
        }
        // Unlock first: dropping `works` runs the game's destructors.
        drop(state);
        self.changed.notify_all();
    }

    fn state(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Wake for Queue {
    fn wake(self: Arc<Self>) {
        self.state().is_woken = true;
        self.changed.notify_all();
    }
}

impl QueueState {
    fn jobs(&self) -> usize {
        self.waiting.len() + usize::from(!self.running.is_empty())
    }

    /// The waiting save that `work` makes pointless, if nothing in between could tell.
    fn superseded_by(&mut self, work: &Work) -> Option<&mut Waiting> {
        let mut latest_first = self.waiting.iter_mut().rev();
        let nearest = latest_first.find(|it| !work.is_independent_of(&it.job.work))?;
        work.supersedes(&nearest.job.work).then_some(nearest)
    }

    fn answer(&mut self, callers: Vec<Caller>, done: Done) {
        let result = done.result.map_err(Arc::new);
        let last = callers.last().map(|caller| caller.request.id);
        for mut caller in callers {
            caller.request.slot = done.slot.clone().or(caller.request.slot);
            let receipt = Receipt {
                merged_into: last.filter(|&id| id != caller.request.id),
                request: caller.request,
                warnings: done.warnings.clone(),
                timings: Timings {
                    capture: caller.capture,
                    waiting: done.started_at.saturating_sub(caller.asked_at),
                    work: done.work,
                },
            };
            self.events.push(match result.clone() {
                Ok(output) => Event::Finished(receipt, output),
                Err(error) => Event::Failed(receipt, error),
            });
        }
    }
}

/// The waker may be the queue itself, so the lock goes first.
fn wake_worker(mut state: MutexGuard<'_, QueueState>) {
    let worker = state.worker.take();
    drop(state);
    worker.into_iter().for_each(Waker::wake);
}

fn worker_gone() -> Error {
    let message = "the manager's worker was dropped";
    let hint = "keep it running for as long as the manager";
    Error::new(ErrorKind::Aborted, message).with_hint(hint)
}
