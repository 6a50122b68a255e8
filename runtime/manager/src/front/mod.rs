//! The manager as the game's thread sees it. It holds the game's policy, a topic in each file,
//! and leaves the requests to its dispatcher.

mod flow;
mod loading;
mod profiles;
mod results;
mod saving;
mod slots;
#[cfg(feature = "table")]
mod table;
mod watch;
#[cfg(feature = "world")]
mod world;

use super::autosave::{Blockers, Timer};
use super::clock::SystemClock;
use super::dispatcher::{Dispatcher, Draft, Terms};
use super::driver::Driver;
use super::queue::Queue;
use super::worker::{Lent, Work, Worker};
use super::{Clock, ManagerOptions, RequestId, Session, Ticket};
use savegame_core::seam::Rank;
use savegame_core::seam::methods::*;
use savegame_core::{AsyncStore, Limits, Result};
use std::fmt;
use std::sync::{Arc, Mutex};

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
    dispatcher: Dispatcher,
    options: ManagerOptions,
    limits: Limits,
    lent: Lent,
    /// What `list` judges each slot by.
    list_check: Option<crate::worker::HeaderCheck>,
    session: Session,
    timer: Timer,
    blockers: Blockers,
    last_rank: Rank,
    profile: Option<String>,
    /// The request that chose the profile, which tells one choice from the next.
    profile_choice: RequestId,
    watch: Option<watch::Watch>,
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
    /// is done. If it is dropped sooner, requests fail with [`Aborted`](savegame_core::ErrorKind::Aborted).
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
            dispatcher: Dispatcher::new(queue, driver),
            options: ManagerOptions::default(),
            limits: store.limits(),
            lent: Lent::new(),
            list_check: None,
            session: Session::new(Arc::new(SystemClock::new())),
            timer: Timer::default(),
            blockers: Blockers::new(),
            last_rank: Rank::default(),
            profile: None,
            profile_choice: RequestId(0),
            watch: None,
        }
    }

    fn submit(&mut self, draft: Draft, work: Result<Work>) -> Result<Ticket> {
        let (dispatcher, terms) = self.dispatcher();
        dispatcher.submit(draft, work, terms)
    }

    fn dispatcher(&mut self) -> (&mut Dispatcher, Terms<'_>) {
        let (options, clock) = (&self.options, &self.session.clock);
        (&mut self.dispatcher, Terms { options, clock })
    }
}

impl Drop for Manager {
    fn drop(&mut self) {
        let (dispatcher, terms) = self.dispatcher();
        dispatcher.close(terms);
    }
}

impl fmt::Debug for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manager")
            .field("session", &self.session)
            .field("profile", &self.profile)
            .field("blockers", &self.blockers)
            .field("pending", &self.pending().len())
            .finish_non_exhaustive()
    }
}
