//! A ring of snapshots.

use super::Snapshot;
use savegame_core::seam::methods::*;
use std::collections::VecDeque;

/// The last few [`Snapshot`]s, to go back in time. When it is full, the oldest goes.
#[derive(Clone, Debug)]
pub struct Rewind {
    points: VecDeque<Snapshot>,
    bytes: usize,
    max_points: usize,
    max_bytes: usize,
}

impl Rewind {
    /// A ring of at most `max_points` snapshots.
    pub fn new(max_points: usize) -> Self {
        Self {
            points: VecDeque::new(),
            bytes: 0,
            max_points,
            max_bytes: usize::MAX,
        }
    }

    /// Also bounds the sum of their sections and thumbnails, though the newest always stays.
    #[must_use]
    pub fn with_max_bytes(mut self, max_bytes: usize) -> Self {
        self.max_bytes = max_bytes;
        self.trim();
        self
    }

    /// Adds the newest point.
    pub fn push(&mut self, snapshot: Snapshot) {
        self.bytes += snapshot.document().memory();
        self.points.push_back(snapshot);
        self.trim();
    }

    /// Takes the newest point out.
    pub fn pop(&mut self) -> Option<Snapshot> {
        let newest = self.points.pop_back()?;
        self.bytes -= newest.document().memory();
        Some(newest)
    }

    /// The points, newest first.
    pub fn points(&self) -> impl ExactSizeIterator<Item = &Snapshot> + DoubleEndedIterator {
        self.points.iter().rev()
    }

    /// Forgets every point, as a game should on a load or a new game.
    pub fn clear(&mut self) {
        self.points.clear();
        self.bytes = 0;
    }

    fn trim(&mut self) {
        while (self.points.len() > self.max_points
            || self.bytes > self.max_bytes && self.points.len() > 1)
            && let Some(oldest) = self.points.pop_front()
        {
            self.bytes -= oldest.document().memory();
        }
    }
}
