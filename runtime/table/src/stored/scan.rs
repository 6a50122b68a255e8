//! Going through the index in the order of its keys.

use super::Stored;
use super::page::{Page, Span, State};
use super::root::Run;
use crate::key::{Key, KeyRange};
use savegame_core::seam::methods::*;
use savegame_core::{Error, Result};
use std::collections::VecDeque;
use std::sync::Arc;

/// How many leaves are read at once. They lie side by side, so that is one read.
const READ_AHEAD: usize = 64;

/// Several runs as one. Of equal keys it gives the newest, even if that says `Removed`.
pub(crate) struct Scan<'a> {
    stored: &'a Stored,
    range: KeyRange,
    cursors: Vec<Cursor>,
}

#[derive(Default)]
struct Cursor {
    /// The pages that are still to be read, each with its height. The next one is last.
    ahead: Vec<(Span, u8)>,
    leaves: VecDeque<Arc<Page>>,
    /// The index of the next item in the first leaf.
    at: usize,
    /// The last key of the last leaf that was read.
    last: Option<Key>,
}

impl Stored {
    /// Goes through the latest changes and the newest `runs`.
    pub(super) fn scan_runs(&self, runs: usize, range: KeyRange) -> Scan<'_> {
        let cursor = |run: &Run| Cursor {
            ahead: vec![(run.top, run.height)],
            ..Cursor::default()
        };
        let recent = self.recent.clone().map(|page| {
            let mut cursor = Cursor::default();
            cursor.add_leaf(page, &range);
            cursor
        });
        let runs = self.root.runs.iter().take(runs).map(cursor);
        Scan {
            stored: self,
            range,
            cursors: recent.into_iter().chain(runs).collect(),
        }
    }

    pub fn scan(&self, range: KeyRange) -> Scan<'_> {
        self.scan_runs(usize::MAX, range)
    }
}

impl Scan<'_> {
    pub(super) async fn next(&mut self) -> Result<Option<(Key, State)>> {
        for cursor in &mut self.cursors {
            while cursor.leaves.is_empty() && !cursor.ahead.is_empty() {
                cursor.read_on(self.stored, &self.range).await?;
            }
        }
        let heads = self
            .cursors
            .iter()
            .filter_map(|it| Some((it.leaves.front()?, it.at)));
        let Some((leaf, at)) = heads.min_by_key(|(leaf, at)| leaf.key(*at)) else {
            return Ok(None);
        };
        let (key, state) = (Key(leaf.key(at).to_vec()), leaf.value(at)?);
        self.cursors.iter_mut().for_each(|it| it.pass(&key));
        Ok((key < self.range.end).then_some((key, state)))
    }

    /// The next entries that exist, up to `count`.
    pub async fn take(&mut self, count: usize) -> Result<Vec<(Key, State)>> {
        let mut entries = Vec::new();
        while entries.len() < count
            && let Some(entry) = self.next().await?
        {
            entries.extend((entry.1 != State::Removed).then_some(entry));
        }
        Ok(entries)
    }
}

impl Cursor {
    fn pass(&mut self, key: &Key) {
        if let Some(leaf) = self.leaves.front().filter(|it| it.key(self.at) == key.0) {
            self.at += 1;
            if self.at == leaf.len() {
                self.leaves.pop_front();
                self.at = 0;
            }
        }
    }

    /// Reads the next inner page, or the next leaves.
    async fn read_on(&mut self, stored: &Stored, range: &KeyRange) -> Result<()> {
        let Some((first, height)) = self.ahead.pop() else {
            return Ok(());
        };
        let mut spans = vec![first];
        while height == 0
            && spans.len() < READ_AHEAD
            && let Some((span, _)) = self.ahead.pop_if(|it| it.1 == 0)
        {
            spans.push(span);
        }
        for page in stored.pages(&spans).await {
            let page = page?;
            if height > 0 {
                let start = page.floor(&range.start).unwrap_or(0);
                for index in (start..=page.floor(&range.end).unwrap_or(0)).rev() {
                    self.ahead.push((page.value(index)?, height - 1));
                }
                continue;
            }
            // A crafted index could name one page many times, and so never end.
            if self
                .last
                .as_ref()
                .is_some_and(|it| it.0[..] >= *page.key(0))
            {
                return Err(Error::damaged("the table's index is out of order"));
            }
            self.last = Some(Key(page.key(page.len() - 1).to_vec()));
            self.add_leaf(page, range);
        }
        Ok(())
    }

    fn add_leaf(&mut self, page: Arc<Page>, range: &KeyRange) {
        let start = page.floor(&range.start).unwrap_or(0);
        let start = start + usize::from(*page.key(start) < range.start.0[..]);
        if start < page.len() {
            if self.leaves.is_empty() {
                self.at = start;
            }
            self.leaves.push_back(page);
        }
    }
}
