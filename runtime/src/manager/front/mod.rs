//! The manager as the game's thread sees it. Each file adds the methods of one topic.

mod flow;
mod loading;
mod profiles;
mod results;
mod saving;
mod slots;
#[cfg(feature = "world")]
mod world;

use super::autosave::{Blockers, Timer};
use super::clock::SystemClock;
use super::driver::Driver;
use super::history::History;
use super::queue::{Caller, Job, Queue};
use super::worker::{Lent, Work, Worker};
use super::{Clock, Event, ManagerOptions, Outcome, Receipt, Request, RequestId, RequestKind};
use super::{Session, Ticket, Timings};
use crate::envelope::Rank;
use crate::{AsyncStore, Limits, Result};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Saves and loads in the background.
///
/// A request returns at once, with a [`Ticket`] or the reason why it is refused. One worker does
/// the requests in order, and [`poll`](Self::poll) gives one result for each. Only
/// [`flush`](Self::flush), the saves on exit and dropping the manager wait for the storage.
///
/// ```
/// use savegame::manager::{Event, Manager, Output};
/// # use std::time::Duration;
/// # #[derive(savegame::SaveGame)] struct Game { score: u32 }
/// # let (folder, mut game) = (tempfile::tempdir().unwrap(), Game { score: 50 });
///
/// let mut saves = Manager::new(savegame::Store::open(&folder)?);
/// saves.save("Slot 1", &game)?;
/// saves.load::<Game>("Slot 1")?;
/// # game.score = 0;
/// # saves.flush(Duration::from_secs(60))?;
///
/// // Each frame:
/// saves.autosave(&game)?;
/// for event in saves.poll() {
///     match event {
///         Event::Finished(_, Output::Loaded(save)) => saves.restore(&save, &mut game)?,
///         Event::Failed(_, error) => eprintln!("{error}"),
///         _ => {}
///     }
/// }
/// # assert_eq!(game.score, 50);
///
/// saves.save_on_exit(&game, Duration::from_secs(10))?;
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Manager {
    queue: Arc<Queue>,
    driver: Driver,
    options: ManagerOptions,
    limits: Limits,
    lent: Lent,
    session: Session,
    timer: Timer,
    blockers: Blockers,
    history: History,
    /// The requests whose results the game has not polled yet.
    pending: BTreeMap<RequestId, Request>,
    /// The events that are in the history, but that the game has not polled yet.
    inbox: Vec<Event>,
    last_id: RequestId,
    last_rank: Rank,
    profile: Option<String>,
    /// The request that chose the profile, which tells one choice from the next.
    profile_choice: RequestId,
}

/// A request on its way to the queue.
struct Draft {
    kind: RequestKind,
    slot: Option<String>,
    capture: Duration,
    /// Whether it goes in even if the queue is full.
    is_last_chance: bool,
}

impl Manager {
    /// A manager whose worker is a thread of its own. Where there are no threads, as on wasm, it
    /// is [`polled`](Self::polled).
    pub fn new(store: impl Into<AsyncStore>) -> Self {
        let (store, queue) = (store.into(), Arc::default());
        match Driver::spawn(Worker::start(&queue, store.clone())) {
            Some(driver) => Self::of(queue, driver, &store),
            None => Self::polled(store),
        }
    }

    /// A manager without a thread: [`poll`](Self::poll) does the work, until the backend has to
    /// wait. With a backend that blocks, so does `poll`.
    pub fn polled(store: impl Into<AsyncStore>) -> Self {
        let (store, queue) = (store.into(), Arc::default());
        let worker = Mutex::new(Some(Worker::start(&queue, store.clone())));
        Self::of(queue, Driver::Polled(worker), &store)
    }

    /// A manager, and its worker as a future to spawn on the game's executor or the browser's.
    ///
    /// The future is `Send` except on wasm, and ends once the manager is dropped and every request
    /// is done. If it is dropped sooner, requests fail with [`Aborted`](crate::ErrorKind::Aborted).
    pub fn for_executor(
        store: impl Into<AsyncStore>,
    ) -> (Self, impl Future<Output = ()> + 'static) {
        let (store, queue) = (store.into(), Arc::default());
        let worker = Worker::start(&queue, store.clone());
        let manager = Self::of(queue, Driver::Executor, &store);
        (manager, async { drop(worker.await) })
    }

    /// Sets the options.
    #[must_use]
    pub fn with_options(mut self, options: ManagerOptions) -> Self {
        self.options = options;
        self
    }

    /// Sets the clock, which also dates the saves in place of the store's.
    #[must_use]
    pub fn with_clock(mut self, clock: impl Clock) -> Self {
        self.session.set_clock(Arc::new(clock));
        self
    }

    /// The options.
    pub fn options(&self) -> &ManagerOptions {
        &self.options
    }

    /// The options, to change for the requests from now on.
    pub fn options_mut(&mut self) -> &mut ManagerOptions {
        &mut self.options
    }

    fn of(queue: Arc<Queue>, driver: Driver, store: &AsyncStore) -> Self {
        Self {
            queue,
            driver,
            options: ManagerOptions::default(),
            limits: store.options().limits,
            lent: Lent::new(),
            session: Session::new(Arc::new(SystemClock::new())),
            timer: Timer::default(),
            blockers: Blockers::new(),
            history: History::default(),
            pending: BTreeMap::new(),
            inbox: Vec::new(),
            last_id: RequestId(0),
            last_rank: Rank::default(),
            profile: None,
            profile_choice: RequestId(0),
        }
    }

    /// Every request comes through here, so each is either pending or in the history as refused.
    fn submit(&mut self, draft: Draft, work: Result<Work>) -> Result<Ticket> {
        self.last_id.0 += 1;
        let request = Request {
            id: self.last_id,
            kind: draft.kind,
            slot: draft.slot,
        };
        let (capture, clock) = (draft.capture, Arc::clone(&self.session.clock));
        let caller = Caller {
            request: request.clone(),
            asked_at: clock.elapsed(),
            capture,
        };
        let length = match draft.is_last_chance {
            true => usize::MAX,
            false => self.queue_length(),
        };
        match work.and_then(|work| {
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
                let id = request.id;
                self.pending.insert(id, request);
                Ok(Ticket { id, admission })
            }
            Err(mut error) => {
                if let Some(slot) = &request.slot {
                    error = error.in_slot(slot);
                }
                let receipt = Receipt {
                    request,
                    merged_into: None,
                    warnings: Vec::new(),
                    timings: Timings {
                        capture,
                        ..Timings::default()
                    },
                };
                self.record(
                    receipt,
                    Outcome::Refused {
                        kind: error.kind(),
                        reason: error.to_string(),
                    },
                );
                Err(error)
            }
        }
    }

    fn queue_length(&self) -> usize {
        self.options.queue_length.max(1).into()
    }

    fn is_pending(&self, kind: RequestKind) -> bool {
        self.pending().any(|it| it.kind == kind)
    }
}

impl Draft {
    fn new(kind: RequestKind, slot: Option<&str>) -> Self {
        Self {
            kind,
            slot: slot.map(str::to_owned),
            capture: Duration::ZERO,
            is_last_chance: false,
        }
    }
}

impl fmt::Debug for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manager")
            .field("session", &self.session)
            .field("profile", &self.profile)
            .field("blockers", &self.blockers)
            .field("pending", &self.pending.len())
            .finish_non_exhaustive()
    }
}
