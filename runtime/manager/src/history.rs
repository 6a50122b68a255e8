//! The recent operations, for a debug overlay and the log.

use super::{Receipt, Warning};
use log::Level;
use savegame_core::ErrorKind;
use std::collections::VecDeque;
use std::fmt;
use std::time::SystemTime;

const LOG_TARGET: &str = "savegame";

/// One entry of [`Manager::history`](super::Manager::history). It displays as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HistoryEntry {
    /// When the manager learned of the outcome.
    pub time: SystemTime,
    /// The request, its warnings and its timings.
    pub receipt: Receipt,
    /// How it ended.
    pub outcome: Outcome,
}

/// How a request ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It was done.
    Finished,
    /// It failed.
    #[non_exhaustive]
    Failed {
        /// The kind of the error.
        kind: ErrorKind,
        /// Its message.
        reason: String,
    },
    /// It was never taken on.
    #[non_exhaustive]
    Refused {
        /// The kind of the error.
        kind: ErrorKind,
        /// Its message.
        reason: String,
    },
}

#[derive(Default)]
pub(super) struct Journal(pub(super) VecDeque<HistoryEntry>);

impl Journal {
    pub(super) fn add(&mut self, record: HistoryEntry, length: usize) {
        log::log!(target: LOG_TARGET, record.level(), "{record}");
        self.0.push_back(record);
        self.0.drain(..self.0.len().saturating_sub(length));
    }
}

pub(super) fn log_error(error: &savegame_core::Error) {
    log::error!(target: LOG_TARGET, "{error}");
}

impl HistoryEntry {
    fn level(&self) -> Level {
        let is_routine = |it: &Warning| {
            matches!(
                it,
                Warning::Report(savegame_core::ReportEntry::Migrated { .. })
            )
        };
        match self.outcome {
            Outcome::Failed { .. } => Level::Error,
            Outcome::Finished if self.receipt.warnings.iter().all(is_routine) => Level::Info,
            _ => Level::Warn,
        }
    }
}

impl fmt::Display for HistoryEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let receipt = &self.receipt;
        write!(f, "{}: ", receipt.request)?;
        match &self.outcome {
            Outcome::Finished if receipt.merged_into.is_some() => {
                f.write_str("merged into a later save")?;
            }
            Outcome::Finished => write!(f, "done in {:.1?}", receipt.timings.work)?,
            Outcome::Failed { reason, .. } => write!(f, "failed: {reason}")?,
            Outcome::Refused { reason, .. } => write!(f, "refused: {reason}")?,
        }
        (receipt.warnings.iter()).try_for_each(|warning| write!(f, "; {warning}"))
    }
}
