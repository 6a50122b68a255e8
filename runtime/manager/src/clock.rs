//! Where the manager's times come from.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time as platform;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use web_time as platform;

/// The two times that a [`Manager`](super::Manager) reads. The default is the system's clock, or
/// the browser's.
pub trait Clock: Send + Sync + 'static {
    /// The time since any fixed moment, which never goes back. It times play, autosaves and work.
    fn elapsed(&self) -> Duration;

    /// The date and time that saves show. It may jump either way.
    fn now(&self) -> SystemTime;
}

pub(super) struct SystemClock(platform::Instant);

impl SystemClock {
    pub(super) fn new() -> Self {
        Self(platform::Instant::now())
    }
}

impl Clock for SystemClock {
    fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    fn now(&self) -> SystemTime {
        let since_1970 = platform::SystemTime::now().duration_since(platform::UNIX_EPOCH);
        UNIX_EPOCH + since_1970.unwrap_or_default()
    }
}

/// A clock that moves only when told to, for tests and fixed time steps. Clones share their time.
#[derive(Clone, Debug)]
pub struct ManualClock(Arc<Mutex<(Duration, SystemTime)>>);

impl ManualClock {
    /// A clock that shows `now`.
    pub fn new(now: SystemTime) -> Self {
        Self(Arc::new(Mutex::new((Duration::ZERO, now))))
    }

    /// Lets time pass.
    pub fn advance(&self, by: Duration) {
        self.with(|(elapsed, now)| (*elapsed, *now) = (*elapsed + by, *now + by));
    }

    /// Changes the date without any time passing, as a player can.
    pub fn set_now(&self, now: SystemTime) {
        self.with(|times| times.1 = now);
    }

    fn with<T>(&self, work: impl FnOnce(&mut (Duration, SystemTime)) -> T) -> T {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Clock for ManualClock {
    fn elapsed(&self) -> Duration {
        self.with(|times| times.0)
    }

    fn now(&self) -> SystemTime {
        self.with(|times| times.1)
    }
}
