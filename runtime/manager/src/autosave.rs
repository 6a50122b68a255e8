//! When an autosave is due, and what holds saves back.

use super::ManagerOptions;
use std::collections::BTreeMap;
use std::time::Duration;

/// What a [blocker](super::Manager::block) holds back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlockScope {
    /// An autosave that falls due waits until the blocker is gone. Other saves go ahead.
    Autosave,
    /// Autosaves wait too, and any other save of the game is refused.
    AllSaves,
}

pub(super) type Blockers = BTreeMap<String, BlockScope>;

#[derive(Default)]
pub(super) struct Timer {
    /// The play time at which the interval began.
    interval_from: Duration,
    /// By the clock, not by play time, which a load or a pause changes.
    last_attempt: Option<Duration>,
    is_requested: bool,
}

impl Timer {
    pub(super) fn is_due(&self, options: &ManagerOptions, now: Duration, played: Duration) -> bool {
        let interval = Duration::from_secs(options.autosave_interval_seconds.into());
        let mut gap = Duration::from_secs(options.autosave_gap_seconds.into());
        if !interval.is_zero() {
            gap = gap.min(interval);
        }
        let is_time = !interval.is_zero() && played.saturating_sub(self.interval_from) >= interval;
        let is_rested = (self.last_attempt).is_none_or(|last| now.saturating_sub(last) >= gap);
        (is_time || self.is_requested) && is_rested
    }

    pub(super) fn request(&mut self) {
        self.is_requested = true;
    }

    pub(super) fn attempted(&mut self, now: Duration, played: Duration) {
        self.last_attempt = Some(now);
        self.restart(played);
    }

    pub(super) fn restart(&mut self, played: Duration) {
        (self.interval_from, self.is_requested) = (played, false);
    }
}
